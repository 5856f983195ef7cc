import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { attempt, type Diagnostic, usage, type Work } from "../domain/Diagnostic.js"
import type { Compiled } from "../flow/Compile.js"
import { stepInDoubt } from "../journal/Doubt.js"
import type { PastStep } from "../journal/History.js"
import { holdKey } from "../journal/Once.js"
import type { Store } from "../journal/Store.js"
import { wasCorrected } from "./Correct.js"
import { checkProxy, conclude, type OpenRun, openRun, type Report, type Setting } from "./Execution.js"
import { pastFlow, type Toolbox } from "./Replay.js"

export type Assumption = "done" | "not-done"

export interface Options extends Setting, Toolbox {
  readonly assume?: Assumption | undefined
  /** Runs once it is clear that there is work to do, and before anything is written. */
  readonly prepare: (compiled: Compiled) => Work<void>
}

const nothingInDoubt = (runId: string): Diagnostic =>
  usage(`no step of the Run ${runId} is in doubt.`, "Leave out --assume.")

const settle = (open: OpenRun, store: Store, past: PastStep, assume: Assumption): Work<void> =>
  Effect.gen(function* () {
    const { start, end, commits, rounds } = past
    if (!start) return
    const { step, attempt, once } = start
    const cutOff = rounds.inDoubt
    if (cutOff) {
      const { round, assumed } = cutOff.start
      if (assume === "done")
        return yield* open.write({ kind: "round.end", step, attempt, round, output: assumed, isAssumed: true }, true)
      // Where that round was all that the step had done, its key is free again too.
      if (rounds.done > 0 || commits.length > cutOff.commits.length)
        return yield* open.write({ kind: "step.cleared", step, attempt, round }, true)
    }
    const runId = open.run.id
    // A step that only its verify has left in doubt has an output.
    const output = end?.output ?? null
    const key = once === undefined ? undefined : yield* holdKey(store, once)
    // The key goes first. Were the process to die between the two, the step would only be in doubt once more.
    if (key && key.current?.state !== "done") {
      if (assume === "done") yield* key.set({ state: "done", runId, name: key.current?.name, output })
      // Another Run may have begun with the key since, and the user has said nothing of that.
      else if (key.current?.runId === (end?.keyHolder ?? runId)) yield* key.set(undefined)
    }
    yield* open.write(
      assume === "done"
        ? { kind: "step.end", step, attempt, output, unrun: "assumed" }
        : { kind: "step.cleared", step, attempt },
      true,
    )
  }).pipe(Effect.scoped)

/** Only settles a Run's doubt, and leaves it to be resumed. */
export const assumeOf = (runId: string, assume: Assumption, setting: Setting): Work<void> =>
  Effect.gen(function* () {
    const open = yield* openRun(runId, setting)
    const { toSettle } = open.history
    if (!toSettle) return yield* nothingInDoubt(runId)
    yield* open.write({ kind: "run.resume" })
    yield* settle(open, setting.store, toSettle, assume)
  }).pipe(Effect.scoped)

/** Finishes an interrupted or failed Run: finished steps come from its Journal, and the others run live. */
export const resume = (runId: string, options: Options): Work<Report> =>
  Effect.gen(function* () {
    const { assume, store } = options
    const open = yield* openRun(runId, options)
    const { history, location, report } = open
    if (history.end?.correction) return yield* wasCorrected(runId, history.end.correction.runId)

    // A handler that is in doubt stops only itself, and only if the Run fails again.
    const doubtful = history.inDoubt.find((step) => !history.isHandler(step))
    const { toSettle } = history
    const settled = assume && toSettle ? settle(open, store, toSettle, assume) : undefined
    const { status = "interrupted", diagnostic } = history.end ?? {}

    // There is nothing to run here, but a step's doubt, and with it a once key, can still be settled.
    if (status === "succeeded" || (settled && history.isProgram)) {
      if (settled) yield* Effect.andThen(settled, open.write({ kind: "run.end", status, diagnostic }, true))
      return report(Either.right(history.flows[0]?.output ?? null))
    }
    const { compiled, input } = yield* attempt(() => pastFlow(history, location, options))
    if (doubtful && !doubtful.start?.verify && !assume) return report(Either.left(stepInDoubt(runId, doubtful)))
    if (assume && !settled) return yield* nothingInDoubt(runId)

    yield* checkProxy(`the Run ${runId}`, history.usedProxy, options.world.proxy)
    yield* options.prepare(compiled)
    yield* open.write({ kind: "run.resume", proxy: options.world.proxy })
    if (settled) yield* settled
    return yield* conclude(open, compiled, input)
  }).pipe(Effect.scoped)
