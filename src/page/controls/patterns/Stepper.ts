import { readingsOf } from "../Likeness.js"
import { focus, type Gestures, type Pattern, unfit } from "./Pattern.js"

/* A slider, or a spin button that takes no typing: a number that keys move up and down. */

const MOST_PRESSES = 2000

const numberIn = (control: Element): number =>
  control instanceof HTMLInputElement ? control.valueAsNumber : Number.parseFloat(control.ariaValueNow ?? "")

const holds: Pattern["holds"] = (_, control, [value = ""]) =>
  control.ariaValueText === value.trim() ||
  readingsOf(value)
    .slice(0, 1)
    .some((wanted) => Math.abs(wanted - numberIn(control)) < 1e-9)

/** Presses one of two keys for as long as that does not pass the number. The first press tells how far it goes. */
function* approach(control: Element, wanted: number, up: string, down: string): Gestures<void> {
  for (let stride = 0; ; ) {
    const from = numberIn(control)
    const left = Math.abs(wanted - from)
    const times = stride === 0 ? 1 : Math.min(MOST_PRESSES, Math.floor(left / stride + 1e-6))
    if (!(left > 1e-9) || times === 0) return
    yield { does: "press", key: wanted > from ? up : down, times }
    stride = Math.abs(numberIn(control) - from) / times
    if (!stride) return
  }
}

export const stepper: Pattern = {
  op: "fill",
  matches: (element) =>
    element.matches("input[type=range], :is([role=slider], [role=spinbutton]:not(:read-write)):not(input)")
      ? element
      : undefined,

  *set(control, [value = ""]) {
    const [wanted] = readingsOf(value)
    if (wanted === undefined) return unfit("it takes a number")
    focus(control)
    if (control instanceof HTMLInputElement) {
      // As the browser does it. A framework that has put a `value` of its own on the element then sees a change.
      Reflect.set(HTMLInputElement.prototype, "value", `${wanted}`, control)
      for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true, composed: true }))
      return undefined
    }
    yield* approach(control, wanted, "PageUp", "PageDown")
    yield* approach(control, wanted, "ArrowUp", "ArrowDown")
    yield* approach(control, wanted, "ArrowRight", "ArrowLeft")
    return undefined
  },

  read: (_, control) => [control.ariaValueText ?? `${numberIn(control)}`],
  holds,
}
