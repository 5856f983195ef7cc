import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { orOn, type Work } from "../domain/Diagnostic.js"
import { BATCHES, runIdsOf } from "../journal/Batch.js"
import { History } from "../journal/History.js"
import { isUnderWay, type Store, statusOf } from "../journal/Store.js"

export interface Rules {
  readonly before: Date
  /** How many of the newest Runs stay, however old. */
  readonly keep: number
  readonly dryRun: boolean
}

export interface Pruned {
  readonly removed: ReadonlyArray<string>
  /** Old enough, but still needed. */
  readonly spared: ReadonlyArray<string>
}

/** A failed Run that has changed something outside is half done: only its Journal lets `resume` finish it without repeating that. */
const isFinished = (history: History): boolean =>
  history.end?.status === "succeeded"
    ? !history.inDoubt.some(({ start }) => start?.once)
    : history.end?.correction !== undefined ||
      (history.end?.status === "failed" && history.committed.every((step) => history.isHandler(step)))

/** `resume` would run a deleted row again. So a batch is given up before its first Run goes, and only once every row has ended. */
const giveUpBatch = (store: Store, batchId: string, dryRun: boolean): Work<boolean> =>
  Effect.gen(function* () {
    const batch = yield* BATCHES.read(store, batchId)
    if (!batch) return true
    for (const runId of runIdsOf(batchId, batch.inputs.length)) {
      const status = yield* statusOf(store, runId)
      if (status === undefined || isUnderWay(status)) return false
    }
    if (!dryRun) yield* (yield* BATCHES.hold(store, batchId)).set(undefined)
    return true
  }).pipe(Effect.scoped)

export const prune = (store: Store, { before, keep, dryRun }: Rules): Work<Pruned> =>
  Effect.gen(function* () {
    const isGivenUp = yield* Effect.cachedFunction((batchId: string) => giveUpBatch(store, batchId, dryRun))
    const remove = (runId: string): Work<boolean> =>
      Effect.gen(function* () {
        const journal = yield* Effect.option(store.read(runId))
        const history = new History(Option.getOrUndefined(journal)?.entries)
        const batch = history.start?.batch
        if (!isFinished(history) || (batch !== undefined && !(yield* isGivenUp(batch)))) return false
        if (!dryRun) yield* store.remove(runId)
        return true
      }).pipe(orOn("run.busy", false))
    const removed: Array<string> = []
    const spared: Array<string> = []
    // Not by its id, which is later than its start where an earlier Run's clock was ahead.
    const old = (yield* store.list()).slice(keep).filter(({ startedAt }) => new Date(startedAt) <= before)
    for (const { runId } of old) {
      if (yield* remove(runId)) removed.push(runId)
      else spared.push(runId)
    }
    return { removed, spared }
  })
