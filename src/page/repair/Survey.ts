import type { Row } from "../../core/domain/Locator.js"
import { hasWords, loosen } from "../../core/domain/Text.js"
import { addressOf } from "../query/Addresses.js"
import { readCell } from "../query/Cell.js"
import { CLUES } from "../query/Clues.js"
import { contains, parentOf } from "../query/Dom.js"
import { query } from "../query/Query.js"
import { resolve } from "../query/Resolve.js"
import { Neighbourhood } from "../query/Rows.js"
import type { Scan } from "../query/Scan.js"
import { formOf, isFirstRow, placeOf, rowOf, submitterOf } from "./Places.js"
import type { Candidate, Facts, Question } from "./Protocol.js"
import { Rewriter } from "./Rewrites.js"

/* Says what is on the page. Which of it is the element that was meant, the process decides. */

const MAX_CANDIDATES = 20_000
const MAX_TEXT_LENGTH = 2000
const MOST_BESIDE = 6

const TEXT_FIELD =
  "input:not([type=submit], [type=button], [type=reset], [type=image], [type=checkbox], [type=radio], [type=file]), textarea, [contenteditable]:not([contenteditable=false])"
const TOGGLE = "[type=checkbox], [type=radio], [aria-checked], [aria-pressed]"
const CONTROL = "a, button, input, select, textarea, summary, [onclick], [tabindex], [draggable=true], [role]"

/** The only elements that some ops can be done to. */
export const ABLE: Readonly<Record<string, string>> = {
  fill: TEXT_FIELD,
  type: TEXT_FIELD,
  select: "select",
  check: TOGGLE,
  upload: "[type=file], button, [role=button]",
  frame: "iframe, frame",
}

const elements: Array<Element> = []
const ids = new Map<Element, number>()

export const idOf = (element: Element): number => {
  if (!ids.has(element)) ids.set(element, elements.push(element) - 1)
  return ids.get(element) ?? -1
}

export const elementOf = (id: number): Element | undefined => (elements[id]?.isConnected ? elements[id] : undefined)

/** One text, or a figure whose sign and cents have elements of their own. */
const isValue = (scan: Scan, element: Element): boolean => {
  const { length } = scan.pieces(element)
  return length === 1 || (length > 1 && length <= 4 && !/\p{L}{4}/u.test(scan.text(element)))
}

const isAble = (scan: Scan, element: Element, { use, reads }: Question): boolean => {
  if (use === "none") return false
  const able = ABLE[use]
  const isBehindLabel = use === "check" && element instanceof HTMLInputElement && scan.labels(element).length > 0
  if (able) return element.matches(able) && (scan.visible(element) || isBehindLabel || element.matches("[type=file]"))
  if (element.matches("html, body, option, svg *") || !scan.visible(element)) return false
  if (use === "rows") return isFirstRow(scan, element)
  if (reads?.attribute !== undefined) return readCell(scan, element, reads) !== null
  if (reads) return element.matches("input, select, textarea") || isValue(scan, element)
  if (element.matches(CONTROL) || /^(drop|drag|scroll|waitFor)$/.test(use)) return true
  return !element.closest("a, button, label") && element.childElementCount === 0 && isValue(scan, element)
}

const factsOf = (scan: Scan, element: Element, { reads }: Question): Facts => {
  const needsCaption = reads !== undefined || element.matches(`${TEXT_FIELD}, select`)
  const facts = Object.entries(CLUES).flatMap(([by, clueOf]) => {
    const isSkipped = by === "path" || (!needsCaption && (by === "caption" || by === "column"))
    const value = isSkipped ? undefined : clueOf(scan, element)
    return value && value.length <= MAX_TEXT_LENGTH ? [[by, value]] : []
  })
  return Object.fromEntries(facts)
}

const identityOf = (scan: Scan, element: Element, { reads }: Question): Candidate["identity"] => {
  if (!reads) return (element.matches("a:not([onclick], [href^='#'], tr a)") && addressOf(element)) || idOf(element)
  const parent = parentOf(element)
  const isWrapped =
    parent && isValue(scan, parent) && readCell(scan, parent, reads)?.trim() === readCell(scan, element, reads)?.trim()
  return isWrapped ? identityOf(scan, parent, { use: "extract", reads }) : idOf(element)
}

/** In a row or a card, only its own texts count: the page around the last Delete also has the row that lost its own. */
const rowTest = (scan: Scan, pool: ReadonlyArray<Element>, row: Row): ((element: Element) => boolean) => {
  const lookOf = (element: Element): string => `${scan.name(element)} ${element.localName} ${element.classList[0]}`
  const groups = new Map(
    [...Map.groupBy(pool, lookOf)].map(([look, alikes]) => [look, new Neighbourhood(scan, alikes)]),
  )
  return (element) => {
    const box = row.heading ? undefined : rowOf(scan, element)
    if (!box) return groups.get(lookOf(element))?.isIn(element, { ...row, depth: row.depth ?? 1 }) ?? false
    const around = scan.pieces(box).map(loosen)
    return row.texts.every((text) => around.includes(loosen(text)) || hasWords(scan.name(element), text))
  }
}

/** `matches` are candidates whatever they are, since the old locators find them. */
export const survey = (scan: Scan, question: Question, matches: ReadonlyArray<number>): ReadonlyArray<Candidate> => {
  const { reads, row, scope, meant, each, fields, taken = [] } = question
  const [firstRow] = each ? query(scan, each) : []
  const pool = scan
    .inside(firstRow)
    .filter((element) => matches.includes(ids.get(element) ?? -1) || isAble(scan, element, question))
    .slice(0, MAX_CANDIDATES)
  const isInRow = row && rowTest(scan, pool, row)
  const scopes = scope && query(scan, scope)
  const rewriter = meant && new Rewriter(scan, question, meant)
  const submitter = submitterOf(scan, formOf(document.activeElement))
  const others = taken.flatMap((finder) => {
    if (firstRow) return "locators" in finder ? [] : query(scan, finder, firstRow)
    const found = resolve(scan, finder)
    return found.status === "found" ? found.element : []
  })
  return pool.flatMap((element): ReadonlyArray<Candidate> => {
    const rewrites = rewriter?.rewritesFor(element)
    if (rewrites?.length === 0) return []
    const box = rowOf(scan, element)
    const parent = parentOf(element)
    const own = scan.pieces(element)
    const found = fields?.filter((field) => query(scan, field, element).length === 1)
    return [
      {
        id: idOf(element),
        identity: identityOf(scan, element, question),
        parent: reads && parent ? idOf(parent) : undefined,
        tag: element.localName,
        role: scan.role(element),
        facts: factsOf(scan, element, question),
        cell: reads && readCell(scan, element, reads),
        beside: box
          ? scan
              .pieces(box)
              .slice(0, MOST_BESIDE)
              .filter((text) => !own.includes(text))
          : [],
        place: placeOf(scan, element),
        isInRow: isInRow?.(element),
        isInScope: scopes?.some((outer) => contains(outer, element)),
        isTaken: others.includes(element),
        submits: element === submitter,
        fit: found && found.length / Math.max(1, fields?.length ?? 1),
        rewrites,
      },
    ]
  })
}
