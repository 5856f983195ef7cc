import type { NetMessage } from "../../../core/capability/Net.js"
import { CHANGE_COLUMN } from "../../../core/domain/Changes.js"
import { own } from "../../../core/domain/Json.js"
import { showPairs, showValue } from "../../../core/domain/Shown.js"
import { clip, plural } from "../../../core/domain/Text.js"

/* A message as plain text, which each channel puts into its own form and cuts to its own size. */

const MAX_ROWS = 2000
const MAX_COLUMNS = 30
const MAX_CELL = 500
const MAX_TEXT = 500_000
/** A wider grid would wrap, and be harder to read than a line for each row. */
const MAX_GRID_WIDTH = 72

export interface Content {
  /** One line. */
  readonly title: string
  readonly text: string
  readonly columns: ReadonlyArray<string>
  /** Each cell is one line. */
  readonly rows: ReadonlyArray<ReadonlyArray<string>>
  /** How many rows the table has in all. */
  readonly total: number
  /** Lines for the end, which say what is missing. */
  readonly notes: ReadonlyArray<string>
  readonly isShortened: boolean
}

/** Without control characters, and those that turn the direction of the text after them. */
const plain = (text: string): string =>
  text
    .toWellFormed()
    .replace(/\r\n?|[\v\f\x85\u2028\u2029]/g, "\n")
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "")
    .trim()

/** It never leaves half a character. */
export const shorten = (text: string, length = 80): string => clip(text, length).replace(/\ufffd…$/, "…")

const oneLine = (text: string): string => plain(text).replace(/\s+/g, " ")

export const contentOf = (message: NetMessage, notAttached: ReadonlyArray<string>): Content => {
  const { table = [] } = message
  const first = table.slice(0, MAX_ROWS)
  const fields = message.columns ?? [...new Set(first.flatMap((row) => Object.keys(row)))]
  const shown = fields.slice(0, MAX_COLUMNS)
  const cells = first.map((row) => shown.map((field) => oneLine(showValue(own(row, field)))))
  const text = plain(message.text)
  const notes = [
    fields.length > shown.length && `… and ${plural(fields.length - shown.length, "more column")}`,
    notAttached.length > 0 && shorten(`Not attached: ${notAttached.join(", ")}`, 300),
  ]
  return {
    title: oneLine(message.title),
    text: shorten(text, MAX_TEXT),
    columns: shown.map((field) => shorten(oneLine(field))),
    rows: cells.map((row) => row.map((cell) => shorten(cell, MAX_CELL))),
    total: table.length,
    notes: notes.filter((note) => note !== false),
    isShortened:
      text.length > MAX_TEXT || fields.length > shown.length || cells.flat().some((cell) => cell.length > MAX_CELL),
  }
}

/** The greatest number up to `most` that passes, or 0. */
const greatest = (most: number, passes: (count: number) => boolean): number => {
  if (passes(most)) return most
  let [low, high] = [0, most]
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2)
    if (passes(middle)) low = middle
    else high = middle
  }
  return low
}

/** As much as fits a channel, in its form. Rows go first, from the end, and then the end of the text. */
export const fit = <Form>(
  content: Content,
  formOf: (content: Content) => Form,
  fits: (form: Form) => boolean,
): { readonly form: Form; readonly isShortened: boolean } => {
  const { text, rows, total, notes } = content
  const cut = (count: number, length: number): Form => {
    const more = count < total ? [`… and ${plural(total - count, "more row")}`] : []
    return formOf({
      ...content,
      text: shorten(text, length || 1),
      rows: rows.slice(0, count),
      notes: [...more, ...notes],
    })
  }
  const count = greatest(rows.length, (count) => fits(cut(count, text.length)))
  const length = greatest(text.length, (length) => fits(cut(count, length)))
  return { form: cut(count, length), isShortened: content.isShortened || count < total || length < text.length }
}

/** Those that are not empty, with a blank line between. */
export const paragraphs = (...parts: ReadonlyArray<string>): string => parts.filter(Boolean).join("\n\n")

/** The table with a line for each row, which a row of `changeTable` begins with what became of it. */
export const linesOf = ({ columns, rows }: Content): string => {
  const skipped = columns[0] === CHANGE_COLUMN ? 1 : 0
  const lineOf = (row: ReadonlyArray<string>): string => {
    const pairs = row.map((cell, index) => [columns[index] ?? "", cell] as const)
    return `• ${[...row.slice(0, skipped), showPairs(pairs.slice(skipped))].join(" – ")}`
  }
  return rows.map(lineOf).join("\n")
}

/** The table for a fixed-width font. */
export const gridOf = (content: Content): string => {
  const lines = [content.columns, ...content.rows]
  const widths = content.columns.map((_, index) => Math.max(...lines.map((cells) => cells[index]?.length ?? 0)))
  const grid = lines.map((cells) => cells.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join("  "))
  const isNarrow = content.rows.length > 0 && grid.every(({ length }) => length <= MAX_GRID_WIDTH)
  return isNarrow ? grid.map((line) => line.trimEnd()).join("\n") : linesOf(content)
}

/** All but the title. */
export const bodyOf = (content: Content): string => paragraphs(content.text, linesOf(content), content.notes.join("\n"))

/** A space without width, which a reader does not see and a parser stops at. */
export const GAP = "\u200b"

/** Breaks up `@everyone`, `<@U123>` and `<!channel>`. A mail address stays whole. */
export const withoutMentions = (text: string): string => text.replace(/(?<![a-z\d])@(?=\S)|<(?=[!#@])/gi, `$&${GAP}`)
