import * as Effect from "effect/Effect"
import { type DiagnosticData, usage, type Work } from "../../core/domain/Diagnostic.js"
import { isObject, type JsonObject } from "../../core/domain/Json.js"
import { History, hasCommitted } from "../../core/journal/History.js"
import { type RunSummary, Store } from "../../core/journal/Store.js"
import { nameOf } from "../../core/tool/Ref.js"
import type { Home } from "../Home.js"
import { findJournal } from "../runs/Runs.js"

const MOST_RUNS_READ = 1000

/** A Recording's step in an earlier Run. */
export interface PastUse {
  readonly runId: string
  /** With its version. */
  readonly ref: string
  /** A secret is `{ $secret: NAME }` in it. */
  readonly input: JsonObject
  /** Absent unless this step failed. */
  readonly diagnostic: DiagnosticData | undefined
  /** The names of the secrets of the whole Run. */
  readonly secrets: ReadonlyArray<string>
  readonly usedProxy: boolean
  /** Whether this step may have changed something. */
  readonly hasCommitted: boolean
}

/** Of several steps, the one that failed, or else one that had a warning, or else the last. */
const useIn = (history: History, name: string): PastUse | undefined => {
  const { start: run, flows, warnings, usedProxy } = history
  const steps = [...history.steps.values()].flatMap((past) => {
    const { start, end } = past
    return start?.tool && nameOf(start.tool) === `browser:${name}` && isObject(start.input)
      ? { past, path: start.step, ref: start.tool, input: start.input, fault: end?.diagnostic }
      : []
  })
  const step =
    steps.find(({ path, fault }) => fault?.step === path) ??
    steps.find(({ fault }) => fault) ??
    steps.find(({ path }) => warnings.some(({ step }) => step === path)) ??
    steps.at(-1)
  if (!run || !step) return undefined
  const { path, ref, input, fault } = step
  const declared = flows.flatMap(({ start: { spec } }) =>
    isObject(spec) && isObject(spec.inputs) ? Object.entries(spec.inputs) : [],
  )
  const secrets = declared.flatMap(([name, spec]) => (isObject(spec) && spec.secret ? name : []))
  const diagnostic = fault?.step === path ? fault : undefined
  return { runId: run.runId, ref, input, diagnostic, secrets, usedProxy, hasCommitted: hasCommitted(step.past) }
}

/** The use in the newest of these Runs that `isBest`, or else in the newest that has any. */
const search = (
  name: string,
  among: (run: RunSummary) => boolean,
  isBest: (use: PastUse) => boolean,
): Work<PastUse | undefined, Store> =>
  Effect.gen(function* () {
    const store = yield* Store
    let newest: PastUse | undefined
    for (const { runId } of (yield* store.list()).filter(among).slice(0, MOST_RUNS_READ)) {
      // It may have been pruned meanwhile.
      const { entries } = yield* Effect.orElseSucceed(store.read(runId), () => ({ entries: [] }))
      const use = useIn(new History(entries), name)
      if (use && isBest(use)) return use
      newest ??= use
    }
    return newest
  })

/** In the last Run that used this Recording, however that ended. */
export const lastUse = (name: string): Work<PastUse | undefined, Store> =>
  search(
    name,
    ({ status }) => status !== "damaged",
    () => true,
  )

/** In the last failed Run in which its own step failed, or else in the last that used it at all. */
export const lastFailedUse = (name: string): Work<PastUse | undefined, Store> =>
  search(
    name,
    ({ status }) => status === "failed",
    ({ diagnostic }) => diagnostic !== undefined,
  )

/** `run` is an id, a prefix of one, `last`, or the path of a Journal. */
export const useInRun = (name: string, run: string): Work<PastUse, Home> =>
  Effect.gen(function* () {
    const history = new History((yield* findJournal(run)).entries)
    const tools = new Set([...history.steps.values()].flatMap(({ start }) => (start?.tool ? nameOf(start.tool) : [])))
    return (
      useIn(history, name) ??
      (yield* usage(
        `the Run ${history.start?.runId ?? run} has no step that uses browser:${name}.`,
        tools.size > 0 ? `It used ${[...tools].join(", ")}.` : undefined,
      ))
    )
  })
