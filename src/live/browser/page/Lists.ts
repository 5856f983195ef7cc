import type { FieldReading } from "../../../capability/Browser.js"
import type { Target } from "../../../domain/Target.js"
import { lineOf } from "./Dom.js"
import { nearMisses, type Sketch, sketch } from "./NearMisses.js"
import { query } from "./Query.js"
import { type Cells, readRow } from "./Read.js"
import { Scan } from "./Scan.js"
import { noteAction } from "./Work.js"

export type Rows =
  | { readonly status: "rows"; readonly rows: ReadonlyArray<Cells>; readonly appended: boolean }
  | { readonly status: "none" }
  | {
      readonly status: "fault"
      readonly row: number
      readonly field: number
      readonly matches: ReadonlyArray<Sketch>
      readonly near: ReadonlyArray<Sketch>
    }

export interface RowsRequest {
  readonly each: Target
  readonly fields: ReadonlyArray<FieldReading>
  readonly continued?: boolean | undefined
  readonly limit?: number | undefined
}

/** The rows of the last read. */
let seen: ReadonlyArray<Element> = []

/** Reads a whole list in one pass. Where rows were added below the old ones, it reads only those. */
export const readRows = ({ each, fields, continued, limit }: RowsRequest): Rows => {
  const scan = new Scan()
  const elements = query(scan, each)
  if (elements.length === 0) return { status: "none" }
  const appended =
    continued === true &&
    seen.length > 0 &&
    elements.length > seen.length &&
    seen.every((element, index) => element === elements[index])
  const start = appended ? seen.length : 0
  const rows: Array<Cells> = []
  for (const element of elements.slice(start, limit === undefined ? undefined : start + limit)) {
    const cells = readRow(scan, element, fields)
    if ("field" in cells) {
      const target = fields[cells.field]?.target
      const near =
        target && cells.matches.length === 0
          ? [sketch(scan, element, "the row"), ...nearMisses(scan, target).filter(({ note }) => note === "hidden")]
          : []
      return {
        status: "fault",
        row: start + rows.length,
        field: cells.field,
        matches: cells.matches.slice(0, 5).map((match) => sketch(scan, match)),
        near,
      }
    }
    rows.push(cells)
  }
  seen = elements
  return { status: "rows", rows, appended }
}

/** Something that changes when a list has turned. */
export const fingerprint = (each: Target): string => {
  const rows = query(new Scan(), each)
  let hash = 0
  for (const row of rows)
    for (const char of `${row.innerHTML}${row.shadowRoot?.textContent}`) hash = (hash * 31 + char.charCodeAt(0)) | 0
  return `${performance.timeOrigin} ${rows.length} ${hash}`
}

export const scrollToEnd = (around?: Element): void => {
  noteAction()
  for (const box of around ? lineOf(around).slice(1) : [document.scrollingElement, document.body])
    box?.scrollTo({ top: box.scrollHeight, behavior: "instant" })
}

/** A list that draws only what shows would skip rows in a jump to its end. So first its last row goes to the top. */
export const scrollList = (each: Target, toEnd: boolean): void => {
  const last = query(new Scan(), each).at(-1)
  noteAction()
  if (toEnd) scrollToEnd(last)
  else last?.scrollIntoView({ block: "start", behavior: "instant" })
}
