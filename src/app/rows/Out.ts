import { closeSync, existsSync, fdatasyncSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs"
import { basename, dirname, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { attempt, Diagnostic, usage, type Work } from "../../core/domain/Diagnostic.js"
import { sha256 } from "../../core/domain/Digest.js"
import { quote } from "../../core/domain/Text.js"
import { type Readable, realPath, showPath, syncFolder, unwritable, writeWhole, writing } from "../../host/Files.js"
import { tryLock } from "../../host/store/Lock.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { checkOutPath } from "../Paths.js"
import { columnsOf, type Line, tabulate } from "./OutColumns.js"
import { csvCells, csvHeader, csvRecord, widen } from "./OutCsv.js"
import { type Table, textsOfWorkbook, workbookOf } from "./OutXlsx.js"

export interface Out {
  /** Lines come in the order of the rows. They are synced only at the end, since `resume` writes them all again. */
  readonly append: (line: Line) => void
  readonly close: () => Promise<void>
}

const isCsv = (file: string): boolean => /\.csv$/i.test(file)
const isWorkbook = (file: string): boolean => /\.xlsx$/i.test(file)

export const checkOutFormat = (file: string): void => {
  if (!/\.(csv|xlsx|jsonl)$/i.test(file))
    throw usage(`--out takes a .csv, .xlsx or .jsonl file, not ${quote(file, 200)}.`)
}

/** Checks a file for results, and gives its path as a Run or a batch keeps it: from the workspace. */
export const outFile = (given: string, source?: string): Work<string, Workspace> =>
  Effect.gen(function* () {
    const out = showPath((yield* Workspace).folder, resolve(given))
    yield* checkOutPath(given, source)
    yield* attempt(() => checkOutFormat(out))
    return out
  })

/** Whether a file holds something other than the results, so far, of the batch whose first Run this is. */
export const holdsOther = (path: string, firstRunId: string): boolean => {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0)
  const columns = columnsOf(csvCells)
  const text = `${(isWorkbook(path) && textsOfWorkbook(bytes)) || bytes}`
  return !["", csvHeader(columns), `${columns.headers()}`].includes(text) && !text.includes(firstRunId)
}

/** One Run or batch at a time writes a file. The lock is beside it, since they may come from any workspace and by any link. */
export const holdOut = (file: string | undefined): Work<void, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    if (file === undefined) return
    const { folder } = yield* Workspace
    const real = yield* writing(file, () => realPath(resolve(folder, file)))
    if (yield* tryLock(dirname(real), file, `.browserflow-lock-${sha256(basename(real)).slice(0, 12)}`)) return
    const hint = "Wait for it, or give this one another --out."
    return yield* new Diagnostic({ code: "run.busy", message: `another Run or batch is writing ${file}.`, hint })
  })

type Place = Pick<Readable, "path" | "file">

const guarded = <A>(file: string, write: () => A): A => {
  try {
    return write()
  } catch (error) {
    throw unwritable(file, error)
  }
}

/** Throws for a file that is locked or read-only. Renaming another over it might succeed all the same. */
export const checkWritable = ({ path, file }: Place): void =>
  guarded(file, () => {
    if (existsSync(path)) closeSync(openSync(path, "r+"))
  })

const jsonLine = (value: unknown): string => `${JSON.stringify(value ?? null)}\n`

const csvOf = ({ lines, outline }: Table): string => {
  const columns = columnsOf(csvCells, outline)
  const records = tabulate(columns, lines).map(csvRecord)
  return `${csvHeader(columns)}${records.join("")}`
}

/** In the format that the file's name asks for. */
export const contentOf = async (file: string, table: Table): Promise<string | Buffer> =>
  isWorkbook(file)
    ? workbookOf(table, file)
    : guarded(file, () => (isCsv(file) ? csvOf(table) : table.lines.map(({ output }) => jsonLine(output)).join("")))

/** Replaces the file whole, or not at all. */
export const writeTable = async ({ path, file }: Place, table: Table): Promise<void> => {
  const content = await contentOf(file, table)
  checkWritable({ path, file })
  writeWhole(realPath(path), content, file)
}

/** A workbook cannot be added to, so it has only its header until it is closed. */
const openWorkbook = async (place: Place, isDate: Table["isDate"]): Promise<Out> => {
  const lines: Array<Line> = []
  const write = (): Promise<void> => writeTable(place, { lines, isDate })
  await write()
  let closing: Promise<void> | undefined
  return { append: (line) => void lines.push(line), close: () => (closing ??= write()) }
}

const openText = ({ path, file }: Place): Out => {
  const columns = isCsv(file) ? columnsOf(csvCells) : undefined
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
  guarded(file, () => {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, columns ? csvHeader(columns) : "", { flush: true })
    syncFolder(dirname(path))
  })
  return {
    append: (line) =>
      guarded(file, () => {
        if (!columns) return write(jsonLine(line))
        const { cells, added } = columns.admit(line)
        if (added.size > 0) {
          close()
          widen(path, csvHeader(columns), added)
        }
        write(csvRecord(cells))
      }),
    close: async () => guarded(file, close),
  }
}

/** Starts the file of a batch's results anew. */
export const openOut = async (place: Place, isDate: Table["isDate"]): Promise<Out> => {
  checkOutFormat(place.file)
  return isWorkbook(place.file) ? openWorkbook(place, isDate) : openText(place)
}
