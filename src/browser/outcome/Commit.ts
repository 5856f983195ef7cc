import type { ActionOptions } from "../../core/capability/Browser.js"
import { hasCode } from "../../core/domain/Codes.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { showTarget } from "../../core/domain/Target.js"
import { duration } from "../../core/domain/Text.js"
import type { Shown } from "../../page/Protocol.js"
import { textsOf } from "../actions/Guards.js"
import type { Call } from "../Call.js"
import { failure, withList } from "../Failures.js"
import type { Session } from "../Session.js"
import type { Answer } from "./Answers.js"
import { barrierNote } from "./Barrier.js"
import { type Exchange, isOver } from "./Exchange.js"
import { wordsOf } from "./Signs.js"
import { type Ending, type Failure, judge, type Verdict } from "./Verdict.js"
import { lookAtAnswer, stopWatching } from "./Watch.js"

/** The browser does not tell what became of a beacon once its page has gone. For one that carries nothing, being sent is all. */
const asLeftBehind = (write: Exchange): Exchange =>
  write.kind === "beacon" && !write.carries && write.status === undefined ? { ...write, status: 204 } : write

export const endingOf = async (
  { ledger, answers }: Session,
  actions: ReadonlyArray<number>,
  since = Math.min(...actions),
): Promise<Ending> => {
  const complaints = await Promise.all(ledger.writesOf(actions).map(({ complaint }) => complaint?.()))
  const answer = answers.to(actions)
  return {
    // More may have been sent meanwhile.
    writes: ledger.writesOf(actions).map((write) => (answer.isSameDocument ? write : asLeftBehind(write))),
    exchanges: ledger.after(actions),
    earlier: ledger.exchanges.filter(({ action }) => action >= since && !actions.includes(action)),
    answer,
    complaints: complaints.filter((complaint) => complaint !== undefined),
  }
}

/** The site's own words come first, where it has any. */
export const commitFailure = (
  session: Session,
  verdict: Failure,
  { answer }: Pick<Ending, "answer">,
  said?: string,
): Diagnostic => {
  const shown = said ? [said] : wordsOf(answer, session.setting)
  const words = [...new Set([...(verdict.complaint && !said ? [verdict.complaint] : []), ...shown])].map((text) =>
    session.quote(text, 300),
  )
  const { is, reason, status } = verdict
  const hint = session.mode.hintFor(verdict)
  if (is === "in doubt")
    return failure("not_confirmed", withList(`the commit is not confirmed: ${reason}.`, "It says", words), hint, {
      status,
    })
  const says = words.length > 0 ? `, and says ${words.join(" and ")}` : ""
  return failure("rejected", `the site did not take it${says}: ${reason}.`, hint, { status })
}

type Options = Pick<ActionOptions, "expect" | "allowStatus">

/** A search that is sent by POST may find nothing. Then the `empty` of the list after it comes in place of the results. */
const newlyEmpty = async (call: Call, { appeared }: Answer): Promise<ReadonlyArray<Shown>> => {
  const { empty, confirmation } = call.known
  const texts = (empty && confirmation && (await textsOf(call, empty))) || []
  return appeared.filter(({ text }) => texts.some((whole) => whole.includes(text)))
}

const weigh = async (call: Call, { expect, allowStatus = [] }: Options): Promise<readonly [Verdict, Ending]> => {
  const { session, known } = call
  const ending = await endingOf(session, [session.ledger.action], session.ledger.confirmedUpTo + 1)
  const empty = await newlyEmpty(call, ending.answer)
  const answer = { ...ending.answer, appeared: ending.answer.appeared.filter((shown) => !empty.includes(shown)) }
  const isSearch = empty.length > 0 && known.confirmation?.at !== undefined
  const confirmation = isSearch ? { writes: known.confirmation.writes, shows: [] } : known.confirmation
  const expectation = {
    confirmation,
    expect: expect && showTarget(expect),
    allowStatus,
    trustsWords: session.mode.isWatched,
  }
  return [judge({ ...ending, answer }, expectation, session.setting), ending]
}

/** A verdict holds for good only once nothing more can leave. So it is made again from there. */
const lastVerdict = async (call: Call, options: Options): Promise<readonly [Verdict, Ending]> => {
  call.session.writes.close()
  if (call.session.traffic.arriving.length === 0) await stopWatching(call)
  return weigh(call, options)
}

const MAY_BE_ENDINGS = [
  "tool.browser.page_error",
  "tool.browser.not_settled",
  "tool.browser.http_status",
  "tool.browser.download_failed",
  "tool.browser.value_rejected",
] as const

/** Throws in place of a failure that came during a commit, where the commit's own ending says more. */
export const explainCommit = async (call: Call, options: Options, error: unknown): Promise<void> => {
  const { session } = call
  if (!Diagnostic.is(error) || !hasCode(error, ...MAY_BE_ENDINGS)) return
  const said = call.alarm && error.message
  if (call.alarm?.rejected) throw failure("rejected", error.message, error.hint)
  while (!session.ledger.latestWrites.every(isOver) && !call.isOutOfPatience) await call.pause()
  if (session.traffic.arriving.length === 0) await lookAtAnswer(call)
  const [verdict, ending] = await lastVerdict(call, options)
  if (verdict.is === "confirmed" || (verdict.is === "in doubt" && said)) return
  if (verdict.status === undefined && !said) return
  throw commitFailure(session, verdict, ending, said)
}

/** Waits until the op's commit is confirmed, and fails where it is not. `settle` waits for the page. */
export const confirm = async (call: Call, options: Options, settle: () => Promise<void>): Promise<void> => {
  const { session } = call
  await session.mode.beforeVerdict?.(call)
  let hasWaited = false
  for (; ; hasWaited = true) {
    await lookAtAnswer(call)
    const [verdict] = await weigh(call, options)
    if (verdict.is === "confirmed") break
    if (!verdict.isFinal && !call.isOutOfPatience) {
      call.waitsFor(`the commit to be confirmed: so far ${verdict.reason}`)
      await call.pause()
      await settle().catch(async (error: unknown) => {
        await explainCommit(call, options, error)
        throw error
      })
      continue
    }
    const [last, ending] = await lastVerdict(call, options)
    if (last.is === "confirmed") return session.writes.open(call)
    const within = last.isFinal || last.is === "rejected" ? "" : ` within ${duration(call.patience)}`
    const note = last.is === "in doubt" && last.status === undefined ? await barrierNote(call) : ""
    throw commitFailure(session, { ...last, reason: last.reason + within + note }, ending)
  }
  session.ledger.noteConfirmed()
  // What the answer has set going in its turn.
  if (hasWaited) await settle()
}
