import type { Frame } from "playwright-core"
import type { Description, Read, ReadOutcome } from "../../core/capability/Browser.js"
import type { Evidence } from "../../core/domain/Evidence.js"
import { frameOf } from "../../core/domain/Target.js"
import type { Provenance } from "../../page/Protocol.js"
import type { Op } from "../Op.js"
import { isGeneric, wrongPage } from "../outcome/Barrier.js"
import { confirm } from "../outcome/Commit.js"
import { notSettled } from "../outcome/Settle.js"
import { checkReplies, checkSources } from "../outcome/Sources.js"
import { find } from "./Find.js"
import { settleWatchfully } from "./Guards.js"

/** How long a value must stay the same while something on its page is animated. */
export const REST_MS = 100

export const hasArrived = (op: Op, provenance: Provenance | undefined): boolean =>
  !provenance || op.session.mode.hasArrived(op, provenance)

/** Whether the page is the recorded one. A waiting room may yet pass the visitor on, so it gets the op's time. */
export const isRightPage = async (op: Op): Promise<boolean> => {
  const wrong = await wrongPage(op)
  if (wrong && op.isOver) throw wrong
  return !wrong
}

/** Before the lack of an element is taken for a fact about the page. */
export const vouchForAbsence = async (op: Op, frame: Frame): Promise<void> => {
  checkSources(op)
  const wrong = await wrongPage(op)
  if (wrong) throw wrong
  await op.session.mode.onAbsence?.(op, frame)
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
  await session.mode.beforeRead?.(op)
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
    if (value.isBusy && op.isOutOfPatience) throw notSettled(op, ["the element is marked aria-busy"])
    if (value.isBusy || (isMoving && !op.isOutOfPatience) || !(isGlimpse || hasArrived(op, provenance))) continue
    await checkReplies(op, provenance)
    if (isGeneric(target, value.abstained) && !(await isRightPage(op))) continue
    await session.mode.onValue(op, { provenance, isMoving, isGrowing, isGlimpse: isGlimpse === true })
    return { ...(await outcomeOf(op)), rows: [[cell]], language, base, currencies }
  }
}

export const describe = async (op: Op, { target, reads, op: purpose }: Description): Promise<Evidence> => {
  if (reads) await op.session.mode.beforeRead?.(op)
  const { evidence } = await find(op, target, (frame) => op.ask(frame, "describe", target, purpose, reads))
  const iframe = frameOf(target)
  return iframe ? { ...evidence, frame: await describe(op, { target: iframe }) } : evidence
}
