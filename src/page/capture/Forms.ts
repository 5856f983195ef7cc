import { collapse } from "../../core/domain/Text.js"
import { intercept } from "../work/Intercept.js"
import { approach } from "./Approach.js"
import { after, elementOf, listen, listenOnce } from "./Link.js"
import { Note } from "./Note.js"
import type { Sighting } from "./Protocol.js"
import { isFromPerson } from "./Site.js"

/* Choices and files, and a form that the browser will not send. */

const isFileInput = (element: unknown): element is HTMLInputElement =>
  element instanceof HTMLInputElement && element.type === "file"

/** The button that a site has put in the place of a file input. */
const buttons = new WeakMap<Element, Sighting>()

const onInput = (event: Event): void => {
  const element = elementOf(event)
  if (!isFromPerson(event)) return
  if (element instanceof HTMLSelectElement) {
    const options = [...element.selectedOptions].map(({ label, value }) => ({
      label: collapse(label),
      value,
      hasTwin: [...element.options].some((other) => other.label === label && other.value !== value),
    }))
    new Note({ op: "select", on: approach(element, "select"), options }, element)
  } else if (isFileInput(element) && element.files?.length) {
    const files = [...element.files].map(({ name, size, lastModified }) => ({ name, size, lastModified }))
    new Note({ op: "upload", on: buttons.get(element) ?? approach(element, "upload"), files }, element)
  }
}

/** The click that opens the chooser is a part of the upload, or nothing if no file is chosen. */
const onChooser = (input: unknown, isBySite: boolean): void => {
  const note = Note.latest
  if (!isFileInput(input) || note?.gesture.op !== "click" || (!isBySite && note.element !== input)) return
  note.retract()
  if (isBySite && note.gesture.on) buttons.set(input, note.gesture.on)
  // The events of an input that is not in the page never reach the window.
  if (!input.isConnected) listenOnce(input, "input", onInput)
}

/** The person will mend the field and send the form again, and a Run should do only that. */
const onSubmitting = (event: MouseEvent): void => {
  const button = event
    .composedPath()
    .find((node) => node instanceof HTMLButtonElement || node instanceof HTMLInputElement)
  const note = Note.latest
  if (!event.isTrusted || button?.type !== "submit" || button.formNoValidate || button.form?.noValidate !== false)
    return
  const isInvalid = [...button.form.elements].some((field) => field.matches(":is(input, select, textarea):invalid"))
  if (isInvalid) after(0, () => event.defaultPrevented || note?.retract())
}

export const watchForms = (): void => {
  listen("input", onInput)
  listen("click", onSubmitting)
  listen("click", (event) => event.isTrusted && onChooser(elementOf(event), false))
  const opening = (call: () => unknown, _: unknown, self: unknown): unknown => {
    onChooser(self, navigator.userActivation.isActive)
    return call()
  }
  intercept(HTMLElement.prototype, "click", opening)
  intercept(HTMLInputElement.prototype, "showPicker", opening)
}
