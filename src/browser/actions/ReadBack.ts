import { type Finder, showFinder } from "../../core/domain/Locator.js"
import type { Wanted } from "../../page/controls/Entries.js"
import type { Call } from "../Call.js"
import { failure } from "../Failures.js"
import type { Aim } from "./Actor.js"
import { letPageAnswer } from "./Guards.js"

export interface Entry extends Pick<Wanted, "text" | "before" | "isSecret" | "pattern"> {
  /** Without evidence, whether the page may take the value out of the control, as a menu of actions does. */
  readonly mayBeTaken?: boolean
}

/** Fails unless the control holds what was entered, once the page has had its say. The op's own `expect` stands for this. */
export const readBack = async (call: Call, { frame }: Aim, target: Finder, entry: Entry): Promise<void> => {
  const { text, before, isSecret, pattern } = entry
  const { session, known } = call
  await letPageAnswer(call)
  call.hasSettled = true
  const wanted = {
    text,
    before,
    isSecret,
    pattern,
    finder: target,
    lasts: known.lasts,
    adds: session.mode.additions(call),
  }
  const holding = frame.isDetached() || call.expect ? undefined : await call.ask(frame, "readBack", wanted)
  if (!holding) return
  const { state, shown, adds, element } = holding
  call.element = element
  call.learn({ adds: isSecret ? undefined : adds, isTaken: state === "empty" || undefined })
  if (known.lasts) session.entered.frames.add(frame)
  if (state === "same" || state === "gone") return
  if (state === "empty" && session.mode.mayTake(call, entry)) return
  const holds =
    state === "empty" || (pattern && !shown)
      ? "nothing"
      : holding.isHidden
        ? "something else"
        : session.quote(shown, 200)
  throw failure(
    "value_rejected",
    `${showFinder(target)} holds ${holds} after ${isSecret ? "the secret" : session.quote(text, 200)} was entered.`,
    "The page has changed the value, or did not take it. If that is as it should be, name what then shows with expect.",
  )
}

/** Before a commit: the controls that kept their values until here while recording must still hold them. */
export const checkEntries = async (call: Call): Promise<void> => {
  const { session } = call
  for (const frame of session.entered.frames) {
    const lost = frame.isDetached() ? undefined : await call.ask(frame, "lostEntry")
    if (!lost) continue
    const holds =
      lost.state === "empty" ? "is empty" : `holds ${lost.isHidden ? "something else" : session.quote(lost.shown, 200)}`
    throw failure(
      "value_rejected",
      `the field ${session.quote(lost.field)} now ${holds}, and not what was entered. Nothing was sent.`,
      "The page has changed it since, perhaps because of another value.",
    )
  }
}
