import type { Action, ActionOf, ActionOutcome, Learned, LoginAction } from "../../core/capability/Browser.js"
import { hasTrait } from "../../core/capability/Traits.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Call } from "../Call.js"
import { isTimeout, obstacleOf } from "../Failures.js"
import { confirm, explainCommit } from "../outcome/Commit.js"
import { conclude } from "../outcome/Conclusion.js"
import type { Exchange } from "../outcome/Exchange.js"
import { checkResults } from "../outcome/Results.js"
import { notSettled } from "../outcome/Settle.js"
import { lookAtAnswer, stopWatching } from "../outcome/Watch.js"
import type { Actor } from "./Actor.js"
import { choose } from "./Choice.js"
import { setCredential } from "./Credentials.js"
import { enterRow, followAside, leaveRow, mustStayOpen, stepAside } from "./Excursion.js"
import { awaitLateAnswer, awaitLateWrite, letPageAnswer, prepare, settleWatchfully } from "./Guards.js"
import { fill, press, type } from "./Keyboard.js"
import { close, followNewPage, navigate } from "./Navigation.js"
import { check, click, drag, hover, scroll } from "./Pointer.js"
import { print } from "./Print.js"
import { select } from "./Select.js"
import { download, upload } from "./Transfers.js"
import { turn } from "./Turn.js"
import { waitFor, waitForUrl } from "./Waits.js"

type PageAction = Exclude<Action, { readonly op: "configure" | "conclude" } | LoginAction>

// biome-ignore lint/suspicious/noConfusingVoidType: most actions give nothing
type Yield = Pick<ActionOutcome, "file" | "ended" | "end" | "isThere" | "showing"> | void

const perform = async (actor: Actor, action: PageAction): Promise<Yield> => {
  const { call } = actor
  // These do nothing to the page, but the author's mark holds all the same.
  if (action.commit && hasTrait(action.op, "looks")) await actor.begin()
  switch (action.op) {
    case "navigate":
      if (mustStayOpen(call.session)) await stepAside(call)
      return navigate(actor, action)
    case "fill":
      return fill(actor, action)
    case "type":
      return type(actor, action)
    case "press":
      return press(actor, action)
    case "click":
      return click(actor, action)
    case "check":
      return check(actor, action)
    case "select":
      return select(actor, action)
    case "hover":
      return hover(actor, action)
    case "scroll":
      return scroll(actor, action)
    case "drag":
      return drag(actor, action)
    case "upload":
      return upload(actor, action)
    case "download":
      return { file: await download(actor, action) }
    case "print":
      return { file: await print(actor, action) }
    case "waitFor":
      return waitFor(call, action)
    case "waitForUrl":
      return waitForUrl(call, action)
    case "turn": {
      const end = await turn(actor, action)
      return { ended: end !== undefined, end }
    }
    case "choose":
      return { showing: await choose(call, action) }
    case "enterRow":
      return { isThere: await enterRow(call, action) }
    case "leaveRow":
      return { isThere: await leaveRow(actor, action) }
    case "dismiss":
    case "failIf":
      call.session.guards.add(action)
      return prepare(call)
    case "close":
      return close(actor)
    default:
      return setCredential(actor, action)
  }
}

/** Playwright's time ran out: either the element never became usable, or the page that a click asked for never came. */
const explainTimeout = (actor: Actor, action: PageAction, error: unknown): unknown => {
  if (!isTimeout(error)) return error
  const documents = actor.call.session.traffic.navigations.map(({ request }) => `${request.method()} ${request.url()}`)
  if (/scheduled navigations/.test(`${error}`) && documents.length > 0) return notSettled(actor.call, documents)
  const target = "target" in action ? action.target : action.op === "turn" && action.next !== "scroll" && action.next
  return target ? actor.notActionable(target, obstacleOf(error)) : error
}

const awaitExpected = async (call: Call, { expect }: PageAction): Promise<void> => {
  if (expect)
    await waitFor(call, { op: "waitFor", target: expect }, () => call.hasActed && call.session.latestAnswer.hasExpected)
}

/** Waits until all that an action has set going has finished. Says whether it has opened a page. */
const finish = async (actor: Actor, action: PageAction): Promise<boolean> => {
  const { call } = actor
  if (!call.hasSettled) await letPageAnswer(call)
  if (call.session.mode.mayWriteLate(call, action)) await awaitLateWrite(call)
  const opensPage = action.op !== "download" && (await followNewPage(actor, action.opensPage))
  if (opensPage) await letPageAnswer(call)
  return opensPage
}

/** A write that left without being held makes its action a commit all the same. */
const isCommitByNow = async (call: Call, action: PageAction): Promise<boolean> => {
  const { writes, ledger, mode, tabs } = call.session
  await writes.drain()
  const mayCommit = call.hasActed && action.op !== "navigate" && !call.known.isHarmless
  // The first request of a page that is only opening gets past the gate.
  const wasNotHeld = ({ kind }: Exchange): boolean =>
    !mode.holdsWrites || (kind === "document" && tabs.news.pages.length > 0)
  if (mayCommit && ledger.latestWrites.some(wasNotHeld)) await call.commit()
  return call.hasCommitted
}

/** Does an action, and waits for its outcome. */
export const act = async (actor: Actor, action: PageAction): Promise<ActionOutcome> => {
  const { call } = actor
  const { session } = call
  session.dialogs.answerWith(action.dialog, action.expect ? undefined : call.known.asks)
  const page = session.tabs.active
  let result: Yield
  let opensPage = false
  const staysOpen = (action.op === "click" || action.op === "press") && !action.opensPage && mustStayOpen(session)
  try {
    if (staysOpen) await call.ask(session.page.mainFrame(), "stayOpen")
    result = await perform(actor, action).catch(async (error: unknown) => {
      // A pop-up's own button may close it before Playwright has heard back.
      if (call.hasActed && session.tabs.active && page?.isClosed() && !Diagnostic.is(error)) return
      // Playwright has waited for a page whose form was kept back meanwhile.
      if (isTimeout(error) && call.hasActed && call.wasHeld) return
      // A page that hangs keeps Playwright waiting too, and this says so.
      if (isTimeout(error)) await call.ask(session.check().mainFrame(), "surroundings")
      throw explainTimeout(actor, action, error)
    })
    if (action.op === "close" && !session.tabs.active) return call.outcome
    opensPage = call.hasActed && (await finish(actor, action))
    if (staysOpen) await followAside(call)
  } catch (error) {
    if (call.hasActed && (await isCommitByNow(call, action))) await explainCommit(call, action, error)
    throw error
  }
  if (await isCommitByNow(call, action)) await confirm(call, action, () => settleWatchfully(call))
  else await lookAtAnswer(call)
  const status = checkResults(call, action)
  await awaitExpected(call, action)
  await stopWatching(call)
  session.check()
  const { observed, ...outcome } = call.outcome
  return {
    ...outcome,
    ...result,
    hasCommitted: call.hasCommitted || undefined,
    observed: observed && { ...observed, opensPage, origin: actor.secretOrigin, status },
  }
}

export const concludeOps = async (call: Call, { ops, outputs }: ActionOf<"conclude">): Promise<Learned> => {
  if (call.session.tabs.active) await awaitLateAnswer(call)
  return conclude(call.session, ops, outputs)
}
