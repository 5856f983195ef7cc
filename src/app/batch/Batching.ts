import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { attempt, usage, type Work } from "../../core/domain/Diagnostic.js"
import { asCorrected } from "../../core/engine/Correct.js"
import { checkProxy } from "../../core/engine/Execution.js"
import { enqueue } from "../../core/engine/Queue.js"
import { Store } from "../../core/journal/Store.js"
import { stateFolder, Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { holdOut, holdsOther, outFile } from "../rows/Out.js"
import { listNamed } from "../rows/Spread.js"
import { type ResumeRequest, resolveSecrets } from "../run/Run.js"
import type { NamedSecrets } from "../Secrets.js"
import { World } from "../World.js"
import { createBatch, hasWorkLeft, holdBatch, type OpenBatch, stopped } from "./Batches.js"
import { type BatchListener, type BatchOutcome, finish } from "./Finish.js"
import type { Pace } from "./Pace.js"
import type { BatchPlan } from "./Plan.js"
import { type Range, rowsIn } from "./RowList.js"
import { settleRows } from "./Settling.js"

export const startBatch = (
  { compiled, inputs, out, spread }: BatchPlan,
  { secrets, pace }: { readonly secrets: NamedSecrets; readonly pace: Pace },
  listener: BatchListener,
): Work<BatchOutcome, Home | World> =>
  Effect.gen(function* () {
    const [store, world] = yield* Effect.all([Store, World])
    yield* resolveSecrets(world, compiled, secrets)
    // A batch that is refused its file must not be stored, or `resume last` would start it.
    yield* holdOut(out)
    const batch = yield* createBatch(store, compiled, inputs, { ...pace, out, spread, proxy: world.proxy })
    listener.onStart(batch.batchId, inputs.length)
    yield* Effect.mapError(holdBatch(store, batch.batchId), (fault) => stopped(fault, batch))
    return yield* finish(batch, listener)
  }).pipe(Effect.scoped)

/** Stores a batch for Riders to do. */
export const queueBatch = ({
  compiled,
  inputs,
}: BatchPlan): Work<{ batchId: string; runIds: ReadonlyArray<string> }, Store> =>
  Effect.gen(function* () {
    const store = yield* Store
    const batch = yield* createBatch(store, compiled, inputs)
    for (const job of batch.jobs) yield* Effect.mapError(enqueue(job, store), (fault) => stopped(fault, batch))
    return { batchId: batch.batchId, runIds: batch.jobs.map(({ runId }) => runId) }
  })

export interface ResumeBatchRequest extends ResumeRequest {
  /** The rows that `assume` is about. None will do where only one is in doubt. */
  readonly rows: ReadonlyArray<Range>
  /** As `out` and `spread` do, it overrides what the batch began with. */
  readonly pace: Pace
}

export const resumeBatch = (
  stored: OpenBatch,
  request: ResumeBatchRequest,
  listener: BatchListener,
): Work<BatchOutcome, Home | World> =>
  Effect.gen(function* () {
    const { assume, secrets, pace } = request
    const [{ folder }, store, world] = yield* Effect.all([Workspace, Store, World])
    const { batchId } = stored
    const jobs = yield* asCorrected(store, stored.jobs)
    const rows = request.rows.length > 0 ? yield* attempt(() => rowsIn(request.rows, jobs.length)) : undefined
    const out = request.out === undefined ? stored.out : yield* outFile(request.out)
    const { spread = stored.spread } = request
    if (spread !== undefined) yield* attempt(() => listNamed(spread, stored.compiled.output))
    // A batch in a shared store may have begun in another workspace.
    const mayBeStrange = request.out === undefined && store.location !== stateFolder(folder)
    const firstRuns = [stored.jobs[0]?.runId ?? "", jobs[0]?.runId ?? ""]
    if (out !== undefined && mayBeStrange && firstRuns.every((runId) => holdsOther(resolve(folder, out), runId)))
      return yield* usage(`${out} here is not the file that this batch began.`, "Name the one to write with --out.")
    const batch = { ...stored, ...pace, jobs, out, spread }
    if (assume || (yield* hasWorkLeft(store, batch))) {
      yield* checkProxy(`the batch ${batchId}`, stored.proxy, world.proxy)
      yield* resolveSecrets(world, stored.compiled, secrets)
    }

    listener.onStart(batchId, jobs.length)
    const { current, set } = yield* holdBatch(store, batchId)
    yield* holdOut(out)
    if (assume) yield* settleRows(batch, { assume, rows, onSettled: listener.onSettled }, { store, world })
    if (current && world.proxy && !current.proxy) yield* set({ ...current, proxy: world.proxy })
    return yield* finish(batch, listener)
  }).pipe(Effect.scoped)
