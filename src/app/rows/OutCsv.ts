import { closeSync, fsyncSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { syncFolder } from "../../host/Files.js"
import { type Added, type CellsOf, type Columns, cut, MAX_CELL_LENGTH } from "./OutColumns.js"

/** Also after ";" and a line break, where a spreadsheet that expects semicolons starts a cell. */
const FORMULA_START = /(?<=^|[;\r\n])(?=[^\S\r\n]*"?[=+\-@＝＋－＠])/g

const guardStart = (rest: string): string =>
  `${rest.slice(0, MAX_CELL_LENGTH).search(FORMULA_START) === 0 ? "'" : ""}${rest}`

export const csvCells: CellsOf<string> = (value) => {
  const shown = typeof value === "string" ? value : JSON.stringify(value)
  if (typeof value === "number" || /^-\d{1,400}([.,]\d{1,400})?$/.test(shown)) return [shown]
  return cut(shown.replace(FORMULA_START, "'"), typeof value !== "string", guardStart)
}

const quoted = (cell = ""): string => (/[",;\t\r\n]|^ | $/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)

/** Readers skip an empty line, so a lone empty cell is quoted. */
export const csvRecord = (cells: ReadonlyArray<string | undefined>): string =>
  cells.length === 0 ? "" : `${cells.map(quoted).join(",") || '""'}\r\n`

/** With a byte-order mark, without which Excel misreads UTF-8. */
export const csvHeader = ({ headers }: Columns<string>): string =>
  `\ufeff${csvRecord(headers().map((header) => csvCells(header)[0]))}`

function* chunksOf(path: string): Generator<string> {
  const descriptor = openSync(path, "r")
  const buffer = Buffer.alloc(64 * 1024)
  try {
    // Latin-1 keeps every byte as it is, wherever a chunk ends.
    for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer))
      yield buffer.toString("latin1", 0, size)
  } finally {
    closeSync(descriptor)
  }
}

/** Gives our own file a new header and empty cells under the new columns: piece by piece, and whole or not at all. */
export const widen = (path: string, header: string, added: Added): void => {
  const draft = `${path}.tmp`
  const descriptor = openSync(draft, "w")
  try {
    try {
      writeFileSync(descriptor, header)
      let [isHeader, isQuoted, column] = [true, false, 0]
      for (const chunk of chunksOf(path)) {
        const widened = chunk.replace(/[",\n]|[^",\n]+/g, (token) => {
          const kept = isHeader ? "" : token
          if (token === '"') isQuoted = !isQuoted
          if (isQuoted) return kept
          if (token === "\n") [isHeader, column] = [false, 0]
          return token === "," ? kept.repeat(1 + (added.get(column++) ?? 0)) : kept
        })
        writeFileSync(descriptor, widened, "latin1")
      }
      fsyncSync(descriptor)
    } finally {
      closeSync(descriptor)
    }
    renameSync(draft, path)
    syncFolder(dirname(path))
  } finally {
    rmSync(draft, { force: true })
  }
}
