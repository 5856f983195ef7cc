import { Browser, Diagnostic } from "browserflow"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { plainInputs } from "./Known.js"
import { isExcused } from "./Player.js"
import { NO_REQUESTS, type RecordDriver } from "./RecordDriver.js"
import { type Done, sight, takenOf, takeOf, textsIn } from "./Take.js"
import { Walker } from "./Walker.js"

/** Really does the ops, once, with each input's example, and gathers the evidence for each element. */
export const chromium: RecordDriver<Browser> = ({ ops, examples, page, dryRun }) =>
  Effect.gen(function* () {
    const browser = yield* Browser
    const input = Record.filter(examples, (example) => example !== undefined)
    const lacking = Object.keys(examples).find((name) => examples[name] === undefined)
    if (lacking !== undefined) {
      const hint = "Give it one, or use the scripted driver."
      return yield* new Diagnostic({
        code: "input.missing",
        message: `the input "${lacking}" has no example to record with.`,
        hint,
      })
    }
    const seen = new Map<number, Done>()
    const walker = new Walker(browser, input, {
      proofOf: () => undefined,
      around: (operation, { index, values }, play) =>
        Effect.gen(function* () {
          const sightings = yield* Effect.catchIf(
            sight(browser, operation, values),
            (failure) => isExcused(operation, failure),
            () => Effect.succeed(undefined),
          )
          if (sightings) seen.set(index, { sightings })
          if (dryRun && operation.commit) return "stop"
          if (!sightings) return "skip"
          return yield* Effect.tap(play(operation), ({ observed }) => seen.set(index, { sightings, observed }))
        }),
    })
    yield* browser.act({ op: "configure", page, observe: true, known: { inputs: plainInputs(input) } })
    yield* walker.walk(ops)
    const { output } = walker.values
    const { learned } = yield* browser.act({ op: "conclude", ops: takenOf(ops, seen), outputs: textsIn(output) })
    return { ...(yield* takeOf(ops, seen, walker.values, learned ?? { requests: NO_REQUESTS, ops: [] })), output }
  })
