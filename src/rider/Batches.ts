import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"
import type * as Scope from "effect/Scope"
import type { Work } from "../domain/Diagnostic.js"
import { attempt, Diagnostic, type DiagnosticData } from "../domain/Diagnostic.js"
import { type JsonObject, toJson } from "../domain/Json.js"
import { fromValue } from "../domain/Source.js"
import { execute, type Job, type Report, reportOf } from "../engine/Execution.js"
import { enqueue } from "../engine/Queue.js"
import { catalogOf, type Toolbox } from "../engine/Replay.js"
import { type Options as ResumeOptions, resume } from "../engine/Resume.js"
import { type Compiled, compile } from "../flow/Compile.js"
import { BATCHES, type Batch, runIdsOf } from "../journal/Batch.js"
import { History } from "../journal/History.js"
import { newRunId } from "../journal/RunId.js"
import { type Store, statusOf } from "../journal/Store.js"
import { within } from "../live/Promises.js"
import { DEFAULT_CONCURRENCY, type Pace, turnstile } from "./Pace.js"

/** After Ctrl-C, how long the rows under way get to finish, so that they are not left in doubt. */
const GRACE_MS = 5000

export type Settings = Pick<Batch, "concurrency" | "interval" | "out">

export interface OpenBatch extends Settings {
  readonly batchId: string
  readonly compiled: Compiled
  readonly jobs: ReadonlyArray<Job & { readonly row: number }>
}

const open = (batchId: string, compiled: Compiled, { inputs, concurrency, interval, out }: Batch): OpenBatch => {
  const jobs = runIdsOf(batchId, inputs.length).map((runId, index) => ({
    runId,
    compiled,
    input: inputs[index] ?? {},
    batch: batchId,
    row: index + 1,
  }))
  return { batchId, compiled, jobs, concurrency, interval, out }
}

export const createBatch = (
  store: Store,
  compiled: Compiled,
  inputs: ReadonlyArray<JsonObject>,
  settings: Settings = {},
): Work<OpenBatch> =>
  Effect.gen(function* () {
    const batchId = newRunId(inputs.length)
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

export const enqueueBatch = (store: Store, { jobs }: OpenBatch): Work<void> =>
  Effect.forEach(jobs, (job) => enqueue(job, store), { discard: true })

/** One process at a time finishes a batch and writes its file. */
export const holdBatch = (store: Store, batchId: string): Effect.Effect<unknown, Diagnostic, Scope.Scope> =>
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

/** How one row ended: a line of the `--out` file. */
export interface RowReport extends Report {
  readonly row: number
  readonly input: JsonObject
}

export interface Options extends Omit<ResumeOptions, "assume" | "prepare">, Pace {
  /** Gets each row as it ends, and whether that was in an earlier process. */
  readonly onEnd: (report: RowReport, wasDone: boolean) => void
  /** Gets them in the order of the rows. It may throw a Diagnostic, which stops the batch. */
  readonly inOrder: (report: RowReport) => void
}

const historyOf = (store: Store, runId: string): Work<History> =>
  Effect.gen(function* () {
    return new History((yield* store.has(runId)) ? (yield* store.read(runId)).entries : [])
  })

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

const stopped = (cause: DiagnosticData, { batchId }: OpenBatch): Diagnostic =>
  new Diagnostic({ ...cause, hint: `The batch has stopped. Finish it with: browserflow resume ${batchId}` })

const unhurried = <A>(work: Work<A>): Work<A> =>
  Effect.acquireUseRelease(Effect.forkDaemon(Effect.interruptible(work)), Fiber.join, (fiber) =>
    Effect.andThen(
      Effect.promise(() => within(GRACE_MS, Effect.runPromise(Fiber.await(fiber)))),
      Fiber.interrupt(fiber),
    ),
  )

/** Brings every row to an end: a new one is run, a failed or interrupted one resumed, and one that has succeeded only reported. */
export const runBatch = (batch: OpenBatch, options: Options): Work<void> =>
  Effect.gen(function* () {
    const { store, concurrency = DEFAULT_CONCURRENCY, interval, onEnd, inOrder } = options
    const takeTurn = turnstile(interval)
    const early = new Map<number, RowReport>()
    let due = 1
    const report = (line: RowReport, wasDone: boolean): void => {
      onEnd(line, wasDone)
      early.set(line.row, line)
      for (let next = early.get(due); next; next = early.get(++due)) {
        early.delete(due)
        inOrder(next)
      }
    }

    const runRow = (job: OpenBatch["jobs"][number]): Work<void> =>
      Effect.gen(function* () {
        const { runId, row, input } = job
        const past = yield* Effect.either(historyOf(store, runId))
        const wasDone = Either.isRight(past) && past.right.end?.status === "succeeded"
        if (!wasDone) yield* takeTurn
        yield* Effect.flatMap(past, ({ flows }) =>
          flows.length === 0 ? execute(job, options) : resume(runId, { ...options, prepare: () => Effect.void }),
        ).pipe(
          // A row whose Journal is damaged stops no other.
          Effect.catchAll((fault) =>
            Effect.succeed(reportOf(Either.left(fault), { runId, journal: "", warnings: [] })),
          ),
          // Without its store, every row that is left would fail too.
          Effect.tap(({ diagnostic }) =>
            diagnostic?.code.startsWith("store.") ? stopped(diagnostic, batch) : Effect.void,
          ),
          Effect.flatMap((ended) => attempt(() => report({ row, input, ...ended }, wasDone))),
          unhurried,
        )
      })
    yield* Effect.forEach(batch.jobs, runRow, { concurrency, discard: true })
  })
