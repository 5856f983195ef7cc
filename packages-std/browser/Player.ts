import { type ActionOutcome, type BrowserService, Diagnostic, type DiagnosticData, Tool } from "browserflow"
import { attempt, type Known, type Observed, type Proof } from "browserflow/pack"
import * as Effect from "effect/Effect"
import type { Result, Stage } from "./Definition.js"
import { knownOf, type Position } from "./Known.js"
import { definitionOf, type Operation, showOp, traitsOf } from "./Operation.js"
import { markOf, mergeProofs, type RecordedOp } from "./Recording.js"
import { substitute, type Values } from "./Substitution.js"

export type Played = Pick<Result, "value"> & { readonly observed?: Observed | undefined }

const stageOf = (browser: BrowserService, operation: RecordedOp, values: Values, proof: Proof | undefined): Stage => {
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
    browser,
    values,
    proof,
    find: (target, side = "target") => recorded?.[side]?.finder ?? substitute(target, values),
    act: (action) => Effect.map(browser.act({ ...options, ...action }), ({ file }) => ({ value: file && { ...file } })),
  }
}

/** Where an op stands in its Recording, for its diagnostics. */
export type Place = Pick<DiagnosticData, "op" | "at">

export const placeOf = (ops: ReadonlyArray<Operation>, index: number, operation = ops[index]): Place => ({
  op: index + 1,
  at: `op ${index + 1} of ${ops.length}: ${operation && showOp(operation)}`,
})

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
export const play = (
  browser: BrowserService,
  operation: RecordedOp,
  position: Position,
  proof: Proof | undefined,
): Effect.Effect<Played, Diagnostic> => {
  const place = placeOf(position.ops, position.index, operation)
  const warn = (warning: DiagnosticData): Effect.Effect<void, Diagnostic> => Tool.warn({ ...warning, ...place })
  const seen: Array<Observed> = []
  const note = ({ warnings, observed }: ActionOutcome): Effect.Effect<unknown, Diagnostic> => {
    if (observed) seen.push(observed)
    return Effect.forEach(warnings, warn)
  }
  const placed = (known: Known): BrowserService => ({
    ...browser,
    act: (action) => Effect.tap(browser.act({ ...action, place: place.op, known }), note),
    read: (read) => Effect.tap(browser.read({ ...read, place: place.op, known }), note),
  })
  const { recorded: _, ...written } = operation
  return attempt(() => stageOf(placed(knownOf(operation, position)), operation, position.values, proof)).pipe(
    Effect.flatMap((stage) => Effect.flatten(attempt(() => definitionOf(written).perform(written, stage)))),
    Effect.map((result): Played => ({ value: result.value, observed: joined(seen, result.proof) })),
    Effect.catchAll((failure): Effect.Effect<Played, Diagnostic> => {
      if (isExcused(operation, failure)) return Effect.succeed({})
      if (isDisputed(operation, failure)) return Effect.as(warn(failure.toJSON()), {})
      return Effect.fail(new Diagnostic({ ...failure.toJSON(), ...place }))
    }),
  )
}
