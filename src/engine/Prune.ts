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

/** A Run in doubt is the only record of what may have happened, and the way to settle it. */
const isSettled = (store: Store, runId: string): Effect.Effect<boolean> =>
  Effect.flatMap(store.summarize(runId), ({ status }) =>
    status === "failed"
      ? Effect.match(store.read(runId), {
          onSuccess: ({ entries }) => new History(entries).inDoubt.length === 0,
          onFailure: () => false,
        })
      : Effect.succeed(status === "succeeded"),
  )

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
