import type { Action, ActionOutcome, LoginAction } from "../../capability/Browser.js"
import { Diagnostic } from "../../domain/Diagnostic.js"
import { setCredential } from "./Credentials.js"
import type { Deed } from "./Deed.js"
import { isTimeout, obstacleOf } from "./Failures.js"
import { prepare, settleWatchfully } from "./Guards.js"
import { fill, press, type } from "./Keyboard.js"
import { close, followNewPage, navigate } from "./Navigation.js"
import { check, click, drag, hover, scroll } from "./Pointer.js"
import { checkResults } from "./Results.js"
import { select } from "./Select.js"
import { nextTurn, notSettled } from "./Settle.js"
import { download, upload } from "./Transfers.js"
import { turn } from "./Turn.js"
import { waitFor, waitForUrl } from "./Waits.js"

export type PageAction = Exclude<Action, { readonly op: "configure" } | LoginAction>

// biome-ignore lint/suspicious/noConfusingVoidType: most actions give nothing
type Yield = Pick<ActionOutcome, "file" | "ended"> | void

const perform = async (deed: Deed, action: PageAction): Promise<Yield> => {
  const { op } = deed
  // These do no deed of their own, but the author's mark holds all the same.
  if (action.commit && /^(waitFor|waitForUrl|dismiss|failIf)$/.test(action.op)) await deed.begin()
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
    case "turn":
      return { ended: await turn(deed, action) }
    case "dismiss":
    case "failIf":
      op.session[action.op === "dismiss" ? "banners" : "alarms"].push(action.target)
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

/** Does an action, and waits until all that it has set going has finished. */
export const act = async (deed: Deed, action: PageAction): Promise<ActionOutcome> => {
  const { op } = deed
  const { session } = op
  session.dialog = action.dialog
  const page = session.active
  const result = await perform(deed, action).catch(async (error: unknown) => {
    // A pop-up's own button may close it before Playwright has heard back.
    if (deed.hasBegun && session.hasPage && page?.isClosed() && !Diagnostic.is(error)) return
    // A page that hangs keeps Playwright waiting too, and this says so.
    if (isTimeout(error)) await op.ask(session.check().mainFrame(), "surroundings")
    throw explainTimeout(deed, action, error)
  })
  if (action.op === "close" && !session.hasPage) return op.outcome

  const finish = async (): Promise<void> => {
    await nextTurn(op)
    await settleWatchfully(op)
  }
  if (deed.hasBegun) await finish()
  const opensPage = deed.hasBegun && action.op !== "download" && (await followNewPage(deed, action.opensPage))
  if (opensPage) await finish()
  const status = checkResults(op, action)
  session.check()
  const observed = session.observer && {
    number: deed.hasBegun ? session.observer.action : undefined,
    opensPage,
    origin: deed.secretOrigin,
    status,
  }
  return { ...op.outcome, ...result, observed }
}
