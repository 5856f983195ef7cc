import * as Schema from "effect/Schema"
import { frameOf, type Target, WAYS } from "./Target.js"

/* Apart from `Target.ts`, so that the script in the page need not carry the schema library. */

const check = (target: Target): string | undefined => {
  const ways = WAYS.filter((way) => target[way] !== undefined && !(way === "name" && target.role !== undefined))
  if (ways.length === 0) return `a target needs one of ${WAYS.join(", ")}`
  if (ways.length > 1)
    return `a target takes one of ${ways.join(" and ")}, not both; narrow it with hasText, has or within`
  if ([target.has, ...(target.anyOf ?? [])].some((inner) => inner && frameOf(inner))) {
    return "frame belongs on the outer target, not inside has or anyOf"
  }
  return undefined
}

const Inner = Schema.suspend((): Schema.Schema<Target> => TargetSchema)
const Words = Schema.optional(Schema.NonEmptyString)

export const TargetSchema: Schema.Schema<Target> = Schema.Struct({
  role: Words,
  name: Schema.optional(Schema.String),
  label: Words,
  placeholder: Words,
  text: Words,
  testId: Words,
  column: Words,
  css: Words,
  xpath: Words,
  anyOf: Schema.optional(Schema.Array(Inner).pipe(Schema.minItems(1))),
  row: Schema.optional(Schema.Literal(true)),
  hasText: Words,
  has: Schema.optional(Inner),
  within: Schema.optional(Inner),
  frame: Schema.optional(Inner),
  nth: Schema.optional(Schema.Int),
  hidden: Schema.optional(Schema.Boolean),
}).pipe(Schema.filter(check))
