import type { RowCell, Target } from "../../core/domain/Target.js"
import { collapse, loosen } from "../../core/domain/Text.js"
import { readCell } from "./Cell.js"
import { cellsUnder } from "./Columns.js"
import { queryCss } from "./Css.js"
import { CONTROL, closest, isElement, lineOf } from "./Dom.js"
import { restOfRow } from "./RowParts.js"
import type { Scan } from "./Scan.js"
import { TextReader, transform } from "./ShownText.js"

/* Targets, exactly as they are written. */

export const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"]

export const testIdOf = (element: Element): string | undefined =>
  TEST_IDS.map((name) => element.getAttribute(name)).find(Boolean) ?? undefined

/** An author copies a text from the markup or from the screen, where a style may have changed its case. */
const reads = (element: Element, text: string, wanted: string): boolean =>
  text === wanted ||
  (text.length === wanted.length &&
    text.toLowerCase() === wanted.toLowerCase() &&
    (transform(text, getComputedStyle(element)) === wanted ||
      collapse(new TextReader({ transformed: true }).read(element)) === wanted))

/** Without the elements that only wrap another of them. */
export const innermost = (elements: ReadonlyArray<Element>): ReadonlyArray<Element> => {
  const wrappers = new Set(elements.flatMap((element) => lineOf(element).slice(1)))
  return elements.filter((element) => !wrappers.has(element))
}

const queryXpath = (xpath: string, scope?: Element): ReadonlyArray<Element> => {
  const relative = scope ? xpath.replace(/^(\(*)\//, "$1./") : xpath
  const result = document.evaluate(relative, scope ?? document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE)
  return [...Array(result.snapshotLength).keys()].flatMap((index) => result.snapshotItem(index) ?? []).filter(isElement)
}

const NOT_CONTENT = "head, head *, script, style, noscript, template"

const byWay = (scan: Scan, target: Target, scope: Element | undefined): ReadonlyArray<Element> => {
  const { role, name, label, placeholder, text, testId, column, css, xpath, anyOf, hidden } = target
  const counts = (element: Element): boolean => hidden === true || scan.visible(element)
  if (anyOf) {
    for (const alternative of anyOf) {
      const found = query(scan, { hidden, ...alternative }, scope)
      if (found.length > 0) return found
    }
    return []
  }
  if (column !== undefined) return cellsUnder(scan, column, scope).filter(counts)
  if (css !== undefined) return queryCss(scan, css, scope).filter(counts)
  if (xpath !== undefined) return queryXpath(xpath, scope).filter(counts)
  const all = scan.inside(scope)
  const wanted = collapse(name ?? label ?? placeholder ?? text ?? "")
  const loosened = loosen(wanted)
  if (role !== undefined || name !== undefined) {
    const hasRole = (element: Element): boolean =>
      role === undefined
        ? scan.role(element) !== "" || element.matches("[aria-label], [aria-labelledby], [title], svg :has(> title)")
        : scan.role(element) === role.toLowerCase()

    const named = all.filter(
      (element) =>
        hasRole(element) &&
        (name === undefined
          ? counts(element)
          : scan.mayBeNamed(element, loosened) && counts(element) && reads(element, scan.name(element), wanted)),
    )
    // What a page hides from screen readers, as it does behind a dialog, has no role.
    const exposed = named.filter((element) => hidden || !closest(element, "[aria-hidden=true]"))
    return role === undefined ? innermost(exposed) : exposed
  }
  if (label !== undefined)
    return all.filter((element) => scan.labels(element).some((own) => reads(element, own, wanted)) && counts(element))
  if (placeholder !== undefined)
    return all.filter((element) => collapse(element.getAttribute("placeholder") ?? "") === wanted && counts(element))
  if (testId !== undefined)
    return all.filter((element) => TEST_IDS.some((key) => element.getAttribute(key) === testId) && counts(element))
  return innermost(
    all.filter(
      (element) =>
        scan.mayHold(element, wanted) &&
        scan.mayShow(element, loosened) &&
        reads(element, scan.text(element), wanted) &&
        counts(element) &&
        !element.matches(NOT_CONTENT) &&
        element.localName !== "slot",
    ),
  )
}

const byEitherName = (scan: Scan, target: Target, scope: Element | undefined): ReadonlyArray<Element> => {
  const found = byWay(scan, target, scope)
  return found.length > 0 || (target.name ?? target.label) === undefined ? found : byWay(scan.former, target, scope)
}

export const holdsText = (scan: Scan, element: Element, part: string): boolean =>
  scan.text(element).includes(part) || transform(scan.text(element), getComputedStyle(element)).includes(part)

/** In `<li>Washer <button>Delete</button></li>`, no element holds "Washer" alone, and yet the item has that text. */
const has = (scan: Scan, element: Element, inner: Target): boolean => {
  if (query(scan, inner, element).length > 0) return true
  if (inner.text === undefined || Object.keys(inner).length > 1) return false
  const wanted = collapse(inner.text)
  if (!scan.mayHold(element, wanted)) return false
  return (
    scan.text(element) === wanted || (element.querySelector(CONTROL) !== null && scan.pieces(element).includes(wanted))
  )
}

/** `restOf` gives the texts of a row that are in columns which are not drawn. */
const hasCell = (scan: Scan, row: Element, cell: RowCell, restOf: (row: Element) => ReadonlyArray<string>): boolean => {
  const elements = cell.target ? query(scan, cell.target, row) : [row]
  const texts = elements.flatMap((element) => readCell(scan, element, cell) ?? []).map(collapse)
  return cell.text === null
    ? texts.length === 0
    : (texts.length > 0 ? texts : restOf(row)).includes(collapse(cell.text))
}

/** The elements that a target matches, in the order of the page. Its frame is the caller's business. */
export const query = (scan: Scan, target: Target, scope?: Element): ReadonlyArray<Element> =>
  matchesOf(scan, target, scope, () => [])

/** The elements that a `within` names. A grid's row also has the texts that its element does not show. */
export const scopesOf = (scan: Scan, within: Target, scope?: Element): ReadonlyArray<Element> =>
  matchesOf(scan, within, scope, (element) => restOfRow(scan, element))

const matchesOf = (
  scan: Scan,
  target: Target,
  scope: Element | undefined,
  restOf: (element: Element) => ReadonlyArray<string>,
): ReadonlyArray<Element> => {
  const { within, hasText, nth, hidden } = target
  const part = hasText === undefined ? undefined : collapse(hasText)
  const scopes = within ? scopesOf(scan, { hidden, ...within }, scope) : [scope]
  const matches = [...new Set(scopes.flatMap((inner) => byEitherName(scan, target, inner)))].filter(
    (element) =>
      (part === undefined || holdsText(scan, element, part) || restOf(element).some((text) => text.includes(part))) &&
      (target.has === undefined ||
        has(scan, element, target.has) ||
        restOf(element).includes(collapse(target.has.text ?? target.has.name ?? ""))) &&
      (target.cells ?? []).every((cell) => hasCell(scan, element, cell, restOf)),
  )
  return nth === undefined ? matches : [matches.at(nth)].filter((element) => element !== undefined)
}
