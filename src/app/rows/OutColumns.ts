import { isObject, type Json } from "../../core/domain/Json.js"
import { showSkipped } from "../../core/engine/Repeat.js"
import type { RowReport } from "../batch/Batches.js"
import type { Keys, Spread } from "./Spread.js"

/* The columns of a table of results, in a CSV and a workbook alike. */

/** Excel spills a longer cell into the rows below. So a longer value goes on in further columns. */
export const MAX_CELL_LENGTH = 32_000
/** Keys that come from data would add columns without end. Past this, such an output goes whole into one column. */
const MAX_OUTPUT_COLUMNS = 500

/** A single Run's line has nothing but its output. */
export type Line = Partial<Omit<RowReport, "output" | "status">> & Spread & { readonly status?: string }

/**
 * The cells that a text fills, which are that text when joined. No character is split, nor an item of JSON if it can be
 * helped. `guard` gets what is left after each cut.
 */
export const cut = (text: string, isJson: boolean, guard = (rest: string): string => rest): ReadonlyArray<string> => {
  const cells: Array<string> = []
  let rest = text
  while (rest.length > MAX_CELL_LENGTH) {
    const room = rest.slice(0, MAX_CELL_LENGTH).replace(/[\ud800-\udbff]$/, "")
    const breaks = isJson ? [room.lastIndexOf("},{") + 2, room.lastIndexOf(",") + 1] : []
    const end = breaks.find((index) => index > MAX_CELL_LENGTH / 2) ?? room.length
    cells.push(rest.slice(0, end))
    rest = guard(rest.slice(end))
  }
  return [...cells, rest]
}

type Entry = readonly [keys: Keys, value: Json]

/** A null makes no column, since a later row may have an object in its place. */
const flatten = (value: Json, keys: Keys): ReadonlyArray<Entry> => {
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => flatten(item, [...keys, key]))
  return value === null ? [] : [[keys, value]]
}

/** For the index of an old column, how many new ones follow it. */
export type Added = ReadonlyMap<number, number>

export interface Columns<Cell> {
  readonly headers: () => ReadonlyArray<string>
  /** Makes the columns that a line needs, and gives its cells under all that there are by now. */
  readonly admit: (line: Line) => { readonly cells: ReadonlyArray<Cell | undefined>; readonly added: Added }
}

/** In the order of their columns. In a batch, none is added before the first column, nor after the last. */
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

/** A batch has these from the start. The others come with their first value. */
const FIXED: ReadonlyArray<Group> = ["row", "status", "error.code", "error.message", "runId"]

/** The headers of a value's column, and of those in which it goes on. */
type Headers = Array<string>

/** The cells that a value fills. One of the output comes with its line and its keys there. */
export type CellsOf<Cell> = (value: Json, inOutput?: readonly [Line, Keys]) => ReadonlyArray<Cell>

/** The columns of a batch or, from the outline of its lines, of a single Run. */
export const columnsOf = <Cell>(cellsOf: CellsOf<Cell>, outline?: Line): Columns<Cell> => {
  const fixed = outline ? [] : FIXED
  // In each group, by the value's keys.
  const groups = new Map(
    GROUPS.map((group) => [group, new Map<string, Headers>(fixed.includes(group) ? [["[]", [group]]] : [])]),
  )
  const taken = new Set<string>(fixed)
  const allHeaders = (): ReadonlyArray<Headers> => [...groups.values()].flatMap((columns) => [...columns.values()])

  const claim = (wanted: string, group: Group): string => {
    let header = wanted
    while (taken.has(header)) header = `${group === "input" || group === "output" ? group : "run"}.${header}`
    taken.add(header)
    return header
  }

  const entriesOf = (line: Line): Readonly<Record<Group, ReadonlyArray<Entry>>> => {
    const { row, input = {}, status, skipped, output = null, warnings = [], diagnostic, runId } = line
    const whole = (value: Json | undefined): ReadonlyArray<Entry> => (value ? [[[], value]] : [])
    const outputs = groups.get("output") ?? new Map()
    const flat = flatten(output, [])
    const fits = outputs.size + flat.filter(([keys]) => !outputs.has(JSON.stringify(keys))).length <= MAX_OUTPUT_COLUMNS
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

  const admit: Columns<Cell>["admit"] = (line) => {
    const widths = new Map(allHeaders().map((headers) => [headers, headers.length]))
    const entries = entriesOf(line)
    const cells = new Map<Headers, ReadonlyArray<Cell>>()
    for (const [group, columns] of groups) {
      for (const [keys, value] of entries[group]) {
        const key = JSON.stringify(keys)
        const headers = columns.get(key) ?? [claim(keys.join(".") || group, group)]
        const filled = value === null ? [] : cellsOf(value, group === "output" ? [line, keys] : undefined)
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
    return { cells: allHeaders().flatMap((headers) => headers.map((_, index) => cells.get(headers)?.[index])), added }
  }
  if (outline) admit(outline)
  return { headers: () => allHeaders().flat(), admit }
}

/** The cells of all lines, each under the columns that the last has left. */
export const tabulate = <Cell>(
  { admit }: Columns<Cell>,
  lines: ReadonlyArray<Line>,
): ReadonlyArray<ReadonlyArray<Cell | undefined>> => {
  const first = lines.map(admit)
  const settled = first.findLastIndex(({ added }) => added.size > 0)
  return lines.map((line, index) => (index < settled ? admit(line) : first[index])?.cells ?? [])
}
