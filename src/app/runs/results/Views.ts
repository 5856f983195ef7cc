import type { Counts, Growing } from "../Views.js"

/* What the process tells the page of a table of results. */

export type Mark = "added" | "changed" | "removed"

export interface FileView {
  readonly name: string
  /** From the workspace. */
  readonly path: string
  readonly size: number
  readonly sha256: string
  /** It has been deleted or pruned. */
  readonly isGone: boolean
}

export interface CellView {
  readonly text: string
  /** What it was in the last Run, where that was something else. */
  readonly before?: string | undefined
  readonly files?: ReadonlyArray<FileView> | undefined
}

export interface ColumnView {
  readonly name: string
  readonly group: "row" | "input" | "status" | "output" | "note"
  /** All that it holds are numbers or money. */
  readonly isNumeric: boolean
}

export interface LineView {
  /** Its place in the whole table. */
  readonly id: number
  /** Absent for a row of a batch that has not started. */
  readonly runId?: string | undefined
  readonly status: keyof Counts
  readonly mark?: Mark | undefined
  readonly cells: ReadonlyArray<CellView>
}

export interface Comparison {
  /** The Run that a single one is compared with. Each row of a batch has its own. */
  readonly since?: { readonly runId: string; readonly startedAt: string } | undefined
  /** The field that says which old line a new one was, and the fields that could. */
  readonly key?: string | undefined
  readonly keys: ReadonlyArray<string>
  readonly counts: Readonly<Record<Mark, number>>
}

/** One page of the table. */
export interface ResultsView extends Growing {
  readonly columns: ReadonlyArray<ColumnView>
  /** How many more there are than can be shown. */
  readonly columnsLeft: number
  readonly lines: ReadonlyArray<LineView>
  /** The index of the first of them among those that match, and how many a page has. */
  readonly from: number
  readonly pageSize: number
  readonly matched: number
  readonly total: number
  /** The list that has a line for each element, and all that the output has. */
  readonly list?: string | undefined
  readonly lists: ReadonlyArray<string>
  /** Absent where there is no earlier Run. */
  readonly comparison?: Comparison | undefined
}
