import {
  type Action,
  type ActionOutcome,
  type BrowserService,
  Diagnostic,
  type DiagnosticData,
  Tool,
} from "browserflow"
import { attempt, type Observed, type Proof } from "browserflow/pack"
import * as Effect from "effect/Effect"
import type { Result, Stage } from "./Definition.js"
import type { Values } from "./Expressions.js"
import { knownOf, type Position } from "./Known.js"
import { definitionOf, type Operation, traitsOf } from "./Operation.js"
import { markOf, mergeProofs, type RecordedOp } from "./Recording.js"
import { substitute } from "./Substitution.js"

export type Played = Pick<Result, "value"> & { readonly observed?: Observed | undefined }

/** What the Walker gives an op to be played with. */
type Means = Pick<Stage, "browser" | "proof" | "trail" | "enter" | "loop">

const stageOf = (operation: RecordedOp, values: Values, means: Means & Pick<Stage, "again">): Stage => {
  const { browser } = means
  const { timeout, dialog, allowStatus, expect, recorded } = operation
  const options = {
    timeout,
    dialog: substitute(dialog, values),
    allowStatus: allowStatus === undefined ? undefined : [allowStatus].flat(),
    expect: substitute(expect, values),
    commit: markOf(operation),
    opensPage: recorded && (recorded.opensPage ?? false),
    origin: recorded?.origin,
  }
  return {
    ...means,
    values,
    find: (target, side = "target") => recorded?.[side]?.finder ?? substitute(target, values),
    act: (action) => Effect.map(browser.act({ ...options, ...action }), ({ file }) => ({ value: file && { ...file } })),
  }
}

/** A list is many calls. What its first page taught is what counts. */
const joined = (all: ReadonlyArray<Observed>, proof: Proof | undefined): Observed | undefined =>
  all[0] && {
    ...all[0],
    numbers: all.flatMap(({ numbers }) => numbers),
    proof: mergeProofs(...all.map((observed) => observed.proof).toReversed(), proof),
  }

/** `optional` excuses an element or a value that is absent. */
export const isExcused = ({ optional }: Operation, { code }: Diagnostic): boolean =>
  optional === true && (code === "tool.browser.locator_missing" || code === "tool.browser.value_missing")

/** An optional value whose recorded locators disagree is as good as absent, but is told of. */
const isDisputed = (operation: RecordedOp, { code }: Diagnostic): boolean =>
  code === "tool.browser.locator_ambiguous" &&
  Boolean(operation.optional && traitsOf(operation).reads && operation.recorded?.target?.finder)

/** Does one op, and passes on the Browser's warnings. An optional op that cannot be done gives no value. */
export const play = (operation: RecordedOp, position: Position, means: Means): Effect.Effect<Played, Diagnostic> => {
  const { browser, trail } = means
  const { place, values } = position
  const at = { place: place.nested ?? place.op, round: place.round }
  const warn = (warning: DiagnosticData): Effect.Effect<void, Diagnostic> => Tool.warn({ ...warning, ...place })
  const seen: Array<Observed> = []
  const note = ({ warnings, observed }: ActionOutcome): Effect.Effect<unknown, Diagnostic> => {
    if (observed) seen.push(observed)
    return Effect.forEach(warnings, warn)
  }
  const noteAction = (action: Action, outcome: ActionOutcome): Effect.Effect<unknown, Diagnostic> => {
    // While recording, only what was sent tells a commit.
    const isCommit = outcome.observed
      ? (operation.commit ?? outcome.observed.hasWritten === true)
      : outcome.hasCommitted === true
    trail.note(action, outcome, isCommit && action.op !== "turn")
    return note(outcome)
  }
  const perform = (): Effect.Effect<Result, Diagnostic> => {
    const known = knownOf(operation, position)
    const placed: BrowserService = {
      ...browser,
      act: (own) => {
        const action = { ...own, ...at, known }
        return Effect.tap(browser.act(action), (outcome) => noteAction(action, outcome))
      },
      read: (read) => Effect.tap(browser.read({ ...read, ...at, known }), note),
    }
    const again: Stage["again"] = (action) => browser.act({ ...action, ...at, commit: false })
    const { recorded: _, ...written } = operation
    return definitionOf(written).perform(written, stageOf(operation, values, { ...means, browser: placed, again }))
  }
  return Effect.flatten(attempt(perform)).pipe(
    Effect.map((result): Played => ({ value: result.value, observed: joined(seen, result.proof) })),
    Effect.catchAll((failure): Effect.Effect<Played, Diagnostic> => {
      // That of an op inside this one.
      if (failure.nested !== undefined) return failure
      if (isExcused(operation, failure)) return Effect.succeed({})
      if (isDisputed(operation, failure)) return Effect.as(warn(failure.toJSON()), {})
      return Effect.fail(new Diagnostic({ ...failure.toJSON(), ...place }))
    }),
  )
}
