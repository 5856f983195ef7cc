import { showTarget, type Target } from "../../core/domain/Target.js"
import { clip } from "../../core/domain/Text.js"
import type { Work } from "../../page/Protocol.js"
import type { Call } from "../Call.js"
import { failure } from "../Failures.js"
import { checkLogin } from "../logins/LoginPage.js"
import { nextTurn, settle } from "../outcome/Settle.js"
import { LONGEST_TIMER_MS } from "../outcome/Sources.js"
import { lookAtAnswer } from "../outcome/Watch.js"
import { aimed } from "../PageScript.js"
import { frameFor } from "./Frames.js"

const BANNER_PATIENCE_MS = 2000
const TIMER_LOOK_MS = 50
const SLOW_PAGE_MS = 2000

/** The texts of what a target matches now. Undefined where the page is between two documents. */
export const textsOf = async (call: Call, target: Target): Promise<ReadonlyArray<string> | undefined> => {
  const frame = await frameFor(call, target)
  return "look" in frame ? [] : call.ask(frame, "texts", target)
}

const checkFailIfs = async (call: Call): Promise<void> => {
  for (const alarm of call.session.guards.alarms) {
    const { target } = alarm
    const texts = (await textsOf(call, target)) ?? []
    if (texts.length === 0) continue
    call.alarm = alarm
    const message = clip(call.session.scrubber.text(texts.filter(Boolean).join(" ")), 500)
    throw failure("page_error", message || `${showTarget(target)} shows.`, `The site says this on ${call.session.url}.`)
  }
}

/** Fails where the login page or the target of a `failIf` shows. */
export const checkAlarms = async (call: Call): Promise<void> => {
  await checkLogin(call)
  await checkFailIfs(call)
}

export const settleWatchfully = async (call: Call): Promise<void> => {
  const timers = call.session.traffic.takeIdle()
  if (timers && !call.hasActed) {
    call.session.check()
    call.timers = timers
    return checkFailIfs(call)
  }
  call.timers = await settle(call, async () => {
    if (call.hasActed) await lookAtAnswer(call)
    // A message may go again, but a login page stays. Looking for it early only spares the wait for one that never settles.
    const isSlow = call.elapsed >= Math.min(SLOW_PAGE_MS, call.patience / 2)
    if (isSlow || call.session.guards.alarms.length > 0) await checkAlarms(call)
  })
  await checkAlarms(call)
}

/** After an action, the page's handlers must have run before it is known what they have set going. */
export const letPageAnswer = async (call: Call): Promise<void> => {
  await nextTurn(call)
  await settleWatchfully(call)
}

/** Settles the page until none of some long timers is still to come. That time is not the op's. */
export const sitOutTimers = async (call: Call, isAwaited: (timer: Work) => boolean): Promise<void> => {
  const deadline = Date.now() + call.patience
  for (; ; call.restart()) {
    await settleWatchfully(call)
    if (!call.timers.some(isAwaited) || Date.now() >= deadline) return
    if (call.hasActed) await lookAtAnswer(call)
    await call.pause(TIMER_LOOK_MS)
  }
}

const isPutOff = ({ isPrompted, delay = 0 }: Work): boolean => isPrompted && delay <= LONGEST_TIMER_MS

const hasWritten = ({ session: { ledger } }: Call): boolean => ledger.latestWrites.length > 0

/** Gives the timers that the latest action has set their turn, until one of them sends a write. */
export const awaitLateWrite = (call: Call): Promise<void> =>
  sitOutTimers(call, (timer) => isPutOff(timer) && !hasWritten(call))

/** At the end of a recording: a last commit may have begun a job, which the page asks about later. */
export const awaitLateAnswer = async (call: Call): Promise<void> => {
  await sitOutTimers(call, (timer) => isPutOff(timer) && hasWritten(call))
  // The page reports a change only a moment later, unless it is asked.
  call.isWatching = hasWritten(call)
  await lookAtAnswer(call)
}

/** Clicks a banner's button if it shows, and waits for it to go. */
const dismiss = async (call: Call, target: Target): Promise<boolean> => {
  const frame = await frameFor(call, target)
  if ("look" in frame) return false
  const look = await call.ask(frame, "aim", target, "click", "banner")
  if (look?.status === "ambiguous")
    throw failure(
      "locator_ambiguous",
      `${look.count} elements match ${showTarget(target)}, which is to be dismissed.`,
      "Narrow it with within, or pick one with nth.",
    )
  if (look?.status !== "found") return false
  call.checkAlive()
  const clicked = await aimed(frame, "banner")
    .click({ timeout: BANNER_PATIENCE_MS })
    .then(
      () => true,
      () => false,
    )
  const deadline = Date.now() + BANNER_PATIENCE_MS
  while (clicked && Date.now() < deadline && (await textsOf(call, target))?.length !== 0) await call.pause()
  await call.ask(call.session.check().mainFrame(), "restoreFocus")
  return clicked
}

/** What comes before every op: the page has settled, no `failIf` shows, and no banner. */
export const prepare = async (call: Call): Promise<void> => {
  await settleWatchfully(call)
  for (const { target } of call.session.guards.banners) {
    // A button that stays is clicked once for each op, not for ever.
    if (call.dismissed.has(target) || !(await dismiss(call, target))) continue
    call.dismissed.add(target)
    call.restart()
    await nextTurn(call)
    await prepare(call)
  }
}
