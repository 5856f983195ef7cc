import * as Effect from "effect/Effect"
import type { Diagnostic } from "../domain/Diagnostic.js"
import { History } from "../journal/History.js"
import { startOf } from "../journal/RunId.js"
import type { Store } from "../journal/Store.js"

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
    : history.end?.status === "failed" && history.committed.every((step) => history.isHandler(step))

const isSettled = (store: Store, runId: string): Effect.Effect<boolean> =>
  Effect.match(store.read(runId), {
    onSuccess: ({ entries }) => isFinished(new History(entries)),
    onFailure: () => false,
  })

export const prune = (store: Store, { before, keep, dryRun }: Rules): Effect.Effect<Pruned, Diagnostic> =>
  Effect.gen(function* () {
    const removed: Array<string> = []
    const spared: Array<string> = []
    for (const runId of (yield* store.ids).slice(keep).filter((id) => startOf(id) <= before)) {
      const remove = dryRun ? Effect.void : store.remove(runId)
      const isRemoved =
        (yield* isSettled(store, runId)) &&
        (yield* Effect.catchIf(
          Effect.as(remove, true),
          ({ code }) => code === "run.busy",
          () => Effect.succeed(false),
        ))
      if (isRemoved) removed.push(runId)
      else spared.push(runId)
    }
    return { removed, spared }
  })
