import type { ActionOf } from "../../capability/Browser.js"
import { Diagnostic } from "../../domain/Diagnostic.js"
import { showFinder } from "../../domain/Locator.js"
import * as Secret from "../../domain/Secret.js"
import type { Aim, Deed } from "./Deed.js"
import { failure } from "./Failures.js"
import { prepare } from "./Guards.js"
import { nextTurn } from "./Settle.js"
import { oneTimeCode } from "./Totp.js"

const textFor = async (deed: Deed, { origin }: Aim, { value, totp }: ActionOf<"fill" | "type">): Promise<string> => {
  const text = deed.revealTo(origin, value)
  if (!totp) return text
  const [name = ""] = Secret.namesIn(value)
  const code = await oneTimeCode(text).catch(() => {
    throw new Diagnostic({
      code: "secret.invalid",
      message: `the secret "${name}" is no TOTP seed.`,
      hint: "It must be base32, or an otpauth:// address.",
    })
  })
  deed.op.session.scrubber.addCode(name, code)
  return code
}

export const fill = async (deed: Deed, action: ActionOf<"fill" | "type">): Promise<void> => {
  const aim = await deed.aimKeys(action.target)
  const text = await textFor(deed, aim, action)
  if (text.length > (aim.maxLength ?? Number.POSITIVE_INFINITY)) {
    throw failure(
      "value_rejected",
      `${showFinder(action.target)} takes ${aim.maxLength} characters at most, and would have cut the value short.`,
    )
  }
  await deed.begin()
  await aim.locator.fill(text, { timeout: deed.op.remaining })
}

/** A mask or a list of suggestions sets itself up on focus, and would lose the keys that came sooner. */
export const type = async (deed: Deed, action: ActionOf<"fill" | "type">): Promise<void> => {
  const { op } = deed
  await (await deed.aimKeys(action.target)).locator.focus({ timeout: op.remaining })
  await nextTurn(op)
  const aim = await deed.aimKeys(action.target)
  const text = await textFor(deed, aim, action)
  await aim.locator.focus({ timeout: op.remaining })
  await op.ask(aim.frame, "moveCaretToEnd", "target")
  await deed.begin()
  await op.session.page.keyboard.type(text)
  op.restart()
}

export const press = async (deed: Deed, { key, target }: ActionOf<"press">): Promise<void> => {
  const { op } = deed
  if (target) await (await deed.aimKeys(target)).locator.focus({ timeout: op.remaining })
  else await prepare(op)
  await deed.begin()
  await op.session.page.keyboard.press(key)
}
