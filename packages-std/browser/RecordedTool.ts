import { type Json, Secret, type SecretRef, Tool } from "browserflow"
import { mapValues, toJson } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { logIn } from "./Login.js"
import type { Field, Operation } from "./Operation.js"
import { inputSchema, playAll } from "./Playback.js"
import { commits, type Recording } from "./Recording.js"

const Money = Schema.Struct({ amount: Schema.Number, currency: Schema.NullOr(Schema.String), text: Schema.String })
const File = Schema.Struct({ name: Schema.String, path: Schema.String, size: Schema.Number, sha256: Schema.String })

type AnySchema = Schema.Schema<unknown>

/** A Recording's schemas are known only at run time, so their static types carry nothing. */
const erase = <A>(schema: Schema.Schema<A>): AnySchema => Schema.make(schema.ast)

const orNull = (schema: AnySchema, optional: boolean | undefined): AnySchema =>
  optional ? Schema.NullOr(schema) : schema

const valueSchema = ({ type }: Field): AnySchema =>
  type === "money" ? erase(Money) : type === "number" ? erase(Schema.Number) : erase(Schema.String)

const outputSchema = (operation: Operation): AnySchema => {
  if (operation.op !== "extract") return erase(File)
  if (!operation.fields) return valueSchema(operation)
  return erase(
    Schema.Array(Schema.Struct(mapValues(operation.fields, (field) => orNull(valueSchema(field), field.optional)))),
  )
}

export type AnyInput = Readonly<Record<string, string | SecretRef>>
export type AnyOutput = Readonly<Record<string, Json>>

/** Turns a Recording into a Tool. It has the `secrets` capability only where an input is a secret, or it starts logged in. */
export const toTool = (recording: Recording, version: string): Tool.Defined<AnyInput, AnyOutput> => {
  const { name, task, inputs, login, ops } = recording
  const hasSecrets = login !== undefined || Object.values(inputs).some(({ secret }) => secret)
  const outputs = ops.flatMap((operation) =>
    "as" in operation ? [[operation.as, orNull(outputSchema(operation), operation.optional)]] : [],
  )
  return Tool.make({
    ref: `browser:${name}@${version}`,
    description: task,
    capabilities: hasSecrets ? ["browser", "net", "secrets"] : ["browser", "net"],
    input: inputSchema(recording),
    output: Schema.make<AnyOutput>(Schema.Struct(Object.fromEntries(outputs)).ast),
    readsOnly: !ops.some(commits),
    source: toJson(recording),
    run: (input, ctx) =>
      Effect.gen(function* () {
        for (const secret of Object.values(input).filter(Secret.isRef)) yield* ctx.secrets.require(secret)
        if (login) yield* logIn(login, input)
        return yield* playAll(ctx.browser, recording, input)
      }),
  })
}
