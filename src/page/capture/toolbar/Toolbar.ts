import { onChange } from "./Changes.js"
import { isOnToolbar, layer, make, mount } from "./Host.js"
import { after, elementOf, listen, send } from "./Link.js"
import { keepClear, moveOn } from "./Placement.js"
import { beginPointing, setMode } from "./Pointing.js"
import type { Command, Mode, Order, Panel } from "./Protocol.js"
import { isFromPerson } from "./Site.js"
import { allOps, ops, showOps } from "./toolbar/OpList.js"
import { actions, button, endGesture, row } from "./toolbar/Parts.js"

const PLACING_MS = 100

const command = (message: Command | Order): void => {
  endGesture()
  const endsPointing =
    message.kind === "done" ||
    message.kind === "repeat" ||
    (!shown?.list && (message.kind === "add" || message.kind === "cancel"))
  // At once, since the person's next click may come before the answer.
  if (message.kind === "point") beginPointing(message.mode)
  else {
    if (endsPointing) setMode(undefined)
    send(message)
  }
}

const pointer = (label: string, mode: Mode): HTMLButtonElement => button(label, () => command({ kind: "point", mode }))

const status = make("p", { className: "status", role: "status" })

const name = make("input", { ariaLabel: "Name", placeholder: "Name", spellcheck: false })
const type = make("select", { ariaLabel: "Type" })
const preview = make("output", { ariaLabel: "Preview" })
const add = button("Add", () => command({ kind: "add", name: name.value.trim(), type: type.value }), {
  className: "main",
})
const draftForm = make("div", { className: "controls" }, preview, row(name, type, add))

const listName = make("input", { ariaLabel: "List name", placeholder: "List name", spellcheck: false })
const summary = make("p")
const next = pointer("Point at Next", "next")
const scrolls = button("Scroll for more", () => command({ kind: "scrolls" }))
const done = button("Done", () => command({ kind: "done", name: listName.value.trim() }), { className: "main" })
const repeat = button("For each row…", () => command({ kind: "repeat", name: listName.value.trim() }))
const listForm = make("div", { className: "controls" }, summary, row(listName, done), row(next, scrolls, repeat))

const roundName = make("p", { className: "fill" })
const roundNote = make("p", { className: "note" })
const key = make("select", { ariaLabel: "Key" })
const keyLabel = make("label", {}, "Tell the rows apart by", key)
const cancelRow = button("Cancel", () => command({ kind: "cancelRow" }))
const finishRow = button("Row finished", () => command({ kind: "finishRow" }), { className: "main" })
const roundForm = make("div", { className: "controls" }, roundNote, keyLabel, row(roundName, cancelRow, finishRow))

const onlyIf = button("", () => command({ kind: "onlyIf" }), { role: "switch" })
const conditionForm = make("div", { className: "controls" }, onlyIf)

const [readValue, readList] = [pointer("Read a value", "value"), pointer("Read a list", "row")]
const undo = button("Undo", () => command({ kind: "undo" }))
const cancel = button("Cancel", () => command({ kind: "cancel" }), { hidden: true })
const move = button("⇄", moveOn, { ariaLabel: "Move the toolbar", title: "Move the toolbar" })
const finish = button("Finish", () => command({ kind: "finish" }), { className: "main" })
const bar = make("div", { className: "controls" }, row(readValue, readList, allOps, undo, cancel, move, finish))

const controls = make("div", {}, bar)
const panel = make(
  "div",
  { role: "toolbar", ariaLabel: "browserflow" },
  make("div", { className: "log" }, status, ops),
  controls,
)

let shown: Panel | undefined

const place = (): void => {
  if (!shown) return
  mount()
  keepClear(panel, controls)
}

const showPreview = (): void => {
  const { text = "", isValid = false } = shown?.draft?.previews[type.value] ?? {}
  preview.value = text
  preview.className = isValid ? "" : "invalid"
  add.disabled = !isValid
}

const showRound = ({ name, note, key: chosen, keys }: NonNullable<Panel["round"]>): void => {
  roundName.textContent = `For each row of ${name}`
  roundNote.textContent = note ?? ""
  roundNote.hidden = !note
  keyLabel.hidden = chosen === undefined
  // An open list of options closes when they are replaced.
  if (`${[...key.options].map(({ value }) => value)}` !== `${keys}`)
    key.replaceChildren(...keys.map((each) => make("option", {}, each)))
  key.value = chosen ?? ""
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
  const { draft, list, round, condition } = now
  const hadFocus = panel.matches(":focus-within") && panel.querySelector("button:focus-visible") !== null
  const before = shown
  shown = now
  status.textContent = now.status
  showOps(now)
  const isReading = Boolean(mode ?? draft ?? list)
  ops.hidden = Boolean(draft ?? list)
  undo.hidden = allOps.hidden = isReading
  undo.disabled = !now.canUndo
  cancel.hidden = !isReading
  readValue.ariaPressed = `${mode === "value"}`
  readList.ariaPressed = `${mode === "row" || list !== undefined}`
  next.ariaPressed = `${mode === "next"}`
  repeat.hidden = round !== undefined
  if (round) showRound(round)
  onlyIf.textContent = `Only if ${condition?.input} is not empty`
  onlyIf.ariaChecked = `${condition?.isSet}`
  const hasOtherForms = showForms([
    [conditionForm, !isReading && condition],
    [roundForm, !isReading && round],
    [listForm, list],
    [draftForm, draft],
  ])
  // The button that was pressed by a key may have gone with its form.
  if (hadFocus && !panel.matches(":focus-within")) (finishRow.isConnected ? finishRow : readValue).focus()
  summary.textContent = list?.summary ?? ""
  if (list && !before?.list) listName.value = list.name
  if (!before) layer.append(panel)
  if (!before || hasOtherForms) place()
  if (draft && draft.id !== before?.draft?.id) {
    type.replaceChildren(...Object.keys(draft.previews).map((each) => make("option", {}, each)))
    type.value = draft.type
    name.value = draft.name
    name.focus()
    name.select()
  }
  showPreview()
}

const handle = (event: Event): void => {
  const element = elementOf(event)
  if (!element) return
  // A button that took the focus would close the site's suggestions and menus.
  if (event.type === "mousedown" && actions.has(element)) event.preventDefault()
  if (event.type === "input") showPreview()
  if (event.type === "input" && element === key) command({ kind: "key", name: key.value })
  if (!event.isTrusted || !isFromPerson(event)) return
  if (event.type === "click") actions.get(element)?.()
  if (event.type === "keydown" && event instanceof KeyboardEvent) {
    const control = event.key === "Escape" ? cancel : element === name ? add : element === listName ? done : undefined
    if (!control || !/^(Enter|Escape)$/.test(event.key)) return
    event.preventDefault()
    actions.get(control)?.()
  }
  if (event.type === "click") place()
}

const PRESS_EVENTS = ["pointerdown", "pointerup", "mousedown", "mouseup", "click", "dblclick"] as const
const HOVER_EVENTS = ["pointerover", "mouseover"] as const
const TYPING_EVENTS = ["keydown", "keypress", "keyup", "beforeinput", "input", "paste"] as const
const FOCUS_EVENTS = ["focus", "focusin", "blur", "focusout"] as const

/** Neither the site nor the rest of this script hears what is done on the toolbar. */
export const watchToolbar = (): void => {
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
