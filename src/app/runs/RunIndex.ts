import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import { BATCHES, type Batch } from "../../core/journal/Batch.js"
import { History } from "../../core/journal/History.js"
import type { RunSummary, Store } from "../../core/journal/Store.js"
import { type Gist, gistOf } from "./Gist.js"
import { type Patience, Rest } from "./Patience.js"
import { oncePer } from "./Recent.js"

/* An open page asks every second, so what was read of a Journal is kept until that Journal changes. */

/** With more Runs to look at again, one list of all is quicker than asking for each. */
const MOST_ASKED = 200

/** A Run as it stands. Once it has changed, another object takes this one's place. */
export interface KnownRun {
  readonly revision: string
  summary: RunSummary
  gist?: Gist
}

export class RunIndex {
  private known = new Map<string, KnownRun>()
  private readonly rest = new Rest(300)
  private looks = 0
  private readonly batches = new Map<string, Batch>()

  constructor(readonly store: Store) {}

  /** True at most once, before the ends of all Journals have been read. */
  isFirstLook(): boolean {
    return this.known.size === 0 && this.looks++ === 0
  }

  /** All Runs by id, newest first. */
  readonly runs: Work<ReadonlyMap<string, KnownRun>> = Effect.gen(this, function* () {
    const { store, known } = this
    if (known.size > 0 && !this.rest.isOver) return known
    const began = performance.now()
    // First, so that what is written while the summaries are read counts as a change next time.
    const revisions = yield* store.revisions()
    this.rest.after(began)
    const stale: Array<string> = []
    // A Run whose process dies writes nothing.
    for (const [runId, revision] of revisions)
      if (known.get(runId)?.revision !== revision || known.get(runId)?.summary.status === "running") stale.push(runId)
    if (stale.length === 0 && revisions.size === known.size) return known
    const read = yield* known.size === 0 || stale.length > MOST_ASKED
      ? store.list()
      : Effect.forEach(stale, store.summarize)
    const summaries = new Map(read.map((summary) => [summary.runId, summary]))
    const isStale = new Set(stale)
    this.known = new Map()
    for (const [runId, revision] of revisions) {
      const [before, summary] = [known.get(runId), summaries.get(runId)]
      const isSame = !isStale.has(runId) || (before?.revision === revision && before.summary.status === summary?.status)
      const run = isSame ? before : summary && { revision, summary }
      if (run) this.known.set(runId, run)
    }
    // A batch never changes, but goes when its Runs are pruned.
    if ([...known.keys()].some((runId) => !revisions.has(runId))) this.batches.clear()
    return this.known
  })

  /** Reads a whole Journal, which may find damage that its ends do not show. Its history is then empty. */
  read(run: KnownRun): Effect.Effect<History> {
    return this.store.read(run.summary.runId).pipe(
      Effect.match({
        onSuccess: ({ entries }) => new History(entries),
        onFailure: ({ code }) => {
          if (code === "journal.damaged") run.summary = { ...run.summary, status: "damaged", code }
          // A store that cannot be reached may be back next time.
          if (code.startsWith("store.")) this.known.delete(run.summary.runId)
          return new History()
        },
      }),
      Effect.tap((history) => {
        run.gist ??= gistOf(history)
      }),
    )
  }

  /** Gives these Runs their gists, in this order, and says whether there was time for all. */
  readGists(runs: Iterable<KnownRun>, hasTime: Patience): Effect.Effect<boolean> {
    return Effect.gen(this, function* () {
      for (const run of runs) {
        if (run.gist) continue
        if (!hasTime()) return false
        yield* this.read(run)
      }
      return true
    })
  }

  batch(batchId: string): Work<Batch | undefined> {
    return Effect.gen(this, function* () {
      const batch = this.batches.get(batchId) ?? (yield* BATCHES.read(this.store, batchId))
      if (batch) this.batches.set(batchId, batch)
      return batch
    })
  }
}

export const indexOf = oncePer((store: Store) => new RunIndex(store))
