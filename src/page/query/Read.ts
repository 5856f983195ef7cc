import type { Cell, FieldReading } from "../../core/capability/Browser.js"
import type { FieldProof } from "../../core/domain/Proof.js"
import { partsOf } from "../../core/domain/Target.js"
import { loosen } from "../../core/domain/Text.js"
import { cellsUnder, hasColumn, isShifted, placeOf } from "./Columns.js"
import { countsElements, headingOver, isOfKind, kindOf } from "./Fields.js"
import { query } from "./Query.js"
import type { Scan } from "./Scan.js"

export type Cells = ReadonlyArray<Cell>

export type Field = FieldReading & Pick<FieldProof, "kinds" | "heading">

export interface FieldFault {
  readonly field: number
  readonly matches: ReadonlyArray<Element>
  /** Its column is gone, it is another kind of element than was recorded, a cell from above has shifted it, or its heading is another. */
  readonly why?: "column" | "kind" | "shifted" | "moved" | undefined
}

const doubtAbout = (
  scan: Scan,
  row: Element,
  { target, kinds }: Field,
  element: Element | undefined,
): FieldFault["why"] => {
  const column = target && partsOf(target).find((part) => part.column !== undefined)?.column
  if (column !== undefined && !element && !hasColumn(scan, row, column)) return "column"
  if (!element || !target) return undefined
  if (kinds && !kinds.some((kind) => isOfKind(kindOf(scan, element), kind))) return "kind"
  const countsFromStart = column === undefined && countsElements(target) && !/last|"nth":-/.test(JSON.stringify(target))
  const place = countsFromStart && placeOf(scan, element, row)
  return place && isShifted(scan, place) ? "shifted" : undefined
}

/** The elements of each field in one row, or the field that is missing or ambiguous in it. */
export const fieldsOfRow = (
  scan: Scan,
  row: Element,
  fields: ReadonlyArray<Field>,
  isFirst = false,
): ReadonlyArray<ReadonlyArray<Element>> | FieldFault => {
  const elements: Array<ReadonlyArray<Element>> = []
  for (const [index, field] of fields.entries()) {
    const matches = field.target ? query(scan, field.target, row) : [row]
    const [element] = matches
    const isAmbiguous = matches.length > 1 && !field.all
    const why = isAmbiguous ? undefined : doubtAbout(scan, row, field, element)
    const over = isFirst && element && field.heading !== undefined ? headingOver(scan, row, element) : undefined
    if (over !== undefined && over !== field.heading) return { field: index, matches, why: "moved" }
    if (why || isAmbiguous || (!element && !field.optional && !field.all)) return { field: index, matches, why }
    elements.push(matches)
  }
  return elements
}

/** A cell that was found by counting keeps to the header that it had. Undefined where that is not to be had. */
export const underHeader = (scan: Scan, element: Element, header: string): Element | undefined => {
  const place = placeOf(scan, element)
  if (place?.header === undefined || loosen(place.header) === loosen(header)) return element
  const [cell, ...more] = cellsUnder(scan, header, place.cell.parentElement ?? undefined)
  return place.cell === element && more.length === 0 ? cell : undefined
}
