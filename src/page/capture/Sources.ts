import type { Target } from "../../core/domain/Target.js"
import { readCell } from "../query/Cell.js"
import { CLUES, captionOf } from "../query/Clues.js"
import { CELL } from "../query/Columns.js"
import { currenciesFor } from "../query/Currencies.js"
import { closest, contains, lineOf } from "../query/Dom.js"
import { columnIn, learnField } from "../query/Fields.js"
import { query, testIdOf } from "../query/Query.js"
import type { Scan } from "../query/Scan.js"
import { isSlugOf } from "../query/Slugs.js"
import { approach } from "./Approach.js"
import { listInRow } from "./InRow.js"
import type { Pointed, Said, Source } from "./Protocol.js"
import { alikesOf, codeTargets, pathTo, rowsAround, targetOfRows } from "./Selectors.js"

/* The ways to read what was pointed at: its text, its link, its icon's label, or an attribute. */

const MOST_ATTRIBUTES = 8
const NO_DATA = /^(class|style|role|tabindex|target|rel|width|height|d|viewBox|on\w+|aria-hidden)$/
const LABELS = ["alt", "aria-label", "title"]

/** A list's rows, and the one that the person has pointed into. */
export interface Rows {
  readonly all: ReadonlyArray<Element>
  readonly own: Element
}

export interface Way {
  readonly label: string
  readonly element: Element
  readonly attribute?: string | undefined
}

export const textOf = (element: Element): Way => ({ label: "Its text", element })

export const linkOf = (element: Element): Way => ({ label: "Its link", element, attribute: "href" })

/** What says in words what a picture shows: on it, just around it, or inside it. */
export const iconOf = (scan: Scan, element: Element): Way | undefined => {
  const label = "Its icon's label"
  const drawing = element.closest("svg") ?? element
  const around = lineOf(drawing)
    .slice(1, 3)
    .filter((box) => scan.text(box) === "" && contains(closest(element, CELL) ?? box, box))
  for (const each of [drawing, ...scan.inside(drawing).slice(0, 20), ...around]) {
    if (each.matches("svg title")) return { label, element: each }
    const attribute = LABELS.find((name) => each.getAttribute(name)?.trim())
    if (attribute && scan.visible(each) && scan.text(each) === "") return { label, element: each, attribute }
  }
  return undefined
}

const waysOf = (scan: Scan, element: Element): readonly [Way, ...ReadonlyArray<Way>] => {
  const link = closest(element, "a[href]") ?? element.querySelector("a[href]:only-child")
  const others = [link && linkOf(link), iconOf(scan, element)].flatMap((way) => way ?? [])
  const attributes = element
    .getAttributeNames()
    .filter((name) => !NO_DATA.test(name) && element.getAttribute(name))
    .filter((name) => !others.some((way) => way.element === element && way.attribute === name))
    .slice(0, MOST_ATTRIBUTES)
  return [
    textOf(element),
    ...others,
    ...attributes.map((attribute) => ({ label: `Attribute ${attribute}`, element, attribute })),
  ]
}

const saidBy = (scan: Scan, element: Element | undefined, attribute: string | undefined): Said => ({
  text: element ? readCell(scan, element, { attribute }) : null,
  figure: element ? readCell(scan, element, { attribute, figure: true }) : null,
})

/** A target that finds at most one element in each row, and this one in its own. */
const fieldTarget = (scan: Scan, { element, attribute }: Way, { all: rows, own: row }: Rows): Target => {
  const hidden = !scan.visible(element) || undefined
  const fits = (target: Target): boolean => {
    if (query(scan, target, row)[0] !== element) return false
    const found = rows.map((each) => query(scan, target, each).length)
    // What most rows lack is this row's own, as an id is.
    const isShared = found.filter(Boolean).length > 1 || rows.length === 1 || /^\w+\./.test(target.css ?? "")
    return found.every((count) => count <= 1) && isShared
  }
  const column = columnIn(scan, element, row)
  if (column?.cell === element) return column.target
  const within = column?.target
  const place = { css: pathTo(element, column?.cell ?? row), within, hidden }
  // `.paid` is a value where other rows have `.open` in its place. Where they have something else, it marks a badge.
  const isBadge = rows
    .flatMap((each) => query(scan, place, each))
    .some((other) => ![...other.classList].some((name) => isSlugOf(name, scan.text(other))))
  // An icon's class says what its label does.
  const isIcon = attribute !== undefined && LABELS.includes(attribute)
  const coded = [
    ...(isIcon ? [{ css: `${CSS.escape(element.localName)}[${attribute}]` }] : []),
    ...codeTargets(scan, element, attribute && !isIcon ? "" : (readCell(scan, element, { attribute }) ?? ""), true),
    ...(isBadge ? codeTargets(scan, element, "", true) : []),
  ]
  return coded.map((own) => ({ ...own, within, hidden })).find(fits) ?? place
}

/** For the element and those like it, by a class that they all have, or else by their box. */
const alikeTargets = (scan: Scan, element: Element, scope: Element | undefined): ReadonlyArray<Target> => {
  const tag = CSS.escape(element.localName)
  const alikes = alikesOf(scan, element)
  const [, ...classes] = (CLUES.kind(scan, element) ?? "").split(".")
  const shared = classes.filter(
    (name) => !isSlugOf(name, scan.text(element)) && alikes.every(({ classList }) => classList.contains(name)),
  )
  const testId = testIdOf(element)
  const box = element.parentElement
  const kind = box && box !== scope ? CLUES.kind(scan, box) : ":scope"
  return [
    ...(testId ? [{ testId }] : []),
    ...(shared.length > 0 ? [{ css: [tag, ...shared].join(".") }] : scope ? [{ css: `${kind} > ${tag}` }] : []),
  ]
}

const everyInRow = (scan: Scan, { element, attribute }: Way, { all, own }: Rows): Source["every"] => {
  const column = columnIn(scan, element, own)
  if (element === own || column?.cell === element) return undefined
  const target = alikeTargets(scan, element, column?.cell ?? own)
    .map((each) => ({ ...each, within: column?.target }))
    .find((each) => query(scan, each, own).includes(element) && all.some((row) => query(scan, each, row).length > 1))
  return (
    target && { target, cells: all.map((row) => query(scan, target, row).map((it) => saidBy(scan, it, attribute))) }
  )
}

const everyInPage = (scan: Scan, { element, attribute }: Way): Source["every"] => {
  const read = (matches: ReadonlyArray<Element>): ReadonlyArray<ReadonlyArray<Said>> => [
    matches.map((match) => saidBy(scan, match, attribute)),
  ]
  const alikes = alikesOf(scan, element)
  // While a row is being shown, what is in it is that row's alone.
  const inRow = listInRow(scan, alikes)
  if (inRow) return { target: inRow.target, inRow, cells: read(alikes) }
  const [row] = rowsAround(scan, element)
  const column = row && columnIn(scan, element, row)
  const each = row && targetOfRows(scan, row)
  const inEach = (): Target | undefined =>
    row && row !== element ? fieldTarget(scan, { label: "", element, attribute }, { all: [row], own: row }) : undefined
  const within = (target: Target | undefined): Target | undefined =>
    target ? { ...target, within: within(target.within) } : each
  const target = [...(column ? [] : alikeTargets(scan, element, undefined)), within(inEach())].find((candidate) => {
    const found = candidate ? query(scan, candidate) : []
    return found.length > 1 && found.includes(element)
  })
  return target && { target, cells: read(query(scan, target)) }
}

export const fieldSource = (scan: Scan, way: Way, rows: Rows): Source => {
  const { label, element, attribute } = way
  const target = element === rows.own ? undefined : fieldTarget(scan, way, rows)
  const found = rows.all.map((row) => (target ? query(scan, target, row)[0] : row))
  const proof = target && learnField(scan, rows.all, target, found.includes(undefined))
  return { label, attribute, target, proof, cells: found.map((each) => saidBy(scan, each, attribute)) }
}

const NAMED_BY_TAG: ReadonlyArray<readonly [string, string]> = [
  ["h1, h2, h3, h4, h5, h6, :is(h1, h2, h3, h4, h5, h6) *", "title"],
  ["time, [datetime]", "date"],
]

/** What an element might be called. Of its classes, the ones that only style it are mostly on many others too. */
const captionsOf = (scan: Scan, element: Element, row: Element | undefined): ReadonlyArray<string> => {
  const isOwn = (name: string): boolean => !row || row.getElementsByClassName(name).length <= 1
  const classes = [...element.classList].filter((name) => isOwn(name) && !isSlugOf(name, scan.text(element)))
  return [
    scan.labels(element)[0] && scan.text(element) !== "" ? scan.labels(element)[0] : undefined,
    element.matches("input, select, textarea") ? scan.labels(element)[0] : undefined,
    CLUES.column(scan, element),
    row ? undefined : captionOf(scan, element)?.text,
    element.getAttribute("itemprop"),
    testIdOf(element),
    ...classes.toSorted((a, b) => Number(/title|name/.test(b)) - Number(/title|name/.test(a))),
    row ? undefined : element.id,
    ...NAMED_BY_TAG.map(([selector, name]) => element.matches(selector) && name),
  ].flatMap((caption) => caption || [])
}

export const pointedOf = (scan: Scan, element: Element, sources: Pointed["sources"], rows?: Rows): Pointed => ({
  sources,
  row: rows ? rows.all.indexOf(rows.own) : 0,
  captions: captionsOf(scan, element, rows?.own),
  language: element.closest("[lang]")?.getAttribute("lang") ?? "",
  currencies: currenciesFor(scan, [element]),
  base: document.baseURI,
})

export const pointedAt = (scan: Scan, element: Element, rows: Rows | undefined): Pointed => {
  let scrolls: number | undefined
  const sourceOf = (way: Way): Source => {
    if (rows) return { ...fieldSource(scan, way, rows), every: everyInRow(scan, way, rows) }
    const { label, attribute } = way
    const on = approach(way.element, "extract", { attribute })
    // Only the first sighting is told how the page had to be scrolled.
    scrolls ??= on.scrolls
    const cells = [saidBy(scan, way.element, attribute)]
    return { label, attribute, on: { ...on, scrolls: scrolls ?? 0 }, cells, every: everyInPage(scan, way) }
  }
  const [first, ...others] = waysOf(scan, element)
  const inside = others.filter((way) => !rows || contains(rows.own, way.element))
  return pointedOf(scan, element, [sourceOf(first), ...inside.map(sourceOf)], rows)
}
