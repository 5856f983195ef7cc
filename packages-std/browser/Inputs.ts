import { type Json, Secret, type SecretRef } from "browserflow"
import { CONVENTIONS, InputSpec, isList } from "browserflow/pack"
import { isRecord } from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import type { Values } from "./Expressions.js"

/** As a Flow declares one, but a text needs no `type`. */
export const Input = Schema.partial(InputSpec.from)
export type Input = typeof Input.Type

export type Inputs = Readonly<Record<string, Input>>

export const specOf = ({ type = "string", ...input }: Input): InputSpec => ({ ...input, type })

const SCHEMAS: Readonly<Record<InputSpec["type"], Schema.Schema.AnyNoContext>> = {
  string: Schema.String,
  number: Schema.Number,
  boolean: Schema.Boolean,
  list: Schema.Array(Schema.Unknown),
  object: Schema.Record({ key: Schema.String, value: Schema.Unknown }),
}

export const inputSchema = (inputs: Inputs): Schema.Schema<Values["input"]> => {
  const fields = Record.map(inputs, (input) => {
    const schema = input.secret ? Secret.Ref : SCHEMAS[specOf(input).type]
    return input.default === undefined ? schema : Schema.optional(schema)
  })
  const conventions = Record.map(
    Record.filter(inputs, (input) => input.default !== undefined || input.separator !== undefined),
    (input) => ({ default: input.default, separator: input.separator }),
  )
  const annotations = Record.isEmptyRecord(conventions) ? {} : { [CONVENTIONS]: conventions }
  return Schema.make(Schema.Struct(fields).annotations(annotations).ast)
}

export const withDefaults = (inputs: Inputs, given: Values["input"]): Values["input"] => ({
  ...Object.fromEntries(
    Object.entries(inputs).flatMap(([name, input]) => (input.default === undefined ? [] : [[name, input.default]])),
  ),
  ...Record.filter(given, (value) => value !== undefined),
})

/** So many are enough to know a page's answer by, and a longer list is gone through item by item. */
const MOST_TEXTS = 200

/** The texts in a value that a site's addresses and answers may repeat. */
export const plainTexts = (value: Json | SecretRef | Values["input"] | undefined): ReadonlyArray<string> => {
  if (typeof value === "string") return [value]
  const isWhole = (isList(value) || isRecord(value)) && !Secret.isRef(value)
  const parts: ReadonlyArray<Json | SecretRef> = isWhole ? Object.values(value) : []
  return parts.flatMap((part) => plainTexts(part).slice(0, MOST_TEXTS))
}
