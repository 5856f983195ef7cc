import { loosen } from "../../core/domain/Text.js"
import { lineOf } from "./Dom.js"
import type { Scan } from "./Scan.js"

/* A table's cells by their column's header. Each table is laid out once for a look, however many rows are read. */

const TABLE = "table, [role=table], [role=grid], [role=treegrid]"
export const CELL = "td, th, [role=rowheader], [role=cell], [role=gridcell]"
const ROW = "tr, [role=row]"

type View = Pick<Scan, "inside" | "text">

interface Grid {
  /** For each row, the cell that covers each column. It may reach down from a row above. */
  readonly rows: ReadonlyMap<Element, ReadonlyArray<Element>>
  /** The first column of each cell. */
  readonly starts: ReadonlyMap<Element, number>
  /** For each column, its lowest header. */
  readonly headers: ReadonlyArray<Element | undefined>
  /** The header above that one, as "Sold" stands above "Quantity". */
  readonly groups: ReadonlyArray<Element | undefined>
}

const spanOf = (cell: Element, way: "col" | "row"): number =>
  cell instanceof HTMLTableCellElement ? cell[`${way}Span`] : Number(cell.getAttribute(`aria-${way}span`)) || 1

const cellsOf = (row: Element): ReadonlyArray<Element> =>
  row instanceof HTMLTableRowElement
    ? [...row.cells]
    : [...row.querySelectorAll(`${CELL}, [role=columnheader]`)].filter((cell) => cell.closest(ROW) === row)

/** The column headers of a table, from the top down. */
const headersOf = (table: Element): ReadonlyArray<Element> => {
  const inHead = table.querySelectorAll(":scope > thead :is(th, td), [role=columnheader]")
  const first = table.querySelector("tr")
  return [...(inHead.length > 0 || !first || first.querySelector("td:not(:empty)") ? inHead : first.children)]
}

const layOut = (scan: View, table: Element): Grid => {
  const all =
    table instanceof HTMLTableElement
      ? [...table.rows]
      : [...table.querySelectorAll(ROW)].filter((row) => row.closest(TABLE) === table)
  const rows = new Map(all.map((row): [Element, Array<Element>] => [row, []]))
  const starts = new Map<Element, number>()
  for (const [index, row] of all.entries()) {
    let column = 0
    for (const cell of cellsOf(row)) {
      const stated = Number(cell.getAttribute("aria-colindex"))
      if (stated > 0) column = stated - 1
      while (rows.get(row)?.[column]) column++
      starts.set(cell, column)
      const end = column + spanOf(cell, "col")
      // A span of 0 reaches to the end of its part of the table.
      for (const below of all.slice(index, index + (spanOf(cell, "row") || all.length))) {
        const slots = below.parentElement === row.parentElement ? rows.get(below) : undefined
        for (let at = column; slots && at < end; at++) slots[at] = cell
      }
      column = end
    }
  }
  const headers: Array<Element | undefined> = []
  const groups: Array<Element | undefined> = []
  for (const header of headersOf(table)) {
    const start = starts.get(header)
    // A row of filters below the headers names nothing.
    if (start === undefined || scan.text(header) === "") continue
    for (let at = 0; at < spanOf(header, "col"); at++) {
      groups[start + at] = headers[start + at]
      headers[start + at] = header
    }
  }
  return { rows, starts, headers, groups }
}

const grids = new WeakMap<View, Map<Element, Grid>>()

const gridOf = (scan: View, inner: Element): Grid | undefined => {
  const table = inner.closest(TABLE)
  const known = grids.get(scan) ?? new Map<Element, Grid>()
  grids.set(scan, known)
  if (table && !known.has(table)) known.set(table, layOut(scan, table))
  return table ? known.get(table) : undefined
}

const loosened = new WeakMap<View, Map<Element | string, string>>()

/** Without case, punctuation or a sort arrow. */
const wordsOf = (scan: View, header: Element | string): string => {
  const known = loosened.get(scan) ?? new Map<Element | string, string>()
  const text = known.get(header) ?? loosen(typeof header === "string" ? header : scan.text(header))
  loosened.set(scan, known.set(header, text))
  return text
}

const fullNameOf = (scan: View, { headers, groups }: Grid, column: number): string =>
  [groups[column], headers[column]].flatMap((header) => (header ? scan.text(header) : [])).join(" ")

const columnsNamed = (scan: View, grid: Grid, name: string): ReadonlyArray<number> =>
  grid.headers.flatMap((header, column) => {
    const names = !header ? [] : grid.groups[column] ? [header, fullNameOf(scan, grid, column)] : [header]
    return names.some((each) => wordsOf(scan, each) === wordsOf(scan, name)) ? column : []
  })

export const hasColumn = (scan: View, row: Element, name: string): boolean => {
  const grid = gridOf(scan, row)
  return grid !== undefined && columnsNamed(scan, grid, name).length > 0
}

/** The cells under a header, in one row or in all the rows inside an element. */
export const cellsUnder = (scan: View, name: string, scope: Element | undefined): ReadonlyArray<Element> => {
  const rows = scope?.matches(ROW) ? [scope] : scan.inside(scope).filter((element) => element.matches(ROW))
  const cells = rows.flatMap((row) => {
    const grid = gridOf(scan, row)
    const columns = grid ? columnsNamed(scan, grid, name) : []
    // A cell that reaches in from the left, as a note across the table does, is not this column's.
    return columns.flatMap((column) => {
      const cell = grid?.rows.get(row)?.[column]
      return cell && grid?.starts.get(cell) === column && cell !== grid.headers[column] ? cell : []
    })
  })
  return [...new Set(cells)]
}

interface CellPosition {
  readonly cell: Element
  readonly column: number
  readonly header: string | undefined
}

/** The cell that an element is in: the nearest, or that of a given row. */
export const placeOf = (scan: View, element: Element, row?: Element): CellPosition | undefined => {
  const cell = lineOf(element).find((box) => box.matches(CELL) && (!row || box.closest(ROW) === row))
  const grid = cell && gridOf(scan, cell)
  const column = cell && grid?.starts.get(cell)
  if (!cell || !grid || column === undefined) return undefined
  const header = grid.headers[column]
  if (!header || header === cell) return { cell, column, header: undefined }
  const hasTwin =
    grid.groups[column] &&
    grid.headers.some((other) => other && other !== header && wordsOf(scan, other) === wordsOf(scan, header))
  return { cell, column, header: hasTwin ? fullNameOf(scan, grid, column) : scan.text(header) }
}

/** Whether a cell from a row above has moved this row's cells out of their count. */
export const isShifted = (scan: View, { cell, column }: CellPosition): boolean => {
  const row = cell.closest(ROW)
  const slots = (row && gridOf(scan, row)?.rows.get(row)) ?? []
  return slots.slice(0, column).some((other) => other.closest(ROW) !== row)
}
