import type { Frame } from "playwright-core"
import { isWebAddress } from "../../core/domain/Address.js"
import { frameOf, type Target } from "../../core/domain/Target.js"
import { frameFor } from "../actions/Frames.js"
import type { Op } from "../Op.js"
import type { Session } from "../Session.js"
import { ownFrames } from "./Pending.js"

/* Having the pages report how they answer an action. */

const watched = (op: Op): ReadonlyArray<Frame> =>
  ownFrames(op.session).filter((frame) => !frame.parentFrame() || isWebAddress(frame.url()) || frame === op.frame)

/** The target of the op's `expect`, for the frame that it is in. */
const expectations = async (op: Op): Promise<(frame: Frame) => Target | undefined> => {
  const { expect, session } = op
  const isOwed = expect && !session.answers.to([session.ledger.action]).hasExpected
  const place = isOwed && (frameOf(expect) ? await frameFor(op, expect) : session.page.mainFrame())
  return (frame) => (frame === place ? expect : undefined)
}

/** The contexts whose pages hold glimpses of values, which the next action must tell them to drop. */
const withGlimpses = new WeakSet<Session>()

/** Just before an action. A confirmation is told from what showed before, so the page says what that is. */
export const startWatching = async (op: Op, isCommit: boolean): Promise<void> => {
  const { known, session } = op
  const { glimpses = [] } = known
  const hadGlimpses = withGlimpses.delete(session)
  if (glimpses.length > 0) withGlimpses.add(session)
  op.isWatching = isCommit || op.expect !== undefined || glimpses.length > 0 || hadGlimpses || session.mode.seesAll
  if (!op.isWatching) return
  const expected = await expectations(op)
  const before = !isCommit ? undefined : known.confirmation || session.mode.seesAll ? "all" : "fields"
  await Promise.all(
    watched(op).map((frame) => op.ask(frame, "watch", { isCommit, before, expect: expected(frame) }, glimpses)),
  )
}

export const lookAtAnswer = async (op: Op): Promise<void> => {
  if (!op.isWatching && !op.hasCommitted) return
  const expected = await expectations(op)
  const newSince = op.hasCommitted || op.session.mode.seesAll ? Date.now() - op.session.ledger.actedAt : 0
  await Promise.all(
    watched(op).map((frame) => op.ask(frame, "answer", expected(frame), newSince, op.known.glimpses ?? [])),
  )
}

/** While recording, the page goes on reporting, since a write or its answer may come while a later op only looks. */
export const stopWatching = async (op: Op): Promise<void> => {
  if (op.session.mode.seesAll || !(op.isWatching || op.hasCommitted)) return
  await Promise.all(watched(op).map((frame) => op.ask(frame, "unwatch")))
}
