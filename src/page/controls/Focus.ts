import { aimedAt, controlOf } from "../query/Aim.js"
import { isVisible } from "../query/Dom.js"

/* Where keys will go. */

const aimedControl = (): Element | undefined => {
  const element = aimedAt("target")
  return element && controlOf(element)
}

/** Focuses the element, and says whether the page has at once sent the focus elsewhere, as a pop-up's trap does. */
export const losesFocus = (): boolean => {
  const control = aimedControl()
  if (!(control instanceof HTMLElement || control instanceof SVGElement)) return control === undefined
  let hadFocus = false
  const note = (event: Event): void => {
    hadFocus ||= event.composedPath().includes(control)
  }
  addEventListener("focus", note, true)
  control.focus()
  removeEventListener("focus", note, true)
  return hadFocus && !control.matches(":focus-within")
}

/** Where a mask has yet to be filled in: `(555) ___-____`, `dd/mm/yyyy`. */
const BLANKS = /_[^\p{L}\p{N}]*_[^\p{L}\p{N}]*$|^(?:[dmyhs]{2,4}[^\p{L}\p{N}])+[dmyhs]{2,4}$/iu

/** What a one-line text field shows. A mask may have its own `value`, which says something else. */
const lineIn = (field: Element | undefined): string | undefined => {
  const isLine = field instanceof HTMLInputElement && field.selectionStart !== null && !field.readOnly
  return isLine ? Reflect.get(HTMLInputElement.prototype, "value", field) : undefined
}

/** Where typing goes on: after all that has been entered. */
export const placeCaretIn = (element: Element | undefined): void => {
  const control = element && controlOf(element)
  const blank = lineIn(control)?.search(BLANKS) ?? -1
  if (control instanceof HTMLInputElement && blank >= 0) control.setSelectionRange(blank, blank)
  else if (control instanceof HTMLElement && control.isContentEditable) {
    getSelection()?.selectAllChildren(control)
    getSelection()?.collapseToEnd()
  } else if (control?.matches("textarea, input:not([type^=date], [type=time], [type=month], [type=week])")) {
    // Email and number fields have no selection of their own, but the document's moves in them too.
    getSelection()?.modify("move", "forward", "documentboundary")
  }
}

export const placeCaret = (): void => placeCaretIn(aimedAt("target"))

/** Puts the caret beside a text that the field holds. */
export const placeCaretAt = (anchor: string, side: "after" | "before"): void => {
  const control = aimedControl()
  const offsetIn = (text: string): number =>
    text.replaceAll("\u00a0", " ").indexOf(anchor) + (side === "after" ? anchor.length : 0)
  if (control instanceof HTMLTextAreaElement || control instanceof HTMLInputElement) {
    control.setSelectionRange(offsetIn(control.value), offsetIn(control.value))
    return
  }
  const walker = control && document.createTreeWalker(control, NodeFilter.SHOW_TEXT)
  let left = offsetIn(control?.textContent ?? "")
  for (let node = walker?.nextNode(); node instanceof Text; node = walker?.nextNode()) {
    // The end of one line and the start of the next are the same place in the text.
    if (left < node.length || (left === node.length && side === "after")) {
      getSelection()?.collapse(node, left)
      return
    }
    left -= node.length
  }
}

const focused: Array<HTMLElement> = []

export const watchFocus = (): void =>
  addEventListener(
    "focusin",
    (event) => {
      const [element] = event.composedPath()
      if (element instanceof HTMLElement) focused.unshift(element)
      focused.length = Math.min(focused.length, 10)
    },
    true,
  )

/** After a banner is gone, the focus returns to where the last op left it. */
export const restoreFocus = (): void => focused.find((element) => element.isConnected && isVisible(element))?.focus()
