import { surfaceAt, traitsOf } from "../query/Aim.js"
import { CONTROL, contains, hasBox, lineOf } from "../query/Dom.js"
import { later, nextFrame } from "../work/Intercept.js"

/*
 * The checks that Playwright makes before a click or a fill, for an element that passes them at once. That spares the
 * page Playwright's own script, which costs more than the op. Whatever is in doubt here is left to Playwright, which waits.
 */

export interface Point {
  readonly x: number
  readonly y: number
}

/** A page that is not being drawn has no next frame. */
const FRAME_LIMIT_MS = 200

const isUsable = (element: Element): boolean => {
  const { disabled, inert } = traitsOf(element, "click")
  return !disabled && !inert && hasBox(element) && element.checkVisibility({ visibilityProperty: true })
}

const boxInNextFrame = (element: Element): Promise<string | undefined> =>
  new Promise((resolve) => {
    nextFrame(() => resolve(JSON.stringify(element.getBoundingClientRect())))
    later(() => resolve(undefined), FRAME_LIMIT_MS)
  })

const hitAt = ({ x, y }: Point): Element | null => {
  let hit = document.elementFromPoint(x, y)
  for (let inner = hit?.shadowRoot?.elementFromPoint(x, y); inner && inner !== hit; ) {
    hit = inner
    inner = hit.shadowRoot?.elementFromPoint(x, y)
  }
  return hit
}

const isBlank = (hit: Element): boolean =>
  hit.matches("html, body") ||
  lineOf(hit).every((box) => {
    const { cursor, position } = getComputedStyle(box)
    return (
      !box.matches(`${CONTROL}, label, iframe, [onclick], [tabindex]`) &&
      cursor !== "pointer" &&
      !/absolute|fixed/.test(position)
    )
  })

/** A click on the whole page is a click on nothing in it. */
const isAt = (element: Element, point: Point): boolean => {
  const hit = hitAt(point)
  return hit !== null && (element === document.body ? isBlank(hit) : contains(element, hit))
}

const SHARES = [0.5, 0.02, 0.98, 0.15, 0.85, 0.3, 0.7]

/** Its middle. For a shape, or for what fills the window behind a menu, any point at which it is on top. */
const pointsOn = (element: Element): ReadonlyArray<Point> => {
  const { x, y, width, height } =
    element === document.body ? new DOMRect(0, 0, innerWidth, innerHeight) : element.getBoundingClientRect()
  const isWide = element instanceof SVGElement || (width >= innerWidth * 0.95 && height >= innerHeight * 0.95)
  const shares = isWide ? SHARES : SHARES.slice(0, 1)
  return shares.flatMap((down) =>
    shares.map((across) => ({ x: Math.floor(x + width * across), y: Math.floor(y + height * down) })),
  )
}

let guard: { readonly element: Element; hasMissed?: boolean } | undefined

const PRESSES = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
] as const

/** The page may change while the pointer is on its way. If the press would then land on another element, it lands on none. */
const screen = (event: MouseEvent): void => {
  if (!guard || !event.isTrusted) return
  guard.hasMissed ??= !isAt(guard.element, { x: event.clientX, y: event.clientY })
  if (!guard.hasMissed) return
  event.preventDefault()
  event.stopImmediatePropagation()
}

/** Before the page's own listeners, and again for each press, since `document.open` removes them all. */
export const screenPresses = (): void => {
  for (const type of PRESSES) addEventListener(type, screen, true)
}

/** An approach is followed by a trial, which sees whether the element rests with the pointer on it. */
export type Purpose = "approach" | "trial" | "press"

/** Where the latest trial has seen its element rest. */
let tried: { readonly element: Element; readonly box: string } | undefined

const isAtRest = async (element: Element, purpose: Purpose): Promise<boolean> => {
  const before = await boxInNextFrame(element)
  const hasStayed = purpose === "press" && tried?.element === element && tried.box === before
  tried = undefined
  if (before === undefined || !(hasStayed || before === (await boxInNextFrame(element)))) return false
  if (purpose === "trial") tried = { element, box: before }
  return true
}

/** Where to press the element that was aimed at, if it is visible, enabled, at rest and uncovered. */
export const pointAt = async (purpose: Purpose): Promise<Point | undefined> => {
  const element = surfaceAt("target")
  if (!element || !isUsable(element) || element.getClientRects().length !== 1) return undefined
  // Chromium's own, which moves nothing that shows already.
  if (element !== document.body) Reflect.get(element, "scrollIntoViewIfNeeded").call(element)
  if (purpose !== "approach" && !(await isAtRest(element, purpose))) return undefined
  const point = pointsOn(element).find((each) => isAt(element, each))
  if (!point || surfaceAt("target") !== element || !isUsable(element)) return undefined
  if (purpose === "press") {
    screenPresses()
    guard = { element }
  }
  return point
}

/** Ends the watch over a press, and says whether it was held back. */
export const hasMissed = (): boolean => {
  const missed = guard?.hasMissed === true
  guard = undefined
  return missed
}

const PLAIN_TYPES = /^(text|search|email|password|tel|url|textarea)$/

/** Selects all the text of a plain field that can be edited, and says whether keys now go there. */
export const selectText = (): boolean => {
  const field = surfaceAt("target")
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false
  if (!PLAIN_TYPES.test(field.type) || field.readOnly || field.ariaReadOnly === "true" || !isUsable(field)) return false
  field.select()
  field.focus()
  return field.matches(":focus")
}
