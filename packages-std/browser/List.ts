import { type BrowserService, Diagnostic, type Json, Kit, type ReadOutcome, type Target } from "browserflow"
import * as Effect from "effect/Effect"
import { type OperationOf, toList } from "./Operation.js"
import { toValue } from "./values/Value.js"

const MAX_ROWS = 200_000
const MAX_TURNS = 5000

type Row = ReadOutcome["rows"][number]

/** Follows a list from turn to turn, and tells which of the rows now showing have not been read. */
class Pages {
  private readonly earlier = new Set<string>()
  private showing: ReadonlyArray<string> = []

  constructor(private readonly scrolls: boolean) {}

  fresh({ rows, appended }: ReadOutcome): ReadonlyArray<Row> {
    const before = this.showing
    const read = rows.map((row) => JSON.stringify(row))
    this.showing = appended ? [...before, ...read] : read
    if (appended) return rows
    const page = Kit.digestOf(read)
    if (this.earlier.has(page) || `${before}` === `${read}`) return []
    this.earlier.add(page)
    return rows.slice(this.overlap(before, read))
  }

  /** A list that is drawn anew with more rows starts with all the old ones; one that scrolls, with the last of them. */
  private overlap(before: ReadonlyArray<string>, now: ReadonlyArray<string>): number {
    const continues = (start: number): boolean =>
      before.length - start <= now.length && before.every((row, index) => index < start || row === now[index - start])
    const start = before.findIndex((_, index) => (index === 0 || this.scrolls) && continues(index))
    return start < 0 ? 0 : before.length - start
  }
}

/** Reads a list across its pages. The op's placeholders are filled in already. */
export const readList = (
  browser: BrowserService,
  {
    each,
    fields = {},
    next,
    limit,
    key,
    empty,
    timeout,
    locale,
    as,
    dialog,
    commit,
    allowStatus = [],
  }: OperationOf<"extract"> & { readonly each: Target },
): Effect.Effect<ReadonlyArray<Json>, Diagnostic> =>
  Effect.gen(function* () {
    const columns = Object.entries(fields).map(([name, field]) => ({ name, locale, ...field }))
    const readings = columns.map(({ name, target, attribute, optional, type }) => ({
      name,
      target,
      attribute,
      optional,
      figure: type === "money" || type === "number" || undefined,
    }))
    const pages = new Pages(next === "scroll")
    const keys = new Set<string>()
    const items: Array<Json> = []

    const take = (outcome: ReadOutcome, rows: ReadonlyArray<Row>): void => {
      for (const row of rows) {
        if (items.length === limit) return
        const entries = columns.map((column, index): [string, Json] => [
          column.name,
          toValue(row[index] ?? null, column, outcome, `"${column.name}" in row ${items.length + 1}`),
        ])
        const item = Object.fromEntries(entries)
        const identity = key === undefined || item[key] === null ? undefined : JSON.stringify(item[key])
        if (identity !== undefined && keys.has(identity)) continue
        if (identity !== undefined) keys.add(identity)
        items.push(item)
      }
    }

    for (let turns = 0; turns <= MAX_TURNS && items.length <= MAX_ROWS; turns++) {
      const continued = turns > 0 || undefined
      // Rows past the limit are left unread, so that a fault in one of them stops nothing. Repeats make the count unknown.
      const most = key === undefined && !continued ? limit : undefined
      const outcome = yield* browser.read({
        op: "rows",
        each,
        fields: readings,
        empty,
        timeout,
        continued,
        limit: most,
      })
      const rows = pages.fresh(outcome)
      yield* Kit.attempt(() => take(outcome, rows))
      if (next === undefined || rows.length === 0 || items.length === limit) return items
      if (
        (yield* browser.act({
          op: "turn",
          rows: each,
          next,
          timeout,
          dialog,
          commit,
          allowStatus: toList(allowStatus),
        })).ended
      )
        return items
    }
    return yield* new Diagnostic({
      code: "tool.browser.list_too_long",
      message: `the list "${as}" had not ended after ${items.length} rows. The most is ${MAX_ROWS} rows on ${MAX_TURNS} pages.`,
      hint: "Give it a limit.",
    })
  })
