import type { BrowserService, Diagnostic } from "browserflow"
import * as Effect from "effect/Effect"
import type { Values } from "./Expressions.js"
import type { Recording } from "./Recording.js"
import { Walker } from "./Walker.js"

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
  })
