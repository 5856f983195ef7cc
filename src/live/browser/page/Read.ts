import type { FieldReading, Reading } from "../../../capability/Browser.js"
import { lineOf } from "./Dom.js"
import { query } from "./Query.js"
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

export const readCell = (scan: Scan, element: Element, { attribute, figure }: Reading): string | null => {
  if (attribute === "value" && "value" in element && element.matches("input, select, textarea"))
    return `${element.value}`
  if (attribute !== undefined) return element.getAttribute(attribute)
  if (figure && isStruck(element)) return ""
  return (
    controlValue(element) ??
    (scan.visible(element) ? new TextReader({ transformed: true, figure }).read(element) : element.textContent)
  )
}

export type Cells = ReadonlyArray<string | null>

export interface FieldFault {
  readonly row: Element
  readonly field: number
  readonly matches: ReadonlyArray<Element>
}

/** The cells of one row, or the field that is missing or ambiguous in it. */
export const readRow = (scan: Scan, row: Element, fields: ReadonlyArray<FieldReading>): Cells | FieldFault => {
  const cells: Array<string | null> = []
  for (const [index, field] of fields.entries()) {
    const matches = field.target ? query(scan, field.target, row) : [row]
    const [element] = matches
    if (matches.length > 1 || (!element && !field.optional)) return { row, field: index, matches }
    cells.push(element ? readCell(scan, element, field) : null)
  }
  return cells
}
