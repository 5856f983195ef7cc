import { nearest } from "../../domain/Suggestion.js"
import { isFilled, type Line } from "./Sheet.js"

/** How many lines that are not empty may stand above the header. */
export const MAX_TITLE_LINES = 100

const keyOf = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "")

/** Gives the input that a header stands for: "First Name" and `first_name` are both `firstName`. */
export const namer = (names: ReadonlyArray<string>): ((header: string) => string | undefined) => {
  const byKey = new Map(names.map((name) => [keyOf(name), name]))
  return (header) => (names.includes(header) ? header : byKey.get(keyOf(header) || " "))
}

/** The header that was probably meant for an input: a slip of the pen, or the name with more, as in "Price (EUR)". */
export const nearMiss = (name: string, headers: ReadonlyArray<string>): string | undefined => {
  const key = keyOf(name)
  const keys = headers.map(keyOf)
  const slip = key.length > 3 ? nearest(key, keys) : undefined
  return headers.find((header, index) => keys[index] === slip || keyOf(header.replace(/[([].*/s, "")) === key)
}

export interface Header {
  readonly line: Line
  /** Among the lines. */
  readonly index: number
  /** How many inputs it names. */
  readonly matches: number
}

export const matchesIn = ({ cells }: Line, nameOf: ReturnType<typeof namer>): number =>
  new Set(cells.flatMap((cell) => (cell && nameOf(cell.text)) ?? [])).size

/** A title may be an input's name too, but stands alone on its line. */
const rank = ({ line, matches }: Header): number => matches * 2 + Number(line.cells.filter(isFilled).length > 1)

/** The first line that names the most inputs. */
export const findHeader = (lines: ReadonlyArray<Line>, names: ReadonlyArray<string>): Header | undefined => {
  const nameOf = namer(names)
  return lines
    .slice(0, MAX_TITLE_LINES + 1)
    .map((line, index) => ({ line, index, matches: matchesIn(line, nameOf) }))
    .filter(({ matches }) => matches > 0)
    .sort((a, b) => rank(b) - rank(a))[0]
}
