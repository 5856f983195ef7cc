import type { Action } from "../../core/capability/Browser.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Call } from "../Call.js"
import { failure, PASSWORD_HINT } from "../Failures.js"
import { type Exchange, isFailure, isOver } from "./Exchange.js"
import { showRequest, showStatus } from "./Keys.js"

/* The errors of the site that an op meets, other than those of its commit. */

interface Refusal {
  readonly what: string
  /** 0 for no reply. */
  readonly status: number
  readonly retryAfter?: number | undefined
}

export const refusal = ({ what, status, retryAfter }: Refusal): Diagnostic =>
  failure(
    "http_status",
    `${what} ${showStatus(status)}.`,
    status === 407
      ? "The proxy asks for another user or password."
      : `${status === 401 ? `${PASSWORD_HINT}\n` : ""}If that is as it should be, give the op allowStatus: [${status}].`,
    { status, retryAfter },
  )

export const refusalOf = (exchange: Exchange): Diagnostic =>
  refusal({ what: showRequest(exchange), status: exchange.status ?? 0, retryAfter: exchange.retryAfter })

/** The error page that the active page has come to, if it has. Throws where it has come to none at all. */
const arrival = ({ session }: Call): Refusal | undefined => {
  const { url = "", status = 0, retryAfter, error } = session.traffic.takeArrival(session.check()) ?? {}
  if (error !== undefined) throw session.unopened(url, error)
  return status >= 400 ? { what: url, status, retryAfter } : undefined
}

export const checkArrival = (call: Call): void => {
  const page = arrival(call)
  if (page) throw refusal(page)
}

const answeredFor = new WeakSet<Exchange>()
const excused = new WeakSet<Exchange>()

export const hasFailed = (exchange: Exchange): boolean => isFailure(exchange) && !excused.has(exchange)

/**
 * Sites ask for what is not there all the time, so that matters only to the op that reads what came of it. A request
 * that recording has not seen, or one of a page that it knows nothing of, matters where the site itself is in trouble.
 */
const matters = ({ session: { requests } }: Call, { key, status = 0, isOwn, sending }: Exchange): boolean => {
  if (requests.isAwaited(key)) return status !== 404 && status !== 410
  if (!isOwn || requests.mayFail(key) || sending?.isBackground || sending?.isBeacon) return false
  return status === 0 || status === 429 || status >= 500
}

/** The requests that have failed since the last look, and that no later one has made good. */
const newFailures = (call: Call, { allowStatus = [] }: Pick<Action, "allowStatus">): ReadonlyArray<Exchange> => {
  const { ledger } = call.session
  const ended = ledger.exchanges.filter(
    (each) => each.kind === "data" && !each.isAlien && isOver(each) && !answeredFor.has(each),
  )
  const writes = ledger.latestWrites
  for (const exchange of ended) {
    answeredFor.add(exchange)
    if (allowStatus.includes(exchange.status ?? -1)) excused.add(exchange)
  }
  // A commit answers for its own writes, and telemetry for nothing.
  const isOthers = (each: Exchange): boolean =>
    each.isWrite && (writes.includes(each) ? call.hasCommitted : each.isHeeded !== true && each.status !== 0)
  return ended.filter(
    (each, index) => hasFailed(each) && !isOthers(each) && !ended.slice(index + 1).some(({ key }) => key === each.key),
  )
}

/** Fails where an action met an error that its op does not allow. While recording, gives the status of an error page to allow. */
export const checkResults = (call: Call, action: Pick<Action, "op" | "allowStatus">): number | undefined => {
  const { session } = call
  const page = arrival(call)
  const isUnexpected = page !== undefined && !action.allowStatus?.includes(page.status)
  // An address that the author wrote is theirs to mend.
  if (isUnexpected && (call.hasCommitted || action.op === "navigate" || action.op === "turn")) throw refusal(page)
  const { meetError } = session.mode
  if (isUnexpected)
    meetError(call, refusal(page), `${page.what} has the status ${page.status}, which Runs of this op will allow.`)
  const failed = newFailures(call, action).filter((each) => matters(call, each))
  for (const error of failed.map(refusalOf))
    meetError(call, error, error.message, "Check that the page does without it, as Runs then will.")
  const { stopped } = session.latestAnswer
  if (stopped?.kind === "unsent" && call.hasActed)
    throw failure(
      "form_invalid",
      `the browser did not send the form, because of the field ${session.quote(stopped.field)}: ${session.quote(stopped.reason, 200)}`,
    )
  return isUnexpected ? page.status : undefined
}
