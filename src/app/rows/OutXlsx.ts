import { strFromU8, unzipSync } from "fflate"
import type { CellObject } from "write-excel-file/node"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Path } from "../../core/domain/Json.js"
import { type CellsOf, columnsOf, cut, type Line, tabulate } from "./OutColumns.js"

/** Those of a sheet, less its header. */
const MAX_LINES = 1_048_575
const MAX_COLUMNS = 16_384
/** A workbook is made in memory. */
const MAX_CELLS = 3_000_000
const MAX_CHARACTERS = 100_000_000

/** What XML cannot hold or would change, and a text that looks like the format's escape for that. */
const NEEDS_ESCAPE = /(?![\t\n])[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\ufffd]|_(?=[xX][\da-fA-F]{4})/gu

const textCell = (text: string): CellObject => {
  const escaped = text.replace(NEEDS_ESCAPE, (found) =>
    found.replace(/./gs, (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`),
  )
  // The library looks texts up in a plain object, where "constructor" is always found. It drops the NUL afterwards.
  const value = escaped in {} ? `${escaped}\0` : escaped
  // With this format, it also stays text once it is edited. Excel shows a long text in it as ####.
  return { type: String, value, ...(text.length <= 255 && { format: "@" }) }
}

const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:(T\d\d:\d\d(?::\d\d(\.\d{1,3})?)?)(Z|[+-]\d\d:\d\d)?)?$/

/** A cell has no zone, so it holds the time as it was written, and its format shows the offset. */
const dateCell = (text: string): CellObject | undefined => {
  const [, day, time, fraction, offset] = ISO_DATE.exec(text) ?? []
  const value = new Date(`${day}${time ?? "T00:00"}Z`)
  // Spreadsheets disagree about the days before this one.
  if (!day || day < "1900-03-01" || !value.toJSON()?.startsWith(day)) return undefined
  const format = `yyyy-mm-dd${time ? " hh:mm:ss" : ""}${fraction ? ".000" : ""}${offset ? `"${offset}"` : ""}`
  return { type: Date, value, format }
}

/** A spreadsheet keeps 15 digits of a whole number, and by default shows 11. */
const numberCell = (value: number): CellObject => {
  const size = Number.isSafeInteger(value) ? Math.abs(value) : 0
  return size >= 1e15 ? textCell(`${value}`) : { type: Number, value, ...(size >= 1e11 && { format: "0" }) }
}

const cellsWith =
  (isDate: (path: Path) => boolean): CellsOf<CellObject> =>
  (value, inOutput) => {
    if (typeof value === "number") return [numberCell(value)]
    if (typeof value === "boolean") return [{ type: Boolean, value }]
    if (typeof value !== "string") return cut(JSON.stringify(value), true).map(textCell)
    const date = inOutput && ISO_DATE.test(value) && isDate(inOutput[0].originOf(inOutput[1])) && dateCell(value)
    return date ? [date] : cut(value, false).map(textCell)
  }

/** A date in a narrower column shows as ####. */
const widthOf = (cell: CellObject | undefined): number =>
  cell?.type === Date ? (cell.format?.length ?? 0) : `${cell?.value ?? ""}`.length

export interface Table {
  readonly lines: ReadonlyArray<Line>
  /** Given for a single Run. */
  readonly outline?: Line | undefined
  readonly isDate: (path: Path) => boolean
}

const checkSize = (file: string, what: string, count: number, most: number): void => {
  if (count <= most) return
  const [found, limit] = [count, most].map((number) => number.toLocaleString("en-US"))
  const message = `${file} cannot be written: the results have ${found} ${what}, and the most for a workbook is ${limit}. A .csv or .jsonl file has no such limit.`
  throw new Diagnostic({ code: "file.unwritable", file, message })
}

export const workbookOf = async ({ lines, outline, isDate }: Table, file: string): Promise<Buffer> => {
  checkSize(file, "lines", lines.length, MAX_LINES)
  const columns = columnsOf(cellsWith(isDate), outline)
  // Each line is let go at once here, so that what is too large is refused before it fills the memory.
  let characters = 0
  for (const line of lines) for (const cell of columns.admit(line).cells) characters += widthOf(cell)
  const header = columns
    .headers()
    .map((name): CellObject => ({ ...textCell(cut(name, false)[0] ?? ""), fontWeight: "bold" }))
  checkSize(file, "columns", header.length, MAX_COLUMNS)
  checkSize(file, "cells", header.length * lines.length, MAX_CELLS)
  checkSize(file, "characters", characters, MAX_CHARACTERS)
  const rows = [header, ...tabulate(columns, lines).map((cells) => [...cells])]
  const widths = header.map((_, index) => ({
    width:
      2 +
      Math.min(
        50,
        rows.reduce((most, cells) => Math.max(most, widthOf(cells[index])), 8),
      ),
  }))
  const { default: write } = await import("write-excel-file/node")
  return write(rows, { sheet: "Results", columns: widths, stickyRowsCount: 1 }).toBuffer()
}

/** The texts of one of our workbooks. Undefined for a file that is none. */
export const textsOfWorkbook = (bytes: Uint8Array): ReadonlyArray<string> | undefined => {
  try {
    const [part] = Object.values(unzipSync(bytes, { filter: ({ name }) => name === "xl/sharedStrings.xml" }))
    return part && (strFromU8(part).match(/(?<=<t>)[^<]*/g) ?? undefined)
  } catch {
    // It is no zip.
    return undefined
  }
}
