import type { Frame } from "playwright-core"
import { DEFAULT_TIMEOUT_MS, type Description, type Read, type ReadOutcome } from "../../core/capability/Browser.js"
import type { Evidence } from "../../core/domain/Evidence.js"
import { frameOf } from "../../core/domain/Target.js"
import type { Provenance } from "../../page/Protocol.js"
import type { Op } from "../Op.js"
import { isGeneric, wrongPage } from "../outcome/Barrier.js"
import { confirm } from "../outcome/Commit.js"
import { notSettled } from "../outcome/Settle.js"
import {
  awaitedBy,
  checkReplies,
  checkSources,
  LONGEST_TIMER_MS,
  learnSources,
  mayStillChange,
} from "../outcome/Sources.js"
import { find } from "./Find.js"
import { settleWatchfully, sitOutTimers } from "./Guards.js"

/** How long a value must stay the same while something on its page is animated. */
export const REST_MS = 100

/** While recording, the page's long timers get their turn before the first read, to see whether they change anything. */
export const linger = async (op: Op): Promise<void> => {
  const { session } = op
  if (!session.isLearning || op.timeout === 0 || session.readAt !== undefined) return
  session.readAt = Date.now()
  const longest = op.patience > DEFAULT_TIMEOUT_MS ? op.patience : LONGEST_TIMER_MS
  await sitOutTimers(op, ({ delay = 0 }) => delay <= longest)
}

/** Whether the work that a value comes from has ended, or has had its time. Throws where it is known not to have. */
export const hasArrived = (op: Op, provenance: Provenance | undefined): boolean => {
  const { session } = op
  if (!provenance) return true
  const isOut = op.elapsed >= op.patience
  if (session.isLearning)
    return op.timeout === 0 || isOut || !mayStillChange(provenance, Date.now() - (session.readAt ?? 0))
  const awaited = awaitedBy(op, provenance, op.timers)
  if (awaited?.isNeeded && isOut) throw notSettled(op, [awaited.what])
  return !awaited || isOut
}

/** Whether the page is the recorded one. A waiting room may yet pass the visitor on, so it gets the op's time. */
export const isRightPage = async (op: Op): Promise<boolean> => {
  const wrong = await wrongPage(op)
  if (wrong && op.isOver) throw wrong
  return !wrong
}

/** Before the lack of an element is taken for a fact about the page. */
export const vouchForAbsence = async (op: Op, frame: Frame): Promise<void> => {
  const { session, known } = op
  checkSources(op)
  const wrong = await wrongPage(op)
  if (wrong) throw wrong
  const provenance = known.sources && (await op.ask(frame, "provenance", []))
  const awaited =
    provenance && !session.isLearning ? awaitedBy(op, { ...provenance, hasChangedSinceAction: true }, []) : undefined
  if (awaited?.isNeeded && !awaited.what.includes("timer")) throw notSettled(op, [awaited.what])
}

/** Ends a read. A write that came meanwhile is a commit like any other. */
export const outcomeOf = async (op: Op): Promise<Pick<ReadOutcome, "url" | "warnings" | "abstained" | "observed">> => {
  await op.session.writes.drain()
  if (op.hasCommitted) await confirm(op, {}, () => settleWatchfully(op))
  return op.outcome
}

export const readValue = async (
  op: Op,
  { target, attribute, figure }: Extract<Read, { readonly op: "value" }>,
): Promise<ReadOutcome> => {
  const { session, known } = op
  const wish = { target, attribute, figure, column: known.column }
  await linger(op)
  let earlier: string | null | undefined
  let isGrowing = false
  for (; ; await op.pause(earlier === undefined ? undefined : REST_MS)) {
    const value = await find(op, target, (frame) => op.ask(frame, "read", wish), vouchForAbsence)
    const { cell, frame, language, base, currencies, provenance, isGlimpse } = value
    if (value.isLazy && op.timeout > 0 && (await op.ask(frame, "revealValue"))) continue
    checkSources(op)
    // A figure that counts up comes to rest. A clock does not, and is read as it is where recording saw that.
    const isMoving = value.isStirring && cell !== earlier && op.timeout > 0 && known.pace !== "restless"
    if (earlier && cell !== earlier) isGrowing = cell?.startsWith(earlier) === true
    earlier = cell
    const isOut = op.elapsed >= op.patience
    if (isOut && (value.isBusy || (isMoving && !session.isLearning)))
      throw notSettled(op, [value.isBusy ? "the element is marked aria-busy" : "the value, which keeps changing"])
    if (value.isBusy || (isMoving && !isOut) || !(isGlimpse || hasArrived(op, provenance))) continue
    await checkReplies(op, provenance)
    const needsFace = (session.isLearning && known.isOptional) || isGeneric(target, value.abstained)
    if (needsFace && !(await isRightPage(op))) continue
    if (session.isLearning && provenance) {
      const { sources, pace } = learnSources(session, provenance)
      if (pace === "restless" && isGrowing) throw notSettled(op, ["the text, which is still growing"])
      op.learn({ sources, pace: isGlimpse ? "fleeting" : isMoving ? "restless" : pace })
    }
    return { ...(await outcomeOf(op)), rows: [[cell]], language, base, currencies }
  }
}

export const describe = async (op: Op, { target, reads, op: purpose }: Description): Promise<Evidence> => {
  if (reads) await linger(op)
  const { evidence } = await find(op, target, (frame) => op.ask(frame, "describe", target, purpose, reads))
  const iframe = frameOf(target)
  return iframe ? { ...evidence, frame: await describe(op, { target: iframe }) } : evidence
}
