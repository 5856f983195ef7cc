import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import { identity } from "effect/Function"
import { attempt, Diagnostic, orOn, type Work } from "../domain/Diagnostic.js"
import { journaling } from "../journal/Journaling.js"
import type { Store } from "../journal/Store.js"
import { checkProxy, conclude, type Job, openRun, type Report, startRun } from "./Execution.js"
import { openingOf } from "./Interpreter.js"
import { pastFlow } from "./Replay.js"
import type { Options } from "./Resume.js"

/* A queued Run is a Journal that holds its Flow, its Recordings and its inputs, and nothing else yet. */

/** Stores a Run for the Riders. Doing it again, as after a crash half way, only completes it. */
export const enqueue = (job: Job, store: Store): Work<void> =>
  Effect.gen(function* () {
    const { runId, compiled, input } = job
    const journal = journaling({ runId, store, writer: yield* store.take(runId), scrub: identity })
    const { history } = journal
    if (history.end || history.steps.size > 1) return
    yield* startRun(journal, store, job)
    if (history.flows.length === 0) yield* journal.startFlow(openingOf(compiled, input))
    yield* journal.write({ kind: "run.queue" }, true)
  }).pipe(
    Effect.scoped,
    // A Rider has it already.
    orOn("run.busy", undefined),
    Effect.andThen(store.enqueue(job.runId)),
  )

export interface TakenUp extends Report {
  readonly flow: string
}

/**
 * Brings a queued Run, or one that a dead Rider left, to an end. With nobody there to ask, a step that stays in doubt or
 * a missing secret or proxy fails it. Gives undefined where it had ended before.
 */
export const takeUp = (runId: string, options: Omit<Options, "assume">): Work<TakenUp | undefined> =>
  Effect.gen(function* () {
    if (!(yield* options.store.has(runId))) return undefined
    const open = yield* openRun(runId, options)
    const { history, location } = open
    if (history.end && history.end.status !== "interrupted") return undefined
    const flow = history.start?.flow ?? ""
    const ready = yield* attempt(() => pastFlow(history, location, options)).pipe(
      Effect.tap(() => checkProxy(`the Run ${runId}`, history.usedProxy, options.world.proxy)),
      Effect.tap(({ compiled }) => options.prepare(compiled)),
      Effect.either,
    )
    if (Either.isLeft(ready)) {
      yield* open.close(Exit.fail(ready.left))
      return { ...open.report(Either.left(ready.left)), flow }
    }
    yield* open.write({ kind: "run.resume", proxy: options.world.proxy })
    const report = yield* conclude(open, ready.right.compiled, ready.right.input)
    // Where its end could not be written, the Run is not over.
    if (report.diagnostic && !history.end) return yield* new Diagnostic(report.diagnostic)
    return { ...report, flow }
  }).pipe(Effect.scoped)
