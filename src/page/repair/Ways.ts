import { looksGenerated } from "../../core/domain/Generated.js"
import type { Target } from "../../core/domain/Target.js"
import { CLUES } from "../query/Clues.js"
import { lineOf } from "../query/Dom.js"
import { query, TEST_IDS } from "../query/Query.js"
import type { Scan } from "../query/Scan.js"
import { rowOf } from "./Places.js"

/* The targets that an author might write for an element. */

const MAX_WORDS_LENGTH = 80
const MOST_ROW_TEXTS = 4

/** Classes that only say how a thing looks. */
const STYLING = /^([mp][trblxy]?|[wh]|gap|col|font|text|bg|border|rounded|shadow|flex|items|justify)(-|$)/

const lasting = (value: string | null | undefined): value is string => Boolean(value) && !looksGenerated(`${value}`)

/** What is read from an element must not be what finds it. */
export const inWords = (scan: Scan, element: Element, isRead: boolean): ReadonlyArray<Target> => {
  const role = scan.role(element)
  const [label] = scan.labels(element)
  const placeholder = CLUES.placeholder(scan, element)
  const [name, text] = isRead ? [] : [scan.name(element), scan.text(element)]
  return [
    ...(label && element.matches("input, select, textarea") ? [{ label }] : []),
    ...(role && name && name.length <= MAX_WORDS_LENGTH ? [{ role, name }] : []),
    ...(label ? [{ label }] : []),
    ...(placeholder ? [{ placeholder }] : []),
    ...(text && text.length <= MAX_WORDS_LENGTH ? [{ text }] : []),
  ]
}

/** Selectors that its like in another row would match too: by one class, by all of them, and by its tag. */
export const selectorsOf = (scan: Scan, element: Element): ReadonlyArray<string> => {
  const kind = CLUES.kind(scan, element) ?? ""
  const [tag = "", ...classes] = kind.split(".")
  const attribute = TEST_IDS.find((name) => element.hasAttribute(name)) ?? ""
  const testId = element.getAttribute(attribute)
  return [
    ...(lasting(testId) ? [`[${attribute}="${CSS.escape(testId)}"]`] : []),
    ...classes.filter((name) => !STYLING.test(name)).map((name) => `.${name}`),
    kind,
    tag,
  ]
}

export const inCode = (scan: Scan, element: Element): ReadonlyArray<Target> => {
  const testId = CLUES.testId(scan, element)
  const [id, name] = [element.getAttribute("id"), element.getAttribute("name")]
  return [
    ...(lasting(testId) ? [{ testId }] : []),
    ...(lasting(id) ? [{ css: `#${CSS.escape(id)}` }] : []),
    ...(lasting(name) ? [{ css: `${CSS.escape(element.localName)}[name="${CSS.escape(name)}"]` }] : []),
    ...selectorsOf(scan, element).flatMap((css) => (/[.[]|^(h1|iframe)$/.test(css) ? { css } : [])),
  ]
}

/** Those that find this element and no other, best first: the old one, if it does. The last is its path. */
export const targetsFor = (
  scan: Scan,
  element: Element,
  old: Target,
  isRead: boolean,
  rowTexts: ReadonlyArray<string>,
): ReadonlyArray<Target> => {
  const hidden = !scan.visible(element) || undefined
  const finds = (target: Target): boolean => {
    const matches = query(scan, { ...target, hidden: target.hidden ?? hidden })
    return matches.length === 1 && matches[0] === element
  }
  if (finds(old)) return [old]
  const ways = [...inWords(scan, element, isRead), ...inCode(scan, element)]
  const row = rowOf(scan, element)
  const texts = row ? scan.pieces(row).filter((text) => !scan.pieces(element).includes(text)) : []
  const [css] = row ? selectorsOf(scan, row) : []
  const inRow = (text: string): Target => ({ css, has: { text } })
  const scopes = [
    ...(old.within ? [old.within] : []),
    ...rowTexts.filter((text) => texts.includes(text)).map(inRow),
    undefined,
    ...lineOf(element)
      .slice(1, 5)
      .flatMap((box) => inCode(scan, box).slice(0, 1)),
  ]
  const narrowed = (within: Target | undefined): ReadonlyArray<Target> =>
    ways.map((way) => ({ ...way, within })).filter(finds)
  const found = scopes.flatMap(narrowed)
  return [
    ...(found.length > 0 || isRead ? found : texts.slice(0, MOST_ROW_TEXTS).map(inRow).flatMap(narrowed)),
    { css: CLUES.path(scan, element) },
  ].map((target) => ({ ...target, hidden: old.hidden }))
}
