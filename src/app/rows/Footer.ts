import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { isFilled, type Line, type Origin, problem, textsOf } from "./Sheet.js"

const TOTAL =
  /^((grand |sub-?)?totals?|sum|summe|gesamt(summe|betrag)?|total (général|general|geral)|totale|totaal|summa|suma|razem|celkem|toplam|итого|всего|合計|総計|合计|总计|합계)( ?:.*| ?\(.*\))?$/i
/** "North Total" and "North Ergebnis", as a spreadsheet labels a group's sum. */
const SUBTOTAL = new RegExp(`${TOTAL.source}|^total | (total|ergebnis)$|^(zwischensumme|sous-total|小計|小计)`, "i")
const NOTE =
  /^((notes?|source|remarks?|hinweis|quelle|stand) ?:|(report )?(generated|exported|printed|created|last updated)( ?:| (on|at|by|from|with) | \d)|end of (report|file|list)\b|\(?\d+ (rows?|records?)\b|[*#※] )/i
const SENTENCE = /( \S+){3}\.$/

const figureIn = ({ cells }: Line, column: number): number => {
  const cell = cells[column]
  if (typeof cell?.value === "number") return cell.value
  const [, whole = "", fraction = ""] = /^(.*?)(?:[.,](\d\d?)\D*)?$/.exec(cell?.text ?? "") ?? []
  return Number(`${whole.replace(/[^\d-]/g, "")}.${fraction}0`)
}

const hasSumOf = (line: Line, above: ReadonlyArray<Line>): boolean =>
  line.cells.some((cell, column) => {
    const sum = isFilled(cell) ? above.reduce((total, row) => total + figureIn(row, column), 0) : 0
    return sum !== 0 && Math.abs(sum - figureIn(line, column)) < 0.005
  })

/** A firm may be called Total. A totals line also has a column's sum, or stands apart with a gap that no row has. */
const isTotalOf = (line: Line, above: ReadonlyArray<Line>, isApart: boolean): boolean =>
  hasSumOf(line, above) ||
  (isApart &&
    (textsOf(line).length === 1 ||
      (above[0]?.cells ?? []).some(
        (_, column) => !isFilled(line.cells[column]) && above.every(({ cells }) => isFilled(cells[column])),
      )))

const mayBe = (origin: Origin, line: Line, what: string): Error =>
  problem({ ...origin, ...line }, `it may be a row, or ${what}.`, "Delete it or, if it is a row, make it the first.")

/** A line among the rows that is called a total, and sums up those since the last such line. */
const refuseSubtotals = (origin: Origin, lines: ReadonlyArray<Line>): void => {
  let start = 0
  for (const [index, line] of lines.entries()) {
    if (!textsOf(line).some((text) => SUBTOTAL.test(text))) continue
    if (hasSumOf(line, lines.slice(start, index))) throw mayBe(origin, line, "a subtotal")
    start = index + 1
  }
}

const isLikeFooter = (line: Line): boolean => {
  const [first = "", second] = textsOf(line)
  return !second || TOTAL.test(first)
}

/** Real footers are short, and this keeps the work linear. */
const MAX_FOOTER_LINES = 20

/**
 * Takes the totals and notes from under a table. Running one as a row is as bad as dropping a row, so a line that may
 * be either is refused.
 */
export const withoutFooter = (
  origin: Origin,
  lines: ReadonlyArray<Line>,
  width: number,
  inputColumns: ReadonlyArray<number>,
): { readonly lines: ReadonlyArray<Line>; readonly warnings: ReadonlyArray<DiagnosticData> } => {
  // Only the first gap can end the table: where rows have gaps between them, a gap says nothing.
  const gap = lines.findIndex(({ row = 0 }, index) => row > (lines[index - 1]?.row ?? row) + 1)
  const tableEnd = gap > 0 && lines.slice(gap).every(isLikeFooter) ? gap : lines.length
  const warnings: Array<DiagnosticData> = []
  let end = lines.length
  for (const line of lines.slice(1).slice(-MAX_FOOTER_LINES).reverse()) {
    const [first = "", second] = textsOf(line)
    const isApart = end > tableEnd
    const isTotal = TOTAL.test(first)
    const isMarked = !second && NOTE.test(first)
    const hasInput = inputColumns.some((column) => isFilled(line.cells[column]))
    const isStray = isApart && (width > 1 || SENTENCE.test(first))
    if (!isTotal && !isMarked && !isStray) break
    const what = isTotal ? "a totals line" : "a note"
    const isCertain =
      !hasInput || (isTotal ? isTotalOf(line, lines.slice(0, end - 1), isApart) : isMarked && (width > 1 || isApart))
    if (!isCertain) throw mayBe(origin, line, `${what} under the table`)
    warnings.unshift(
      problem({ ...origin, ...line }, `it is left out, as ${what}.`, undefined, "rows.left_out").toJSON(),
    )
    end -= 1
  }
  const rows = lines.slice(0, end)
  refuseSubtotals(origin, rows)
  return { lines: rows, warnings }
}
