import * as Effect from "effect/Effect"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { refuseNewerFormat } from "../../core/domain/Format.js"
import { SNAPSHOT_FORMAT, type Snapshot } from "../../core/domain/Snapshot.js"
import { quote } from "../../core/domain/Text.js"
import { BATCHES, lastBatch } from "../../core/journal/Batch.js"
import { isRunId } from "../../core/journal/RunId.js"
import { Store } from "../../core/journal/Store.js"
import { unreadable } from "../../host/Files.js"
import type { Home } from "../Home.js"
import { oncePer, Recent } from "./Recent.js"
import { findJournal, findRun, isJournalFile } from "./Runs.js"
import { type Reading, readDespiteDamage } from "./RunView.js"

/* Finds and reads the one Run that is looked at. */

/** The name under which the Journal file from the command line is served. */
const FILE_RUN = "file"

export const UNKNOWN = "inspect.unknown"

export const unknown = (what: string): Diagnostic => new Diagnostic({ code: UNKNOWN, message: `there is no ${what}.` })

/** A Run that the inspector is to open with. */
export interface Inspected {
  readonly runId: string
  /** Set where it is a Journal file, and so not in the Store. */
  readonly file?: Reading | undefined
}

export const findInspected = (name: string): Work<Inspected, Home> =>
  Effect.gen(function* () {
    if (!(yield* isJournalFile(name))) return { runId: yield* findRun(name) }
    const file = yield* readDespiteDamage(findJournal(name))
    // With nothing to show, say why.
    if (file.entries.length === 0) yield* findJournal(name)
    return { runId: FILE_RUN, file }
  })

/** The batch that a name means: its id, or `last` unless a single Run came later. */
export const findBatchId = (name: string): Work<string | undefined, Store> =>
  Effect.gen(function* () {
    const store = yield* Store
    const id = name === "last" ? yield* lastBatch(store) : name.toUpperCase()
    return id && isRunId(id) && (yield* BATCHES.read(store, id)) ? id : undefined
  })

const recentReadings = oncePer((_: Store) => new Recent<{ readonly stamp: string; readonly reading: Reading }>(3))

/** Gives the same object again for as long as the Run has not changed. */
export const readRun = (runId: string, file: Reading | undefined): Work<Reading, Store> =>
  Effect.gen(function* () {
    if (file && runId === FILE_RUN) return file
    const store = yield* Store
    if (!isRunId(runId) || !(yield* store.has(runId)))
      return yield* unknown(`Run ${quote(runId)}`).within({ hint: "It may have been pruned." })
    // In this order: a Run that is not under way has written all that it will.
    const summary = yield* store.summarize(runId)
    const stamp = `${summary.status} ${(yield* store.revisions(runId)).get(runId)}`
    const last = recentReadings(store).get(runId)
    if (last?.stamp === stamp) return last.reading
    const reading = { ...(yield* readDespiteDamage(store.read(runId))), summary }
    // It may be readable next time.
    if (!reading.damage || reading.damage.code === "journal.damaged")
      recentReadings(store).set(runId, { stamp, reading })
    return reading
  })

export const readSnapshot = (runId: string, digest: string): Work<Snapshot, Store> =>
  Effect.gen(function* () {
    if (runId === FILE_RUN) return yield* unknown("snapshot in a Journal file: snapshots stay with their Run")
    if (!isRunId(runId) || !/^[0-9a-f]{64}$/.test(digest)) return yield* unknown("such snapshot")
    const text = yield* (yield* Store).readSnapshot(runId, digest)
    const snapshot: Snapshot = yield* Effect.try({
      try: () => JSON.parse(text),
      catch: (error) => unreadable("the snapshot", error),
    })
    yield* attempt(() => refuseNewerFormat({ value: snapshot, locate: () => ({}) }, "snapshot", SNAPSHOT_FORMAT))
    return snapshot
  })
