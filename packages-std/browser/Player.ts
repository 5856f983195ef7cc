import {
  type Action,
  type BrowserService,
  Diagnostic,
  type DiagnosticData,
  type Json,
  type Target,
  Tool,
} from "browserflow"
import {
  type ActionOptions,
  attempt,
  type Finder,
  type Known,
  type Observed,
  type Outcome,
  type Proof,
} from "browserflow/pack"
import * as Effect from "effect/Effect"
import { isFigure, knownOf, type Position } from "./Known.js"
import { readList } from "./List.js"
import { type OperationOf, showOp, toList } from "./Operation.js"
import { markOf, mergeProofs, type RecordedOp } from "./Recording.js"
import {
  substitute,
  substituteGlob,
  substituteUrl,
  substituteValue,
  VALUE_MISSING,
  type Values,
} from "./Substitution.js"
import { toValue } from "./values/Value.js"

export interface Played {
  /** What an op with `as` gives. */
  readonly value?: Json | undefined
  readonly observed?: Observed | undefined
}

const optionsOf = (operation: RecordedOp, values: Values): ActionOptions => {
  const { timeout, dialog, allowStatus, expect, recorded } = operation
  return {
    timeout,
    dialog: substitute(dialog, values),
    allowStatus: allowStatus === undefined ? undefined : toList(allowStatus),
    expect: substitute(expect, values),
    commit: markOf(operation),
    opensPage: recorded && (recorded.opensPage ?? false),
    origin: recorded?.origin,
  }
}

const actionOf = (operation: Exclude<RecordedOp, { readonly op: "extract" }>, values: Values): Action => {
  const find = (target: Target, side: "target" | "to" = "target"): Finder =>
    operation.recorded?.[side]?.finder ?? substitute(target, values)
  const fill = <A>(value: A): A => substitute(value, values)
  switch (operation.op) {
    case "navigate":
      return { op: "navigate", url: substituteUrl(operation.url, values) }
    case "fill": {
      const { target, value = "", totp } = operation
      return {
        op: "fill",
        target: find(target),
        value: substituteValue(totp ?? value, values),
        totp: totp === undefined ? undefined : true,
      }
    }
    case "type":
      return { op: "type", target: find(operation.target), value: substituteValue(operation.value, values) }
    case "press":
      return { op: "press", key: fill(operation.key), target: operation.target && find(operation.target) }
    case "click": {
      const { target, button, count, modifiers } = operation
      return { op: "click", target: find(target), button, count, modifiers }
    }
    case "check":
      return { op: "check", target: find(operation.target), checked: operation.checked }
    case "select":
      return { op: "select", target: find(operation.target), values: toList(fill(operation.value)) }
    case "hover":
      return { op: "hover", target: find(operation.target) }
    case "scroll":
      return { op: "scroll", target: operation.target && find(operation.target) }
    case "drag":
      return { op: "drag", target: find(operation.target), to: find(operation.to, "to") }
    case "upload":
      return { op: "upload", target: find(operation.target), files: toList(fill(operation.files)) }
    case "download": {
      const { target, url, to } = operation
      return { op: "download", target: target && find(target), url: url && substituteUrl(url, values), to: fill(to) }
    }
    case "waitFor": {
      const { target, state, url = "" } = operation
      return target
        ? { op: "waitFor", target: fill(target), state }
        : { op: "waitForUrl", glob: substituteGlob(url, values) }
    }
    case "dismiss":
      return { op: "dismiss", target: fill(operation.target) }
    case "failIf":
      return { op: "failIf", target: fill(operation.target), rejected: operation.rejected }
    case "close":
      return { op: "close" }
    default:
      return {
        op: operation.op,
        url: substituteUrl(operation.url, values),
        name: fill(operation.name),
        value: substituteValue(operation.value, values),
      }
  }
}

type Result = Pick<Played, "value"> & { readonly proof?: Proof | undefined }

const extract = (
  browser: BrowserService,
  { recorded, ...written }: RecordedOp & OperationOf<"extract">,
  { values, isRecording }: Position,
): Effect.Effect<Result, Diagnostic> =>
  Effect.gen(function* () {
    const operation = yield* attempt(() => substitute(written, values))
    const { each, target = {}, attribute, timeout, expect } = operation
    if (expect) yield* browser.act({ op: "waitFor", target: expect, expect, timeout })
    if (each) {
      const { items, proof } = yield* readList(
        browser,
        { ...operation, each },
        isRecording ? undefined : { ...recorded?.proof },
      )
      return { value: items, proof }
    }
    const finder = recorded?.target?.finder ?? target
    const outcome = yield* browser.read({
      op: "value",
      target: finder,
      attribute,
      figure: isFigure(operation),
      timeout,
    })
    return {
      value: yield* attempt(() => toValue(outcome.rows[0]?.[0] ?? null, operation, outcome, `"${operation.as}"`)),
    }
  })

const perform = (
  browser: BrowserService,
  operation: RecordedOp,
  position: Position,
): Effect.Effect<Result, Diagnostic> =>
  operation.op === "extract"
    ? extract(browser, operation, position)
    : attempt(
        (): Action => ({ ...optionsOf(operation, position.values), ...actionOf(operation, position.values) }),
      ).pipe(
        Effect.flatMap(browser.act),
        Effect.map(({ file }) => ({ value: file && { ...file } })),
      )

/** Where an op stands, for its diagnostics. */
export const placeOf = (ops: ReadonlyArray<RecordedOp>, index: number): Pick<DiagnosticData, "op" | "at"> => {
  const operation = ops[index]
  return { op: index + 1, at: `op ${index + 1} of ${ops.length}: ${operation && showOp(operation)}` }
}

/** A list is many calls. What its first page taught is what counts. */
const joined = (all: ReadonlyArray<Observed>, proof: Proof | undefined): Observed | undefined =>
  all[0] && {
    ...all[0],
    numbers: all.flatMap(({ numbers }) => numbers),
    proof: mergeProofs(...all.map((observed) => observed.proof).toReversed(), proof),
  }

/** `optional` excuses an element that is absent. A value whose recorded locators disagree is as good as absent, but is told of. */
const excuseOf = (operation: RecordedOp, { code }: Diagnostic): "absent" | "disputed" | undefined => {
  if (!operation.optional) return undefined
  if (code === "tool.browser.locator_missing" || code === VALUE_MISSING) return "absent"
  const isFound = operation.op === "extract" && operation.recorded?.target?.finder !== undefined
  return isFound && code === "tool.browser.locator_ambiguous" ? "disputed" : undefined
}

/** Does one op, and passes on the Browser's warnings. An optional op that cannot be done gives null. */
export const play = (
  browser: BrowserService,
  operation: RecordedOp,
  position: Position,
): Effect.Effect<Played, Diagnostic> => {
  const place = placeOf(position.ops, position.index)
  const warn = (warning: DiagnosticData): Effect.Effect<void, Diagnostic> => Tool.warn({ ...warning, ...place })
  const seen: Array<Observed> = []
  const note = ({ warnings, observed }: Outcome): Effect.Effect<unknown, Diagnostic> => {
    if (observed) seen.push(observed)
    return Effect.forEach(warnings, warn)
  }
  const placed = (known: Known): BrowserService => ({
    ...browser,
    act: (action) => Effect.tap(browser.act({ ...action, place: place.op, known }), note),
    read: (read) => Effect.tap(browser.read({ ...read, place: place.op, known }), note),
  })
  return attempt(() => knownOf(operation, position)).pipe(
    Effect.flatMap((known) => perform(placed(known), operation, position)),
    Effect.map(({ value, proof }): Played => ({ value, observed: joined(seen, proof) })),
    Effect.catchAll((failure): Effect.Effect<Played, Diagnostic> => {
      const excuse = excuseOf(operation, failure)
      if (!excuse) return Effect.fail(new Diagnostic({ ...failure.toJSON(), ...place }))
      return Effect.as(excuse === "disputed" ? warn(failure.toJSON()) : Effect.void, { value: null })
    }),
  )
}
