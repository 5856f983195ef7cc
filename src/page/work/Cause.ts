import type { Link } from "../Protocol.js"
import { type Clock, doubt } from "./Clocks.js"
import { now } from "./Intercept.js"
import { isBackground, type Loop, restartLoops } from "./Loops.js"

/* Which work the page's code is running for, and the actions that set work going. */

export interface Cause {
  readonly links: ReadonlyArray<Link>
  /** The nearest timer in the chain. */
  readonly loop?: Loop | undefined
  /** While recording: the clock whose tick this very work is. */
  readonly clock?: Clock | undefined
  /** The time of the action that the chain starts from, if it starts from one. */
  readonly actedAt?: number | undefined
  /** Is called where this very work changes the page or sends something. */
  readonly onEffect?: (() => void) | undefined
}

const MOST_LINKS = 12
const NONE: Cause = { links: [] }

let running: Cause | undefined
const nextTask = new MessageChannel()
nextTask.port1.onmessage = () => {
  running = undefined
}
const postTask = nextTask.port2.postMessage.bind(nextTask.port2)

export const scriptCause = (url: string): Cause => ({ links: [{ by: "script", method: "GET", url }] })

/** It stays the same through the promises that the running code resolves, until the next task. */
export const currentCause = (): Cause => {
  const script = document.currentScript
  if (script instanceof HTMLScriptElement && script.src) return scriptCause(script.src)
  return script && document.readyState === "loading" ? NONE : (running ?? NONE)
}

let stirredAt = Number.NEGATIVE_INFINITY

export const enter = (cause: Cause): void => {
  if (!running) postTask(0)
  running = cause
  if (isBackground(cause.loop)) stirredAt = now()
}

/** Whether background work is running so often that it may be an animation. */
export const isStirring = (): boolean => now() - stirredAt < 200

/** The cause of what `link` will go on to do. A loop adds each of its links once. */
export const extend = ({ links, loop, actedAt }: Cause, link?: Link): Cause => ({
  links: link ? [...links.filter(({ by, url }) => by !== link.by || url !== link.url), link].slice(-MOST_LINKS) : links,
  loop,
  actedAt,
})

/** For each port that was handed to a worker, what hears the answers that come through it. */
export const lentPorts = new WeakMap<object, (data: unknown) => void>()

export const scriptsOf = ({ links }: Cause): ReadonlyArray<string> =>
  links.flatMap(({ by, url }) => (by === "script" && url ? url : []))

/** The time of the latest action, and of the latest that made the page send something. Both are 0 before the first. */
export const latest = { action: 0, question: 0, isOnLink: false }

const isLink = (node: EventTarget): boolean =>
  node instanceof Element && node.matches("a[href]:not([href=''], [href^='#'], [href^='javascript:' i])")

export const noteAction = (event?: Event): void => {
  latest.action = now()
  latest.isOnLink = event?.composedPath().some(isLink) ?? false
  restartLoops()
  enter({ links: [], actedAt: latest.action })
}

export const noteQuestion = ({ actedAt = 0, loop, clock, onEffect }: Cause): void => {
  doubt(clock)
  if (!isBackground(loop)) latest.question = Math.max(latest.question, actedAt)
  onEffect?.()
}

let isAside = (_: Event): boolean => false

/** What a person does with the recorder's own toolbar is no action. */
export const setAside = (test: (event: Event) => boolean): void => {
  isAside = test
}

export const isAction = (event: Event): boolean => event.isTrusted && !isAside(event)

export const watchActions = (): void => {
  for (const type of ["pointerdown", "keydown", "input"])
    addEventListener(type, (event) => isAction(event) && noteAction(event), true)
  for (const type of ["mousedown", "pointerup", "mouseup", "click", "keyup", "change", "submit", "drop"])
    addEventListener(type, (event) => isAction(event) && enter({ links: [], actedAt: latest.action }), true)
}
