import type { Reading } from "../../core/capability/Browser.js"
import { hasTrait } from "../../core/capability/Traits.js"
import { mapTexts } from "../../core/domain/Json.js"
import type { Target } from "../../core/domain/Target.js"
import { collapse } from "../../core/domain/Text.js"
import { resolveFor } from "../query/Aim.js"
import { CLUES, captionOf, seenPieces } from "../query/Clues.js"
import { describe } from "../query/Describe.js"
import { CONTROL, lineOf } from "../query/Dom.js"
import { columnIn } from "../query/Fields.js"
import { dialogOf } from "../query/Layers.js"
import { query } from "../query/Query.js"
import { Scan } from "../query/Scan.js"
import { EXAMPLES, type Examples, holdsExample, later, rowsOfExamples, speaksOfRow } from "./Examples.js"
import { withoutToolbar } from "./Host.js"
import { inRowOf } from "./InRow.js"
import { runtime } from "./Link.js"
import { type Sighting, UNNAMED, type Variant } from "./Protocol.js"
import { codeTargets, pathTo, stepTo } from "./Selectors.js"

/* The target that a person would write for an element. The recorder then treats it as it does any author's. */

const MAX_WORDS_LENGTH = 80
const NAMED_BY_ALL_IT_HOLDS = /^(row|cell|gridcell|listitem|paragraph|)$/
const PLACE = /^(dialog|alertdialog|form|search|navigation|main|banner|contentinfo|region|group|menu|listbox|tabpanel)$/
const OPENER = "[role=combobox], [aria-expanded], [aria-haspopup]:not([aria-haspopup=false], [aria-haspopup=dialog])"

interface Subject {
  readonly scan: Scan
  readonly element: Element
  readonly op: string
  readonly reads: Reading | undefined
  /** The text that the op reads, if it reads one. */
  readonly read: string
  readonly examples: Examples
}

const isShort = (text: string | undefined): text is string => Boolean(text) && `${text}`.length <= MAX_WORDS_LENGTH

const wordedTargets = ({ scan, element, op, reads }: Subject): ReadonlyArray<Target> => {
  const [role, name, text, [label]] = [scan.role(element), scan.name(element), scan.text(element), scan.labels(element)]
  const placeholder = CLUES.placeholder(scan, element)
  const isField = element.matches("input:not([type=submit], [type=button]), select, textarea, [contenteditable]")
  const mayShowWords = !reads && !isField && scan.pieces(element).length <= 2
  const targets = [
    isShort(label) && (isField || reads) && { label },
    isShort(placeholder) && { placeholder },
    isShort(name) && !NAMED_BY_ALL_IT_HOLDS.test(role) && (!reads || label) && { role, name },
    isShort(label) && { label },
    isShort(name) && element.matches("iframe[title], svg *") && { name },
    isShort(text) && mayShowWords && { text },
  ].flatMap((target) => target || [])
  // A Next that is labelled "Next, page 2" has another label on the next page.
  const uncounted = targets.filter((target) => !/\d/.test(JSON.stringify(target)))
  return op === "turn" && uncounted.length > 0 ? uncounted : targets
}

const codedIn = (scan: Scan, element: Element, text: string): ReadonlyArray<Target> =>
  codeTargets(scan, element, text, true).filter(({ css }) => !css?.startsWith("#"))

/** These run as written in whichever row the input names, so nothing in them may hold for today's row alone. */
function* inRowOfExample(subject: Subject, row: Element, within: Target): Generator<Target> {
  const { scan, element, reads, read } = subject
  if (row === element) yield within
  const isOwn = !reads && speaksOfRow(scan, element, row, within.nth !== undefined)
  for (const own of isOwn ? [] : wordedTargets(subject))
    if (!holdsExample(own.name ?? own.text ?? own.label ?? "", subject.examples)) yield { ...own, within }
  const column = columnIn(scan, element, row)
  const box = column ? { ...column.target, within } : within
  if (column?.cell === element) yield box
  const coded = codedIn(scan, element, isOwn ? scan.text(element) : read)
  for (const own of [...coded, { css: stepTo(element) }, { css: pathTo(element, column?.cell ?? row) }])
    yield { ...own, within: box }
}

/** As XPath, where the recorder is left free: a `within` would tie every locator to the box's classes. */
function* besideText({ scan, element }: Subject, text: string | undefined): Generator<Target> {
  const box = lineOf(element).find((ancestor) => text !== undefined && seenPieces(scan, ancestor).includes(text))
  const isSeen = (inner: Element): boolean => scan.visible(inner) && !lineOf(inner).some(scan.concealed)
  const holder = box && scan.inside(box).findLast((inner) => scan.text(inner) === text && isSeen(inner))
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

function* byExamples(subject: Subject): Generator<Target> {
  const { scan, element, examples } = subject
  yield* wordedTargets(subject).filter((target) =>
    examples.some(({ example }) => Object.values(target).includes(example)),
  )
  for (const [row, target] of rowsOfExamples(scan, element, examples)) yield* inRowOfExample(subject, row, target)
}

function* candidatesFor(subject: Subject, path: Target): Generator<Target> {
  const { scan, element, reads, read } = subject
  const worded = wordedTargets(subject)
  const coded = codeTargets(scan, element, read)
  const inside = (within: Target): ReadonlyArray<Target> =>
    [...worded, ...codedIn(scan, element, read), { css: stepTo(element) }].map((own) => ({ ...own, within }))

  yield* byExamples(subject)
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

const firstOf = (candidates: Iterable<Target>, finds: (target: Target) => boolean): Target | undefined => {
  for (const candidate of candidates) if (finds(candidate)) return candidate
  return undefined
}

/** A field's own label is no value, whatever the example. */
const withInputs = (target: Target, { op, examples }: Subject): Target =>
  mapTexts(target, (text, path) => {
    const isWords = /^(name|text|label|hasText)$/.test(`${path.at(-1)}`)
    const isOwnLabel = path.length === 1 && hasTrait(op, "isLabelled")
    const input = isWords && !isOwnLabel && examples.find(({ example }) => example === text)
    return input ? `\${{ input.${input.name} }}` : text
  })

const CHOSEN_BY_NAME = /^(option|menuitem\w*|treeitem|radio|link)$/

/** The page will be gone by the time that the person says which of their texts are inputs. */
const variantsOf = (subject: Subject, usual: Target, finds: (target: Target) => boolean): ReadonlyArray<Variant> => {
  const { scan, element, reads } = subject
  const own = !reads && CHOSEN_BY_NAME.test(scan.role(element)) ? [scan.name(element)] : []
  return [...new Set([...later.named, ...later.typed, ...own].map(collapse))].filter(isShort).flatMap((example) => {
    const supposed = { ...subject, examples: [...subject.examples, { name: UNNAMED, example }] }
    const found = firstOf(byExamples(supposed), finds)
    const target = found && withInputs(found, supposed)
    const differs = target && JSON.stringify(target) !== JSON.stringify(usual)
    return differs ? { example, target, evidence: describe(scan, element, found, reads) } : []
  })
}

/** An element's targets, each tried against the page, and its evidence. */
export const sight = (element: Element, op: string, reads?: Reading): Sighting =>
  withoutToolbar(() => {
    const scan = new Scan()
    const read = reads && reads.attribute === undefined ? scan.text(element) : ""
    const subject = { scan, element, op, reads, read, examples: EXAMPLES }
    const finds = (target: Target): boolean => {
      if (JSON.stringify(target).includes("${{")) return false
      const found = resolveFor(scan, target, op)
      if (found.status !== "found" || found.element !== element) return false
      // Until its dialog has opened, such a target would find the twin behind it.
      return !dialogOf(element) || query(scan, target).every((match) => dialogOf(match) === dialogOf(element))
    }
    const whole = { css: CLUES.path(scan, element), hidden: !scan.visible(element) || undefined }
    const path = [{ css: pathTo(element, undefined, read) }, whole].find(finds) ?? {
      ...whole,
      nth: query(scan, whole).indexOf(element),
    }
    const best = firstOf(candidatesFor(subject, path), finds)
    const usual = withInputs(best ?? path, subject)
    return {
      element: runtime.idOf(element),
      targets: [usual, ...codeTargets(scan, element, read).filter(finds), path, whole],
      evidence: describe(scan, element, best ?? path, reads),
      variants: variantsOf(subject, usual, finds),
      inRow: inRowOf(scan, element, reads ? [] : wordedTargets(subject)),
      link: element instanceof HTMLAnchorElement && element.getAttribute("href") !== "#" ? element.href : undefined,
      isOpener: element.closest(OPENER) !== null,
    }
  })
