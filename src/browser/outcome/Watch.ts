import type { Frame } from "playwright-core"
import { isWebAddress } from "../../core/domain/Address.js"
import { frameOf, type Target } from "../../core/domain/Target.js"
import { frameFor } from "../actions/Frames.js"
import type { Call } from "../Call.js"
import type { Session } from "../Session.js"
import { ownFrames } from "./Pending.js"

/* Having the pages report how they answer an action. */

const watched = (call: Call): ReadonlyArray<Frame> =>
  ownFrames(call.session).filter((frame) => !frame.parentFrame() || isWebAddress(frame.url()) || frame === call.frame)

/** The target of the op's `expect`, for the frame that it is in. */
const expectations = async (call: Call): Promise<(frame: Frame) => Target | undefined> => {
  const { expect, session } = call
  const isOwed = expect && !session.latestAnswer.hasExpected
  const place = isOwed && (frameOf(expect) ? await frameFor(call, expect) : session.page.mainFrame())
  return (frame) => (frame === place ? expect : undefined)
}

/** The contexts whose pages hold glimpses of values, which the next action must tell them to drop. */
const withGlimpses = new WeakSet<Session>()

/** Just before an action. A confirmation is told from what showed before, so the page says what that is. */
export const startWatching = async (call: Call, isCommit: boolean): Promise<void> => {
  const { known, session } = call
  const { glimpses = [] } = known
  const hadGlimpses = withGlimpses.delete(session)
  if (glimpses.length > 0) withGlimpses.add(session)
  call.isWatching = isCommit || call.expect !== undefined || glimpses.length > 0 || hadGlimpses || session.mode.seesAll
  if (!call.isWatching) return
  const expected = await expectations(call)
  const before = !isCommit ? undefined : known.confirmation || session.mode.seesAll ? "all" : "fields"
  await Promise.all(
    watched(call).map((frame) => call.ask(frame, "watch", { isCommit, before, expect: expected(frame) }, glimpses)),
  )
}

export const lookAtAnswer = async (call: Call): Promise<void> => {
  if (!call.isWatching && !call.hasCommitted) return
  const expected = await expectations(call)
  const newSince = call.hasCommitted || call.session.mode.seesAll ? Date.now() - call.session.ledger.actedAt : 0
  await Promise.all(
    watched(call).map((frame) => call.ask(frame, "answer", expected(frame), newSince, call.known.glimpses ?? [])),
  )
}

/** While recording, the page goes on reporting, since a write or its answer may come while a later op only looks. */
export const stopWatching = async (call: Call): Promise<void> => {
  if (call.session.mode.seesAll || !(call.isWatching || call.hasCommitted)) return
  await Promise.all(watched(call).map((frame) => call.ask(frame, "unwatch")))
}
