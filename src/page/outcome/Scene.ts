import { collapse } from "../../core/domain/Text.js"
import type { Scene, Shown } from "../Protocol.js"
import { childNodesOf, isElement, isText, lineOf } from "../query/Dom.js"
import type { Scan } from "../query/Scan.js"
import { isInline } from "../query/ShownText.js"

/* What a page shows, text by text. */

const MOST_DATA = 1000
const MOST_FIELDS = 200
/** Far more than a message shows, so that a secret is whole when it is scrubbed. */
const MAX_LENGTH = 20_000

const NO_TEXT = /^(script|style|noscript|template|select|textarea|svg|head|browserflow-toolbar)$/
const LIVE = "[role=alert], [role=status], [role=alertdialog], [aria-live]:not([aria-live=off]), output"
const MESSAGE_CLASS =
  /(^|[\s_-])(alerts?|flash\w*|toast\w*|snack\w*|notice|notification|message(s|list)?|success|errors?(note|list)?)($|[\s_-])/i
const APART = /^(button|label|br)$/
const HEADING = /^h[1-3]$/
const DATA =
  "tr, li, nav, header:not(main *), footer, aside, a, button, label, time, [contenteditable], [role=row], [role=listitem], [role=listbox], [role=menu], [role=navigation], [role=button]"
/** Most elements are none of these, and one question settles them. */
const TELLING = `${LIVE}, ${DATA}, h1, h2, h3`

const kindOf = (element: Element, outer: Shown["as"]): Shown["as"] => {
  const isBox = element.localName !== "body" && element.localName !== "html"
  const hasMessageClass = isBox && MESSAGE_CLASS.test(element.getAttribute("class") ?? "")
  if (!hasMessageClass && !element.matches(TELLING)) return outer
  if (element.matches("button, [role=button]")) return "data"
  if (hasMessageClass || element.matches(LIVE)) return "message"
  // A region that announces its changes may hold a whole table.
  if (outer === "message") return element.matches("tr, [role=row]") ? "data" : outer
  if (HEADING.test(element.localName)) return outer === "data" ? outer : "heading"
  // Old pages are laid out in tables, whose rows are no data.
  const isLayout = element instanceof HTMLTableRowElement && element.parentElement?.childElementCount === 1
  return element.matches(DATA) && !isLayout ? "data" : outer
}

const shows = (element: Element): boolean =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) ||
  getComputedStyle(element).display === "contents"

/** A sentence with a bold part or a link in it is one text. */
export const textsIn = (root: Element): ReadonlyArray<Shown> => {
  const texts: Array<Shown> = []
  let data = 0
  const add = (run: string, as: Shown["as"]): void => {
    const text = collapse(run).slice(0, MAX_LENGTH)
    if (text !== "" && (as !== "data" || data++ < MOST_DATA)) texts.push({ text, as })
  }
  /** Gives the text that has yet to be added. */
  const walk = (element: Element, as: Shown["as"], isInSentence: boolean): string => {
    const children = childNodesOf(element)
    const isSentence = isInSentence || children.some((child) => isText(child) && /[\p{L}\p{N}]/u.test(child.data))
    let run = ""
    for (const child of children) {
      if (isText(child)) run += child.data
      if (!isElement(child) || NO_TEXT.test(child.localName) || !shows(child)) continue
      const inner = kindOf(child, as)
      const isApart = APART.test(child.localName) || (inner === "message" && as !== "message")
      if (isSentence && !isApart && isInline(getComputedStyle(child))) run += walk(child, as, true)
      else {
        add(run, as)
        run = ""
        add(walk(child, inner, false), inner)
      }
    }
    return run
  }
  add(walk(root, "text", false), "text")
  return texts
}

const FIELD = "input:not([type=hidden]), select, textarea, [contenteditable], [role=combobox], [role=textbox]"
const INVALID_CLASS = /(^|[\s_-])(?<!ng-)(invalid|errors?)($|\s)/i

/** By ARIA, or by a class on the field or on a box that holds no other field. */
const isInvalid = (field: Element): boolean =>
  field.getAttribute("aria-invalid") === "true" ||
  lineOf(field)
    .slice(0, 4)
    .some((box) => INVALID_CLASS.test(box.getAttribute("class") ?? "") && box.querySelectorAll(FIELD).length <= 1)

export const fieldsIn = (scan: Scan): ReadonlyArray<Element> => scan.matching(FIELD)

export const nameOfField = (scan: Scan, field: Element): string =>
  scan.name(field) || (field.getAttribute("name") ?? "")

const valuesOf = (field: Element): ReadonlyArray<string> => {
  if (field instanceof HTMLSelectElement)
    return [...field.selectedOptions].flatMap(({ label, value }) => [label, value])
  return field.matches("[type=password]") ? [] : [`${Reflect.get(field, "value") ?? field.textContent}`]
}

const marksOf = (scan: Scan, field: Element): ReadonlyArray<string> => {
  const name = field.getAttribute("name") ?? scan.name(field)
  const isFilled = field.matches("textarea, input:not([type=checkbox], [type=radio])") && valuesOf(field).some(Boolean)
  return isFilled ? [name, `${name}=`] : [name]
}

export const scene = (scan: Scan, withTexts: boolean): Scene => {
  const fields = fieldsIn(scan)
  const invalid = fields.filter((field) => isInvalid(field) && scan.visible(field))
  return {
    document: performance.timeOrigin,
    url: location.href,
    texts: withTexts && document.body ? textsIn(document.body) : [],
    fields: fields.slice(0, MOST_FIELDS).flatMap((field) => (field.checkVisibility() ? marksOf(scan, field) : [])),
    invalid: invalid.map((field) => nameOfField(scan, field)),
    values: invalid.length > 0 ? fields.flatMap(valuesOf) : [],
  }
}
