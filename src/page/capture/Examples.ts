import type { Target } from "../../core/domain/Target.js"
import { collapse, hasWords } from "../../core/domain/Text.js"
import { CLUES } from "../query/Clues.js"
import { CONTROL, closest } from "../query/Dom.js"
import { query } from "../query/Query.js"
import { restOfRow } from "../query/RowParts.js"
import type { Scan } from "../query/Scan.js"
import { fieldOf } from "./Controls.js"
import { examples } from "./Link.js"
import type { View } from "./Protocol.js"
import { alikesOf, isMarkedAsRow, pathTo, rowsAround, targetOfRows } from "./Selectors.js"

/* The row that an input's example names, which is another one with another input. */

export type Examples = ReadonlyArray<{ readonly name: string; readonly example: string }>

/** Those that were given beforehand. */
export const EXAMPLES: Examples = Object.entries(examples)
  .map(([name, example]) => ({ name, example: collapse(example) }))
  .filter(({ example }) => example !== "")

export const later: { -readonly [Key in "named" | "typed"]: View[Key] } = { named: [], typed: [] }

/** Of all the inputs so far. */
export const exampleTexts = (): ReadonlyArray<string> => [...Object.values(examples), ...later.named]

export const holdsExample = (text: string, among: Examples): boolean =>
  among.some(({ example }) => hasWords(text, example))

const FURNITURE = "header, nav, footer, [role=banner], [role=navigation], [role=contentinfo]"
const RESULT_CLASS = /(^|[-_])(result|hit)$/i
const MOST_COMPARED = 30

/** Whether this page is the answer to a search for a text. */
const wasSearchedFor = (text: string): boolean =>
  [
    ...new URLSearchParams(location.search).values(),
    ...[...document.querySelectorAll("input")].map(({ value }) => value),
  ]
    .map(collapse)
    .includes(text)

const othersOf = (scan: Scan, row: Element): ReadonlyArray<Element> =>
  alikesOf(scan, row)
    .filter((other) => other !== row)
    .slice(0, MOST_COMPARED)

const hasTwin = (scan: Scan, element: Element, row: Element): boolean => {
  const look = element.matches(CONTROL) ? CLUES.name : CLUES.kind
  const isTwin = (other: Element): boolean =>
    other.localName === element.localName && look(scan, other) === look(scan, element)
  return othersOf(scan, row).some((other) => [other, ...scan.inside(other)].some(isTwin))
}

/** Whether a row tells the element from look-alikes: today's, or those that a list of records may have tomorrow. */
const tellsApart = (scan: Scan, element: Element, row: Element, among: Examples): boolean => {
  if (holdsExample(scan.text(element), among) || hasTwin(scan, element, row)) return true
  const isOneOfAKind = fieldOf(element) && /^\D+$/.test(element.id) && !holdsExample(element.id, among)
  const isRecord = isMarkedAsRow(row) || othersOf(scan, row).some((other) => other.classList[0] === row.classList[0])
  return isRecord && !isOneOfAKind && !closest(row, FURNITURE)
}

/** By one of its texts, by a part of one, or as the result of a search for the example. */
export function* rowsOfExamples(scan: Scan, element: Element, among: Examples): Generator<readonly [Element, Target]> {
  if (among.length === 0) return
  const rows = rowsAround(scan, element)
    .filter((row, index) => isMarkedAsRow(row) || (index < 2 && row.classList.length > 0))
    .slice(0, 2)
    .filter((row) => tellsApart(scan, element, row, among))
  for (const row of rows) {
    for (const { example } of among)
      if ([...scan.pieces(row), ...restOfRow(scan, row)].includes(example))
        yield [row, { ...targetOfRows(scan, row), has: { text: example } }]
  }
  for (const row of rows) {
    for (const { example } of among) {
      // A short one, such as a quantity, is a part of many texts by chance.
      if (example.length < 3) continue
      const isNamed = hasWords(scan.text(row), example)
      const isResult = isNamed ? isMarkedAsRow(row) : [...row.classList].some((name) => RESULT_CLASS.test(name))
      if (isResult && wasSearchedFor(example)) {
        const each = targetOfRows(scan, row)
        const isFirst = query(scan, each)[0] === row
        const matches = isFirst || !scan.text(row).includes(example) ? each : { ...each, hasText: example }
        yield [row, { ...matches, nth: query(scan, matches).indexOf(row) }]
      } else if (isNamed) yield [row, { ...targetOfRows(scan, row), hasText: example }]
    }
  }
}

/** Whether an element's words are its row's own, as a title is, and not what it does, as "Pay" is. */
export const speaksOfRow = (scan: Scan, element: Element, row: Element, isResult: boolean): boolean => {
  const place = { css: pathTo(element, row) }
  const texts = [row, ...othersOf(scan, row)].flatMap((each) => query(scan, place, each)).map(scan.text)
  if (scan.text(element) === "" || new Set(texts).size < texts.length) return false
  const isButton = scan.role(element) === "button"
  const isTitle =
    scan.pieces(element).includes(scan.pieces(row).find((text) => /\p{L}/u.test(text)) ?? "") ||
    element.matches(":is(h1, h2, h3, h4, h5, h6, dt) *")
  // Two rows may differ by their state alone: Pay in one, Refund in the other.
  return (isResult && isTitle) || (!isButton && texts.length > (isResult ? 1 : 2))
}
