import { contains } from "../query/Dom.js"
import { extentOf } from "../query/Extent.js"
import { pagerOf } from "../query/Pager.js"
import { query } from "../query/Query.js"
import { Scan } from "../query/Scan.js"
import { announceFrame } from "./Approach.js"
import { controlAt } from "./Controls.js"
import { stepFrom } from "./Cursor.js"
import { isOnToolbar, layer, make, mount, withoutToolbar } from "./Host.js"
import { listInRow } from "./InRow.js"
import { elementOf, listen, runtime, send } from "./Link.js"
import { isOfNumbers, numbersAround } from "./Pager.js"
import { proposalsFor } from "./Proposals.js"
import type { Background, Mode, Picked, Sign } from "./Protocol.js"
import { alikesOf, rowAt, targetOfRows } from "./Selectors.js"
import { messageAt, signAt } from "./Signs.js"
import { pointedAt } from "./Sources.js"
import { sight } from "./Targets.js"

/* Pointing at what is to be read. The site hears of no press meanwhile. */

const MOST_OUTLINES = 60

let mode: Mode | undefined
/** The rows of the list that is being read. */
let rows: ReadonlyArray<Element> = []

/** What the arrow keys have come to. */
let cursor: Element | undefined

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
  if (next === undefined) cursor = undefined
  mode = next
}

export const beginPointing = async (next: Mode): Promise<void> => {
  setMode(next)
  unanswered++
  await send({ kind: "point", mode: next })
  unanswered--
}

const backgroundOf = (elements: ReadonlyArray<Element>): Background => ({
  provenance: runtime.provenance(elements),
  face: runtime.face(),
})

const rowOf = (element: Element): Element | undefined => rows.find((row) => contains(row, element))

const subjectsAt = (element: Element): ReadonlyArray<Element> => {
  if (mode === "next") return [controlAt(element)]
  if (mode === "value" || mode === "field") return mode === "value" || rowOf(element) ? [element] : []
  if (mode !== "row") return [messageAt(element)]
  const scan = new Scan()
  const row = rowAt(scan, element)
  return row ? alikesOf(scan, row) : []
}

const nextAt = (scan: Scan, control: Element): Picked => {
  const numbers = isOfNumbers(scan, control) ? numbersAround(scan, control, rows) : undefined
  if (numbers === "unfit") return { kind: "next", on: undefined, pager: undefined }
  if (!numbers) return { kind: "next", on: sight(control, "turn"), pager: pagerOf(scan, control, rows) }
  const { link, target, pages } = numbers
  const { captions, tabs = [] } = extentOf(rows)
  return {
    kind: "next",
    on: { ...sight(link, "turn"), targets: [target], variants: [] },
    pager: pagerOf(scan, link, rows),
    numbering: { pages, captions: captions.filter((caption) => !tabs.includes(caption)) },
  }
}

const rowsAt = (scan: Scan, element: Element): Picked | undefined => {
  const own = rowAt(scan, element)
  if (!own) return undefined
  const each = targetOfRows(scan, own)
  rows = query(scan, each)
  mode = "field"
  const proposals = proposalsFor(scan, { all: rows, own })
  return { kind: "rows", each, count: rows.length, inRow: listInRow(scan, rows), proposals, ...backgroundOf(rows) }
}

const pickedAt = (element: Element): Picked | Sign | undefined => {
  const scan = new Scan()
  if (mode === "next") return nextAt(scan, controlAt(element))
  if (mode === "row") return rowsAt(scan, element)
  if (mode !== "value" && mode !== "field") return signAt(scan, element)
  const own = mode === "field" ? rowOf(element) : undefined
  if ((mode === "field" && !own) || element.matches("[type=password]")) return undefined
  return { kind: "pointed", pointed: pointedAt(scan, element, own && { all: rows, own }), ...backgroundOf([element]) }
}

const pick = (element: Element): void => {
  const picked = withoutToolbar(() => pickedAt(element))
  if (!picked) return
  announceFrame()
  send(picked)
}

const show = (element: Element): void => {
  mount()
  outline(withoutToolbar(() => subjectsAt(element)))
}

/** Says whether the key was one that points. */
export const pointByKey = ({ key }: KeyboardEvent): boolean => {
  if (!mode || !key.startsWith("Arrow")) return false
  cursor = withoutToolbar(() => stepFrom(cursor, key, (element) => mode !== "field" || rowOf(element) !== undefined))
  cursor?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" })
  if (cursor) show(cursor)
  return true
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
    if (element) pick(element)
  })
  listen("pointerover", (event) => {
    const element = mode && elementOf(event)
    if (element) show(element)
  })
  listen("scroll", () => mode && (cursor ? show(cursor) : outline([])))
  listen("keydown", (event) => {
    if (!mode || !event.isTrusted || !(pointByKey(event) || /^(Escape|Enter)$/.test(event.key))) return
    event.preventDefault()
    event.stopImmediatePropagation()
    const element = cursor ?? elementOf(event)
    if (event.key === "Escape") send({ kind: "cancel" })
    else if (event.key === "Enter" && element && element !== document.body) pick(element)
  })
}
