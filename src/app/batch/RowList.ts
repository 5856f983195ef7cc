import { usage } from "../../core/domain/Diagnostic.js"

export type Range = readonly [from: number, to: number]

/** The rows in some ranges, of a batch that has `count`. */
export const rowsIn = (ranges: ReadonlyArray<Range>, count: number): ReadonlyArray<number> => {
  const rows = ranges.flatMap(([from, to]) => {
    if (from < 1 || to > count)
      throw usage(`--row ${from}${to > from ? `-${to}` : ""} is not among this batch's rows, which are 1 to ${count}.`)
    return Array.from({ length: to - from + 1 }, (_, index) => from + index)
  })
  return [...new Set(rows)].sort((a, b) => a - b)
}

/** As `--row` takes them. */
export const showRows = (rows: ReadonlyArray<number>): string => {
  const ranges: Array<[from: number, to: number]> = []
  for (const row of rows.toSorted((a, b) => a - b)) {
    const last = ranges.at(-1)
    if (last?.[1] === row - 1) last[1] = row
    else ranges.push([row, row])
  }
  return ranges.map(([from, to]) => (from === to ? from : `${from}${to === from + 1 ? "," : "-"}${to}`)).join(",")
}

export const nameRows = (rows: ReadonlyArray<number>): string =>
  `${rows.length === 1 ? "row" : "rows"} ${showRows(rows)}`
