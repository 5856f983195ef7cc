import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"
import type * as Scope from "effect/Scope"
import type { Work } from "../../core/domain/Diagnostic.js"
import { attempt, Diagnostic, withHint } from "../../core/domain/Diagnostic.js"
import { type JsonObject, toJson } from "../../core/domain/Json.js"
import { fromValue } from "../../core/domain/Source.js"
import { execute, type Job, type Report, reportOf } from "../../core/engine/Execution.js"
import { enqueue } from "../../core/engine/Queue.js"
import { type Repeat, repeatOf } from "../../core/engine/Repeat.js"
import { catalogOf, type Toolbox } from "../../core/engine/Replay.js"
import { type Options as ResumeOptions, resume } from "../../core/engine/Resume.js"
import { type Compiled, compile } from "../../core/flow/Compile.js"
import { BATCHES, type Batch, lastBatch, runIdsOf } from "../../core/journal/Batch.js"
import type { Entry } from "../../core/journal/Entry.js"
import { type History, historyOf } from "../../core/journal/History.js"
import { isRunId, nextRunId } from "../../core/journal/RunId.js"
import type { Held } from "../../core/journal/State.js"
import { Store, statusOf } from "../../core/journal/Store.js"
import type { Home } from "../Home.js"
import { loadToolbox } from "../Tools.js"
import { DEFAULT_CONCURRENCY, type Pace, turnstile } from "./Pace.js"

/** After Ctrl-C, how long the rows under way get to finish, so that they are not left in doubt. */
const GRACE = "5 seconds"

export type Settings = Pick<Batch, "concurrency" | "interval" | "out" | "proxy">

export interface OpenBatch extends Settings {
  readonly batchId: string
  readonly compiled: Compiled
  readonly jobs: ReadonlyArray<Job & { readonly row: number }>
}

const open = (batchId: string, compiled: Compiled, { inputs, concurrency, interval, out, proxy }: Batch): OpenBatch => {
  const jobs = runIdsOf(batchId, inputs.length).map((runId, index) => ({
    runId,
    compiled,
    input: inputs[index] ?? {},
    batch: batchId,
    row: index + 1,
  }))
  return { batchId, compiled, jobs, concurrency, interval, out, proxy }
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

/** By its id, or as `last` where no Run has begun since. */
export const batchNamed = (name: string): Work<OpenBatch | undefined, Home> =>
  Effect.gen(function* () {
    const store = yield* Store
    const batchId = name === "last" ? yield* lastBatch(store) : name.toUpperCase()
    return batchId && isRunId(batchId) ? yield* findBatch(store, batchId, yield* loadToolbox) : undefined
  })

/** Says how to go on, since a new batch would do again the rows that this one has done. */
export const stopped = (cause: Diagnostic, { batchId }: OpenBatch): Diagnostic =>
  withHint(cause, `The batch has stopped. Once that is mended, finish it with: browserflow resume ${batchId}`)

export const enqueueBatch = (store: Store, batch: OpenBatch): Work<void> =>
  Effect.forEach(batch.jobs, (job) => enqueue(job, store), { discard: true }).pipe(
    Effect.mapError((fault) => stopped(fault, batch)),
  )

/** One process at a time finishes a batch and writes its file. */
export const holdBatch = (store: Store, batchId: string): Work<Held<Batch>, Scope.Scope> =>
  Effect.timeoutFail(
    Effect.andThen(Effect.logDebug(`waiting for the lock of the batch ${batchId}`), BATCHES.hold(store, batchId)),
    {
      duration: "3 seconds",
      onTimeout: () =>
        new Diagnostic({
          code: "run.busy",
          message: `the batch ${batchId} is being executed by another process.`,
          hint: "Wait for it, or end that process.",
        }),
    },
  ).pipe(
    // Its finished rows have been deleted too, and would be done again.
    Effect.filterOrFail(
      ({ current }) => current !== undefined,
      () => new Diagnostic({ code: "run.unknown", message: `the batch ${batchId} has been pruned meanwhile.` }),
    ),
  )

/** How one row ended: a line of the `--out` file. */
export interface RowReport extends Report, Partial<Pick<Repeat, "skipped">> {
  readonly row: number
  readonly input: JsonObject
}

export interface Options extends Omit<ResumeOptions, "assume" | "prepare" | "observe">, Pace {
  /** Gets each row as it ends, and whether that was in an earlier process. A damaged one has no history. */
  readonly onEnd: (report: RowReport, wasDone: boolean, history: History | undefined) => void
  /** Gets them in the order of the rows. It may throw a Diagnostic, which stops the batch. */
  readonly inOrder: (report: RowReport) => void
}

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

/** Without its store, or with a full disk, every row that is left would fail too. */
const STOPS_ALL = /^(store\.|file\.unwritable$)/

const unhurried = <A>(work: Work<A>): Work<A> =>
  Effect.acquireUseRelease(Effect.forkDaemon(Effect.interruptible(work)), Fiber.join, (fiber) =>
    // No timeout works in a fiber that has been interrupted, so the wait gets one of its own.
    Fiber.await(fiber).pipe(
      Effect.interruptible,
      Effect.timeoutOption(GRACE),
      Effect.forkDaemon,
      Effect.flatMap(Fiber.await),
      Effect.andThen(Fiber.interrupt(fiber)),
    ),
  )

/** Brings every row to an end: a new one is run, a failed or interrupted one resumed, and one that has succeeded only reported. */
export const runBatch = (batch: OpenBatch, options: Options): Work<void> =>
  Effect.gen(function* () {
    const { store, concurrency = DEFAULT_CONCURRENCY, interval, onEnd, inOrder } = options
    const takeTurn = turnstile(interval)
    const early = new Map<number, RowReport>()
    let due = 1
    const report = (line: RowReport): void => {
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
        const history = Either.getOrUndefined(past)
        const setting = { ...options, observe: (entry: Entry) => history?.add(entry), prepare: () => Effect.void }
        yield* Effect.flatMap(past, ({ flows }) =>
          flows.length === 0 ? execute(job, setting) : resume(runId, setting),
        ).pipe(
          // A row whose Journal is damaged stops no other.
          Effect.catchAll((fault) =>
            Effect.succeed(reportOf(Either.left(fault), { runId, journal: "", warnings: [] })),
          ),
          Effect.flatMap((ended) =>
            Effect.gen(function* () {
              const { diagnostic } = ended
              if (diagnostic && STOPS_ALL.test(diagnostic.code)) return yield* new Diagnostic(diagnostic)
              const line = { row, input, ...ended, ...(history && (yield* repeatOf(job, history, store))) }
              onEnd(line, wasDone, history)
              yield* attempt(() => report(line))
            }),
          ),
          unhurried,
        )
      })
    yield* Effect.forEach(batch.jobs, runRow, { concurrency, discard: true })
  })
