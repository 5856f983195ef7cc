import type { Finder } from "../../core/domain/Locator.js"
import { nameOfField } from "../outcome/Scene.js"
import type { Holding } from "../Protocol.js"
import { aimedElement, controlOf, traitsOf } from "../query/Aim.js"
import { resolve } from "../query/Resolve.js"
import { stampOf } from "../query/RowParts.js"
import { ROW } from "../query/Rows.js"
import { Scan } from "../query/Scan.js"
import { isAction } from "../work/Cause.js"
import { later } from "../work/Intercept.js"
import { report, settings } from "../work/Report.js"
import { additionTo, isSameLine, isSameText, isUsualAddition } from "./Likeness.js"
import type { Pattern } from "./patterns/Pattern.js"
import { controlFor, PATTERNS, type PatternName } from "./Setting.js"

/* What has been entered into the page's controls, and whether they still hold it. */

export interface Wanted {
  /** A text, `true` or `false` for a box, or the values of the options, one on each line. */
  readonly text: string
  readonly before: string
  /** The kind of control, where the page has built it itself. */
  readonly pattern?: PatternName | undefined
  /** What recording saw the page put around the text. `true` takes whatever it is. */
  readonly adds?: string | true | undefined
  /** It is to be checked again before a commit. */
  readonly lasts?: boolean | undefined
  /** What the page holds instead may be a part of it, which no scrubbing would know. */
  readonly isSecret?: boolean | undefined
  readonly finder?: Finder | undefined
  /** Of its row, whose element a list may give to another as it is scrolled. */
  readonly stamp?: string | undefined
}

export interface ReadBack extends Holding {
  readonly field: string
  readonly shown: string
  /** It holds a secret, so `shown` is empty. */
  readonly isHidden: boolean
  readonly adds?: string | undefined
}

const rowStampOf = (element: Element): string => stampOf(element.closest(ROW) ?? document.body)

const entries = new Map<Element, Wanted>()

const ids = new WeakMap<Element, string>()
let count = 0

export const idOf = (element: Element): string => {
  const id = ids.get(element) ?? `${performance.timeOrigin} ${count++}`
  ids.set(element, id)
  return id
}

const shownIn = (control: Element): string => {
  const { checked } = traitsOf(control, "check")
  if (checked !== undefined) return `${checked}`
  if (control instanceof HTMLSelectElement) return [...control.selectedOptions].map(({ value }) => value).join("\n")
  if (control instanceof HTMLTextAreaElement) return control.value
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's lines are its elements
  if (!(control instanceof HTMLInputElement)) return control instanceof HTMLElement ? control.innerText : ""
  // A mask may have a `value` of its own, which says something else. And a selected ending is only a suggestion.
  const value: string = Reflect.get(HTMLInputElement.prototype, "value", control)
  const { selectionStart: start, selectionEnd: end } = control
  return start && end === value.length && control.matches(":focus") ? value.slice(0, start) : value
}

/** Typing goes on from one box of a code into the next. */
const shownFrom = (control: Element): string => {
  if (!control.matches("input[maxlength='1']")) return shownIn(control)
  const boxes = [...(control.closest("form") ?? document).querySelectorAll("input[maxlength='1']")]
  return boxes.slice(boxes.indexOf(control)).map(shownIn).join("")
}

const compare = (control: Element, { text, before, adds }: Wanted): Pick<ReadBack, "state" | "shown" | "adds"> => {
  const shown = shownFrom(control)
  if (control instanceof HTMLSelectElement) return { shown, state: shown === text ? "same" : shown ? "other" : "empty" }
  if (control.matches("input[maxlength='1']") && text !== "" && shown.startsWith(text)) return { shown, state: "same" }
  const isLine = control instanceof HTMLInputElement
  if (isLine ? isSameLine(text, shown) : isSameText(text, shown)) return { shown, state: "same" }
  // A mask shows its blanks in an empty field.
  if (!/[\p{L}\p{N}]/u.test(shown.replace(/^\+\d{1,3}|\b[dmyhs]{2,4}\b/gi, "")))
    return { shown, state: text === "" ? "same" : "empty" }
  const added = isLine ? additionTo(text, shown, before) : undefined
  if (added !== undefined && isUsualAddition(added, shown)) return { shown, state: "same" }
  return added !== undefined && (adds === true || adds === added)
    ? { shown, state: "same", adds: added }
    : { shown, state: "other" }
}

const compareBy = (pattern: Pattern, scan: Scan, control: Element, { text }: Wanted): ReturnType<typeof compare> => {
  const shown = pattern.read(scan, control).join(", ")
  return { shown, state: pattern.holds(scan, control, text.split("\n").filter(Boolean)) ? "same" : "other" }
}

/** A control that was drawn anew is found again. */
const holdingOf = (element: Element, wanted: Wanted): ReadBack => {
  const scan = new Scan()
  const again = !element.isConnected && wanted.finder ? resolve(scan, wanted.finder) : undefined
  const aimed = again?.status === "found" ? again.element : element
  const own = wanted.pattern && controlFor(aimed, PATTERNS[wanted.pattern].op, undefined, wanted.pattern)
  const control = own?.element ?? controlOf(aimed)
  const isRecycled = aimed === element && wanted.stamp !== undefined && wanted.stamp !== rowStampOf(element)
  const found =
    control.isConnected && !isRecycled
      ? wanted.pattern
        ? compareBy(PATTERNS[wanted.pattern], scan, control, wanted)
        : compare(control, wanted)
      : ({ state: "gone", shown: "" } as const)
  const labels =
    control instanceof HTMLSelectElement && [...control.selectedOptions].map(({ label }) => label).join(", ")
  const isHidden = control.matches("[type=password]") || wanted.isSecret === true
  return {
    ...found,
    isHidden,
    shown: isHidden ? "" : labels || found.shown,
    element: idOf(element),
    field: found.state === "same" ? "" : nameOfField(scan, control),
  }
}

/** What the element that was aimed at holds now. */
export const held = (slot = "target"): string | undefined => {
  const element = aimedElement(slot)
  return element && shownFrom(controlOf(element))
}

/** Notes what was entered into the element that was aimed at, and reads it back. */
export const readBack = (wanted: Wanted): ReadBack | undefined => {
  const element = aimedElement("target")
  if (!element) return undefined
  const holding = holdingOf(element, wanted)
  entries.delete(controlOf(element))
  entries.set(element, { ...wanted, adds: holding.adds, stamp: rowStampOf(element) })
  return holding
}

/** While a person records: what they have set a control to. */
export const noteEntry = (element: Element, wanted: Wanted): void => void entries.set(element, wanted)

/** The first control that was to keep its value until the commit, and has not. */
export const lostEntry = (): ReadBack | undefined =>
  [...entries]
    .flatMap(([element, wanted]) => (wanted.lasts ? holdingOf(element, wanted) : []))
    .find(({ state }) => state === "other" || state === "empty")

/** A commit may clear its form. What it has left standing is checked before the next one. */
export const dropSentEntries = (): void => {
  for (const [element, wanted] of entries) if (holdingOf(element, wanted).state !== "same") entries.delete(element)
}

let isGuarding = false

export const guardEntries = (wanted: boolean): void => {
  isGuarding = wanted
}

/** A page often changes a value only as its field is left, which is while the button is going down. */
const screen = (event: Event): void => {
  if (!isAction(event) || (event instanceof KeyboardEvent && event.key !== "Enter")) return
  if (settings.learns && entries.size > 0) {
    const holdings = [...entries].map(([element, wanted]) => ({
      element: idOf(element),
      state: holdingOf(element, wanted).state,
    }))
    report({ kind: "holdings", holdings })
  }
  const lost = isGuarding && lostEntry()
  if (!lost) return
  event.preventDefault()
  event.stopImmediatePropagation()
  report({ kind: "withheld", field: lost.field, reason: lost.shown })
}

export const watchEntries = (): void => {
  for (const type of ["click", "submit", "keydown"]) addEventListener(type, screen, true)
  if (!settings.learns) return
  // What a person enters is what the control shows once the page has had its turn.
  addEventListener(
    "input",
    (event) => {
      const [element] = event.composedPath()
      if (!(element instanceof Element)) return
      const note = (): unknown => entries.set(element, { text: shownFrom(element), before: "" })
      note()
      later(() => shownFrom(element) !== "" && !entries.get(element)?.finder && note(), 0)
    },
    true,
  )
}
