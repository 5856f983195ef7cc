import * as Effect from "effect/Effect"
import { duration } from "../../core/domain/Text.js"
import { noteWait } from "../../host/Waiting.js"

export const DEFAULT_CONCURRENCY = 4

/** How hard a site is pressed. */
export interface Pace {
  /** The most Runs at a time. */
  readonly concurrency?: number | undefined
  /** The fewest milliseconds from one Run's start to the next's. */
  readonly interval?: number | undefined
}

/** An Effect that each Run passes through before it starts. Time that went unused is not saved up for a burst. */
export const turnstile = (interval = 0): Effect.Effect<void> => {
  let opensAt = 0
  return Effect.suspend(() => {
    const now = performance.now()
    const wait = Math.max(0, opensAt - now)
    opensAt = now + wait + interval
    return wait > 0
      ? Effect.andThen(noteWait(`${duration(wait)}, to keep to the rate`), Effect.sleep(wait))
      : Effect.void
  })
}
