import * as Effect from "effect/Effect"
import { usage, type Work } from "../../core/domain/Diagnostic.js"
import type { Setting } from "../../core/engine/Execution.js"
import { type Assumption, assumeOf } from "../../core/engine/Resume.js"
import { type OpenBatch, rowsInDoubt } from "./Batches.js"
import { nameRows, showRows } from "./RowList.js"

/* The rows of a batch that are in doubt. */

const MOST_LISTED = 5

/** What the user has found on the site. */
export interface Finding {
  readonly assume: Assumption
  /** Absent where none was named. */
  readonly rows?: ReadonlyArray<number> | undefined
  readonly onSettled: (row: number, assume: Assumption) => void
}

const eitherWay = (which: string, resumed: string): ReadonlyArray<string> => [
  `  ${which}, if it happened: browserflow resume ${resumed} --assume done`,
  `  ${which}, if it did not:  browserflow resume ${resumed} --assume not-done`,
]

export const howToSettle = ({ batchId, jobs }: OpenBatch, rows: ReadonlyArray<number>): ReadonlyArray<string> => [
  ...rows
    .toSorted((a, b) => a - b)
    .slice(0, MOST_LISTED)
    .flatMap((row) => eitherWay(`Row ${row}`, `${jobs[row - 1]?.runId}`)),
  ...(rows.length > 1 ? eitherWay("Or all that went the same way", `${batchId} --row ${showRows(rows)}`) : []),
]

/** All are settled before any is run, or the word on one could free a once key that another has just begun with. */
export const settleRows = (
  batch: OpenBatch,
  { assume, rows: named, onSettled }: Finding,
  setting: Setting,
): Work<void> =>
  Effect.gen(function* () {
    const doubtful = yield* rowsInDoubt(setting.store, batch)
    const inDoubt = new Set(doubtful.map(({ row }) => row))
    if (inDoubt.size === 0)
      return yield* usage(`no row of the batch ${batch.batchId} is in doubt.`, "Leave out --assume.")
    // One answer cannot be known to hold for several rows.
    if (!named && inDoubt.size > 1) {
      return yield* usage(
        `${inDoubt.size} rows are in doubt, and each may have gone either way.`,
        ["Look at the site, and say which you mean:", ...howToSettle(batch, [...inDoubt])].join("\n"),
      )
    }
    const certain = named?.filter((row) => !inDoubt.has(row)) ?? []
    if (certain.length > 0) {
      return yield* usage(
        `${nameRows(certain)} ${certain.length === 1 ? "is" : "are"} not in doubt, so no row was settled.`,
        `In doubt: ${nameRows([...inDoubt])}.`,
      )
    }
    for (const { row, runId } of doubtful.filter(({ row }) => named?.includes(row) ?? true)) {
      yield* assumeOf(runId, assume, setting)
      onSettled(row, assume)
    }
  })
