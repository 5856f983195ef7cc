import { usage } from "../core/domain/Diagnostic.js"
import { quote } from "../core/domain/Text.js"

/** The rows that `--row 3,7 --row 9-12` names, of a batch that has `count`. */
export const parseRows = (lists: ReadonlyArray<string>, count: number): ReadonlyArray<number> => {
  const rows = lists
    .join(",")
    .split(",")
    .flatMap((part) => {
      const match = /^(\d+)(?:-(\d+))?$/.exec(part.trim())
      const [from, to] = [Number(match?.[1]), Number(match?.[2] ?? match?.[1])]
      if (!match || to < from) throw usage(`--row takes numbers and ranges, such as 3,7,9-12, not ${quote(part)}.`)
      if (from < 1 || to > count)
        throw usage(`--row ${part.trim()} is not among this batch's rows, which are 1 to ${count}.`)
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
