import type { BrowserService, Diagnostic } from "browserflow"
import * as Effect from "effect/Effect"
import type { Values } from "./Expressions.js"
import type { Operation } from "./Operation.js"
import { isExcused } from "./Player.js"
import { NO_REQUESTS } from "./RecordDriver.js"
import { type Done, type Pass, sight, takenOf, textsIn } from "./Take.js"
import type { Hooks } from "./Walker.js"

/** In so many rounds of a loop, an op's elements are described. What they have in common is then plain. */
const ROUNDS_SIGHTED = 3

/** A Walker's hooks that gather the evidence for each op, and add it to `done`. A dry run stops at a marked commit. */
export const observing = (
  browser: BrowserService,
  done: Array<Done>,
  isDryRun = false,
): Pick<Hooks, "around" | "proofOf"> => {
  const sighted = new Map<string, number>()
  return {
    proofOf: () => undefined,
    around: (operation, { number, values, place, way }, play) =>
      Effect.gen(function* () {
        const times = sighted.get(number) ?? 0
        const sightings = yield* Effect.catchIf(
          times < ROUNDS_SIGHTED ? sight(browser, operation, values) : Effect.succeed([]),
          (failure) => isExcused(operation, failure),
          () => Effect.succeed(undefined),
        )
        const seen = sightings && { number, way, sightings, values: place.round === undefined ? undefined : values }
        const index = seen ? done.push(seen) - 1 : -1
        if (isDryRun && operation.commit) return "stop"
        if (!seen) return "skip"
        sighted.set(number, times + 1)
        return yield* Effect.tap(play(operation), ({ observed }) => {
          done[index] = { ...seen, observed }
        })
      }),
  }
}

/** Asks the Browser what all that was done has taught. */
export const passOf = (
  browser: BrowserService,
  ops: ReadonlyArray<Operation>,
  done: ReadonlyArray<Done>,
  values: Values,
): Effect.Effect<Pass, Diagnostic> =>
  Effect.map(
    browser.act({ op: "conclude", ops: takenOf(ops, done), outputs: textsIn(values.output) }),
    ({ learned = { requests: NO_REQUESTS, ops: [] } }) => ({ done, values, learned }),
  )
