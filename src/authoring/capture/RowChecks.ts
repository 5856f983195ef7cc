import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { plural } from "../../core/domain/Text.js"
import { type Move, sightingOf } from "./Move.js"
import { leadsToList, type Round } from "./Round.js"
import { holdsRow } from "./RowWording.js"

/* What holds for the row that was shown, and may not for the next. */

const code = "record.row_unlike"

/** Where a Run may stop at another row. */
export const warningsOf = (move: Move, round: Round): ReadonlyArray<DiagnosticData> => {
  const inRow = sightingOf(move)?.inRow
  if (!inRow || !round.isOwn(inRow)) return []
  const unlike = {
    code,
    message: `${plural(inRow.lacking, "other row")} of the list lacked this element, or had several.`,
    hint: "A Run stops at the first such row. Narrow the list to the rows that the ops suit.",
  } as const
  const returning = {
    code,
    message: "this op returns to the row after the list was left, and a row of a later page may not show then.",
    hint: "Do all that is done in the row itself before you leave the list.",
  } as const
  const hasLeft = round.list.next && round.entry && move.document !== round.entry.document
  return [...(inRow.lacking > 0 ? [unlike] : []), ...(hasLeft ? [returning] : [])]
}

/** Whether every round would go to the page of the row that was shown. `worded` is the address as its op has it. */
export const goesToShownRow = (move: Move, worded: string, round: Round): boolean => {
  const { intent } = move
  if (intent.op !== "navigate" || leadsToList(move, round.list)) return false
  const index = round.moves.findIndex((each) => each.intent === intent)
  const isRevisit = round.moves.slice(0, index).some(({ pageUrl }) => pageUrl === intent.url)
  return holdsRow(worded, round) || (isRevisit && !worded.includes("${{ row."))
}
