import { type Json, Secret, type SecretRef, Tool } from "browserflow"
import { toJson } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { logIn } from "./Login.js"
import { definitionOf } from "./Operation.js"
import { inputSchema, playAll } from "./Playback.js"
import { commits, type Recording } from "./Recording.js"

export type AnyInput = Readonly<Record<string, string | SecretRef>>
export type AnyOutput = Readonly<Record<string, Json>>

/** Turns a Recording into a Tool. It has the `secrets` capability only where an input is a secret, or it starts logged in. */
export const toTool = (recording: Recording, version: string): Tool.Defined<AnyInput, AnyOutput> => {
  const { name, task, inputs, login, ops } = recording
  const hasSecrets = login !== undefined || Object.values(inputs).some(({ secret }) => secret)
  const outputs = ops.flatMap((operation) => {
    const schema = definitionOf(operation).gives?.(operation)
    return schema && "as" in operation ? [[operation.as, operation.optional ? Schema.NullOr(schema) : schema]] : []
  })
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
