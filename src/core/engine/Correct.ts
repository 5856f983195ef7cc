import * as Effect from "effect/Effect"
import { type Diagnostic, usage, type Work } from "../domain/Diagnostic.js"
import { type History, historyOf } from "../journal/History.js"
import { nextRunId } from "../journal/RunId.js"
import type { Store } from "../journal/Store.js"
import { execute, type Job, openRun, type Report, type Setting } from "./Execution.js"

/* A Run that the site has rejected can be done anew with other inputs. Its Journal then ends by naming the new Run. */

export const wasCorrected = (runId: string, successor: string): Diagnostic =>
  usage(`the Run ${runId} was corrected, and done anew as the Run ${successor}.`, "Go on with that one.")

export const checkRejected = (runId: string, { end, isRejected }: History): Work<void> => {
  if (end?.correction) return wasCorrected(runId, end.correction.runId)
  return isRejected ? Effect.void : usage(`the Run ${runId} was not rejected, so it is not run again.`)
}

/** The old Journal is held and told first, so no process can both send it again and correct it, or correct it twice. */
export const correct = ({ runId, compiled, input }: Job, setting: Setting): Work<Report> =>
  Effect.gen(function* () {
    const { history, write } = yield* openRun(runId, { ...setting, observe: undefined })
    yield* checkRejected(runId, history)
    const correction = { runId: yield* nextRunId(setting.store), input }
    yield* write({ kind: "run.end", status: "failed", diagnostic: history.end?.diagnostic, correction }, true)
    return { ...correction, compiled, batch: history.start?.batch, row: history.start?.row }
  }).pipe(
    Effect.scoped,
    Effect.flatMap((job) => execute(job, setting)),
  )

/** Each job with the Run and the inputs of its last correction. */
export const asCorrected = <J extends Job>(store: Store, jobs: ReadonlyArray<J>): Work<ReadonlyArray<J>> =>
  Effect.gen(function* () {
    const begun = new Set(yield* store.ids)
    const last = (job: J): Work<J> =>
      Effect.gen(function* () {
        if (!begun.has(job.runId) || !(yield* store.summarize(job.runId)).correctedBy) return job
        // A damaged Journal fails its own row, and no other.
        const history = yield* Effect.orElseSucceed(historyOf(store, job.runId), () => undefined)
        const { correction } = history?.end ?? {}
        return correction ? yield* last({ ...job, ...correction }) : job
      })
    return yield* Effect.forEach(jobs, last)
  })
