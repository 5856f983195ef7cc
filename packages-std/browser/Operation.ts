import { showFinder, TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"

const { optional } = Schema
const Target = TargetSchema

export const MAX_OPS = 5000

export const Name = Schema.String.pipe(
  Schema.filter((name) => /^[a-z][\w-]{0,99}$/i.test(name) || "use letters, digits, - and _, and start with a letter"),
)

const isLocale = (locale: string): boolean => {
  try {
    // The first use of Intl costs a command a tenth of its start-up.
    return locale === "en-US" || Intl.NumberFormat.supportedLocalesOf(locale).length > 0
  } catch {
    return false
  }
}

export const Locale = Schema.String.pipe(
  Schema.filter((locale) => isLocale(locale) || `"${locale}" is no locale, such as en-US or de-DE`),
)

const Strings = Schema.Union(Schema.String, Schema.Array(Schema.String))

const common = {
  timeout: optional(Schema.Int.pipe(Schema.between(0, 3_600_000))),
  optional: optional(Schema.Boolean),
  dialog: optional(Schema.Union(Schema.Literal("accept", "dismiss"), Schema.Struct({ text: Schema.String }))),
  commit: optional(Schema.Boolean),
  allowStatus: optional(Schema.Union(Schema.Int, Schema.Array(Schema.Int))),
  expect: optional(Target),
}

const op = <Op extends string, Fields extends Schema.Struct.Fields>(
  name: Op,
  fields: Fields,
): Schema.Struct<{ op: Schema.Literal<[Op]> } & Fields & typeof common> =>
  Schema.Struct({ op: Schema.Literal(name), ...fields, ...common })

const ValueType = Schema.Literal("text", "raw", "number", "money", "date", "url")
export type ValueType = typeof ValueType.Type

const value = {
  target: optional(Target),
  attribute: optional(Schema.NonEmptyString),
  pattern: optional(Schema.NonEmptyString),
  type: optional(ValueType),
  locale: optional(Locale),
}

const credential = { url: Schema.String, name: Schema.NonEmptyString, value: Schema.String }

export const Field = Schema.Struct({ ...value, optional: optional(Schema.Boolean) })
export type Field = typeof Field.Type

/** One browser operation, as an author writes it. `Validate.ts` has the rules that span several fields. */
export const Operation = Schema.Union(
  op("navigate", { url: Schema.String }),
  op("fill", { target: Target, value: optional(Schema.String), totp: optional(Schema.String) }),
  op("type", { target: Target, value: Schema.String }),
  op("press", { key: Schema.NonEmptyString, target: optional(Target) }),
  op("click", {
    target: Target,
    button: optional(Schema.Literal("left", "middle", "right")),
    count: optional(Schema.Int.pipe(Schema.between(1, 10))),
    modifiers: optional(Schema.Array(Schema.Literal("Alt", "Control", "ControlOrMeta", "Meta", "Shift"))),
  }),
  op("check", { target: Target, checked: optional(Schema.Boolean) }),
  op("select", { target: Target, value: Strings }),
  op("hover", { target: Target }),
  op("scroll", { target: optional(Target) }),
  op("drag", { target: Target, to: Target }),
  op("upload", { target: Target, files: Strings }),
  op("download", { as: Name, target: optional(Target), url: optional(Schema.String), to: optional(Schema.String) }),
  op("waitFor", {
    target: optional(Target),
    state: optional(Schema.Literal("visible", "hidden")),
    url: optional(Schema.String),
  }),
  op("dismiss", { target: Target }),
  op("failIf", { target: Target, rejected: optional(Schema.Boolean) }),
  op("close", {}),
  op("setCookie", credential),
  op("setHeader", credential),
  op("setStorage", credential),
  op("extract", {
    as: Name,
    ...value,
    each: optional(Target),
    fields: optional(Schema.Record({ key: Schema.String, value: Field })),
    next: optional(Schema.Union(Schema.Literal("scroll"), Target)),
    limit: optional(Schema.Int.pipe(Schema.positive())),
    key: optional(Schema.String),
    empty: optional(Target),
  }),
)
export type Operation = typeof Operation.Type

export type OperationOf<Op extends Operation["op"]> = Operation & { readonly op: Op }

export const toList = <A extends string | number>(items: A | ReadonlyArray<A>): ReadonlyArray<A> =>
  typeof items === "object" ? items : [items]

/** An op in words: `click button "Search"`. It shows no value, since that may be private. */
export const showOp = (operation: Operation): string => {
  const target = (operation.op === "extract" && operation.each) || ("target" in operation && operation.target)
  return [
    operation.op,
    "as" in operation && `${operation.as} from`,
    "key" in operation && operation.op === "press" && operation.key,
    "name" in operation && `${operation.name} for`,
    target ? showFinder(target) : "url" in operation && operation.url,
  ]
    .filter(Boolean)
    .join(" ")
}
