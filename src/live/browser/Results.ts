import { type Action, isCommit } from "../../capability/Browser.js"
import { isSafeMethod } from "../../capability/Net.js"
import { failure, navigationFailure } from "./Failures.js"
import type { Op } from "./Op.js"
import type { Mishap } from "./page/Protocol.js"

/* An action that did not do its job must not pass for one that did. */

interface Refusal {
  readonly what: string
  /** 0 for no reply. */
  readonly status: number
}

/** Logins tell a site that is down, or has logged them out, by the end of this message. */
const refuse = ({ what, status }: Refusal): never => {
  throw failure(
    "http_status",
    `${what} ${status === 0 ? "got no reply" : `was answered with ${status}`}.`,
    status === 407
      ? "The proxy asks for another user or password."
      : `If that is as it should be, give the op allowStatus: [${status}].`,
  )
}

/** The error page that the active page has come to, if it has. Throws where it has come to none at all. */
const arrival = ({ session }: Op): Refusal | undefined => {
  const { url = "", status = 0, error } = session.traffic.takeArrival(session.check()) ?? {}
  if (error !== undefined) throw navigationFailure(url, error)
  return status >= 400 ? { what: url, status } : undefined
}

export const checkArrival = (op: Op): void => {
  const page = arrival(op)
  if (page) refuse(page)
}

const TELEMETRY = /\b(analytics|telemetry|beacons?|pixel|rum|sentry)\b[^/]*$|\/(analytics|telemetry)\//i
/** Most often telemetry too, but a time sheet may well post to /logs, and a parcel service to /track. */
const LIKELY_TELEMETRY = /\b(metrics|stats|collect|track(ing)?|logs?|ping)\b[^/]*$/i
/** The site has looked at the request, and said no. */
const REFUSALS: ReadonlySet<number> = new Set([400, 401, 403, 409, 422])

type FailedRequest = Extract<Mishap, { readonly kind: "request" }>

/** Sites ask for what is not there all the time, and their telemetry fails unnoticed. A broken read or a refused commit is different. */
const matters = ({ url, status }: FailedRequest, isWrite: boolean): boolean => {
  const { pathname } = new URL(url)
  if (TELEMETRY.test(pathname)) return false
  if (LIKELY_TELEMETRY.test(pathname)) return isWrite && REFUSALS.has(status)
  return isWrite || status === 0 || status === 429 || status >= 500
}

const checkRequest = (op: Op, action: Action, request: FailedRequest): void => {
  const { session } = op
  const { method, url, status } = request
  const key = session.keyOf(method, url)
  const what = `${method} ${url.replace(/[?#].*/, "")}`
  const mayCommit = session.observer ? (action.commit ?? action.op !== "navigate") : isCommit(action)
  const isNeeded = session.isOwn(url) || session.awaited.has(key)
  const isWrite = mayCommit && !isSafeMethod(method)
  if (!isNeeded || session.failing.has(key) || action.allowStatus?.includes(status)) return
  if (!matters(request, isWrite)) {
    if (isWrite && !session.observer && LIKELY_TELEMETRY.test(new URL(url).pathname))
      op.warn(
        "http_status",
        `${what} failed with the status ${status}. By its name it is telemetry, so the Run went on.`,
      )
    return
  }
  if (!session.observer) refuse({ what, status })
  session.failing.add(key)
  op.warn("http_status", `${what} failed with the status ${status}, so Runs will not mind if it does.`)
}

/** Fails where an action met an error that its op does not allow. While recording, gives the status of an error page to allow. */
export const checkResults = (op: Op, action: Action): number | undefined => {
  const { session } = op
  const page = arrival(op)
  const mishaps = op.mishaps.filter(({ id }) => !session.knownMishaps.has(id))
  for (const { id } of mishaps) session.knownMishaps.add(id)
  const isUnexpected = page !== undefined && !action.allowStatus?.includes(page.status)
  // What a click leads to while recording, the author has seen. An address that they wrote is theirs to mend.
  if (isUnexpected && (!session.observer || action.op === "navigate" || action.op === "turn")) refuse(page)
  if (isUnexpected)
    op.warn("http_status", `${page.what} has the status ${page.status}, which Runs of this op will allow.`)
  for (const mishap of mishaps) {
    if (mishap.kind === "request") checkRequest(op, action, mishap)
    else
      throw failure(
        "form_invalid",
        `the browser did not send the form, because of the field ${session.quote(mishap.field)}: ${session.quote(mishap.reason, 200)}`,
      )
  }
  return isUnexpected ? page.status : undefined
}
