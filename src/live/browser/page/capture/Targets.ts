import type { Reading } from "../../../../capability/Browser.js"
import { mapTexts } from "../../../../domain/Json.js"
import type { Target } from "../../../../domain/Target.js"
import { collapse, hasWords } from "../../../../domain/Text.js"
import { resolveFor } from "../Aim.js"
import { CLUES, captionOf } from "../Clues.js"
import { describe } from "../Describe.js"
import { CONTROL, lineOf } from "../Dom.js"
import { query } from "../Query.js"
import { Scan } from "../Scan.js"
import { withoutToolbar } from "./Host.js"
import { DOCUMENT, examples } from "./Link.js"
import type { Sighting } from "./Protocol.js"
import { codeTargets, isMarkedAsRow, pathTo, rowsAround, stepTo, targetOfRows } from "./Selectors.js"

/* The target that a person would write for an element. The recorder then treats it as it does any author's. */

const MAX_WORDS_LENGTH = 80
const NAMED_BY_ALL_IT_HOLDS = /^(row|cell|gridcell|listitem|paragraph|)$/
const PLACE = /^(dialog|alertdialog|form|search|navigation|main|banner|contentinfo|region|group|menu|listbox|tabpanel)$/

interface Subject {
  readonly scan: Scan
  readonly element: Element
  readonly op: string
  readonly reads: Reading | undefined
}

const isShort = (text: string | undefined): text is string => Boolean(text) && `${text}`.length <= MAX_WORDS_LENGTH

const wordedTargets = ({ scan, element, reads }: Subject): ReadonlyArray<Target> => {
  const [role, name, text, [label]] = [scan.role(element), scan.name(element), scan.text(element), scan.labels(element)]
  const placeholder = CLUES.placeholder(scan, element)
  const isField = element.matches("input:not([type=submit], [type=button]), select, textarea, [contenteditable]")
  const mayShowWords = !reads && !isField && scan.pieces(element).length <= 2
  return [
    isShort(label) && (isField || reads) && { label },
    isShort(placeholder) && { placeholder },
    isShort(name) && !NAMED_BY_ALL_IT_HOLDS.test(role) && (!reads || label) && { role, name },
    isShort(label) && { label },
    isShort(name) && element.matches("iframe[title]") && { name },
    isShort(text) && mayShowWords && { text },
  ].flatMap((target) => target || [])
}

const EXAMPLES = Object.entries(examples)
  .map(([name, example]) => ({ name, example: collapse(example) }))
  .filter(({ example }) => example !== "")

/** Whether this page is the answer to a search for a text. */
const wasSearchedFor = (text: string): boolean =>
  [
    ...new URLSearchParams(location.search).values(),
    ...[...document.querySelectorAll("input")].map(({ value }) => value),
  ]
    .map(collapse)
    .includes(text)

/** The row that an example names: by one of its texts, by a part of one, or as the result of a search for it. */
function* rowsOfExamples({ scan, element }: Subject): Generator<readonly [Element, Target]> {
  if (EXAMPLES.length === 0) return
  const around = rowsAround(scan, element)
  const rows = around.filter((row, index) => isMarkedAsRow(row) || (index < 2 && row.classList.length > 0)).slice(0, 2)
  for (const row of rows) {
    for (const { example } of EXAMPLES)
      if (scan.pieces(row).includes(example)) yield [row, { ...targetOfRows(scan, row), has: { text: example } }]
  }
  for (const row of rows) {
    for (const { example } of EXAMPLES) {
      // A short one, such as a quantity, is a part of many texts by chance.
      if (example.length < 3 || !hasWords(scan.text(row), example)) continue
      const each = targetOfRows(scan, row)
      const containing = { ...each, hasText: example }
      if (wasSearchedFor(example) && isMarkedAsRow(row)) {
        const isFirst = query(scan, each)[0] === row
        const matches = isFirst || !scan.text(row).includes(example) ? each : containing
        yield [row, { ...matches, nth: query(scan, matches).indexOf(row) }]
      } else yield [row, containing]
    }
  }
}

/** As XPath, where the recorder is left free: a `within` would tie every locator to the box's classes. */
function* besideText({ scan, element }: Subject, text: string | undefined): Generator<Target> {
  const box = lineOf(element).find((ancestor) => text !== undefined && scan.pieces(ancestor).includes(text))
  const holder = box && scan.inside(box).findLast((inner) => scan.text(inner) === text)
  if (
    !box ||
    !holder ||
    text?.includes('"') ||
    ![holder, box, element].every(({ tagName }) => /^[A-Z\d-]+$/.test(tagName))
  )
    return
  const start = `//${holder.localName}[normalize-space()="${text}"]`
  for (const place of [1, 2, 3]) yield { xpath: `${start}/following::${element.localName}[${place}]` }
}

function* candidatesFor(subject: Subject, path: Target): Generator<Target> {
  const { scan, element, reads } = subject
  const worded = wordedTargets(subject)
  const coded = codeTargets(scan, element)
  const inside = (within: Target): ReadonlyArray<Target> =>
    [
      ...worded,
      ...codeTargets(scan, element, true).filter(({ css }) => !css?.startsWith("#")),
      { css: stepTo(element) },
    ].map((own) => ({
      ...own,
      within,
    }))
  const hasExample = (target: Target): boolean =>
    EXAMPLES.some(({ example }) => Object.values(target).includes(example))

  yield* worded.filter(hasExample)
  for (const [row, target] of rowsOfExamples(subject)) {
    if (row === element) yield target
    // Words that hold the example will be others with the next input.
    const isLasting = ({ name, text, label }: Target): boolean =>
      !EXAMPLES.some(({ example }) => hasWords(name ?? text ?? label ?? "", example))
    yield* [...inside(target).filter(isLasting), { css: pathTo(element, row), within: target }]
  }
  yield* worded
  // The id or the class of one row's button may well hold the row's number.
  if (worded.length === 0) yield* coded
  const { row } = describe(scan, element, path, reads)
  const [text] = row?.texts ?? []
  for (const box of lineOf(element).slice(1)) {
    const [role, name] = [scan.role(box), scan.labels(box)[0]]
    if (/^(row|listitem|article)$/.test(role) && text) yield* inside({ role, has: { text } })
    else if (PLACE.test(role)) yield* worded.map((own) => ({ ...own, within: name ? { role, name } : { role } }))
  }
  if (!element.matches(CONTROL) || !text) yield* besideText(subject, captionOf(scan, element)?.text)
  yield* besideText(subject, text)
  yield* coded
}

/** A field's own label is no value, whatever the example. */
const withInputs = (target: Target, { op }: Subject): Target =>
  mapTexts(target, (text, path) => {
    const isWords = /^(name|text|label|hasText)$/.test(`${path.at(-1)}`)
    const isOwnLabel = path.length === 1 && /^(fill|press|select|upload|frame)$/.test(op)
    const input = isWords && !isOwnLabel && EXAMPLES.find(({ example }) => example === text)
    return input ? `\${{ input.${input.name} }}` : text
  })

const ids = new WeakMap<Element, string>()
let count = 0

/** An element's targets, each tried against the page, and its evidence. */
export const sight = (element: Element, op: string, reads?: Reading): Sighting =>
  withoutToolbar(() => {
    const scan = new Scan()
    const subject = { scan, element, op, reads }
    const finds = (target: Target): boolean => {
      if (JSON.stringify(target).includes("${{")) return false
      const found = resolveFor(scan, target, op)
      return found.status === "found" && found.element === element
    }
    const whole = { css: CLUES.path(scan, element), hidden: !scan.visible(element) || undefined }
    const path = [{ css: pathTo(element) }, whole].find(finds) ?? { ...whole, nth: query(scan, whole).indexOf(element) }
    let best: Target | undefined
    for (const candidate of candidatesFor(subject, path)) {
      best = finds(candidate) ? candidate : undefined
      if (best) break
    }
    const id = ids.get(element) ?? `${DOCUMENT} ${count++}`
    ids.set(element, id)
    return {
      element: id,
      targets: [withInputs(best ?? path, subject), ...codeTargets(scan, element).filter(finds), path, whole],
      evidence: describe(scan, element, best ?? path, reads),
    }
  })
