import { type BrowserService, Diagnostic, type Json, type ReadOutcome } from "browserflow"
import { attempt, type JsonObject, type Proof, plural } from "browserflow/pack"
import * as Effect from "effect/Effect"
import type { Options, Result } from "./Definition.js"
import { isFigure, type Rows } from "./Field.js"
import { doubtAbout, type Ending, type Progress, totalOf } from "./ListEnd.js"
import { Pages, type Row } from "./Pages.js"
import { toValue } from "./values/Value.js"

const MAX_ROWS = 200_000
const MAX_TURNS = 5000

/** Its placeholders are filled in already. */
export type ListOp = Rows & Options & { readonly as: string }

const incomplete = ({ as }: ListOp, rows: number, reason: string, hint: string): Diagnostic =>
  new Diagnostic({
    code: "tool.browser.list_incomplete",
    message: `the list "${as}" stopped after ${plural(rows, "row")}, without proof of its end: ${reason}.`,
    hint,
  })

const HINT =
  "If the list ends like that, record its ops again, which teaches the Recording so. For only some rows, give it a limit; for rows that move, a key."

/** A list as it was read. */
export interface List extends Result {
  readonly items: ReadonlyArray<JsonObject>
  /** The texts that each item was made from. */
  readonly cells: ReadonlyArray<Row>
  /** How often it was turned. */
  readonly turns: number
  /** An item whose key came again, in a row that read otherwise. */
  readonly clash: JsonObject | undefined
}

/** The rows as the op gives them: typed, and each key once. */
class Items {
  readonly all: Array<JsonObject> = []
  readonly cells: Array<Row> = []
  clash: JsonObject | undefined
  private readonly keys = new Map<string, JsonObject>()

  constructor(private readonly operation: ListOp) {}

  get isFull(): boolean {
    return this.all.length === this.operation.limit
  }

  add(outcome: ReadOutcome, rows: ReadonlyArray<Row>): void {
    const { fields = {}, locale, key } = this.operation
    const columns = Object.entries(fields).map(([name, field]) => ({ name, locale, ...field }))
    for (const row of rows) {
      if (this.isFull) return
      const entries = columns.map((column, index): [string, Json] => [
        column.name,
        toValue(row[index] ?? null, column, outcome, `"${column.name}" in row ${this.all.length + 1}`),
      ])
      const item = Object.fromEntries(entries)
      const identity = key === undefined || item[key] === null ? undefined : JSON.stringify(item[key])
      const twin = identity === undefined ? undefined : this.keys.get(identity)
      if (twin && JSON.stringify(twin) !== JSON.stringify(item)) this.clash ??= twin
      if (twin) continue
      if (identity !== undefined) this.keys.set(identity, item)
      this.all.push(item)
      this.cells.push(row)
    }
  }
}

/** Reads a list across its pages, and gives how it ended, for a Recording. `proof` is absent while recording. */
export const readList = (
  browser: BrowserService,
  operation: ListOp,
  proof: Proof | undefined,
): Effect.Effect<List, Diagnostic> =>
  Effect.gen(function* () {
    const { each, fields = {}, next, limit, key, empty, timeout, dialog, commit, allowStatus = [] } = operation
    const readings = Object.entries(fields).map(([name, field]) => {
      const { target, attribute, optional, all } = field
      return { name, target, attribute, optional, all, figure: isFigure(field) }
    })
    const pages = new Pages(next === "scroll")
    const items = new Items(operation)
    let progress: Progress | undefined
    let turns = 0
    const whole = (): List => ({ value: items.all, items: items.all, cells: items.cells, turns, clash: items.clash })

    const end = (ending: Ending): Effect.Effect<List, Diagnostic> => {
      // The Journals of format 1 hold nothing of a page but its rows.
      if (!progress) return Effect.succeed(whole())
      const doubt = doubtAbout(ending, progress, proof)
      if (doubt) return incomplete(operation, items.all.length, doubt, HINT)
      // A Run takes these endings without evidence.
      const seen = ending === "empty" || ending === "scrolled" || ending === "missing" ? undefined : ending
      return Effect.succeed({ ...whole(), proof: { end: seen, total: totalOf(progress) } })
    }

    for (; turns <= MAX_TURNS && items.all.length <= MAX_ROWS; turns++) {
      const continued = turns > 0 || undefined
      // Rows past the limit are left unread, so that a fault in one of them stops nothing. Repeats make the count unknown.
      const most = key === undefined && !continued ? limit : undefined
      const request = { each, fields: readings, empty, timeout, continued, limit: most }
      const outcome = yield* browser.read({ op: "rows", ...request })
      const { list } = outcome
      const rows = pages.fresh(outcome)
      yield* attempt(() => items.add(outcome, rows))
      if (items.isFull) return whole()
      if (list?.hasUndrawn && (next !== "scroll" || list.isStuck))
        return yield* incomplete(
          operation,
          items.all.length,
          "the page keeps room for more rows, and did not draw them when it was scrolled there",
          "If the site is only slow, give the op a longer timeout. For only some rows, give it a limit.",
        )
      if (next === undefined) return whole()
      if (outcome.rows.length === 0) return yield* end(list?.saysEmpty ? "empty" : "blank")
      const hasTwins = pages.hasTwins && key === undefined
      const turned = (progress?.pages ?? 0) + (rows.length > 0 ? 1 : 0)
      progress = list && { rows: pages.count, pages: turned, first: progress?.first ?? list, last: list, hasTwins }
      if (rows.length === 0) return yield* end(next === "scroll" ? "scrolled" : "repeat")
      const options = { timeout, dialog, commit, allowStatus: [allowStatus].flat() }
      const turn = yield* browser.act({ op: "turn", rows: each, next, ...options })
      if (turn.ended) return yield* end(turn.end ?? "missing")
    }
    return yield* new Diagnostic({
      code: "tool.browser.list_too_long",
      message: `the list "${operation.as}" had not ended after ${items.all.length} rows. The most is ${MAX_ROWS} rows on ${MAX_TURNS} pages.`,
      hint: "Give it a limit.",
    })
  })
