import type { Json, ReadOutcome } from "browserflow"
import { collapse, quote } from "browserflow/pack"
import type { Field } from "../Field.js"
import { parseDate } from "./Date.js"
import { type Language, Unreadable } from "./Digits.js"
import { parseMoney } from "./Money.js"
import { parseNumber } from "./Numeral.js"

/* From what an element says to a field's value. Exported scripts get this too, so it does without Effect. */

/** No figure or date is longer, and the parsers need not be quick on a whole page of text. */
const MAX_TYPED_LENGTH = 2000

export type Page = Pick<ReadOutcome, "language" | "base" | "currencies">
export type Parser = (text: string, field: Field, page: Page) => Json
export type Matcher = (pattern: string, text: string) => ReadonlyArray<string | undefined> | null

export const exec: Matcher = (pattern, text) => new RegExp(pattern, /\\p\{/i.test(pattern) ? "u" : "").exec(text)

const short = (text: string): string => {
  if (text.length <= MAX_TYPED_LENGTH) return text
  throw new Unreadable(`it is longer than ${MAX_TYPED_LENGTH} characters`, "Narrow the target, or add a pattern.")
}

const languageOf = ({ locale }: Field, { language }: Page): Language => ({ locale, page: language })

export const asNumber: Parser = (text, field, page) => parseNumber(short(text), languageOf(field, page))

export const asDate: Parser = (text, field, page) => parseDate(short(text), languageOf(field, page))

export const asMoney: Parser = (text, field, page) => ({
  ...parseMoney(short(text), languageOf(field, page), page.currencies),
})

export const asUrl: Parser = (text, { attribute }, { base }) => {
  // A link's words would resolve too, to an address that does not exist.
  if (attribute === undefined && !/^(https?:\/\/|www\.|\/)\S*$/i.test(text)) {
    throw new Unreadable("it is not an address", "For where a link leads, add attribute: href.")
  }
  const address = attribute === undefined ? text.replace(/^www\./i, "https://$&") : text
  const url = text !== "" && URL.canParse(address, base) ? new URL(address, base) : undefined
  if (!url || !/^(https?|mailto|tel):$/.test(url.protocol)) throw new Unreadable("it is not a web address")
  return url.href
}

interface Means {
  /** Which value it is, for a message. */
  readonly name: string
  /** For a type other than text. */
  readonly parse?: Parser | undefined
  readonly match?: Matcher
}

/** Throws `Unreadable`, with a whole sentence. */
export const valueIn = (cell: string | null, field: Field, page: Page, { name, parse, match = exec }: Means): Json => {
  const { type = "text", pattern, optional } = field
  if (cell === null) {
    if (optional) return null
    throw new Unreadable(`the element of ${name} has no attribute "${field.attribute}".`)
  }
  const whole = type === "raw" ? cell : collapse(cell)
  const groups = pattern === undefined ? [whole] : match(pattern, whole)
  const taken = groups?.[groups.length > 1 ? 1 : 0]
  if (taken === undefined) {
    if (optional) return null
    throw new Unreadable(`${name} is ${quote(whole)}, which does not match the pattern ${pattern}.`)
  }
  const text = type === "raw" ? taken : taken.trim()
  if (!parse) return text
  const isBlank = /^[-–—]?$/.test(text)
  if (optional && isBlank) return null
  try {
    return parse(text, field, page)
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error
    throw new Unreadable(
      `${name} is ${quote(text)}, which cannot be read as ${type === "money" ? "" : "a "}${type}: ${error.message}.`,
      isBlank ? "If it may be blank, mark it optional: true, and it is null." : error.hint,
    )
  }
}
