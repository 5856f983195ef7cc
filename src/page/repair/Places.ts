import { CLUES } from "../query/Clues.js"
import { CONTROL, childrenOf, lineOf, parentOf } from "../query/Dom.js"
import { ROW } from "../query/Rows.js"
import type { Scan } from "../query/Scan.js"

/* Where an element stands, on a page whose markup may be all new. */

const CELL = "td, th, dt, dd, [role=cell], [role=gridcell]"
const HEADING = "h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]"
const LANDMARK = "header, footer, nav, aside, search, dialog"
const MAX_PLACE_DEPTH = 6

const isPeer = (scan: Scan, row: Element, other: Element): boolean =>
  other.localName === row.localName &&
  (row.matches(ROW) || other.classList[0] === row.classList[0]) &&
  (other.localName !== "tr" || other.querySelector("td") !== null) &&
  scan.visible(other)

/** The rows or cards of the list that this one is in, itself included. */
export const peersOf = (scan: Scan, row: Element): ReadonlyArray<Element> =>
  childrenOf(parentOf(row) ?? row).filter((other) => isPeer(scan, row, other))

export const isFirstRow = (scan: Scan, row: Element): boolean => {
  if (!isRow(scan, row) || !isPeer(scan, row, row)) return false
  for (let other = row.previousElementSibling; other; other = other.previousElementSibling)
    if (isPeer(scan, row, other)) return false
  return true
}

export const isRow = (scan: Scan, element: Element): boolean => {
  if (element.matches(ROW)) return true
  const isTwin = (other: Element | null): boolean =>
    other?.localName === element.localName && other.classList[0] === element.classList[0] && scan.visible(other)
  return !element.matches(CELL) && (isTwin(element.previousElementSibling) || isTwin(element.nextElementSibling))
}

/** The nearest row or card that says more than the element does. A row of buttons says nothing. */
export const rowOf = (scan: Scan, element: Element): Element | undefined => {
  const own = scan.pieces(element).length
  const saysMore = (box: Element): boolean => {
    const controls = [...box.querySelectorAll(CONTROL)].filter((control) => !control.matches("a[href]"))
    return scan.pieces(box).length > Math.max(own, controls.flatMap(scan.pieces).length)
  }
  return lineOf(element)
    .slice(1)
    .find((box) => box !== document.body && isRow(scan, box) && saysMore(box))
}

export const formOf = (element: Element | null): HTMLFormElement | undefined => {
  const form: unknown = element && Reflect.get(element, "form")
  return form instanceof HTMLFormElement ? form : undefined
}

export const submitterOf = (scan: Scan, form: HTMLFormElement | undefined): Element | undefined =>
  [...(form?.querySelectorAll("button:not([type=button], [type=reset]), [type=submit], [type=image]") ?? [])].find(
    scan.visible,
  )

const headingIn = (scan: Scan, box: Element): string => {
  const heading = [box.firstElementChild, box.previousElementSibling].find((other) => other?.matches(HEADING))
  return heading ? scan.text(heading) : ""
}

export const placeOf = (scan: Scan, element: Element): string => {
  const form = formOf(element)
  const submitter = submitterOf(scan, form)
  const boxes = lineOf(element)
    .slice(1, MAX_PLACE_DEPTH + 1)
    .filter((box) => !box.matches("body, html"))
  return [
    ...boxes.flatMap((box) => [
      box.matches(LANDMARK) ? box.localName : "",
      ...["id", "class", "role", "aria-label"].map((name) => box.getAttribute(name)),
      CLUES.testId(scan, box),
      headingIn(scan, box),
    ]),
    form?.getAttribute("action"),
    submitter && submitter !== element ? scan.name(submitter) : "",
  ]
    .filter(Boolean)
    .join(" ")
}
