import { type Action, isCommit } from "../../capability/Browser.js"
import { isSafeMethod } from "../../capability/Net.js"
import type { Deed } from "./Deed.js"
import { failure, navigationFailure } from "./Failures.js"
import type { Op } from "./Op.js"
import type { Mishap } from "./page/Protocol.js"

/* An action that did not do its job must not pass for one that did. */

interface Refusal {
  readonly what: string
  /** 0 for no reply. */
  readonly status: number
}

const refuse = ({ what, status }: Refusal): never => {
  throw failure(
    "http_status",
    `${what} ${status === 0 ? "got no reply" : `was answered with ${status}`}.`,
    `If that is as it should be, give the op allowStatus: [${status}].`,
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

/** Sites ask for what is not there all the time, and their beacons fail unnoticed. A broken read or a refused commit is different. */
const matters = ({ method, status }: Extract<Mishap, { kind: "request" }>, action: Action): boolean =>
  isSafeMethod(method) ? status === 0 || status === 429 || status >= 500 : isCommit(action) || action.op === "turn"

/** Fails where an action met an error that its op does not allow. While recording, gives those to allow from then on. */
export const checkResults = ({ op }: Deed, action: Action): ReadonlyArray<number> => {
  const { session } = op
  const page = arrival(op)
  const mishaps = op.mishaps.filter(({ id }) => !session.knownMishaps.has(id))
  for (const { id } of mishaps) session.knownMishaps.add(id)
  const form = mishaps.find((mishap) => mishap.kind === "form")
  if (form)
    throw failure(
      "form_invalid",
      `the browser did not send the form, because of the field ${session.quote(form.field)}: ${session.quote(form.reason, 200)}`,
    )

  const isRecording = session.observer !== undefined && action.op !== "turn"
  const requests = mishaps.flatMap((mishap) => {
    if (
      mishap.kind !== "request" ||
      !matters(mishap, isRecording ? { ...action, commit: action.commit ?? action.op !== "navigate" } : action)
    )
      return []
    const isNeeded = session.isOwn(mishap.url) || session.awaited.has(session.keyOf(mishap.method, mishap.url))
    return isNeeded ? { what: `${mishap.method} ${mishap.url.replace(/[?#].*/, "")}`, status: mishap.status } : []
  })
  const unexpected = [...(page ? [page] : []), ...requests].filter(
    ({ status }) => !action.allowStatus?.includes(status),
  )
  for (const refusal of unexpected) {
    // What goes wrong while recording, the author has seen. Only the address of a navigate is theirs to mend.
    if (!isRecording || (refusal === page && action.op === "navigate")) refuse(refusal)
    op.warn("http_status", `${refusal.what} gave the status ${refusal.status}, which Runs of this op will allow.`)
  }
  return [...new Set(unexpected.map(({ status }) => status))].sort((a, b) => a - b)
}
