import type { RecordedElement } from "../../../../packages-std/browser/authoring.js"
import type { Evidence } from "../../../core/domain/Evidence.js"
import type { By, Finder, Locator } from "../../../core/domain/Locator.js"
import type { Target } from "../../../core/domain/Target.js"
import { frameOf } from "../../../core/domain/Target.js"
import { call, indent, literal, object } from "./Code.js"
import type { Strings } from "./Strings.js"

/* Targets and recorded locators as Playwright locators. */

export interface Scope {
  readonly strings: Strings
  /** The source of the page, frame or locator to look in. */
  readonly root: string
  readonly hidden?: boolean | undefined
  /** It is looked up now, so `anyOf` can try its alternatives in turn. Otherwise it is all of them. */
  readonly isNow?: boolean | undefined
}

const EXACT = "{ exact: true }"

const shown = (locator: string, { hidden }: Scope): string =>
  hidden ? locator : `${locator}.filter({ visible: true })`

/** An option shows where its select does, but Playwright takes it for hidden. */
export const namesOption = ({ css, xpath = "" }: Target): boolean => /(^|[\s>/])option\b[^\s>/]*$/.test(css ?? xpath)

const byRole = ({ root, hidden }: Scope, role: string, name: string | undefined): string =>
  call(
    `${root}.getByRole`,
    role,
    object({ name, exact: name === undefined ? undefined : true, includeHidden: hidden || undefined }),
  )

const wayOf = (target: Target, scope: Scope): string => {
  const { role, name, label, placeholder, text, testId, column, css, xpath = "", anyOf } = target
  const { strings, root } = scope
  if (target.row) return "(await theRow())"
  if (anyOf) {
    const alternatives = anyOf.map((alternative) => fromTarget(alternative, scope))
    return scope.isNow
      ? `(await firstOf(\n${indent(alternatives.join(",\n"))},\n))`
      : alternatives.reduce((all, next) => `${all}.or(${next})`)
  }
  if (role !== undefined)
    return byRole(scope, strings.text(role.toLowerCase()), name === undefined ? name : strings.text(name))
  const other = (): string => {
    if (name !== undefined) return call("named", root, strings.text(name))
    if (label !== undefined) return call(`${root}.getByLabel`, strings.text(label), EXACT)
    if (placeholder !== undefined) return call(`${root}.getByPlaceholder`, strings.text(placeholder), EXACT)
    if (text !== undefined) return call(`${root}.getByText`, strings.text(text), EXACT)
    if (testId !== undefined) return call("byTestId", root, strings.text(testId))
    if (column !== undefined) return call("inColumn", root, strings.text(column))
    if (css !== undefined) return call(`${root}.locator`, strings.css(css.trim().replace(/^>/, ":scope >")))
    return call(`${root}.locator`, strings.xpath(xpath.replace(/^(\(+)\//, "$1./")))
  }
  return namesOption(target) ? other() : shown(other(), scope)
}

export const fromTarget = (target: Target, outer: Scope): string => {
  const { within, frame, has, hasText, nth } = target
  const { strings } = outer
  const hidden = target.hidden ?? outer.hidden
  const base = frame ? `${fromTarget(frame, { ...outer, hidden: false })}.contentFrame()` : outer.root
  const root = within ? fromTarget(within, { ...outer, root: base, hidden }) : base
  const inner =
    has?.text !== undefined && Object.keys(has).length === 1
      ? call("saying", "page", strings.text(has.text))
      : has && fromTarget(has, { strings, root: "page" })
  const filter = object({ hasText: hasText && call("containing", strings.text(hasText)), has: inner })
  const pick = nth === undefined ? "" : nth === 0 ? ".first()" : nth === -1 ? ".last()" : `.nth(${nth})`
  const all = `${wayOf(target, { ...outer, root, hidden })}${filter ? `.filter(${filter})` : ""}`
  return nth !== undefined && nth < -1 ? `(await fromEnd(${all}, ${-nth}))` : all + pick
}

/** Playwright has its own words for the first of these. For the last, helpers come near enough. */
const PREFERRED: ReadonlyArray<By> = [
  "name",
  "label",
  "placeholder",
  "text",
  "hasText",
  "testId",
  "id",
  "nameAttribute",
  "target",
  "caption",
  "column",
  "kind",
  "path",
]

const cssString = (text: string): string =>
  `"${text.replace(/["\\\n\r\f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `)}"`

const clueOf = ({ by, value, role }: Locator, evidence: Evidence | undefined, scope: Scope): string => {
  if (typeof value !== "string") return fromTarget(value, scope)
  const tag = evidence?.tag ?? "*"
  const { root } = scope
  const text = literal(value)
  if (role && by === "name") return byRole(scope, literal(role), text)
  const select = (selector: string): string => call(`${root}.locator`, literal(selector))
  const [name = "", choice] = value.split(/=(.*)/s)
  const isCell = /^t[dh]$/.test(tag) || /cell$|^rowheader$/.test(evidence?.role ?? "")
  const ways: Partial<Record<By, string>> = {
    name: call(`${root}.${tag === "iframe" ? "getByTitle" : "getByLabel"}`, text, EXACT),
    label: call(`${root}.getByLabel`, text, EXACT),
    placeholder: call(`${root}.getByPlaceholder`, text, EXACT),
    text: call(`${root}.getByText`, text, EXACT),
    hasText: `${role ? byRole(scope, literal(role), undefined) : select(tag)}.filter({ hasText: ${call("containing", text)} })`,
    testId: call("byTestId", root, text),
    id: select(/^[a-z][\w-]*$/i.test(value) ? `#${value}` : `[id=${cssString(value)}]`),
    nameAttribute: select(`${tag}[name=${cssString(name)}]${choice ? `[value=${cssString(choice)}]` : ""}`),
    caption: call("afterCaption", root, text, literal(tag)),
    column: call("inColumn", root, text) + (isCell ? "" : call(".locator", literal(tag))),
  }
  return shown(ways[by] ?? select(value), scope)
}

const fromFinder = (finder: Finder, evidence: Evidence | undefined, written: Target, outer: Scope): string => {
  if (!("locators" in finder)) return fromTarget(finder, outer)
  // A name without a role may come from anywhere, and Playwright cannot ask for that.
  const rank = ({ by, role }: Locator): number =>
    by === "name" && !role ? PREFERRED.indexOf("target") + 0.5 : PREFERRED.indexOf(by)
  const [best] = finder.locators.filter((locator) => rank(locator) >= 0).sort((a, b) => rank(a) - rank(b))
  if (!best) return fromTarget(written, outer)
  const frame =
    finder.frame && fromFinder(finder.frame, evidence?.frame, frameOf(written) ?? {}, { ...outer, hidden: false })
  const page = frame ? `${frame}.contentFrame()` : outer.root
  const scope = best.within ?? (finder.inDialog ? { css: "dialog, [role=dialog], [role=alertdialog]" } : undefined)
  const root = scope ? fromTarget(scope, { ...outer, root: page }) : page
  const at = (inside: string): string =>
    clueOf(best, evidence, { ...outer, root: inside, hidden: finder.hidden ?? outer.hidden })
  const { row } = best
  if (!row) {
    // Links to one destination count as one.
    const isOneOfTwins = best.role === "link" && finder.locators.some(({ by }) => by === "destination")
    return isOneOfTwins ? `${at(root)}.first()` : at(root)
  }
  const texts = row.texts.map(literal)
  if (row.heading) return call("under", page, texts[0], at(root))
  const inRow =
    row.depth === undefined ? at(call("rowWith", page, ...texts)) : call("beside", page, at("page"), ...texts)
  // What the author named may hold the row, or be it.
  return scope ? `${inRow}.and(${at(root)})` : inRow
}

/** By the best recorded locator that Playwright can express or, with no evidence, as it was written. */
export const locatorOf = (target: Target, recorded: RecordedElement | undefined, scope: Scope): string =>
  fromFinder(recorded?.finder ?? target, recorded?.evidence, target, scope)
