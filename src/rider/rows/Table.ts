import type { DiagnosticData } from "../../domain/Diagnostic.js"
import { plural, quote } from "../../domain/Text.js"
import { withoutFooter } from "./Footer.js"
import { findHeader, type Header, MAX_TITLE_LINES, matchesIn, namer, nearMiss } from "./Header.js"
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
  textsOf,
  tooManyRows,
} from "./Sheet.js"

export interface Row extends Spot {
  /** By input. */
  readonly cells: ReadonlyMap<string, Cell>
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

export const noColumns = (file: string, names: ReadonlyArray<string>, texts: ReadonlyArray<string>): Error => {
  if (names.length === 0) return problem({ file }, "there is no input that a column could be for.")
  const [near] = names.flatMap((name) => {
    const header = nearMiss(name, texts)
    return header === undefined ? [] : `Is ${quote(header)} meant to be "${name}"?`
  })
  const hint = near ?? "Put the inputs' names in a row above their values."
  return problem({ file }, `no column is named after an input (${names.join(", ")}).`, hint)
}

/** The sheet whose header names the most inputs. */
const chooseSheet = (file: string, sheets: ReadonlyArray<Sheet>, names: ReadonlyArray<string>): [Sheet, Header] => {
  const headed = sheets.flatMap((sheet) => {
    const header = findHeader(sheet.lines, names)
    return header ? { sheet, header, rank: header.index + 1 < sheet.lines.length ? header.matches : 0 } : []
  })
  const [best, ...rest] = headed.sort((a, b) => b.rank - a.rank)
  if (!best) {
    const top = sheets.flatMap(({ lines }) => lines.slice(0, MAX_TITLE_LINES))
    throw top.length === 0 ? problem({ file }, "it is empty.") : noColumns(file, names, top.flatMap(textsOf))
  }
  const rivals = rest.filter(({ rank }) => rank > 0 && rank === best.rank)
  if (rivals.length === 0) return [best.sheet, best.header]
  const listed = [best, ...rivals].map(({ sheet }) => quote(sheet.sheet)).join(", ")
  throw problem({ file }, `several sheets have these columns: ${listed}.`, "Hide the others, or save one as CSV.")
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

export const bodyOf = (file: string, sheets: ReadonlyArray<Sheet>, names: ReadonlyArray<string>): Body => {
  const [sheet, header] = chooseSheet(file, sheets, names)
  const origin = { file, sheet: sheet.sheet }
  const nameOf = namer(names)
  const headers = Array.from(header.line.cells, (cell) => cell?.text ?? "")
  const indexes = new Map<string, number>()
  for (const [index, text] of headers.entries()) {
    const name = nameOf(text)
    if (name === undefined) continue
    const twin = indexes.get(name)
    if (twin !== undefined) {
      const both = `columns ${twin + 1} (${quote(headers[twin])}) and ${index + 1} (${quote(text)})`
      throw problem({ ...origin, ...header.line }, `${both} both stand for "${name}".`, "Rename or remove one.")
    }
    indexes.set(name, index)
  }

  const warnings: Array<DiagnosticData> = []
  const warn = (line: Line, message: string, code: string, hint?: string): void => {
    warnings.push(problem({ ...origin, ...line }, message, hint, code).toJSON())
  }
  // Files that were joined, and printed reports, have their header more than once.
  const isHeader = (line: Line): boolean =>
    [...indexes].every(([name, index]) => nameOf(line.cells[index]?.text ?? "") === name) &&
    (indexes.size > 1 || textsOf(line).join() === textsOf(header.line).join())
  const below = sheet.lines.slice(header.index + 1)
  const repeats = new Set(below.filter(isHeader))
  const [repeat] = repeats
  const more = repeats.size > 1 ? `, as are ${repeats.size - 1} more` : ""
  if (repeat) warn(repeat, `it repeats the header, and is left out${more}.`, "rows.left_out")
  const unrepeated = below.filter((line) => !repeats.has(line))
  const rival = header.matches > 1 && unrepeated.find((line) => matchesIn(line, nameOf) === header.matches)
  if (rival)
    throw problem({ ...origin, ...rival }, "a second header starts another table.", "Keep one table in a file.")

  const { lines, warnings: footer } = withoutFooter(origin, unrepeated, headers.length, [...indexes.values()])
  if (lines.length > MAX_ROWS) throw tooManyRows(origin)
  if (sheet.separator !== undefined) checkWidths(sheet, header.line, lines)
  const hidden = lines.filter(({ isHidden }) => isHidden)
  if (hidden[0]) {
    const message = `it is hidden or filtered out, and is run all the same (${plural(hidden.length, "such row")}).`
    warn(hidden[0], message, "rows.hidden", "To leave rows out, delete them.")
  }
  return {
    ...origin,
    columns: new Map([...indexes].map(([name, index]) => [name, headers[index] ?? name])),
    others: headers.filter((text) => text !== "" && nameOf(text) === undefined),
    rows: lines.map(({ row, line, cells }) => ({
      row,
      line,
      cells: new Map([...indexes].map(([name, index]) => [name, cells[index] ?? EMPTY])),
    })),
    // Where the comma marks decimals, spreadsheets part cells with something else.
    usualMark: sheet.separator === "," ? "." : undefined,
    warnings: [...warnings, ...footer],
  }
}
