import { aimedAt, controlOf, pin } from "../query/Aim.js"
import { descendantsOf } from "../query/Dom.js"
import { now } from "../work/Intercept.js"
import { calendar, typableCalendar } from "./patterns/Calendar.js"
import { codeEditor } from "./patterns/CodeEditor.js"
import { combobox } from "./patterns/Combobox.js"
import { dateField } from "./patterns/DateField.js"
import { dateSections } from "./patterns/DateSections.js"
import type { Gesture, Gestures, Pattern, Refusal } from "./patterns/Pattern.js"
import { radioGroup } from "./patterns/RadioGroup.js"
import { spinField } from "./patterns/SpinField.js"
import { stepper } from "./patterns/Stepper.js"

/* Which pattern a control follows, and the gestures that give it a value, one at a time. */

export const PATTERNS = {
  dateSections,
  dateField,
  calendar,
  combobox,
  radioGroup,
  stepper,
  codeEditor,
  typableCalendar,
  spinField,
} as const

export type PatternName = keyof typeof PATTERNS

export interface Control {
  readonly name: PatternName
  readonly pattern: Pattern
  readonly element: Element
}

const NAMES = Object.keys(PATTERNS).filter((name): name is PatternName => name in PATTERNS)

/** All that an element may be. A field that cannot be typed into has a calendar or a list. */
export const controlsAt = (element: Element, value?: string): ReadonlyArray<Control> =>
  NAMES.flatMap((name) => {
    const control = PATTERNS[name].matches(element, value)
    return control ? { name, pattern: PATTERNS[name], element: control } : []
  })

/** A page may keep a `<select>` for its form and its label, and draw a combobox after it for people. */
const standInFor = (control: Element): Element =>
  (control.matches("select[aria-hidden=true]:has(+ * [role=combobox], + [role=combobox])") &&
    control.nextElementSibling) ||
  control

const hasOptions = (control: Element, values: ReadonlyArray<string>): boolean =>
  control instanceof HTMLSelectElement &&
  values.every((wanted) => [...control.options].some(({ label, value }) => label === wanted || value === wanted))

/** The control that an op means by an element: that one, or else the only one in it. `guess` names one that it may be. */
export const controlFor = (
  element: Element,
  op: string,
  value: string | undefined,
  guess?: string,
): Control | undefined => {
  const fits = ({ name, pattern, element: control }: Control): boolean =>
    (!pattern.isGuess || name === guess) && (pattern.op === op || (op === "fill" && !pattern.takesText?.(control)))
  const at = (part: Element): Control | undefined => controlsAt(part, value).find(fits)
  const own = standInFor(controlOf(element))
  if (at(own) || own.matches("select, :read-write")) return at(own)
  const inner = descendantsOf(own).flatMap((part) => (part.matches("[role=listbox]") ? [] : (at(part) ?? [])))
  return new Set(inner.map((control) => control.element)).size === 1 ? inner[0] : undefined
}

let gestures: Gestures | undefined

/** Begins to set the element that was aimed at, if it follows a pattern. Nothing is done to it yet. */
export const beginSetting = (
  op: string,
  values: ReadonlyArray<string>,
  ms: number,
  guess?: string,
): PatternName | undefined => {
  const element = aimedAt("target")
  const control =
    element && !hasOptions(controlOf(element), values) ? controlFor(element, op, values[0], guess) : undefined
  gestures = control?.pattern.set(control.element, values, now() + ms)
  return control?.name
}

export type Next =
  | Exclude<Gesture, { readonly does: "click" }>
  /** On the element in the slot `part`. */
  | { readonly does: "click" }
  | { readonly does: "end"; readonly refusal: Refusal | undefined }

export const nextGesture = (): Next => {
  const next = gestures?.next()
  if (!next || next.done) return { does: "end", refusal: next?.value }
  if (next.value.does !== "click") return next.value
  pin("part", next.value.on)
  return { does: "click" }
}
