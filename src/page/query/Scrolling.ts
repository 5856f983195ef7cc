import { nextTurn } from "../work/Activity.js"
import { noteAction } from "../work/Cause.js"
import { lineOf } from "./Dom.js"
import { rememberRows } from "./RowParts.js"

/* Going over a box that draws only what is in view, one step at a time. Between two steps, the Browser lets the page settle. */

export type Axis = "x" | "y"

/** Where it has `moved`, it is getting on, and so gets more time. */
export type Steps<Result> = Generator<"moved" | "waiting", Result>

const AXES = {
  x: { at: "scrollLeft", whole: "scrollWidth", view: "clientWidth", overflow: "overflowX", edge: "left" },
  y: { at: "scrollTop", whole: "scrollHeight", view: "clientHeight", overflow: "overflowY", edge: "top" },
} as const

/** Each view overlaps the one before, since a heading or a pinned column may cover a part of it. */
const STRIDE = 0.8
const MOST_LEVELS = 8

/** A box with a scroll bar of the site's own hides its overflow. */
export const canScroll = (box: Element, axis: Axis): boolean => {
  const { whole, view, overflow } = AXES[axis]
  return (
    box[view] > 0 &&
    box[whole] > box[view] + 1 &&
    !box.matches("html, body") &&
    /auto|scroll|hidden/.test(getComputedStyle(box)[overflow])
  )
}

/** The nearest box around an element that scrolls, unless that is the page. */
export const scrollerOf = (element: Element, axis: Axis): Element | undefined =>
  lineOf(element)
    .slice(1, MOST_LEVELS + 1)
    .find((box) => canScroll(box, axis))

export const pageBox = (): Element => document.scrollingElement ?? document.documentElement

export const placeIn = (box: Element, axis: Axis): number => box[AXES[axis].at]

export function* moveTo(box: Element, axis: Axis, place: number): Steps<void> {
  const before = placeIn(box, axis)
  if (axis === "x") rememberRows(box)
  box.scrollTo({ [AXES[axis].edge]: place, behavior: "instant" })
  if (placeIn(box, axis) === before) return
  noteAction()
  yield "moved"
}

function* answerOf(look: Steps<boolean> | boolean): Steps<boolean> {
  return typeof look === "boolean" ? look : yield* look
}

/** Shows each part of a box from its start, until `look` is satisfied. The box may grow on the way. */
export function* across(box: Element | undefined, axis: Axis, look: () => Steps<boolean> | boolean): Steps<boolean> {
  if (!box) return yield* answerOf(look())
  const { whole, view } = AXES[axis]
  const sign = axis === "x" && getComputedStyle(box).direction === "rtl" ? -1 : 1
  for (let place = 0; box.isConnected; place += Math.max(1, box[view] * STRIDE)) {
    yield* moveTo(box, axis, sign * place)
    if (yield* answerOf(look())) return true
    if (place >= box[whole] - box[view]) break
  }
  return false
}

export type Step<Result> = { readonly is: "moved" | "waiting" } | { readonly is: "done"; readonly result: Result }

/** A scroll is heard one frame later, and many a list draws in the frame after that. */
export const stepOf = async <Result>(steps: Steps<Result> | undefined): Promise<Step<Result> | undefined> => {
  const next = steps?.next()
  if (!next || next.done) return next && { is: "done", result: next.value }
  await nextTurn()
  await nextTurn()
  return { is: next.value }
}
