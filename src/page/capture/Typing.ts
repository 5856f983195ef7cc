import { PASSWORD_NAME } from "../../core/domain/Tokens.js"
import { lineOf } from "../query/Dom.js"
import { Scan } from "../query/Scan.js"
import { approach } from "./Approach.js"
import { observe, onChange } from "./Changes.js"
import { fieldOf, textIn } from "./Controls.js"
import { after, elementOf, listen } from "./Link.js"
import { Note } from "./Note.js"
import type { Sighting, Typed } from "./Protocol.js"
import { isFromPerson, listensTo } from "./Site.js"

const ONE_TIME = /one.?time|(\b|_)(t?otp|2fa|mfa)|(authenticat\w+|two.?factor|verification).?code/i

const SEARCH_BOX = "[role=combobox], [role=searchbox], [aria-autocomplete], [list], :is(search, [role=search]) *"
const SEARCH_NAME = /search|filter|find|such|recherch|busca|cerca|zoek/i

/** "Show password" makes a text field of one. */
const passwordFields = new WeakSet<Node>()

const natureOf = (field: HTMLElement): Pick<Typed, "holds" | "isBox" | "names"> => {
  const attribute = (name: string): string => field.getAttribute(name) ?? ""
  const names = [new Scan().name(field), attribute("name"), attribute("id")]
  if (!(field instanceof HTMLInputElement)) return { holds: "text", isBox: false, names }
  const words = [...names, attribute("autocomplete")].join(" ")
  const isMasked = getComputedStyle(field).getPropertyValue("-webkit-text-security") !== "none"
  // Sites say `new-password` of a search box too, to keep the browser's own suggestions out of it.
  const isSearch = field.matches(SEARCH_BOX) || SEARCH_NAME.test(names.join(" "))
  const isNamedSo =
    field.type === "text" &&
    PASSWORD_NAME.test(isSearch ? names.join(" ") : words) &&
    !/mail|user|hint/i.test(names[0] ?? "")
  const isPassword = isMasked || isNamedSo || passwordFields.has(field)
  return {
    holds: ONE_TIME.test(words) ? "code" : isPassword ? "password" : "text",
    isBox: field.maxLength === 1,
    names,
  }
}

/** Whether `fill`, which presses no key, would pass the site by. */
const needsKeys = (field: HTMLElement): Typed["needsKeys"] => {
  // An editor that completes words would also indent and close brackets.
  if (field.matches("[role=combobox], input[aria-autocomplete]:not([aria-autocomplete=none])")) return true
  const line = [...lineOf(field), document]
  if (field.isContentEditable || line.some((box) => listensTo(box, "input"))) return false
  return listensTo(field, "keyup") || (line.some((box) => listensTo(box, "keyup", "keydown", "keypress")) && "ifHeeded")
}

const isAllSelected = (field: HTMLElement): boolean =>
  field instanceof HTMLInputElement &&
  field.value !== "" &&
  field.selectionStart === 0 &&
  field.selectionEnd === field.value.length

/** All that goes into one field before the person turns to something else. */
class Entry {
  private note: Note | undefined
  private value: string
  /** Undefined once they are no longer the whole of the text. */
  private keys: string | undefined
  private hasKeys = false
  private isRewritten = false
  private isAddition: boolean
  private readonly nature: ReturnType<typeof natureOf>

  constructor(
    readonly field: HTMLElement,
    readonly on: Sighting,
    private readonly before: string = textIn(field),
  ) {
    this.value = before
    this.keys = /[\p{L}\p{N}]/u.test(before) ? undefined : ""
    this.nature = natureOf(field)
    this.isAddition = before.trim() !== "" && !(field instanceof HTMLInputElement)
  }

  get isOpen(): boolean {
    return this.note === undefined || this.note === Note.latest
  }

  key(key: string): void {
    const kept = isAllSelected(this.field) ? "" : this.keys
    this.hasKeys ||= [...key].length === 1
    this.keys = key === "Backspace" ? kept?.slice(0, -1) : [...key].length === 1 ? kept?.concat(key) : undefined
  }

  /** After a paste, a cut or the like, the keys no longer make up the text. */
  edit(event: Event): this {
    const isKey =
      event instanceof InputEvent &&
      (event.inputType === "deleteContentBackward" ||
        (event.inputType === "insertText" && [...(event.data ?? "")].length === 1))
    if (!isKey) this.keys = undefined
    return this
  }

  /** `bySite`: the text has changed since the browser put the key in, or without its doing so. */
  read(bySite: boolean): void {
    const value = textIn(this.field)
    if (!this.isOpen || (bySite && (value === this.value || (value === "" && !this.keys)))) return
    this.value = value
    this.isRewritten ||= bySite
    this.isAddition &&= value.length >= this.before.length
    const { on, before, nature, field, isAddition } = this
    const isMask = this.isRewritten && !field.isContentEditable
    const takesKeys = this.hasKeys && !field.matches("[type^=date], [type=time], [type=month], [type=week]")
    const keys = isMask && takesKeys ? this.keys : undefined
    const typed: Typed = {
      before,
      value,
      keys,
      isAddition,
      needsKeys: takesKeys && (isMask || needsKeys(field)),
      ...nature,
    }
    if (this.note) this.note.amend({ op: "text", on, ...typed })
    else this.note = new Note({ op: "text", on, ...typed }, field)
    this.note.awaitAnswer()
  }
}

let entry: Entry | undefined

/** Takes a field's evidence, unless that was done when the person came into it. */
export const enterField = (field: HTMLElement, before?: string): Entry => {
  if (entry?.field !== field || !entry.isOpen) entry = new Entry(field, approach(field, "fill"), before)
  return entry
}

/** Before a key or a click that is no typing, after which the field may be another thing. */
export const endEntry = (): void => {
  entry = undefined
}

export const noteLeaving = (field: HTMLElement): void =>
  void new Note({ op: "press", key: "Tab", doubt: "leaves" }, field).awaitAnswer()

const listenInFields = (types: Array<keyof WindowEventMap>, handle: (field: HTMLElement, event: Event) => void): void =>
  listen(types, (event) => {
    const field = isFromPerson(event) && fieldOf(elementOf(event))
    if (field) handle(field, event)
  })

export const watchTyping = (): void => {
  onChange((records) => {
    for (const { target, attributeName, oldValue } of records)
      if (attributeName === "type" && oldValue === "password") passwordFields.add(target)
  })
  // Where the site gives the focus, the page may be half drawn.
  listenInFields(["focus"], (field) => {
    observe(field.getRootNode())
    if (!field.autofocus && document.readyState === "complete") enterField(field)
  })
  listenInFields(["beforeinput", "paste"], (field, event) => {
    const own = event.isTrusted && enterField(field).edit(event)
    // An editor may put the text in by itself.
    if (own) after(0, () => event.defaultPrevented && own.read(true))
  })
  // What is autofilled comes with no warning, so what the field held before is not known.
  listenInFields(["input"], (field) => enterField(field, "").read(false))
  // What the site does when a field is left is no part of the typing.
  listenInFields(["change", "blur"], (field) => {
    const { element, gesture } = Note.latest ?? {}
    if (element === field && gesture?.op === "text" && !field.matches(":focus")) noteLeaving(field)
  })
  listen("keyup", ({ isTrusted, key }) => {
    if (isTrusted && ([...key].length === 1 || key === "Backspace") && entry?.field.matches(":focus")) entry.read(true)
  })
}
