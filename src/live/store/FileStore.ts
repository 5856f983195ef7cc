import { existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { decode } from "../../domain/Decode.js"
import { attempt, Diagnostic } from "../../domain/Diagnostic.js"
import { canonical, sha256 } from "../../domain/Digest.js"
import { refuseNewerFormat } from "../../domain/Format.js"
import { isRunId, startOf } from "../../journal/RunId.js"
import type { KeyState, RunSummary, Store } from "../../journal/Store.js"
import { indented, showPath, syncFolder, unwritable, writeWhole } from "../Files.js"
import { prepareState, readSourceFile, runFolder, stateFolder } from "../workspace/Workspace.js"
import { JournalFile, readEnds, readJournal } from "./JournalFile.js"
import { isLocked, lockWhenFree, tryLock } from "./Lock.js"

const KEY_FORMAT = 1

const KeyFile = Schema.Struct({
  format: Schema.Literal(KEY_FORMAT),
  state: Schema.Literal("begun", "done"),
  runId: Schema.String,
})

/** Runs as files under `.browserflow/`. */
export const fileStore = (workspace: string): Store => {
  const state = stateFolder(workspace)
  const shown = (path: string): string => showPath(workspace, path)
  const journalOf = (runId: string): string => join(runFolder(workspace, runId), "journal.jsonl")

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
      throw new Diagnostic({
        code: "run.busy",
        message: `the Run ${runId} is being executed by another process.`,
        hint: "Wait for it, or end that process.",
      })
    }
    return Effect.acquireRelease(writing(folder, acquire), (release) => Effect.sync(release))
  }

  const summarize = (runId: string): RunSummary => {
    const path = journalOf(runId)
    const known = { runId, flow: "", startedAt: startOf(runId).toISOString() }
    try {
      // In this order: a Run writes its end before it gives up its lock.
      const isRunning = isLocked(runFolder(workspace, runId))
      const [first, last] = readEnds(path, shown(path))
      const begun = first?.kind === "run.start" ? { runId, flow: first.flow, startedAt: first.at } : known
      if (last?.kind === "run.end") return { ...begun, status: last.status, code: last.diagnostic?.code }
      return { ...begun, status: isRunning ? "running" : "interrupted" }
    } catch (error) {
      return { ...known, status: "damaged", code: Diagnostic.is(error) ? error.code : "file.unreadable" }
    }
  }

  const readKey = (path: string): KeyState | undefined => {
    if (!existsSync(path)) return undefined
    const code = "state.damaged"
    const source = readSourceFile(path, shown(path), { code })
    refuseNewerFormat(source, "once key", KEY_FORMAT)
    return decode(KeyFile, source, { code, name: "the once key" })
  }

  return {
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
          append: (entry, sync) => attempt(() => file.append(entry, sync)),
        }
      }),
    read: (runId) =>
      attempt(() => ({
        location: shown(journalOf(runId)),
        entries: readJournal(journalOf(runId), shown(journalOf(runId))),
      })),
    ids: Effect.sync(() => {
      const runs = join(state, "runs")
      return existsSync(runs)
        ? readdirSync(runs)
            .filter((id) => isRunId(id) && existsSync(journalOf(id)))
            .sort()
            .reverse()
        : []
    }),
    summarize: (runId) => Effect.sync(() => summarize(runId)),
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
    holdKey: (key) =>
      Effect.gen(function* () {
        const folder = join(state, "once", key.replace("sha256:", ""))
        const path = join(folder, "state.json")
        const waiting = Effect.tryPromise({
          try: (signal) => lockWhenFree(folder, signal),
          catch: (error) => unwritable(shown(folder), error),
        })
        yield* Effect.acquireRelease(Effect.interruptible(waiting), (release) => Effect.sync(release))
        const write = (next: KeyState | undefined): void => {
          if (next) writeWhole(path, indented({ format: KEY_FORMAT, ...next }), shown(path))
          else rmSync(path, { force: true })
          syncFolder(join(state, "once"))
        }
        return { current: yield* attempt(() => readKey(path)), set: (next) => writing(path, () => write(next)) }
      }),
  }
}
