import { existsSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { gunzipSync, gzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import { attempt, type Work } from "../../core/domain/Diagnostic.js"
import { canonical, sha256 } from "../../core/domain/Digest.js"
import type { Json } from "../../core/domain/Json.js"
import { isRunId } from "../../core/journal/RunId.js"
import { holdLost, MAX_SNAPSHOT_BYTES, parseState, runBusy, type Store, type Stored } from "../../core/journal/Store.js"
import { MIB, namesIn, readBytes, readText, showPath, syncFolder, unreadable, writeWhole, writing } from "../Files.js"
import { journalFile, prepareState, runFolder, stateFolder } from "../workspace/Workspace.js"
import { fileQueue } from "./FileQueue.js"
import { JournalFile, readJournal } from "./JournalFile.js"
import { type Lock, tryLock, waitForLock } from "./Lock.js"
import { listRuns, revisionsOf, runIds, summarize } from "./Summaries.js"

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

  const reading = <A>(body: () => A): Work<A> =>
    Effect.try({ try: body, catch: (error) => unreadable(shown(state), error) })

  const changing = <A>(path: string, body: () => A): Work<A> =>
    writing(shown(path), () => {
      prepareState(workspace)
      return body()
    })

  const locking = <A>(
    folder: string,
    lock: (folder: string, file: string) => Work<A, Scope.Scope>,
  ): Work<A, Scope.Scope> =>
    Effect.andThen(
      writing(shown(folder), () => prepareState(workspace)),
      lock(folder, shown(folder)),
    )

  const lockRun = (runId: string): Work<Lock, Scope.Scope> =>
    Effect.filterOrFail(locking(runFolder(workspace, runId), tryLock), Predicate.isNotUndefined, () => runBusy(runId))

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
        const lock = yield* lockRun(runId)
        const path = journalOf(runId)
        const file = yield* Effect.acquireRelease(
          changing(path, () => new JournalFile(path, shown(path), lock)),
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
    newestId: reading(() =>
      [...namesIn(join(state, "runs")), ...namesIn(join(state, "batches"))].reduce<string | undefined>(
        (newest, id) => (id > (newest ?? "") && isRunId(id) ? id : newest),
        undefined,
      ),
    ),
    list: (limit) => Effect.sync(() => listRuns(workspace, limit)),
    summarize: (runId) => Effect.sync(() => summarize(workspace, runId)),
    revisions: (runId) => reading(() => revisionsOf(workspace, runId)),
    readSnapshot: (runId, digest) => {
      const path = snapshotOf(runId, digest)
      return attempt(() => readPacked(path, shown(path)))
    },
    remove: (runId) => {
      const folder = runFolder(workspace, runId)
      const removal = changing(folder, () => rmSync(folder, { recursive: true }))
      return Effect.scoped(Effect.andThen(lockRun(runId), removal))
    },
    saveSpec: (spec) => {
      const text = canonical(spec)
      const path = join(state, "flowspecs", `${sha256(text)}.json`)
      return changing(path, () => existsSync(path) || writeWhole(path, text, shown(path))).pipe(Effect.as(shown(path)))
    },
    stateKeys: (shelf) => reading(() => namesIn(join(state, shelf))),
    readState: (shelf, key) => attempt(() => readState(stateFile(shelf, key))),
    holdState: (shelf, key) =>
      Effect.gen(function* () {
        const path = stateFile(shelf, key)
        const folder = dirname(path)
        const lock = yield* locking(folder, waitForLock)
        const checkHold = (): void => {
          if (!lock.isHeld()) throw holdLost(shown(path))
        }
        const write = (next: Json | undefined): void => {
          checkHold()
          if (next === undefined) rmSync(path, { force: true })
          else writeWhole(path, `${JSON.stringify(next)}\n`, shown(path))
          syncFolder(dirname(folder))
          // A commit may follow, so whoever takes the state over must be sure to read this.
          checkHold()
        }
        return { ...(yield* attempt(() => readState(path))), set: (next) => changing(path, () => write(next)) }
      }),
    ...queue,
  }
}
