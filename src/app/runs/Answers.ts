import * as Effect from "effect/Effect"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { refuseNewerFormat } from "../../core/domain/Format.js"
import { own } from "../../core/domain/Json.js"
import { SNAPSHOT_FORMAT, type Snapshot } from "../../core/domain/Snapshot.js"
import { quote } from "../../core/domain/Text.js"
import { isRunId } from "../../core/journal/RunId.js"
import { Store } from "../../core/journal/Store.js"
import { unreadable } from "../../host/Files.js"
import { loadRecording, readIndex, versionsOf } from "../../host/workspace/Recordings.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { changesBetween } from "./Changes.js"
import { pointsOf } from "./Points.js"
import { recordingView } from "./RecordingView.js"
import { findJournal, findRun, isJournalFile } from "./Runs.js"
import { advisedRunView, entryViews, type Reading, readDespiteDamage } from "./RunView.js"
import type { RecordingSummary, RecordingView } from "./Views.js"

/* All that the page can ask. Nothing here writes, and no name reaches a path unless it is a Run's id or in the index. */

/** The name under which the Journal file from the command line is served. */
const FILE_RUN = "file"

export const UNKNOWN = "inspect.unknown"

const unknown = (what: string): Diagnostic => new Diagnostic({ code: UNKNOWN, message: `there is no ${what}.` })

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

export const readRun = (runId: string, file: Reading | undefined): Work<Reading, Store> =>
  Effect.gen(function* () {
    if (file && runId === FILE_RUN) return file
    const absent = unknown(`Run ${quote(runId)}`).within({ hint: "It may have been pruned." })
    if (!isRunId(runId)) return yield* absent
    const store = yield* Store
    // In this order: a Run that is not under way has written all that it will.
    const summary = yield* Effect.orElseSucceed(store.summarize(runId), () => undefined)
    const reading = yield* readDespiteDamage(store.read(runId))
    if (reading.damage && !(yield* store.ids).includes(runId)) return yield* absent
    return { ...reading, summary }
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

const readRecording = (workspace: string, name: string, version: string): RecordingView => {
  const index = readIndex(workspace)
  if (!own(own(index, name), version)) throw unknown(`Recording ${quote(`${name}@${version}`)} in this workspace`)
  return recordingView(loadRecording(workspace, index, name, version), version)
}

const listRecordings = (workspace: string): ReadonlyArray<RecordingSummary> => {
  const index = readIndex(workspace)
  return Object.keys(index).map((name) => {
    const versions = versionsOf(index, name)
    try {
      const version = versions.at(-1) ?? ""
      const { task, ops } = recordingView(loadRecording(workspace, index, name, version), version)
      return { name, versions, task, ops: ops.length, commits: ops.filter(({ commit }) => commit).length }
    } catch (error) {
      if (!Diagnostic.is(error)) throw error
      return { name, versions, diagnostic: error.toJSON() }
    }
  })
}

/** Answers a path under `/api/`, given as its decoded segments. */
export const answer = (segments: ReadonlyArray<string>, file: Reading | undefined): Work<unknown, Home> =>
  Effect.gen(function* () {
    const [, name = "", , item = "", , since = ""] = segments
    const store = yield* Store
    const { folder } = yield* Workspace
    switch (segments.map((segment, index) => (index % 2 === 1 ? "*" : segment)).join("/")) {
      case "runs":
        return yield* store.list()
      case "newest/*":
        return yield* store.list(Number(name) || 0)
      case "runs/*":
        return yield* advisedRunView(yield* readRun(name, file))
      case "runs/*/entries":
        return entryViews((yield* readRun(name, file)).entries)
      case "runs/*/entries/*":
        return (yield* readRun(name, file)).entries[Number(item) - 1] ?? (yield* unknown("such entry"))
      case "runs/*/snapshots/*":
        return yield* readSnapshot(name, item)
      case "flows/*":
        return yield* pointsOf(store, name)
      case "recordings":
        return yield* attempt(() => listRecordings(folder))
      case "recordings/*/versions/*":
        return yield* attempt(() => readRecording(folder, name, item))
      case "recordings/*/versions/*/since/*":
        return yield* attempt(() =>
          changesBetween(readRecording(folder, name, since), readRecording(folder, name, item)),
        )
      default:
        return yield* unknown("such page")
    }
  })
