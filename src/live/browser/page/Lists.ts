import type { FieldReading } from "../../../capability/Browser.js"
import type { Target } from "../../../domain/Target.js"
import { closest, lineOf } from "./Dom.js"
import { nearMisses, type Sketch, sketch } from "./NearMisses.js"
import { query } from "./Query.js"
import { type Cells, readRow } from "./Read.js"
import { Scan } from "./Scan.js"
import { noteAction } from "./Work.js"

export type Rows =
  | { readonly status: "rows"; readonly rows: ReadonlyArray<Cells>; readonly appended: boolean }
  | { readonly status: "none" | "busy" }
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

/** The rows of the last read, with their texts. */
let seen: ReadonlyMap<Element, string | null> = new Map()

/** A list that recycles its elements places them by style, in an order that the markup does not have. */
const rowsOf = (scan: Scan, each: Target): ReadonlyArray<Element> => {
  const rows = query(scan, each)
  if (!rows[0] || getComputedStyle(rows[0]).position !== "absolute") return rows
  const placed = rows.map((row) => ({ row, box: row.getBoundingClientRect() }))
  return placed.sort((a, b) => a.box.top - b.box.top || a.box.left - b.box.left).map(({ row }) => row)
}

/** Reads a whole list in one pass. Where rows were added to the old ones, it reads only those. */
export const readRows = ({ each, fields, continued, limit }: RowsRequest): Rows => {
  const scan = new Scan()
  const elements = rowsOf(scan, each)
  const [first] = elements
  if (!first) return { status: "none" }
  if (closest(first, "[aria-busy=true]")) return { status: "busy" }
  // Some lists reuse their elements for other rows. In one that has grown, most old elements still say what they said.
  const kept = elements.filter((element) => seen.has(element))
  const unchanged = kept.filter((element) => seen.get(element) === element.textContent)
  const appended = continued === true && elements.length > seen.size && unchanged.length > kept.length / 2
  const fresh = appended ? elements.filter((element) => !seen.has(element)) : elements
  const rows: Array<Cells> = []
  for (const element of fresh.slice(0, limit)) {
    const cells = readRow(scan, element, fields)
    if ("field" in cells) {
      const target = fields[cells.field]?.target
      const near =
        target && cells.matches.length === 0
          ? [sketch(scan, element, "the row"), ...nearMisses(scan, target).filter(({ note }) => note === "hidden")]
          : []
      return {
        status: "fault",
        row: elements.indexOf(element),
        field: cells.field,
        matches: cells.matches.slice(0, 5).map((match) => sketch(scan, match)),
        near,
      }
    }
    rows.push(cells)
  }
  seen = new Map(elements.map((element) => [element, element.textContent]))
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
  const last = rowsOf(new Scan(), each).at(-1)
  noteAction()
  if (toEnd) scrollToEnd(last)
  else last?.scrollIntoView({ block: "start", behavior: "instant" })
}
