import { Browser, Diagnostic } from "browserflow"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { plainTexts } from "./Inputs.js"
import { isExcused } from "./Player.js"
import { NO_REQUESTS, type Plan, type RecordDriver } from "./RecordDriver.js"
import { type Done, type Pass, sight, takenOf, takeOf, textsIn } from "./Take.js"
import { Walker } from "./Walker.js"

/** In so many rounds of a loop, an op's elements are described. What they have in common is then plain. */
const ROUNDS_SIGHTED = 3

/** Really does the ops, once, with each input's example, and gathers the evidence for each element. */
export const observe = ({ ops, examples, page, dryRun }: Plan): Effect.Effect<Pass, Diagnostic, Browser> =>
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
    const done: Array<Done> = []
    const sighted = new Map<string, number>()
    const walker = new Walker(browser, input, {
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
          if (dryRun && operation.commit) return "stop"
          if (!seen) return "skip"
          sighted.set(number, times + 1)
          return yield* Effect.tap(play(operation), ({ observed }) => {
            done[index] = { ...seen, observed }
          })
        }),
    })
    yield* browser.act({ op: "configure", page, observe: true, known: { inputs: plainTexts(input) } })
    yield* walker.walk(ops)
    const { values } = walker
    const { learned } = yield* browser.act({ op: "conclude", ops: takenOf(ops, done), outputs: textsIn(values.output) })
    return { done, values, learned: learned ?? { requests: NO_REQUESTS, ops: [] } }
  })

export const chromium: RecordDriver<Browser> = (plan) =>
  Effect.flatMap(observe(plan), (pass) =>
    Effect.map(takeOf(plan.ops, [pass]), (take) => ({ ...take, output: pass.values.output })),
  )
