import { controlAt } from "../capture/Controls.js"
import { host, layer, make, mount, root, withoutToolbar } from "../capture/Host.js"
import { STYLE } from "../capture/Style.js"
import { isElement, lineOf } from "../query/Dom.js"
import { query } from "../query/Query.js"
import { Scan } from "../query/Scan.js"
import { isRow, peersOf } from "./Places.js"
import type { Plea, Pointed, Question } from "./Protocol.js"
import { ABLE, idOf } from "./Survey.js"

/* A person points at an op's element, on the layer of the recorder's toolbar. The site hears of no press meanwhile. */

const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick"] as const

/** What pointing at an element may mean for this op, the likeliest first. */
const meantBy = (element: Element, { use, reads, each }: Question): ReadonlyArray<Element> => {
  const scan = new Scan()
  const line = lineOf(element)
  if (use === "rows") return line.flatMap((box) => (isRow(scan, box) ? peersOf(scan, box).slice(0, 1) : []))
  const [firstRow] = each ? query(scan, each) : []
  if (reads) return firstRow ? line.slice(0, Math.max(0, line.indexOf(firstRow))) : line
  if (/^(drop|drag|scroll|waitFor)$/.test(use)) return line
  const control = controlAt(element)
  const able = ABLE[use]
  return [!able || control.matches(able) ? control : (control.querySelector(able) ?? control)]
}

const outline = make("div", { className: "outline", hidden: true })
const words = make("p", { className: "status" })
const note = make("p", { className: "note" })
const panel = make(
  "div",
  { className: "panel bottom centre" },
  make("div", { className: "controls" }, words, note, make("p", {}, "Escape goes back to the question.")),
)

/** The element may be behind it. */
const dodge = ({ clientY }: MouseEvent): void => {
  panel.className = `panel centre ${clientY > innerHeight * 0.7 ? "top" : "bottom"}`
}

let pointing: AbortController | undefined
let pointed: Pointed | undefined

const targetOf = (event: Event): Element | undefined => {
  const [target] = event.composedPath()
  return target instanceof Node && isElement(target) ? target : undefined
}

const begin = (question: Question): void => {
  const end = new AbortController()
  pointing = end
  const meant = (element: Element): ReadonlyArray<Element> => withoutToolbar(() => meantBy(element, question))
  const listen = <Type extends keyof WindowEventMap>(
    type: Type,
    listener: (event: WindowEventMap[Type]) => void,
  ): void =>
    addEventListener(type, (event) => event.isTrusted && listener(event), { capture: true, signal: end.signal })
  for (const type of PRESSES)
    listen(type, (event) => {
      event.preventDefault()
      event.stopImmediatePropagation()
      // A disabled control gets no click, and once this is answered the rest of the press would reach the site.
      if (type !== "pointerup") return
      const element = targetOf(event)
      if (element) pointed = meant(element).map(idOf)
    })
  listen("keydown", (event) => {
    const { key } = event
    if (key === "Escape") pointed = "cancelled"
    if (key !== "Escape" && key !== "Enter" && key !== " ") return
    event.preventDefault()
    event.stopImmediatePropagation()
  })
  listen("pointerover", (event) => {
    const element = targetOf(event)
    const box = element && meant(element)[0]?.getBoundingClientRect()
    outline.hidden = !box
    if (box) outline.style.cssText = `left: ${box.x}px; top: ${box.y}px; width: ${box.width}px; height: ${box.height}px`
  })
  listen("pointermove", dodge)
  listen("scroll", () => {
    outline.hidden = true
  })
  // A sheet that a script has made is no inline style, so no content security policy refuses it.
  const sheet = new CSSStyleSheet()
  sheet.replaceSync(STYLE)
  root.adoptedStyleSheets = [sheet]
  layer.replaceChildren(outline, ...(window === top ? [panel] : []))
}

/** Has the person point, unless they are doing so. Gives what they have pointed at since it was last asked. */
export const point = (question: Question, plea: Plea): Pointed | undefined => {
  if (!pointing) begin(question)
  words.textContent = plea.words
  note.textContent = plea.note
  mount()
  const answer = pointed
  pointed = undefined
  return answer
}

export const stopPointing = (): void => {
  pointing?.abort()
  pointing = undefined
  outline.hidden = true
  host.remove()
}
