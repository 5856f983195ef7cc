import { closeSync, fsyncSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { isObject, type Json } from "../../core/domain/Json.js"
import { showSkipped } from "../../core/engine/Repeat.js"
import { syncFolder } from "../../host/Files.js"
import type { RowReport } from "../batch/Batches.js"

/** Excel spills a longer cell into the rows below. So a longer value goes on in further columns. */
const MAX_CELL_LENGTH = 32_000
/** Keys that come from data would add columns without end. Past this, such an output goes whole into one column. */
const MAX_OUTPUT_COLUMNS = 500

/** Also after ";" and a line break, where a spreadsheet that expects semicolons starts a cell. */
const FORMULA_START = /(?<=^|[;\r\n])(?=[^\S\r\n]*"?[=+\-@＝＋－＠])/g

/** The cells that a value fills, which are its text when joined. No character is split, nor a list's item if it can be helped. */
const cellsOf = (value: Json | undefined): ReadonlyArray<string> => {
  if (value === undefined || value === null) return []
  const shown = typeof value === "string" ? value : JSON.stringify(value)
  if (typeof value === "number" || /^-\d{1,400}([.,]\d{1,400})?$/.test(shown)) return [shown]
  const cells: Array<string> = []
  let rest = shown.replace(FORMULA_START, "'")
  while (rest.length > MAX_CELL_LENGTH) {
    const room = rest.slice(0, MAX_CELL_LENGTH).replace(/[\ud800-\udbff]$/, "")
    const breaks = typeof value === "string" ? [] : [room.lastIndexOf("},{") + 2, room.lastIndexOf(",") + 1]
    const end = breaks.find((index) => index > MAX_CELL_LENGTH / 2) ?? room.length
    cells.push(rest.slice(0, end))
    rest = `${rest.slice(end, end + MAX_CELL_LENGTH).search(FORMULA_START) === 0 ? "'" : ""}${rest.slice(end)}`
  }
  return [...cells, rest]
}

const toRecord = (cells: ReadonlyArray<string>): string =>
  `${cells.map((cell) => (/[",;\t\r\n]|^ | $/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(",")}\r\n`

type Entry = readonly [path: ReadonlyArray<string>, value: Json]

/** A null makes no column, since a later row may have an object in its place. */
const flatten = (value: Json, path: ReadonlyArray<string>): ReadonlyArray<Entry> => {
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => flatten(item, [...path, key]))
  return value === null ? [] : [[path, value]]
}

/** For the index of an old column, how many new ones follow it. */
type Added = ReadonlyMap<number, number>

interface CsvColumns {
  /** With a byte-order mark, without which Excel misreads UTF-8. */
  readonly header: () => string
  /** Makes the columns that a line needs. */
  readonly admit: (line: RowReport) => { readonly record: string; readonly added: Added }
}

/** In the order of their columns. `widen` adds none before the first column, nor after the last. */
const GROUPS = [
  "row",
  "input",
  "status",
  "skipped",
  "output",
  "warnings",
  "error.code",
  "error.message",
  "runId",
] as const
type Group = (typeof GROUPS)[number]

/** These are there from the start. The others come with their first value. */
const FIXED: ReadonlyArray<Group> = ["row", "status", "error.code", "error.message", "runId"]

/** The headers of a value's column, and of those in which it goes on. */
type Headers = Array<string>

export const csvColumns = (): CsvColumns => {
  // In each group, by the value's path.
  const groups = new Map(
    GROUPS.map((group) => [group, new Map<string, Headers>(FIXED.includes(group) ? [["[]", [group]]] : [])]),
  )
  const taken = new Set<string>(FIXED)
  const allHeaders = (): ReadonlyArray<Headers> => [...groups.values()].flatMap((columns) => [...columns.values()])

  const claim = (wanted: string, group: Group): string => {
    let header = wanted
    while (taken.has(header)) header = `${group === "input" || group === "output" ? group : "run"}.${header}`
    taken.add(header)
    return header
  }

  const entriesOf = (line: RowReport): Readonly<Record<Group, ReadonlyArray<Entry>>> => {
    const { row, input, status, skipped, output = null, warnings, diagnostic, runId } = line
    const whole = (value: Json | undefined): ReadonlyArray<Entry> => (value ? [[[], value]] : [])
    const outputs = groups.get("output") ?? new Map()
    const flat = flatten(output, [])
    const fits = outputs.size + flat.filter(([path]) => !outputs.has(JSON.stringify(path))).length <= MAX_OUTPUT_COLUMNS
    const warned = warnings.map(({ step, code, message }) => `${step ? `${step}: ` : ""}${code}: ${message}`)
    return {
      row: whole(row),
      input: Object.entries(input).map(([name, value]) => [[name], value]),
      status: whole(status),
      skipped: whole(skipped && showSkipped(skipped)),
      output: fits ? flat : [[[], output]],
      warnings: whole([...new Set(warned)].join("\n")),
      "error.code": whole(diagnostic?.code),
      "error.message": whole(diagnostic?.message),
      runId: whole(runId),
    }
  }

  return {
    header: () =>
      `\ufeff${toRecord(allHeaders().flatMap((headers) => headers.map((header) => cellsOf(header)[0] ?? "")))}`,
    admit: (line) => {
      const widths = new Map(allHeaders().map((headers) => [headers, headers.length]))
      const entries = entriesOf(line)
      const cells = new Map<Headers, ReadonlyArray<string>>()
      for (const [group, columns] of groups) {
        for (const [path, value] of entries[group]) {
          const key = JSON.stringify(path)
          const headers = columns.get(key) ?? [claim(path.join(".") || group, group)]
          const filled = cellsOf(value)
          while (headers.length < filled.length) headers.push(claim(`${headers[0]} (${headers.length + 1})`, group))
          columns.set(key, headers)
          cells.set(headers, filled)
        }
      }
      const added = new Map<number, number>()
      let lastOld = -1
      for (const headers of allHeaders()) {
        const width = widths.get(headers) ?? 0
        lastOld += width
        if (headers.length > width) added.set(lastOld, (added.get(lastOld) ?? 0) + headers.length - width)
      }
      const record = allHeaders().flatMap((headers) => headers.map((_, index) => cells.get(headers)?.[index] ?? ""))
      return { record: toRecord(record), added }
    },
  }
}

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
