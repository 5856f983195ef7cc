import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { attempt, type DiagnosticData, usage, type Work } from "../../core/domain/Diagnostic.js"
import { checkProxy } from "../../core/engine/Execution.js"
import { Store } from "../../core/journal/Store.js"
import { stateFolder, Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { holdOut, holdsOther, openOut } from "../rows/Out.js"
import { type ResumeRequest, resolveSecrets } from "../run/Run.js"
import type { NamedSecrets } from "../Secrets.js"
import { loadToolbox } from "../Tools.js"
import { World } from "../World.js"
import {
  createBatch,
  enqueueBatch,
  hasWorkLeft,
  holdBatch,
  type OpenBatch,
  type RowReport,
  runBatch,
  stopped,
} from "./Batches.js"
import { Failures } from "./Failures.js"
import type { Pace } from "./Pace.js"
import { type BatchPlan, outFile } from "./Plan.js"
import { type Range, rowsIn } from "./RowList.js"
import { type Finding, settleRows } from "./Settling.js"

export { showSkipped } from "../../core/engine/Repeat.js"

export interface BatchListener extends Pick<Finding, "onSettled"> {
  /** Comes before any row, so that the batch is known however the process ends. */
  readonly onStart: (batchId: string, rows: number) => void
  /** Gets each row as it ends, and whether that was in an earlier process. */
  readonly onRow: (report: RowReport, wasDone: boolean) => void
  /** Gets the rows in their order, where the batch has no file for them. */
  readonly onResult: (report: RowReport) => void
  readonly onInterrupt: (batchId: string) => void
}

export interface BatchOutcome {
  readonly status: "succeeded" | "failed"
  readonly diagnostic?: DiagnosticData
  readonly batchId: string
  readonly rows: number
  readonly succeeded: number
  readonly failed: number
  readonly out?: string | undefined
}

const holdOutFile = (file: string | undefined): Work<void, Workspace | Scope.Scope> =>
  Effect.flatMap(Workspace, ({ folder }) =>
    file === undefined ? Effect.void : holdOut({ path: resolve(folder, file), file }),
  )

/** The caller holds the batch and its file. */
const finish = (batch: OpenBatch, listener: BatchListener): Work<BatchOutcome, Home | World> =>
  Effect.gen(function* () {
    const { batchId, jobs, concurrency, interval, out: file } = batch
    const [{ folder }, store, world, toolbox] = yield* Effect.all([Workspace, Store, World, loadToolbox])
    const failures = new Failures(batch)
    const out =
      file === undefined
        ? undefined
        : yield* Effect.acquireRelease(
            attempt(() => openOut({ path: resolve(folder, file), file })),
            // It is still open only where the batch has stopped, and that has the cause which matters.
            ({ close }) => Effect.ignore(attempt(close)),
          )
    yield* runBatch(batch, {
      ...toolbox,
      store,
      world,
      concurrency,
      interval,
      inOrder: out?.append ?? listener.onResult,
      onEnd: (report, wasDone, history) => {
        failures.note(report, history)
        listener.onRow(report, wasDone)
      },
    }).pipe(Effect.onInterrupt(() => Effect.sync(() => listener.onInterrupt(batchId))))
    if (out) yield* attempt(out.close)

    const { count: failed, diagnostic } = failures
    const counts = { batchId, rows: jobs.length, succeeded: jobs.length - failed, failed, out: file }
    return failed === 0
      ? ({ status: "succeeded", ...counts } as const)
      : ({ status: "failed", diagnostic, ...counts } as const)
  }).pipe(
    Effect.scoped,
    Effect.mapError((fault) => stopped(fault, batch)),
  )

export const startBatch = (
  { compiled, inputs, out }: BatchPlan,
  { secrets, pace }: { readonly secrets: NamedSecrets; readonly pace: Pace },
  listener: BatchListener,
): Work<BatchOutcome, Home | World> =>
  Effect.gen(function* () {
    const [store, world] = yield* Effect.all([Store, World])
    yield* resolveSecrets(world, compiled, secrets)
    // A batch that is refused its file must not be stored, or `resume last` would start it.
    yield* holdOutFile(out)
    const batch = yield* createBatch(store, compiled, inputs, { ...pace, out, proxy: world.proxy })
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
    yield* enqueueBatch(store, batch)
    return { batchId: batch.batchId, runIds: batch.jobs.map(({ runId }) => runId) }
  })

export interface ResumeBatchRequest extends ResumeRequest {
  /** The rows that `assume` is about. None will do where only one is in doubt. */
  readonly rows: ReadonlyArray<Range>
  /** These two override what the batch began with. */
  readonly pace: Pace
  readonly out?: string | undefined
}

export const resumeBatch = (
  stored: OpenBatch,
  request: ResumeBatchRequest,
  listener: BatchListener,
): Work<BatchOutcome, Home | World> =>
  Effect.gen(function* () {
    const { assume, secrets, pace } = request
    const { batchId, jobs } = stored
    const [{ folder }, store, world] = yield* Effect.all([Workspace, Store, World])
    const rows = request.rows.length > 0 ? yield* attempt(() => rowsIn(request.rows, jobs.length)) : undefined
    const out = request.out === undefined ? stored.out : yield* outFile(request.out)
    // A batch in a shared store may have begun in another workspace.
    const mayBeStrange = request.out === undefined && store.location !== stateFolder(folder)
    if (out !== undefined && mayBeStrange && holdsOther(resolve(folder, out), jobs[0]?.runId ?? ""))
      return yield* usage(`${out} here is not the file that this batch began.`, "Name the one to write with --out.")
    if (assume || (yield* hasWorkLeft(store, stored))) {
      yield* checkProxy(`the batch ${batchId}`, stored.proxy, world.proxy)
      yield* resolveSecrets(world, stored.compiled, secrets)
    }

    const batch = { ...stored, ...pace, out }
    listener.onStart(batchId, jobs.length)
    const { current, set } = yield* holdBatch(store, batchId)
    yield* holdOutFile(out)
    if (assume) yield* settleRows(batch, { assume, rows, onSettled: listener.onSettled }, { store, world })
    if (current && world.proxy && !current.proxy) yield* set({ ...current, proxy: world.proxy })
    return yield* finish(batch, listener)
  }).pipe(Effect.scoped)
