import type { FieldProof } from "../../core/domain/Proof.js"
import type { Target } from "../../core/domain/Target.js"
import type { Provenance } from "../Protocol.js"
import { isStirring, noteAction } from "../work/Cause.js"
import { provenanceOf } from "../work/Provenance.js"
import { isLazy, reveal } from "../work/View.js"
import { readCell } from "./Cell.js"
import { currenciesFor } from "./Currencies.js"
import { closest, lineOf } from "./Dom.js"
import { type Extent, extentOf } from "./Extent.js"
import { learnField } from "./Fields.js"
import { nearMisses, type Sketch, sketch } from "./NearMisses.js"
import { query } from "./Query.js"
import { type Cells, type Field, type FieldFault, fieldsOfRow } from "./Read.js"
import { Scan } from "./Scan.js"

export type Rows =
  | {
      readonly status: "rows"
      readonly rows: ReadonlyArray<Cells>
      /** Each whole row, as a short text. */
      readonly identities: ReadonlyArray<string>
      readonly appended: boolean
      readonly extent: Extent
      readonly currencies: ReadonlyArray<string> | undefined
    }
  | { readonly status: "none" | "busy" }
  | (Pick<FieldFault, "field" | "why"> & {
      readonly status: "fault"
      readonly row: number
      readonly matches: ReadonlyArray<Sketch>
      readonly near: ReadonlyArray<Sketch>
    })

export interface RowsRequest {
  readonly each: Target
  readonly fields: ReadonlyArray<Field>
  readonly continued?: boolean | undefined
  readonly limit?: number | undefined
}

/** The rows of the last read, with their texts. */
let seen: ReadonlyMap<Element, string | null> = new Map()

/** A list that recycles its elements places them by style, in an order that the markup does not have. */
export const inShownOrder = (rows: ReadonlyArray<Element>): ReadonlyArray<Element> => {
  if (!rows[0] || getComputedStyle(rows[0]).position !== "absolute") return rows
  const placed = rows.map((row) => ({ row, box: row.getBoundingClientRect() }))
  return placed.sort((a, b) => a.box.top - b.box.top || a.box.left - b.box.left).map(({ row }) => row)
}

export const rowsOf = (scan: Scan, each: Target): ReadonlyArray<Element> => inShownOrder(query(scan, each))

const hashOf = (text: string): string => {
  let [low, high] = [0x811c9dc5, 0x1b873593]
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193)
    high = Math.imul(high ^ text.charCodeAt(index), 0x5bd1e995) ^ (high >>> 15)
  }
  return `${(low >>> 0).toString(36)}${(high >>> 0).toString(36)}`
}

/** All that a row says and where it leads. A link's query is left out, since it may name the page that the row is on. */
export const identityOf = (row: Element, cells: Cells): string => {
  const links = [...row.querySelectorAll("a")].map(({ pathname }) => (pathname === location.pathname ? "" : pathname))
  return hashOf(JSON.stringify([row.textContent.replace(/\s+/g, ""), row.shadowRoot?.textContent, links, cells]))
}

export const faultIn = (
  scan: Scan,
  fields: ReadonlyArray<Field>,
  element: Element,
  row: number,
  { field, why, matches }: FieldFault,
): Rows => {
  const target = fields[field]?.target
  const near =
    target && matches.length === 0
      ? [sketch(scan, element, "the row"), ...nearMisses(scan, target).filter(({ note }) => note === "hidden")]
      : []
  return { status: "fault", row, field, why, matches: matches.slice(0, 5).map((match) => sketch(scan, match)), near }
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
  const identities: Array<string> = []
  const figures: Array<Element> = []
  for (const element of fresh.slice(0, limit)) {
    const found = fieldsOfRow(scan, element, fields, element === first)
    if ("field" in found) return faultIn(scan, fields, element, elements.indexOf(element), found)
    const cells = found.map((matches, index) => {
      const texts = matches.map((own) => readCell(scan, own, fields[index] ?? {}))
      return fields[index]?.all ? texts : (texts[0] ?? null)
    })
    rows.push(cells)
    identities.push(identityOf(element, cells))
    figures.push(...found.flatMap((own, index) => (fields[index]?.figure ? own : [])))
  }
  seen = new Map(elements.map((element) => [element, element.textContent]))
  const currencies = figures.length > 0 ? currenciesFor(scan, figures) : undefined
  return { status: "rows", rows, identities, appended, extent: extentOf(elements), currencies }
}

const partsOfRows = (scan: Scan, rows: ReadonlyArray<Element>, { fields }: RowsRequest): ReadonlyArray<Element> =>
  rows.flatMap((row) => fields.flatMap(({ target }) => (target ? query(scan, target, row) : row)))

interface ListState {
  readonly count: number
  readonly provenance: Provenance | undefined
  /** Some rows were scrolled to, and the page may now be filling them in. */
  readonly wasRevealed: boolean
  readonly isStirring: boolean
}

/** How a list stands before it is read. With `reveals`, rows that wait to be seen are scrolled to first. */
export const listState = async (request: RowsRequest, reveals: boolean): Promise<ListState> => {
  const scan = new Scan()
  const rows = rowsOf(scan, request.each)
  const taken = rows.slice(0, request.limit)
  const lazy = reveals && !extentOf(rows).hasUndrawn ? taken.filter((row) => isLazy(row, true)) : []
  const wasRevealed = await reveal(partsOfRows(scan, lazy, request), true)
  const provenance = provenanceOf(() => partsOfRows(scan, taken, request))
  return { count: rows.length, provenance, wasRevealed, isStirring: isStirring() }
}

export const learnFields = ({ each, fields }: RowsRequest): ReadonlyArray<FieldProof | undefined> => {
  const scan = new Scan()
  const rows = query(scan, each)
  return fields.map(({ target, optional = false }) => target && learnField(scan, rows, target, optional))
}

/** Something that changes when a list has turned. */
export const fingerprint = (each: Target): string => {
  const rows = query(new Scan(), each)
  const hash = hashOf(rows.map((row) => `${row.innerHTML}${row.shadowRoot?.textContent}`).join(""))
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
