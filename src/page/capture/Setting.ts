import { holdsTyping, isChoice, offers } from "../controls/patterns/Combobox.js"
import { wrappersOf } from "../controls/patterns/Pattern.js"
import { type Control, controlsAt } from "../controls/Setting.js"
import { contains, lineOf } from "../query/Dom.js"
import { Scan } from "../query/Scan.js"
import { approach } from "./Approach.js"
import { onChange } from "./Changes.js"
import { fieldOf } from "./Controls.js"
import { exampleTexts } from "./Examples.js"
import { after, listen, runtime } from "./Link.js"
import { Note } from "./Note.js"
import type { Setting, Sighting } from "./Protocol.js"

/* Where gestures leave a control with an input's example, that value is recorded in their place. */

const MOST_LEVELS = 5
/** A field or a box with more in it is no part of one control. */
const MOST_PARTS = 60

/** The controls that an element is a part of. A field that cannot be typed into may open a calendar or a list. */
const controlsAround = (scan: Scan, element: Element): ReadonlyArray<Control> => {
  for (const box of lineOf(element).slice(0, MOST_LEVELS)) {
    const parts = scan.inside(box).length <= MOST_PARTS ? [box, ...scan.inside(box)] : [box]
    const found = parts
      .flatMap((part) => controlsAt(part))
      .filter(({ name, element: control }) => name !== "radioGroup" && !control.matches("[role=listbox]"))
      // Most fields are plain, and need no watching unless an example fits them.
      .filter(
        ({ pattern, element: control }) =>
          !pattern.isGuess || exampleTexts().some((text) => pattern.matches(control, text)),
      )
      .filter((control) => wrappersOf(scan, control.element).some((wrapper) => contains(wrapper, element)))
    if (found.length > 0)
      return found.filter(
        (one, at) => at === found.findIndex(({ name, element: other }) => name === one.name && other === one.element),
      )
  }
  return []
}

const isPopup = (box: Element): boolean =>
  box.matches("[role=listbox], [role=dialog], [role=grid], dialog, [popover]") ||
  /absolute|fixed/.test(getComputedStyle(box).position)

/** All that a person does to one control, until they turn to something else. */
class Handling {
  private readonly notes: Array<Note> = []
  /** Taken before anything has opened, as a Run will find it. */
  private readonly sightings: ReadonlyMap<Control, Sighting>
  private seen: string
  /** Without that, the text in a combobox is only a search. */
  private hasChosen = false
  /** A key may have taken an option that nothing marked as the next. It has, if the search is gone. */
  private mayHaveChosen = false
  /** Without that, a day or a number in a field that takes typing is only a text. */
  private hasClickedPart = false

  constructor(private readonly controls: ReadonlyArray<Control>) {
    this.sightings = new Map(controls.map((control) => [control, approach(control.element, control.pattern.op)]))
    this.seen = this.state(new Scan())
  }

  private state(scan: Scan): string {
    return JSON.stringify([
      this.hasChosen,
      this.mayHaveChosen,
      this.hasClickedPart,
      this.controls.map(({ pattern, element }) => pattern.read(scan, element)),
    ])
  }

  includes(scan: Scan, element: Element): boolean {
    return this.controls.some(
      ({ element: control }) =>
        wrappersOf(scan, control).some((wrapper) => contains(wrapper, element)) ||
        lineOf(element).some((box) => !contains(box, control) && isPopup(box)),
    )
  }

  add(note: Note, { gesture, element }: Note = note): void {
    this.notes.push(note)
    this.hasClickedPart ||= gesture.op === "click" && !fieldOf(element)
    this.mayHaveChosen ||=
      gesture.op === "press" &&
      /^(Enter|Tab)$/.test(gesture.key) &&
      this.controls.some((control) => exampleTexts().some((text) => offers(new Scan(), control.element, text)))
    this.hasChosen ||= element !== undefined && isChoice(element, gesture.op === "press" ? gesture.key : undefined)
  }

  private settingOf(scan: Scan, control: Control): Setting | undefined {
    const { name, pattern, element } = control
    const hasChosen = this.hasChosen || (this.mayHaveChosen && !holdsTyping(element))
    if ((name === "combobox" && !hasChosen) || (pattern.isGuess && !this.hasClickedPart)) return undefined
    const all = exampleTexts().filter(Boolean)
    const several = pattern.read(scan, element).flatMap((text) => (all.includes(text) ? text : text.split(", ")))
    const values = [...all.map((example) => [example]), several.filter((text) => all.includes(text))].find(
      (texts) => texts.length > 0 && pattern.matches(element, texts[0]) && pattern.holds(scan, element, texts),
    )
    const on = this.sightings.get(control)
    if (!values || !on) return undefined
    runtime.noteEntry(element, { text: values.join("\n"), before: "", pattern: name })
    return { op: "set", by: pattern.op, control: name === "spinField" ? undefined : name, on, values }
  }

  /** A gesture that changes nothing of the value, such as an Enter that sends the form, stays one of its own. */
  review(): void {
    const scan = new Scan()
    if (!this.controls.some(({ element }) => element.isConnected) || this.seen === this.state(scan)) return
    this.seen = this.state(scan)
    const partOf = this.controls.map((control) => this.settingOf(scan, control)).find(Boolean)
    for (const note of this.notes) if (partOf || note.gesture.partOf) note.amend({ ...note.gesture, partOf })
  }
}

let handling: Handling | undefined

const onNote = (note: Note): void => {
  if (exampleTexts().length === 0) return
  const { element, gesture } = note
  const scan = new Scan()
  if (element && !handling?.includes(scan, element)) {
    const controls = gesture.doubt === "leaves" ? [] : controlsAround(scan, element)
    handling = controls.length > 0 ? new Handling(controls) : undefined
  }
  handling?.add(note)
}

export const watchSetting = (): void => {
  Note.onNew = onNote
  const review = (): void => handling?.review()
  onChange(review)
  // A field's value changes without a trace in the DOM. The next gesture comes before what the site makes of it.
  listen(["click", "keyup", "pointerup"], () => after(0, review))
  listen(["pointerdown", "keydown"], review)
}
