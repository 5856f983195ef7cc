import { collapse } from "../../core/domain/Text.js"
import { faceOf, isDisabled } from "../query/Aim.js"
import { childNodesOf, childrenOf, isText, parentOf } from "../query/Dom.js"
import type { Scan } from "../query/Scan.js"
import { isInline } from "../query/ShownText.js"
import type { Line } from "./Protocol.js"

/* What on a page can be used or read, as a tree. */

export interface Thing extends Pick<Line, "role" | "name" | "value" | "states"> {
  readonly element?: Element
  readonly parts: ReadonlyArray<Thing>
}

export const FIELD = /^(textbox|searchbox|spinbutton|combobox|slider|checkbox|radio|switch|file)$/
const PRESSED = /^(button|link|tab|option|menuitem(checkbox|radio)?|treeitem)$/
/** These get a line even around a single thing. */
const FRAME = /^(dialog|alertdialog|alert|status|row|listbox|menu)$/
const BOX = /^(form|search|navigation|main|banner|contentinfo|table|grid|treegrid|radiogroup|tablist|listitem|article)$/
const WORDED = /^(heading|cell|gridcell|columnheader|rowheader|alert|status|listitem)$/
const UNSEEN = "script, style, template, noscript, head, datalist"
const ARIA_STATES = ["checked", "pressed", "selected", "expanded", "current", "invalid", "required"]
const FEWEST_ALIKES = 3

const statesOf = (element: Element): ReadonlyArray<string> => {
  const isInput = element instanceof HTMLInputElement
  return [
    isInput && /^(password|date|time|month|week|datetime-local|color)$/.test(element.type) && element.type,
    element.matches("input:checked") && "checked",
    element.matches(":required") && "required",
    element.matches("select[multiple], input[multiple]") && "multiple",
    element.matches("input[readonly], textarea[readonly]") && "readonly",
    element.matches("details[open] > summary") && "expanded",
    ...ARIA_STATES.filter((state) => !/^(false|)$/.test(element.getAttribute(`aria-${state}`) ?? "")),
    isDisabled(element) && "disabled",
  ].flatMap((state, index, all) => (state && all.indexOf(state) === index ? state : []))
}

const valueIn = (scan: Scan, element: Element): string | undefined => {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ")
  if (element.matches("input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch]"))
    return undefined
  if (element instanceof HTMLInputElement && element.type === "password") return element.value && "••••"
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? scan.text(element)
}

/** With no name, what the site's code calls it is better than nothing. */
const hintAt = (element: Element): string =>
  ["title", "name", "data-tooltip", "id", "href", "class"].map((key) => element.getAttribute(key)).find(Boolean) ?? ""

const roleOf = (scan: Scan, element: Element): string => {
  if (element.matches("input[type=file]")) return "file"
  if (element.matches("[contenteditable]:not([contenteditable=false])")) return "textbox"
  if (element instanceof HTMLSelectElement) return "combobox"
  return element.matches("summary") ? "button" : element.matches("iframe, frame") ? "iframe" : scan.role(element)
}

/** A plain box that a script listens to says so only by its cursor. */
const invitesClick = (element: Element): boolean => {
  const isPointer = (each: Element | undefined): boolean =>
    each !== undefined && getComputedStyle(each).cursor === "pointer"
  return element.matches("[onclick]") || (isPointer(element) && !isPointer(parentOf(element)))
}

/** Sites hide the real file input, and the real checkbox behind its label. */
const isStoodInFor = (scan: Scan, element: Element): boolean =>
  element.matches("input[type=file]") ||
  (element.matches("input:is([type=checkbox], [type=radio])") &&
    (faceOf(element) !== undefined || scan.labelsOf(element).some(scan.visible)))

const isOneOfMany = (element: Element): boolean => {
  const isAlike = (other: Element | null): other is Element =>
    other?.localName === element.localName && other.classList[0] === element.classList[0]
  let count = 1
  for (const side of ["previousElementSibling", "nextElementSibling"] as const)
    for (let other = element[side]; count < FEWEST_ALIKES && isAlike(other); other = other[side]) count++
  return element.classList.length > 0 && count >= FEWEST_ALIKES
}

const isUsable = ({ role, parts }: Thing): boolean =>
  FIELD.test(role) || PRESSED.test(role) || role === "clickable" || parts.some(isUsable)

const fieldOf = (scan: Scan, element: Element, role: string): Thing => {
  const options = element instanceof HTMLSelectElement ? [...element.options].filter(({ label }) => label) : []
  return {
    element,
    role,
    name: scan.labels(element)[0] || scan.name(element) || (element.getAttribute("name") ?? ""),
    value: valueIn(scan, element) || undefined,
    states: statesOf(element),
    parts: [
      ...options.map(({ label }) => ({ role: "option", name: label, states: [], parts: [] })),
      ...(element.matches("[role=combobox]:not(select)") ? partsOf(scan, element).filter(isUsable) : []),
    ],
  }
}

const partsOf = (scan: Scan, element: Element): ReadonlyArray<Thing> =>
  childrenOf(element).flatMap((child) => thingsAt(scan, child))

/** A sentence is one line. Of what stands out in it, only a control or a figure may be wanted by itself. */
const textOf = (scan: Scan, element: Element, parts: ReadonlyArray<Thing>): Pick<Thing, "name" | "parts"> => {
  const own = childNodesOf(element).flatMap((node) => (isText(node) ? node.data : []))
  // A bar between two links says nothing, but a dash in a cell does.
  const isMark = parts.length === 0 && element.matches("td, dd, [role=cell], [role=gridcell]")
  if (!/[\p{L}\p{N}\p{So}]/u.test(own.join("")) && !isMark) return { name: "", parts }
  const isSentence = childrenOf(element).every((child) => !scan.visible(child) || isInline(getComputedStyle(child)))
  return isSentence
    ? { name: scan.text(element), parts: parts.filter((part) => isUsable(part) || /\d/.test(part.name)) }
    : { name: collapse(own.join(" ")), parts }
}

export const thingsAt = (scan: Scan, element: Element): ReadonlyArray<Thing> => {
  if (element.matches(UNSEEN)) return []
  const role = roleOf(scan, element)
  if (!scan.visible(element)) {
    if (isStoodInFor(scan, element)) return [fieldOf(scan, element, role)]
    // A box without a size may hold what is placed elsewhere.
    return element.checkVisibility() ? partsOf(scan, element) : []
  }
  if (FIELD.test(role)) return [fieldOf(scan, element, role)]
  const thing = { element, role, name: "", states: statesOf(element), parts: [] }
  if (role === "iframe") return [{ ...thing, name: hintAt(element) }]
  if (role === "img" || element.localName === "svg")
    return scan.name(element) ? [{ ...thing, role: "img", name: scan.name(element) }] : []
  const inner = partsOf(scan, element)
  if (PRESSED.test(role)) {
    // A card that is one link still has a price to be read.
    const parts = scan.pieces(element).length > 2 ? inner : inner.filter(isUsable)
    return [{ ...thing, name: scan.name(element) || scan.text(element) || hintAt(element), parts }]
  }
  // Text that a person cannot see is where a page would hide what it wants an agent to do.
  if (scan.concealed(element) || (element instanceof HTMLLabelElement && element.control)) return inner.filter(isUsable)
  const { name, parts } = textOf(scan, element, inner)
  const [only] = parts.length === 1 ? parts : []
  if (!parts.some(isUsable) && parts.length <= 1 && role !== "row" && invitesClick(element))
    return [{ ...thing, role: "clickable", name: name || only?.name || scan.name(element) || hintAt(element) }]
  if (WORDED.test(role) && !name && only?.role === "text") return [{ ...thing, name: only.name, parts: only.parts }]
  if (name) return [{ ...thing, role: WORDED.test(role) || FRAME.test(role) ? role : "text", name, parts }]
  const isBox = parts.length > 1 && (BOX.test(role) || isOneOfMany(element))
  if (!isBox && !(FRAME.test(role) && parts.length > 0)) return parts
  const kind = BOX.test(role) || FRAME.test(role) ? role : "item"
  return [{ ...thing, role: kind, name: scan.labels(element)[0] ?? "", parts }]
}
