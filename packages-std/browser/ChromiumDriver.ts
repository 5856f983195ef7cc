import {
  Browser,
  type BrowserService,
  Diagnostic,
  type Json,
  Kit,
  type Observed,
  type ReadOutcome,
  Secret,
  type Target,
  Tool,
} from "browserflow"
import * as Effect from "effect/Effect"
import { recordElement } from "./Element.js"
import { type Operation, toList } from "./Operation.js"
import { placeOf, play, watching } from "./Player.js"
import { NO_REQUESTS, type RecordDriver } from "./RecordDriver.js"
import type { RecordedElement, RecordedOp } from "./Recording.js"
import { substitute, type Values } from "./Substitution.js"

type Side = "target" | "to"

interface Sighting {
  readonly side: Side
  readonly target: Target
  readonly evidence: Kit.Evidence
}

interface Done {
  readonly sightings: ReadonlyArray<Sighting>
  /** Absent where the op was not performed. */
  readonly observed?: Observed | undefined
}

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
    Kit.attempt(() => substitute(target, values)).pipe(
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

const textsIn = (value: unknown): ReadonlyArray<string> => {
  if (Secret.isRef(value)) return [Secret.placeholder(value.$secret)]
  return typeof value === "string" ? [value] : Kit.isRecord(value) ? Object.values(value).flatMap(textsIn) : []
}

interface Hindsight {
  readonly echoes: ReadonlyArray<string>
  readonly commits: ReadonlyArray<number | undefined>
  readonly isOriginFixed: boolean
}

const withEvidence = (
  operation: Operation,
  { sightings, observed }: Done,
  { echoes, commits, isOriginFixed }: Hindsight,
): RecordedOp => {
  const readsText = operation.op === "extract" && operation.attribute === undefined
  const elements: Partial<Record<Side, RecordedElement>> = Object.fromEntries(
    sightings.map(({ side, target, evidence }) => [side, recordElement(evidence, target, { readsText }, echoes)]),
  )
  const status = observed?.status
  return {
    ...operation,
    commit: operation.commit ?? ((commits.includes(observed?.number) && operation.op !== "navigate") || undefined),
    allowStatus: status === undefined ? operation.allowStatus : [...toList(operation.allowStatus ?? []), status],
    recorded: {
      ...elements,
      opensPage: observed?.opensPage || undefined,
      origin: isOriginFixed ? observed?.origin : undefined,
    },
  }
}

/** An address that was read from a page does not count: no page may choose where a secret goes. */
const takesOriginFromInput = (url: string): boolean => /^(https?:\/\/)?[^/?#]*\$\{\{\s*input\./i.test(url)

const warningsOf = ({ recorded }: RecordedOp): ReadonlyArray<{ code: string; message: string; hint: string }> =>
  [recorded?.target, recorded?.to]
    .filter((element) => element?.finder?.locators.some(({ by }) => by === "path"))
    .map(() => ({
      code: "record.locator_structural",
      message:
        "nothing identifies this element but its place in the page, so a change of layout may make it another one.",
      hint: "Target it by a label, a test id or a text nearby; or say with nth that its place is what you mean.",
    }))

/** Really does the ops, once, with each input's example, and gathers the evidence for each element. */
export const chromium: RecordDriver<Browser> = ({ ops, examples, page, dryRun }) =>
  Effect.gen(function* () {
    let learned: NonNullable<ReadOutcome["learned"]> = { ...NO_REQUESTS, commits: [] }
    // Any call may be the one that waits for a request, and so learns about it.
    const browser = watching(yield* Browser, (outcome) =>
      Effect.sync(() => {
        learned = outcome.learned ?? learned
      }),
    )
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

    yield* browser.act({ op: "configure", page, observe: true })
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
      const { value = null, observed } = sightings ? yield* play(browser, operation, values, place) : {}
      if ("as" in operation) output[operation.as] = value
      if (sightings) seen.set(index, { sightings, observed })
    }

    const echoes = textsIn({ input, output })
    let isOriginFixed = true
    const recorded = ops.map((operation, index) => {
      if (operation.op !== "waitFor" && "url" in operation && operation.url)
        isOriginFixed = !takesOriginFromInput(operation.url)
      const done = seen.get(index)
      return done ? withEvidence(operation, done, { echoes, isOriginFixed, commits: learned.commits }) : operation
    })
    for (const [index, operation] of recorded.entries()) {
      yield* Effect.forEach(warningsOf(operation), (warning) => Tool.warn({ ...warning, ...placeOf(ops, index) }))
    }
    const { awaited, background, failing } = learned
    return {
      ops: recorded,
      requests: { awaited: awaited.toSorted(), background: background.toSorted(), failing: failing.toSorted() },
    }
  })
