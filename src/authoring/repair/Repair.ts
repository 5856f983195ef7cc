import * as Effect from "effect/Effect"
import {
  commits,
  type Hooks,
  mapOps,
  namesIn,
  nodesOf,
  type Place,
  type Position,
  type RecordedOp,
  type Recording,
  recordingOf,
  type Sighting,
  sight,
  traitsOf,
  type Values,
  Walker,
} from "../../../packages-std/browser/authoring.js"
import { failure } from "../../browser/Failures.js"
import type { LiveBrowser } from "../../browser/LiveBrowser.js"
import { pageScript } from "../../browser/PageScript.js"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import type { Finder } from "../../core/domain/Locator.js"
import type { Target } from "../../core/domain/Target.js"
import { echoTest, elementOf } from "./Echoes.js"
import { Fence } from "./Fence.js"
import { type Break, type Job, mend } from "./Mend.js"
import { partsIn, withoutProofOf, withPart } from "./Parts.js"
import type { Proposal } from "./Rank.js"

/** How many ops on each side are asked whether a candidate is theirs. */
const NEIGHBOURS = 10

export interface Request {
  readonly browser: LiveBrowser
  readonly recording: Recording
  readonly input: Values["input"]
  /** The number of the op at which a Run failed. That Run has waited for its element already. */
  readonly failedOp?: string | undefined
  /** Gives the candidate to go on with, or fails. */
  readonly choose: (broken: Break, place: Place) => Work<Proposal>
}

export interface Change extends Pick<Place, "op" | "nested"> {
  readonly part: string
  readonly before: Target
  readonly after: Target
}

export interface Repaired {
  /** The same Recording where there are no changes. */
  readonly recording: Recording
  readonly changes: ReadonlyArray<Change>
  /** The commit at which the repair ended, by its number. It was looked at and not done. */
  readonly stoppedAt?: string | undefined
}

/** The elements of the ops nearby, but for those that have this op's own. */
const takenBy = (ops: ReadonlyArray<RecordedOp>, index: number): ReadonlyArray<Finder> => {
  const targetOf = (operation?: RecordedOp): string => JSON.stringify(operation && partsIn(operation)[0]?.target)
  return ops
    .slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1)
    .filter((other) => targetOf(other) !== targetOf(ops[index]) && other.op === ops[index]?.op)
    .flatMap(({ recorded }) => recorded?.target?.finder ?? [])
}

interface Checked {
  readonly before: RecordedOp
  /** With targets that find today's elements. */
  readonly written: RecordedOp
  readonly sightings: ReadonlyArray<Sighting>
}

const withEvidence = ({ before, written, sightings }: Checked, values: Values): RecordedOp | undefined => {
  const elements = sightings.map((sighting) => [sighting.side, elementOf(sighting, before, values)] as const)
  if (elements.some(([, element]) => !element)) return undefined
  return { ...written, recorded: written.recorded && { ...written.recorded, ...Object.fromEntries(elements) } }
}

/** The author's `commit: false`, a page that is opened and a list's old Next are known to change nothing. */
const isHarmless = (operation: RecordedOp, changes: ReadonlyArray<Change>): boolean =>
  operation.commit === false ||
  (traitsOf(operation).commits === "declared" && !changes.some(({ part }) => part === "next"))

const blocked = (what: string): Diagnostic =>
  new Diagnostic({
    code: "repair.commit_blocked",
    message: `the page tried to send ${what}, which this op was not known to do. It was kept back.`,
    hint: "If that changes nothing, as a search does not, mark the op commit: false, and otherwise commit: true.",
  })

/** Does a Recording's ops up to its first commit, and mends each that has broken before it is done. */
export const repair = (request: Request): Work<Repaired> =>
  Effect.gen(function* () {
    const { browser, recording, input, failedOp } = request
    /** By number, the ops whose elements were found, each as it is to be played. */
    const sound = new Map<string, RecordedOp>()
    const checked = new Map<string, Checked>()
    const changes: Array<Change> = []
    const fence = new Fence()
    let actor: Place = {}

    /** Gives an op as it finds its elements, or nothing where they are not there. */
    const check = (before: RecordedOp, { ops, index, values, number, place }: Position): Work<RecordedOp | undefined> =>
      Effect.gen(function* () {
        const used = namesIn(before)
        const job = (): Job => ({
          browser,
          values,
          timeout: before.timeout,
          takesSecret: Object.entries(recording.inputs).some(
            ([name, { secret }]) => secret && used.includes(`input.${name}`),
          ),
          empty: traitsOf(before).list?.empty,
          taken: takenBy(ops, index),
          isKnownToHaveChanged: changes.length > 0 || failedOp === number,
          isEcho: echoTest(values, before),
          choose: (broken) => (fence.stopped ? blocked(fence.stopped) : request.choose(broken, place)),
        })
        const known = changes.length
        let written = before
        let isFleeting = false
        for (const at of partsIn(before).keys()) {
          // A field is looked for in the rows as they have just been mended.
          const part = partsIn(written)[at]
          if (!part) break
          const { state, target } = yield* mend(part, job())
          if (state === "absent") return undefined
          isFleeting ||= state === "fleeting"
          if (state === "mended")
            changes.push({ op: place.op, nested: place.nested, part: part.key, before: part.target, after: target })
          written = withPart(state === "mended" ? withoutProofOf(written, part) : written, part, target)
        }
        const isMended = changes.length > known
        // An op that was never done gets no evidence here either: with it, its click would pass for one that is no commit.
        const seeing = before.recorded?.target ? sight(browser, { ...written, timeout: 0 }, values) : Effect.succeed([])
        // Fresh evidence is a must only for what was mended.
        const now = isFleeting ? undefined : yield* isMended ? seeing : Effect.orElseSucceed(seeing, () => undefined)
        const seen = now && { before, written, sightings: now }
        if (seen && place.round === undefined) checked.set(number, seen)
        if (!isMended) return before
        if (!seen) return yield* failure("locator_missing", "the page kept changing while this op was mended.")
        const mended = withEvidence(seen, values)
        if (!mended)
          return yield* failure(
            "locator_missing",
            "the new element is known only by an input's value, or by one that was read, and a Recording keeps neither.",
            "Write ${{ }} in the op's target.",
          )
        return mended
      })

    const mendAndPlay: Hooks["around"] = (before, position, play) =>
      Effect.gen(function* () {
        const { number, place } = position
        const operation =
          sound.get(number) ??
          (yield* Effect.catchIf(
            check(before, position),
            ({ code }) => before.optional === true && code === "tool.browser.value_missing",
            () => Effect.succeed(undefined),
          ))
        if (!operation || fence.stopped) return "skip"
        sound.set(number, operation)
        if (commits(operation)) return "stop"
        // What an action has set going may be sent while a later op only looks.
        if (!traitsOf(operation).onlyLooks) {
          const own = changes.filter(({ op, nested }) => (nested ?? `${op}`) === number)
          fence.set({ isOpen: isHarmless(operation, own), isNew: own.length > 0 })
          actor = place
        }
        // A file that is only fetched to get on does not belong among the user's own.
        return yield* play(
          operation.op === "download" || operation.op === "print" ? { ...operation, to: undefined } : operation,
        )
      })

    const numbers = nodesOf(recording.ops).map(({ number }) => number)
    const walker = new Walker(browser, input, {
      goesOn: (loop) => numbers.some((number) => number.startsWith(`${loop}.`) && !sound.has(number)),
      around: (...args) =>
        Effect.flatMap(Effect.either(mendAndPlay(...args)), (result) =>
          fence.stopped ? Effect.fail(blocked(fence.stopped).within(actor)) : result,
        ),
    })
    // As a Run's context, with the fence and the surveyor added. It does not observe, which would let a secret go anywhere.
    yield* walker.configure(recording)
    yield* browser.reach({}, async ({ session }) => {
      await session.context.addInitScript({ content: pageScript("repair") })
      await fence.raise(session)
    })
    const stoppedAt = yield* walker.walk(recording.ops)
    if (changes.length === 0) return { recording, changes, stoppedAt }
    // As in recording, all evidence is today's, and is weighed once all values are known.
    const fresh = mapOps(recording.ops, (operation, number) => {
      const seen = checked.get(number)
      return (seen && withEvidence(seen, walker.values)) ?? sound.get(number) ?? operation
    })
    return { recording: yield* attempt(() => recordingOf({ ...recording, ops: fresh })), changes, stoppedAt }
  })
