import {
  type Field,
  type OperationOf,
  placeholdersIn,
  type RecordedOp,
  type Recording,
} from "../../../packages-std/browser/authoring.js"
import type { Target } from "../../core/domain/Target.js"
import { call, indent, key, literal, member, object, Strings } from "./Code.js"
import { fromTarget, locatorOf, namesOption } from "./ScriptLocators.js"

/* Each op as statements. */

type Lines = ReadonlyArray<string>

const READERS = { text: undefined, raw: "asRaw", number: "asNumber", money: "asMoney", date: "asDate", url: "asUrl" }

const reading = (locator: string, field: Field, strings: Strings): string =>
  `await ${call(
    "read",
    locator,
    object({
      attribute: field.attribute && strings.text(field.attribute),
      pattern: field.pattern && strings.pattern(field.pattern),
      as: READERS[field.type ?? "text"],
      locale: field.locale && literal(field.locale),
      optional: field.optional || undefined,
    }),
  )}`

const listOf = (op: OperationOf<"extract">, rows: string, strings: Strings): Lines => {
  const { fields = {}, next, empty, limit, locale } = op
  const later = (target: Target): string => fromTarget(target, { strings, root: "page" })
  const cells = Object.entries(fields).map(([name, field]) => {
    const cell = field.target ? fromTarget(field.target, { strings, root: "row" }) : "row"
    return `${key(name)}: ${reading(cell, { locale, ...field }, strings)},`
  })
  const options = {
    rows,
    next: next === "scroll" ? "scrollOn" : next && call("clickOn", later(next)),
    empty: empty && later(empty),
    limit,
    key: op.key && literal(op.key),
  }
  return [
    `${member("output", op.as)} = await readList({`,
    ...indent(Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${value},`))),
    ...indent(["fields: async (row) => ({", ...indent(cells), "}),"]),
    "})",
  ]
}

/** An expression that does an op which reads nothing. `it` is its element. */
const deedOf = (op: Exclude<RecordedOp, { readonly op: "extract" }>, it: string, strings: Strings): string => {
  switch (op.op) {
    case "navigate":
      return call("page.goto", strings.url(op.url), '{ waitUntil: "commit" }')
    case "fill": {
      if (op.totp) return call("fillCode", it, `await oneTimeCode(${strings.text(op.totp)})`)
      const method = op.recorded?.target?.evidence.tag === "select" ? "selectOption" : "fill"
      return call(`${it}.${method}`, strings.text(op.value ?? ""))
    }
    case "type":
      return call("typeInto", it, strings.text(op.value))
    case "press":
      return call(op.target ? `${it}.press` : "page.keyboard.press", strings.text(op.key))
    case "click": {
      const { button, count, modifiers } = op
      const options = {
        button: button && literal(button),
        clickCount: count,
        modifiers: modifiers && strings.list(modifiers),
      }
      return call(`${it}.click`, object(options))
    }
    case "check":
      return call("setChecked", it, `${op.checked ?? true}`)
    case "select":
      return call(`${it}.selectOption`, strings.list(op.value))
    case "hover":
      return `${it}.hover()`
    case "scroll":
      return op.target
        ? `${it}.scrollIntoViewIfNeeded()`
        : "page.evaluate(() => scrollTo(0, document.body.scrollHeight))"
    case "drag":
      return call("drag", it, locatorOf(op.to, op.recorded?.to, { strings, root: "page", isNow: true }))
    case "upload":
      return call("upload", it, strings.list(op.files))
    case "download": {
      const folder = op.to && strings.text(op.to)
      return op.url ? call("downloadFrom", "page", strings.url(op.url), folder) : call("download", it, folder)
    }
    case "waitFor":
      if (op.target && namesOption(op.target))
        return call(`${it}.first().waitFor`, `{ state: "${op.state === "hidden" ? "detached" : "attached"}" }`)
      if (op.target) return call(`${it}.first().waitFor`, op.state === "hidden" ? '{ state: "hidden" }' : undefined)
      return call("page.waitForURL", call("urlLike", strings.url(op.url ?? "")), '{ waitUntil: "commit" }')
    case "dismiss":
    case "failIf":
      return call(op.op, it)
    case "close":
      return "closePage(page)"
    default:
      return call(op.op, "page", strings.url(op.url), strings.text(op.name), strings.text(op.value))
  }
}

interface Setting {
  readonly strings: Strings
  readonly ops: Recording["ops"]
  /** The active page is a pop-up, which this op may make close itself. */
  readonly mayClose: boolean
}

const actionOf = (op: RecordedOp, it: string, { strings, mayClose }: Setting): Lines => {
  if (op.op === "extract")
    return op.each ? listOf(op, it, strings) : [`${member("output", op.as)} = ${reading(it, op, strings)}`]
  const deed = deedOf(op, it, strings)
  const mayOpen = op.op === "click" || op.op === "press"
  if (op.recorded?.opensPage) return [`page = await popup(page, async () => ${deed})`, "await settle(page)"]
  const result = op.op === "download" ? `${member("output", op.as)} = ` : op.op === "close" ? "page = " : ""
  const settle =
    mayOpen && !op.recorded
      ? "page = await newestPage(page)"
      : mayOpen && mayClose
        ? "page = await stillOpen(page)"
        : "await settle(page)"
  return [`${result}await ${deed}`, ...(op.op.startsWith("set") ? [] : [settle])]
}

const statementsOf = (op: RecordedOp, setting: Setting): Lines => {
  const { strings, ops } = setting
  const target = (op.op === "extract" && op.each) || ("target" in op && op.target) || undefined
  const isCondition = op.op === "dismiss" || op.op === "failIf" || op.op === "waitFor"
  // Sites hide the real file input, and the real checkbox behind its label.
  const hidden = op.op === "upload" || op.op === "check" || undefined
  const locator =
    target && locatorOf(target, op.recorded?.target, { strings, root: "page", hidden, isNow: !isCondition })
  const mayLack = op.optional && locator && !/dismiss|failIf/.test(op.op) && !("state" in op && op.state === "hidden")

  const { dialog } = op
  const answer = typeof dialog === "object" ? strings.text(dialog.text) : `${dialog === "accept"}`
  const action = actionOf(op, mayLack ? "element" : (locator ?? ""), setting)
  const answered = dialog ? [`dialogs.answer = ${answer}`, ...action, "dialogs.answer = undefined"] : action
  const expected = op.expect && `await ${fromTarget(op.expect, { strings, root: "page" })}.first().waitFor()`
  const body = expected ? [...answered, expected] : answered

  const used = placeholdersIn(JSON.stringify(op)).map((placeholder) => placeholder.split(".", 2).join("."))
  const needs = ops.flatMap((other) =>
    "as" in other && other.optional && used.includes(`output.${other.as}`) ? other.as : [],
  )
  const guard = (name: string): string =>
    `if (${member("output", name)} === null) throw new Error(${literal(`No ${name} was found.`)})`
  if (!op.optional) return [...needs.map(guard), ...body]

  const empty = op.op === "extract" && op.empty ? `.or(${fromTarget(op.empty, { strings, root: "page" })})` : ""
  const appears = call("appears", `element${empty}`, object({ timeout: op.timeout, state: hidden && '"attached"' }))
  const inner = mayLack ? [`const element = ${locator}`, `if (await ${appears}) {`, ...indent(body), "}"] : body
  const opening =
    needs.length > 0 ? `if (${needs.map((name) => `${member("output", name)} !== null`).join(" && ")}) {` : "{"
  const block = mayLack || needs.length > 0 ? [opening, ...indent(inner), "}"] : inner
  return "as" in op ? [`${member("output", op.as)} = null`, ...block] : block
}

/** The statements of all the ops. */
export const bodyOf = (ops: Recording["ops"]): Lines => {
  const strings = new Strings(ops)
  let popups = 0
  return ops.flatMap((op, index) => {
    const mayClose = popups > 0 && ops[index + 1]?.op !== "close"
    popups += op.recorded?.opensPage ? 1 : op.op === "close" ? -1 : 0
    const lines = statementsOf(op, { strings, ops, mayClose })
    return op.commit ? ["// This changes something on the site.", ...lines] : lines
  })
}
