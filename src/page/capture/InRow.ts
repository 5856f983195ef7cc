import type { Reading } from "../../core/capability/Browser.js"
import { decodePercent } from "../../core/domain/Address.js"
import type { Target } from "../../core/domain/Target.js"
import { collapse, hasWords } from "../../core/domain/Text.js"
import { readCell } from "../query/Cell.js"
import { closest, contains } from "../query/Dom.js"
import { columnIn } from "../query/Fields.js"
import { query } from "../query/Query.js"
import type { Scan } from "../query/Scan.js"
import { runtime } from "./Link.js"
import type { Cells, InRow, RowsShown } from "./Protocol.js"
import { codeTargets, pathTo } from "./Selectors.js"

/* What is done in one row of a list, as it is to be done in each. */

const MOST_COMPARED = 200
const ROW: Target = { row: true }

let list: RowsShown | undefined

export const setList = (shown: RowsShown | undefined): void => {
  list = shown
}

const cellOf = (scan: Scan, row: Element, target: Target | undefined, reading: Reading): string | null => {
  const [element] = target ? query(scan, target, row) : [row]
  return element ? readCell(scan, element, reading) : null
}

/** What a row says, and the parts of the addresses that it leads to. */
const textsOf = (scan: Scan, row: Element): ReadonlyArray<string> => [
  ...scan.pieces(row),
  ...[row, ...scan.inside(row)]
    .flatMap((element) => element.getAttribute("href") ?? element.getAttribute("action") ?? [])
    .flatMap((address) => address.split(/[/?&=#]/).map(decodePercent)),
]

const ownTexts = (scan: Scan, row: Element, others: ReadonlyArray<Element>): ReadonlyArray<string> => {
  const shared = new Set(others.flatMap((other) => textsOf(scan, other)))
  // With no other row to compare it with, only a figure is surely its own.
  const isOwn = (text: string): boolean => (others.length > 0 ? !shared.has(text) : /\d/.test(text))
  return [...new Set(textsOf(scan, row))].filter((text) => /[\p{L}\p{N}]/u.test(text) && isOwn(text))
}

interface Subject {
  readonly scan: Scan
  readonly element: Element
  readonly row: Element
  readonly others: ReadonlyArray<Element>
  readonly cells: Cells
  /** The targets that go by its words. */
  readonly worded: ReadonlyArray<Target>
}

const wordsOf = ({ name, label, text, placeholder }: Target): string => name ?? label ?? text ?? placeholder ?? ""

/** Whether its words say which row this is, as a title does. "Pay" says what it does, even where other rows have "Refund". */
const namesRow = ({ scan, element, row, others, cells }: Subject, said: string, place: Target): boolean => {
  const isButton = scan.role(element) === "button"
  const holdsField = Object.values(cells).some((cell) => cell !== null && hasWords(said, cell))
  const likes = [element, ...others.flatMap((other) => query(scan, { ...place, hidden: true }, other))]
  const { size } = new Set(likes.map((like) => scan.name(like) || scan.text(like)))
  if (isButton && !holdsField) return false
  if (holdsField && !isButton && (size > 1 || likes.length === 1)) return true
  const isTitle =
    !isButton && (scan.pieces(row)[0] === said || closest(element, "h1, h2, h3, h4, h5, h6") !== undefined)
  return 2 * size > likes.length && size > (isTitle ? 0 : holdsField ? 1 : 2)
}

const inside = (target: Target): Target => ({ ...target, within: target.within ? inside(target.within) : ROW })

const likeInEachRow = (subject: Subject): Pick<InRow, "target" | "lacking"> => {
  const { scan, element, row, others, cells, worded } = subject
  if (element === row) return { target: ROW, lacking: 0 }
  const column = columnIn(scan, element, row)
  const within = column?.target
  const place = { css: pathTo(element, column?.cell ?? row), within }
  // A row may show its buttons only under the pointer.
  const countIn = (target: Target, other: Element): number =>
    query(scan, target, other).length || query(scan, { ...target, hidden: true }, other).length
  const isOnly = (target: Target): boolean =>
    countIn(target, row) === 1 && query(scan, { ...target, hidden: true }, row).includes(element)
  const lackingOf = (target: Target): number => others.filter((other) => countIn(target, other) !== 1).length
  const isData = worded.some((target) => namesRow(subject, wordsOf(target), place))
  // "Delete M1" is still a Delete in the next row. The process puts the field in.
  const isAroundField = (target: Target): boolean =>
    Object.entries(cells).some(([name, cell]) => {
      const [said, value] = [wordsOf(target), collapse(cell ?? "")]
      const { target: field, attribute } = list?.fields[name] ?? {}
      const isIn = (other: Element): boolean => {
        const theirs = said.replace(value, () => collapse(cellOf(scan, other, field, { attribute }) ?? ""))
        return countIn({ ...target, [target.name ? "name" : target.label ? "label" : "text"]: theirs }, other) === 1
      }
      return said !== value && hasWords(said, value) && others.every(isIn)
    })
  const around = isData ? worded.find((target) => isOnly(target) && isAroundField(target)) : undefined
  if (around) return { target: inside(around), lacking: 0 }
  const named = isData ? undefined : [...worded, ...worded.map((own) => ({ ...own, within }))].find(isOnly)
  if (named) return { target: inside(named), lacking: lackingOf(named) }
  const role = scan.role(element)
  const coded = codeTargets(scan, element, scan.text(element), true).filter(({ css }) => !css?.startsWith("#"))
  const byRole = /^(link|button|checkbox|radio|switch|textbox|spinbutton|combobox)$/.test(role) ? [{ role }] : []
  const wordless = (within ? [...byRole, ...coded] : [...coded, ...byRole]).map((own) => ({ ...own, within }))
  const [best = place] = (column?.cell === element ? [column.target] : [...wordless, place])
    .filter(isOnly)
    .map((target) => ({ target, lacking: lackingOf(target) }))
    .toSorted((a, b) => a.lacking - b.lacking)
    .map(({ target }) => target)
  return { target: inside(best), lacking: lackingOf(best) }
}

/** A list that stands inside a row, as its tags do, with the target for its items in any row. */
export const listInRow = (scan: Scan, items: ReadonlyArray<Element>): InRow | undefined => {
  const [first] = items
  const box = first?.parentElement
  const inRow = box ? inRowOf(scan, box, []) : undefined
  if (!first || !box || !inRow) return undefined
  const tag = `:scope > ${CSS.escape(first.localName)}`
  const shared = [...first.classList].filter((name) => items.every(({ classList }) => classList.contains(name)))
  const selectors = [tag, ...shared.map((name) => `${tag}.${CSS.escape(name)}`), `${tag}:has(> td)`]
  const css = selectors.find((each) => query(scan, { css: each }, box).length === items.length) ?? tag
  return { ...inRow, target: { css, within: inRow.target } }
}

/** Undefined outside the rows of the list that is being gone through. */
export const inRowOf = (scan: Scan, element: Element, worded: ReadonlyArray<Target>): InRow | undefined => {
  const rows = list ? query(scan, list.each) : []
  const row = rows.findLast((each) => contains(each, element))
  if (!list || !row) return undefined
  const fields = Object.entries(list.fields)
  const cells = Object.fromEntries(
    fields.map(([name, { target, attribute }]) => [name, cellOf(scan, row, target, { attribute })]),
  )
  // Another page may have a table too.
  if (fields.some(([name, { optional, all }]) => !optional && !all && cells[name] === null)) return undefined
  const others = rows.filter((other) => other !== row).slice(0, MOST_COMPARED)
  return {
    element: runtime.idOf(row),
    cells,
    texts: ownTexts(scan, row, others),
    ...likeInEachRow({ scan, element, row, others, cells, worded }),
  }
}
