import { looksGenerated } from "../../core/domain/Generated.js"
import type { By } from "../../core/domain/Locator.js"
import { collapse } from "../../core/domain/Text.js"
import { addressOf } from "./Addresses.js"
import { placeOf } from "./Columns.js"
import { childrenOf, isElement, isText, lineOf, ownerOf } from "./Dom.js"
import { testIdOf } from "./Query.js"
import type { Scan } from "./Scan.js"

/* What can be said of one element. Recording notes these facts, and a Run compares them. */

interface Caption {
  readonly text: string
  /** Only its place makes it a caption: it is no `dt`, `th` or `label`, and has no colon. */
  readonly loose: boolean
}

const CAPTION_TAG = "dt, th, label, legend"
const MAX_CAPTION_LENGTH = 60
const MAX_CAPTION_DISTANCE = 3

/** The pieces of an element's text that a person sees. */
export const seenPieces = (scan: Scan, element: Element): ReadonlyArray<string> => {
  const pieces = [...scan.pieces(element)]
  if (pieces.length === 0 || scan.concealed(element)) return []
  const dropUnseen = (box: Element): void => {
    for (const child of childrenOf(box).filter((inner) => scan.pieces(inner).length > 0)) {
      if (!scan.concealed(child)) dropUnseen(child)
      else for (const text of scan.pieces(child)) if (pieces.includes(text)) pieces.splice(pieces.indexOf(text), 1)
    }
  }
  dropUnseen(element)
  return pieces
}

const textsOf = (scan: Scan, node: Node): ReadonlyArray<string> =>
  isElement(node) ? seenPieces(scan, node) : isText(node) ? [collapse(node.data)].filter(Boolean) : []

/** The nearest node with text, on one side of an element. */
const neighbourOf = (scan: Scan, element: Element, side: "previousSibling" | "nextSibling"): Node | undefined => {
  for (let node = element[side]; node; node = node[side]) {
    if (textsOf(scan, node).length > 0) return node
    if (isElement(node) && node.matches("input, select, textarea") && scan.visible(node)) return node
  }
  return undefined
}

export const captionOf = (scan: Scan, element: Element): Caption | undefined => {
  let isEnclosed = false
  for (const node of lineOf(element).slice(0, MAX_CAPTION_DISTANCE + 1)) {
    if (node.matches("tr, li, body")) break
    const before = neighbourOf(scan, node, "previousSibling")
    if (!before) {
      isEnclosed ||= neighbourOf(scan, node, "nextSibling") !== undefined
      continue
    }
    const texts = textsOf(scan, before)
    const text = texts.at(-1) ?? ""
    const loose = !/[:：]$/.test(text) && !(isElement(before) && before.matches(CAPTION_TAG))
    // A text that follows the element in its own box is more likely its caption than one from the box before.
    const isDoubtful = loose && (isEnclosed || texts.length > 1 || /\d/.test(text))
    return isDoubtful || text.length > MAX_CAPTION_LENGTH || !/\p{L}/u.test(text) ? undefined : { text, loose }
  }
  return undefined
}

const nameAttributeOf = (element: Element): string | undefined => {
  const name = element.getAttribute("name")
  // For these, the value is a fixed part of the markup, and what tells one of a group from the others.
  const choice = element.matches("button, [type=radio], [type=checkbox]") ? element.getAttribute("value") : null
  return name && choice ? `${name}=${choice}` : (name ?? undefined)
}

const STATE_CLASS =
  /(^|[-_])(active|selected|current|hover|focus|focused|open|closed|disabled|checked|odd|even|first|last|show|visible|loaded|valid|invalid|dirty|touched|pristine)($|[-_])|^(is|has|ng)-/

const kindOf = (element: Element): string => {
  const classes = [...element.classList].filter(
    (name) => /^[a-z][\w-]*$/i.test(name) && !STATE_CLASS.test(name) && !looksGenerated(name),
  )
  const type =
    element.localName === "input" && /^\w+$/.test(element.getAttribute("type") ?? "")
      ? `[type=${element.getAttribute("type")}]`
      : ""
  return [`${CSS.escape(element.localName)}${type}`, ...classes.sort().slice(0, 4)].join(".")
}

const pathOf = (element: Element): string => {
  const owner = ownerOf(element)
  if (!owner || element === document.body) return element.localName
  const alikes = [...(element.parentNode?.children ?? [])].filter(({ nodeName }) => nodeName === element.nodeName)
  return `${pathOf(owner)} > ${CSS.escape(element.localName)}:nth-of-type(${alikes.indexOf(element) + 1})`
}

const OUTLINED_LEVELS = 2

/** The tags beside an element and beside its parent, and above them how many boxes there are like each of its own. */
export const outlineOf = (element: Element): string =>
  lineOf(element)
    .filter((box) => !box.matches("body, html"))
    .map((box, level) => {
      const siblings = [...(box.parentNode?.children ?? [])].filter((other) => !other.matches("script, style, link"))
      const isNear = level === 0 || (level < OUTLINED_LEVELS && box.parentElement !== document.body)
      if (isNear) return siblings.map(({ localName }) => localName).join("+")
      return `${siblings.filter((other) => kindOf(other) === kindOf(box)).length} ${kindOf(box)}`
    })
    .join(" < ")
    .replace(/(?<![\w-])([\w-]+)(?:\+\1(?![\w-]))+/g, (run, tag) => `${tag}*${run.split("+").length}`)

export const CLUES: Readonly<
  Record<Exclude<By, "target" | "hasText">, (scan: Scan, element: Element) => string | undefined>
> = {
  name: (scan, element) => scan.name(element),
  text: (scan, element) => scan.text(element),
  label: (scan, element) => scan.labels(element)[0],
  placeholder: (_, element) => collapse(element.getAttribute("placeholder") ?? ""),
  caption: (scan, element) => captionOf(scan, element)?.text,
  column: (scan, element) => placeOf(scan, element)?.header,
  testId: (_, element) => testIdOf(element),
  id: (_, element) => element.getAttribute("id") ?? undefined,
  nameAttribute: (_, element) => nameAttributeOf(element),
  destination: (_, element) => addressOf(element),
  kind: (_, element) => kindOf(element),
  path: (_, element) => pathOf(element),
}
