import { showTarget, type Target } from "../../core/domain/Target.js"
import { clip } from "../../core/domain/Text.js"
import type { Work } from "../../page/Protocol.js"
import { failure } from "../Failures.js"
import { checkLogin } from "../logins/LoginPage.js"
import type { Op } from "../Op.js"
import { nextTurn, settle } from "../outcome/Settle.js"
import { LONGEST_TIMER_MS } from "../outcome/Sources.js"
import { lookAtAnswer } from "../outcome/Watch.js"
import { aimed } from "../PageScript.js"
import { frameFor } from "./Frames.js"

const BANNER_PATIENCE_MS = 2000
const TIMER_LOOK_MS = 50

/** The texts of what a target matches now. Undefined where the page is between two documents. */
export const textsOf = async (op: Op, target: Target): Promise<ReadonlyArray<string> | undefined> => {
  const frame = await frameFor(op, target)
  return "look" in frame ? [] : op.ask(frame, "texts", target)
}

/** Fails where the login page or the target of a `failIf` shows. */
export const checkAlarms = async (op: Op): Promise<void> => {
  await checkLogin(op)
  for (const alarm of op.session.guards.alarms) {
    const { target } = alarm
    const texts = (await textsOf(op, target)) ?? []
    if (texts.length === 0) continue
    op.alarm = alarm
    const message = clip(op.session.scrubber.text(texts.filter(Boolean).join(" ")), 500)
    throw failure("page_error", message || `${showTarget(target)} shows.`, `The site says this on ${op.session.url}.`)
  }
}

export const settleWatchfully = async (op: Op): Promise<void> => {
  op.timers = await settle(op, async () => {
    if (op.hasActed) await lookAtAnswer(op)
    await checkAlarms(op)
  })
  await checkAlarms(op)
}

/** Settles the page until none of some long timers is still to come. That time is not the op's. */
export const sitOutTimers = async (op: Op, isAwaited: (timer: Work) => boolean): Promise<void> => {
  const deadline = Date.now() + op.patience
  for (await settleWatchfully(op); op.timers.some(isAwaited) && Date.now() < deadline; await settleWatchfully(op)) {
    if (op.hasActed) await lookAtAnswer(op)
    await op.pause(TIMER_LOOK_MS)
    op.restart()
  }
}

const isPutOff = ({ isPrompted, delay = 0 }: Work): boolean => isPrompted && delay <= LONGEST_TIMER_MS

const hasWritten = ({ session: { ledger } }: Op): boolean => ledger.writesOf([ledger.action]).length > 0

/** Gives the timers that the latest action has set their turn, until one of them sends a write. */
export const awaitLateWrite = (op: Op): Promise<void> => sitOutTimers(op, (timer) => isPutOff(timer) && !hasWritten(op))

/** At the end of a recording: a last commit may have begun a job, which the page asks about later. */
export const awaitLateAnswer = async (op: Op): Promise<void> => {
  await sitOutTimers(op, (timer) => isPutOff(timer) && hasWritten(op))
  // The page reports a change only a moment later, unless it is asked.
  op.isWatching = hasWritten(op)
  await lookAtAnswer(op)
}

/** Clicks a banner's button if it shows, and waits for it to go. */
const dismiss = async (op: Op, target: Target): Promise<boolean> => {
  const frame = await frameFor(op, target)
  if ("look" in frame) return false
  const look = await op.ask(frame, "aim", target, "click", "banner")
  if (look?.status === "ambiguous")
    throw failure(
      "locator_ambiguous",
      `${look.count} elements match ${showTarget(target)}, which is to be dismissed.`,
      "Narrow it with within, or pick one with nth.",
    )
  if (look?.status !== "found") return false
  op.checkAlive()
  const clicked = await aimed(frame, "banner")
    .click({ timeout: BANNER_PATIENCE_MS })
    .then(
      () => true,
      () => false,
    )
  const deadline = Date.now() + BANNER_PATIENCE_MS
  while (clicked && Date.now() < deadline && (await textsOf(op, target))?.length !== 0) await op.pause()
  await op.ask(op.session.check().mainFrame(), "restoreFocus")
  return clicked
}

/** What comes before every op: the page has settled, no `failIf` shows, and no banner. */
export const prepare = async (op: Op): Promise<void> => {
  await settleWatchfully(op)
  for (const target of op.session.guards.banners) {
    // A button that stays is clicked once for each op, not for ever.
    if (op.dismissed.has(target) || !(await dismiss(op, target))) continue
    op.dismissed.add(target)
    op.restart()
    await nextTurn(op)
    await prepare(op)
  }
}
