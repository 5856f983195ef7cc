import { closest } from "../../query/Dom.js"
import { PRESSABLE } from "../Controls.js"
import { host } from "../Host.js"
import { listensTo } from "../Site.js"

/* Keeps the toolbar's buttons off what the person may need to click. The rest of it lets clicks through. */

const MARGIN = 12
const SPACING = 20
const PLACES = ["bottom right", "bottom left", "top right", "top left", "bottom centre", "top centre"] as const
type Edge = (typeof PLACES)[number]

let place: Edge = PLACES[0]
let isPinned = false

const isWanted = (x: number, y: number): boolean => {
  const top = document.elementFromPoint(x, y) ?? undefined
  const element = top === host ? document.elementsFromPoint(x, y).find((other) => other !== host) : top
  return (
    element !== undefined &&
    !element.matches("html, body") &&
    (closest(element, `${PRESSABLE}, iframe, [contenteditable], [draggable=true], [onclick]`) !== undefined ||
      element.shadowRoot !== null ||
      listensTo(element, "click") ||
      getComputedStyle(element).cursor === "pointer")
  )
}

const coveredAt = (candidate: Edge, { width, height }: DOMRect): number => {
  const { clientWidth } = document.documentElement
  const [, side] = candidate.split(" ")
  const left = side === "left" ? MARGIN : side === "right" ? clientWidth - MARGIN - width : (clientWidth - width) / 2
  const top = candidate.startsWith("top") ? MARGIN : innerHeight - MARGIN - height
  let covered = 0
  for (let x = left + 2; x < left + width; x += SPACING)
    for (let y = top + 6; y < top + height; y += SPACING) if (isWanted(x, y)) covered++
  return covered
}

/** It stays where it is while the person is using it, or has put it there. */
export const keepClear = (panel: HTMLElement, controls: HTMLElement): void => {
  const size = controls.getBoundingClientRect()
  let least = isPinned || panel.matches(":hover, :focus-within") ? 0 : coveredAt(place, size)
  for (const candidate of PLACES) {
    const covered = least === 0 ? 0 : coveredAt(candidate, size)
    if (covered < least) [place, least] = [candidate, covered]
  }
  panel.className = `panel ${place}`
}

export const moveOn = (): void => {
  isPinned = true
  place = PLACES[(PLACES.indexOf(place) + 1) % 4] ?? place
}
