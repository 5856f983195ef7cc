import type { ReadOutcome } from "browserflow"

export type Row = ReadOutcome["rows"][number]

interface Line {
  readonly row: Row
  /** The fields that are read, and the whole row. */
  readonly fields: string
  readonly identity: string
}

/** Follows a list from turn to turn, and tells which of the rows now showing have not been read. */
export class Pages {
  /** How many rows have been given, and whether one of them was the same in all as one on an earlier page. */
  count = 0
  hasTwins = false
  private readonly earlier = new Set<string>()
  private readonly given = new Map<string, number>()
  private showing: ReadonlyArray<Line> = []

  constructor(private readonly scrolls: boolean) {}

  fresh({ rows, appended, list }: ReadOutcome): ReadonlyArray<Row> {
    const before = this.showing
    const read = rows.map((row, index): Line => {
      const fields = JSON.stringify(row)
      return { row, fields, identity: list?.identities[index] ?? fields }
    })
    this.showing = appended ? [...before, ...read] : read
    const fresh = appended ? read : this.unread(before, read, list !== undefined)
    this.hasTwins ||= fresh.some(({ identity }) => this.given.has(identity))
    for (const { identity } of fresh) this.given.set(identity, (this.given.get(identity) ?? 0) + 1)
    this.count += fresh.length
    return fresh.map(({ row }) => row)
  }

  private unread(before: ReadonlyArray<Line>, now: ReadonlyArray<Line>, isWhole: boolean): ReadonlyArray<Line> {
    const page = JSON.stringify(now.map(({ identity }) => identity))
    if (this.earlier.has(page)) return []
    this.earlier.add(page)
    // A row that is drawn anew may say something else beside its fields, such as how old it is.
    const mayBeRedrawn = this.scrolls || now.length > before.length
    const overlap = this.overlap(before, now, "identity") || (mayBeRedrawn ? this.overlap(before, now, "fields") : 0)
    return (isWhole && this.beyondAll(now)) || now.slice(overlap)
  }

  /** A list that is drawn anew with more rows starts with all the old ones; one that scrolls, with the last of them. */
  private overlap(before: ReadonlyArray<Line>, now: ReadonlyArray<Line>, by: "identity" | "fields"): number {
    const continues = (start: number): boolean =>
      before.length - start <= now.length &&
      before.every((line, index) => index < start || line[by] === now[index - start]?.[by])
    const start = before.findIndex((_, index) => (index === 0 || this.scrolls) && continues(index))
    return start < 0 ? 0 : before.length - start
  }

  /** For a page that has every row so far, as "Show all" gives: its other rows. */
  private beyondAll(now: ReadonlyArray<Line>): ReadonlyArray<Line> | undefined {
    if (now.length < this.count) return undefined
    const left = new Map(this.given)
    const others = now.filter(({ identity }) => {
      const times = left.get(identity) ?? 0
      left.set(identity, times - 1)
      return times <= 0
    })
    return now.length - others.length === this.count ? others : undefined
  }
}
