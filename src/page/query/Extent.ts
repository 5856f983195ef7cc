import type { ListFacts } from "../../core/capability/Browser.js"
import { textsIn } from "../outcome/Scene.js"
import { contains, lineOf } from "./Dom.js"

/* What a page tells of how long its list is. */

export type Extent = Omit<ListFacts, "identities">

const MOST_CAPTIONS = 30
const MAX_CAPTION_LENGTH = 120
const MOST_LEVELS = 6

const ownText = (element: Element): ReadonlyArray<string> =>
  [...element.childNodes].flatMap((node) => (node instanceof Text ? node.data.trim() : []))

const textsOf = (element: Element): ReadonlyArray<string> => {
  const parts = textsIn(element).map(({ text }) => text)
  // "Page", "2" and "of 3" are often elements of their own.
  return parts.length > 1 ? [...parts, parts.join(" ")] : parts
}

/** In `<b>1</b> <a>2</a> 45 customers`, the count is no part of a sentence with the pages' numbers. */
const besidePages = (element: Element): ReadonlyArray<string> => {
  const numbers = [...element.querySelectorAll("a")].filter(({ textContent }) => /^\s*\d+\s*$/.test(textContent))
  const pagers = new Set(numbers.flatMap(({ parentElement }) => parentElement ?? []))
  return [...pagers]
    .filter((pager) => pager.checkVisibility())
    .flatMap(ownText)
    .filter((text) => /\p{L}/u.test(text))
}

const withFigures = (texts: ReadonlyArray<string>): ReadonlyArray<string> =>
  texts.filter((text) => /\d/.test(text) && text.length <= MAX_CAPTION_LENGTH).slice(0, MOST_CAPTIONS)

const TAB = "a, button, [role=tab]"

const tabsIn = (neighbours: ReadonlyArray<Element>): ReadonlyArray<string> => {
  const counted = neighbours
    .flatMap((each) => (each.matches(TAB) ? each : [...each.querySelectorAll(TAB)]))
    .filter(({ textContent }) => /\d/.test(textContent) && /\p{L}/u.test(textContent))
    .slice(0, MOST_CAPTIONS)
  const barOf = ({ parentElement: parent }: Element): Element | null =>
    parent?.childElementCount === 1 ? parent.parentElement : parent
  return counted.filter((tab) => counted.some((other) => other !== tab && barOf(other) === barOf(tab))).flatMap(textsOf)
}

const captionsAround = (rows: ReadonlyArray<Element>, first: Element): Pick<Extent, "captions" | "tabs"> => {
  const holders = new Set(rows.flatMap((row) => lineOf(row)))
  const boxes = lineOf(first)
    .slice(1, MOST_LEVELS + 1)
    .filter((box) => box.localName !== "html")
  const neighboursIn = (box: Element): ReadonlyArray<Element> =>
    [...box.children].filter(
      (child) => !holders.has(child) && child.checkVisibility() && !child.matches("script, style"),
    )
  return {
    captions: withFigures(
      boxes.flatMap((box) => [
        ...ownText(box),
        ...neighboursIn(box).flatMap((each) => [...textsOf(each), ...besidePages(each)]),
      ]),
    ),
    tabs: withFigures(tabsIn(boxes.flatMap(neighboursIn))),
  }
}

const sizeOf = (rows: ReadonlyArray<Element>, first: Element): number | undefined => {
  const table = first.closest("[aria-rowcount]")
  const headings = [...(table?.querySelectorAll("tr, [role=row]") ?? [])].filter((row) =>
    row.querySelector("thead th, [role=columnheader]"),
  )
  const size = table
    ? Number(table.getAttribute("aria-rowcount")) - headings.length
    : Number(first.getAttribute("aria-setsize"))
  // Where the target takes only some of the rows, their number says nothing.
  const siblings = [...(first.parentElement?.children ?? [])].filter((row) =>
    row.matches("[aria-setsize], [aria-rowindex]"),
  )
  return size > 0 && siblings.length <= rows.length + headings.length ? size : undefined
}

export const isSizedByScript = (element: Element): boolean =>
  /(height|flex-basis|padding(-top|-bottom)?):\s*[\d.e+]+px/.test(element.getAttribute("style") ?? "")

/** A list that draws only what shows keeps its full height by a tall, empty box or by a spacer. */
const hasUndrawn = (rows: ReadonlyArray<Element>, first: Element): boolean => {
  const boxes = [first, rows.at(-1) ?? first].map((row) => row.getBoundingClientRect())
  const least = 2 * Math.max(...boxes.map(({ height }) => height))
  const line = lineOf(first).slice(1, MOST_LEVELS + 1)
  const scroller = line.find(
    (box) => box.scrollHeight > box.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(box).overflowY),
  )
  const { top, bottom } = scroller?.getBoundingClientRect() ?? { top: 0, bottom: innerHeight }
  const isOutOfView = (box: DOMRect): boolean => box.bottom > bottom + least || box.top < top - least
  const isSpacer = (element: Element): boolean =>
    !contains(element, first) &&
    element.textContent.trim() === "" &&
    [element, ...element.children].some(isSizedByScript) &&
    !element.querySelector("img, canvas, iframe, video, svg") &&
    element.getBoundingClientRect().height > least &&
    isOutOfView(element.getBoundingClientRect())
  const inside = scroller ? line.slice(0, line.indexOf(scroller) + 1) : line.slice(0, 2)
  return inside.some((track) => {
    const ends = scroller || track === line[0] ? [track.firstElementChild, track.lastElementChild] : []
    if (ends.some((end) => end && !rows.includes(end) && isSpacer(end))) return true
    if (track === scroller || !isSizedByScript(track)) return false
    const drawn = [
      ...(first.parentElement?.children ?? []),
      ...(track === line[0] ? [] : [...track.children].filter((child) => !contains(child, first))),
    ].map((child) => child.getBoundingClientRect())
    const box = track.getBoundingClientRect()
    const blank =
      box.height -
      (drawn.reduce((low, each) => Math.max(low, each.bottom), box.top) -
        drawn.reduce((high, each) => Math.min(high, each.top), box.bottom))
    return blank > least && isOutOfView(box)
  })
}

export const extentOf = (rows: ReadonlyArray<Element>): Extent => {
  const [first] = rows
  if (!first) return { captions: [], size: undefined, hasUndrawn: false }
  return { ...captionsAround(rows, first), size: sizeOf(rows, first), hasUndrawn: hasUndrawn(rows, first) }
}
