import {
  hasPlaceholder,
  type Operation,
  type OperationOf,
  xpathString,
} from "../../../packages-std/browser/authoring.js"
import { own } from "../../core/domain/Json.js"
import type { Target } from "../../core/domain/Target.js"
import { collapse, quote } from "../../core/domain/Text.js"
import { isSameElement, type RecorderStep } from "./RecorderFormat.js"
import { targetOf } from "./Selectors.js"
import { controlOf, isUserName, TELLING_LENGTH } from "./Typing.js"

type Ops = ReadonlyArray<Operation>

/** What a step's ops depend on besides the step. */
export interface Scene {
  readonly frame: Target | undefined
  readonly around: readonly [before: RecorderStep | undefined, after: RecorderStep | undefined]
  /** From a typed value to its input. */
  readonly secrets: ReadonlyMap<string, string>
  readonly held: NonNullable<OperationOf<"click">["modifiers"]>
  /** Gives no ops. */
  readonly warn: (message: string, hint?: string) => Ops
}

const placeholder = (name: string): string => `\${{ input.${name} }}`

const navigate = ({ url = "" }: RecorderStep, { secrets, warn }: Scene): Ops => {
  if (!/^https?:\/\//i.test(url)) return warn("it is left out, since only http and https are opened.")
  const hidden = url.replaceAll("${{", "$%7B%7B").replace(/(?<=[=:/])[^=:/&#?@]+/g, (part) => {
    const name = secrets.get(new URLSearchParams(`v=${part}`).get("v") ?? part)
    return name !== undefined && part.length >= TELLING_LENGTH && part !== new URL(url).hostname
      ? placeholder(name)
      : part
  })
  return [{ op: "navigate", url: hidden }]
}

/** A press that lasts this long was meant to be long. */
const LONG_PRESS_MS = 1000

const click = (step: RecorderStep, target: Target, { around, held, warn }: Scene): Ops => {
  const { type, button = "primary", duration = 0 } = step
  if (button === "back" || button === "forward") return warn(`it is left out, since ops have no ${button} button.`)
  // These clicks only open the browser's own list or file chooser.
  const opensChooser = (other: RecorderStep | undefined): boolean =>
    other?.type === "change" && isSameElement(other, step) && /select|file/.test(controlOf(other))
  if (around.some(opensChooser)) return []
  if (duration >= LONG_PRESS_MS) warn("the button is clicked, not held down.")
  return [
    {
      op: "click",
      target,
      button: ({ primary: undefined, auxiliary: "middle", secondary: "right" } as const)[button],
      count: type === "doubleClick" ? 2 : undefined,
      modifiers: held.length > 0 ? held : undefined,
    },
  ]
}

const change = (step: RecorderStep, target: Target, { around: [before], secrets, warn }: Scene): Ops => {
  const { value = "" } = step
  const control = controlOf(step)
  const secret = secrets.get(value)
  if (secret !== undefined && control === "other" && !isUserName(step))
    return [{ op: "fill", target, value: placeholder(secret) }]
  // A box's value is "on" whether it is checked or not, and the click before has done the work.
  if ((control === "box" || value === "on") && before?.type === "click" && isSameElement(before, step)) return []
  if (control === "box") return [{ op: "check", target, checked: /^(false|off|)$/.test(value) ? false : undefined }]
  if (control === "other") {
    // Ops have no escape for "${{", so it is entered in two parts.
    const parts = value.split(/(?<=\$)(?=\{\{)/)
    return parts.map((part, index) => ({ op: index === 0 ? "fill" : "type", target, value: part }))
  }
  if (hasPlaceholder(value)) return warn("it is left out, since ops cannot hold its value.", "Make the value an input.")
  if (control === "select") return [{ op: "select", target, value }]
  const files = value.replace(/.*\\/, "")
  warn("the Recorder keeps only the name of an uploaded file.", `Put ${quote(files)} in the workspace.`)
  return [{ op: "upload", target, files }]
}

const KEYS: Readonly<Record<string, string>> = { " ": "Space", "\r": "Enter", "\n": "Enter" }

const press = ({ key = "" }: RecorderStep, { held, warn }: Scene): Ops => {
  if (/^(Dead|Process|Unidentified|CapsLock|AltGraph)$/.test(key)) return []
  if (/[^\r\n -~]/.test(key)) return warn("it is left out, since a US keyboard has no such key.", "Use a type op.")
  return [{ op: "press", key: [...held, own(KEYS, key) ?? key].join("+") }]
}

const waitFor = (step: RecorderStep, whole: Target, { warn }: Scene): Ops => {
  const { operator = ">=", count = 1, visible = true, attributes = {}, properties = {} } = step
  const textKey = Object.keys(properties).find((key) => key === "innerText" || key === "textContent")
  const { [textKey ?? ""]: text, ...others } = properties
  const tests = Object.entries(attributes).map(
    ([name, value]) => `[@*[name()=${xpathString(name)}]=${xpathString(value)}]`,
  )
  const narrowed: Target = {
    ...whole,
    hasText: (typeof text === "string" && collapse(text)) || undefined,
    has: tests.length > 0 ? { xpath: `self::*${tests.join("")}` } : undefined,
  }
  const target = hasPlaceholder(narrowed) ? whole : narrowed
  if (Object.keys(others).length > 0 || target === whole) warn("it waits for the element, but not for its properties.")
  const atLeast = (least: number): Ops =>
    least > 0 ? [{ op: "waitFor", target: { ...target, nth: least - 1 || undefined } }] : []
  const atMost = (most: number): Ops => [
    { op: "waitFor", target: { ...target, nth: most || undefined }, state: "hidden" },
  ]
  if (visible) return [...(operator === "<=" ? [] : atLeast(count)), ...(operator === ">=" ? [] : atMost(count))]
  // `visible: false` turns the whole condition round.
  if (operator === "<=" || count === 0) return atLeast(count + 1)
  if (operator === "==") warn(`it waits for fewer than ${count}, and not for more.`)
  return atMost(count - 1)
}

const scroll = (_: RecorderStep, target: Target, { warn }: Scene): Ops => {
  warn("it brings the element into view, and does not scroll inside it.")
  return [{ op: "scroll", target }]
}

const ON_ELEMENT: Readonly<Record<string, (step: RecorderStep, target: Target, scene: Scene) => Ops>> = {
  click,
  doubleClick: click,
  hover: (_, target) => [{ op: "hover", target }],
  change,
  scroll,
  waitForElement: waitFor,
}

const LEFT_OUT: Readonly<Record<string, readonly [reason: string, hint?: string]>> = {
  waitForExpression: ["ops run no script", "Waiting is automatic; if that is not enough, add a waitFor."],
  emulateNetworkConditions: ["ops do not slow the network"],
  customStep: ["only an extension knows what it does"],
}

/** The ops that do what a step does, or as much of it as they can. */
export const opsOf = (step: RecorderStep, scene: Scene): Ops => {
  const { type } = step
  const { warn } = scene
  if (type === "navigate") return navigate(step, scene)
  if (type === "keyDown") return press(step, scene)
  if (type === "close") return [{ op: "close" }]
  if (type === "scroll" && !step.selectors) {
    if (!step.y || step.frame?.length) return warn("it is left out, since each op scrolls to its element.")
    warn("it scrolls to the end of the page, not to a position.")
    return [{ op: "scroll" }]
  }
  const translate = own(ON_ELEMENT, type)
  const [reason, hint] = own(LEFT_OUT, type) ?? ["this kind of step is unknown"]
  if (!translate) return warn(`it is left out, since ${reason}.`, hint)
  const target = targetOf(step, scene.frame)
  if (!target) return warn("it is left out, since none of its selectors can be a target.", "Add its op by hand.")
  return translate(step, target, scene)
}
