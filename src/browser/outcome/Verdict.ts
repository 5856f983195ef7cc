import type { Confirmation } from "../../core/domain/Proof.js"
import { loosen } from "../../core/domain/Text.js"
import type { Answer } from "./Answers.js"
import { type Exchange, isDiverted, isOver, isUnprompted } from "./Exchange.js"
import { isSameKey, showRequest, showStatus } from "./Keys.js"
import { compareSigns, complaintsIn, isTakenBack, plainSign, type Setting } from "./Signs.js"

/* How a commit ended. It is confirmed or rejected only on proof, and anything else is in doubt. */

export interface Failure {
  readonly is: "rejected" | "in doubt"
  readonly reason: string
  /** Waiting longer would change nothing. */
  readonly isFinal: boolean
  /** Of the reply that was an error. */
  readonly status?: number | undefined
  readonly complaint?: string | undefined
}

export type Verdict = { readonly is: "confirmed" } | Failure

/** All that is known of one commit. */
export interface Ending {
  readonly writes: ReadonlyArray<Exchange>
  /** All its requests and messages, whether they write or not. */
  readonly exchanges: ReadonlyArray<Exchange>
  /** The writes since the commit before, since a form may save itself sooner in one Run than in another. */
  readonly earlier: ReadonlyArray<Exchange>
  readonly answer: Answer
  /** What each write's reply says is wrong. */
  readonly complaints: ReadonlyArray<string>
}

interface Expectation {
  /** Absent where recording has not seen this commit end. */
  readonly confirmation: Confirmation | undefined
  /** The target of its `expect`, in words. */
  readonly expect: string | undefined
  readonly allowStatus: ReadonlyArray<number>
  /** Its author is watching, and is told which words were taken to mean that it was done. */
  readonly trustsWords: boolean
}

/** The site has looked at the request, and said no. */
const REFUSALS: ReadonlySet<number | undefined> = new Set([400, 409, 422])

const CONFIRMED: Verdict = { is: "confirmed" }

const doubt = (reason: string, isFinal: boolean): Failure => ({ is: "in doubt", reason, isFinal })

const isRetryOf = (write: Exchange, later: Exchange): boolean =>
  later.key === write.key && (write.status === undefined ? write.isAborted === true : later.body === write.body)

/** A write that the page called off, or sent again as it was, counts by its later self. */
const withoutRetried = (writes: ReadonlyArray<Exchange>): ReadonlyArray<Exchange> =>
  writes.filter((write, index) => !writes.slice(index + 1).some((later) => isRetryOf(write, later)))

/** A redirect is an answer too, where the page is left before the way ends. */
const statusOf = ({ kind, status, firstStatus }: Exchange): number =>
  kind === "message" ? 200 : (status ?? firstStatus ?? 0)

export const isError = (write: Exchange): boolean => statusOf(write) === 0 || statusOf(write) >= 400

const judgeReplies = ({ writes, complaints }: Ending, { allowStatus }: Expectation): Verdict | undefined => {
  const resent = writes.find(({ isResent }) => isResent)
  if (resent)
    return doubt(
      `the browser sent ${showRequest(resent)} again, after its connection had broken, so it may have arrived twice`,
      true,
    )
  const open = writes.find((write) => !isOver(write))
  if (open && !allowStatus.includes(0)) return { ...doubt(`${showRequest(open)} got no reply`, false), status: 0 }
  const failed = withoutRetried(writes).find((write) => isError(write) && !allowStatus.includes(statusOf(write)))
  if (!failed) return undefined
  const status = statusOf(failed)
  const reason = `${showRequest(failed)} ${showStatus(status)}`
  const isRefused = writes.every(({ firstStatus }) => REFUSALS.has(firstStatus))
  return { is: isRefused ? "rejected" : "in doubt", reason, isFinal: true, status, complaint: complaints[0] }
}

const startOf = (key: string): string => key.replace(/(?<![:/])\/(?!\/).*/, "")

/** The recorded writes that have not been sent. One to another address of the same site may stand for one. */
const unsentOf = (
  { writes: recorded }: Confirmation,
  { writes, exchanges, earlier }: Ending,
): ReadonlyArray<string> => {
  const sent = [...exchanges, ...earlier].filter(({ isWrite }) => isWrite)
  const spare = writes
    .filter(({ key }) => !recorded.some((other) => isSameKey(other, key)))
    .map(({ key }) => startOf(key))
  return recorded.filter((key) => {
    if (sent.some((each) => isSameKey(key, each.key))) return false
    const index = spare.indexOf(startOf(key))
    return index < 0 || spare.splice(index, 1).length === 0
  })
}

const hasNothingLeft = ({ exchanges, writes }: Ending): boolean =>
  writes.length === 0 &&
  exchanges.every(
    (each) => each.kind === "script" || isUnprompted(each) || (each.isWrite && !each.carries && !each.isHeeded),
  )

const judgeForm = ({ writes, answer }: Ending, { values }: Setting): Failure | undefined => {
  const [field] = answer.invalid
  if (field === undefined || (writes.length === 0 && !answer.isSameDocument)) return undefined
  const isHeld = answer.values.some((held) => held !== "" && values.some((value) => loosen(value) === loosen(held)))
  // Of several writes, an earlier one may have been taken.
  const isCertain = isHeld && new Set(writes.map(({ key }) => key)).size <= 1
  return {
    is: isCertain ? "rejected" : "in doubt",
    reason: `the field "${field}" is now marked invalid`,
    isFinal: true,
  }
}

const judgeAnswer = (ending: Ending, { confirmation, expect, trustsWords }: Expectation, setting: Setting): Verdict => {
  const { answer, writes, complaints } = ending
  if (expect !== undefined)
    return answer.hasExpected ? CONFIRMED : (judgeForm(ending, setting) ?? doubt(`${expect} did not show`, false))
  // The author has allowed this error, so the page says something else than it does for a success.
  if (withoutRetried(writes).some(isError)) return CONFIRMED
  const [complaint] = complaints
  if (complaint !== undefined) return { ...doubt("its reply holds an error", true), complaint }
  if (confirmation?.isAnswered && !writes.some(({ isAnswered }) => isAnswered))
    return doubt("its message got no answer", false)
  const sign = !confirmation && writes.length > 0 ? plainSign(answer, setting) : undefined
  const { isSaid, difference } = confirmation
    ? compareSigns(confirmation, answer, setting)
    : { isSaid: sign !== undefined && !isTakenBack(answer, sign, setting, false), difference: undefined }
  const said = complaintsIn(answer, setting, confirmation?.noise).filter(
    ({ as }) => confirmation || sign || as === "message",
  )
  const hasFailed = said.length > 0 && (writes.length > 0 || confirmation !== undefined)
  const form = confirmation?.marksInvalid && difference === undefined ? undefined : judgeForm(ending, setting)
  if (isSaid) return form && !confirmation && !trustsWords ? doubt(form.reason, true) : CONFIRMED
  const diverted = confirmation && !confirmation.isDiverted && writes.find(isDiverted)
  if (diverted) return doubt(`${showRequest(diverted)} was sent on to another address`, true)
  if (form) return form
  if (difference !== undefined) return doubt(difference, hasFailed)
  return hasFailed ? doubt("the page speaks of a failure", true) : CONFIRMED
}

export const judge = (ending: Ending, expectation: Expectation, setting: Setting): Verdict => {
  const { answer } = ending
  const replies = judgeReplies(ending, expectation)
  if (replies) return replies
  const [unsent] = expectation.confirmation ? unsentOf(expectation.confirmation, ending) : []
  const { stopped } = answer
  if (stopped?.kind === "withheld" && ending.writes.length === 0)
    return {
      is: "rejected",
      reason: `the page changed the field "${stopped.field}" to "${stopped.reason}", so nothing was sent`,
      isFinal: true,
    }
  if (unsent === undefined) return judgeAnswer(ending, expectation, setting)
  const complaints = complaintsIn(answer, setting, expectation.confirmation?.noise)
  const isFinal = stopped !== undefined || answer.invalid.length > 0 || complaints.length > 0
  if (!hasNothingLeft(ending)) return doubt(`${unsent} was not sent`, isFinal)
  const reason = stopped
    ? `the browser did not send the form, because of the field "${stopped.field}"`
    : "the page sent nothing"
  return { is: "rejected", reason, isFinal, complaint: stopped?.reason }
}
