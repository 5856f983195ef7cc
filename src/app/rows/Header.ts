import { own } from "../../core/domain/Json.js"
import { nearest } from "../../core/domain/Suggestion.js"
import { words } from "../../core/domain/Text.js"
import { isFilled, type Line } from "./Sheet.js"

/** How many lines that are not empty may stand above the header. */
export const MAX_TITLE_LINES = 100

const keyOf = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "")

/** Which header each input is read from. */
export interface Naming {
  /** The inputs that a column may be for. */
  readonly names: ReadonlyArray<string>
  /** The headers that `--column` gives, by input. */
  readonly chosen: Readonly<Record<string, string>>
  /** The inputs that a header stands for: "First Name" and `first_name` are both `firstName`. */
  readonly inputsOf: (header: string) => ReadonlyArray<string>
}

export const namingOf = (names: ReadonlyArray<string>, chosen: Naming["chosen"] = {}): Naming => {
  const wanted = names.map((name) => {
    const header = own(chosen, name) ?? name
    return { name, header, key: keyOf(header) }
  })
  const inputsOf = (text: string): ReadonlyArray<string> => {
    const key = keyOf(text)
    const loose = wanted.filter((input) => input.key === key && (key !== "" || input.header === text))
    const exact = loose.filter(({ header }) => header === text)
    return (exact.length > 0 ? loose.filter((input) => exact.includes(input) || own(chosen, input.name)) : loose).map(
      ({ name }) => name,
    )
  }
  return { names, chosen, inputsOf }
}

/** By input, the indexes of the headers that stand for it. `--column` tells "Price ($)" from "Price (€)". */
export const columnsFor = (
  headers: ReadonlyArray<string>,
  { inputsOf, chosen }: Naming,
): ReadonlyMap<string, ReadonlyArray<number>> => {
  const byInput = new Map<string, ReadonlyArray<number>>()
  for (const [index, header] of headers.entries())
    for (const name of inputsOf(header)) byInput.set(name, [...(byInput.get(name) ?? []), index])
  for (const [name, indexes] of byInput) {
    const exact = indexes.filter((index) => headers[index] === own(chosen, name))
    if (exact.length > 0) byInput.set(name, exact)
  }
  return byInput
}

const wordsOf = (text: string): ReadonlyArray<string> =>
  words(text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " "))
    .map(keyOf)
    .filter((word) => word !== "")

/** "ref" for "reference", and "qty" or "nr" for "quantity" and "number". */
const abbreviates = (short: string, long: string): boolean => {
  if (long.startsWith(short)) return short.length > 2
  const isSkeleton = /^.[^aeiou\d]+$/.test(short) && (short.length > 2 || short.at(-1) === long.at(-1))
  return isSkeleton && new RegExp(`^${[...short].join(".*?")}`).test(long)
}

/** Longer words are no names, and need not be compared letter by letter. */
const MAX_WORD_LENGTH = 30

const areAlike = (a: string, b: string): boolean =>
  a === b || (Math.max(a.length, b.length) <= MAX_WORD_LENGTH && (abbreviates(a, b) || abbreviates(b, a)))

const isWithin = (some: ReadonlyArray<string>, all: ReadonlyArray<string>): boolean =>
  some.length > 0 && some.every((word) => all.some((other) => areAlike(word, other)))

/** The header that may be meant for an input: a slip of the pen, an abbreviation, or its name with more or fewer words. */
export const nearMiss = (name: string, headers: ReadonlyArray<string>): string | undefined => {
  const [key, parts] = [keyOf(name), wordsOf(name)]
  const slip = key.length > 3 ? nearest(key, headers.map(keyOf)) : undefined
  return (
    headers.find((header) => keyOf(header) === slip) ??
    headers.find((header) => isWithin(parts, wordsOf(header)) || keyOf(header.replace(/[([].*/s, "")) === key) ??
    headers.find((header) => isWithin(wordsOf(header.replace(/[([].*/s, "")), parts))
  )
}

export interface Header {
  readonly line: Line
  /** Among the lines. */
  readonly index: number
  /** How many inputs it names. */
  readonly matches: number
}

export const matchesIn = ({ cells }: Line, { inputsOf }: Naming): number =>
  new Set(cells.flatMap((cell) => (cell ? inputsOf(cell.text) : []))).size

/** A title may be an input's name too, but stands alone on its line. */
const rank = ({ line, matches }: Header): number => matches * 2 + Number(line.cells.filter(isFilled).length > 1)

/** The first line that names the most inputs. */
export const findHeader = (lines: ReadonlyArray<Line>, naming: Naming): Header | undefined =>
  lines
    .slice(0, MAX_TITLE_LINES + 1)
    .map((line, index) => ({ line, index, matches: matchesIn(line, naming) }))
    .filter(({ matches }) => matches > 0)
    .sort((a, b) => rank(b) - rank(a))[0]
