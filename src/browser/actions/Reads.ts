import type { Frame } from "playwright-core"
import type { Description, Outcome, Read, ReadOutcome } from "../../core/capability/Browser.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Evidence } from "../../core/domain/Evidence.js"
import { frameOf, type Target } from "../../core/domain/Target.js"
import type { Provenance } from "../../page/Protocol.js"
import type { Call } from "../Call.js"
import { isGeneric, wrongPage } from "../outcome/Barrier.js"
import { confirm } from "../outcome/Commit.js"
import { notSettled } from "../outcome/Settle.js"
import { checkReplies, checkSources } from "../outcome/Sources.js"
import { explain, find } from "./Find.js"
import { MISSING, type Miss } from "./Frames.js"
import { settleWatchfully } from "./Guards.js"

/** How long a value must stay the same while something on its page is animated. */
export const REST_MS = 100

export const hasArrived = (call: Call, provenance: Provenance | undefined): boolean =>
  !provenance || call.session.mode.hasArrived(call, provenance)

/** Whether the page is the recorded one. A waiting room may yet pass the visitor on, so it gets the op's time. */
export const isRightPage = async (call: Call): Promise<boolean> => {
  const wrong = await wrongPage(call)
  if (wrong && call.isOver) throw wrong
  return !wrong
}

/** Before the lack of an element is taken for a fact about the page. */
export const vouchForAbsence = async (call: Call, frame: Frame): Promise<void> => {
  checkSources(call)
  const wrong = await wrongPage(call)
  if (wrong) throw wrong
  await call.session.mode.onAbsence?.(call, frame)
}

/** The failure for a target that matches nothing, or whose frame was not found. */
export const absenceOf = async (call: Call, target: Target, frame: Frame | Miss): Promise<Diagnostic> => {
  const miss = "look" in frame ? frame : { finder: target, frame, look: MISSING }
  if (call.known.isOptional) await vouchForAbsence(call, miss.frame)
  return explain(call, miss)
}

/** Ends a read. A write that came meanwhile is a commit like any other. */
export const outcomeOf = async (call: Call): Promise<Outcome> => {
  await call.session.writes.drain()
  if (call.hasCommitted) await confirm(call, {}, () => settleWatchfully(call))
  return call.outcome
}

export const readValue = async (
  call: Call,
  { target, attribute, figure }: Extract<Read, { readonly op: "value" }>,
): Promise<ReadOutcome> => {
  const { session, known } = call
  const wish = { target, attribute, figure, column: known.column }
  await session.mode.beforeRead?.(call)
  let earlier: string | null | undefined
  let isGrowing = false
  for (; ; await call.pause(earlier === undefined ? undefined : REST_MS)) {
    const value = await find(call, target, (frame) => call.ask(frame, "read", wish), vouchForAbsence)
    const { cell, frame, language, base, currencies, provenance, isGlimpse } = value
    if (value.isLazy && call.timeout > 0 && (await call.ask(frame, "revealValue"))) continue
    checkSources(call)
    // A figure that counts up comes to rest. A clock does not, and is read as it is where recording saw that.
    const isMoving = value.isStirring && cell !== earlier && call.timeout > 0 && known.pace !== "restless"
    if (earlier && cell !== earlier) isGrowing = cell?.startsWith(earlier) === true
    earlier = cell
    if (value.isBusy && call.isOutOfPatience) throw notSettled(call, ["the element is marked aria-busy"])
    if (value.isBusy || (isMoving && !call.isOutOfPatience) || !(isGlimpse || hasArrived(call, provenance))) continue
    await checkReplies(call, provenance)
    if (isGeneric(target, value.abstained) && !(await isRightPage(call))) continue
    await session.mode.onValue(call, { provenance, isMoving, isGrowing, isGlimpse: isGlimpse === true })
    return { ...(await outcomeOf(call)), rows: [[cell]], language, base, currencies }
  }
}

export const describe = async (call: Call, { target, reads, op: purpose }: Description): Promise<Evidence> => {
  if (reads) await call.session.mode.beforeRead?.(call)
  const { evidence } = await find(
    call,
    target,
    (frame) => call.ask(frame, "describe", target, purpose, reads),
    undefined,
    purpose,
  )
  const iframe = frameOf(target)
  return iframe ? { ...evidence, frame: await describe(call, { target: iframe }) } : evidence
}
