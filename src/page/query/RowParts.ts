import { Scan } from "./Scan.js"

/*
 * A grid's row may be more than its element holds. Pinned columns are often in an element of their own, and columns that
 * are scrolled out of view are not drawn. The row is the same one all the same.
 */

export const GRID_ROW = "tr, [role=row]"
const GRID = "[role=grid], [role=treegrid], [role=table], table"
const CELL = "td, th, [role=cell], [role=gridcell], [role=rowheader]"

const twins = new WeakMap<Scan, Map<Element, ReadonlyMap<string | null, ReadonlyArray<Element>>>>()

/** The elements that make up a row: those of its grid with its `aria-rowindex`. */
export const partsOfRow = (scan: Scan, row: Element): ReadonlyArray<Element> => {
  const grid = row.ariaRowIndex === null ? null : row.closest("[aria-rowcount]")
  if (!grid) return [row]
  const grids = twins.get(scan) ?? new Map()
  const rows = (): ReadonlyArray<Element> =>
    [...grid.querySelectorAll(GRID_ROW)].filter((other) => other.closest("[aria-rowcount]") === grid)
  if (!grids.has(grid))
    twins.set(
      scan,
      grids.set(
        grid,
        Map.groupBy(rows(), ({ ariaRowIndex }) => ariaRowIndex),
      ),
    )
  return twins.get(scan)?.get(grid)?.get(row.ariaRowIndex) ?? [row]
}

export const cellsOfRow = (row: Element): ReadonlyArray<Element> =>
  [...row.querySelectorAll(CELL)].filter((cell) => cell.closest(GRID_ROW) === row)

/** By each column's number, or else by where it stands in the row. */
type Texts = ReadonlyMap<number, ReadonlyArray<string>>

const textsOf = (scan: Scan, row: Element): Texts =>
  new Map(
    cellsOfRow(row).map((cell) => [
      Number(cell.ariaColIndex) || Math.round(cell.getBoundingClientRect().x - row.getBoundingClientRect().x),
      scan.pieces(cell),
    ]),
  )

/** What changes where a list gives an element to another row. */
export const stampOf = (row: Element): string =>
  [...row.attributes]
    .flatMap(({ name, value }) => (/(^|-)(id|key|(row)?index|posinset)$/.test(name) ? value : []))
    .concat(row instanceof HTMLElement ? [row.style.top, row.style.transform] : [])
    .join(" ")

/** By the box that the rows are in, and then by each one's stamp, since it may be drawn anew. */
const remembered = new Map<Node | null, Map<string | Element, Texts>>()

const keyOf = (row: Element): string | Element => stampOf(row).trim() || row

/** One cell may have been edited since. With more that differ, it is another row. */
const recall = (scan: Scan, row: Element): Texts => {
  const texts = remembered.get(row.parentNode)?.get(keyOf(row))
  if (!texts || !row.matches(GRID_ROW)) return new Map()
  const now = textsOf(scan, row)
  const changed = [...now].filter(([column, own]) => `${texts.get(column) ?? own}` !== `${own}`)
  return new Map(changed.length > 1 ? [] : [...texts].filter(([column]) => !now.has(column)))
}

/** Before a grid is scrolled sideways. A plain table draws all its columns. */
export const rememberRows = (box: Element): void => {
  const scan = new Scan()
  const rows = scan.inside(box.closest(GRID) ?? box).filter((row) => row.matches("[role=row], tr[aria-rowindex]"))
  const allOf = (row: Element): Texts =>
    new Map([...recall(scan, row), ...textsOf(scan, row)].sort(([a], [b]) => a - b))
  for (const [holder, own] of Map.groupBy(rows, ({ parentNode }) => parentNode))
    remembered.set(holder, new Map(own.map((row) => [keyOf(row), allOf(row)])))
}

/** What is done outside a row, such as sorting, may put another in its place with no sign of that. */
export const watchRows = (): void => {
  const forget = (event: Event): void => {
    const row = event.composedPath().find((node): node is Element => node instanceof Element && node.matches(GRID_ROW))
    const texts = row && remembered.get(row.parentNode)?.get(keyOf(row))
    remembered.clear()
    if (texts) remembered.set(row.parentNode, new Map([[keyOf(row), texts]]))
  }
  for (const type of ["click", "keydown"]) addEventListener(type, forget, true)
}

/** The texts of a row that its element does not show. */
export const restOfRow = (scan: Scan, row: Element): ReadonlyArray<string> => [
  ...partsOfRow(scan, row).flatMap((part) => (part === row ? [] : scan.pieces(part))),
  ...[...recall(scan, row).values()].flat(),
]
