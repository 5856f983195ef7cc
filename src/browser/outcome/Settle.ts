import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import { duration } from "../../core/domain/Text.js"
import { within } from "../../host/Promises.js"
import type { Work } from "../../page/Protocol.js"
import { failure, ignoreGone, withList } from "../Failures.js"
import type { Op } from "../Op.js"
import { callPage } from "../PageScript.js"
import { lookAtWork, type Pending } from "./Pending.js"

/** Work that began just before time is up gets this much more. */
const LAST_WORK_MS = 1200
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
    "If the site is only slow, give this op a longer timeout. If that never ends, record again: that teaches the Recording so.",
  )

/** Lets the page's handlers, observers and due tasks run. */
export const nextTurn = async (op: Op): Promise<void> =>
  void (await within(TURN_LIMIT_MS, callPage(op.session.check().mainFrame(), "nextTurn", []).catch(ignoreGone)))

/** What may be left behind now that the op's time is up. Recording finds a request endless once it has had all that time. */
const dispensable = ({ session, patience }: Op, pending: ReadonlyArray<Pending>): ReadonlyArray<string> => {
  const own = session.ledger.writesOf([session.ledger.action]).map(({ key }) => key)
  const isEndless = ({ mayBeEndless, age, key = "" }: Pending): boolean =>
    mayBeEndless === true && age >= patience && !own.includes(key)
  return pending.flatMap((work) => (work.key !== undefined && (!work.isNeeded || isEndless(work)) ? work.key : []))
}

/**
 * Waits until what the page has set going has finished. `meanwhile` runs between looks, and may throw. Gives the long
 * timers that are still to come.
 */
export const settle = async (op: Op, meanwhile: () => Promise<void>): Promise<ReadonlyArray<Work>> => {
  const { session } = op
  let hasGivenUp = false
  for (; ; await op.pause()) {
    session.check()
    const look = await lookAtWork(op)
    // Advertisements follow one another without end, so all of that kind is left behind at once.
    const pending = look.pending.filter(({ isNeeded }) => isNeeded || !hasGivenUp)
    if (pending.length === 0) return look.timers
    op.waitsFor([...new Set(pending.map(({ what }) => what))].slice(0, 5).join(", "))
    if (!pending.some(({ isDocument }) => isDocument)) await meanwhile()
    const overdue = op.elapsed - op.patience
    if (overdue < 0) continue
    const left = dispensable(op, pending)
    for (const key of left) session.requests.givenUp.add(key)
    if (left.length > 0) {
      hasGivenUp = true
      op.restart()
      continue
    }
    const old = pending.filter(({ age, mayBeEndless }) => age > op.patience / 2 && !mayBeEndless)
    const allowance = pending.some(({ mayBeEndless }) => mayBeEndless) ? op.patience : LAST_WORK_MS
    if (old.length > 0 || overdue >= allowance)
      throw notSettled(
        op,
        (old.length > 0 ? old : pending).map(({ what }) => what),
      )
  }
}
