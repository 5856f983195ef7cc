import {
  commits,
  type Field,
  namesIn,
  type OperationOf,
  type RecordedOp,
  traitsOf,
} from "../../../../packages-std/browser/authoring.js"
import { own } from "../../../core/domain/Json.js"
import type { Confirmation, Source } from "../../../core/domain/Proof.js"
import type { Target } from "../../../core/domain/Target.js"
import { array, block, call, literal, member, object } from "./Code.js"
import { fromTarget, locatorOf, namesOption } from "./Locators.js"
import type { Strings } from "./Strings.js"

/* Each op as a statement or two. */

export type Lines = ReadonlyArray<string>
export type Read = RecordedOp & OperationOf<"extract">
type Plain = Exclude<RecordedOp, { readonly op: "branch" | "forEach" }>
type Action = Exclude<Plain, { readonly op: "extract" | "print" | "waitFor" | "dismiss" | "failIf" | `set${string}` }>

export interface Setting {
  readonly strings: Strings
  /** The ops before this one that were surely done, and whose values it sees. */
  readonly earlier: ReadonlyArray<RecordedOp>
  /** The active page is a pop-up, which this op may make close itself. */
  readonly mayClose: boolean
}

export const later = (target: Target, { strings }: Setting): string => fromTarget(target, { strings, root: "page" })

const allowOf = ({ allowStatus }: RecordedOp): string | undefined =>
  allowStatus === undefined ? undefined : array([allowStatus].flat())

const refuse = (strings: Strings, reason: string): never =>
  strings.refuse(reason, "Give the op an expect that shows once the page has its answer, and record the ops again.")

/* Reads */

const readOf = (
  { attribute, pattern, type, locale, optional, all }: Field,
  locator: string,
  { strings }: Setting,
): string =>
  `await ${call(
    all ? "readAll" : "read",
    locator,
    object({
      attribute: attribute && strings.text(attribute),
      pattern: pattern && strings.pattern(pattern),
      type: type && literal(type),
      locale: locale && literal(locale),
      optional: optional || undefined,
    }),
  )}`

/** How a list is read. A list with `do` is told how to read its key alone. */
export const listOptions = (op: Read, setting: Setting): Parameters<typeof object>[0] => {
  const { next, empty, limit, key, locale, recorded } = op
  const { fields = {} } = traitsOf(op).list ?? {}
  const needed = Object.entries(fields).flatMap(([name, { all, optional }]) => (all && !optional ? literal(name) : []))
  const { end, total } = recorded?.proof ?? {}
  const cells = Object.entries(fields).map(([name, field]) => {
    // A field that counts cells keeps to the header that it had.
    const target = own(recorded?.proof?.fields, name)?.target ?? field.target
    const cell = target ? fromTarget(target, { strings: setting.strings, root: "element" }) : "element"
    return [name, readOf({ locale, ...field }, cell, setting)]
  })
  const allowing = object({ allow: allowOf(op) })
  const keyCell = op.do && cells.find(([name]) => name === key)?.[1]
  return {
    fields: `async (element) => (${object(Object.fromEntries(cells)) ?? "{}"})`,
    next: next === "scroll" ? call("scrollOn", allowing) : next && call("clickOn", later(next, setting), allowing),
    empty: empty && later(empty, setting),
    limit,
    key: key && literal(key),
    end: end && literal(end),
    total: total && literal(total),
    keyOf: keyCell && `async (element) => ${keyCell}`,
    needed: needed.length > 0 ? array(needed) : undefined,
  }
}

const listOf = (op: Read, rows: string, setting: Setting): string => {
  const { needed, ...options } = listOptions(op, setting)
  const list = `await ${call("readList", rows, object(options))}`
  if (op.all) return call("valuesOf", list)
  return needed ? call("withMatches", list, `${needed}`) : list
}

/** The waits for the work that brought a value while it was recorded. */
export const waitsFor = (op: RecordedOp, it: string, { strings }: Setting): Lines => {
  const { sources = [], pace } = op.recorded?.proof ?? {}
  const isBy = (...kinds: ReadonlyArray<Source["by"]>): boolean => sources.some(({ by }) => kinds.includes(by))
  if (isBy("channel") && !op.expect) refuse(strings, "its value comes from a socket, a worker or an open stream")
  const replies = sources.flatMap(({ by, at, isAnswer }) =>
    at?.includes("/") && (by === "request" || by === "stream")
      ? `await ${call("waitForSource", it, literal(at), object({ anew: isAnswer }))}`
      : [],
  )
  const comesToRest = pace === "gradual" || (pace === undefined && isBy("timer", "poll", "animation"))
  return [...new Set(replies), ...(comesToRest ? [`await waitForRest(${it})`] : [])]
}

/* Actions */

const addressOf = (url: string, strings: Strings): string =>
  /^\w+:\/\/[^/?#]*@/.test(url) ? `await ${call("takePassword", "page", strings.url(url))}` : strings.url(url)

/** The expression that does an action to the element `it`. */
const actionOf = (op: Action, it: string, { strings }: Setting): string => {
  if (op.recorded?.proof?.control)
    refuse(strings, "its control is one that the page builds itself, such as a combobox or a calendar")
  switch (op.op) {
    case "navigate":
      return call("page.goto", addressOf(op.url, strings), '{ waitUntil: "commit" }')
    case "fill": {
      // Key by key, since the field may be a row of boxes.
      if (op.totp) return call("typeInto", it, `await oneTimeCode(${strings.text(op.totp)})`)
      const { tag, role = "" } = op.recorded?.target?.evidence ?? {}
      const value = strings.text(op.value ?? "")
      if (/^(checkbox|radio|switch)$/.test(role)) return call("setChecked", it, call("isYes", value))
      return call(tag === "select" ? `${it}.selectOption` : `${it}.fill`, value)
    }
    case "type":
      if (op.after ?? op.before) refuse(strings, "it types in the middle of a text")
      return call("typeInto", it, strings.text(op.value))
    case "press":
      return call(op.target ? `${it}.press` : "page.keyboard.press", strings.text(op.key))
    case "click": {
      const { button, count, modifiers } = op
      const options = {
        button: button && literal(button),
        clickCount: count,
        modifiers: modifiers && array(modifiers.map(literal)),
      }
      return call(`${it}.click`, object(options))
    }
    case "check":
      return call("setChecked", it, strings.condition(op.checked ?? true, true))
    case "select":
      return call(`${it}.selectOption`, strings.list(op.value))
    case "hover":
      return `${it}.hover()`
    case "scroll":
      return op.target
        ? `${it}.scrollIntoViewIfNeeded()`
        : "page.evaluate(() => scrollTo(0, document.body.scrollHeight))"
    case "drag":
      return `${it}.dragTo(${locatorOf(op.to, op.recorded?.to, { strings, root: "page", isNow: true })}, { steps: 10 })`
    case "upload":
      return call("upload", it, strings.list(op.files))
    case "download": {
      const folder = op.to && strings.text(op.to)
      return op.url ? call("downloadFrom", "page", addressOf(op.url, strings), folder) : call("download", it, folder)
    }
    case "close":
      return "closePage(page)"
  }
}

const deferred = (expression: string): string => `${expression.includes("await ") ? "async " : ""}() => ${expression}`

const isMessage = (write: string): boolean => write.startsWith("SEND ")

/** The inputs, the round's values, and what else the ops have entered. A site's answer may repeat them. */
const enteredBy = (ops: ReadonlyArray<RecordedOp>, strings: Strings): string => {
  const values = ops.flatMap((op) => ("value" in op && "target" in op && !op.optional ? (op.value ?? []) : []))
  const others = values.filter((value) => !/^(\$\{\{\s*(input|item|row)[\w.-]*\s*\}\})?$/.test(value))
  const ofRound = (["item", "row"] as const).filter((name) => strings.scope[name])
  return array(["input", ...ofRound, ...new Set(others.map((value) => strings.list(value)))])
}

const confirmationOf = (op: Action, setting: Setting): string | undefined => {
  const recorded: Partial<Confirmation> = op.recorded?.proof?.confirmation ?? {}
  const { writes = [], shows = [], at, noise = [], stays, isQuiet, closes, namesEntry, removes } = recorded
  if (writes.some(isMessage) && shows.length === 0 && !op.expect)
    refuse(setting.strings, "it commits through a socket, and no text on the page confirms that")
  const list = (texts: Lines): string | undefined => (texts.length > 0 ? array(texts.map(literal)) : undefined)
  const signs = { shows: list(shows), at: at && literal(at), noise: list(noise) }
  const answer = op.expect ? undefined : object({ ...signs, stays, isQuiet, closes, namesEntry, removes })
  return object({
    writes: list(writes.filter((write) => !isMessage(write))),
    expect: op.expect && later(op.expect, setting),
    answer,
    entered: answer && enteredBy([...setting.earlier, op], setting.strings),
    allow: allowOf(op),
  })
}

export const expectation = ({ expect }: RecordedOp, setting: Setting): Lines =>
  expect ? [`await ${later(expect, setting)}.first().waitFor()`] : []

const actionLines = (op: Action, it: string, setting: Setting): Lines => {
  const { dialog, recorded, optional } = op
  const file = recorded?.proof?.file
  const plain = actionOf(op, it, setting)
  const action = recorded?.opensPage ? call("popup", "page", deferred(plain)) : plain
  const result =
    "as" in op ? `${member("output", op.as)} = ` : recorded?.opensPage || op.op === "close" ? "page = " : ""
  const answer = typeof dialog === "object" ? setting.strings.text(dialog.text) : `${dialog === "accept"}`
  // A value that answered the action before one of these still counts as new.
  const isAside = (optional || op.op === "hover" || op.op === "scroll") && !dialog
  const done = commits(op)
    ? [`${result}await ${call("commit", "page", deferred(action), confirmationOf(op, setting))}`]
    : [
        `${result}await ${action}`,
        ...expectation(op, setting),
        `await ${call(isAside ? "idle" : "settle", "page", object({ allow: allowOf(op) }))}`,
      ]
  const mayLeave = op.op === "click" || op.op === "press"
  return [
    ...(dialog ? [`dialogs.answer = ${answer}`] : []),
    ...done,
    ...("as" in op ? [`await ${call("checkFile", member("output", op.as), file && literal(file))}`] : []),
    ...(mayLeave && !recorded ? ["page = newestPage(page)"] : []),
    ...(mayLeave && recorded && setting.mayClose ? ["if (page.isClosed()) page = await closePage(page)"] : []),
  ]
}

/* All ops */

const waitOf = ({ target, state, url = "" }: OperationOf<"waitFor">, it: string, { strings }: Setting): string => {
  if (!target) return call("page.waitForURL", call("urlLike", strings.url(url)), '{ waitUntil: "commit" }')
  const [shown, gone] = namesOption(target) ? ['"attached"', '"detached"'] : [undefined, '"hidden"']
  return call(`${it}.first().waitFor`, object({ state: state === "hidden" ? gone : shown }))
}

const linesOf = (op: Plain, it: string, setting: Setting): Lines => {
  const { strings } = setting
  const expected = expectation(op, setting)
  switch (op.op) {
    case "extract":
      return [
        ...expected,
        `${member("output", op.as)} = ${op.each || op.all ? listOf(op, it, setting) : readOf(op, it, setting)}`,
      ]
    case "print":
      return [
        ...expected,
        ...waitsFor(op, 'page.locator("body")', setting),
        `${member("output", op.as)} = await ${call("printPage", "page", literal(op.as), op.to && strings.text(op.to))}`,
      ]
    case "waitFor":
      return [`await ${waitOf(op, it, setting)}`, ...expected, "await idle(page)"]
    case "dismiss":
      return [`await dismiss(${it})`, ...expected]
    case "failIf":
      return [`failIf(${it})`, ...expected, "await idle(page)"]
    case "setCookie": {
      const url = `new URL(${strings.url(op.url)}).origin`
      const cookie = object({ name: strings.text(op.name), value: strings.text(op.value), url })
      return [`await page.context().addCookies([${cookie}])`, ...expected]
    }
    case "setHeader":
    case "setStorage":
      return [
        `await ${call(op.op, "page", strings.url(op.url), strings.text(op.name), strings.text(op.value))}`,
        ...expected,
      ]
    default:
      return actionLines(op, it, setting)
  }
}

/** The names of the outputs that an op, or several, put to use. */
export const outputsUsedBy = (ops: RecordedOp | ReadonlyArray<RecordedOp>): ReadonlyArray<string> =>
  namesIn(ops).flatMap((placeholder) => /^output\.([^.]+)/.exec(placeholder)?.[1] ?? [])

/** What an op does, apart from its `when` and from the ops inside it. */
export const statementsOf = (op: Plain, setting: Setting, linesFor = linesOf): Lines => {
  const { strings } = setting
  const { points, awaits, list, target = list?.each } = traitsOf(op)
  const isCondition = !points && !list
  // Sites hide the real file input, and the real checkbox behind its label.
  const hidden = op.op === "upload" || op.op === "check" || undefined
  const it = target && locatorOf(target, op.recorded?.target, { strings, root: "page", hidden, isNow: !isCondition })
  const waits = op.op === "extract" && it ? waitsFor(op, it, setting) : []
  const lines = linesFor(op, it ?? "", setting)
  if (!op.optional) return [...waits, ...lines]

  const mayLack = it && (!isCondition || awaits)
  const awaited = op.op === "extract" && op.empty ? `${it}.or(${later(op.empty, setting)})` : it
  const conditions = [
    ...strings.mayLack.map((value) => `${value} != null`),
    ...(mayLack ? [`(await ${call("appears", awaited, op.timeout?.toString())})`] : []),
  ]
  const condition = conditions.join(" && ").replace(/^\((await appears.*)\)$/s, "$1")
  return condition ? [`if (${condition}) ${block(...waits, ...lines)}`] : lines
}
