import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { own } from "../../core/domain/Json.js"
import { plural, quote } from "../../core/domain/Text.js"
import type { Schedule } from "../../core/flow/FlowSpec.js"
import { withoutFooter } from "./Footer.js"
import { columnsFor, findHeader, type Header, MAX_TITLE_LINES, matchesIn, type Naming, nearMiss } from "./Header.js"
import {
  type Cell,
  EMPTY,
  isFilled,
  type Line,
  MAX_ROWS,
  type Origin,
  problem,
  type Sheet,
  type Spot,
  showPair,
  textsOf,
  tooManyRows,
} from "./Sheet.js"

export interface Row extends Spot {
  /** By input. */
  readonly cells: ReadonlyMap<string, Cell>
  /** The headers of its cells that hold something and are not read. */
  readonly unread: ReadonlyArray<string>
}

/** The rows under a header. */
export interface Body extends Origin {
  /** The header of each input that has a column. */
  readonly columns: ReadonlyMap<string, string>
  /** The headers that name no input. */
  readonly others: ReadonlyArray<string>
  readonly rows: ReadonlyArray<Row>
  /** The decimal mark that this kind of file has, unless a column shows otherwise. */
  readonly usualMark?: "." | undefined
  readonly warnings: ReadonlyArray<DiagnosticData>
}

export const noColumns = (origin: Origin, { names, chosen }: Naming, texts: ReadonlyArray<string>): Error => {
  if (names.length === 0) return problem(origin, "there is no input that a column could be for.")
  const wanted = names.map((name) => (own(chosen, name) === undefined ? name : `${name} as ${quote(chosen[name])}`))
  const [near] = names.flatMap((name) => {
    const header = nearMiss(own(chosen, name) ?? name, texts)
    return header === undefined ? [] : `If ${quote(header)} is meant: ${showPair("--column", name, header)}`
  })
  const hint = near ?? "Put the inputs' names in a row above their values, or give --column INPUT=HEADER."
  return problem(origin, `no column is named after an input (${wanted.join(", ")}).`, hint)
}

const headerOf = (sheet: Sheet, naming: Naming): Header => {
  const header = findHeader(sheet.lines, naming)
  if (header) return header
  const top = sheet.lines.slice(0, MAX_TITLE_LINES)
  throw top.length === 0 ? problem(sheet, "it is empty.") : noColumns(sheet, naming, top.flatMap(textsOf))
}

/** A separator that lacks its quotes moves every later cell. Only empty cells that all rows end with are harmless. */
const checkWidths = (sheet: Sheet, header: Line, lines: ReadonlyArray<Line>): void => {
  const width = header.cells.length
  const shortest = lines.reduce((least, { cells }) => Math.min(least, cells.length), Number.POSITIVE_INFINITY)
  const long = lines.find(({ cells }) => cells.length > Math.max(width, shortest) || cells.slice(width).some(isFilled))
  if (!long) return
  throw problem(
    { ...sheet, ...long },
    `it has ${long.cells.length} cells, and the header has ${width}.`,
    `Put a cell that holds ${quote(sheet.separator)} in quotation marks, or remove the one too many.`,
  )
}

/** The index of each input's column. */
const indexesIn = (
  sheet: Sheet,
  line: Line,
  headers: ReadonlyArray<string>,
  naming: Naming,
): ReadonlyMap<string, number> =>
  new Map(
    [...columnsFor(headers, naming)].map(([name, [index = 0, twin]]) => {
      if (twin === undefined) return [name, index]
      const both = `columns ${index + 1} (${quote(headers[index])}) and ${twin + 1} (${quote(headers[twin])})`
      const choice = headers[index] === headers[twin] ? "" : `, or give --column ${name}=HEADER`
      throw problem({ ...sheet, ...line }, `${both} both stand for "${name}".`, `Rename or remove one${choice}.`)
    }),
  )

/** Files that were joined, and printed reports, have their header more than once. */
const withoutRepeats = (
  sheet: Sheet,
  header: Header,
  indexes: ReadonlyMap<string, number>,
  naming: Naming,
): { readonly lines: ReadonlyArray<Line>; readonly warnings: ReadonlyArray<DiagnosticData> } => {
  const isRepeat = (line: Line): boolean =>
    [...indexes].every(([name, index]) => naming.inputsOf(line.cells[index]?.text ?? "").includes(name)) &&
    (indexes.size > 1 || textsOf(line).join() === textsOf(header.line).join())
  const below = sheet.lines.slice(header.index + 1)
  const repeats = new Set(below.filter(isRepeat))
  const lines = below.filter((line) => !repeats.has(line))
  // Right above the header, such a line is a part of it, as its labels are.
  const above = sheet.lines.slice(0, Math.max(0, header.index - 1))
  const isRival = (line: Line): boolean => matchesIn(line, naming) > 1 && new Set(textsOf(line)).size > 1
  const rival = above.some(isRival) ? header.line : lines.find(isRival)
  if (rival) throw problem({ ...sheet, ...rival }, "a second header starts another table.", "Keep one table in a file.")
  const [repeat] = repeats
  if (!repeat) return { lines, warnings: [] }
  const position = { ...sheet, ...repeat }
  if (textsOf(repeat).length === 1) {
    const hint = "Delete it or, if it is a row, rename the header and give --column INPUT=HEADER."
    throw problem(position, "it may be a row, or the header once more.", hint)
  }
  const message = `it repeats the header, and is left out${repeats.size > 1 ? `, as are ${repeats.size - 1} more` : ""}.`
  return { lines, warnings: [problem(position, message, undefined, "rows.left_out").toJSON()] }
}

/** A filter may be how the rows were chosen, or be left from a search. */
const toRun = (sheet: Sheet, lines: ReadonlyArray<Line>, hiddenRows: Schedule["hiddenRows"]): ReadonlyArray<Line> => {
  const hidden = lines.filter(({ isHidden }) => isHidden)
  const [first] = hidden
  if (!first || hiddenRows === "run") return lines
  if (hiddenRows === "skip") return lines.filter(({ isHidden }) => !isHidden)
  throw problem(
    { ...sheet, ...first },
    `it is hidden or filtered out${hidden.length > 1 ? `, as are ${hidden.length - 1} more` : ""}.`,
    `Give --hidden-rows skip for the ${plural(lines.length - hidden.length, "row")} in view, or --hidden-rows run for all ${lines.length}.`,
    "rows.hidden",
  )
}

export const bodyOf = (sheet: Sheet, naming: Naming, hiddenRows?: Schedule["hiddenRows"]): Body => {
  const origin = { file: sheet.file, sheet: sheet.sheet }
  const header = headerOf(sheet, naming)
  const headers = Array.from(header.line.cells, (cell) => cell?.text ?? "")
  const indexes = indexesIn(sheet, header.line, headers, naming)
  const read = new Set(indexes.values())
  const below = withoutRepeats(sheet, header, indexes, naming)
  const { lines, warnings } = withoutFooter(origin, below.lines, headers.length, [...read])
  if (lines.length > MAX_ROWS) throw tooManyRows(origin)
  if (sheet.separator !== undefined) checkWidths(sheet, header.line, lines)
  return {
    ...origin,
    columns: new Map([...indexes].map(([name, index]) => [name, headers[index] ?? name])),
    others: headers.filter((text, index) => text !== "" && !read.has(index)),
    rows: toRun(sheet, lines, hiddenRows).map(({ row, line, cells }) => ({
      row,
      line,
      cells: new Map([...indexes].map(([name, index]) => [name, cells[index] ?? EMPTY])),
      unread: cells.flatMap((cell, index) =>
        isFilled(cell) && !read.has(index) ? headers[index] || `#${index + 1}` : [],
      ),
    })),
    // Where the comma marks decimals, spreadsheets part cells with something else.
    usualMark: sheet.separator === "," ? "." : undefined,
    warnings: [...below.warnings, ...warnings],
  }
}
