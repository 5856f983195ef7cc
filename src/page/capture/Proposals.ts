import { childNodesOf, childrenOf, isText } from "../query/Dom.js"
import { columnIn } from "../query/Fields.js"
import type { Scan } from "../query/Scan.js"
import type { Pointed } from "./Protocol.js"
import { fieldSource, iconOf, linkOf, pointedOf, type Rows, textOf, type Way } from "./Sources.js"

/* The fields that a person may want of a list, from one of its rows. */

const MOST_FIELDS = 20
/** Each proposal is tried in every row, while the person waits. */
const MOST_ROWS = 2000
const NO_FIELD = "button, [role=button], input, select, textarea, script, style"

const hasOwnText = (element: Element): boolean =>
  [...childNodesOf(element)].some((node) => isText(node) && /[\p{L}\p{N}]/u.test(node.data))

const saysSomething = (scan: Scan, element: Element): boolean =>
  scan.visible(element) &&
  !scan.concealed(element) &&
  !element.matches(NO_FIELD) &&
  (hasOwnText(element) || childrenOf(element).some((child) => saysSomething(scan, child)))

/** The cells that have a header, and elsewhere the elements that hold a text of their own. */
const waysIn = (scan: Scan, element: Element, rows: Rows): ReadonlyArray<Way> => {
  const column = columnIn(scan, element, rows.own)
  if (column?.cell === element && scan.visible(element)) {
    if (saysSomething(scan, element)) return [textOf(element)]
    if (element.querySelector(NO_FIELD)) return []
    // It is blank in this row, or has only a picture.
    return [iconOf(scan, element) ?? textOf(element)]
  }
  if (!scan.visible(element) || scan.concealed(element) || element.matches(NO_FIELD)) return []
  if (
    element.matches("time, [datetime]") ||
    (hasOwnText(element) && (element !== rows.own || scan.pieces(element).length === 1))
  )
    return [textOf(element)]
  return childrenOf(element).flatMap((child) => waysIn(scan, child, rows))
}

export const proposalsFor = (scan: Scan, rows: Rows): ReadonlyArray<Pointed> => {
  if (rows.all.length > MOST_ROWS) return []
  const link = [rows.own, ...scan.inside(rows.own)].find(
    (element) => element.matches("a[href]:not([href^='#'], [href^='javascript:' i])") && saysSomething(scan, element),
  )
  const texts = waysIn(scan, rows.own, rows).slice(0, MOST_FIELDS)
  const propose = (way: Way): Pointed => pointedOf(scan, way.element, [fieldSource(scan, way, rows)], rows)
  // What every row says is a caption, unless it stands under a header.
  const isData = ({ sources: [{ cells, target }] }: Pointed): boolean =>
    cells.some(({ text }) => text?.trim()) &&
    Boolean(rows.all.length < 3 || target?.column || target?.within || new Set(cells.map(({ text }) => text)).size > 1)
  return [...texts.map(propose), ...(link ? [{ ...propose(linkOf(link)), captions: ["link"] }] : [])].filter(isData)
}
