import Papa from "papaparse"
import { escapeRegExp } from "../../core/domain/Text.js"
import { findHeader, type Naming } from "./Header.js"
import { type Cell, EMPTY, isFilled, type Line, MAX_ROWS, problem, type Sheet, tooManyRows } from "./Sheet.js"

const SEPARATORS = [",", ";", "\t", "|"]
/** No text holds it, so it makes each line one cell. */
const NO_SEPARATOR = "\0"
/** Enough of a file's start to hold its header. */
const HEAD_LENGTH = 256 * 1024

const toCell = (field: string): Cell => {
  const text = field
    .trim()
    // The two ways in which programs keep a spreadsheet from reading text as a number or a formula.
    .replace(/^="([^"]*)"$/, "$1")
    .replace(/^'(?=[=+\-@])/, "")
  return text === "" ? EMPTY : { text }
}

interface Parsed extends Line {
  readonly hasBadQuotes: boolean
}

const parse = (whole: string, delimiter: string, firstLine: number): ReadonlyArray<Parsed> => {
  // People type a space after the separator, also before a quoted cell.
  const text = whole.replace(new RegExp(`(^|${escapeRegExp(delimiter)}) *("[^"]*(?:""[^"]*)*")`, "gm"), "$1$2")
  const lines: Array<Parsed> = []
  let [row, line] = [1, firstLine]
  Papa.parse<ReadonlyArray<string>>(text, {
    delimiter,
    newline: "\n",
    fastMode: false,
    step: ({ data, errors }, parser) => {
      const cells = data.map(toCell)
      if (cells.some(isFilled) || errors.length > 0) lines.push({ row, line, cells, hasBadQuotes: errors.length > 0 })
      if (lines.length > 2 * MAX_ROWS) parser.abort()
      row += 1
      line += data.join("").split("\n").length
    },
  })
  return lines
}

/** The one under which the header names the most inputs. A header of one cell has none, so its cells may hold any. */
const separatorOf = (text: string, naming: Naming): string => {
  const [best] = SEPARATORS.map((separator) => {
    const lines = parse(text.slice(0, HEAD_LENGTH), separator, 1)
    const header = findHeader(lines, naming)
    return { separator, matches: header?.matches ?? 0, width: (header?.line ?? lines[0])?.cells.length ?? 0 }
  }).sort((a, b) => b.matches - a.matches || b.width - a.width)
  return best && best.width > 1 ? best.separator : NO_SEPARATOR
}

/** CSV and its kin. */
export const readDelimited = (whole: string, file: string, naming: Naming): Sheet => {
  const [declaration = "", declared] = /^"?sep=(.)"?[,;\t ]*\n/i.exec(whole) ?? []
  const text = whole.slice(declaration.length)
  const separator = declared ?? separatorOf(text, naming)
  const lines = parse(text, separator, declared ? 2 : 1)
  if (lines.length > 2 * MAX_ROWS) throw tooManyRows({ file })
  const broken = lines.find(({ hasBadQuotes }) => hasBadQuotes)
  if (broken) {
    throw problem(
      { file, ...broken },
      "a cell starts with a quotation mark, and does not end with one.",
      'Put the whole cell in quotation marks, and double each one inside it: "a 27"" screen".',
    )
  }
  return { file, lines, separator: separator === NO_SEPARATOR ? undefined : separator }
}
