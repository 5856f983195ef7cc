import { hasPlaceholder, xpathString } from "../../../packages-std/browser/authoring.js"
import { looksGenerated } from "../../core/domain/Generated.js"
import type { Target } from "../../core/domain/Target.js"
import { collapse } from "../../core/domain/Text.js"
import { chainsOf, type RecorderStep } from "./RecorderFormat.js"

/* The Recorder's selectors as targets. */

const ARIA_ATTRIBUTE = /\[\s*(name|role)\s*=\s*(["'])(.*?)\2\s*\]/g

const ariaTarget = (selector: string): Target => {
  const given = Object.fromEntries([...selector.matchAll(ARIA_ATTRIBUTE)].map(([, key, , value]) => [key, value]))
  const name = collapse(given.name ?? selector.replace(ARIA_ATTRIBUTE, ""))
  // Chrome's tree has words of its own for some roles.
  if (given.role === "StaticText") return { text: name }
  return { role: given.role === "image" ? "img" : given.role, name: name || undefined }
}

/** The innermost elements that hold a text, of which `text/` may give only a part. */
const holding = (text: string): Target => {
  const holds = `[contains(normalize-space(), ${xpathString(text)})]`
  return { xpath: `//*${holds}[not(*${holds})]` }
}

const partOf = (selector: string): ReadonlyArray<Target> => {
  const [, kind, rest = ""] = /^(?:(aria|text|xpath|pierce)\/)?(.*)$/s.exec(selector) ?? []
  if (rest.trim() === "") return []
  if (kind === "aria") return [ariaTarget(rest)]
  if (kind === "text") return [{ text: collapse(rest) }, holding(collapse(rest))]
  // Our CSS steps into shadow roots by itself.
  return [kind === "xpath" ? { xpath: rest } : { css: rest.replace(/\s*>>>>?\s*/g, " ") }]
}

const inside = (outer: Target, inner: Target): ReadonlyArray<Target> => {
  // XPath cannot start from a shadow root, which is what a chain means by it.
  if (inner.xpath !== undefined && outer.xpath !== undefined) return []
  return [{ ...inner, within: outer }]
}

const chainOf = ([first = "", ...rest]: ReadonlyArray<string>): ReadonlyArray<Target> =>
  rest.reduce(
    (outers, part) => outers.slice(0, 1).flatMap((outer) => partOf(part).flatMap((inner) => inside(outer, inner))),
    partOf(first),
  )

const distinct = (targets: ReadonlyArray<Target>): ReadonlyArray<Target> => [
  ...new Map(targets.map((target) => [JSON.stringify(target), target])).values(),
]

/** An id or a test id, which names one element wherever it stands. */
const isAnchored = ({ css = "" }: Target): boolean => {
  const [, id, value] = /^\w*(?:#([\w-]+)|\[data-[\w-]+=["']?([^\]"']+)["']?\])$/.exec(css) ?? []
  const name = id ?? value
  return name !== undefined && !looksGenerated(name)
}

/**
 * A name may fit several elements, and a path may have come to lead to another. So the first to be tried is the element
 * on which the two agree.
 */
const agreed = (named: Target, placed: Target): ReadonlyArray<Target> => {
  const { css, xpath, within } = placed
  const [, parent, last = css ?? xpath?.split("/").at(-1) ?? ""] = /^(.+?)\s*>\s*([^>]+)$/.exec(css ?? "") ?? []
  const around = parent ? { css: parent, within } : xpath && { xpath: `${xpath}/..`, within }
  return [
    ...(around && /^[\w-]+$/.test(last) ? [] : [{ ...placed, hasText: named.name ?? named.text }]),
    ...(around ? [{ ...named, within: around }] : []),
  ]
}

/** `anyOf` takes the first that matches, even where that matches several. So the surest go first. */
const surestFirst = (targets: ReadonlyArray<Target>): ReadonlyArray<Target> => {
  const anchored = targets.filter(isAnchored)
  const names = targets.filter(({ name }) => name !== undefined)
  const places = targets.filter(({ css, xpath }) => css !== undefined || (xpath && !xpath.startsWith("//*[contains(")))
  const [named = targets.find(({ text }) => text !== undefined)] = names
  const [placed] = places
  const both = anchored.length === 0 && named && placed ? agreed(named, placed) : []
  return [...anchored, ...both, ...names, ...places, ...targets]
}

const frameTarget = (indexes: ReadonlyArray<number>, outermost: Target | undefined): Target | undefined =>
  indexes.reduce<Target | undefined>((frame, nth) => ({ css: "iframe, frame", nth, hidden: true, frame }), outermost)

/** A step's alternatives as one target. Undefined where none of them can be written. */
export const targetOf = (step: RecorderStep, outermostFrame: Target | undefined): Target | undefined => {
  const written = chainsOf(step)
    .flatMap(chainOf)
    .filter((target) => !hasPlaceholder(target))
  const anyOf = distinct(step.type === "waitForElement" ? written : surestFirst(written))
  const frame = frameTarget(step.frame ?? [], outermostFrame)
  return anyOf.length === 0 ? undefined : { ...(anyOf.length === 1 ? anyOf[0] : { anyOf }), frame }
}
