import type { Reading } from "../../core/capability/Browser.js"
import type { Target } from "../../core/domain/Target.js"
import { readCell } from "../query/Cell.js"
import { CLUES, captionOf } from "../query/Clues.js"
import { currenciesFor } from "../query/Currencies.js"
import { closest, contains } from "../query/Dom.js"
import { columnIn, learnField } from "../query/Fields.js"
import { pagerOf } from "../query/Pager.js"
import { query } from "../query/Query.js"
import { Scan } from "../query/Scan.js"
import { isSlugOf } from "../query/Slugs.js"
import { announceFrame, approach } from "./Approach.js"
import { controlAt } from "./Controls.js"
import { isOnToolbar, layer, make, mount, withoutToolbar } from "./Host.js"
import { cellOf, listInRow } from "./InRow.js"
import { elementOf, listen, runtime, send } from "./Link.js"
import { isPageNumber, pageAfterCurrent } from "./Pager.js"
import type { Background, Mode, Picked, Pointed, Sighting, Source } from "./Protocol.js"
import { alikesOf, codeTargets, isMarkedAsRow, pathTo, rowsAround, targetOfRows } from "./Selectors.js"
import { sight } from "./Targets.js"

/* Pointing at what is to be read. The site hears of no press meanwhile. */

const MOST_OUTLINES = 60

let mode: Mode | undefined
/** The rows of the list that is being read. */
let rows: ReadonlyArray<Element> = []

const outlines = make("div")
layer.prepend(outlines)

const outline = (elements: ReadonlyArray<Element>): void => {
  const boxes = elements
    .map((element) => element.getBoundingClientRect())
    .filter(({ top, bottom }) => bottom > 0 && top < innerHeight)
  outlines.replaceChildren(
    ...boxes.slice(0, MOST_OUTLINES).map(({ x, y, width, height }) => {
      const box = make("div", { className: "outline" })
      box.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`
      return box
    }),
  )
}

let unanswered = 0

export const setMode = (next: Mode | undefined): void => {
  // A View from before the person's wish must not let their next click through to the page.
  if (next === undefined && unanswered > 0) return
  if (next !== mode) outline([])
  mode = next
}

export const beginPointing = async (next: Mode): Promise<void> => {
  setMode(next)
  unanswered++
  await send({ kind: "point", mode: next })
  unanswered--
}

const rowAt = (scan: Scan, element: Element): Element | undefined => {
  const boxes = rowsAround(scan, element)
  const isRepeated = (box: Element): boolean => alikesOf(scan, box).length > 1
  const marked = boxes.filter(isMarkedAsRow)
  return (
    marked.find(isRepeated) ??
    boxes.find((box) => isRepeated(box) && scan.pieces(box).length > 1) ??
    marked[0] ??
    boxes[0]
  )
}

/** A target that finds at most one element in each row, and this one in its own. */
const inRow = (
  scan: Scan,
  element: Element,
  row: Element,
  { attribute }: Reading,
): Pick<Source, "target" | "optional" | "proof" | "cells"> => {
  const cellsOf = (target?: Target): Source["cells"] => rows.map((each) => cellOf(scan, each, target, { attribute }))
  if (element === row) return { cells: cellsOf() }
  const counts = (target: Target): ReadonlyArray<number> => rows.map((each) => query(scan, target, each).length)
  const fits = (target: Target): boolean => {
    const found = counts(target)
    // What most rows lack is this row's own, as an id is.
    const isShared = found.filter(Boolean).length > 1 || rows.length === 1 || /^\w+\./.test(target.css ?? "")
    return query(scan, target, row)[0] === element && found.every((count) => count <= 1) && isShared
  }
  const column = columnIn(scan, element, row)
  const within = column?.target
  const place = { css: pathTo(element, column?.cell ?? row), within }
  // `.paid` is a value where other rows have `.open` in its place. Where they have something else, it marks a badge.
  const isBadge = rows
    .flatMap((each) => query(scan, place, each))
    .some((other) => ![...other.classList].some((name) => isSlugOf(name, scan.text(other))))
  const coded = [
    ...codeTargets(scan, element, attribute ? "" : scan.text(element), true),
    ...(isBadge ? codeTargets(scan, element, "", true) : []),
  ]
  const target =
    column?.cell === element ? column.target : (coded.map((own) => ({ ...own, within })).find(fits) ?? place)
  const optional = counts(target).includes(0)
  return {
    target,
    optional: optional || undefined,
    proof: learnField(scan, rows, target, optional),
    cells: cellsOf(target),
  }
}

const backgroundOf = (elements: ReadonlyArray<Element>): Background => ({
  provenance: runtime.provenance(elements),
  face: runtime.face(),
})

const pointedAt = (scan: Scan, element: Element, row: Element | undefined): Pointed => {
  const source = (own: Element, reading: Reading): Source => ({
    cell: readCell(scan, own, reading) ?? "",
    ...(row ? inRow(scan, own, row, reading) : { on: approach(own, "extract", reading) }),
  })
  const link = closest(element, "a[href]") ?? element.querySelector("a[href]:only-child")
  const captions = [scan.labels(element)[0], CLUES.column(scan, element), !row && captionOf(scan, element)?.text]
  return {
    text: source(element, {}),
    figure: readCell(scan, element, { figure: true }) ?? "",
    link: link && (!row || contains(row, link)) ? source(link, { attribute: "href" }) : undefined,
    caption: captions.find(Boolean) || element.classList[0] || (row ? "" : element.id),
    language: element.closest("[lang]")?.getAttribute("lang") ?? "",
    currencies: currenciesFor(scan, [element]),
    base: document.baseURI,
    ...backgroundOf([element]),
  }
}

const rowOf = (element: Element): Element | undefined => rows.find((row) => contains(row, element))

const subjectsAt = (element: Element): ReadonlyArray<Element> => {
  if (mode !== "row")
    return mode === "next" ? [controlAt(element)] : mode === "value" || rowOf(element) ? [element] : []
  const scan = new Scan()
  const row = rowAt(scan, element)
  return row ? alikesOf(scan, row) : []
}

const nextAt = (scan: Scan, control: Element): Sighting | undefined => {
  if (!isPageNumber(scan, control)) return sight(control, "turn")
  const target = pageAfterCurrent(scan, control)
  return target && { ...sight(control, "turn"), targets: [target] }
}

const pick = (element: Element): Picked | undefined => {
  const scan = new Scan()
  if (mode === "next")
    return { kind: "next", on: nextAt(scan, controlAt(element)), pager: pagerOf(scan, controlAt(element), rows) }
  if (mode === "row") {
    const row = rowAt(scan, element)
    if (!row) return undefined
    const each = targetOfRows(scan, row)
    rows = query(scan, each)
    mode = "field"
    return { kind: "rows", each, count: rows.length, inRow: listInRow(scan, rows), ...backgroundOf(rows) }
  }
  const row = mode === "field" ? rowOf(element) : undefined
  if ((mode === "field" && !row) || element.matches("[type=password]")) return undefined
  return { kind: "pointed", pointed: pointedAt(scan, element, row) }
}

export const watchPointing = (): void => {
  /** The rest of a press that has picked something, after which the mode may be over. */
  let isSwallowing = false
  runtime.setAside(
    (event) =>
      isOnToolbar(event) ||
      (event instanceof MouseEvent && event.type !== "pointerdown" ? isSwallowing : mode !== undefined),
  )
  listen(["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick"], (event) => {
    const { type } = event
    if (type === "pointerdown" && event.isTrusted) isSwallowing = mode !== undefined
    if (!event.isTrusted || !isSwallowing || (event.detail === 0 && type === "click")) return
    event.preventDefault()
    event.stopImmediatePropagation()
    const element = type === "pointerdown" && elementOf(event)
    const picked = element && withoutToolbar(() => pick(element))
    if (!picked) return
    announceFrame()
    send(picked)
  })
  listen("pointerover", (event) => {
    const element = mode && elementOf(event)
    if (!element) return
    mount()
    outline(withoutToolbar(() => subjectsAt(element)))
  })
  listen("scroll", () => mode && outline([]))
  listen("keydown", (event) => {
    if (!mode || event.key !== "Escape" || !event.isTrusted) return
    event.preventDefault()
    event.stopImmediatePropagation()
    send({ kind: "cancel" })
  })
}
