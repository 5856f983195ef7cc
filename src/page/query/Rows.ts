import type { Row } from "../../core/domain/Locator.js"
import type { Target } from "../../core/domain/Target.js"
import { closest, lineOf, parentOf } from "./Dom.js"
import { distinguishing, PASSING, worthOf } from "./RowKeys.js"
import { restOfRow } from "./RowParts.js"
import type { Scan } from "./Scan.js"

/* Telling an element from its look-alikes by the text beside it. */

export const ROW = "tr, li, article, [role=row], [role=listitem], [role=article]"
const HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]"
const MAX_DEPTH = 4

/** A quick test that spares a long table the slow work of reading every row. */
export const mayBeInRow = (scan: Scan, element: Element, row: Row | undefined): boolean => {
  if (!row || row.heading || row.depth !== undefined || scan.shadowRoots.length > 0) return true
  const box = element.parentElement?.closest(ROW)
  if (!box || box.querySelector("img[alt]")) return Boolean(box)
  return row.texts.every((text) => scan.mayHold(box, text) || restOfRow(scan, box).includes(text))
}

/** Among some look-alikes, finds what belongs to one of them alone. */
export class Neighbourhood {
  private readonly counts = new Map<Element, number>()
  private headings: Map<Element, string> | undefined

  constructor(
    private readonly scan: Scan,
    private readonly alikes: ReadonlyArray<Element>,
  ) {
    for (const element of alikes.flatMap(lineOf)) this.counts.set(element, (this.counts.get(element) ?? 0) + 1)
  }

  /** The element and those of its ancestors that hold no look-alike besides it. */
  private ownLine(element: Element): ReadonlyArray<Element> {
    return lineOf(element).filter((ancestor) => (this.counts.get(ancestor) ?? 0) <= (this.counts.get(element) ?? 0))
  }

  /** Counted in ancestors that add text, so that a new wrapper changes nothing. */
  private levels(element: Element): ReadonlyArray<Element> {
    const levels: Array<Element> = []
    let size = this.scan.pieces(element).length
    for (const ancestor of this.ownLine(element).slice(1)) {
      const { length } = this.scan.pieces(ancestor)
      if (length > size) levels.push(ancestor)
      size = length
      if (levels.length === MAX_DEPTH) break
    }
    return levels
  }

  private headingOf(element: Element): string | undefined {
    if (!this.headings) {
      this.headings = new Map()
      let current = ""
      for (const next of this.scan.inside()) {
        if (this.counts.has(next)) this.headings.set(next, current)
        if (next.matches(HEADING) && this.scan.visible(next)) current = this.scan.text(next)
      }
    }
    return this.headings.get(element)
  }

  private boxOf(element: Element, depth: number | undefined): Element | undefined {
    if (depth !== undefined) return this.levels(element).slice(0, depth).at(-1)
    return this.ownLine(element)
      .slice(1)
      .find((ancestor) => ancestor.matches(ROW))
  }

  private textsAround(element: Element, { depth, heading }: Omit<Row, "texts">): ReadonlyArray<string> {
    if (heading) return [this.headingOf(element) ?? ""].filter(Boolean)
    const box = this.boxOf(element, depth)
    const own = this.scan.pieces(element)
    return box ? [...restOfRow(this.scan, box), ...this.scan.pieces(box)].filter((text) => !own.includes(text)) : []
  }

  isIn(element: Element, row: Row): boolean {
    const around = this.textsAround(element, row)
    return row.texts.every((text) => around.includes(text))
  }

  /** Whether the element stands in one of several sibling boxes of a kind, as in a table, a list or a grid of cards. */
  isRepeated(element: Element): boolean {
    const box = this.ownLine(element).at(-1)
    if (!box || box === element) return false
    const isSameKind = (other: Element): boolean =>
      other.localName === box.localName &&
      (box.matches(`${ROW}, form, fieldset`) || other.classList[0] === box.classList[0])
    return [...this.counts.keys()].some(
      (other) => other !== box && parentOf(other) === parentOf(box) && isSameKind(other),
    )
  }

  /** The texts that this element has beside it and no look-alike has: the most telling ones, from the nearest box. */
  rowOf(element: Element, target: Target): Row | undefined {
    const others = this.alikes.filter((other) => other !== element)
    const depths = [...Array(MAX_DEPTH).keys()].map((index) => ({ depth: index + 1 }))
    const ways: ReadonlyArray<Omit<Row, "texts">> =
      others.length > 0 ? [{}, ...depths, { heading: true }] : closest(element, "tr, [role=row]") ? [{}] : []
    let fallback: Row | undefined
    for (const way of ways) {
      const box = way.heading ? undefined : this.boxOf(element, way.depth)
      const worth = (text: string): number => worthOf(this.scan, text, box, target)
      const texts = distinguishing(
        this.textsAround(element, way),
        others.map((other) => this.textsAround(other, way)),
        worth,
      )
      if (texts?.every((text) => worth(text) > PASSING)) return { texts, ...way }
      fallback ??= texts && { texts, ...way }
    }
    return fallback
  }
}
