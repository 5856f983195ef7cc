import { own } from "../../core/domain/Json.js"
import { PASSWORD_NAME } from "../../core/domain/Tokens.js"
import { chainsOf, isSameElement, ownSelectors, type RecorderStep } from "./RecorderFormat.js"

/* The Recorder notes each keystroke's doings, passwords and all. This leaves one change for each field. */

const OTHER_SECRET = /(?<![a-z])(secret|token|t?otp|cv[vc]|api.?key)(?![a-z])/i

const MODIFIER = /^(Alt|Control|Meta|Shift)(Left|Right)?$/
const EDITING = /^(.|Space|Backspace|Delete|Home|End|Arrow(Left|Right)|CapsLock|AltGraph|Dead|Process|Unidentified)$/u

/** A Mac's Command key does what Control does elsewhere, and a Run may be on either. */
const HELD_AS = { Alt: "Alt", Control: "ControlOrMeta", Meta: "ControlOrMeta", Shift: "Shift" } as const

export const modifierOf = (key: string): (typeof HELD_AS)[keyof typeof HELD_AS] | undefined =>
  own(HELD_AS, MODIFIER.exec(key)?.[1] ?? "")

export type Control = "select" | "box" | "file" | "other"

const lastOf = (selector: string): string =>
  selector.startsWith("aria/") ? selector : (selector.match(/(?:\[[^\]]*\]|\([^)]*\)|[^\s>/])+/g)?.at(-1) ?? "")

/** What kind of control a step's selectors and value give away. */
export const controlOf = (step: RecorderStep): Control => {
  const says = (pattern: RegExp): boolean => ownSelectors(step).some((selector) => pattern.test(lastOf(selector)))
  if (/^C:\\fakepath\\/.test(step.value ?? "")) return "file"
  if (says(/^select(?![\w-])/)) return "select"
  return says(/\[@?(role|type)=["']?(checkbox|radio|switch)/) ? "box" : "other"
}

/** `password` or `secret`, where the field's name, id or type says that it takes one. */
const secretKindOf = (step: RecorderStep): string | undefined => {
  if (controlOf(step) !== "other") return undefined
  const words = ownSelectors(step).map((selector) => lastOf(selector).replace(/([a-z])([A-Z])/g, "$1 $2"))
  if (words.some((text) => PASSWORD_NAME.test(text))) return "password"
  return words.some((text) => OTHER_SECRET.test(text)) ? "secret" : undefined
}

/** A test account's name may be its password too, and is still no secret. */
export const isUserName = (step: RecorderStep): boolean =>
  !secretKindOf(step) && ownSelectors(step).some((selector) => /user|e-?mail/i.test(lastOf(selector)))

const isKeystroke = ({ type, key = "" }: RecorderStep): boolean => /^key(Down|Up)$/.test(type) && EDITING.test(key)
const isNoise = (step: RecorderStep): boolean =>
  isKeystroke(step) || step.type === "keyUp" || MODIFIER.test(step.key ?? "")

/** Leaves out the keys and the earlier values that a field's last value makes needless. */
export const withoutKeystrokes = (steps: ReadonlyArray<RecorderStep>): ReadonlyArray<RecorderStep> => {
  const kept: Array<RecorderStep> = []
  for (const step of steps) {
    const start = kept.findLastIndex((earlier) => !isNoise(earlier))
    const before = kept[start]
    if (isKeystroke(step) && before?.type === "change" && secretKindOf(before)) continue
    if (step.type === "change" && (isSameElement(before, step) || secretKindOf(step))) {
      const since = kept.splice(start + 1).filter((earlier) => !isKeystroke(earlier))
      if (before?.type === "change" && isSameElement(before, step) && controlOf(step) === "other") kept.pop()
      kept.push(...since)
    }
    kept.push(step)
  }
  return kept
}

/** The input's name for each value that was typed into a secret field. */
export const secretsIn = (steps: ReadonlyArray<RecorderStep>): ReadonlyMap<string, string> => {
  const names = new Map<string, string>()
  for (const step of steps) {
    const kind = step.type === "change" ? secretKindOf(step) : undefined
    if (kind === undefined || !step.value || step.value === "on" || names.has(step.value)) continue
    const count = [...names.values()].filter((name) => name.startsWith(kind)).length
    names.set(step.value, count === 0 ? kind : `${kind}${count + 1}`)
  }
  return names
}

/** Below this length, a secret's letters turn up in other words by chance. */
export const TELLING_LENGTH = 6

/** The Recorder also knows a field by the text in it. That will not be there next time, and may be a secret. */
export const withoutTypedText = (step: RecorderStep, secrets: ReadonlyArray<string>): RecorderStep => {
  const isTyped = (part: string): boolean => {
    const text = /^text\/(.+)/s.exec(part)?.[1]
    if (secrets.some((secret) => secret.length >= TELLING_LENGTH && text?.includes(secret))) return true
    if (text === undefined || ownSelectors(step).length === 0) return false
    return step.type === "change" || secrets.some((secret) => secret.includes(text))
  }
  return step.selectors ? { ...step, selectors: chainsOf(step).filter((chain) => !chain.some(isTyped)) } : step
}
