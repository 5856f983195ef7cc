import type { Target } from "../../core/domain/Target.js"
import { setList } from "../capture/InRow.js"
import { isPageNumber, pageAfterCurrent } from "../capture/Pager.js"
import { rowAt, targetOfRows } from "../capture/Selectors.js"
import { fieldSource } from "../capture/Sources.js"
import { sight } from "../capture/Targets.js"
import { contains } from "../query/Dom.js"
import { query } from "../query/Query.js"
import { Scan } from "../query/Scan.js"
import type { Purpose } from "./Protocol.js"

/** The targets that a click by hand would give an element, the best first. None where it does not suit the purpose. */
export const targetsFor = (element: Element, { use, reads, each }: Purpose): ReadonlyArray<Target> => {
  const scan = new Scan()
  if (use === "rows") {
    const row = rowAt(scan, element)
    return row ? [targetOfRows(scan, row)] : []
  }
  if (use === "turn" && isPageNumber(scan, element)) return [pageAfterCurrent(scan, element) ?? []].flat()
  if (use === "field") {
    const all = each ? query(scan, each) : []
    const own = all.findLast((row) => contains(row, element))
    return own ? [fieldSource(scan, { label: "", element, ...reads }, { all, own }).target ?? { css: ":scope" }] : []
  }
  setList(each && { each, fields: {} })
  const { targets, inRow } = sight(element, use, reads)
  return inRow ? [inRow.target] : targets
}
