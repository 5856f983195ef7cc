import * as Effect from "effect/Effect"
import {
  blocksOf,
  commits,
  type Hooks,
  mapOps,
  namesIn,
  type Place,
  type Position,
  type RecordedOp,
  type Recording,
  recordingOf,
  type Sighting,
  sight,
  traitsOf,
  type Values,
} from "../../../packages-std/browser/authoring.js"
import { failure } from "../../browser/Failures.js"
import type { LiveBrowser } from "../../browser/LiveBrowser.js"
import { pageScript } from "../../browser/PageScript.js"
import { hasCode, LOCATOR_CODES } from "../../core/domain/Codes.js"
import { attempt, Diagnostic, type Work, withHint } from "../../core/domain/Diagnostic.js"
import type { Finder } from "../../core/domain/Locator.js"
import type { Target } from "../../core/domain/Target.js"
import { Draft, type Setting } from "../draft/Draft.js"
import { mendCases } from "./Cases.js"
import { echoTest, elementOf } from "./Echoes.js"
import { Fence } from "./Fence.js"
import { type Break, type Job, mend } from "./Mend.js"
import { type Part, partsIn, withoutProofOf, withPart } from "./Parts.js"
import { Progress } from "./Progress.js"
import type { Proposal } from "./Rank.js"

/** How many ops on each side are asked whether a candidate is theirs. */
const NEIGHBOURS = 10

export interface Request {
  readonly browser: LiveBrowser
  readonly recording: Recording
  readonly input: Values["input"]
  readonly logIn?: Work<void>
  /** Where a Run failed. That Run has waited for its element already. */
  readonly failed?: Place | undefined
  /** Gives the candidate to go on with, or fails. */
  readonly choose: (broken: Break, place: Place) => Work<Proposal>
  /** Says whether a commit is really to be done, so that what follows it can be checked. By default none is. */
  readonly mayCommit?: (place: Place) => Work<boolean>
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
  /** The numbers of the ops that it has not come to. */
  readonly unchecked: ReadonlyArray<string>
  /** It has come to the nested op at which a Run failed, and in the same round. */
  readonly hasBeenAtFailure: boolean
}

/** The elements of the ops nearby, but for those that have this op's own. */
const takenBy = (ops: ReadonlyArray<RecordedOp>, index: number): ReadonlyArray<Finder> => {
  const targetOf = (operation?: RecordedOp): string => JSON.stringify(operation && partsIn(operation)[0]?.target)
  return ops
    .slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1)
    .filter((other) => targetOf(other) !== targetOf(ops[index]) && other.op === ops[index]?.op)
    .flatMap(({ recorded }) => recorded?.target?.finder ?? [])
}

/** The ops inside an op are mended as they come. */
const alone = (operation: RecordedOp): unknown => ({
  ...operation,
  do: undefined,
  cases: operation.cases?.map(({ shows }) => shows),
})

interface Checked {
  readonly before: RecordedOp
  /** With targets that find today's elements. */
  readonly written: RecordedOp
  readonly sightings: ReadonlyArray<Sighting>
  readonly isInLoop: boolean
}

const withEvidence = ({ before, written, sightings, isInLoop }: Checked, values: Values): RecordedOp | undefined => {
  const elements = sightings.map((sighting) => [sighting.side, elementOf(sighting, before, values, isInLoop)] as const)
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

/** A target that is mended for this round would be lost to those before it. */
const unlike = (fault: Diagnostic, number: string, first: string): Diagnostic =>
  withHint(
    fault,
    `Op ${number} finds its element for ${first}, so no one new target would serve both. Nothing was saved.\nExport the ops, give this one anyOf, optional or a branch, and record them again.`,
  )

/** Does a Recording's ops up to a commit that is not to be done, and mends each that has broken before it is done. */
export const repair = (request: Request): Work<Repaired> =>
  Effect.gen(function* () {
    const { browser, recording, input, failed, logIn = Effect.void, mayCommit } = request
    /** By number, the ops whose elements were found, each as it is to be played. */
    const sound = new Map<string, RecordedOp>()
    const checked = new Map<string, Checked>()
    const changes: Array<Change> = []
    /** By number: the round in which an op was first found sound, and the cases of a branch that have shown. */
    const firstRounds = new Map<string, string | undefined>()
    const shown = new Map<string, Set<string>>()
    const progress = new Progress(recording.ops, failed)
    const fence = new Fence()
    let actor: Place = {}
    const { page, requests } = recording
    const equip: Setting["equip"] = async ({ session }) => {
      await session.context.addInitScript({ content: pageScript("repair") })
      await fence.raise(session)
    }
    const draft = yield* Draft.open({ browser, input, page, requests, logIn, equip })

    /** Gives an op as it finds its elements, or nothing where they are not there. */
    const check = (before: RecordedOp, { ops, index, values, number, place }: Position): Work<RecordedOp | undefined> =>
      Effect.gen(function* () {
        const used = namesIn(alone(before))
        const isInLoop = place.round !== undefined
        const job = (): Job => ({
          browser,
          values,
          timeout: before.timeout,
          takesSecret: Object.entries(recording.inputs).some(
            ([name, { secret }]) => secret && used.includes(`input.${name}`),
          ),
          empty: traitsOf(before).list?.empty,
          taken: takenBy(ops, index),
          hasFailedHere: (failed?.nested ?? `${failed?.op}`) === number && failed?.round === place.round,
          isRedesigned: changes.length > 0,
          isInLoop,
          isEcho: echoTest(values, alone(before)),
          choose: (broken) =>
            fence.stopped
              ? blocked(fence.stopped)
              : request.choose({ ...broken, snapshot: draft.inContext(broken.snapshot) }, place),
        })
        const noteChange = ({ key, target: old }: Part, target: Target): void => {
          changes.push({ op: place.op, nested: place.nested, part: key, before: old, after: target })
          progress.noteMended(number)
        }
        if (before.op === "branch") {
          const names = shown.get(number) ?? new Set()
          shown.set(number, names)
          const mended = yield* mendCases(before.cases, names, job())
          if (mended) noteChange(mended.part, mended.target)
          return mended ? { ...before, cases: mended.cases } : before
        }
        const known = changes.length
        let written: RecordedOp = before
        let isFleeting = false
        for (const at of partsIn(before).keys()) {
          // A field is looked for in the rows as they have just been mended.
          const part = partsIn(written)[at]
          if (!part) break
          const { state, target } = yield* mend(part, job())
          if (state === "absent") return undefined
          isFleeting ||= state === "fleeting"
          if (state === "mended") noteChange(part, target)
          written = withPart(state === "mended" ? withoutProofOf(written, part) : written, part, target)
        }
        const isMended = changes.length > known
        // An op that was never done gets no evidence here either: with it, its click would pass for one that is no commit.
        const seeing = before.recorded?.target ? sight(browser, { ...written, timeout: 0 }, values) : Effect.succeed([])
        // Fresh evidence is a must only for what was mended.
        const now = isFleeting ? undefined : yield* isMended ? seeing : Effect.orElseSucceed(seeing, () => undefined)
        const seen = now && { before, written, sightings: now, isInLoop }
        if (seen && !isInLoop) checked.set(number, seen)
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

    const setFence = (operation: RecordedOp, number: string, place: Place): void => {
      const own = changes.filter(({ op, nested }) => (nested ?? `${op}`) === number)
      fence.set({ isOpen: commits(operation) || isHarmless(operation, own), isNew: own.length > 0 })
      actor = place
    }
    /** By number, what makes a list the op under way again. */
    const lists = new Map<string, () => void>()

    const mendAndPlay: Hooks["around"] = (before, position, play) =>
      Effect.gen(function* () {
        const { number, place } = position
        progress.visit(number, place)
        const known = sound.get(number)
        // Each round may come to another case.
        const operation =
          (!before.cases && known) ||
          (yield* Effect.catchIf(
            check(known ?? before, position),
            ({ code }) => before.optional === true && code === "tool.browser.value_missing",
            () => Effect.succeed(undefined),
          ))
        if (!operation || fence.stopped) return "skip"
        sound.set(number, operation)
        if (!known) firstRounds.set(number, place.round)
        if (commits(operation) && !(mayCommit && progress.goesPast(number) && (yield* mayCommit(place)))) return "stop"
        // What an action has set going may be sent while a later op only looks.
        const { onlyLooks, list } = traitsOf(operation)
        if (!onlyLooks && (list?.next !== undefined || blocksOf(operation).length === 0))
          setFence(operation, number, place)
        if (list) lists.set(number, () => setFence(operation, number, place))
        // A file that is only fetched to get on does not belong among the user's own.
        const isFile = operation.op === "download" || operation.op === "print"
        const first = known && firstRounds.get(number)
        return yield* Effect.mapError(play(isFile ? { ...operation, to: undefined } : operation), (fault) =>
          first && fault.nested === number && hasCode(fault, ...LOCATOR_CODES) ? unlike(fault, number, first) : fault,
        )
      })

    const stoppedAt = yield* draft.play(recording.ops, {
      goesOn: (loop) => {
        // The way to its next row may be by its pager, or by the search that led to it.
        if (!fence.stopped && actor.nested?.startsWith(`${loop}.`)) lists.get(loop)?.()
        return progress.goesOn(loop)
      },
      around: (...args) =>
        Effect.flatMap(Effect.either(mendAndPlay(...args)), (result) =>
          fence.stopped ? Effect.fail(blocked(fence.stopped).within(actor)) : result,
        ),
    })
    const reach = { changes, stoppedAt, unchecked: progress.unvisited, hasBeenAtFailure: progress.hasBeenAtFailure }
    if (changes.length === 0) return { recording, ...reach }
    // As in recording, all evidence is today's, and is weighed once all values are known.
    const fresh = mapOps(recording.ops, (operation, number) => {
      const seen = checked.get(number)
      return (seen && withEvidence(seen, draft.values)) ?? sound.get(number) ?? operation
    })
    return { recording: yield* attempt(() => recordingOf({ ...recording, ops: fresh })), ...reach }
  }).pipe(Effect.scoped)
