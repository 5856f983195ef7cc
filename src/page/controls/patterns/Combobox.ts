import { collapse } from "../../../core/domain/Text.js"
import { isDisabled } from "../../query/Aim.js"
import { closest, contains, descendantsOf, lineOf } from "../../query/Dom.js"
import { Scan } from "../../query/Scan.js"
import { now } from "../../work/Intercept.js"
import {
  focus,
  type Gestures,
  inAMoment,
  type Pattern,
  type Refusal,
  referredBy,
  unfit,
  until,
  wrappersOf,
} from "./Pattern.js"

/* A list of options that the page builds itself: a combobox with its pop-up, or a listbox that always shows. */

const COMBOBOX =
  ":is([role=combobox], [role=listbox], [aria-haspopup=listbox], input[aria-autocomplete=list], input[aria-autocomplete=both]):not(select)"
const TYPABLE =
  "input:is(:not([type]), [type=text], [type=search]):read-write:not([aria-readonly=true], [inputmode=none])"
const NO_VALUE =
  "[role=listbox], [aria-live], [role=status], [role=log], legend, label, [aria-hidden=true], button, svg"
const OPTION = "[role=option], [aria-selected]:not([role])"
const MOST_OPTIONS_TOLD = 13

const partsOf = (control: Element): ReadonlyArray<Element> => [control, ...descendantsOf(control)]

const typableIn = (box: Element): HTMLInputElement | undefined =>
  partsOf(box).find((part): part is HTMLInputElement => part.matches(TYPABLE))

const isExpanded = (control: Element): boolean => partsOf(control).some(({ ariaExpanded }) => ariaExpanded === "true")

const popupsOf = (control: Element): ReadonlyArray<Element> =>
  partsOf(control).flatMap((part) => [...referredBy(part, "aria-controls"), ...referredBy(part, "aria-owns")])

/** The lists that showed before the control was opened, which are therefore others'. */
let strangers: ReadonlyArray<Element> = []

const listOf = (control: Element, scan = new Scan()): Element | undefined => {
  if (control.matches("[role=listbox]")) return control
  const shown = scan.withRole("listbox").filter(scan.visible)
  const popups = popupsOf(control)
  const own = shown.find((list) => popups.some((popup) => contains(popup, list)))
  if (own || popups.length === 0) return own ?? shown.findLast((list) => !strangers.includes(list))
  // A list that is only for screen readers stands beside the one that is drawn.
  const beside = popups.flatMap((popup) => (popup.checkVisibility() && popup.parentElement) || [])
  return [...popups, ...beside.filter((box) => !contains(box, control) && box.querySelector(OPTION))].find(scan.visible)
}

const optionsIn = (scan: Scan, list: Element | undefined): ReadonlyArray<Element> =>
  list
    ? scan
        .inside(list)
        .filter(
          (part) => part.matches(OPTION) && scan.visible(part) && scan.visible(closest(part, "[role=listbox]") ?? part),
        )
    : []

/** Of exactly that name. An option may have a second line, such as an address, which need not be given. */
const named = (scan: Scan, options: ReadonlyArray<Element>, value: string): ReadonlyArray<Element> => {
  const whole = options.filter((option) => [scan.text(option), option.ariaLabel].includes(value))
  const found = whole.length > 0 ? whole : options.filter((option) => scan.pieces(option)[0] === value)
  // Text that is marked as a match of the search may come in several parts.
  return found.filter((option) => !found.some((inner) => inner !== option && contains(option, inner)))
}

const isChosen = ({ ariaSelected, ariaChecked }: Element): boolean => (ariaChecked ?? ariaSelected) === "true"

const takesSeveral = (list: Element): boolean => partsOf(list).some((part) => part.ariaMultiSelectable === "true")

const textsIn = (scan: Scan, box: Element): ReadonlyArray<string> => {
  // Its choices may be marked up as a list of their own.
  const isValue = (part: Element): boolean =>
    part.matches("[role=listbox]") && !isExpanded(box) && optionsIn(scan, part).every(isChosen)
  const aside = scan.inside(box).filter((part) => part.matches(NO_VALUE) && !isValue(part))
  const others = aside.filter((part) => !aside.some((outer) => outer !== part && contains(outer, part)))
  const texts = [...scan.pieces(box)]
  for (const text of others.flatMap(scan.pieces)) if (texts.includes(text)) texts.splice(texts.lastIndexOf(text), 1)
  return texts.filter((text) => /[\p{L}\p{N}]/u.test(text))
}

const read: Pattern["read"] = (scan, control) => {
  if (control.matches("[role=listbox]")) return optionsIn(scan, control).filter(isChosen).map(scan.text)
  const typed = partsOf(control).find((part) => part instanceof HTMLInputElement)?.value
  if (typed) return [collapse(typed)]
  return (
    wrappersOf(scan, control)
      .map((box) => textsIn(scan, box))
      .find((texts) => texts.length > 0) ?? []
  )
}

const holds: Pattern["holds"] = (scan, control, values) => {
  const shown = read(scan, control)
  const wanted = values.map(collapse)
  const isSame = (texts: ReadonlyArray<string>): boolean => `${texts.toSorted()}` === `${wanted.toSorted()}`
  // It may show its choices in one line, or only how many they are. Or one option, with its second line.
  const marked = popupsOf(control)
    .flatMap(partsOf)
    .filter((part) => part.matches("[role=option]") && isChosen(part))
  return (
    isSame(shown) ||
    isSame(shown.flatMap((text) => text.split(", "))) ||
    (!isExpanded(control) && marked.length > 0 && isSame(marked.map(scan.text))) ||
    (wanted.length === 1 && shown[0] === wanted[0] && `${lastChoice.get(control)}` === `${shown}`)
  )
}

/** The texts of the option that was last clicked for each control. */
const lastChoice = new WeakMap<Element, ReadonlyArray<string>>()

/** The keyboard comes first, since a click on the control may land on a chip's button. */
function* open(control: Element): Gestures<Element | undefined> {
  const isOpen = (): Element | boolean => listOf(control) ?? isExpanded(control)
  if (!isOpen()) {
    focus(typableIn(control) ?? control)
    yield { does: "wait", what: "its list" }
  }
  if (!isOpen()) yield { does: "press", key: "ArrowDown" }
  if (!(yield* until("its list", isOpen, inAMoment()))) yield { does: "click", on: control }
  return yield* until("its list", () => listOf(control), inAMoment())
}

const scrollerOf = (scan: Scan, list: Element): Element | undefined =>
  [...lineOf(optionsIn(scan, list)[0] ?? list)]
    .slice(0, 8)
    .find(
      (box) =>
        !box.matches("html, body") &&
        box.scrollHeight > box.clientHeight + 1 &&
        /auto|scroll|hidden/.test(getComputedStyle(box).overflowY),
    )

/** Looks through a list that draws only what is in view, or loads more at its end. */
function* scrollTo(control: Element, look: () => boolean): Gestures<boolean> {
  const list = listOf(control)
  const scroller = list && scrollerOf(new Scan(), list)
  for (let top = 0; scroller?.isConnected && top < scroller.scrollHeight; top += scroller.clientHeight * 0.8) {
    scroller.scrollTo({ top, behavior: "instant" })
    yield { does: "wait", what: "more options" }
    if (look()) return true
    if (scroller.clientHeight === 0) break
  }
  return false
}

/** Its own field, or one that its pop-up has for searching. */
const searchFieldOf = (control: Element): HTMLInputElement | undefined => {
  const list = listOf(control)
  const popup =
    list &&
    lineOf(list)
      .slice(0, 4)
      .findLast((box) => !contains(box, control))
  return typableIn(control) ?? (popup && typableIn(popup))
}

function* choose(control: Element, value: string, deadline: number): Gestures {
  const matches = (scan = new Scan()): ReadonlyArray<Element> =>
    named(scan, optionsIn(scan, listOf(control, scan)), value)
  const isOffered = (): boolean => matches().length > 0
  const offered = (scan = new Scan()): ReadonlyArray<string> =>
    optionsIn(scan, listOf(control, scan)).slice(0, MOST_OPTIONS_TOLD).map(scan.text)

  const list = yield* open(control)
  const first = offered()
  const field = searchFieldOf(control)
  if (!list && !field) return unfit("it opened no list of options")
  if (field && !isOffered()) {
    field.select()
    field.focus()
    yield { does: "type", text: value }
  }
  while (!isOffered() && !(yield* scrollTo(control, isOffered)) && now() < deadline)
    yield* until(`the option "${value}"`, isOffered, Math.min(deadline, inAMoment()))

  const scan = new Scan()
  const [option, twin] = matches(scan)
  if (!option || twin) return { why: twin ? "twice" : "absent", value, options: offered()[0] ? offered() : first }
  if (isDisabled(option)) return unfit(`its option "${value}" is disabled`)
  lastChoice.set(control, scan.pieces(option))
  const own = closest(option, "[role=listbox]")
  if (!(own && takesSeveral(own) && isChosen(option))) yield { does: "click", on: option }
  return undefined
}

/** Takes back the choices that are not wanted: by their options, or by Backspace where they have become chips. */
function* clear(control: Element, values: ReadonlyArray<string>): Gestures<void> {
  const unwanted = (scan = new Scan()): Element | undefined =>
    optionsIn(scan, listOf(control, scan)).find(
      (option) => isChosen(option) && !values.some((value) => named(scan, [option], value).length > 0),
    )
  const clicked = new Set<Element>()
  for (let option = unwanted(); option && !clicked.has(option); option = unwanted()) {
    clicked.add(option)
    yield { does: "click", on: option }
  }
  const field = typableIn(control)
  for (let earlier = ""; field && earlier !== `${read(new Scan(), control)}`; ) {
    earlier = `${read(new Scan(), control)}`
    field.focus()
    // Some mark a chip at the first press, and remove it at the second.
    yield { does: "press", key: "Backspace", times: 2 }
  }
}

function* set(control: Element, given: ReadonlyArray<string>, deadline: number): Gestures<Refusal | undefined> {
  const values = given.map(collapse)
  const scan = new Scan()
  strangers = isExpanded(control) ? [] : scan.withRole("listbox").filter(scan.visible)
  const list = yield* open(control)
  if (values.length !== 1 || (list && takesSeveral(list))) yield* clear(control, values)
  for (const value of values) {
    const refusal = yield* choose(control, value, deadline)
    if (refusal) return refusal
  }
  // Only where it says that it is open, since Escape would otherwise close the dialog that it is in.
  if (isExpanded(control) && values.length === 1)
    yield* until("its list to close", () => !isExpanded(control), now() + 200)
  if (isExpanded(control)) yield { does: "press", key: "Escape" }
  return undefined
}

export const combobox: Pattern = {
  op: "select",
  takesText: (control) => typableIn(control) !== undefined,
  matches: (element) => (element.matches(COMBOBOX) ? element : undefined),
  set,
  read,
  holds,
}

export const offers = (scan: Scan, control: Element, value: string): boolean =>
  named(scan, optionsIn(scan, listOf(control, scan)), value).length > 0

export const holdsTyping = (control: Element): boolean => Boolean(typableIn(control)?.value)

/** Whether a key or a click on this element takes an option. */
export const isChoice = (element: Element, key?: string): boolean =>
  key === undefined
    ? closest(element, OPTION) !== undefined
    : /^(Enter|Space)$/.test(key) &&
      (element.matches("[role=option]") || referredBy(element, "aria-activedescendant").length > 0)
