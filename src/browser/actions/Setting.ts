import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import { type Finder, showFinder } from "../../core/domain/Locator.js"
import type { Refusal } from "../../page/controls/patterns/Pattern.js"
import type { Next } from "../../page/controls/Setting.js"
import type { Call } from "../Call.js"
import { failure, withList } from "../Failures.js"
import { nextTurn } from "../outcome/Settle.js"
import { aimed } from "../PageScript.js"
import type { Actor, Aim } from "./Actor.js"
import { settleWatchfully } from "./Guards.js"
import { readBack } from "./ReadBack.js"

/* Setting a control that the page has built itself. Its pattern says which gestures to make: see page/controls/patterns/. */

const MOST_OPTIONS_SHOWN = 12
/** What each key adds to the timeout. */
export const KEY_MS = 50

export const refusalOf = (
  { session, known }: Call,
  target: Finder,
  refusal: Exclude<Refusal, { readonly why: "plain" }>,
): Diagnostic => {
  if (refusal.why === "unfit")
    return failure(
      "value_rejected",
      `${showFinder(target)} could not be set: ${session.scrubber.text(refusal.reason)}.`,
    )
  const { why, value, options } = refusal
  if (why === "twice")
    return failure("locator_ambiguous", `several options of ${showFinder(target)} are named ${session.quote(value)}.`)
  const labels = options.slice(0, MOST_OPTIONS_SHOWN).map((label) => session.quote(label, 40))
  // `optional` excuses an element that is absent, and never a value.
  return failure(
    known.isOptional ? "value_rejected" : "locator_missing",
    withList(`${showFinder(target)} has no option ${session.quote(value)}.`, "Options", [
      [...labels, ...(options.length > labels.length ? ["…"] : [])].join(", ") || "none",
    ]),
  )
}

const make = async (call: Call, { frame }: Aim, gesture: Exclude<Next, { readonly does: "end" }>): Promise<void> => {
  const { keyboard } = call.session.page
  if (gesture.does === "wait") {
    call.waitsFor(gesture.what)
    return call.pause()
  }
  call.checkAlive()
  call.restart()
  if (gesture.does === "click") return aimed(frame, "part").click({ timeout: call.remaining })
  if (gesture.does === "type") return call.bounded(keyboard.type(gesture.text), gesture.text.length * KEY_MS)
  for (let count = 0; count < (gesture.times ?? 1); count++) await call.bounded(keyboard.press(gesture.key))
}

/** Says whether the element follows a pattern. If it does not, nothing has been entered. */
export const setByPattern = async (
  actor: Actor,
  aim: Aim,
  { op, target }: { readonly op: "fill" | "select"; readonly target: Finder },
  values: ReadonlyArray<string>,
): Promise<boolean> => {
  const { call } = actor
  // While recording, a day in ISO 8601 is reason enough to see whether its field opens a calendar.
  const mayBeDay = call.session.mode.isWatched && /^\d{4}-\d\d-\d\d$/.test(`${values}`)
  const guess = mayBeDay ? "typableCalendar" : call.known.control
  const pattern =
    (aim.hasPattern || guess) && (await call.ask(aim.frame, "beginSetting", op, values, call.timeout, guess))
  if (!pattern) return false
  for (const value of values) call.session.entered.note(value)
  await actor.begin()
  // A choice may lead to another page, which has no more to say.
  for (let next = await call.ask(aim.frame, "nextGesture"); next; next = await call.ask(aim.frame, "nextGesture")) {
    if (next.does === "end") {
      if (next.refusal?.why === "plain") return false
      if (next.refusal) throw refusalOf(call, target, next.refusal)
      break
    }
    await make(call, aim, next)
    await nextTurn(call)
    await settleWatchfully(call)
  }
  call.learn({ control: pattern })
  await readBack(call, aim, target, { text: values.join("\n"), before: "", pattern })
  return true
}
