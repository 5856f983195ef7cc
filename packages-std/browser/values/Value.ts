import { Diagnostic, type Json } from "browserflow"
import { type Cell, collapse, quote, scrubbedIn } from "browserflow/pack"
import type { Field } from "../Field.js"
import { asDate, asMoney, asNumber, asUrl, type Page, type Parser, valueIn } from "./Cell.js"
import { Unreadable } from "./Digits.js"
import { matchOf } from "./Pattern.js"

const PARSERS: Readonly<Record<string, Parser>> = { number: asNumber, money: asMoney, date: asDate, url: asUrl }

/** The types in which a secret's placeholder stays in sight. */
const KEPT_WHOLE: ReadonlySet<string> = new Set(["text", "raw", "url"])

const invalid = (message: string, hint?: string): Diagnostic =>
  new Diagnostic({ code: "tool.browser.extract_invalid", message, hint })

/** Turns what was read from an element into the field's type. `name` says which value it is, for a message. */
export const toValue = (cell: Cell, field: Field, page: Page, name: string): Json => {
  if (typeof cell === "object" && cell !== null)
    return cell
      .map((match, index) => toValue(match, field, page, `match ${index + 1} of ${name}`))
      .filter((value) => value !== null)
  const { type = "text", pattern } = field
  const whole = type === "raw" ? (cell ?? "") : collapse(cell ?? "")
  const scrubbed = scrubbedIn(whole)
  if (scrubbed !== undefined && (pattern !== undefined || !KEPT_WHOLE.has(type))) {
    throw invalid(
      `${name} is ${quote(whole)}, where ${scrubbed} stands for what was scrubbed, so it cannot be parsed or cut.`,
      "Narrow the target. If the text holds the secret only by chance, choose a less guessable one.",
    )
  }
  try {
    return valueIn(cell, field, page, { name, parse: PARSERS[type], match: matchOf })
  } catch (error) {
    throw error instanceof Unreadable ? invalid(error.message, error.hint) : error
  }
}
