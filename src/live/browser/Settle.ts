import type { Diagnostic } from "../../domain/Diagnostic.js"
import { duration } from "../../domain/Text.js"
import { within } from "../Promises.js"
import { failure, withList } from "./Failures.js"
import type { Op } from "./Op.js"
import { callPage } from "./PageScript.js"
import { type Pending, pendingIn } from "./Pending.js"

/** What other sites get, in all. Real pages are full of advertisements and beacons. */
const PATIENCE_WITH_OTHERS_MS = 3000
/** A request as quick as this costs its origin none of that. */
const QUICK_MS = 250
/** The longest timer that is waited for, so that one set just before time is up stops nothing. */
const TIMER_GRACE_MS = 1200
/** A page that is not being drawn has no next frame. */
const TURN_LIMIT_MS = 100

export const notSettled = (op: Op, pending: ReadonlyArray<string>): Diagnostic =>
  failure(
    "not_settled",
    withList(
      `${op.session.url} had not settled within ${duration(op.patience)}.`,
      "Pending",
      [...new Set(pending)].slice(0, 5),
    ),
    "If the site is only slow, give this op a longer timeout. If that request never ends, record again: that teaches the Recording so.",
  )

/** Lets the page's handlers, observers and due tasks run. */
export const nextTurn = async (op: Op): Promise<void> =>
  void (await within(
    TURN_LIMIT_MS,
    callPage(op.session.check().mainFrame(), "nextTurn", []).catch(() => undefined),
  ))

/** Those of other sites' requests that are still worth waiting for. Each origin's time is counted across the whole step. */
const stillPatientWith = (
  op: Op,
  others: ReadonlyArray<Pending>,
  step: number,
  waited: number,
): ReadonlyArray<Pending> => {
  const { waitedFor, observer } = op.session
  const spent = (origin = ""): number => waitedFor.get(origin) ?? 0
  const counted = others.filter(
    ({ origin, heeded, age }) => spent(origin) < Number.POSITIVE_INFINITY || (heeded && age < PATIENCE_WITH_OTHERS_MS),
  )
  for (const origin of new Set(
    counted.filter(({ age, heeded }) => age > QUICK_MS && !heeded).map(({ origin = "" }) => origin),
  ))
    waitedFor.set(origin, spent(origin) + step)
  return counted.filter(({ what, origin = "", age, heeded, mayBeRead }) => {
    // Only by waiting can recording learn whether the page reads a slow reply.
    const limit = Math.min(op.patience, observer && mayBeRead ? op.patience : PATIENCE_WITH_OTHERS_MS)
    if (Math.max(age, waited, heeded ? 0 : spent(origin)) < limit) return true
    if (spent(origin) < Number.POSITIVE_INFINITY)
      op.warn("request_ignored", `went on without ${what}, after waiting ${duration(limit)} for it.`)
    waitedFor.set(origin, Number.POSITIVE_INFINITY)
    return false
  })
}

/**
 * Waits until what the page has set going has finished. `meanwhile` runs between looks, and may throw.
 * While recording, a request that outlasts the timeout is noted as background work instead of stopping the Run.
 */
export const settle = async (op: Op, meanwhile: () => Promise<void>): Promise<void> => {
  const { session } = op
  const began = Date.now()
  for (let previous = began; ; await op.pause()) {
    session.check()
    const pending = (await pendingIn(op)).filter(
      ({ key = "", isDocument }) => isDocument || !session.background.has(key),
    )
    const now = Date.now()
    const needed = pending.filter((work) => work.needed)
    const others = stillPatientWith(
      op,
      pending.filter((work) => !work.needed),
      now - previous,
      now - began,
    )
    previous = now
    if (needed.length === 0 && others.length === 0) return
    if (!needed.some(({ isDocument }) => isDocument)) await meanwhile()

    const overdue = op.elapsed - op.patience
    const requests = needed.filter(({ key }) => key !== undefined)
    const isStuck = requests.some(({ age }) => age > op.patience / 2) ? overdue >= 0 : overdue >= TIMER_GRACE_MS
    if (needed.length === 0 || !isStuck) continue
    if (!session.observer || requests.length === 0 || requests.some(({ isDocument }) => isDocument)) {
      throw notSettled(
        op,
        (requests.length > 0 ? requests : needed).map(({ what }) => what),
      )
    }
    for (const { key = "", what } of requests) {
      session.background.add(key)
      op.warn(
        "request_endless",
        `${what} had not ended after ${duration(op.patience)}, so Runs will not wait for it.`,
        "If the page needs it, record again with a longer timeout on this op.",
      )
    }
    op.restart()
  }
}
