import { isSame } from "../../../core/domain/Changes.js"
import { isObject, type Json } from "../../../core/domain/Json.js"
import { isSavedFile, showValue } from "../../../core/domain/Shown.js"
import { clip } from "../../../core/domain/Text.js"
import { nameOf } from "../../rows/Spread.js"
import { filesIn } from "./Downloads.js"
import type { Table, TableLine } from "./Table.js"
import type { CellView, ResultsView } from "./Views.js"

const PAGE_SIZE = 100
const MOST_COLUMNS = 200
const CELL_LENGTH = 500

const shown = (value: Json | undefined): string => clip(showValue(value), CELL_LENGTH)

const cellView = (workspace: string, { cells, before }: TableLine, index: number): CellView => {
  const value = cells[index]
  const files = filesIn(workspace, value)
  const isOnlyFiles = [value].flat().every((item) => isObject(item) && isSavedFile(item))
  return {
    text: isOnlyFiles && files.length === [value].flat().length ? "" : shown(value),
    before: before && !isSame(before[index], value) ? shown(before[index]) : undefined,
    files: files.length > 0 ? files : undefined,
  }
}

/** The page of the selected lines that `wanted` is on, or the last. */
export const pageOf = (
  workspace: string,
  { columns: all, lines, list, lists, comparison }: Table,
  selected: ReadonlyArray<TableLine>,
  wanted: number,
): Omit<ResultsView, "isPartial"> => {
  const columns = all.slice(0, MOST_COLUMNS)
  const from = Math.floor(Math.max(0, Math.min(wanted, selected.length - 1)) / PAGE_SIZE) * PAGE_SIZE
  return {
    columns: columns.map(({ name, group, isNumeric }) => ({ name, group, isNumeric })),
    columnsLeft: all.length - columns.length,
    lines: selected.slice(from, from + PAGE_SIZE).map((line) => ({
      id: line.id,
      runId: line.outcome.runId,
      status: line.outcome.status,
      mark: line.mark,
      cells: columns.map(({ index }) => cellView(workspace, line, index)),
    })),
    from,
    pageSize: PAGE_SIZE,
    matched: selected.length,
    total: lines.length - (comparison?.counts.removed ?? 0),
    list: list && nameOf(list),
    lists,
    comparison,
  }
}
