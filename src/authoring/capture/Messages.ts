import type { Target } from "../../core/domain/Target.js"
import { collapse } from "../../core/domain/Text.js"
import type { Sign } from "../../page/capture/Protocol.js"
import { wholeWords } from "./RowWording.js"

/* A message without today's data. All its other words count: "The customer" begins a refusal too. */

const GAP = "…"

const QUOTATION = /“.*?”|„.*?“|«.*?»|".*?"/u

/** A word with a figure in it, a date or a time. A zero is what "0 results" and "Results (0)" mean. */
const FIGURE = /(?<!\S)(?!\p{P}*0\p{P}*(?!\S))\S*\d\S*(?: \S+ \d{4}\b\S*| [AP]M\b)?/u

const trimmed = (stretch: string): string =>
  /\d/.test(stretch) ? stretch.replace(/^\s+|[\s([]+$/g, "") : stretch.replace(/^[^\p{L}]+|[^\p{L}\p{M}.!]+$/gu, "")

/** The words of a message that will be the same in another Run, with a gap for each thing that will not. */
export const lastingWords = (text: string, values: ReadonlyArray<string>): string => {
  const stretches = [QUOTATION, wholeWords(values.map(collapse).filter(Boolean)), FIGURE].reduce(
    (parts, changing) => parts.flatMap((part) => part.split(changing)),
    [text],
  )
  return stretches.length === 1 ? text : stretches.map(trimmed).filter(Boolean).join(` ${GAP} `)
}

export const stretchesOf = (words: string): ReadonlyArray<string> => words.split(GAP).map(collapse).filter(Boolean)

/** A message of this kind that has each of these stretches of its text. */
export const messageWith = ({ text, tag, box }: Sign, stretches: ReadonlyArray<string>): Target => {
  // "10 results" holds "0 results" too.
  const figure = stretches
    .flatMap((stretch) => /^\d+[.,!]?(?= |$)/.exec(stretch) ?? [])
    .find((start) => ` ${text} `.includes(` ${start} `))
  const xpath = `//${tag}[contains(concat(" ", normalize-space(), " "), " ${figure} ")]`
  const holding = ([hasText, ...more]: ReadonlyArray<string>): Target => ({
    hasText,
    ...(more.length > 0 && { has: { xpath: ".", ...holding(more) } }),
  })
  return { ...(figure ? { xpath } : (box ?? { css: tag })), ...holding(stretches) }
}
