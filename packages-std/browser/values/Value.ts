import { Diagnostic, type Json, type ReadOutcome } from "browserflow"
import { collapse, quote, scrubbedIn } from "browserflow/pack"
import type { Field } from "../Field.js"
import { parseDate } from "./Date.js"
import { Unreadable } from "./Digits.js"
import { parseMoney } from "./Money.js"
import { parseNumber } from "./Numeral.js"
import { matchOf } from "./Pattern.js"

/** No figure or date is longer, and the parsers need not be quick on a whole page of text. */
const MAX_TYPED_LENGTH = 2000

/** The types in which a secret's placeholder stays in sight. */
const KEPT_WHOLE: ReadonlySet<string> = new Set(["text", "raw", "url"])

type Page = Pick<ReadOutcome, "language" | "base" | "currencies">

const invalid = (message: string, hint?: string): Diagnostic =>
  new Diagnostic({ code: "tool.browser.extract_invalid", message, hint })

const parseUrl = (text: string, { attribute }: Field, base: string): string => {
  // A link's words would resolve too, to an address that does not exist.
  if (attribute === undefined && !/^(https?:\/\/|www\.|\/)\S*$/i.test(text)) {
    throw new Unreadable("it is not an address", "For where a link leads, add attribute: href.")
  }
  const address = attribute === undefined ? text.replace(/^www\./i, "https://$&") : text
  const url = text !== "" && URL.canParse(address, base) ? new URL(address, base) : undefined
  if (!url || !/^(https?|mailto|tel):$/.test(url.protocol)) throw new Unreadable("it is not a web address")
  return url.href
}

const parse = (text: string, field: Field, page: Page): Json => {
  const language = { locale: field.locale, page: page.language }
  if (field.type === "url") return parseUrl(text, field, page.base)
  if (text.length > MAX_TYPED_LENGTH)
    throw new Unreadable(`it is longer than ${MAX_TYPED_LENGTH} characters`, "Narrow the target, or add a pattern.")
  if (field.type === "money") return { ...parseMoney(text, language, page.currencies) }
  return field.type === "date" ? parseDate(text, language) : parseNumber(text, language)
}

/** Turns what was read from an element into the field's type. `name` says which value it is, for a message. */
export const toValue = (cell: string | null, field: Field, page: Page, name: string): Json => {
  const { type = "text", pattern, optional } = field
  if (cell === null) {
    if (optional) return null
    throw invalid(`the element of ${name} has no attribute "${field.attribute}".`)
  }
  const whole = type === "raw" ? cell : collapse(cell)
  const scrubbed = scrubbedIn(whole)
  if (scrubbed !== undefined && (pattern !== undefined || !KEPT_WHOLE.has(type))) {
    throw invalid(
      `${name} is ${quote(whole)}, where ${scrubbed} stands for what was scrubbed, so it cannot be parsed or cut.`,
      "Narrow the target. If the text holds the secret only by chance, choose a less guessable one.",
    )
  }
  const match = pattern === undefined ? [whole] : matchOf(pattern, whole)
  const taken = match?.[match.length > 1 ? 1 : 0]
  if (taken === undefined) {
    if (optional) return null
    throw invalid(`${name} is ${quote(whole)}, which does not match the pattern ${pattern}.`)
  }
  if (type === "raw") return taken
  const text = taken.trim()
  if (type === "text") return text
  if (optional && /^[-–—]?$/.test(text)) return null
  try {
    return parse(text, field, page)
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error
    throw invalid(
      `${name} is ${quote(text)}, which cannot be read as ${type === "money" ? "" : "a "}${type}: ${error.message}.`,
      error.hint,
    )
  }
}
