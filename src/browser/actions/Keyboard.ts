import type { ActionOf } from "../../core/capability/Browser.js"
import { showFinder } from "../../core/domain/Locator.js"
import * as Secret from "../../core/domain/Secret.js"
import { failure } from "../Failures.js"
import type { CodeRequest } from "../logins/Totp.js"
import { nextTurn } from "../outcome/Settle.js"
import { noteEntry } from "../snapshot/Entries.js"
import type { Aim, Deed } from "./Deed.js"
import { prepare } from "./Guards.js"
import { check } from "./Pointer.js"
import { readBack } from "./ReadBack.js"
import { select } from "./Select.js"

/** What each key that is typed adds to the timeout. */
const KEY_MS = 50

/** What a mask shows where it has yet to be filled in: `(555) ___-____`, `dd/mm/yyyy`. */
const MASK_BLANKS = /[^\p{L}\p{N}]*_[^\p{L}\p{N}]*_[^\p{L}\p{N}]*$|^(?:[dmyhs]{2,4}[^\p{L}\p{N}])+[dmyhs]{2,4}$/iu
const ENDS_A_TAG = /[,; \n]$/

const codeFor = async ({ op, means }: Deed, request: CodeRequest): Promise<string> => {
  const code = await means.codeFor(request)
  op.session.scrubber.addCode(request.name, code)
  return code
}

const textFor = async (deed: Deed, aim: Aim, action: ActionOf<"fill" | "type">): Promise<string> => {
  const { origin, room, frame } = aim
  const { op, target, value, totp } = action
  const { session } = deed.op
  session.mode.beforeEntry?.(deed.op, aim, action)
  const revealed = deed.revealTo(origin, value)
  await deed.op.bounded(noteEntry(frame, Secret.namesIn(value).length > 0))
  const text = totp ? await codeFor(deed, { name: Secret.namesIn(value)[0] ?? "", seed: revealed, origin }) : revealed
  session.entered.note(value)
  // Typing goes on into the next of a row of one-character boxes.
  if (room === undefined || text.length <= room || (op === "type" && room === 1)) return text
  throw failure(
    "value_rejected",
    `${showFinder(target)} has room for ${room} characters, and would have cut the value short.`,
    room === 1 ? "For a row of boxes, use type on the first." : undefined,
  )
}

export const fill = async (deed: Deed, action: ActionOf<"fill" | "type">): Promise<void> => {
  const { target, value } = action
  const aim = await deed.aimKeys(target)
  // Chrome's Recorder does not say whether a value was typed or chosen.
  if (aim.options && typeof value === "string") return select(deed, { op: "select", target, values: [value] })
  if (aim.checked !== undefined && /^(true|false|on)$/.test(`${value}`))
    return check(deed, { op: "check", target, checked: value !== "false" })
  if (action.totp && aim.room === 1) return type(deed, { ...action, op: "type" })
  const text = await textFor(deed, aim, action)
  const { op } = deed
  const before = aim.held
  await deed.begin()
  if (text !== "" && (await op.ask(aim.frame, "selectText", "target")))
    await op.bounded(op.session.page.keyboard.insertText(text))
  else {
    // Playwright would type wherever the focus has gone.
    const focused = await deed.focus(target)
    deed.allow(focused.origin, value)
    await focused.locator.fill(text, { timeout: op.remaining })
  }
  await readBack(op, aim, target, {
    text,
    before,
    isSecret: typeof value !== "string",
    mayBeTaken: ENDS_A_TAG.test(text),
  })
}

/** A mask or a list of suggestions sets itself up on focus, and would lose the keys that came sooner. */
export const type = async (deed: Deed, action: ActionOf<"fill" | "type">): Promise<void> => {
  const { op } = deed
  const { target, value } = action
  const { isDateField } = await deed.focus(target)
  // Keys would go into its sections in the order of the browser's language.
  if (isDateField && /^\d{4}-|^\d\d:\d\d(:\d\d)?$/.test(`${value}`)) return fill(deed, action)
  await nextTurn(op)
  const aim = await deed.focus(target)
  const text = await textFor(deed, aim, action)
  await op.ask(aim.frame, "placeCaret", "target")
  const held = isDateField ? "" : ((await op.ask(aim.frame, "held", "target")) ?? "")
  await deed.begin()
  await op.bounded(op.session.page.keyboard.type(text), text.length * KEY_MS)
  op.restart()
  // A line break sends a field of one line, and what it then holds is the page's affair.
  if (text.includes("\n") && aim.isLine) return
  const before = held.replace(MASK_BLANKS, "")
  const isSecret = typeof value !== "string" || op.session.scrubber.text(before) !== before
  // An empty field may pass its keys on to another.
  await readBack(op, aim, target, {
    text: before + text,
    before,
    isSecret,
    mayBeTaken: held === "" || ENDS_A_TAG.test(text),
  })
}

export const press = async (deed: Deed, { key, target }: ActionOf<"press">): Promise<void> => {
  const { op } = deed
  if (target) await deed.focus(target)
  else await prepare(op)
  await deed.begin()
  await op.bounded(op.session.page.keyboard.press(key))
}
