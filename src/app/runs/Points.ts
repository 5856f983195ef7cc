import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import { formatPath, isObject, type Json, type Path } from "../../core/domain/Json.js"
import { clip } from "../../core/domain/Text.js"
import { History } from "../../core/journal/History.js"
import type { RunSummary, Store } from "../../core/journal/Store.js"
import type { Point } from "./Views.js"

const MOST_POINTS = 1000
const MOST_NUMBERS = 30
/** Where Journals are huge, a chart of fewer Runs is better than a long wait. */
const PATIENCE_MS = 2000

const numbersIn = (value: Json | undefined, path: Path = []): ReadonlyArray<readonly [string, number]> => {
  if (typeof value === "number") return [[formatPath(path) || "output", value]]
  return isObject(value) ? Object.entries(value).flatMap(([key, item]) => numbersIn(item, [...path, key])) : []
}

const pointOf = (store: Store, { runId, startedAt }: RunSummary): Work<Point> =>
  Effect.map(store.read(runId), ({ entries }) => {
    const [flow] = new History(entries).flows
    const inputs = Object.entries(flow?.start.input ?? {})
      .map(([name, value]) => `${name}=${clip(typeof value === "string" ? value : JSON.stringify(value), 200)}`)
      .sort()
      .join(", ")
    return { runId, startedAt, inputs, numbers: Object.fromEntries(numbersIn(flow?.output).slice(0, MOST_NUMBERS)) }
  })

/** The numbers that a Flow's newest successful Runs gave, oldest first. */
export const pointsOf = (store: Store, flow: string): Work<ReadonlyArray<Point>> =>
  Effect.gen(function* () {
    const runs = (yield* store.list()).filter((run) => run.flow === flow && run.status === "succeeded")
    const deadline = Date.now() + PATIENCE_MS
    const points: Array<Point> = []
    for (const run of runs.slice(0, MOST_POINTS)) {
      if (Date.now() > deadline) break
      points.push(...(yield* Effect.match(pointOf(store, run), { onSuccess: (point) => [point], onFailure: () => [] })))
    }
    return points.reverse()
  })
