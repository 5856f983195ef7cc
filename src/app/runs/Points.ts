import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import { patience } from "./Patience.js"
import type { RunIndex } from "./RunIndex.js"
import type { ChartView } from "./Views.js"

const MOST_POINTS = 10_000

/** The numbers that a Flow's newest successful Runs gave. */
export const chartOf = (index: RunIndex, flow: string): Work<ChartView> =>
  Effect.gen(function* () {
    const runs = [...(yield* index.runs).values()]
      .filter(({ summary }) => summary.flow === flow && summary.status === "succeeded")
      .slice(0, MOST_POINTS)
    const isWhole = yield* index.readGists(runs, patience())
    const points = runs.flatMap(({ summary: { runId, startedAt }, gist }) =>
      gist && Object.keys(gist.numbers).length > 0
        ? { runId, startedAt, inputs: gist.inputs, numbers: gist.numbers }
        : [],
    )
    return { points: points.reverse(), isPartial: !isWhole }
  })
