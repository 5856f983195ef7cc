import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import { attempt, Diagnostic } from "../../core/domain/Diagnostic.js"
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
import { entryViews, type Reading, readDespiteDamage, runView } from "./RunView.js"
import type { RecordingSummary, RecordingView } from "./Views.js"

/* All that the page can ask. Nothing here writes, and no name reaches a path unless it is a Run's id or in the index. */

/** The name under which the Journal file from the command line is served. */
export const FILE_RUN = "file"

export const UNKNOWN = "inspect.unknown"

const unknown = (what: string): Diagnostic => new Diagnostic({ code: UNKNOWN, message: `there is no ${what}.` })

export const readRun = (runId: string, file: Reading | undefined): Work<Reading, Store> =>
  Effect.gen(function* () {
    if (file && runId === FILE_RUN) return file
    const absent = unknown(`Run ${quote(runId)}`).within({ hint: "It may have been pruned." })
    if (!isRunId(runId)) return yield* absent
    const store = yield* Store
    // In this order: a Run that is not under way has written all that it will.
    const summary = yield* Effect.option(store.summarize(runId))
    const reading = yield* readDespiteDamage(store.read(runId))
    if (reading.damage && !(yield* store.ids).includes(runId)) return yield* absent
    return summary._tag === "Some" ? { ...reading, summary: summary.value } : reading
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

const route = (
  segments: ReadonlyArray<string>,
  file: Reading | undefined,
  store: Store,
  workspace: string,
): Work<unknown, Store> => {
  const [, name = "", , item = ""] = segments
  switch (segments.map((segment, index) => (index % 2 === 1 ? "*" : segment)).join("/")) {
    case "runs":
      return store.list()
    case "newest/*":
      return store.list(Number(name) || 0)
    case "runs/*":
      return Effect.map(readRun(name, file), runView)
    case "runs/*/entries":
      return Effect.map(readRun(name, file), ({ entries }) => entryViews(entries))
    case "runs/*/entries/*":
      return Effect.flatMap(readRun(name, file), ({ entries }) =>
        Effect.mapError(Effect.fromNullable(entries[Number(item) - 1]), () => unknown("such entry")),
      )
    case "runs/*/snapshots/*":
      return readSnapshot(name, item)
    case "flows/*":
      return pointsOf(store, name)
    case "recordings":
      return attempt(() => listRecordings(workspace))
    case "recordings/*/versions/*":
      return attempt(() => readRecording(workspace, name, item))
    case "recordings/*/versions/*/since/*":
      return attempt(() =>
        changesBetween(readRecording(workspace, name, segments[5] ?? ""), readRecording(workspace, name, item)),
      )
    default:
      return Effect.fail(unknown("such page"))
  }
}

/** Answers a path under `/api/`, given as its decoded segments. */
export const answer = (segments: ReadonlyArray<string>, file: Reading | undefined): Work<unknown, Home> =>
  Effect.flatMap(Effect.all([Store, Workspace]), ([store, { folder }]) => route(segments, file, store, folder))
