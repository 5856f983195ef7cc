import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Scrubber } from "./Scrubber.js"

/* Text that reaches a person without passing through a live Layer. */

const scrubbers = new Set<Scrubber>()

/** Takes out the secrets of every open Run. */
export const scrubEverywhere = (text: string): string =>
  [...scrubbers].reduce((clean, scrubber) => scrubber.text(clean), text)

/** Playwright shows elements with their texts cut short, and what is left of a secret there could not be recognised. */
const CUT_SHORT = /(?<=(?:resolved to|pw:api\S*) +<[a-z]).*….*/g

let isLogScrubbed = false

/** With `DEBUG` set, Playwright prints what it fills, straight to standard error. */
const scrubDebugLog = (): void => {
  isLogScrubbed = true
  process.stderr.write = new Proxy(process.stderr.write, {
    apply: (write, stream, [chunk, ...rest]) =>
      Reflect.apply(write, stream, [
        typeof chunk === "string" ? scrubEverywhere(chunk).replace(CUT_SHORT, "…") : chunk,
        ...rest,
      ]),
  })
}

export const watchForLeaks = (scrubber: Scrubber): Effect.Effect<void, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => {
      scrubbers.add(scrubber)
      if (process.env.DEBUG && !isLogScrubbed) scrubDebugLog()
    }),
    () => Effect.sync(() => scrubbers.delete(scrubber)),
  )
