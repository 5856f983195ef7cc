import { type BrowserService, Diagnostic, Secret } from "browserflow"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import type { Recording } from "./Recording.js"
import type { Values } from "./Substitution.js"
import { Walker } from "./Walker.js"

export const inputSchema = ({ inputs }: Recording): Schema.Schema<Values["input"]> =>
  Schema.make(Schema.Struct(Record.map(inputs, ({ secret }) => (secret ? Secret.Ref : Schema.String))).ast)

const withRemedy = (failure: Diagnostic, name: string): Diagnostic => {
  if (!failure.code.startsWith("tool.browser.locator_")) return failure
  const hint = [failure.hint, `Mend it:  browserflow repair ${name}`].filter(Boolean).join("\n")
  return new Diagnostic({ ...failure.toJSON(), hint })
}

/** Does all the ops of a Recording in the current step's context, and gives what they read. */
export const playAll = (
  browser: BrowserService,
  recording: Recording,
  input: Values["input"],
): Effect.Effect<Values["output"], Diagnostic> =>
  Effect.gen(function* () {
    const walker = new Walker(browser, input)
    yield* walker.configure(recording)
    yield* walker.walk(recording.ops)
    return walker.values.output
  }).pipe(Effect.mapError((failure) => withRemedy(failure, recording.name)))
