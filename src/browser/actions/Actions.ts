import type { Action, ActionOf, ActionOutcome, Learned, LoginAction } from "../../core/capability/Browser.js"
import { hasTrait } from "../../core/capability/Traits.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { isTimeout, obstacleOf } from "../Failures.js"
import type { Op } from "../Op.js"
import { confirm, explainCommit } from "../outcome/Commit.js"
import { conclude } from "../outcome/Conclusion.js"
import type { Exchange } from "../outcome/Exchange.js"
import { checkResults } from "../outcome/Results.js"
import { nextTurn, notSettled } from "../outcome/Settle.js"
import { lookAtAnswer, stopWatching } from "../outcome/Watch.js"
import { setCredential } from "./Credentials.js"
import type { Deed } from "./Deed.js"
import { awaitLateAnswer, awaitLateWrite, prepare, settleWatchfully } from "./Guards.js"
import { fill, press, type } from "./Keyboard.js"
import { close, followNewPage, navigate } from "./Navigation.js"
import { check, click, drag, hover, scroll } from "./Pointer.js"
import { select } from "./Select.js"
import { download, upload } from "./Transfers.js"
import { turn } from "./Turn.js"
import { waitFor, waitForUrl } from "./Waits.js"

export type PageAction = Exclude<Action, { readonly op: "configure" | "conclude" } | LoginAction>

// biome-ignore lint/suspicious/noConfusingVoidType: most actions give nothing
type Yield = Pick<ActionOutcome, "file" | "ended" | "end"> | void

const perform = async (deed: Deed, action: PageAction): Promise<Yield> => {
  const { op } = deed
  // These do no deed of their own, but the author's mark holds all the same.
  if (action.commit && hasTrait(action.op, "looks")) await deed.begin()
  switch (action.op) {
    case "navigate":
      return navigate(deed, action)
    case "fill":
      return fill(deed, action)
    case "type":
      return type(deed, action)
    case "press":
      return press(deed, action)
    case "click":
      return click(deed, action)
    case "check":
      return check(deed, action)
    case "select":
      return select(deed, action)
    case "hover":
      return hover(deed, action)
    case "scroll":
      return scroll(deed, action)
    case "drag":
      return drag(deed, action)
    case "upload":
      return upload(deed, action)
    case "download":
      return { file: await download(deed, action) }
    case "waitFor":
      return waitFor(op, action)
    case "waitForUrl":
      return waitForUrl(op, action)
    case "turn": {
      const end = await turn(deed, action)
      return { ended: end !== undefined, end }
    }
    case "dismiss":
      op.session.guards.banners.push(action.target)
      return prepare(op)
    case "failIf":
      op.session.guards.alarms.push(action)
      return prepare(op)
    case "close":
      return close(deed)
    default:
      return setCredential(deed, action)
  }
}

/** Playwright's time ran out: either the element never became usable, or the page that a click asked for never came. */
const explainTimeout = (deed: Deed, action: PageAction, error: unknown): unknown => {
  if (!isTimeout(error)) return error
  const documents = deed.op.session.traffic.inFlight.filter(({ request }) => request.isNavigationRequest())
  if (/scheduled navigations/.test(`${error}`) && documents.length > 0) {
    return notSettled(
      deed.op,
      documents.map(({ request }) => `${request.method()} ${request.url()}`),
    )
  }
  const target = "target" in action ? action.target : action.op === "turn" && action.next !== "scroll" && action.next
  return target ? deed.notActionable(target, obstacleOf(error)) : error
}

const awaitExpected = async (op: Op, { expect }: PageAction): Promise<void> => {
  const { answers, ledger } = op.session
  if (!expect || (op.hasActed && answers.to([ledger.action]).hasExpected)) return
  await waitFor(op, { op: "waitFor", target: expect }, () => op.hasActed && answers.to([ledger.action]).hasExpected)
}

/** Waits until all that an action has set going has finished. Says whether it has opened a page. */
const finish = async (deed: Deed, action: PageAction): Promise<boolean> => {
  const { op } = deed
  if (!op.hasSettled) {
    await nextTurn(op)
    await settleWatchfully(op)
  }
  if (op.session.mode.mayWriteLate(op, action)) await awaitLateWrite(op)
  const opensPage = action.op !== "download" && (await followNewPage(deed, action.opensPage))
  if (opensPage) {
    await nextTurn(op)
    await settleWatchfully(op)
  }
  return opensPage
}

/** A write that left without being held makes its action a commit all the same. */
const isCommitByNow = async (op: Op, action: PageAction): Promise<boolean> => {
  const { writes, ledger, mode, tabs } = op.session
  await writes.drain()
  const mayCommit = op.hasActed && action.op !== "navigate" && !op.known.isHarmless
  // The first request of a page that is only opening gets past the gate.
  const wasNotHeld = ({ kind }: Exchange): boolean =>
    !mode.holdsWrites || (kind === "document" && tabs.news.pages.length > 0)
  if (mayCommit && ledger.writesOf([ledger.action]).some(wasNotHeld)) await op.commit()
  return op.hasCommitted
}

/** Does an action, and waits for its outcome. */
export const act = async (deed: Deed, action: PageAction): Promise<ActionOutcome> => {
  const { op } = deed
  const { session } = op
  session.dialogs.answerWith(action.dialog, action.expect ? undefined : op.known.asks)
  const page = session.tabs.active
  let result: Yield
  let opensPage = false
  try {
    result = await perform(deed, action).catch(async (error: unknown) => {
      // A pop-up's own button may close it before Playwright has heard back.
      if (op.hasActed && session.tabs.active && page?.isClosed() && !Diagnostic.is(error)) return
      // A page that hangs keeps Playwright waiting too, and this says so.
      if (isTimeout(error)) await op.ask(session.check().mainFrame(), "surroundings")
      throw explainTimeout(deed, action, error)
    })
    if (action.op === "close" && !session.tabs.active) return op.outcome
    opensPage = op.hasActed && (await finish(deed, action))
  } catch (error) {
    if (op.hasActed && (await isCommitByNow(op, action))) await explainCommit(op, action, error)
    throw error
  }
  if (await isCommitByNow(op, action)) await confirm(op, action, () => settleWatchfully(op))
  else await lookAtAnswer(op)
  const status = checkResults(op, action)
  await awaitExpected(op, action)
  await stopWatching(op)
  session.check()
  const { observed, ...outcome } = op.outcome
  return { ...outcome, ...result, observed: observed && { ...observed, opensPage, origin: deed.secretOrigin, status } }
}

export const concludeOps = async (op: Op, { ops, outputs }: ActionOf<"conclude">): Promise<Learned> => {
  if (op.session.tabs.active) await awaitLateAnswer(op)
  return conclude(op.session, ops, outputs)
}
