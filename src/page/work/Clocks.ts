import { CONTROL, isElement } from "../query/Dom.js"
import { report, settings } from "./Report.js"

/*
 * A page that shows the time sets one timer after another, and only after some seconds is it plain that they never end.
 * Recording finds that out once, and a Run then knows such a timer by the place in the code that sets it.
 */

/** The timers of one handler, each set by the one before. */
export interface Clock {
  readonly handler: string
  readonly delay: number
  readonly places: Set<string>
  /** So far it has only put texts in place of texts, and none of those was read. */
  isIdle: boolean
  isKnown: boolean
}

/** Quicker ones have come round before they cost much. */
const SLOWEST_UNNOTICED_MS = 100

/** By the files and the lines of its stack, so that it is the same on another host, and another once the code has changed. */
const placeOf = (stack: string, delay: number): string => {
  const frames = [...stack.matchAll(/https?:\/\/\S*?([^/?\s]*)(?:\?\S*?)?(:\d+:\d+)\)?$/gm)]
  const text = frames.map(([, file, line]) => `${file}${line}`).join()
  const hash = [...text].reduce((sum, char) => Math.imul(sum ^ char.charCodeAt(0), 16777619), 2166136261)
  return `${delay}ms ${(hash >>> 0).toString(16)}`
}

export const isKnownClock = (stack: string, delay: number): boolean =>
  settings.clocks.length > 0 && delay > SLOWEST_UNNOTICED_MS && settings.clocks.includes(placeOf(stack, delay))

/** While recording: the clock that a new timer goes on with, or begins. */
export const clockOf = (handler: unknown, stack: string, delay: number, running?: Clock): Clock | undefined => {
  if (!settings.learns || delay <= SLOWEST_UNNOTICED_MS) return undefined
  const own = { handler: `${handler}`, delay, places: new Set<string>(), isIdle: true, isKnown: false }
  const clock = running?.handler === own.handler && running.delay === delay ? running : own
  clock.places.add(placeOf(stack, delay))
  return clock
}

/** It has come round so often that nothing waits for it any more. */
export const noteEndless = (clock: Clock | undefined): void => {
  if (!clock?.isIdle || clock.isKnown) return
  clock.isKnown = true
  void report({ kind: "clock", places: [...clock.places], isIdle: true })
}

/** It has done more than tell the time. */
export const doubt = (clock: Clock | undefined): void => {
  if (!clock?.isIdle) return
  clock.isIdle = false
  void report({ kind: "clock", places: [...clock.places], isIdle: false })
}

export const swapsText = ({ addedNodes, removedNodes }: MutationRecord): boolean =>
  addedNodes.length === removedNodes.length &&
  [...addedNodes, ...removedNodes].every(
    (node) => !isElement(node) || (node.childElementCount === 0 && !node.matches(CONTROL)),
  )
