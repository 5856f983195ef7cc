import { closest, contains, DIALOG, lineOf } from "./Dom.js"
import type { Scan } from "./Scan.js"

/* Dialogs, and what they put out of reach. */

export const dialogOf = (element: Element): Element | undefined => closest(element, DIALOG)

const isOutside = (dialog: Element, element: Element): boolean =>
  !contains(dialog, element) && !contains(element, dialog)

const fillsView = (sheet: Element): boolean => {
  const { top, left, bottom, right } = sheet.getBoundingClientRect()
  const { width, height } = visualViewport ?? { width: innerWidth, height: innerHeight }
  return top <= 0 && left <= 0 && right >= width - 1 && bottom >= height - 1
}

/** A sheet as large as the window lies over it, or would if it were scrolled to. */
const isUnderBackdrop = (element: Element): boolean => {
  const { x, y, width, height } = element.getBoundingClientRect()
  const inView = (at: number, size: number): number => Math.min(Math.max(at, 1), size - 20)
  const stack = document.elementsFromPoint(inView(x + width / 2, innerWidth), inView(y + height / 2, innerHeight))
  const own = stack.findIndex((layer) => !isOutside(layer, element))
  return stack
    .slice(0, own < 0 ? undefined : own)
    .some((layer) => fillsView(layer) && lineOf(layer).some((box) => getComputedStyle(box).position === "fixed"))
}

/**
 * Whether it is inert or behind a modal dialog. `aria-modal` alone proves nothing: a cookie notice claims it and blocks
 * nothing, and a dialog's own menus are often drawn outside it.
 */
export const isOutOfReach = (scan: Scan, element: Element): boolean => {
  if (closest(element, "[inert]") && !closest(element, ":modal")) return true
  const others = scan.dialogs.filter((dialog) => isOutside(dialog, element))
  if (others.length === 0) return false
  const modals = scan.dialogs.filter((dialog) => dialog.matches(":modal"))
  // The topmost one gets the hits on its backdrop.
  const front = modals.find((dialog) => dialog === document.elementFromPoint(0, 0)) ?? modals.at(-1)
  if (front) return others.includes(front)
  return closest(element, "[aria-hidden=true]") !== undefined || isUnderBackdrop(element)
}

/** Those that a person could use, or all of them where none is. */
export const inReach = (scan: Scan, matches: ReadonlyArray<Element>): ReadonlyArray<Element> => {
  const usable = matches.length > 1 ? matches.filter((element) => !isOutOfReach(scan, element)) : matches
  return usable.length > 0 ? usable : matches
}

/** As `inReach`, but a dialog that recording never saw cannot put its button in place of the page's, or of another dialog's. */
export const withoutIdleTwins = (scan: Scan, matches: ReadonlyArray<Element>): ReadonlyArray<Element> => {
  const usable = new Set(inReach(scan, matches))
  if (usable.size === matches.length) return matches
  const layers = new Set([...usable].map(dialogOf))
  return matches.filter((element) => usable.has(element) || !layers.has(dialogOf(element)))
}
