import { type Json, Secret, type SecretRef, Tool } from "browserflow"
import { toJson } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { inputSchema, withDefaults } from "./Inputs.js"
import { logIn } from "./Login.js"
import { outputsOfAll } from "./Outputs.js"
import { hasCommits, type Recording } from "./Recording.js"
import { Walker } from "./Walker.js"

export type AnyInput = Readonly<Record<string, Json | SecretRef>>
export type AnyOutput = Readonly<Record<string, Json>>

/** Turns a Recording into a Tool. It has the `secrets` capability only where an input is a secret, or it starts logged in. */
export const toTool = (recording: Recording, version: string): Tool.Defined<AnyInput, AnyOutput> => {
  const { name, task, inputs, login, ops } = recording
  const hasSecrets = login !== undefined || Object.values(inputs).some(({ secret }) => secret)
  return Tool.make({
    ref: `browser:${name}@${version}`,
    description: task,
    capabilities: hasSecrets ? ["browser", "net", "secrets"] : ["browser", "net"],
    input: inputSchema(inputs),
    output: Schema.make<AnyOutput>(Schema.Struct(outputsOfAll(ops)).ast),
    readsOnly: !hasCommits(ops),
    source: toJson(recording),
    run: (given, ctx) =>
      Effect.gen(function* () {
        const input = withDefaults(inputs, given)
        for (const secret of Object.values(input).filter(Secret.isRef)) yield* ctx.secrets.require(secret)
        if (login) yield* logIn(login, input, recording)
        const walker = new Walker(ctx.browser, input)
        yield* walker.configure(recording)
        yield* walker.walk(recording.ops)
        return walker.values.output
      }),
  })
}
