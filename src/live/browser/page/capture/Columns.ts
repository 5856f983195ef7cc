import type { Target } from "../../../../domain/Target.js"
import { xpathString } from "../../../../domain/Text.js"
import { headerOf, TABLE } from "../Clues.js"
import { isText, lineOf } from "../Dom.js"
import { query } from "../Query.js"
import type { Scan } from "../Scan.js"

/* A cell by its column's header, in a target that runs as written. */

const textsIn = (scan: Scan, element: Element): ReadonlyArray<string> =>
  scan.visible(element) && !element.matches("select, textarea")
    ? [...element.childNodes].flatMap((node) =>
        node instanceof Element ? textsIn(scan, node) : isText(node) ? node.data.replace(/[ \t\r\n]+/g, " ") : [],
      )
    : []

/** Text by text, so that a sort arrow, a script or a hidden menu in the header makes no difference. */
const testFor = (scan: Scan, header: Element): string => {
  const texts = textsIn(scan, header).map((text) => text.replace(/^ | $/g, ""))
  const worded = texts.filter((text) => /\p{L}/u.test(text))
  return (worded.length > 0 ? worded : texts.filter((text) => /[\p{N}\p{Sc}#%]/u.test(text)))
    .map((text) => `[.//text()[normalize-space()=${xpathString(text)}]]`)
    .join("")
}

/** From a cell to the cells of the header's row. */
const stepsTo = (header: Element, table: Element): string => {
  if (table.localName !== "table") return `ancestor::*[@role="${table.role}"][1]//*[@role="columnheader"]`
  return `ancestor::table[1]/${header.closest("thead") ? "thead/tr" : header.closest("tr")?.parentNode === table ? "tr[1]" : "*/tr[1]"}/*`
}

const spanOf = (cell: Element): number => Number(cell.getAttribute("colspan") ?? 1)

const startOf = (cell: Element): number => {
  const cells = [...(cell.parentElement?.children ?? [])]
  return cells.slice(0, cells.indexOf(cell)).reduce((sum, before) => sum + spanOf(before), 0)
}

/** As `startOf`, in XPath. */
const counted = (from: string): string =>
  `count(${from}preceding-sibling::*[not(@colspan)]) + sum(${from}preceding-sibling::*/@colspan)`

export interface Column {
  readonly cell: Element
  /** Inside a row. It matches nothing once the header is gone, or is there twice. */
  readonly target: Target
}

/** The cell of a row that an element is in, where counting to its header finds it. */
export const columnIn = (scan: Scan, element: Element, row: Element): Column | undefined => {
  const cell = lineOf(element).find(({ parentElement }) => parentElement === row)
  const [table, header] = [row.closest(TABLE), cell && headerOf(scan, cell)]
  const test = header && testFor(scan, header)
  if (!cell || !table || !header || !test || test.includes("${{")) return undefined
  // A cell that reaches down into other rows is in none of their counts.
  const isCounted = (tall: Element): boolean =>
    tall.closest("thead") !== null && header.parentElement === table.querySelector("tr")
  const talls = [...table.querySelectorAll(":scope > * > tr > [rowspan]:not([rowspan='1'])")]
  const shift = startOf(cell) - startOf(header)
  if (!talls.every(isCounted) || shift < 0 || shift >= spanOf(header)) return undefined
  const headers = `${stepsTo(header, table)}${test}`
  const start = `${counted(`${headers}/`)}${shift > 0 ? ` + ${shift}` : ""}`
  const anywhere = { xpath: `self::*[count(${headers}) = 1]/*[${counted("")} = ${start}]` }
  // With no thead, each look at the header passes every row. While the column has not moved, one look for a row will do.
  const isUnmoved = `${headers}[${counted("")} = ${startOf(header)}][count(../*${test}) = 1]`
  const unmoved = { xpath: `self::*[${isUnmoved}]/*[${counted("")} = ${startOf(cell)}]` }
  const target = header.closest("thead") ? anywhere : { anyOf: [unmoved, anywhere] }
  return query(scan, target, row)[0] === cell ? { cell, target } : undefined
}
