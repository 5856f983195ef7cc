import { CHANGE_COLUMN } from "../../../core/domain/Changes.js"
import { UNKNOWN } from "../../../core/tool/Shape.js"
import { datesOf } from "../../rows/Dates.js"
import { contentOf } from "../../rows/Out.js"
import type { Line } from "../../rows/OutColumns.js"
import { outlineWith } from "../../rows/Spread.js"
import type { Results } from "./Results.js"
import { spreadOf, type Table, type TableLine } from "./Table.js"

/** Some lines of a table as the file that `--out` would write. Where they are its changes, a column says which. */
export const fileOf = (
  { isBatch, compiled }: Results,
  { list }: Table,
  selected: ReadonlyArray<TableLine>,
  { name, areChanges }: { readonly name: string; readonly areChanges: boolean },
): Promise<string | Buffer> => {
  const lines = selected.map((line): Line => {
    const { status, input } = line.outcome
    const change = areChanges && { input: { [CHANGE_COLUMN]: line.mark ?? null, ...input } }
    const report = isBatch && { ...line.outcome, status: status === "unreached" ? "not started" : status }
    return { ...report, ...change, ...spreadOf(line, list) }
  })
  const outline = isBatch ? undefined : outlineWith(compiled?.output ?? UNKNOWN, list)
  return contentOf(name, { lines, outline, isDate: compiled ? datesOf(compiled) : () => false })
}
