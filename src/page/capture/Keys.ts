import type { Modifier } from "../../core/capability/Browser.js"
import { announceFrame, approach, notePointer } from "./Approach.js"
import { controlAt, fieldOf, isChecked } from "./Controls.js"
import { after, elementOf, listen } from "./Link.js"
import { Note } from "./Note.js"
import { isFromPerson } from "./Site.js"
import { sight } from "./Targets.js"
import { endEntry, enterField, noteLeaving } from "./Typing.js"

export const modifiersOf = (event: MouseEvent | KeyboardEvent): ReadonlyArray<Modifier> => [
  ...(event.ctrlKey || event.metaKey ? (["ControlOrMeta"] as const) : []),
  ...(event.altKey ? (["Alt"] as const) : []),
  ...(event.shiftKey ? (["Shift"] as const) : []),
]

const NO_KEY = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Dead|Process|Unidentified)$/
const EDITING = /^(ControlOrMeta\+|Alt\+|Shift\+)*(Backspace|Delete|Insert|Home|End|Page\w+|Arrow\w+|[acvxyz])$/i
const STEPPED = "[type=number], [type=range], [type^=date], [type=time], [type=month], [type=week]"

const nameOf = (event: KeyboardEvent): string => {
  const isCharacter = event.key.length === 1 && event.key !== " "
  const modifiers = modifiersOf(event)
  const held = isCharacter && `${modifiers}` === "Shift" ? [] : modifiers
  return [...held, event.key === " " ? "Space" : event.key].join("+")
}

const isTyping = (event: KeyboardEvent, field: HTMLElement): boolean => {
  const { key, ctrlKey, metaKey, altKey } = event
  // Up and down in a line of text go through its suggestions.
  if (/^Arrow(Up|Down)$/.test(key) && field.localName === "input") return field.matches(STEPPED)
  return ([...key].length === 1 && !metaKey && (!ctrlKey || altKey)) || EDITING.test(nameOf(event))
}

/** The key that is down, which the browser may yet turn into a click or a line break. */
let pressed: Note | undefined

const onKey = (event: KeyboardEvent): void => {
  const element = elementOf(event)
  if (!event.isTrusted || !element || event.isComposing || NO_KEY.test(event.key)) return
  const field = fieldOf(element)
  pressed = undefined
  if (field && isTyping(event, field)) {
    if (event.ctrlKey === event.altKey && !event.metaKey) enterField(field).key(event.key)
    return
  }
  if (event.key === "Tab") {
    if (field) noteLeaving(field)
    return
  }
  if (element.matches("select") || (element.matches("[type=password]") && event.key.length === 1)) return
  announceFrame()
  endEntry()
  const key = nameOf(event)
  const isOnPage = element === document.body || element === document.documentElement
  const isMeant = key === "Escape" || (!isOnPage && /Enter$/.test(key)) || (field && /^Arrow/.test(key))
  const on = isOnPage || key === "Escape" ? undefined : sight(field ?? element, "press")
  const note = new Note({ op: "press", key, on, doubt: isMeant ? undefined : "idle" }, field ?? element).awaitAnswer(0)
  after(0, () => event.defaultPrevented && note.heed())
  pressed = note
}

/** Enter or Space on a control, or an arrow among radio buttons, is a click. Enter in a form's field is not. */
const onClick = (event: MouseEvent): void => {
  const [note, element] = [pressed, elementOf(event)]
  if (!event.isTrusted || !isFromPerson(event) || !note || note !== Note.latest || !element) return
  const control = controlAt(element)
  const checked = isChecked(control)
  if (fieldOf(note.element) || (control !== note.element && checked === undefined)) return
  pressed = undefined
  notePointer(control)
  if (checked === undefined) note.amend({ op: "click", on: note.gesture.on })
  else note.amend({ op: "check", on: approach(control, "check"), checked })
}

export const watchKeys = (): void => {
  listen("keydown", onKey)
  listen("click", onClick)
  listen("input", (event) => {
    const isBreak = event instanceof InputEvent && /^insert(LineBreak|Paragraph)$/.test(event.inputType)
    // A key that wrote into a field which cannot be seen, in a closed shadow root, may be a part of a password.
    if (event.isTrusted && (isBreak || (event instanceof InputEvent && pressed?.gesture.doubt))) pressed?.retract()
  })
}
