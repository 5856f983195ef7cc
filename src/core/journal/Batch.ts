import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Work } from "../domain/Diagnostic.js"
import { JsonRecord, JsonValue } from "../flow/FlowSpec.js"
import { idAfter, isRunId, stepsBetween } from "./RunId.js"
import { shelf } from "./State.js"
import type { Store } from "./Store.js"

/** All that is needed to finish a batch, whatever has become of its rows file and of the workspace's Recordings. */
const Batch = Schema.Struct({
  spec: JsonValue,
  /** The Recordings, by ref. */
  sources: JsonRecord,
  /** One for each row. */
  inputs: Schema.Array(JsonRecord),
  concurrency: Schema.optional(Schema.Int),
  /** Milliseconds from one row's start to the next's. */
  interval: Schema.optional(Schema.Number),
  /** From the workspace. */
  out: Schema.optional(Schema.String),
  /** The list of the output that gets a line for each element. */
  spread: Schema.optional(Schema.String),
  /** That its rows go through a proxy. */
  proxy: Schema.optional(Schema.Literal(true)),
})
export type Batch = typeof Batch.Type

export const BATCHES = shelf("batches", Batch, (batch) => (batch && !batch.proxy && batch.spread === undefined ? 1 : 2))

/** The ids of a batch's Runs follow its own, so a row has one Run however often the batch is taken up. */
export const runIdsOf = (batchId: string, rows: number): ReadonlyArray<string> =>
  Array.from({ length: rows }, (_, index) => idAfter(batchId, index + 1))

const newestFirst = (store: Store): Work<ReadonlyArray<string>> =>
  Effect.map(BATCHES.keys(store), (keys) => keys.filter(isRunId).sort().reverse())

/** That goes by its id, since a full disk may have left its Journal empty. */
const batchAround = (store: Store, runId: string): Work<string | undefined> =>
  Effect.gen(function* () {
    const batchId = (yield* newestFirst(store)).find((id) => id < runId)
    const row = batchId === undefined ? Number.POSITIVE_INFINITY : stepsBetween(batchId, runId)
    // The ids of two starts are further apart than any count, so another's batch is not even read.
    if (batchId === undefined || !Number.isSafeInteger(row)) return undefined
    return row <= ((yield* BATCHES.read(store, batchId))?.inputs.length ?? 0) ? batchId : undefined
  })

/** The batch that a Run is a row of. The Run of a corrected row has a later id, and names it. */
export const batchOf = (store: Store, runId: string): Work<string | undefined> =>
  Effect.gen(function* () {
    const around = yield* batchAround(store, runId)
    if (around) return around
    const { batch = "" } = yield* store.summarize(runId)
    return isRunId(batch) && (yield* BATCHES.read(store, batch)) ? batch : undefined
  })

/** The batch that was started last, unless a single Run came later. It may have stopped before its first row. */
export const lastBatch = (store: Store): Work<string | undefined> =>
  Effect.gen(function* () {
    const [runId] = yield* store.ids
    for (const batchId of (yield* newestFirst(store)).filter((id) => id > (runId ?? "")))
      if (yield* BATCHES.read(store, batchId)) return batchId
    return runId === undefined ? undefined : yield* batchOf(store, runId)
  })
