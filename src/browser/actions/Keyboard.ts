import type { ActionOf } from "../../core/capability/Browser.js"
import { booleanOf } from "../../core/domain/Booleans.js"
import { showFinder } from "../../core/domain/Locator.js"
import * as Secret from "../../core/domain/Secret.js"
import { failure } from "../Failures.js"
import type { CodeRequest } from "../logins/Totp.js"
import { nextTurn } from "../outcome/Settle.js"
import { noteEntry } from "../snapshot/Entries.js"
import type { Actor, Aim } from "./Actor.js"
import { prepare } from "./Guards.js"
import { check } from "./Pointer.js"
import { readBack } from "./ReadBack.js"
import { select } from "./Select.js"
import { KEY_MS, setByPattern } from "./Setting.js"

/** What a mask shows where it has yet to be filled in: `(555) ___-____`, `dd/mm/yyyy`. */
const MASK_BLANKS = /[^\p{L}\p{N}]*_[^\p{L}\p{N}]*_[^\p{L}\p{N}]*$|^(?:[dmyhs]{2,4}[^\p{L}\p{N}])+[dmyhs]{2,4}$/iu
const ENDS_A_TAG = /[,; \n]$/

const codeFor = async ({ call, means }: Actor, request: CodeRequest): Promise<string> => {
  const code = await means.codeFor(request)
  call.session.scrubber.addCode(request.name, code)
  return code
}

const textFor = async (actor: Actor, aim: Aim, action: ActionOf<"fill" | "type">): Promise<string> => {
  const { origin, room, frame } = aim
  const { op, target, value, totp } = action
  const { session } = actor.call
  session.mode.beforeEntry?.(actor.call, aim, action)
  const revealed = actor.revealTo(origin, value)
  await actor.call.bounded(noteEntry(session, frame, Secret.namesIn(value).length > 0))
  const text = totp ? await codeFor(actor, { name: Secret.namesIn(value)[0] ?? "", seed: revealed, origin }) : revealed
  session.entered.note(value)
  // Typing goes on into the next of a row of one-character boxes.
  if (room === undefined || text.length <= room || (op === "type" && room === 1)) return text
  throw failure(
    "value_rejected",
    `${showFinder(target)} has room for ${room} characters, and would have cut the value short.`,
    room === 1 ? "For a row of boxes, use type on the first." : undefined,
  )
}

export const fill = async (actor: Actor, action: ActionOf<"fill" | "type">): Promise<void> => {
  const { target, value } = action
  const aim = await actor.aimKeys(target)
  // Chrome's Recorder does not say whether a value was typed or chosen.
  if (aim.options && typeof value === "string") return select(actor, { op: "select", target, values: [value] })
  if (aim.checked !== undefined && typeof value === "string") {
    const checked = value.trim() !== "" && booleanOf(value)
    if (checked !== undefined) return check(actor, { op: "check", target, checked })
    throw failure(
      "value_rejected",
      `${showFinder(target)} is a box to tick, and ${actor.call.session.quote(value)} is neither yes nor no.`,
      "Write true or false, yes or no, or 1 or 0.",
    )
  }
  if (typeof value === "string" && (await setByPattern(actor, aim, { op: "fill", target }, [value]))) return
  if (action.totp && aim.room === 1) return type(actor, { ...action, op: "type" })
  const text = await textFor(actor, aim, action)
  const { call } = actor
  const before = aim.held
  await actor.begin()
  if (text !== "" && (await call.ask(aim.frame, "selectText")))
    await call.bounded(call.session.page.keyboard.insertText(text))
  else {
    // Playwright would type wherever the focus has gone.
    const focused = await actor.focus(target)
    actor.allow(focused.origin, value)
    await focused.locator.fill(text, { timeout: call.remaining })
  }
  await readBack(call, aim, target, {
    text,
    before,
    isSecret: typeof value !== "string",
    mayBeTaken: ENDS_A_TAG.test(text),
  })
}

const insert = async (
  actor: Actor,
  aim: Aim,
  action: ActionOf<"fill" | "type">,
  text: string,
  anchor: string,
): Promise<void> => {
  const { call } = actor
  const { target, value, after } = action
  const held = ((await call.ask(aim.frame, "held")) ?? "").replaceAll("\u00a0", " ")
  const parts = held.split(anchor)
  if (parts.length !== 2)
    throw failure(
      "value_rejected",
      `${showFinder(target)} holds ${call.session.quote(anchor)} ${parts.length - 1} times, so there is no one place to type.`,
    )
  await call.ask(aim.frame, "placeCaretAt", anchor, after ? "after" : "before")
  // An editor hears of the caret's move a moment later.
  await nextTurn(call)
  await actor.begin()
  await call.bounded(call.session.page.keyboard.type(text), text.length * KEY_MS)
  call.restart()
  const isSecret = typeof value !== "string" || call.session.scrubber.text(held) !== held
  await readBack(call, aim, target, { text: parts.join(after ? anchor + text : text + anchor), before: held, isSecret })
}

/** A mask or a list of suggestions sets itself up on focus, and would lose the keys that came sooner. */
export const type = async (actor: Actor, action: ActionOf<"fill" | "type">): Promise<void> => {
  const { call } = actor
  const { target, value } = action
  const { isDateField } = await actor.focus(target)
  // Keys would go into its sections in the order of the browser's language.
  if (isDateField && /^\d{4}-|^\d\d:\d\d(:\d\d)?$/.test(`${value}`)) return fill(actor, action)
  await nextTurn(call)
  const aim = await actor.focus(target)
  const text = await textFor(actor, aim, action)
  const anchor = action.after ?? action.before
  if (anchor !== undefined) return insert(actor, aim, action, text, anchor)
  await call.ask(aim.frame, "placeCaret")
  const held = isDateField ? "" : ((await call.ask(aim.frame, "held")) ?? "")
  await actor.begin()
  await call.bounded(call.session.page.keyboard.type(text), text.length * KEY_MS)
  call.restart()
  // A line break sends a field of one line, and what it then holds is the page's affair.
  if (text.includes("\n") && aim.isLine) return
  const before = held.replace(MASK_BLANKS, "")
  const isSecret = typeof value !== "string" || call.session.scrubber.text(before) !== before
  // An empty field may pass its keys on to another.
  await readBack(call, aim, target, {
    text: before + text,
    before,
    isSecret,
    mayBeTaken: held === "" || ENDS_A_TAG.test(text),
  })
}

export const press = async (actor: Actor, { key, target }: ActionOf<"press">): Promise<void> => {
  const { call } = actor
  if (target) await actor.focus(target)
  else await prepare(call)
  await actor.begin()
  await call.bounded(call.session.page.keyboard.press(key))
}
