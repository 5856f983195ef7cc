import type { Target } from "../../core/domain/Target.js"
import { CONTROL, contains, isText, lineOf } from "../query/Dom.js"
import { query } from "../query/Query.js"
import type { Scan } from "../query/Scan.js"
import { codeTargets } from "./Selectors.js"

/* A page's number leads to one page only. As a list's Next, it must mean "the page after the current one". */

const MAX_DEPTH = 3
const CURRENT_CLASS = /(^|[-_])(active|current|selected)($|[-_])/i
/** "Show all" leads to no page beyond the numbers, unless those end in "…". */
const SHOWS_ALL = /(?<!\p{L})(all|alles?|tout|tous|todos?|tutt[io])(?!\p{L})/iu

/** "2", "11–20" or "Go to page 2", but not "Next 20". */
export const isPageNumber = (scan: Scan, element: Element): boolean =>
  /^\P{L}*\d\P{L}*$|^(?!.*\bnext\b).*\b(page|seite|p[aá]gina) \d+$/iu.test(scan.text(element) || scan.name(element))

const markOf = (element: Element): string => {
  if (element.matches("[aria-current]:not([aria-current=false])")) return `[@aria-current != "false"]`
  const name = [...element.classList].find((each) => /^[\w-]+$/.test(each) && CURRENT_CLASS.test(each))
  if (name) return `[contains(concat(" ", @class, " "), " ${name} ")]`
  return element.matches(":disabled") ? "[@disabled]" : element.matches("a:not([href])") ? "[not(@href)]" : ""
}

const below = (pager: Element, element: Element): ReadonlyArray<Element> =>
  lineOf(element).slice(0, lineOf(element).indexOf(pager)).toReversed()

const stepOf = ({ localName }: Element): string => (/^[a-z][a-z\d-]*$/.test(localName) ? localName : "*")

/** From the pager to the current page's number: one that is marked, or else is unlike the links. */
const stepsToCurrent = (scan: Scan, pager: Element, link: Element): ReadonlyArray<string> | undefined => {
  const number = Number(scan.text(link)) - 1
  const holder = [pager, ...scan.inside(pager)].findLast((element) =>
    [...element.childNodes].some((node) => isText(node) && node.data.trim() === `${number}`),
  )
  const line = holder && below(pager, holder)
  const isLikeLink = line?.some((element) => element.matches(CONTROL) || element.localName === link.localName)
  if (!line || (isLikeLink && !line.some(markOf))) return undefined
  return [...line.map((element) => `${stepOf(element)}${markOf(element)}`), "text()"]
}

/** For the link whose number is one more than the current page's, if this is that link. */
export const pageAfterCurrent = (scan: Scan, link: Element): Target | undefined => {
  for (const pager of lineOf(link).slice(1, MAX_DEPTH + 1)) {
    const current = stepsToCurrent(scan, pager, link)
    if (!current) continue
    // Behind a "…" or a "Last" there may be pages that no number leads to.
    const controls = scan.inside(pager).filter((element) => element.matches(CONTROL) && scan.visible(element))
    const isCutShort = /\d\s*(…|\.{3})\s*[^\d\s]/.test(scan.text(pager))
    const after = controls
      .slice(controls.indexOf(link) + 1)
      .find((control) => !/^\d+$/.test(scan.text(control)) && (isCutShort || !SHOWS_ALL.test(scan.text(control))))
    if (after && below(pager, after).map(stepOf).join() === below(pager, link).map(stepOf).join()) return undefined
    const line = below(pager, link)
    const steps = [pager, ...line].map(stepOf).join("/")
    const xpath = `descendant-or-self::${steps}[. - 1 = ${[...line.map(() => ".."), ...current].join("/")}]`
    const [within] = lineOf(pager)
      .filter((box) => !box.matches("body, html"))
      .flatMap((box) => codeTargets(scan, box))
      .filter((target) => !/\d/.test(JSON.stringify(target)))
    const matches = query(scan, { xpath, within })
    if (!matches.includes(link) || matches.some((match) => scan.text(match) !== scan.text(link))) return undefined
    // A pager may stand both above its list and below it.
    return { xpath, within, nth: matches.length > 1 ? 0 : undefined }
  }
  return undefined
}

/** Whether an element may be a part of a pager that has no Next: a number, "Show all", or the "…" and the box around them. */
export const isOfNumbers = (scan: Scan, element: Element): boolean =>
  isPageNumber(scan, element) ||
  SHOWS_ALL.test(scan.text(element)) ||
  (!element.matches(CONTROL) && /^(…|\.{3}|\d+ .*\d.*)$/.test(scan.text(element)))

/** From any part of a pager with numbers: the link to the next page, its target, and the highest number. */
export const numbersAround = (
  scan: Scan,
  element: Element,
  rows: ReadonlyArray<Element>,
): { readonly link: Element; readonly target: Target; readonly pages: number } | "unfit" | undefined => {
  for (const box of lineOf(element).slice(0, MAX_DEPTH + 1)) {
    // Beside the list itself, only the element's own neighbours are of its pager.
    const isAroundList = rows.some((row) => contains(box, row))
    if (isAroundList && box !== element.parentElement) break
    const links = scan
      .inside(box)
      .filter((each) => each.matches(CONTROL) && /^\d+$/.test(scan.text(each)) && scan.visible(each))
      .filter((each) => !isAroundList || each.parentElement === box)
    for (const link of links) {
      const target = pageAfterCurrent(scan, link)
      if (target) return { link, target, pages: Math.max(...links.map((each) => Number(scan.text(each)))) }
    }
  }
  return isPageNumber(scan, element) ? "unfit" : undefined
}
