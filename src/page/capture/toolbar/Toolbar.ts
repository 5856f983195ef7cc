import { onChange } from "../Changes.js"
import { isOnToolbar, layer, make, mount, root } from "../Host.js"
import { after, elementOf, listen } from "../Link.js"
import { pointByKey } from "../Pointing.js"
import type { Mode, Panel } from "../Protocol.js"
import { isFromPerson } from "../Site.js"
import { namingForm, offerForm, showInputForms } from "./InputForm.js"
import { listForm, showListForm } from "./ListForm.js"
import { allOps, ops, showOps } from "./OpList.js"
import { button, clicks, entries, form, mainButton, pointer, row, tell, tellLast } from "./Parts.js"
import { keepClear, moveOn } from "./Placement.js"
import { finishRow, roundForm, showRoundForm } from "./RoundForm.js"
import { meaningForm, showSignForms, signForm } from "./SignForm.js"
import { showValueForm, valueForm } from "./ValueForm.js"

const PLACING_MS = 100
/** Takes the focus to the toolbar, and back. No browser has a use for it. */
const FOCUS_KEY = "F9"

let shown: { readonly panel: Panel; readonly mode: Mode | undefined } | undefined
let showsMeanings = false

const status = make("p", { className: "status", role: "status" })
const [readValue, readList] = [pointer("Read a value", "value"), pointer("Read a list", "row")]
const mark = button("Mark…", () => {
  showsMeanings = !showsMeanings
  if (shown) show(shown.panel, shown.mode)
  if (mark.matches(":focus")) meaningForm.querySelector("button")?.focus()
})
const undo = button("Undo", () => tell({ kind: "undo" }))
const cancel = button("Cancel", () => (shown?.panel.list ? tell : tellLast)({ kind: "cancel" }), { hidden: true })
const move = button("⇄", moveOn, { ariaLabel: "Move the toolbar", title: "Move the toolbar" })
const finish = mainButton("Finish", () => tell({ kind: "finish" }))
const bar = form(row(readValue, readList, mark, allOps, undo, cancel, move, finish))

const controls = make("div", {}, bar)
const panel = make(
  "div",
  { role: "toolbar", ariaLabel: "browserflow", ariaKeyShortcuts: FOCUS_KEY },
  make("div", { className: "log" }, status, ops),
  controls,
)

const place = (): void => {
  if (!shown) return
  mount()
  keepClear(panel, controls)
}

/** A form is out of the page while unused, where it would match the locators of a program that plays the person. */
const showForms = (forms: ReadonlyArray<readonly [HTMLElement, unknown]>): boolean => {
  const changed = forms.filter(([form, isUsed]) => Boolean(isUsed) !== Boolean(form.parentNode))
  for (const [index, [form, isUsed]] of forms.entries()) {
    if (!isUsed) form.remove()
    else if (!form.parentNode) (forms.slice(index + 1).find(([later]) => later.parentNode)?.[0] ?? bar).before(form)
  }
  return changed.length > 0
}

export const show = (now: Panel, mode: Mode | undefined): void => {
  const { draft, list, round, sign, naming } = now
  const hadFocus = panel.querySelector("button:focus-visible") !== null || (isByKeys && panel.matches(":focus-within"))
  const isFirst = !shown
  shown = { panel: now, mode }
  const isBusy = Boolean(mode ?? draft ?? list ?? sign ?? naming)
  showsMeanings &&= !isBusy
  status.textContent = now.status
  ops.hidden = Boolean(draft ?? list)
  undo.hidden = allOps.hidden = mark.hidden = isBusy
  undo.disabled = !now.canUndo
  cancel.hidden = !isBusy
  readValue.ariaPressed = `${mode === "value"}`
  readList.ariaPressed = `${mode === "row" || list !== undefined}`
  mark.ariaExpanded = `${showsMeanings}`
  if (isFirst) layer.append(panel)
  const hasOtherForms = showForms([
    [offerForm, !isBusy && (now.condition || now.hasValue)],
    [roundForm, !isBusy && round],
    [meaningForm, showsMeanings],
    [listForm, list],
    [valueForm, draft],
    [signForm, sign],
    [namingForm, naming],
  ])
  for (const showPart of [showOps, showRoundForm, showListForm]) showPart(now, mode)
  if (isFirst || hasOtherForms) place()
  // These may take the focus, after which the toolbar stays where it is.
  for (const showPart of [showValueForm, showSignForms, showInputForms]) showPart(now, mode)
  // What was pressed by a key may have gone with its form.
  if (hadFocus && !root.activeElement?.checkVisibility())
    (finishRow.isConnected ? finishRow : isBusy ? cancel : readValue).focus()
}

/** What had the focus before the person took it to the toolbar by its key. */
let focusInPage: Element | null = null
let isByKeys = false

const swapFocus = (): void => {
  const own = root.activeElement
  isByKeys = true
  if (!own) {
    focusInPage = document.activeElement
    const [first = readValue] = controls.querySelectorAll<HTMLElement>("input, select, button:not([hidden], :disabled)")
    first.focus()
  } else if (own instanceof HTMLElement) {
    own.blur()
    if (focusInPage instanceof HTMLElement) focusInPage.focus()
  }
}

const onKey = (event: KeyboardEvent, element: Element): void => {
  if (element instanceof HTMLButtonElement && pointByKey(event)) element.blur()
  else if (event.key === "Escape") clicks.get(showsMeanings ? mark : cancel)?.()
  else if (event.key === "Enter" && element instanceof HTMLInputElement)
    clicks.get(element.closest(".controls")?.querySelector(".main:enabled") ?? element)?.()
  else return
  event.preventDefault()
}

const handle = (event: Event): void => {
  const element = elementOf(event)
  if (!element) return
  // A button that took the focus would close the site's suggestions and menus.
  if (event.type === "mousedown" && clicks.has(element)) event.preventDefault()
  if (event.type === "mousedown") isByKeys = false
  if (event.type === "input") entries.get(element)?.()
  if (!event.isTrusted || !isFromPerson(event)) return
  if (event.type === "keydown" && event instanceof KeyboardEvent) onKey(event, element)
  // The second click of a double one would meet another op, or confirm what the first has only asked.
  const isRepeat = event instanceof MouseEvent && event.detail > 1 && ops.contains(element)
  if (event.type !== "click" || isRepeat) return
  clicks.get(element)?.()
  place()
}

const PRESS_EVENTS = ["pointerdown", "pointerup", "mousedown", "mouseup", "click", "dblclick"] as const
const HOVER_EVENTS = ["pointerover", "mouseover"] as const
const TYPING_EVENTS = ["keydown", "keypress", "keyup", "beforeinput", "input", "paste"] as const
const FOCUS_EVENTS = ["focus", "focusin", "blur", "focusout"] as const

/** Neither the site nor the rest of this script hears what is done on the toolbar. */
export const watchToolbar = (): void => {
  listen("keydown", (event) => {
    if (event.key !== FOCUS_KEY || !event.isTrusted || !shown) return
    event.preventDefault()
    event.stopImmediatePropagation()
    swapFocus()
  })
  listen([...PRESS_EVENTS, ...HOVER_EVENTS, ...TYPING_EVENTS, ...FOCUS_EVENTS], (event) => {
    if (!isOnToolbar(event)) return
    event.stopImmediatePropagation()
    handle(event)
  })
  let state: "idle" | "resting" | "due" = "idle"
  const placeSoon = (): void => {
    if (state !== "idle") state = "due"
    if (state === "due") return
    state = "resting"
    const began = performance.now()
    place()
    // However large and restless the page, this takes a twentieth of its time at most.
    after(Math.max(PLACING_MS, Math.round(20 * (performance.now() - began))), () => {
      const isDue = state === "due"
      state = "idle"
      if (isDue) placeSoon()
    })
  }
  onChange(placeSoon)
  listen(["scroll", "resize", "load", "transitionend", "animationend", "focusin"], placeSoon)
}
