import type { Reading } from "../../core/capability/Browser.js"
import { lineOf } from "./Dom.js"
import type { Scan } from "./Scan.js"
import { TextReader } from "./ShownText.js"

const controlValue = (element: Element): string | undefined => {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ")
  if (element instanceof HTMLTextAreaElement) return element.value
  if (!(element instanceof HTMLInputElement)) return undefined
  return element.type === "checkbox" || element.type === "radio" ? `${element.checked}` : element.value
}

/** An old price is no price, also where the line through it is drawn by an ancestor. */
const isStruck = (element: Element): boolean =>
  lineOf(element)
    .slice(0, 4)
    .some((ancestor) => getComputedStyle(ancestor).textDecorationLine.includes("line-through"))

export const readCell = (
  scan: Pick<Scan, "visible">,
  element: Element,
  { attribute, figure }: Reading,
): string | null => {
  if (attribute === "value" && "value" in element && element.matches("input, select, textarea"))
    return `${element.value}`
  if (attribute !== undefined) return element.getAttribute(attribute)
  if (figure && isStruck(element)) return ""
  return (
    controlValue(element) ??
    (scan.visible(element) ? new TextReader({ transformed: true, figure }).read(element) : element.textContent)
  )
}
