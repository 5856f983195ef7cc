import type { Code } from "../../core/domain/Codes.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Json } from "../../core/domain/Json.js"
import { quote } from "../../core/domain/Text.js"

/* What every kind of file is read into: lines of cells, before anything is known of a header. */

export const MAX_ROWS = 100_000

export interface Cell {
  /** What a string input gets. Empty for an empty cell. */
  readonly text: string
  /** Its value, where the file itself says that it is no text. */
  readonly value?: Json
  /** Why no input can take it. */
  readonly fault?: string
}

export const EMPTY: Cell = { text: "" }

export const isFilled = (cell: Cell | undefined): boolean => cell !== undefined && cell.text !== ""

/** What the cells that are not empty say. */
export const textsOf = ({ cells }: Line): ReadonlyArray<string> => cells.flatMap((cell) => cell?.text || [])

/** Where something stands, as a spreadsheet and as a text editor count. */
export interface Spot {
  readonly row?: number | undefined
  readonly line?: number | undefined
}

export interface Line extends Spot {
  readonly cells: ReadonlyArray<Cell | undefined>
  readonly isHidden?: boolean
}

export interface Origin {
  readonly file: string
  /** Its name, in a workbook that has several. */
  readonly sheet?: string | undefined
}

export interface Sheet extends Origin {
  /** Those that are not empty. */
  readonly lines: ReadonlyArray<Line>
  /** What parts the cells, in a text file that has several columns. */
  readonly separator?: string | undefined
}

export interface Position extends Origin, Spot {
  readonly header?: string | undefined
}

export const showSpot = ({ row, line }: Spot): string | undefined => {
  if (row === undefined) return line === undefined ? undefined : `line ${line}`
  return line === undefined || line === row ? `row ${row}` : `row ${row} (line ${line})`
}

export const problem = (
  position: Position,
  message: string,
  hint?: string,
  code: Code = "rows.invalid",
): Diagnostic => {
  const { file, sheet, header, line } = position
  const parts = [file, sheet && `sheet ${quote(sheet)}`, showSpot(position), header && `column ${quote(header)}`]
  return new Diagnostic({ code, message: `${parts.filter(Boolean).join(", ")}: ${message}`, hint, file, line })
}

/** An option with its NAME=VALUE, as it would be typed. */
export const showPair = (option: string, name: string, value: Json): string => {
  const text = typeof value === "string" ? value : JSON.stringify(value)
  return `${option} ${name}=${/^[\p{L}\d_.@/:+-]*$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`}`
}

export const tooManyRows = (origin: Origin): Diagnostic =>
  problem(origin, `it has more than ${MAX_ROWS.toLocaleString("en")} rows.`, "Split it into several files.")
