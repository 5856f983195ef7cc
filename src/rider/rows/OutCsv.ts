import { closeSync, fsyncSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { isObject, type Json, type JsonObject } from "../../domain/Json.js"
import { clip } from "../../domain/Text.js"
import type { Report } from "../../engine/Execution.js"
import { syncFolder } from "../../live/Files.js"

/** Excel spills a longer cell into the rows below. */
const MAX_CELL_LENGTH = 32_000
/** Keys that come from data would add columns without end. Past this, such an output goes whole into one column. */
const MAX_OUTPUT_COLUMNS = 500

/** Also after ";" and a line break, where a spreadsheet that expects semicolons starts a cell. */
const FORMULA_START = /(?<=^|[;\r\n])(?=[^\S\r\n]*"?[=+\-@＝＋－＠])/g

const toField = (value: Json | undefined): string => {
  if (value === undefined || value === null) return ""
  const shown = typeof value === "string" ? value : JSON.stringify(value)
  const isNumber = typeof value === "number" || /^-\d+([.,]\d+)?$/.test(shown)
  const text = isNumber ? shown : clip(shown.slice(0, MAX_CELL_LENGTH + 1).replace(FORMULA_START, "'"), MAX_CELL_LENGTH)
  return /[",;\t\r\n]|^ | $/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

const toRecord = (values: ReadonlyArray<Json | undefined>): string => `${values.map(toField).join(",")}\r\n`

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
  readonly admit: (line: Report & { readonly row: number; readonly input: JsonObject }) => {
    readonly record: string
    readonly added: Added
  }
}

export const csvColumns = (): CsvColumns => {
  const [BEFORE, BETWEEN, AFTER] = [["row"], ["status"], ["error.code", "error.message", "runId"]]
  // From a value's path to its header.
  const inputs = new Map<string, string>()
  const outputs = new Map<string, string>()
  const headers = (): ReadonlyArray<string> => [
    ...BEFORE,
    ...inputs.values(),
    ...BETWEEN,
    ...outputs.values(),
    ...AFTER,
  ]

  const place = (columns: Map<string, string>, prefix: string, entries: ReadonlyArray<Entry>): ReadonlyArray<Json> => {
    const values = new Map<string, Json>()
    for (const [path, value] of entries) {
      const key = JSON.stringify(path)
      values.set(key, value)
      if (columns.has(key)) continue
      let header = path.join(".") || prefix
      while (headers().includes(header)) header = `${prefix}.${header}`
      columns.set(key, header)
    }
    return [...columns.keys()].map((key) => values.get(key) ?? null)
  }

  return {
    header: () => `\ufeff${toRecord(headers())}`,
    admit: ({ row, input, status, output = null, diagnostic, runId }) => {
      const [inputCount, outputCount] = [inputs.size, outputs.size]
      const flat = flatten(output, [])
      const fits =
        outputCount + flat.filter(([path]) => !outputs.has(JSON.stringify(path))).length <= MAX_OUTPUT_COLUMNS
      const given = Object.entries(input).map(([name, value]): Entry => [[name], value])
      const record = toRecord([
        row,
        ...place(inputs, "input", given),
        status,
        ...place(outputs, "output", fits ? flat : [[[], output]]),
        diagnostic?.code,
        diagnostic?.message,
        runId,
      ])
      const added: ReadonlyArray<readonly [number, number]> = [
        [inputCount, inputs.size - inputCount],
        [inputCount + 1 + outputCount, outputs.size - outputCount],
      ]
      return { record, added: new Map(added.filter(([, count]) => count > 0)) }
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
