import { lineOf } from "../../query/Dom.js"
import type { Scan } from "../../query/Scan.js"
import { focus, type Pattern, unfit } from "./Pattern.js"

/* An editor that draws its own text, and hears keys through a field that cannot be seen. It indents and completes what is typed. */

const EAR =
  "textarea:read-write:not([aria-hidden=true], [type=search], [role=searchbox], [role=combobox]), div[role=textbox]:empty:read-only"
const MOST_LEVELS = 8
/** Wider than a caret. */
const NARROW = 30

const isEar = (element: Element): boolean =>
  element.matches(EAR) &&
  element.checkVisibility() &&
  getComputedStyle(element).position === "absolute" &&
  (Boolean(Reflect.get(element, "editContext")) ||
    lineOf(element)
      .slice(0, 2)
      .some((box) => box.getBoundingClientRect().width < NARROW))

const frameOf = (ear: Element): Element | undefined =>
  lineOf(ear)
    .slice(1, 3)
    .find((box) => box.getBoundingClientRect().width >= NARROW && !box.matches("body, form, main"))

const squeezed = (text: string): string => text.replace(/\s+/g, "")

/** The texts of the layers that it draws: its lines, their numbers, a list of suggestions. One line among others is none. */
const layersOf = (scan: Scan, ear: Element): ReadonlyArray<string> =>
  scan.inside(frameOf(ear) ?? ear).flatMap((layer) => {
    const isLine = (box: Element): boolean =>
      [box.previousElementSibling, box.nextElementSibling].some(
        (other) => other?.localName === "div" && other.className === box.className,
      )
    return layer.matches("div") && !lineOf(layer).slice(0, 2).some(isLine) ? squeezed(layer.textContent) : []
  })

/** The system's clipboard is left alone. */
const viaClipboard = (ear: Element, type: "copy" | "paste", text?: string): string => {
  const clipboardData = new DataTransfer()
  if (text !== undefined) clipboardData.setData("text/plain", text)
  ear.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }))
  return clipboardData.getData("text/plain") || (ear instanceof HTMLTextAreaElement ? ear.value : "")
}

const inLines = (text: string): string => text.replace(/\r\n?/g, "\n")

/** It draws only the lines in view, so all that it holds is known only by copying it. */
const copied = new WeakMap<Element, string>()

export const codeEditor: Pattern = {
  op: "fill",
  matches: (element) =>
    isEar(element)
      ? element
      : lineOf(element)
          .slice(0, MOST_LEVELS)
          .flatMap((box) =>
            [...box.querySelectorAll(`:scope > :is(${EAR}), :scope > div > :is(${EAR})`)].filter(
              (ear) => isEar(ear) && frameOf(ear) === box && !element.matches("input, textarea, button"),
            ),
          )[0],

  *set(ear, [value = ""]) {
    focus(ear)
    yield { does: "press", key: "ControlOrMeta+a" }
    if (value === "") yield { does: "press", key: "Backspace" }
    else viaClipboard(ear, "paste", value)
    yield { does: "wait", what: "the editor" }
    yield { does: "press", key: "ControlOrMeta+a" }
    const held = inLines(viaClipboard(ear, "copy"))
    if (held !== inLines(value) && `${value}${held.trim()}` !== "") return unfit("the editor has changed the text")
    copied.set(ear, squeezed(value))
    // Whatever is typed next is added to it.
    yield { does: "press", key: "ArrowRight" }
    return undefined
  },

  read: (scan, ear) => [scan.text(frameOf(ear) ?? ear)],

  holds: (scan, ear, lines) => {
    const wanted = squeezed(lines.join(""))
    return copied.has(ear) ? copied.get(ear) === wanted : layersOf(scan, ear).includes(wanted)
  },
}
