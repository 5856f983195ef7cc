import { lineOf } from "../../query/Dom.js"
import type { Scan } from "../../query/Scan.js"
import { now } from "../../work/Intercept.js"

/* A value is set, not gestured: each kind of control knows which gestures give it a value, and how to read that back. */

/** The Browser does it with the real mouse or keyboard, and lets the page settle. */
export type Gesture =
  | { readonly does: "click"; readonly on: Element }
  | { readonly does: "press"; readonly key: string; readonly times?: number }
  | { readonly does: "type"; readonly text: string }
  | { readonly does: "wait"; readonly what: string }

/** Why a control cannot be given a value. */
export type Refusal =
  | { readonly why: "absent" | "twice"; readonly value: string; readonly options: ReadonlyArray<string> }
  | { readonly why: "unfit"; readonly reason: string }
  /** It has turned out to be a plain field. */
  | { readonly why: "plain" }

export type Gestures<Result = Refusal | undefined> = Generator<Gesture, Result>

export interface Pattern {
  /** The op that a Recording sets it with. The other one does too, unless the control also takes plain text. */
  readonly op: "fill" | "select"
  /** Its markup does not tell it from a plain field, so a Run takes it for this only where recording did. */
  readonly isGuess?: boolean
  readonly takesText?: (control: Element) => boolean
  /** The control that an element is, or is a part of. With a value, only if that is for the whole control. */
  readonly matches: (element: Element, value?: string) => Element | undefined
  /** `deadline` is the end of the op's time. */
  readonly set: (control: Element, values: ReadonlyArray<string>, deadline: number) => Gestures
  /** What it shows as its value: a text for each choice. */
  readonly read: (scan: Scan, control: Element) => ReadonlyArray<string>
  readonly holds: (scan: Scan, control: Element, values: ReadonlyArray<string>) => boolean
}

/** A pop-up that fades in or out takes no longer. */
const MOMENT_MS = 1000

export const inAMoment = (): number => now() + MOMENT_MS

export function* until<A>(what: string, look: () => A | undefined | false, deadline: number): Gestures<A | undefined> {
  for (;;) {
    const found = look()
    if (found || now() >= deadline) return found || undefined
    yield { does: "wait", what }
  }
}

export const unfit = (reason: string): Refusal => ({ why: "unfit", reason })

export const focus = (element: Element): void => {
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus()
}

/** The elements that an ARIA attribute names. */
export const referredBy = (element: Element, attribute: string): ReadonlyArray<Element> => {
  const roots = [...new Set(lineOf(element).map((box) => box.getRootNode()))]
  const scopes = roots.filter((root) => root instanceof Document || root instanceof ShadowRoot)
  return (element.getAttribute(attribute) ?? "")
    .split(/\s+/)
    .flatMap((id) => scopes.flatMap((scope) => scope.getElementById(id) ?? []).slice(0, 1))
}

const MOST_WRAPPERS = 4
const FIELD = "input, select, textarea, [contenteditable], [role=combobox], [role=slider], [role=spinbutton]"

/** The control with what is drawn around it as a part of it, such as its frame, its chips and its arrow. Nearest first. */
export const wrappersOf = (scan: Scan, control: Element): ReadonlyArray<Element> => {
  const own = new Set([control, ...scan.inside(control)])
  const captions = referredBy(control, "aria-labelledby").filter((caption) => !own.has(caption))
  const isOther = (element: Element): boolean =>
    !own.has(element) &&
    (element.matches(`label, h1, h2, h3, [type=submit], :is(${FIELD}):not([aria-hidden=true], [tabindex="-1"])`) ||
      captions.includes(element)) &&
    scan.visible(element)
  const line = lineOf(control).slice(0, MOST_WRAPPERS + 1)
  const end = line.findIndex(
    (box) => box !== control && (box.matches("body, form, dialog, td, li, label") || scan.inside(box).some(isOther)),
  )
  return end < 0 ? line : line.slice(0, end)
}
