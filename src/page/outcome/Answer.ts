import type { Target } from "../../core/domain/Target.js"
import { query } from "../query/Query.js"
import { Scan } from "../query/Scan.js"
import { isAction, latest } from "../work/Cause.js"
import { changesOf } from "../work/Changes.js"
import { later, now } from "../work/Intercept.js"
import { report, settings } from "../work/Report.js"
import { fieldsIn, scene } from "./Scene.js"

/* Watching how the page answers an action. What shows only for a moment is reported while it shows. */

const SOONEST_MS = 20
/** Looking takes at most one part in this many of the page's time. */
const RESTRAINT = 5

/** Texts are worth their cost only where something was sent, or there is a confirmation to look for. */
let watched: "fields" | "all" | undefined
let isCommit = false
let expected: Target | undefined
let reported = ""
/** The action whose first write has been seen, and whether the page as it then was has yet to be reported. */
let written = 0
let isBeforeOwed = false
let actedOn: Element | undefined

/** Whether a write may leave without asking: its commit is journaled already, or nothing is. */
export const isCommitting = (): boolean => isCommit || settings.learns

const look = (): void => {
  if (!watched && !expected) return
  const scan = new Scan()
  observe(scan)
  if (expected && query(scan, expected).length > 0) {
    expected = undefined
    report({ kind: "expected" })
  }
  if (!watched) return
  const current = scene(scan, watched === "all")
  const text = JSON.stringify(current)
  if (text !== reported) report({ kind: "after", scene: current })
  reported = text
}

let isLookDue = false
let pause = SOONEST_MS

const lookSoon = (): void => {
  if (isLookDue || !(watched || expected)) return
  isLookDue = true
  later(() => {
    const began = now()
    isLookDue = false
    look()
    pause = Math.max(SOONEST_MS, (now() - began) * RESTRAINT)
  }, pause)
}

/** For a moment at which something may be about to go. */
export const lookIfDue = (): void => void (isLookDue && look())

const observer = new MutationObserver(lookSoon)

const observe = (scan: Scan): void => {
  for (const root of [document, ...scan.shadowRoots])
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true })
}

const reportBefore = (wanted: typeof watched): void => {
  const scan = new Scan()
  report({ kind: "before", scene: scene(scan, wanted === "all") })
  watched = wanted
  reported = ""
  observe(scan)
}

/** Call it before the page can act on a reply. */
export const takeBefore = (): void => {
  if (!isBeforeOwed) return
  isBeforeOwed = false
  reportBefore("all")
  if (!settings.learns) return
  const used = [...fieldsIn(new Scan()), ...(actedOn ? [actedOn] : [])]
  report({ kind: "used", links: changesOf(used, []).links })
}

/** What the page shows as it sends, such as "Saving", is no answer. So `before` is taken once that task is over. */
export const noteWrite = (): void => {
  if (latest.action === 0 || written === latest.action) return
  written = latest.action
  isBeforeOwed = true
  later(takeBefore, 0)
}

export interface Watch {
  readonly isCommit: boolean
  /** The commit may send no write, at which the page would otherwise be taken as it is before. */
  readonly before: typeof watched
  readonly expect: Target | undefined
}

/** Before an action. */
export const watch = (wanted: Watch): void => {
  isCommit = wanted.isCommit
  expected = wanted.expect
  if (wanted.before) reportBefore(wanted.before)
  else if (expected) observe(new Scan())
}

/** Reports how the page stands now. A document that is under `newSince` milliseconds old is watched from here on. */
export const answer = (expect: Target | undefined, newSince: number): void => {
  takeBefore()
  expected = expect
  if (now() < newSince) watched = "all"
  look()
}

export const unwatch = (): void => {
  isCommit = false
  expected = watched = undefined
  observer.disconnect()
}

export const watchAnswers = (): void => {
  for (const type of ["transitionend", "animationend"]) addEventListener(type, lookSoon, true)
  addEventListener("beforeunload", lookIfDue)
  if (!settings.learns) return
  // A person does not wait to be asked what the page shows, and their next action ends the answer.
  addEventListener("DOMContentLoaded", () => latest.action === 0 && answer(undefined, Number.POSITIVE_INFINITY))
  for (const type of ["pointerdown", "keydown"]) {
    addEventListener(
      type,
      (event) => {
        if (!isAction(event)) return
        // The browser runs input ahead of timers.
        takeBefore()
        lookIfDue()
        actedOn = event.composedPath().find((node) => node instanceof Element)
        watched = undefined
      },
      true,
    )
  }
}
