import { now } from "../work/Intercept.js"
import { readCell } from "./Cell.js"
import { currenciesFor } from "./Currencies.js"
import { closest, contains, lineOf } from "./Dom.js"
import { extentOf, isSizedByScript } from "./Extent.js"
import { countsElements } from "./Fields.js"
import { faultIn, identityOf, type Rows, type RowsRequest, rowsOf } from "./Lists.js"
import { type Cells, type FieldFault, fieldsOfRow } from "./Read.js"
import { cellsOfRow, partsOfRow } from "./RowParts.js"
import { Scan } from "./Scan.js"
import { across, moveTo, pageBox, type Step, type Steps, scrollerOf, stepOf } from "./Scrolling.js"

/* Reading the whole of a list that draws only the rows and the columns that are in view. */

/** Room that is no row's: a scroll bar, a margin, a line of totals. */
const SLACK = 60
/** Where in the view the last row that was read is put. Above it there may be a heading. */
const OVERLAP = 0.25

interface Span {
  readonly top: number
  readonly bottom: number
}

/** A row, with those of its fields that have shown so far. */
interface Line {
  readonly row: Element
  readonly number: string | null
  /** For each field, by where each of its matches stands. */
  readonly texts: ReadonlyArray<Map<string | Element, string | null>>
  readonly faults: Array<FieldFault | undefined>
}

const numberOf = (row: Element): string | null =>
  row.ariaRowIndex ?? (row.ariaLevel === null ? row.ariaPosInSet : null) ?? row.getAttribute("data-index")

/** The box that has a row and the others beside it. */
const holderOf = (row: Element): Element | undefined =>
  lineOf(row)
    .slice(1, 4)
    .find((box) => box.childElementCount > 1)

/** What a script has sized in order to keep room for rows: a box around them, or an empty one beside them. */
const tracksOf = (holder: Element, scroller: Element): ReadonlyArray<Element> => {
  const boxes = lineOf(holder)
    .slice(0, scroller === pageBox() ? 2 : 4)
    .filter((box) => contains(scroller, box))
  const spacers = boxes
    .flatMap((box) => [...box.children])
    .filter((box) => box.textContent.trim() === "" && !box.querySelector("img, canvas, iframe, video, svg"))
  return [...boxes, ...spacers].filter(
    (box) => box !== scroller && [box, ...(spacers.includes(box) ? box.children : [])].some(isSizedByScript),
  )
}

const lacksColumns = (scan: Scan, row: Element, x: Element | undefined): boolean => {
  const cells = x && row.matches("[role=row], [aria-rowindex]") ? partsOfRow(scan, row).flatMap(cellsOfRow) : []
  const width = cells.reduce((sum, cell) => sum + cell.getBoundingClientRect().width, 0)
  return cells.length > 0 && width < (x?.scrollWidth ?? 0) - SLACK
}

class Sweep {
  private readonly rows: Array<Cells> = []
  private readonly identities: Array<string> = []
  private currencies: ReadonlyArray<string> | undefined
  /** How far down the list has been read. */
  private mark: number | undefined
  private readonly numbers = new Set<string>()
  /** For rows without a number: where each text has stood, and what each element said at the last look. */
  private readonly places = new Map<string, ReadonlyArray<number>>()
  private last = { texts: new Map<Element, string>(), height: 0 }
  private holder: Element | undefined
  /** Where `each` takes only some rows, the number that the list states is not theirs. */
  private takesAll = true

  constructor(
    private readonly y: Element | undefined,
    private readonly x: Element | undefined,
    /** The room is for rows. Otherwise it may be a panel's, of a fixed height. */
    private isSure: boolean,
  ) {}

  /** From the start of the list's box, wherever that is scrolled to. */
  private spanOf(element: Element): Span {
    const { y } = this
    const shift = !y ? -scrollY : (y === pageBox() ? 0 : y.getBoundingClientRect().top) - y.scrollTop
    const { top, bottom } = element.getBoundingClientRect()
    return { top: top - shift, bottom: bottom - shift }
  }

  /** Where the rows end that go on from the mark without a gap. A row with the focus may be kept far from the others. */
  private reach(rows: ReadonlyArray<Element>): number | undefined {
    const inner = rows.filter((row) => !this.y || contains(this.y, row))
    const middle = inner[inner.length >> 1]
    if (middle) this.holder = holderOf(middle)
    const others = [...(this.holder?.children ?? [])].filter((child) => child.textContent.trim() !== "")
    const spans = [...inner, ...others].map((row) => this.spanOf(row)).sort((a, b) => a.top - b.top)
    const goesOn = (end: number, { top, bottom }: Span): number =>
      top <= end + Math.max(SLACK, bottom - top) ? Math.max(end, bottom) : end
    const start = this.mark ?? spans[0]?.top
    return start === undefined ? undefined : spans.reduce(goesOn, start)
  }

  private hasRoomBelow(rows: ReadonlyArray<Element>): boolean {
    const { y, holder, mark = 0 } = this
    const floor = Math.max(mark, ...(y && holder ? tracksOf(holder, y) : []).map((box) => this.spanOf(box).bottom))
    return this.isSure && floor - mark > SLACK + (rows.at(-1)?.getBoundingClientRect().height ?? 0)
  }

  private isNew(row: Element): boolean {
    const number = numberOf(row)
    if (number !== null) return !this.numbers.has(number)
    const { top, bottom } = this.spanOf(row)
    // Rows move where a list has only now measured them, and a heading stays in view.
    const mayHaveMoved = this.last.height !== this.y?.scrollHeight || !this.holder?.contains(row)
    if (mayHaveMoved && this.last.texts.get(row) === row.textContent) return false
    return !this.places.get(row.textContent)?.some((place) => Math.abs(place - top) < (bottom - top) / 2)
  }

  private note(all: ReadonlyArray<Element>): void {
    for (const row of all) {
      const number = numberOf(row)
      if (number !== null) this.numbers.add(number)
      else this.places.set(row.textContent, [...(this.places.get(row.textContent) ?? []), this.spanOf(row).top])
    }
    this.last = { texts: new Map(all.map((row) => [row, row.textContent])), height: this.y?.scrollHeight ?? 0 }
  }

  /** Takes the fields that show now, and says whether that is all of them. */
  private fill({ each, fields }: RowsRequest, lines: ReadonlyArray<Line>): boolean {
    const scan = new Scan()
    const drawn = new Map(rowsOf(scan, each).map((row) => [numberOf(row), row]))
    const figures: Array<Element> = []
    for (const [at, line] of lines.entries()) {
      const row = (line.number !== null && drawn.get(line.number)) || line.row
      for (const [index, field] of fields.entries()) {
        const texts = line.texts[index]
        // One that counts elements means them from the first column.
        const isOutOfCount = Boolean(this.x?.scrollLeft && field.target && countsElements(field.target))
        if (!texts || (texts.size > 0 && !field.all) || isOutOfCount) continue
        const isFirst = this.rows.length + at === 0
        const looks = partsOfRow(scan, row).map((part) =>
          fieldsOfRow(scan, part, [{ ...field, optional: true }], isFirst),
        )
        const elements = looks.flatMap((look) => ("field" in look ? [] : look.flat()))
        for (const element of elements) {
          const cell = element.closest("[aria-colindex]")
          const place = cell && `${cell.ariaColIndex} ${elements.filter((own) => cell.contains(own)).indexOf(element)}`
          texts.set(place ?? element, readCell(scan, element, field))
        }
        if (field.figure) figures.push(...elements)
        const fault = row.isConnected ? looks.find((look) => "field" in look) : { matches: [], why: undefined }
        // Its column need show only once.
        if (!(index in line.faults) || fault?.why !== "column") line.faults[index] = fault && { ...fault, field: index }
      }
    }
    if (figures.length > 0) this.currencies ??= currenciesFor(scan, figures)
    return lines.every(({ texts }) => fields.every(({ all }, index) => !all && texts[index]?.size))
  }

  private *take(request: RowsRequest, fresh: ReadonlyArray<Element>): Steps<Rows | undefined> {
    const { fields } = request
    const lines = fresh.map(
      (row): Line => ({ row, number: numberOf(row), texts: fields.map(() => new Map()), faults: [] }),
    )
    yield* across(this.x, "x", () => lines.length === 0 || this.fill(request, lines))
    if (this.x) yield* moveTo(this.x, "x", 0)
    for (const [at, { row, texts, faults }] of lines.entries()) {
      const field = fields.findIndex(
        ({ optional, all }, index) => !texts[index]?.size && (!(optional || all) || faults[index]),
      )
      if (field >= 0)
        return faultIn(new Scan(), fields, row, this.rows.length + at, faults[field] ?? { field, matches: [] })
    }
    for (const { row, texts } of lines) {
      const cells = texts.map((own, index) => (fields[index]?.all ? [...own.values()] : ([...own.values()][0] ?? null)))
      this.rows.push(cells)
      this.identities.push(identityOf(row, cells))
    }
    return undefined
  }

  /** Reads on from the mark. `patience` is how long rows that are due may take to show. */
  *read(request: RowsRequest, patience: number): Steps<Rows> {
    const { x, y } = this
    const { each, limit = Number.POSITIVE_INFINITY } = request
    const earlier = this.rows.length
    const showMark = (): Steps<void> => moveTo(y ?? pageBox(), "y", (this.mark ?? 0) - (y?.clientHeight ?? 0) * OVERLAP)
    if (x) yield* moveTo(x, "x", 0)
    if (y) yield* showMark()
    let isWhole = false
    for (let deadline = now() + patience; !isWhole && this.rows.length - earlier < limit; ) {
      const scan = new Scan()
      const rows = rowsOf(scan, each)
      const reach = this.reach(rows)
      this.takesAll &&= extentOf(rows).size !== undefined
      const hasGrown = reach !== undefined && reach > (this.mark ?? 0) + 1
      const isLast = !y || (!hasGrown && this.mark !== undefined && !this.hasRoomBelow(rows))
      const due = rows.filter((row) => isLast || this.spanOf(row).top < (reach ?? 0))
      const fresh = due
        .filter((row) => this.isNew(row) && partsOfRow(scan, row).find((part) => due.includes(part)) === row)
        .slice(0, earlier + limit - this.rows.length)
      const isBusy = rows[0] !== undefined && closest(rows[0], "[aria-busy=true]") !== undefined
      const fault = isBusy ? ({ status: "busy" } as const) : yield* this.take(request, fresh)
      if (!fault) this.note(due)
      if (fault || !(hasGrown || isLast)) {
        if (now() < deadline) yield "waiting"
        else if (fault) return fault
        else break
        continue
      }
      this.isSure ||= hasGrown && this.mark !== undefined
      this.mark = reach
      isWhole = isLast
      deadline = now() + patience
      if (!isWhole && this.rows.length - earlier < limit) yield* showMark()
    }
    const isStuck = (!isWhole && this.rows.length - earlier < limit) || undefined
    // With nothing new, its last row says where the list still stands.
    const appended = earlier > 0 && this.rows.length > earlier
    const from = appended ? earlier : Math.max(0, earlier - 1)
    const last = extentOf(rowsOf(new Scan(), each))
    const extent = { ...last, size: this.takesAll ? last.size : undefined, hasUndrawn: !isWhole, isStuck }
    const [rows, identities] = [this.rows.slice(from), this.identities.slice(from)]
    return { status: "rows", rows, identities, appended, extent, currencies: this.currencies }
  }
}

const sweepFor = (scan: Scan, rows: ReadonlyArray<Element>): Sweep | undefined => {
  const row = rows[rows.length >> 1]
  if (!row) return undefined
  const scroller = scrollerOf(row, "y")
  const holder = holderOf(row)
  const { hasUndrawn, size = 0 } = extentOf(rows)
  const heightOf = (box: Element | undefined): number => box?.getBoundingClientRect().height ?? 0
  const [top, bottom] = [rows[0], rows.at(-1)].map((end) => end?.getBoundingClientRect())
  const drawn = (bottom?.bottom ?? 0) - (top?.top ?? 0)
  const isRoom = (track: Element): boolean => heightOf(track) - (contains(track, row) ? drawn : 0) > heightOf(row) / 2
  const keepsRoom = scroller && holder && (size > rows.length || tracksOf(holder, scroller).some(isRoom))
  const y = keepsRoom || hasUndrawn ? (scroller ?? pageBox()) : undefined
  const [x] = partsOfRow(scan, row).flatMap((part) => scrollerOf(part, "x") ?? [])
  const isWide = lacksColumns(scan, row, x)
  return y || isWide || partsOfRow(scan, row).length > 1 ? new Sweep(y, isWide ? x : undefined, hasUndrawn) : undefined
}

let sweep: Sweep | undefined
let steps: Steps<Rows> | undefined

/** Says whether the list must be scrolled through. One that `goesOn` has been scrolled for more since it was last read. */
export const beginSweep = (request: RowsRequest, goesOn: boolean, patience: number): boolean => {
  const scan = new Scan()
  sweep = (goesOn && sweep) || sweepFor(scan, rowsOf(scan, request.each))
  steps = sweep?.read(request, patience)
  return sweep !== undefined
}

export const sweepOn = (): Promise<Step<Rows> | undefined> => stepOf(steps)
