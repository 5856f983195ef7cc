import type { Target } from "../../core/domain/Target.js"
import { setList } from "../capture/InRow.js"
import { isPageNumber, pageAfterCurrent } from "../capture/Pager.js"
import { alikesOf, rowsAround, targetOfRows } from "../capture/Selectors.js"
import { sight } from "../capture/Targets.js"
import { Scan } from "../query/Scan.js"
import type { Purpose } from "./Protocol.js"

/** A field's target is inside its row without saying so. */
const withoutRow = ({ within, ...target }: Target): Target =>
  within && !within.row ? { ...target, within: withoutRow(within) } : target

/** The targets that a click by hand would give an element, the best first. None where it does not suit the purpose. */
export const targetsFor = (element: Element, { use, reads, each }: Purpose): ReadonlyArray<Target> => {
  const scan = new Scan()
  if (use === "rows") {
    const boxes = rowsAround(scan, element)
    const row = boxes.find((box) => alikesOf(scan, box).length > 1 && scan.pieces(box).length > 1) ?? boxes[0]
    return row ? [targetOfRows(scan, row)] : []
  }
  if (use === "turn" && isPageNumber(scan, element)) return [pageAfterCurrent(scan, element) ?? []].flat()
  setList(each && { each, fields: {} })
  const { targets, inRow } = sight(element, use === "field" ? "extract" : use, reads)
  if (use === "field") return inRow ? [withoutRow(inRow.target)] : []
  return inRow ? [inRow.target] : targets
}
