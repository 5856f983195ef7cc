import type { Action, BrowserService, Diagnostic, Json, Target } from "browserflow"
import { type Finder, type Path, type Proof, TargetSchema } from "browserflow/pack"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Values } from "./Expressions.js"
import type { Field, Rows } from "./Field.js"
import type { Loop } from "./Loop.js"
import type { Trail } from "./Trail.js"

/* What each file in `ops/` says of its op. */

export const Name = Schema.String.pipe(
  Schema.filter((name) => /^[a-z][\w-]{0,99}$/i.test(name) || "use letters, digits, - and _, and start with a letter"),
)

export const Strings = Schema.Union(Schema.String, Schema.Array(Schema.String))

/** True, false, or one whole `${{ }}`. */
export const Condition = Schema.Union(Schema.Boolean, Schema.String)

/** The ops inside an op. `Tree.ts` decodes them, and gives them their type. */
export const Block = Schema.make<unknown>(Schema.Array(Schema.Unknown).ast)

/** What any op may have. */
const Options = Schema.Struct({
  when: Schema.optional(Condition),
  timeout: Schema.optional(Schema.Int.pipe(Schema.between(0, 3_600_000))),
  optional: Schema.optional(Schema.Boolean),
  dialog: Schema.optional(Schema.Union(Schema.Literal("accept", "dismiss"), Schema.Struct({ text: Schema.String }))),
  commit: Schema.optional(Schema.Boolean),
  allowStatus: Schema.optional(Schema.Union(Schema.Int, Schema.Array(Schema.Int))),
  expect: Schema.optional(TargetSchema),
})
export type Options = typeof Options.Type

export type Side = "target" | "to"

/** All that other code may sort ops by. */
export interface Traits {
  /** `assumed` until recording has seen otherwise, or only where `declared` by its author. By default, recording tells. */
  readonly commits?: "assumed" | "declared"
  /** Its targets name one element each, whose evidence is recorded. A `handle` may have any role. */
  readonly points?: "control" | "field" | "handle" | "value"
  /** By default, the op's `target`. Unless the op points, this is a condition, and need not match. */
  readonly target?: Target | undefined
  /** A second element, such as where it drops the first. */
  readonly to?: Target
  /** Its condition must come to match. */
  readonly awaits?: boolean
  /** It does nothing to the page. */
  readonly onlyLooks?: boolean
  /** It holds for all the ops after it. */
  readonly guards?: boolean
  /** The one value that it reads, and whether that is the element's own text. */
  readonly reads?: Field
  readonly readsText?: boolean
  /** The list that it reads. */
  readonly list?: Rows
  /** It does the ops inside it once for each of these. */
  readonly repeats?: "item" | "row" | undefined
  /** It enters a text into a form, or may send one. */
  readonly inForm?: "types" | "submits"
  /** Its element must keep the name that was recorded, as any commit's must. */
  readonly keepsName?: boolean
  /** Its `url`, where that is a web address. Secrets go only to the origin of the latest one. */
  readonly address?: string | undefined
  /** The keys whose text may hold a secret. */
  readonly takesSecrets?: ReadonlyArray<string>
  /** The keys that take more than a text: each must be one whole `${{ }}` of this kind, or for `texts` may be. */
  readonly takes?: Readonly<Record<string, "condition" | "yes or no" | "list" | "texts">>
}

export interface Fault {
  readonly message: string
  readonly hint?: string
  readonly code?: "flow.secret_in_expression"
  /** Inside the op. */
  readonly path?: Path
  readonly text?: string
}

/** For an op that only holds others. */
export const onlyOnInnerOps = (operation: Options & { readonly op: string }): ReadonlyArray<Fault> =>
  (["optional", "dialog", "commit", "allowStatus"] as const)
    .filter((key) => operation[key] !== undefined)
    .map((key) => ({ path: [key], message: `${key} belongs on an op inside the ${operation.op}.` }))

export interface Result {
  /** What an op with `as` gives. */
  readonly value?: Json | undefined
  /** What a Recording can learn from it. */
  readonly proof?: Proof | undefined
}

/** What an op is performed with. */
export interface Stage {
  readonly browser: BrowserService
  readonly values: Values
  /** What its result is held to. */
  readonly proof: Proof | undefined
  /** The recorded locators, or else the target with its values filled in. */
  readonly find: (target: Target, side?: Side) => Finder
  /** Does an action with the op's options. */
  readonly act: (action: Action) => Effect.Effect<Result, Diagnostic>
  /** Does the ops of one of its cases. */
  readonly enter: (index: number) => Effect.Effect<unknown, Diagnostic>
  /** For doing the ops inside it again and again. */
  readonly loop: () => Loop
  readonly trail: Trail
  /** Does an action of an earlier op once more, to get back to a page. */
  readonly again: (action: Action) => Effect.Effect<unknown, Diagnostic>
}

export type Schemas = Readonly<Record<string, Schema.Schema.AnyNoContext>>

export interface Definition<Op> {
  readonly traits: (operation: Op) => Traits
  /** What is shown between its name and its target or address. Never a value, since that may be private. */
  readonly words?: (operation: Op) => string
  /** Two keys, of which it must have exactly one. */
  readonly either?: readonly [keyof Op & string, keyof Op & string]
  /** Its other rules that span several keys. */
  readonly faults?: (operation: Op) => ReadonlyArray<Fault>
  /** Its rule for one of its texts, whose placeholders are known to be sound. */
  readonly textFault?: (text: string, key: string, isSecret: (placeholder: string) => boolean) => Fault | undefined
  /** The schema of what it gives under its `as`. `inner` is what each of its rounds reads. */
  readonly gives?: (operation: Op, inner: Schemas) => Schema.Schema.AnyNoContext
  /** It may throw a Diagnostic. */
  readonly perform: (operation: Op, stage: Stage) => Effect.Effect<Result, Diagnostic>
}

type Fields = Schema.Struct.Fields

type SchemaOf<N extends string, F extends Fields> = Schema.Struct<
  { op: Schema.Literal<[N]> } & F & typeof Options.fields
>

export type Defined<N extends string, F extends Fields> = Definition<SchemaOf<N, F>["Type"]> & {
  schema: SchemaOf<N, F>
}

export const define = <N extends string, F extends Fields>(
  name: N,
  { fields, ...definition }: { readonly fields: F } & NoInfer<Definition<SchemaOf<N, F>["Type"]>>,
): Defined<N, F> => ({
  ...definition,
  schema: Schema.Struct({ op: Schema.Literal(name), ...fields, ...Options.fields }),
})
