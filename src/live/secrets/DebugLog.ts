import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Scrubber } from "./Scrubber.js"

const scrubbers = new Set<Scrubber>()
let original: typeof process.stderr.write | undefined

/** With `DEBUG` set, Playwright prints what it fills, straight to standard error. So that is scrubbed too. */
export const scrubDebugLog = (scrubber: Scrubber): Effect.Effect<void, never, Scope.Scope> => {
  if (!process.env.DEBUG) return Effect.void
  const start = (): void => {
    scrubbers.add(scrubber)
    original ??= process.stderr.write
    process.stderr.write = new Proxy(original, {
      apply: (write, stream, [chunk, ...rest]) => {
        const clean = typeof chunk === "string" ? [...scrubbers].reduce((text, each) => each.text(text), chunk) : chunk
        return Reflect.apply(write, stream, [clean, ...rest])
      },
    })
  }
  const stop = (): void => {
    scrubbers.delete(scrubber)
    if (original && scrubbers.size === 0) process.stderr.write = original
  }
  return Effect.acquireRelease(Effect.sync(start), () => Effect.sync(stop))
}
