import { looksGenerated } from "../../core/domain/Generated.js"
import type { FieldProof } from "../../core/domain/Proof.js"
import { isPositional, partsOf, type Target } from "../../core/domain/Target.js"
import { words } from "../../core/domain/Text.js"
import { CLUES } from "./Clues.js"
import { cellsUnder, placeOf } from "./Columns.js"
import { COMBINATOR, splitSelector } from "./Css.js"
import { query } from "./Query.js"
import type { Scan } from "./Scan.js"

/* A list's fields that go by position, and what keeps them to their meaning. */

const MOST_TRIED = 200
const MOST_KINDS = 6

export const countsElements = (target: Target): boolean =>
  isPositional(target) || partsOf(target).some(({ nth, column }) => nth !== undefined && column === undefined)

/** The target of an element's cell by its header, if it has one. */
export const columnIn = (
  scan: Scan,
  element: Element,
  row: Element,
): { readonly cell: Element; readonly target: Target } | undefined => {
  const { cell, header } = placeOf(scan, element, row) ?? {}
  if (!cell || !header || header.includes("${{")) return undefined
  const cells = cellsUnder(scan, header, row)
  const isOneHeader = cells.every((other, index) => index === 0 || cells[index - 1]?.nextElementSibling === other)
  if (!cells.includes(cell) || !isOneHeader) return undefined
  return { cell, target: { column: header, nth: cells.length > 1 ? cells.indexOf(cell) : undefined } }
}

/** Its tag, its classes, and the kind of address that it leads to. */
export const kindOf = (scan: Scan, element: Element): string => {
  const link = element.closest("a[href]")
  const section = link instanceof HTMLAnchorElement ? link.pathname.split("/").filter(Boolean).at(-2) : undefined
  const isLasting = section !== undefined && /^\D+$/.test(section) && !looksGenerated(section)
  return `${CLUES.kind(scan, element)}${isLasting ? ` /${section}/` : ""}`
}

/** A class may say a state, such as a colour, so one in common is enough. */
export const isOfKind = (kind: string, known: string): boolean => {
  const [a, b] = [kind, known].map((each) => {
    const [selector = "", section] = each.split(" ")
    const [tag, ...classes] = selector.split(".")
    return { tag, classes, section }
  })
  if (!a || !b || a.tag !== b.tag || a.section !== b.section) return false
  return a.classes.length + b.classes.length === 0 || a.classes.some((name) => b.classes.includes(name))
}

/** In a grid of plain boxes: the text in an element's place, in the line of the same shape that stands above the first row. */
export const headingOver = (scan: Scan, first: Element, element: Element): string | undefined => {
  const index = [...first.children].findIndex((cell) => cell.contains(element))
  const above = first.previousElementSibling ?? first.parentElement?.previousElementSibling
  const head = above?.childElementCount === 1 ? above.firstElementChild : above
  const cell = head && head.childElementCount > 1 ? head.children[index] : undefined
  return cell && words(scan.text(cell)).join(" ")
}

/** The endings of a target that may find its element inside the cell. */
const insideCell = ({ css = "", within, ...rest }: Target, element: Element): ReadonlyArray<Target> => {
  const parts = splitSelector(css.trim(), COMBINATOR)
  const endings = parts.flatMap((_, index) => (index % 2 === 1 ? [{ css: parts.slice(index).join("").trim() }] : []))
  return [...(within ? [{ ...rest, css: css || undefined }] : []), ...endings, { css: element.localName }]
}

/** While recording: the field by its header, where that finds the same in the rows; and what an optional one looks like. */
export const learnField = (
  scan: Scan,
  rows: ReadonlyArray<Element>,
  target: Target,
  optional: boolean,
): FieldProof | undefined => {
  if (!countsElements(target)) return undefined
  const found = rows.slice(0, MOST_TRIED).map((row) => ({ row, element: query(scan, target, row)[0] }))
  const { row, element } = found.find((each) => each.element) ?? {}
  if (!row || !element) return undefined
  const column = partsOf(target).some((part) => part.column) ? undefined : columnIn(scan, element, row)
  const candidates = !column
    ? []
    : column.cell === element
      ? [column.target]
      : insideCell(target, element).map((inner) => ({ ...inner, within: column.target }))
  // Rows whose cells were shifted are those in which the position is wrong.
  const comparable = found.filter((each) => each.row.childElementCount >= row.childElementCount)
  const byColumn = candidates.find((candidate) =>
    comparable.every((each) => {
      const [theirs, own] = [query(scan, candidate, each.row), query(scan, target, each.row)]
      return theirs.length === own.length && theirs.every((match, index) => match === own[index])
    }),
  )
  const kinds =
    optional && column?.cell !== element
      ? [...new Set(found.flatMap((each) => (each.element ? kindOf(scan, each.element) : [])))].sort()
      : undefined
  const over = !column && row === rows[0] ? headingOver(scan, row, element) : undefined
  const heading = over && !/\d/.test(over) && row.previousElementSibling?.className !== row.className ? over : undefined
  return { target: byColumn, heading, kinds: kinds && kinds.length <= MOST_KINDS ? kinds : undefined }
}
