import { isObject } from "../../core/domain/Json.js"
import type { Batch } from "../../core/journal/Batch.js"
import { startOf } from "../../core/journal/RunId.js"
import type { KnownRun } from "./RunIndex.js"
import type { BatchView, Counts } from "./Views.js"

export const countsOf = (runs: Iterable<KnownRun>): Counts => {
  const counts: Partial<Record<keyof Counts, number>> = {}
  for (const { summary } of runs) counts[summary.status] = (counts[summary.status] ?? 0) + 1
  return counts
}

export const flowOf = ({ spec }: Batch): string => (isObject(spec) ? `${spec.name}` : "")

/** `runs` are those of its rows that have one. */
export const batchView = (batchId: string, batch: Batch, runs: ReadonlyArray<KnownRun>): BatchView => ({
  batchId,
  flow: flowOf(batch),
  startedAt: startOf(batchId).toISOString(),
  rows: batch.inputs.length,
  counts: {
    ...countsOf(runs),
    ...(runs.length < batch.inputs.length && { unreached: batch.inputs.length - runs.length }),
  },
})
