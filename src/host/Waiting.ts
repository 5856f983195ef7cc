import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"
import type { Work } from "../core/domain/Diagnostic.js"

/** `--verbose` shows it, so `what` holds no secret. */
export const noteWait = (what: string): Effect.Effect<void> => Effect.logDebug(`waiting for ${what}`)

/** `noteWait` with the current logger, for code that works with promises. */
export const waitNoter: Effect.Effect<(what: string) => void> = Effect.map(
  Effect.runtime(),
  (runtime) => (what) => Runtime.runSync(runtime, noteWait(what)),
)

/** Repeats an attempt until it gives something. `pause` is in milliseconds, from the number of the pauses before it. */
export const pollFor = <A, R>(
  what: string,
  attempt: Work<A | undefined, R>,
  pause: (count: number) => number,
): Work<A, R> =>
  Effect.gen(function* () {
    for (let count = 0; ; count++) {
      const found = yield* attempt
      if (found !== undefined) return found
      if (count === 0) yield* noteWait(what)
      yield* Effect.sleep(pause(count))
    }
  }).pipe(Effect.interruptible)

/** For a finalizer, which must not hang. Past the limit, the work goes on without anybody waiting for it. */
export const waitAtMost = (limit: Duration.DurationInput, work: () => Promise<unknown>): Effect.Effect<void> =>
  Effect.promise(work).pipe(Effect.interruptible, Effect.timeoutOption(limit), Effect.asVoid)
