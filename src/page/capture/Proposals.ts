import { childNodesOf, childrenOf, isText } from "../query/Dom.js"
import { columnIn } from "../query/Fields.js"
import type { Scan } from "../query/Scan.js"
import type { Pointed } from "./Protocol.js"
import { fieldSource, iconOf, linkOf, pointedOf, type Rows, textOf, type Way } from "./Sources.js"

/* The fields that a person may want of a list, from one of its rows. */

const MOST_FIELDS = 20
/** Each proposal is tried in every row, while the person waits. */
const MOST_ROWS = 2000
const MOST_COMPARED = 50
const NO_FIELD = "button, [role=button], input, select, textarea, script, style"

const hasOwnText = (element: Element): boolean =>
  childNodesOf(element).some((node) => isText(node) && /[\p{L}\p{N}]/u.test(node.data))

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
  // "An hour ago" says less than the time itself.
  if (element.hasAttribute("datetime")) return [{ ...textOf(element), attribute: "datetime" }]
  // A link's class says more than that of the box inside it.
  if (element.matches("a[class]") && scan.pieces(element).length === 1 && saysSomething(scan, element))
    return [textOf(element)]
  const parts = childrenOf(element).filter((child) => saysSomething(scan, child))
  // In "<a>#7</a> opened by <a>Ada</a>", the words between the links are the same in every row.
  const isLine = parts.filter((part) => part.matches("a, [class], [datetime]")).length > 1
  const isWhole = element === rows.own ? scan.pieces(element).length === 1 : !isLine
  return hasOwnText(element) && isWhole
    ? [textOf(element)]
    : childrenOf(element).flatMap((child) => waysIn(scan, child, rows))
}

const proposalOf = (scan: Scan, way: Way, rows: Rows): Pointed =>
  pointedOf(scan, way.element, [fieldSource(scan, way, rows)], rows)

const textsIn = (scan: Scan, rows: Rows): ReadonlyArray<Pointed> =>
  waysIn(scan, rows.own, rows)
    .slice(0, MOST_FIELDS)
    .flatMap((way) => {
      const pointed = proposalOf(scan, way, rows)
      const [{ cells, target }] = pointed.sources
      const texts = new Set(cells.map(({ text }) => text?.trim() ?? ""))
      // What every row says is a caption, unless it is a link, a time or a cell under a header.
      const isData = texts.size > 1 || cells.length < 3 || way.attribute || way.element.matches("a") || target?.column
      return isData && [...texts].some(Boolean) ? [pointed] : []
    })

export const proposalsFor = (scan: Scan, rows: Rows): ReadonlyArray<Pointed> => {
  const { all, own } = rows
  if (all.length > MOST_ROWS) return []
  // Another row may have a badge that this one lacks.
  const fullest = all
    .slice(0, MOST_COMPARED)
    .reduce((most, row) => (scan.pieces(row).length > scan.pieces(most).length ? row : most), own)
  const texts = [...new Set([own, fullest])].flatMap((row) => textsIn(scan, { all, own: row }))
  const said = texts.map(({ sources }) => JSON.stringify(sources[0].cells))
  const link = [own, ...scan.inside(own)].find(
    (element) => element.matches("a[href]:not([href^='#'], [href^='javascript:' i])") && saysSomething(scan, element),
  )
  return [
    ...texts
      .filter(({ row }, index) => all[row] === own || said.indexOf(said[index] ?? "") === index)
      .slice(0, MOST_FIELDS),
    ...(link ? [{ ...proposalOf(scan, linkOf(link), rows), captions: ["link"] }] : []),
  ]
}
