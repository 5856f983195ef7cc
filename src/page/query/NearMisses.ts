import { distance } from "fastest-levenshtein"
import type { Finder } from "../../core/domain/Locator.js"
import { showTarget, type Target } from "../../core/domain/Target.js"
import { loosen, words } from "../../core/domain/Text.js"
import { captionOf } from "./Clues.js"
import { COMBINATOR, queryCss, splitSelector } from "./Css.js"
import { closest, lineOf } from "./Dom.js"
import { innermost, query, testIdOf } from "./Query.js"
import { locate } from "./Resolve.js"
import type { Scan } from "./Scan.js"

/* For messages only. Nothing here decides which element an op gets. */

const MOST = 4
/** Far more than a message shows, so that a secret is whole when it is scrubbed. */
const MAX_LENGTH = 20_000

/** An element in words. Its texts are uncut, since cutting must come after scrubbing. */
export interface Sketch {
  readonly kind: string
  readonly name?: string | undefined
  readonly beside?: string | undefined
  readonly note?: string | undefined
}

/** An element that nearly matched, and why it did not. */
interface NearMiss {
  readonly element: Element
  readonly note?: string | undefined
  /** In place of its role. */
  readonly kind?: string
}

const selectorOf = (element: Element): string => {
  const id = element.getAttribute("id")
  return `${element.localName}${id ? `#${id}` : element.classList[0] ? `.${element.classList[0]}` : ""}`
}

export const sketch = (scan: Scan, element: Element, note?: string): Sketch => {
  const name = (scan.name(element) || scan.text(element)).slice(0, MAX_LENGTH)
  const row = closest(element, "tr, li, article, form, section, nav, header, footer, dialog")
  const beside = row && scan.pieces(row).find((text) => !name.includes(text))
  return {
    kind: (name && scan.role(element)) || selectorOf(element),
    name: name || undefined,
    beside: beside?.slice(0, MAX_LENGTH),
    note,
  }
}

/** Matches that would read the same are told apart by an ancestor that only one of them has, as `within` would. */
export const sketchAll = (scan: Scan, matches: ReadonlyArray<Element>): ReadonlyArray<Sketch> => {
  const sketches = matches.map((match) => sketch(scan, match))
  if (new Set(sketches.map((each) => JSON.stringify(each))).size === sketches.length) return sketches
  const places = matches.map((match) => lineOf(match).slice(1).map(selectorOf))
  return matches.map((match, index) => {
    const own = places[index]?.find((place) => places.every((other, at) => at === index || !other.includes(place)))
    return sketch(scan, match, `nth ${index}${own ? `, in ${own}` : ""}`)
  })
}

const likeness = (wanted: string, text: string): number => {
  const [a, b] = [loosen(wanted), loosen(text.slice(0, 200))]
  if (a === "" || b === "") return 0
  const own = words(text.slice(0, 200))
  const shared = words(wanted).filter((word) => own.includes(word)).length / Math.max(1, words(wanted).length)
  const spelled = 1 - distance(a, b) / Math.max(a.length, b.length)
  return Math.max(spelled, b.includes(a) || shared > 0 ? 0.3 + 0.3 * shared + 0.3 * spelled : 0)
}

const byWords = (
  scan: Scan,
  { role, name, label, placeholder, column, text = column, testId }: Target,
): ReadonlyArray<Element> => {
  const wanted = name ?? label ?? placeholder ?? text ?? testId ?? ""
  const textOf = (element: Element): string => {
    if (testId !== undefined) return testIdOf(element) ?? ""
    if (text !== undefined) return scan.text(element).length < wanted.length * 3 + 40 ? scan.text(element) : ""
    const isCandidate =
      scan.role(element) === role ||
      element.matches(
        role === undefined && name === undefined
          ? "input, select, textarea, [contenteditable]"
          : "a, button, input, select, textarea, [role], [onclick]",
      )
    if (!isCandidate || !scan.visible(element)) return ""
    // A field may have its label only in the cell beside it.
    return scan.name(element) || (label !== undefined && captionOf(scan, element)?.text) || scan.text(element)
  }
  const scores = new Map(scan.inside().map((element) => [element, likeness(wanted, textOf(element))]))
  const alike = innermost(
    scan.inside().filter((element) => (scores.get(element) ?? 0) >= 0.45 && scan.visible(element)),
  )
  if (alike.length > 0) return alike.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0))
  return role === undefined ? [] : scan.withRole(role).filter(scan.visible)
}

/** What the longest start of a selector matches. */
const byShorterCss = (scan: Scan, css: string): ReadonlyArray<NearMiss> => {
  const parts = splitSelector(css.trim(), COMBINATOR)
  const shorter = parts.flatMap((_, index) =>
    index % 2 === 1 ? [parts.slice(index + 1).join(""), parts.slice(0, index).join("")] : [],
  )
  const usable = shorter.filter((part) => part !== "" && !/,\s*$|^\s*,/.test(part))
  for (const selector of usable.sort((a, b) => b.length - a.length)) {
    const found = queryCss(scan, selector).filter(scan.visible)
    if (found.length > 0) return found.map((element) => ({ element, note: `matches only ${selector}` }))
  }
  const wanted = /[.#]([\w-]+)[^.#]*$/.exec(css)?.[1] ?? ""
  const isAlike = (element: Element): boolean =>
    [element.getAttribute("id") ?? "", ...element.classList].some((name) => likeness(wanted, name) >= 0.6)
  return scan
    .inside()
    .filter((element) => isAlike(element) && scan.visible(element))
    .map((element) => ({
      element,
      kind: [element.localName + (element.id ? `#${element.id}` : ""), ...element.classList].join("."),
    }))
}

const nearTarget = (scan: Scan, target: Target): ReadonlyArray<NearMiss> => {
  const { within, has, hasText, nth, ...bare } = target
  const noted = (relaxed: Target, note: (count: number) => string): ReadonlyArray<NearMiss> =>
    query(scan, relaxed).map((element, _, all) => ({ element, note: note(all.length) }))
  const attempts: ReadonlyArray<() => ReadonlyArray<NearMiss>> = [
    () => (nth === undefined ? [] : noted({ ...target, nth: undefined }, (count) => `one of only ${count}`)),
    () => noted({ ...target, hidden: true }, () => "hidden"),
    () => (within ? noted({ ...bare, has, hasText }, () => `not in ${showTarget(within)}`) : []),
    () => (has || hasText ? noted(bare, () => `without ${has ? showTarget(has) : JSON.stringify(hasText)}`) : []),
    () => bare.anyOf?.flatMap((alternative) => nearTarget(scan, alternative)) ?? [],
    () => (bare.css === undefined ? byWords(scan, bare).map((element) => ({ element })) : byShorterCss(scan, bare.css)),
  ]
  for (const attempt of attempts) {
    const found = attempt()
    if (found.length > 0) return found.slice(0, MOST)
  }
  return []
}

/** What the author may have meant, where nothing matched. */
export const nearElements = (scan: Scan, finder: Finder): ReadonlyArray<NearMiss> => {
  if (!("locators" in finder)) return nearTarget(scan, finder)
  const notes = new Map<Element, string | undefined>()
  for (const locator of finder.locators) {
    const { by, value, role, row, within, whileNamed } = locator
    const note = (elements: ReadonlyArray<Element>, text?: string): void => {
      for (const element of elements) if (!notes.has(element)) notes.set(element, text)
    }
    if (whileNamed !== undefined) note(locate(scan, locator, {}), `no longer named ${JSON.stringify(whileNamed)}`)
    if (finder.inDialog) note(locate(scan, locator, { hasText: finder.hasText }), "not in a dialog")
    if (finder.hasText) note(locate(scan, locator, {}), `without ${JSON.stringify(finder.hasText)}`)
    if (locator.outline !== undefined)
      note(locate(scan, { ...locator, outline: undefined }, {}), "in its place, but among other elements")
    if (row) note(locate(scan, { ...locator, row: undefined }, {}), `not with ${JSON.stringify(row.texts.join(", "))}`)
    if (within) note(locate(scan, { ...locator, within: undefined }, {}), `not in ${showTarget(within)}`)
    note(locate(scan, locator, { hidden: true }), "hidden")
    if (notes.size === 0 && typeof value === "string" && /^(name|text|label|caption|column)$/.test(by)) {
      note(byWords(scan, role && by !== "caption" ? { role, name: value } : { text: value }))
    }
  }
  return [...notes].slice(0, MOST).map(([element, note]) => ({ element, note }))
}

export const nearMisses = (scan: Scan, finder: Finder): ReadonlyArray<Sketch> =>
  nearElements(scan, finder).map(({ element, note, kind }) => ({
    ...sketch(scan, element, note),
    ...(kind && { kind }),
  }))
