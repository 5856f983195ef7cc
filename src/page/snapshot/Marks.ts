import type { Finder } from "../../core/domain/Locator.js"
import type { MarkKind } from "../../core/domain/Snapshot.js"
import { partsOf } from "../../core/domain/Target.js"
import { resolveFor } from "../query/Aim.js"
import { nearElements, type Sketch, sketch } from "../query/NearMisses.js"
import { query } from "../query/Query.js"
import { fieldsOfRow } from "../query/Read.js"
import { Scan } from "../query/Scan.js"
import type { Surveyor } from "../repair/index.js"
import { SURVEYOR } from "../repair/Protocol.js"
import type { Order, Subject } from "./Copy.js"
import { tookSecret } from "./Elements.js"

const MOST_MARKS = 20

interface Marked {
  readonly kind: MarkKind
  readonly element: Element
  readonly sketch: Sketch
}

interface Findings {
  readonly marked: ReadonlyArray<Marked>
  /** What is left to find inside each iframe. */
  readonly framed: ReadonlyMap<Element, ReadonlyArray<Subject>>
}

/** A field may be known by what it holds, and what is hidden by a token. Neither is named in a snapshot. */
const sketchShown = (scan: Scan, element: Element, note: string | undefined): Sketch => {
  const whole = sketch(scan, element, note)
  const isField = element.matches("input, textarea") || tookSecret(element)
  const isTold = scan.visible(element) && (!isField || scan.name(element) !== "")
  return isTold ? whole : { ...whole, name: undefined }
}

const marksFor = (scan: Scan, finder: Finder, subject: Subject, order: Order): ReadonlyArray<Marked> => {
  const mark = (kind: MarkKind, elements: ReadonlyArray<Element>, note?: string): ReadonlyArray<Marked> =>
    [...new Set(elements)]
      .slice(0, MOST_MARKS)
      .map((element) => ({ kind, element, sketch: sketchShown(scan, element, note) }))
  const { op, fields, candidates } = subject
  if (candidates) {
    const surveyor: Surveyor | undefined = Reflect.get(window, Symbol.for(SURVEYOR))
    return candidates.flatMap((id, index) => mark("match", [surveyor?.element(id) ?? []].flat(), `${index + 1}`))
  }
  const rows = fields && !("locators" in finder) ? query(scan, finder) : []
  if (fields && rows.length > 0) {
    const faulty = order.nearMisses ? rows.find((row) => "field" in fieldsOfRow(scan, row, fields)) : undefined
    return faulty ? mark("near", [faulty], "the row") : mark("element", rows)
  }
  const found = resolveFor(scan, finder, op)
  if (found.status === "found") return mark("element", [found.element])
  if (found.status === "ambiguous") return mark("match", found.matches)
  if (found.status === "disputed") return mark("match", found.votes.flat())
  if (!order.nearMisses) return []
  // What a list's `do` has not found in its row, it has looked for there.
  const row = "locators" in finder ? undefined : partsOf(finder).find(({ cells }) => cells)
  return [
    ...mark("near", row ? query(scan, row) : [], "the row"),
    ...nearElements(scan, finder).flatMap(({ element, note }) => mark("near", [element], note)),
  ]
}

/** The elements to outline. */
export const findSubjects = (order: Order): Findings => {
  const scan = new Scan()
  const marked: Array<Marked> = []
  const framed = new Map<Element, ReadonlyArray<Subject>>()
  for (const subject of order.subjects) {
    const [finder, ...path] = subject.path
    try {
      const iframe = finder && path.length > 0 ? resolveFor(scan, finder, "frame") : undefined
      if (iframe?.status === "found")
        framed.set(iframe.element, [...(framed.get(iframe.element) ?? []), { ...subject, path }])
      else if (finder) marked.push(...marksFor(scan, finder, subject, order))
    } catch {
      // A selector that is not valid is the op's failure to report. The page is still worth seeing.
    }
  }
  return { marked, framed }
}
