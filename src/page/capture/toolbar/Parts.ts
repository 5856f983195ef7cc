import { make } from "../Host.js"
import { send } from "../Link.js"
import { Note } from "../Note.js"
import { beginPointing, setMode } from "../Pointing.js"
import type { Message, Mode } from "../Protocol.js"
import { endEntry } from "../Typing.js"

/* What the toolbar's forms are made of. It hears all its events at the window, so its elements have no listeners. */

/** What a click on each button does, and what an entry into each field. */
export const clicks = new WeakMap<Element, () => void>()
export const entries = new WeakMap<Element, () => void>()

export const button = (label: string, action: () => void, more: Partial<HTMLButtonElement> = {}): HTMLButtonElement => {
  const element = make("button", more, label)
  clicks.set(element, action)
  return element
}

/** Enter in a field of its form presses it. */
export const mainButton = (label: string, action: () => void): HTMLButtonElement =>
  button(label, action, { className: "main" })

export const textField = (ariaLabel: string, placeholder = ariaLabel): HTMLInputElement =>
  make("input", { ariaLabel, placeholder, spellcheck: false, autocomplete: "off", maxLength: 2000 })

/** A check box with its caption. */
export const tick = (caption: string): { box: HTMLInputElement; words: HTMLElement; label: HTMLElement } => {
  const [box, words] = [make("input", { type: "checkbox" }), make("span", {}, caption)]
  return { box, words, label: make("label", { className: "tick" }, box, words) }
}

/** An open list of options closes when they are replaced, so they stay if they can. */
export const offer = (select: HTMLSelectElement, options: ReadonlyArray<string>): void => {
  if (JSON.stringify([...select.options].map(({ text }) => text)) !== JSON.stringify(options))
    select.replaceChildren(...options.map((each) => make("option", {}, each)))
}

export const row = (...children: ReadonlyArray<Node>): HTMLElement => make("div", { className: "row" }, ...children)

export const form = (...children: ReadonlyArray<Node>): HTMLElement =>
  make("div", { className: "controls" }, ...children)

export const enter = (field: HTMLInputElement, text: string): void => {
  field.value = text
  field.focus()
  field.select()
}

/** Whatever the person does in the page after this is a new gesture. */
export const endGesture = (): void => {
  Note.latest = undefined
  endEntry()
}

export const tell = (message: Message): void => {
  endGesture()
  send(message)
}

/** The mode changes at once, since the person's next click may come before the answer. */
export const tellLast = (message: Message): void => {
  setMode(undefined)
  tell(message)
}

export const pointer = (label: string, mode: Mode): HTMLButtonElement =>
  button(label, () => {
    endGesture()
    beginPointing(mode)
  })
