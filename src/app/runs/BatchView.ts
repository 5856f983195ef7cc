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

/** A Run that was corrected no longer stands for its row. */
export const isCurrent = ({ summary }: KnownRun): boolean => summary.correctedBy === undefined

/** `runs` are all that its rows have had. */
export const batchView = (batchId: string, batch: Batch, runs: ReadonlyArray<KnownRun>): BatchView => {
  const [rows, begun] = [batch.inputs.length, runs.filter(isCurrent)]
  return {
    batchId,
    flow: flowOf(batch),
    startedAt: startOf(batchId).toISOString(),
    rows,
    counts: { ...countsOf(begun), ...(begun.length < rows && { unreached: rows - begun.length }) },
  }
}
