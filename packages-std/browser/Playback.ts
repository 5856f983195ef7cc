import { type BrowserService, Diagnostic } from "browserflow"
import * as Effect from "effect/Effect"
import type { Values } from "./Expressions.js"
import type { Recording } from "./Recording.js"
import { Walker } from "./Walker.js"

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
