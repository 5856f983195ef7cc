import type { Json } from "../../../core/domain/Json.js"
import { showValue } from "../../../core/domain/Shown.js"
import { oncePer, Recent } from "../Recent.js"
import { type Cells, numberIn } from "./Columns.js"
import type { Table, TableLine } from "./Table.js"

/** Which lines of a table, and in which order. */
export interface Selection {
  /** Words, all of which a line must have. */
  readonly find?: string | undefined
  readonly status?: string | undefined
  /** A mark, or `any`. Without it, all lines but those that were removed. */
  readonly change?: string | undefined
  /** A column's name. */
  readonly sort?: string | undefined
  readonly isDescending?: boolean | undefined
}

const collate = new Intl.Collator("en", { numeric: true }).compare

/** So that "cafe" finds "Café". */
const folded = (text: string): string =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")

const textOf = (cells: Cells = []): string => Object.values(cells).map(showValue).join("\n")

const textsOf = oncePer(({ lines }: Table) =>
  lines.map(({ cells, before }) => folded(`${textOf(cells)}\n${textOf(before)}`)),
)

const rankOf = (value: Json | undefined): number | string => numberIn(value) ?? showValue(value)

/** Numbers come before texts, and empty cells last in either direction. */
const sorted = (lines: ReadonlyArray<TableLine>, index: number, sign: number): ReadonlyArray<TableLine> =>
  lines
    .map((line) => ({ line, rank: rankOf(line.cells[index]) }))
    .sort(({ rank: a }, { rank: b }) => {
      if (a === "" || b === "") return Number(a === "") - Number(b === "")
      if (typeof a === "number") return sign * (typeof b === "number" ? a - b : -1)
      return sign * (typeof b === "number" ? 1 : collate(a, b))
    })
    .map(({ line }) => line)

const remembered = oncePer((_: Table) => new Recent<ReadonlyArray<TableLine>>(4))

export const select = (table: Table, selection: Selection): ReadonlyArray<TableLine> => {
  const { find = "", status, change, sort, isDescending } = selection
  const once = (key: unknown, make: () => ReadonlyArray<TableLine>): ReadonlyArray<TableLine> =>
    remembered(table).get(JSON.stringify(key)) ?? remembered(table).set(JSON.stringify(key), make())
  const column = table.columns.find(({ name }) => name === sort)
  // The whole table is sorted, so that each key of a search only filters.
  const ordered = column
    ? once([sort, isDescending], () => sorted(table.lines, column.index, isDescending ? -1 : 1))
    : table.lines
  const words = folded(find).split(/\s+/).filter(Boolean)
  const texts = words.length > 0 ? textsOf(table) : []
  return once(selection, () =>
    ordered.filter(
      ({ id, mark, outcome }) =>
        (change === undefined ? mark !== "removed" : change === "any" ? mark : mark === change) &&
        (status === undefined || outcome.status === status) &&
        words.every((word) => texts[id]?.includes(word)),
    ),
  )
}
