import { closeSync, existsSync, fdatasyncSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs"
import { basename, dirname, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { attempt, Diagnostic, usage, type Work } from "../../core/domain/Diagnostic.js"
import { sha256 } from "../../core/domain/Digest.js"
import { quote } from "../../core/domain/Text.js"
import { type Readable, realPath, showPath, syncFolder, unwritable, writing } from "../../host/Files.js"
import { tryLock } from "../../host/store/Lock.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { RowReport } from "../batch/Batches.js"
import { checkOutPath } from "../Paths.js"
import { csvColumns, widen } from "./OutCsv.js"

export interface Out {
  /** Lines come in the order of the rows. They are synced only at the end, since `resume` writes them all again. */
  readonly append: (line: RowReport) => void
  readonly close: () => void
}

export const checkOutFormat = (file: string): void => {
  if (!/\.(csv|jsonl)$/i.test(file)) throw usage(`--out takes a .csv or .jsonl file, not ${quote(file, 200)}.`)
}

/** Checks a file for results, and gives its path as a batch keeps it: from the workspace. */
export const outFile = (given: string, source?: string): Work<string, Workspace> =>
  Effect.gen(function* () {
    const out = showPath((yield* Workspace).folder, resolve(given))
    yield* checkOutPath(given, source)
    yield* attempt(() => checkOutFormat(out))
    return out
  })

/** Whether a file holds something other than the results, so far, of the batch whose first Run this is. */
export const holdsOther = (path: string, firstRunId: string): boolean => {
  const text = existsSync(path) ? readFileSync(path, "utf8") : ""
  return text !== "" && text !== csvColumns().header() && !text.includes(firstRunId)
}

/** One batch at a time writes a file. The lock is beside it, since they may come from any workspace and by any link. */
export const holdOut = (file: string | undefined): Work<void, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    if (file === undefined) return
    const { folder } = yield* Workspace
    const real = yield* writing(file, () => realPath(resolve(folder, file)))
    if (yield* tryLock(dirname(real), file, `.browserflow-lock-${sha256(basename(real)).slice(0, 12)}`)) return
    const hint = "Wait for it, or give this one another --out."
    return yield* new Diagnostic({ code: "run.busy", message: `another batch is writing ${file}.`, hint })
  })

/** Starts the file of a batch's results anew. */
export const openOut = ({ path, file }: Pick<Readable, "path" | "file">): Out => {
  checkOutFormat(file)
  const guarded = <A>(write: () => A): A => {
    try {
      return write()
    } catch (error) {
      throw unwritable(file, error)
    }
  }
  const columns = /\.csv$/i.test(file) ? csvColumns() : undefined
  let descriptor: number | undefined
  const close = (): void => {
    if (descriptor === undefined) return
    const open = descriptor
    descriptor = undefined
    try {
      fdatasyncSync(open)
    } finally {
      closeSync(open)
    }
  }
  const write = (text: string): void => {
    descriptor ??= openSync(path, "a")
    writeFileSync(descriptor, text)
  }
  guarded(() => {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, columns?.header() ?? "", { flush: true })
    syncFolder(dirname(path))
  })
  return {
    append: (line) =>
      guarded(() => {
        if (!columns) return write(`${JSON.stringify(line)}\n`)
        const { record, added } = columns.admit(line)
        if (added.size > 0) {
          close()
          widen(path, columns.header(), added)
        }
        write(record)
      }),
    close: () => guarded(close),
  }
}
