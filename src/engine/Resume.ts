import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { attempt, Diagnostic } from "../domain/Diagnostic.js"
import type { Compiled } from "../flow/Compile.js"
import { IN_DOUBT, stepInDoubt } from "../journal/Doubt.js"
import type { PastStep } from "../journal/History.js"
import type { Store } from "../journal/Store.js"
import { conclude, type OpenRun, openRun, type Report, reportOf, type Setting } from "./Execution.js"
import { pastFlow, type Toolbox } from "./Replay.js"

export type Assumption = "done" | "not-done"

export interface Options extends Setting, Toolbox {
  readonly assume?: Assumption | undefined
  /** Runs once it is clear that there is work to do, and before anything is written. */
  readonly prepare: (compiled: Compiled) => Effect.Effect<void, Diagnostic>
}

const settle = (
  open: OpenRun,
  store: Store,
  { start }: PastStep,
  assume: Assumption,
): Effect.Effect<void, Diagnostic> =>
  Effect.gen(function* () {
    if (!start) return
    const { step, attempt, once } = start
    const key = once === undefined ? undefined : yield* store.holdKey(once)
    // The key goes first. Were the process to die between the two, the step would only be in doubt once more.
    if (key && key.current?.state !== "done")
      yield* key.set(assume === "done" ? { state: "done", runId: open.run.id } : undefined)
    yield* open.write(
      assume === "done"
        ? { kind: "step.end", step, attempt, output: null, unrun: "assumed" }
        : { kind: "step.cleared", step, attempt },
      true,
    )
  }).pipe(Effect.scoped)

/** Finishes an interrupted or failed Run: finished steps come from its Journal, and the others run live. */
export const resume = (runId: string, options: Options): Effect.Effect<Report, Diagnostic> =>
  Effect.gen(function* () {
    const { assume, store } = options
    const open = yield* openRun(runId, options)
    const { history, location } = open
    const report = (result: Parameters<typeof reportOf>[0]): Report =>
      reportOf(result, { runId, journal: location, warnings: history.warnings })
    const { compiled, input } = yield* attempt(() => pastFlow(history, location, options))
    if (history.end?.status === "succeeded") return report(Either.right(history.flows[0]?.output ?? null))

    // A handler that is in doubt stops only itself, and only if the Run fails again.
    const isHandler = ({ start }: PastStep): boolean =>
      compiled.spec.onFailure?.some(({ id }) => id === start?.step.replace(/\[\d+\]$/, "")) ?? false
    const doubtful = history.inDoubt.find((step) => !isHandler(step))
    if (doubtful && !assume) return report(Either.left(stepInDoubt(runId, doubtful)))
    const toSettle =
      doubtful ??
      [...history.steps.values()].find(({ end }) => end?.diagnostic?.code === IN_DOUBT) ??
      history.inDoubt[0]
    if (assume && !toSettle) {
      return yield* new Diagnostic({
        code: "usage.invalid",
        message: `no step of the Run ${runId} is in doubt.`,
        hint: "Leave out --assume.",
      })
    }

    yield* options.prepare(compiled)
    yield* open.write({ kind: "run.resume" })
    if (assume && toSettle) yield* settle(open, store, toSettle, assume)
    return yield* conclude(open, compiled, input)
  }).pipe(Effect.scoped)
