import { make } from "../Host.js"
import { send } from "../Link.js"
import { Note } from "../Note.js"
import type { Message } from "../Protocol.js"
import { endEntry } from "../Typing.js"

/* What the toolbar's forms are made of. */

/** What each button does. The toolbar hears all its events at the window, so its elements have no listeners. */
export const actions = new WeakMap<Element, () => void>()

export const button = (label: string, action: () => void, more: Partial<HTMLButtonElement> = {}): HTMLButtonElement => {
  const element = make("button", more, label)
  actions.set(element, action)
  return element
}

export const row = (...children: ReadonlyArray<Node>): HTMLElement => make("div", { className: "row" }, ...children)

export const form = (...children: ReadonlyArray<Node>): HTMLElement =>
  make("div", { className: "controls" }, ...children)

/** Whatever the person does in the page after this is a new gesture. */
export const endGesture = (): void => {
  Note.latest = undefined
  endEntry()
}

export const tell = (message: Message): void => {
  endGesture()
  send(message)
}
