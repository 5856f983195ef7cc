import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import { duration } from "../../core/domain/Text.js"
import type { Work } from "../../page/Protocol.js"
import type { Call } from "../Call.js"
import { failure, ifInTime, withList } from "../Failures.js"
import { callPage } from "../PageScript.js"
import { lookAtWork, type Pending } from "./Pending.js"

/** Work that began just before time is up gets this much more. */
const LAST_WORK_MS = 1200
/** A page that is not being drawn has no next frame. */
const TURN_LIMIT_MS = 100
const LOADING_PAUSE_MS = 100
const LOADING_LOOK_MS = 8

export const notSettled = (call: Call, pending: ReadonlyArray<string>): Diagnostic =>
  failure(
    "not_settled",
    withList(
      `${call.session.url} had not settled within ${duration(call.patience)}.`,
      "Pending",
      [...new Set(pending)].slice(0, 5),
    ),
    "If the site is only slow, give this op a longer timeout. If that never ends, record again: that teaches the Recording so.",
  )

/** Lets the page's handlers, observers and due tasks run. */
export const nextTurn = async (call: Call): Promise<void> =>
  ifInTime(TURN_LIMIT_MS, callPage(call.session.check().mainFrame(), "nextTurn", []))

/** What may be left behind now that the op's time is up. Recording finds a request endless once it has had all that time. */
const dispensable = ({ session, patience }: Call, pending: ReadonlyArray<Pending>): ReadonlyArray<string> => {
  const own = session.ledger.latestWrites.map(({ key }) => key)
  const isEndless = ({ mayBeEndless, age, key = "" }: Pending): boolean =>
    mayBeEndless === true && age >= patience && !own.includes(key)
  return pending.flatMap((work) => (work.key !== undefined && (!work.isNeeded || isEndless(work)) ? work.key : []))
}

/** A look costs a page that is loading time, and cannot end the wait before its files have come. */
const pauseFor = async (call: Call, pending: ReadonlyArray<Pending>): Promise<void> => {
  const { traffic } = call.session
  const isLoading = (): boolean =>
    traffic.inFlight.some((load) => pending.some(({ request }) => request === load.request))
  if (!isLoading()) return call.pause()
  for (const until = Date.now() + LOADING_PAUSE_MS; isLoading() && Date.now() < until; )
    await call.pause(LOADING_LOOK_MS)
}

/**
 * Waits until what the page has set going has finished. `meanwhile` runs between looks, and may throw. Gives the long
 * timers that are still to come.
 */
export const settle = async (call: Call, meanwhile: () => Promise<void>): Promise<ReadonlyArray<Work>> => {
  const { session } = call
  let hasGivenUp = false
  for (let pending: ReadonlyArray<Pending> = []; ; await pauseFor(call, pending)) {
    session.check()
    const look = await lookAtWork(call)
    // Advertisements follow one another without end, so all of that kind is left behind at once.
    pending = look.pending.filter(({ isNeeded }) => isNeeded || !hasGivenUp)
    if (pending.length === 0) return look.timers
    call.waitsFor([...new Set(pending.map(({ what }) => what))].slice(0, 5).join(", "))
    if (!pending.some(({ isDocument }) => isDocument)) await meanwhile()
    const overdue = call.elapsed - call.patience
    if (overdue < 0) continue
    const left = dispensable(call, pending)
    for (const key of left) session.requests.givenUp.add(key)
    if (left.length > 0) {
      hasGivenUp = true
      call.restart()
      continue
    }
    const old = pending.filter(({ age, mayBeEndless }) => age > call.patience / 2 && !mayBeEndless)
    const allowance = pending.some(({ mayBeEndless }) => mayBeEndless) ? call.patience : LAST_WORK_MS
    const culprits = (old.length > 0 ? old : pending).map(({ what }) => what)
    if (old.length > 0 || overdue >= allowance) throw notSettled(call, culprits)
  }
}
