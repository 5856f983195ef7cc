import { looksGenerated } from "../../core/domain/Generated.js"
import type { Target } from "../../core/domain/Target.js"
import { CLUES } from "../query/Clues.js"
import { lineOf, ownerOf } from "../query/Dom.js"
import { query, testIdOf } from "../query/Query.js"
import { ROW } from "../query/Rows.js"
import type { Scan } from "../query/Scan.js"
import { isSlugOf, withoutSlugs } from "../query/Slugs.js"

/* Targets that use none of the page's words. */

const kindOf = (scan: Scan, element: Element): string => CLUES.kind(scan, element) ?? "*"

/** `text` is what the element says today and will not tomorrow. No name that is made from it lasts. */
const lasting = (value: string | null | undefined, text = ""): string | undefined =>
  value && !looksGenerated(value) && !isSlugOf(value, text) ? value : undefined

const idOf = (element: Element, text = ""): string | undefined => {
  const id = lasting(element.getAttribute("id"), text)
  return id && `#${CSS.escape(id)}`
}

/** The only `b` or `a` of today's page is not known by that. */
const TELLING_KIND = /[.[-]|^(h1|output|input|select|textarea|iframe|table|time)$/

/** What the site's code calls an element. */
export const codeTargets = (scan: Scan, element: Element, text = "", isInRow = false): ReadonlyArray<Target> => {
  const testId = lasting(testIdOf(element), text)
  const name = lasting(element.getAttribute("name"), text)
  const kind = withoutSlugs(kindOf(scan, element), text)
  const selectors = [
    idOf(element, text),
    name && `${CSS.escape(element.localName)}[name=${JSON.stringify(name)}]`,
    (isInRow ? !/^(div|span)$/.test(kind) : TELLING_KIND.test(kind)) && kind,
  ]
  return [...(testId ? [{ testId }] : []), ...selectors.flatMap((css) => (css ? { css } : []))]
}

export const stepTo = (element: Element): string => {
  const alikes = [...(element.parentNode?.children ?? [])].filter(({ localName }) => localName === element.localName)
  return `${CSS.escape(element.localName)}:nth-of-type(${alikes.indexOf(element) + 1})`
}

/** From a row, or else from the nearest ancestor with an id. */
export const pathTo = (element: Element, row?: Element, text = ""): string => {
  const owner = ownerOf(element)
  if (!owner || element === document.body) return element.localName
  const start = owner === row ? ":scope" : (!row && idOf(owner, text)) || pathTo(owner, row, text)
  return `${start} > ${stepTo(element)}`
}

const ROW_CLASS = /(^|[-_])(result|item|card|product|entry|hit)$/i
const NO_ROW = "html, body, main, tbody, td, th, [role=cell], [role=gridcell]"

const classesOf = (scan: Scan, element: Element): ReadonlyArray<string> => kindOf(scan, element).split(".").slice(1)

/** An element and its siblings of the same kind. A table's heading is none of them. */
export const alikesOf = (scan: Scan, element: Element): ReadonlyArray<Element> => {
  const own = classesOf(scan, element)
  const isAlike = (other: Element): boolean => {
    if (other.localName === "tr") return other.querySelector(":scope > td") !== null
    const classes = classesOf(scan, other)
    return own.length + classes.length === 0 || classes.some((name) => own.includes(name)) || other.localName === "li"
  }
  return [...(element.parentNode?.children ?? [])].filter(
    (other) => other === element || (other.localName === element.localName && isAlike(other) && scan.visible(other)),
  )
}

export const isMarkedAsRow = (element: Element): boolean =>
  element.matches(`${ROW}, [role=option]`) || [...element.classList].some((name) => ROW_CLASS.test(name))

/** The element and those of its ancestors that may be a row of a list, nearest first. */
export const rowsAround = (scan: Scan, element: Element): ReadonlyArray<Element> =>
  lineOf(element).filter((box) => !box.matches(NO_ROW) && (isMarkedAsRow(box) || alikesOf(scan, box).length > 1))

/** The row that pointing at an element means. */
export const rowAt = (scan: Scan, element: Element): Element | undefined => {
  const boxes = rowsAround(scan, element)
  const isRepeated = (box: Element): boolean => alikesOf(scan, box).length > 1
  const marked = boxes.filter(isMarkedAsRow)
  return (
    marked.find(isRepeated) ??
    boxes.find((box) => isRepeated(box) && scan.pieces(box).length > 1) ??
    marked[0] ??
    boxes[0]
  )
}

/** The shortest target for a row and those like it. */
export const targetOfRows = (scan: Scan, row: Element): Target => {
  const rows = alikesOf(scan, row)
  const shared = classesOf(scan, row).filter((name) => rows.every(({ classList }) => classList.contains(name)))
  const hasHeading = row.localName === "tr" && row.parentElement?.querySelector(":scope > tr:not(:has(> td))")
  const kind = `${[CSS.escape(row.localName), ...shared].join(".")}${hasHeading ? ":has(> td)" : ""}`
  const [parent = row, ...above] = lineOf(row).slice(1, 5)
  const nameOf = (box: Element): string => idOf(box) ?? kindOf(scan, box)
  const inParent = `${nameOf(parent)} > ${kind}`
  const testId = lasting(testIdOf(row))
  const candidates: ReadonlyArray<Target> = [
    ...(testId && rows.every((other) => testIdOf(other) === testId) ? [{ testId }] : []),
    ...(shared.length > 0 ? [{ css: kind }] : []),
    ...above.flatMap((box) => (idOf(box) && !idOf(parent) ? { css: `${idOf(box)} ${inParent}` } : [])),
    { css: inParent },
    ...above.map((box) => ({ css: `${nameOf(box)} ${inParent}` })),
  ]
  const fits = (target: Target): boolean => {
    const found = query(scan, target)
    return found.length === rows.length && found.includes(row)
  }
  return candidates.find(fits) ?? { css: `${pathTo(parent)} > ${kind}` }
}
