import { hasTrait } from "../../core/capability/Traits.js"
import type { Finder } from "../../core/domain/Locator.js"
import { CONTROL, childrenOf, closest, contains, hasBox, isVisible, lineOf } from "./Dom.js"
import { type Resolution, resolve, single } from "./Resolve.js"
import { Scan } from "./Scan.js"

/* The element that an action is about to get, which Playwright asks for through a selector engine. */

export type Slot = "target" | "to" | "banner" | "frame" | "part"

/** As much as "Off". */
const MAX_FACE_LENGTH = 8

/** What is drawn in the place of a checkbox that is hidden: a blank thing beside it that invites a click. */
export const faceOf = (toggle: Element): Element | undefined => {
  const face = toggle.nextElementSibling
  const isFace = face && isToggle(toggle) && !isVisible(toggle) && isVisible(face) && !face.matches(`${CONTROL}, label`)
  return isFace && face.textContent.trim().length <= MAX_FACE_LENGTH && getComputedStyle(face).cursor === "pointer"
    ? face
    : undefined
}

const labelOf = (element: Element): Element | undefined =>
  element instanceof HTMLInputElement ? (faceOf(element) ?? [...(element.labels ?? [])].find(isVisible)) : undefined

const isToggle = (element: Element): boolean => element.matches("input[type=checkbox], input[type=radio]")

/** Sites hide the real file input, and the real checkbox behind its label. */
export const resolveFor = (scan: Scan, finder: Finder, op: string | undefined): Resolution => {
  const shown = resolve(scan, finder)
  // A list often has its Next above it and below it.
  const twin = op === "turn" && shown.status === "ambiguous" && single(scan, shown.matches)
  if (twin) return { status: "found", element: twin, abstained: [] }
  if (shown.status !== "missing" || (op !== "upload" && op !== "check" && op !== "fill")) return shown
  const hidden = resolve(scan, { ...finder, hidden: true })
  const isUsable = (element: Element): boolean =>
    op === "upload" ? element.matches("input[type=file]") : isToggle(element) && labelOf(element) !== undefined
  return hidden.status === "found" && isUsable(hidden.element) ? hidden : shown
}

/** What is on top at its middle. */
const hitAt = (element: Element): Element | null => {
  element.scrollIntoView({ block: "nearest", behavior: "instant" })
  const { x, y, width, height } = element.getBoundingClientRect()
  const root = element.getRootNode()
  return root instanceof Document || root instanceof ShadowRoot
    ? root.elementFromPoint(x + width / 2, y + height / 2)
    : null
}

const firstBox = (element: Element): Element => {
  const child = hasBox(element) ? undefined : childrenOf(element).find(isVisible)
  return child ? firstBox(child) : element
}

/** What a pointer must be on in order to act on the element. */
const surfaceOf = (element: Element, op: string): Element => {
  if (!hasTrait(op, "points") && !(op === "fill" && isToggle(element))) return element
  const label = isToggle(element) ? labelOf(element) : undefined
  return firstBox(label && (!isVisible(element) || hitAt(element) !== element) ? label : element)
}

export const controlOf = (element: Element): Element =>
  (element instanceof HTMLLabelElement && element.control) || element

export const isDisabled = (element: Element): boolean =>
  closest(element, ":is(button, input, select, textarea):disabled, [aria-disabled=true]") !== undefined

/** A link cannot be disabled, so a list's Next is made to look it. */
export const looksDisabled = (element: Element): boolean =>
  lineOf(element)
    .slice(0, 3)
    .some((own) => own.hasAttribute("disabled") || /(^|[\s_-])disabled($|\s)/i.test(own.getAttribute("class") ?? ""))

/** What an action needs to know of its element. */
export interface Traits {
  /** Of the document that it is in. */
  readonly origin: string
  readonly disabled: boolean
  readonly looksDisabled: boolean
  /** A modal dialog is in the way, which keys would go to instead. */
  readonly inert: boolean
  readonly checked: boolean | undefined
  readonly isFileInput: boolean
  /** The browser draws it in sections, in an order that goes by its language. */
  readonly isDateField: boolean
  readonly isLine: boolean
  readonly isPassword: boolean
  /** How many characters the field takes: in all for a fill, and beyond what is there for typing. */
  readonly room: number | undefined
  readonly multiple: boolean
  readonly options: ReadonlyArray<{ readonly label: string; readonly value: string }> | undefined
}

export const traitsOf = (element: Element, op: string): Traits => {
  const control = controlOf(element)
  const modal = [...document.querySelectorAll(":modal")].at(-1)
  const aria = control.getAttribute("aria-checked") ?? control.getAttribute("aria-pressed")
  const checkedByAria = aria === null ? undefined : aria === "true"
  const isText = control instanceof HTMLTextAreaElement || control instanceof HTMLInputElement
  return {
    origin: self.origin,
    disabled: isDisabled(control),
    looksDisabled: looksDisabled(element),
    inert:
      closest(element, "[inert]") !== undefined ||
      (modal !== undefined && !closest(element, ":modal") && !contains(modal, element)),
    checked: control instanceof HTMLInputElement && isToggle(control) ? control.checked : checkedByAria,
    isFileInput: control.matches("input[type=file]"),
    isDateField: control.matches("input:is([type^=date], [type=time], [type=month], [type=week])"),
    isLine: control instanceof HTMLInputElement,
    isPassword: control.matches("input[type=password]"),
    multiple: control.hasAttribute("multiple"),
    room:
      isText && control.maxLength >= 0
        ? control.maxLength - (op === "type" ? control.value.replace(/[^\p{L}\p{N}]/gu, "").length : 0)
        : undefined,
    options:
      (op === "select" || op === "fill") && control instanceof HTMLSelectElement
        ? [...control.options].map(({ label, value }) => ({ label, value }))
        : undefined,
  }
}

interface Aimed {
  /** Absent for a part of a control, which is just that element. */
  readonly finder?: Finder
  readonly op: string
  readonly element: Element
  isStale: boolean
}

const aims = new Map<string, Aimed>()

const markStale = (): void => {
  for (const aimed of aims.values()) aimed.isStale = true
  changes.disconnect()
}

const changes = new MutationObserver(markStale)

export const aim = (scan: Scan, slot: string, finder: Finder, op: string, element: Element): void => {
  aims.set(slot, { finder, op, element, isStale: false })
  for (const root of [document, ...scan.shadowRoots])
    changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true })
}

/** A click on a field that lies under its own frame or placeholder goes to the box around them. */
export const pin = (slot: string, part: Element): void => {
  const surface = surfaceOf(part, "click")
  const hit = hitAt(surface)
  const around = lineOf(surface)
    .slice(0, 4)
    .find((box) => hit && contains(box, hit) && !box.matches("html, body"))
  aims.set(slot, { op: "click", element: surface.matches("input") && around ? around : part, isStale: false })
}

/** The element as it was found, unless the page has changed since: then the same rules find it again, or nothing. */
export const aimedAt = (slot: string): Element | undefined => {
  if (changes.takeRecords().length > 0) markStale()
  const aimed = aims.get(slot)
  if (!aimed?.isStale || !aimed.finder) return aimed?.element
  const scan = new Scan()
  const again = resolveFor(scan, aimed.finder, aimed.op)
  if (again.status !== "found") return undefined
  aim(scan, slot, aimed.finder, aimed.op, again.element)
  return again.element
}

export const surfaceAt = (slot: string): Element | undefined => {
  const element = aimedAt(slot)
  return element && surfaceOf(element, aims.get(slot)?.op ?? "")
}

/** The element as it was last found, also where it has left the page. */
export const aimedElement = (slot: string): Element | undefined => aims.get(slot)?.element
