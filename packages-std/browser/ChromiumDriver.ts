import { Browser, type BrowserService, Diagnostic, type Json, type Target } from "browserflow"
import { attempt } from "browserflow/pack"
import * as Effect from "effect/Effect"
import { plainInputs } from "./Known.js"
import type { Operation } from "./Operation.js"
import { placeOf, play } from "./Player.js"
import { NO_REQUESTS, type RecordDriver } from "./RecordDriver.js"
import { substitute, type Values } from "./Substitution.js"
import { type Done, type Side, type Sighting, takenOf, takeOf, textsIn } from "./Take.js"

/** The targets that name one element. Those of lists, dismiss, failIf and waitFor are conditions, and need not match now. */
const targetsOf = (operation: Operation): ReadonlyArray<readonly [Side, Target]> => {
  if (["dismiss", "failIf", "waitFor"].includes(operation.op) || !("target" in operation) || !operation.target)
    return []
  return operation.op === "drag"
    ? [
        ["target", operation.target],
        ["to", operation.to],
      ]
    : [["target", operation.target]]
}

const look = (
  browser: BrowserService,
  operation: Operation,
  values: Values,
): Effect.Effect<ReadonlyArray<Sighting>, Diagnostic> =>
  Effect.forEach(targetsOf(operation), ([side, target]) =>
    attempt(() => substitute(target, values)).pipe(
      Effect.flatMap((filled) =>
        browser.describe({
          target: filled,
          op: operation.op,
          timeout: operation.timeout,
          reads: operation.op === "extract" ? { attribute: operation.attribute } : undefined,
        }),
      ),
      Effect.map((evidence) => ({ side, target, evidence })),
    ),
  )

/** Really does the ops, once, with each input's example, and gathers the evidence for each element. */
export const chromium: RecordDriver<Browser> = ({ ops, examples, page, dryRun }) =>
  Effect.gen(function* () {
    const browser = yield* Browser
    const input = Object.fromEntries(
      Object.entries(examples).flatMap(([name, example]) => (example === undefined ? [] : [[name, example]])),
    )
    const lacking = Object.keys(examples).find((name) => examples[name] === undefined)
    if (lacking !== undefined) {
      const hint = "Give it one, or use the scripted driver."
      return yield* new Diagnostic({
        code: "input.missing",
        message: `the input "${lacking}" has no example to record with.`,
        hint,
      })
    }
    const output: Record<string, Json> = {}
    const values: Values = { input, output }
    const seen = new Map<number, Done>()

    yield* browser.act({ op: "configure", page, observe: true, known: { inputs: plainInputs(input) } })
    for (const [index, operation] of ops.entries()) {
      const place = placeOf(ops, index)
      const sightings = yield* look(browser, operation, values).pipe(
        Effect.catchIf(
          ({ code }) => operation.optional === true && /_missing$/.test(code),
          () => Effect.succeed(undefined),
        ),
        Effect.mapError((failure) => failure.within(place)),
      )
      if (dryRun && operation.commit) {
        if (sightings) seen.set(index, { sightings })
        break
      }
      const { value = null, observed } = sightings
        ? yield* play(browser, operation, { ops, index, values, isRecording: true })
        : {}
      if ("as" in operation) output[operation.as] = value
      if (sightings) seen.set(index, { sightings, observed })
    }
    const { learned } = yield* browser.act({ op: "conclude", ops: takenOf(ops, seen), outputs: textsIn(output) })
    return { ...(yield* takeOf(ops, seen, values, learned ?? { requests: NO_REQUESTS, ops: [] })), output }
  })
