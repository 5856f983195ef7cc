import { partsOf, type Target } from "../../core/domain/Target.js"
import { CLUES } from "./Clues.js"
import { lineOf } from "./Dom.js"
import type { Scan } from "./Scan.js"

/* Which of a row's texts says which row it is. Only recording asks this; a Run compares what was chosen. */

const MAX_TEXT_LENGTH = 120
const MAX_CANDIDATES = 30

const USELESS = 0
/** A status or a badge, which will be in another row tomorrow. */
export const PASSING = 1
const PLAIN = 2
const TITLE = 3
const AUTHORS = 4

/** A row's number, a price, a size or a time. */
const FIGURE =
  /^[#(]?\d{1,3}[.)]?$|^\D{0,3}\p{Sc}[\d\s.,-]+$|^[\d\s.,-]+(\p{Sc}|%|[kmg]i?b|eur|usd|gbp|chf)$|^[\d\s,.]*[.,]\d\d$|\bago$|^\d\d?:\d\d/iu
const STATUS =
  /^(\d{1,3} \p{L}+( \p{L}+)?|new|sale|hot|best ?seller|featured|open|closed|(un)?paid|(over)?due|pending|draft|sent|(in)?active|done|failed|shipped|delivered|cancell?ed|(un)?read|(en|dis)abled|(on|off)line|(in|out of) stock|sold out|yes|no|today|yesterday)$/iu
const STATUS_MARK = /\b(status(es)?|(state|badge|chip|pill|ribbon|tag|count|counter)s?|updated|modified)\b/i
const TITLE_MARK = /name|title|subject|\b(id|sku|number|no|ref|reference|e-?mail)\b/i

/** `orderStatus` and `order_status` are two words. */
const spaced = (marks: string): string => marks.replace(/(?<=[a-z])(?=[A-Z\d])|_/g, " ")

const isNamedBy = (target: Target, text: string): boolean =>
  partsOf(target).some(
    ({ hasText, text: whole, name, css = "", xpath = "" }) =>
      (hasText !== undefined && text.includes(hasText)) ||
      [whole, name].includes(text) ||
      [`"${text}"`, `'${text}'`].some((quoted) => `${css}${xpath}`.includes(quoted)),
  )

export const worthOf = (scan: Scan, text: string, box: Element | undefined, target: Target): number => {
  if (text.length > MAX_TEXT_LENGTH || !/[\p{L}\p{N}]/u.test(text)) return USELESS
  if (isNamedBy(target, text)) return AUTHORS
  if (FIGURE.test(text)) return USELESS
  const holder = box && scan.inside(box).findLast((element) => scan.pieces(element).includes(text))
  const line = holder && box ? lineOf(holder).slice(0, lineOf(holder).indexOf(box)) : []
  if (line.some(scan.concealed)) return USELESS
  const marks = [
    holder && CLUES.column(scan, holder),
    ...line.slice(0, 2).map((element) => element.getAttribute("class")),
  ].join(" ")
  if (STATUS.test(text) || STATUS_MARK.test(spaced(marks))) return PASSING
  return TITLE_MARK.test(marks) ||
    line.some((element) => element.matches("h1, h2, h3, h4, h5, h6, th, legend, [role=heading], [role=rowheader]"))
    ? TITLE
    : PLAIN
}

/** One text that no other row has, or else as few as will do together. */
export const distinguishing = (
  own: ReadonlyArray<string>,
  others: ReadonlyArray<ReadonlyArray<string>>,
  worth: (text: string) => number,
): ReadonlyArray<string> | undefined => {
  const rivalsFor = (texts: ReadonlyArray<string>): number =>
    others.filter((other) => texts.every((text) => other.includes(text))).length
  const ranked = own
    .slice(0, MAX_CANDIDATES)
    .map((text, column) => ({ text, column, worth: worth(text) }))
    .filter((candidate) => candidate.worth > USELESS)
    .sort((a, b) => b.worth - a.worth)
  // A column in which no two rows agree is a name or a key. One that only happens to differ here may be a status.
  const isKey = (column: number): boolean =>
    new Set(others.map((other, row) => other[column] ?? row)).size === others.length
  const key = ranked.find(
    (each) => rivalsFor([each.text]) === 0 && (each.worth >= TITLE || (each.worth === PLAIN && isKey(each.column))),
  )
  if (key) return [key.text]
  const chosen: Array<string> = []
  for (const { text } of ranked) {
    if (others.length === 0 || rivalsFor([...chosen, text]) < rivalsFor(chosen)) chosen.push(text)
    if (chosen.length > 0 && rivalsFor(chosen) === 0) return chosen
  }
  return undefined
}
