import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { attempt, Diagnostic, type Work, withHint } from "../../core/domain/Diagnostic.js"
import { type JsonObject, toJson } from "../../core/domain/Json.js"
import { fromValue } from "../../core/domain/Source.js"
import type { Job, Report } from "../../core/engine/Execution.js"
import type { Repeat } from "../../core/engine/Repeat.js"
import { catalogOf, type Toolbox } from "../../core/engine/Replay.js"
import { type Compiled, compile } from "../../core/flow/Compile.js"
import { BATCHES, type Batch, lastBatch, runIdsOf } from "../../core/journal/Batch.js"
import { historyOf } from "../../core/journal/History.js"
import { isRunId, nextRunId } from "../../core/journal/RunId.js"
import type { Held } from "../../core/journal/State.js"
import { Store, statusOf } from "../../core/journal/Store.js"
import type { Home } from "../Home.js"
import { loadToolbox } from "../Tools.js"

export type Settings = Pick<Batch, "concurrency" | "interval" | "out" | "spread" | "proxy">

export interface OpenBatch extends Settings {
  readonly batchId: string
  readonly compiled: Compiled
  readonly jobs: ReadonlyArray<Job & { readonly row: number }>
}

/** How one row ended: a line of the `--out` file. */
export interface RowReport extends Report, Partial<Pick<Repeat, "skipped">> {
  readonly row: number
  readonly input: JsonObject
}

const open = (
  batchId: string,
  compiled: Compiled,
  { inputs, concurrency, interval, out, spread, proxy }: Batch,
): OpenBatch => {
  const jobs = runIdsOf(batchId, inputs.length).map((runId, index) => ({
    runId,
    compiled,
    input: inputs[index] ?? {},
    batch: batchId,
    row: index + 1,
  }))
  return { batchId, compiled, jobs, concurrency, interval, out, spread, proxy }
}

export const createBatch = (
  store: Store,
  compiled: Compiled,
  inputs: ReadonlyArray<JsonObject>,
  settings: Settings = {},
): Work<OpenBatch> =>
  Effect.gen(function* () {
    const batchId = yield* nextRunId(store, inputs.length)
    const sources = [...compiled.tools].flatMap(([ref, { source }]) => (source === undefined ? [] : [[ref, source]]))
    const batch = { ...settings, spec: toJson(compiled.spec), sources: Object.fromEntries(sources), inputs }
    yield* (yield* BATCHES.hold(store, batchId)).set(batch)
    return open(batchId, compiled, batch)
  }).pipe(Effect.scoped)

export const findBatch = (store: Store, batchId: string, toolbox: Toolbox): Work<OpenBatch | undefined> =>
  Effect.flatMap(BATCHES.read(store, batchId), (batch) =>
    attempt(() => {
      if (!batch) return undefined
      const catalog = catalogOf({ sources: new Map(Object.entries(batch.sources)) }, toolbox)
      return open(batchId, compile({ source: fromValue(batch.spec), tools: [] }, catalog), batch)
    }),
  )

/** By its id, or as `last` unless a single Run came later. */
export const batchNamed = (name: string): Work<OpenBatch | undefined, Home> =>
  Effect.gen(function* () {
    const store = yield* Store
    const batchId = name === "last" ? yield* lastBatch(store) : name.toUpperCase()
    return batchId && isRunId(batchId) ? yield* findBatch(store, batchId, yield* loadToolbox) : undefined
  })

/** Says how to go on, since a new batch would do again the rows that this one has done. */
export const stopped = (cause: Diagnostic, { batchId }: OpenBatch): Diagnostic =>
  withHint(cause, `The batch has stopped. Once that is mended, finish it with: browserflow resume ${batchId}`)

/** One process at a time finishes a batch and writes its file. */
export const holdBatch = (store: Store, batchId: string): Work<Held<Batch>, Scope.Scope> =>
  Effect.timeoutFail(BATCHES.hold(store, batchId), {
    duration: "3 seconds",
    onTimeout: () =>
      new Diagnostic({
        code: "run.busy",
        message: `the batch ${batchId} is being executed by another process.`,
        hint: "Wait for it, or end that process.",
      }),
  }).pipe(
    // Its finished rows have been deleted too, and would be done again.
    Effect.filterOrFail(
      ({ current }) => current !== undefined,
      () => new Diagnostic({ code: "run.unknown", message: `the batch ${batchId} has been pruned meanwhile.` }),
    ),
  )

export const hasWorkLeft = (store: Store, { jobs }: OpenBatch): Work<boolean> =>
  Effect.exists(jobs.toReversed(), ({ runId }) =>
    Effect.map(statusOf(store, runId), (status) => status !== "succeeded"),
  )

/** The rows that `resume` cannot finish until someone has looked at the site. */
export const rowsInDoubt = (store: Store, { jobs }: OpenBatch): Work<OpenBatch["jobs"]> =>
  Effect.filter(jobs, ({ runId }) =>
    Effect.match(historyOf(store, runId), {
      onSuccess: (history) => history.end?.status !== "succeeded" && history.toSettle !== undefined,
      onFailure: () => false,
    }),
  )
