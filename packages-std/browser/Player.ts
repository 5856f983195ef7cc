import {
  type Action,
  type BrowserService,
  Diagnostic,
  type DiagnosticData,
  type Json,
  Kit,
  type ReadOutcome,
  type Target,
  Tool,
} from "browserflow"
import * as Effect from "effect/Effect"
import { readList } from "./List.js"
import { type OperationOf, showOp, toList } from "./Operation.js"
import { markOf, type RecordedOp } from "./Recording.js"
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
  readonly observed?: Kit.Observed | undefined
}

const optionsOf = (operation: RecordedOp, values: Values): Kit.ActionOptions => {
  const { timeout, dialog, allowStatus, recorded } = operation
  return {
    timeout,
    dialog: substitute(dialog, values),
    allowStatus: allowStatus === undefined ? undefined : toList(allowStatus),
    commit: markOf(operation),
    opensPage: recorded && (recorded.opensPage ?? false),
    origin: recorded?.origin,
  }
}

const actionOf = (operation: Exclude<RecordedOp, { readonly op: "extract" }>, values: Values): Action => {
  const find = (target: Target, side: "target" | "to" = "target"): Kit.Finder =>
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
    case "failIf":
      return { op: operation.op, target: fill(operation.target) }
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

const extract = (
  browser: BrowserService,
  { recorded, ...written }: RecordedOp & OperationOf<"extract">,
  values: Values,
): Effect.Effect<Json, Diagnostic> =>
  Effect.gen(function* () {
    const operation = yield* Kit.attempt(() => substitute(written, values))
    const { each, target = {}, attribute, type, timeout } = operation
    if (each) return yield* readList(browser, { ...operation, each })
    const figure = type === "money" || type === "number" || undefined
    const outcome = yield* browser.read({
      op: "value",
      target: recorded?.target?.finder ?? target,
      attribute,
      figure,
      timeout,
    })
    const read = (): Json => toValue(outcome.rows[0]?.[0] ?? null, operation, outcome, `"${operation.as}"`)
    return yield* Kit.attempt(read)
  })

const perform = (browser: BrowserService, operation: RecordedOp, values: Values): Effect.Effect<Played, Diagnostic> =>
  operation.op === "extract"
    ? Effect.map(extract(browser, operation, values), (value) => ({ value }))
    : Kit.attempt((): Action => ({ ...optionsOf(operation, values), ...actionOf(operation, values) })).pipe(
        Effect.flatMap(browser.act),
        Effect.map(({ file, observed }) => ({ value: file && { ...file }, observed })),
      )

/** Where an op stands, for its diagnostics. */
export const placeOf = (ops: ReadonlyArray<RecordedOp>, index: number): Pick<DiagnosticData, "op" | "at"> => {
  const operation = ops[index]
  return { op: index + 1, at: `op ${index + 1} of ${ops.length}: ${operation && showOp(operation)}` }
}

/** The same Browser, with the outcome of each action and read shown to `watch` first. */
export const watching = (
  browser: BrowserService,
  watch: (outcome: Pick<ReadOutcome, "warnings" | "learned">) => Effect.Effect<unknown, Diagnostic>,
): BrowserService => ({
  ...browser,
  act: (action) => Effect.tap(browser.act(action), watch),
  read: (read) => Effect.tap(browser.read(read), watch),
})

/** Does one op, and passes on the Browser's warnings. An optional op that cannot be done gives null. */
export const play = (
  browser: BrowserService,
  operation: RecordedOp,
  values: Values,
  place: Pick<DiagnosticData, "op" | "at">,
): Effect.Effect<Played, Diagnostic> => {
  const warn = (warning: DiagnosticData): Effect.Effect<void, Diagnostic> => Tool.warn({ ...warning, ...place })
  const placed: BrowserService = {
    ...browser,
    act: (action) => browser.act({ ...action, place: place.op }),
    read: (read) => browser.read({ ...read, place: place.op }),
  }
  const watched = watching(placed, ({ warnings }) => Effect.forEach(warnings, warn))
  return perform(watched, operation, values).pipe(
    Effect.catchAll((failure): Effect.Effect<Played, Diagnostic> => {
      const isAbsent = failure.code === "tool.browser.locator_missing" || failure.code === VALUE_MISSING
      const isInDispute =
        failure.code === "tool.browser.locator_ambiguous" && operation.recorded?.target?.finder !== undefined
      if (!operation.optional || !(isAbsent || isInDispute))
        return Effect.fail(new Diagnostic({ ...failure.toJSON(), ...place }))
      return Effect.as(isInDispute ? warn(failure.toJSON()) : Effect.void, { value: null })
    }),
  )
}
