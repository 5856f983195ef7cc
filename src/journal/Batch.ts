import * as Schema from "effect/Schema"
import { JsonValue } from "../flow/FlowSpec.js"
import { idAfter } from "./RunId.js"
import { shelf } from "./State.js"

const JsonObject = Schema.Record({ key: Schema.String, value: JsonValue })

/** All that is needed to finish a batch, whatever has become of its rows file and of the workspace's Recordings. */
const Batch = Schema.Struct({
  spec: JsonValue,
  /** The Recordings, by ref. */
  sources: JsonObject,
  /** One for each row. */
  inputs: Schema.Array(JsonObject),
  concurrency: Schema.optional(Schema.Int),
  /** Milliseconds from one row's start to the next's. */
  interval: Schema.optional(Schema.Number),
  /** From the workspace. */
  out: Schema.optional(Schema.String),
})
export type Batch = typeof Batch.Type

export const BATCHES = shelf("batches", Batch)

/** The ids of a batch's Runs follow its own, so a row has one Run however often the batch is taken up. */
export const runIdsOf = (batchId: string, rows: number): ReadonlyArray<string> =>
  Array.from({ length: rows }, (_, index) => idAfter(batchId, index + 1))
