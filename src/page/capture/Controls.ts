import { faceOf } from "../query/Aim.js"
import { lineOf } from "../query/Dom.js"
import { TextReader } from "../query/ShownText.js"

/* What an element is to the person who acts on it. */

const NO_TEXT = ["button", "checkbox", "file", "hidden", "image", "radio", "reset", "submit"]

/** The field that an element is, or the editable content that it is a part of. */
export const fieldOf = (element: Element | undefined): HTMLElement | undefined => {
  if (element instanceof HTMLInputElement)
    return NO_TEXT.includes(element.type) || element.readOnly ? undefined : element
  if (element instanceof HTMLTextAreaElement) return element.readOnly ? undefined : element
  if (!(element instanceof HTMLElement) || !element.isContentEditable) return undefined
  return fieldOf(element.parentElement ?? undefined) ?? element
}

export const textIn = (field: HTMLElement): string =>
  field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement
    ? field.value
    : new TextReader().read(field).replaceAll("\u00a0", " ").replace(/\n+$/, "")

const ROLES = ["button", "link", "tab", "option", "treeitem", "checkbox", "radio", "switch", "combobox"]

export const PRESSABLE = [
  "a[href], area, button, input, select, textarea, label, summary, [role^=menuitem]",
  ...ROLES.map((role) => `[role=${role}]`),
].join()

/** As a country on a map is. An icon has its label on the whole drawing, or around it. */
const isLabelledShape = (element: Element): boolean =>
  element.matches("svg :not(svg):is([aria-label], [aria-labelledby], :has(> title))")

/** What a press on an element is meant for: the control around it, and never a part of an icon. */
export const controlAt = (element: Element): Element => {
  const line = lineOf(element)
  const control = fieldOf(element) ?? line.find((box) => box.matches(PRESSABLE))
  if (control instanceof HTMLLabelElement) return control.control ?? control
  const toggle = line
    .slice(0, 3)
    .map((box) => box.previousElementSibling)
    .find((before) => before && faceOf(before))
  return control ?? toggle ?? line.find(isLabelledShape) ?? line.findLast((box) => box.localName === "svg") ?? element
}

/** Undefined for what is no checkbox, radio button or switch. */
export const isChecked = (element: Element): boolean | undefined => {
  if (element instanceof HTMLInputElement) return /^(checkbox|radio)$/.test(element.type) ? element.checked : undefined
  return element.matches("[aria-checked]:is([role=checkbox], [role=radio], [role=switch])")
    ? element.ariaChecked === "true"
    : undefined
}
