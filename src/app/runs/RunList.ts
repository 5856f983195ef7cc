import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import { batchView, countsOf } from "./BatchView.js"
import { patience } from "./Patience.js"
import type { KnownRun, RunIndex } from "./RunIndex.js"
import type { ListedRun, RunList } from "./Views.js"

export interface Filter {
  readonly flow?: string | undefined
  readonly status?: string | undefined
  /** Of lines. */
  readonly count: number
}

const listed = ({ summary, gist }: KnownRun): ListedRun => ({ ...summary, inputs: gist?.inputs })

/** A batch is one line, unless Runs are picked by their status. */
export const runList = (index: RunIndex, { flow, status, count }: Filter): Work<RunList> =>
  Effect.gen(function* () {
    // The first rows show at once, while the others are read. A batch would seem to be cut short there.
    const newest = index.isFirstLook() && !flow && !status ? yield* index.store.list(count) : []
    if (newest.length === count && !newest.some(({ batch }) => batch))
      return { lines: newest, left: 0, flows: [], isPartial: true }
    const all = [...(yield* index.runs).values()]
    const ofFlow = all.filter(({ summary }) => flow === undefined || summary.flow === flow)
    const groups = new Map<string, Array<KnownRun>>()
    for (const run of ofFlow) {
      const { runId, batch = runId } = run.summary
      if (status !== undefined && run.summary.status !== status) continue
      const id = status === undefined ? batch : runId
      if (!groups.get(id)?.push(run)) groups.set(id, [run])
    }
    const shown = yield* Effect.forEach([...groups].slice(0, count), ([id, runs]) =>
      Effect.gen(function* () {
        // Where the batch's own file is lost, its Runs still show.
        const batch =
          id === runs[0]?.summary.runId ? undefined : yield* Effect.orElseSucceed(index.batch(id), () => undefined)
        return batch ? [batchView(id, batch, runs)] : runs
      }),
    )
    const lines = shown.flat()
    const isWhole = yield* index.readGists(
      lines.filter((line) => "summary" in line),
      patience(),
    )
    return {
      lines: lines.map((line) => ("summary" in line ? listed(line) : line)),
      left: Math.max(0, groups.size - count),
      flows: [...new Set(all.map(({ summary }) => summary.flow))].filter(Boolean).sort(),
      counts: countsOf(ofFlow),
      isPartial: !isWhole,
    }
  })
