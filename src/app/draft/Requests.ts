import * as Schema from "effect/Schema"
import { decode } from "../../core/domain/Decode.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { fromValue } from "../../core/domain/Source.js"
import { JsonValue } from "../../core/flow/FlowSpec.js"

/* What an agent may ask of a Draft. */

export const MAX_REQUEST = 100_000

const { optional, Struct, String: Text } = Schema
const OpNumber = Schema.Union(Schema.Number, Text)

const ARGUMENTS = {
  open: Struct({
    name: Text,
    url: optional(Text),
    at: optional(OpNumber),
    run: optional(Text),
    task: optional(Text),
    inputs: optional(Schema.Record({ key: Text, value: JsonValue })),
    secrets: optional(Schema.Array(Text)),
    login: optional(Text),
  }),
  look: Struct({ draft: Text, find: optional(Text) }),
  do: Struct({ draft: Text, op: JsonValue }),
  undo: Struct({ draft: Text }),
  save: Struct({ draft: Text, drop: optional(Schema.Array(OpNumber)) }),
  discard: Struct({ draft: Text }),
}

export type Verb = keyof typeof ARGUMENTS
export type Arguments<V extends Verb> = (typeof ARGUMENTS)[V]["Type"]
export type Request = { readonly [V in Verb]: Arguments<V> & { readonly verb: V } }[Verb]

export const VERBS = Object.keys(ARGUMENTS).filter((verb): verb is Verb => verb in ARGUMENTS)

/** Throws a Diagnostic that names the first mistake. */
export const requestOf = (verb: Verb, given: unknown): Request => {
  if (JSON.stringify(given).length > MAX_REQUEST)
    throw new Diagnostic({ code: "input.invalid", message: `the arguments have more than ${MAX_REQUEST} characters.` })
  const schema = Schema.make<Request>(ARGUMENTS[verb].ast)
  return Object.assign(decode(schema, fromValue(given), { code: "input.invalid", name: "the arguments" }), { verb })
}
