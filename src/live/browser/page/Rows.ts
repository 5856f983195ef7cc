import type { Row } from "../../../domain/Locator.js"
import { closest, lineOf, parentOf } from "./Dom.js"
import type { Scan } from "./Scan.js"

/* Telling an element from its look-alikes by the text beside it. */

const ROW = "tr, li, article, [role=row], [role=listitem], [role=article]"
const HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]"
const MAX_DEPTH = 4
const MAX_TEXT_LENGTH = 120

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

  private textsAround(element: Element, { depth, heading }: Omit<Row, "texts">): ReadonlyArray<string> {
    if (heading) return [this.headingOf(element) ?? ""].filter(Boolean)
    const box =
      depth === undefined
        ? this.ownLine(element)
            .slice(1)
            .find((ancestor) => ancestor.matches(ROW))
        : this.levels(element).slice(0, depth).at(-1)
    const own = this.scan.pieces(element)
    return box ? this.scan.pieces(box).filter((text) => !own.includes(text)) : []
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

  /** The fewest texts, from the nearest box, that this element has beside it and no look-alike has. */
  rowOf(element: Element): Row | undefined {
    const others = this.alikes.filter((other) => other !== element)
    const depths = [...Array(MAX_DEPTH).keys()].map((index) => ({ depth: index + 1 }))
    const ways = others.length > 0 ? [{}, ...depths, { heading: true }] : closest(element, "tr, [role=row]") ? [{}] : []
    for (const way of ways) {
      const texts = distinguishing(
        this.textsAround(element, way),
        others.map((other) => this.textsAround(other, way)),
      )
      if (texts) return { texts, ...way }
    }
    return undefined
  }
}

/** A row's number, a count, a price, a size or a time says nothing lasting of which row it is. */
const isLasting = (text: string): boolean =>
  text.length <= MAX_TEXT_LENGTH &&
  /[\p{L}\p{N}]/u.test(text) &&
  !/^#?\d{1,3}\.?$|^\D{0,3}\p{Sc}[\d\s.,-]+$|^[\d\s.,-]+(\p{Sc}|%|[kmg]i?b|[A-Z]{3})$|^[\d\s,.]*[.,]\d\d$|\bago$|^\d\d?:\d\d/iu.test(
    text.replace(/ [a-z]{3}$/, ""),
  )

const distinguishing = (
  own: ReadonlyArray<string>,
  others: ReadonlyArray<ReadonlyArray<string>>,
): ReadonlyArray<string> | undefined => {
  const rivalsFor = (texts: ReadonlyArray<string>): number =>
    others.filter((other) => texts.every((text) => other.includes(text))).length
  // A column in which no two rows agree is a name or a key. One that only happens to differ here may be a status.
  const isKey = (index: number): boolean =>
    new Set(others.map((other, row) => other[index] ?? row)).size === others.length
  const key = own.find((text, index) => isLasting(text) && rivalsFor([text]) === 0 && isKey(index))
  if (key !== undefined) return [key]
  const chosen: Array<string> = []
  for (const text of own.filter(isLasting)) {
    if (rivalsFor([...chosen, text]) < rivalsFor(chosen)) chosen.push(text)
    if (chosen.length > 0 && rivalsFor(chosen) === 0) return chosen
  }
  return undefined
}
