import { isDisabled, looksDisabled } from "./Aim.js"
import { closest, contains, lineOf } from "./Dom.js"
import { ROW } from "./Rows.js"
import type { Scan } from "./Scan.js"

/* The pagers of a page's lists. A Next alone may send a form, so the markup must say that it is about pages. */

export type Way = "on" | "back"

const CONTROL = "a, button, [role=button], [role=link], li[tabindex]"
const NO_PAGER =
  "[class*=carousel], [class*=slide], [class*=swiper], [class*=calendar], [class*=wizard], [aria-roledescription]"
const PAGER = /pag(er|ing|inat)/i
const POSITION = /\d\s*(-|–|to)\s*\d[\d.,]*\s+(of|von|sur|de)\s+\d|page\s*\d+\s*(of|\/)\s*\d/i
const WAYS = {
  on: /(^|[^a-z])(next|weiter|n[äa]chste|suivante?|siguiente|volgende)(?![a-z])|^\s*[›>→]\s*$/i,
  back: /(^|[^a-z])(prev|previous|zurück|vorherige|précédente?|anterior|vorige)(?![a-z])|^\s*[‹<←]\s*$/i,
}
const MOST_LEVELS = 3
const MAX_PAGER_LENGTH = 200

const codeOf = (element: Element): ReadonlyArray<string> =>
  ["class", "id", "rel", "title", "aria-label"].flatMap((name) => element.getAttribute(name) ?? [])

/** What a control and the list item around it are called. */
const namesOf = (control: Element): ReadonlyArray<string> => [
  control.textContent,
  ...[control, control.closest("li") ?? control].flatMap(codeOf),
]

const pagerAround = (control: Element): Element | undefined => {
  const boxes = lineOf(control)
    .slice(1, MOST_LEVELS + 1)
    .filter((box) => !box.matches("body, html, main, form") && box.textContent.trim().length <= MAX_PAGER_LENGTH)
  const saysPage =
    control.matches("a[rel~=next], a[rel~=prev]") || /\b(next|previous) page\b/i.test(`${namesOf(control)}`)
  const pager =
    boxes.findLast((box) => PAGER.test(`${codeOf(box)}`)) ??
    boxes.find((box) => POSITION.test(box.textContent)) ??
    (saysPage ? boxes.find((box) => !box.matches("li")) : undefined)
  return pager && !closest(pager, NO_PAGER) ? pager : undefined
}

const numberOf = (element: Element): number =>
  /^\s*\d+\s*$/.test(element.textContent) ? Number(element.textContent) : 0

const leads = (control: Element, way: Way): boolean => namesOf(control).some((name) => WAYS[way].test(name))

/** In the order of the page. */
export const pagersIn = (scan: Scan): ReadonlyArray<Element> => {
  const found = scan
    .inside()
    .filter(
      (control) => control.matches(CONTROL) && (numberOf(control) || leads(control, "on") || leads(control, "back")),
    )
    .flatMap((control) => (scan.visible(control) && pagerAround(control)) || [])
  return [...new Set(found)].filter((pager, _, all) => !all.some((outer) => outer !== pager && contains(outer, pager)))
}

const CURRENT = "[aria-current]:not([aria-current=false]), [class*=active], [class*=current], [class*=selected]"

/** What turns to the next page or to the one before: the neighbouring number, or else an arrow. */
export const turnerIn = (scan: Scan, pager: Element, way: Way): Element | undefined => {
  const parts = scan.inside(pager).filter(scan.visible)
  const controls = parts.filter((part) => part.matches(CONTROL) && !isDisabled(part) && !looksDisabled(part))
  const numbers = parts.filter(numberOf)
  const current =
    numbers.find((part) => part.matches(CURRENT)) ??
    numbers.find((part) => !part.closest(CONTROL) && !part.querySelector(CONTROL))
  const wanted = current && numberOf(current) + (way === "on" ? 1 : -1)
  return (
    controls.find((control) => wanted && numberOf(control) === wanted) ??
    controls.find((control) => leads(control, way) && !/jump|first|last/i.test(`${namesOf(control)}`))
  )
}

const isRow = (box: Element): boolean =>
  box.matches(ROW) ||
  [box.previousElementSibling, box.nextElementSibling].some(
    (other) => box.className !== "" && other?.localName === box.localName && other.className === box.className,
  )

/** While recording: which of the page's pagers is that of the list that an element is in, from 1. */
export const pagerFor = (scan: Scan, element: Element): number | undefined => {
  const line = lineOf(element)
  if (!line.slice(0, 8).some(isRow) || closest(element, "nav, [role=listbox], [role=menu], thead, [role=columnheader]"))
    return undefined
  const pagers = pagersIn(scan)
  // What stands in a dialog is no part of the list behind it.
  const end = line.findIndex((box) => box.matches("dialog, [role=dialog], body"))
  const box = line.slice(0, end + 1).find((each) => pagers.some((pager) => contains(each, pager)))
  const own = box && pagers.findLast((pager) => contains(box, pager))
  return own && !contains(own, element) ? pagers.indexOf(own) + 1 : undefined
}
