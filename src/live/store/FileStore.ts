import { existsSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { gunzipSync, gzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { attempt, Diagnostic } from "../../domain/Diagnostic.js"
import { canonical, sha256 } from "../../domain/Digest.js"
import type { Json } from "../../domain/Json.js"
import { parseState, runBusy, type Store, type Stored } from "../../journal/Store.js"
import { MIB, readBytes, readText, showPath, syncFolder, unreadable, unwritable, writeWhole } from "../Files.js"
import { journalFile, prepareState, runFolder, stateFolder } from "../workspace/Workspace.js"
import { fileQueue } from "./FileQueue.js"
import { JournalFile, readJournal } from "./JournalFile.js"
import { lockWhenFree, tryLock } from "./Lock.js"
import { listRuns, runIds, summarize } from "./Summaries.js"

const MAX_SNAPSHOT_BYTES = 256 * MIB
const MAX_STATE_BYTES = 500 * MIB

const readPacked = (path: string, file: string): string => {
  const packed = readBytes({ path, file, maxBytes: MAX_SNAPSHOT_BYTES })
  try {
    return gunzipSync(packed, { maxOutputLength: MAX_SNAPSHOT_BYTES }).toString()
  } catch (error) {
    throw unreadable(file, error)
  }
}

/** Runs as files under `.browserflow/`. */
export const fileStore = (workspace: string): Store => {
  const state = stateFolder(workspace)
  const shown = (path: string): string => showPath(workspace, path)
  const journalOf = (runId: string): string => journalFile(workspace, runId)
  const snapshotOf = (runId: string, digest: string): string =>
    join(runFolder(workspace, runId), "snapshots", `${digest.replace(/\W/g, "")}.gz`)

  const writing = <A>(path: string, body: () => A): Effect.Effect<A, Diagnostic> =>
    Effect.try({
      try: () => {
        prepareState(workspace)
        return body()
      },
      catch: (error) => (Diagnostic.is(error) ? error : unwritable(shown(path), error)),
    })

  const lockRun = (runId: string): Effect.Effect<unknown, Diagnostic, Scope.Scope> => {
    const folder = runFolder(workspace, runId)
    const acquire = (): (() => void) => {
      const release = tryLock(folder)
      if (release) return release
      throw runBusy(runId)
    }
    return Effect.acquireRelease(writing(folder, acquire), (release) => Effect.sync(release))
  }

  const stateFile = (shelf: string, key: string): string => join(state, shelf, key, "state.json")

  const readState = (path: string): Stored => {
    const location = shown(path)
    const text = existsSync(path) ? readText({ path, file: location, maxBytes: MAX_STATE_BYTES }) : undefined
    return parseState(text, location)
  }

  const queue = fileQueue(workspace)

  return {
    location: state,
    locationOf: (runId) => shown(journalOf(runId)),
    take: (runId) =>
      Effect.gen(function* () {
        yield* lockRun(runId)
        const path = journalOf(runId)
        const file = yield* Effect.acquireRelease(
          writing(path, () => new JournalFile(path, shown(path))),
          (open) => Effect.sync(() => open.close()),
        )
        return {
          location: shown(path),
          entries: file.entries,
          append: (entry, sync) => {
            const append = attempt(() => file.append(entry, sync))
            // A Run that says that it is queued must be, even if this process dies before `enqueue`.
            return entry.kind === "run.queue" ? Effect.andThen(queue.enqueue(runId), append) : append
          },
          saveSnapshot: (digest, snapshot) => {
            const packed = snapshotOf(runId, digest)
            return attempt(() => existsSync(packed) || writeWhole(packed, gzipSync(snapshot), shown(packed)))
          },
        }
      }),
    read: (runId) =>
      attempt(() => ({
        location: shown(journalOf(runId)),
        entries: readJournal(journalOf(runId), shown(journalOf(runId))),
      })),
    has: (runId) => Effect.sync(() => existsSync(journalOf(runId))),
    ids: Effect.sync(() => runIds(workspace)),
    list: (limit) => Effect.sync(() => listRuns(workspace, limit)),
    summarize: (runId) => Effect.sync(() => summarize(workspace, runId)),
    readSnapshot: (runId, digest) => {
      const path = snapshotOf(runId, digest)
      return attempt(() => readPacked(path, shown(path)))
    },
    remove: (runId) => {
      const folder = runFolder(workspace, runId)
      return Effect.scoped(
        Effect.andThen(
          lockRun(runId),
          writing(folder, () => rmSync(folder, { recursive: true })),
        ),
      )
    },
    saveSpec: (spec) => {
      const text = canonical(spec)
      const path = join(state, "flowspecs", `${sha256(text)}.json`)
      return Effect.as(
        writing(path, () => existsSync(path) || writeWhole(path, text, shown(path))),
        shown(path),
      )
    },
    readState: (shelf, key) => attempt(() => readState(stateFile(shelf, key))),
    holdState: (shelf, key) =>
      Effect.gen(function* () {
        const path = stateFile(shelf, key)
        const folder = dirname(path)
        const waiting = Effect.tryPromise({
          try: async (signal) => {
            prepareState(workspace)
            return lockWhenFree(folder, signal)
          },
          catch: (error) => unwritable(shown(folder), error),
        })
        yield* Effect.acquireRelease(Effect.interruptible(waiting), (release) => Effect.sync(release))
        const write = (next: Json | undefined): void => {
          if (next === undefined) rmSync(path, { force: true })
          else writeWhole(path, `${JSON.stringify(next)}\n`, shown(path))
          syncFolder(dirname(folder))
        }
        return { ...(yield* attempt(() => readState(path))), set: (next) => writing(path, () => write(next)) }
      }),
    ...queue,
    close: Effect.void,
  }
}
