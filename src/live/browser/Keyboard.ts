import type { ActionOf } from "../../capability/Browser.js"
import { showFinder } from "../../domain/Locator.js"
import * as Secret from "../../domain/Secret.js"
import type { Aim, Deed } from "./Deed.js"
import { failure } from "./Failures.js"
import { prepare } from "./Guards.js"
import { check } from "./Pointer.js"
import { select } from "./Select.js"
import { nextTurn } from "./Settle.js"
import { noteEntry } from "./snapshot/Entries.js"
import type { CodeRequest } from "./Totp.js"

/** What each key that is typed adds to the timeout. */
const KEY_MS = 50

const codeFor = async ({ op, means }: Deed, request: CodeRequest): Promise<string> => {
  const code = await means.codeFor(request)
  op.session.scrubber.addCode(request.name, code)
  return code
}

const textFor = async (
  deed: Deed,
  { origin, room, frame }: Aim,
  { op, target, value, totp }: ActionOf<"fill" | "type">,
): Promise<string> => {
  const revealed = deed.revealTo(origin, value)
  await deed.op.bounded(noteEntry(frame, Secret.namesIn(value).length > 0))
  const text = totp ? await codeFor(deed, { name: Secret.namesIn(value)[0] ?? "", seed: revealed, origin }) : revealed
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
  await deed.begin()
  const { op } = deed
  if (text !== "" && (await op.ask(aim.frame, "selectText", "target")))
    return op.bounded(op.session.page.keyboard.insertText(text))
  // Playwright would type wherever the focus has gone.
  const focused = await deed.focus(target)
  deed.allow(focused.origin, value)
  await focused.locator.fill(text, { timeout: op.remaining })
}

/** A mask or a list of suggestions sets itself up on focus, and would lose the keys that came sooner. */
export const type = async (deed: Deed, action: ActionOf<"fill" | "type">): Promise<void> => {
  const { op } = deed
  await deed.focus(action.target)
  await nextTurn(op)
  const aim = await deed.focus(action.target)
  const text = await textFor(deed, aim, action)
  await op.ask(aim.frame, "placeCaret", "target")
  const before = await op.ask(aim.frame, "lineIn", "target")
  await deed.begin()
  await op.bounded(op.session.page.keyboard.type(text), text.length * KEY_MS)
  op.restart()
  // An empty field may pass its keys on, and a line break may send and reset one.
  if (!before || !/^.*[\p{L}\p{N}].*$/u.test(text)) return
  await nextTurn(op)
  if (aim.frame.isDetached() || (await op.ask(aim.frame, "lineIn", "target")) !== before) return
  const hint = "If it is full already, or has a mask, use fill."
  throw failure("value_rejected", `${showFinder(action.target)} took none of the keys.`, hint)
}

export const press = async (deed: Deed, { key, target }: ActionOf<"press">): Promise<void> => {
  const { op } = deed
  if (target) await deed.focus(target)
  else await prepare(op)
  await deed.begin()
  await op.bounded(op.session.page.keyboard.press(key))
}
