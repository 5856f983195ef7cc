import { type BrowserService, type Diagnostic, type Json, Secret } from "browserflow"
import { mapValues, withHint } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { configurationOf } from "./Known.js"
import { play } from "./Player.js"
import type { Recording } from "./Recording.js"
import type { Values } from "./Substitution.js"

export const inputSchema = ({ inputs }: Recording): Schema.Schema<Values["input"]> =>
  Schema.make(Schema.Struct(mapValues(inputs, ({ secret }) => (secret ? Secret.Ref : Schema.String))).ast)

const withRemedy = (failure: Diagnostic, name: string): Diagnostic => {
  if (!failure.code.startsWith("tool.browser.locator_")) return failure
  const hint = [failure.hint, `Mend it:  browserflow repair ${name}`].filter(Boolean).join("\n")
  return withHint(failure, hint)
}

/** Does all the ops of a Recording in the current step's context, and gives what they read. */
export const playAll = (
  browser: BrowserService,
  recording: Recording,
  input: Values["input"],
): Effect.Effect<Values["output"], Diagnostic> =>
  Effect.gen(function* () {
    const { ops } = recording
    yield* browser.act(configurationOf(recording, input))
    const output: Record<string, Json> = {}
    for (const [index, operation] of ops.entries()) {
      const { value = null } = yield* play(browser, operation, { ops, index, values: { input, output } })
      if ("as" in operation) output[operation.as] = value
    }
    return output
  }).pipe(Effect.mapError((failure) => withRemedy(failure, recording.name)))
