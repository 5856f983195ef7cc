import { Diagnostic, type Json, type Target, Tool } from "browserflow"
import { attempt, canonical, collapse, type JsonObject, own, quote } from "browserflow/pack"
import * as Effect from "effect/Effect"
import { isRecord } from "effect/Predicate"
import { checkMatches } from "./All.js"
import type { Result, Stage } from "./Definition.js"
import { isFigure } from "./Field.js"
import { type List, type ListOp, readList } from "./List.js"
import type { Loop, Progress, Round } from "./Loop.js"
import { RowFinder } from "./RowFinder.js"

/*
 * A list's `do`. The whole list is read first, and each row is then looked for by what it read. So a row that leaves or
 * moves is neither skipped nor done twice, and a row that a commit adds is not done at all.
 */

type Row = Round & { readonly row: JsonObject; readonly rowTarget: Target }

const refuse = (message: string, hint: string): Diagnostic =>
  new Diagnostic({ code: "tool.browser.locator_ambiguous", message, hint })

export const needsKey = (as: string): Pick<Diagnostic, "message" | "hint"> => ({
  message: `the list "${as}" needs a key, since an op in its do may commit.`,
  hint: "Name the field that tells its rows apart, as in key: id. If those ops change nothing, mark them commit: false.",
})

const rowsOf = (operation: ListOp, { items, cells, turns, clash }: List, { proof }: Stage): ReadonlyArray<Row> => {
  const { as, each, fields = {}, key } = operation
  const counts = new Map<string, number>()
  return items.map((row, index) => {
    const telling = Object.entries(fields).flatMap(([name, field], column) => {
      const text = cells[index]?.[column]
      const target = own(proof?.fields, name)?.target ?? field.target
      const tells = (text === null || typeof text === "string") && (key === undefined || name === key)
      return tells ? { target, attribute: field.attribute, figure: isFigure(field), text } : []
    })
    const rowTarget = { ...each, cells: telling }
    if (key !== undefined) {
      const value = own(row, key) ?? null
      if (row === clash)
        throw refuse(
          `two different rows of the list "${as}" have the ${key} ${quote(value)}, so nothing was done with any.`,
          "Choose a key that tells all rows apart.",
        )
      if (value === null || value === "")
        throw refuse(`row ${index + 1} of the list "${as}" has no ${key}.`, "Narrow each, or choose another key.")
      const name = isRecord(value) ? value.text : value
      return { key: canonical(value), name: `row ${collapse(`${name}`).slice(0, 60)}`, row, rowTarget }
    }
    const texts = canonical(telling.map(({ text }) => text))
    const nth = counts.get(texts) ?? 0
    counts.set(texts, nth + 1)
    if (nth > 0 && turns > 0)
      throw refuse(
        `row ${index + 1} of the list "${as}" reads the same as an earlier one, so it could not be found again.`,
        "Add a field that tells them apart, such as the href of a link.",
      )
    return { key: `${index + 1}`, name: `row ${index + 1}`, row, rowTarget: { ...rowTarget, nth } }
  })
}

/** The rows that an earlier attempt set out to do and has not done, as the list has them now. */
const rowsLeft = (
  { as }: ListOp,
  { plan, resultOf }: Progress,
  rows: ReadonlyArray<Row>,
  isWhole: boolean,
): Effect.Effect<ReadonlyArray<Row | JsonObject>, Diagnostic> => {
  const byKey = new Map(rows.map((row) => [row.key, row]))
  const current = (key: Json): Effect.Effect<ReadonlyArray<Row | JsonObject>, Diagnostic> => {
    const found = resultOf(`${key}`) ?? byKey.get(`${key}`)
    if (found) return Effect.succeed([found])
    const gone = { code: "tool.browser.row_gone", message: `the row ${key} is no longer in the list "${as}".` } as const
    return isWhole
      ? Effect.as(Tool.warn({ ...gone, hint: "It was left out." }), [])
      : new Diagnostic({ ...gone, hint: "It may have moved past the list's limit." })
  }
  return Effect.map(Effect.forEach(plan, current), (all) => all.flat())
}

/** An `optional` list may be absent, but not once its rounds have begun. */
const unexcused = (failure: Diagnostic): Diagnostic =>
  failure.code === "tool.browser.locator_missing" && failure.nested === undefined
    ? new Diagnostic({ ...failure.toJSON(), code: "tool.browser.row_gone" })
    : failure

const inTurn = (
  operation: ListOp,
  rows: ReadonlyArray<Row | JsonObject>,
  isToDo: (row: Row | JsonObject) => row is Row,
  finder: RowFinder,
  loop: Loop,
  { trail }: Stage,
): Effect.Effect<ReadonlyArray<JsonObject>, Diagnostic> =>
  Effect.gen(function* () {
    const results: Array<JsonObject> = []
    for (const row of rows) {
      if (!loop.setting.goesOn()) return results
      if (!isToDo(row)) {
        results.push(row)
        continue
      }
      const { commits } = trail
      if (!(yield* finder.enter(row.rowTarget)))
        return yield* new Diagnostic({
          code: "tool.browser.row_gone",
          message: `${row.name} is no longer in the list "${operation.as}", or no longer reads ${quote(row.rowTarget.cells?.[0]?.text)}.`,
          hint: operation.key === undefined ? "If its other fields may change, give the list a key." : undefined,
        })
      results.push(yield* loop.round(row, row.row))
      if (operation.key === undefined && trail.commits > commits)
        return yield* new Diagnostic({ code: "ops.invalid", ...needsKey(operation.as) })
      yield* finder.leave()
    }
    if (!loop.setting.isLast) yield* finder.showList()
    return results
  }).pipe(Effect.mapError(unexcused))

/** Reads a list, and does its ops for each row. */
export const doRows = (operation: ListOp, stage: Stage): Effect.Effect<Result, Diagnostic> =>
  Effect.gen(function* () {
    const { browser, proof, trail } = stage
    const loop = stage.loop()
    const progress = yield* loop.progress
    const done = progress?.plan.flatMap((key) => progress.resultOf(`${key}`) ?? []) ?? []
    // The list may well be empty by now.
    if (done.length === progress?.plan.length) return { value: done }
    const start = trail.way
    const limit = operation.limit && operation.limit + done.length
    const reading = readList(browser, { ...operation, limit }, proof)
    const list = yield* progress ? Effect.mapError(reading, unexcused) : reading
    if (!progress) yield* checkMatches(list, operation)
    const rows = yield* attempt(() => rowsOf(operation, list, stage))
    if (!progress) yield* loop.begin(rows.map(({ key }) => key))
    const isWhole = operation.limit === undefined || rows.length < operation.limit
    const all = progress ? yield* rowsLeft(operation, progress, rows, isWhole) : rows
    const toDo = new Set<unknown>(rows)
    const finder = new RowFinder(operation, stage, { start, list, hasCommits: loop.setting.hasCommits })
    const value = yield* inTurn(operation, all, (row): row is Row => toDo.has(row), finder, loop, stage)
    return { value, proof: list.proof }
  })
