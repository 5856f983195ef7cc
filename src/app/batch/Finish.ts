import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"
import { hasCode } from "../../core/domain/Codes.js"
import { attempt, Diagnostic, type DiagnosticData, type Work } from "../../core/domain/Diagnostic.js"
import { execute, reportOf } from "../../core/engine/Execution.js"
import { repeatOf } from "../../core/engine/Repeat.js"
import { resume } from "../../core/engine/Resume.js"
import type { Entry } from "../../core/journal/Entry.js"
import { historyOf } from "../../core/journal/History.js"
import { Store } from "../../core/journal/Store.js"
import { promised } from "../../host/Promises.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { commandsFor } from "../advice/Commands.js"
import { remediesOf } from "../advice/Remedies.js"
import type { Home } from "../Home.js"
import { datesOf } from "../rows/Dates.js"
import { openOut } from "../rows/Out.js"
import { type Keys, listNamed, type Spread, spread, whole, withElement } from "../rows/Spread.js"
import { loadToolbox } from "../Tools.js"
import { World } from "../World.js"
import { type OpenBatch, type RowReport, stopped } from "./Batches.js"
import { Failures } from "./Failures.js"
import { DEFAULT_CONCURRENCY, turnstile } from "./Pace.js"
import type { Finding } from "./Settling.js"

export { showSkipped } from "../../core/engine/Repeat.js"

/** After Ctrl-C, how long the rows under way get to finish, so that they are not left in doubt. */
const GRACE = "5 seconds"

/** Without its store, or with a full disk, every row that is left would fail too. */
const STOPS_ALL = ["store.*", "file.unwritable"] as const

export interface BatchListener extends Pick<Finding, "onSettled"> {
  /** Comes before any row, so that the batch is known however the process ends. */
  readonly onStart: (batchId: string, rows: number) => void
  /** Gets each row as it ends, and whether that was in an earlier process. */
  readonly onRow: (report: RowReport, wasDone: boolean) => void
  /** Gets the rows in their order, where the batch has no file for them. */
  readonly onResult: (report: RowReport) => void
  readonly onInterrupt: (batchId: string, command: string) => void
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

const unhurried = <A, R>(work: Work<A, R>): Work<A, R> =>
  Effect.acquireUseRelease(Effect.forkDaemon(Effect.interruptible(work)), Fiber.join, (fiber) =>
    Fiber.await(fiber).pipe(Effect.interruptible, Effect.timeoutOption(GRACE), Effect.andThen(Fiber.interrupt(fiber))),
  )

/** Takes rows as they end, and passes them on in their order. */
const inOrder = (next: (report: RowReport) => void): ((report: RowReport) => void) => {
  const early = new Map<number, RowReport>()
  let due = 1
  return (report) => {
    early.set(report.row, report)
    for (let found = early.get(due); found; found = early.get(++due)) {
      early.delete(due)
      next(found)
    }
  }
}

/** A row that has failed, or whose list is empty, has its line all the same. */
const linesOf = ({ output }: RowReport, list: Keys | undefined): ReadonlyArray<Spread> => {
  const lines = list ? spread(output, list) : [whole(output)]
  return lines.length > 0 ? lines : [withElement(output, list ?? [], undefined)]
}

/**
 * Brings every row to an end: a new one is run, a failed or interrupted one resumed, and one that has succeeded only
 * reported. The caller holds the batch and its file.
 */
export const finish = (batch: OpenBatch, listener: BatchListener): Work<BatchOutcome, Home | World> =>
  Effect.gen(function* () {
    const { batchId, compiled, jobs, spread: name, concurrency = DEFAULT_CONCURRENCY, interval, out: file } = batch
    const [{ folder }, store, world, toolbox] = yield* Effect.all([Workspace, Store, World, loadToolbox])
    const out =
      file === undefined
        ? undefined
        : yield* promised(() => openOut({ path: resolve(folder, file), file }, datesOf(compiled)))
    // It is still open by then only where the batch has stopped, which has the cause that matters.
    if (out) yield* Effect.addFinalizer(() => Effect.ignore(promised(out.close)))
    const list = name === undefined ? undefined : yield* attempt(() => listNamed(name, compiled.output))
    const deliver = inOrder((report) => {
      for (const { output, originOf } of linesOf(report, list)) {
        const line = { ...report, ...(output !== undefined && { output }) }
        if (out) out.append({ ...line, output, originOf })
        else listener.onResult(line)
      }
    })
    const takeTurn = turnstile(interval)
    const failures = new Failures(batch)
    const commands = yield* commandsFor("here")

    const runRow = (job: OpenBatch["jobs"][number]): Work<void, Home> =>
      Effect.gen(function* () {
        const { runId, row, input } = job
        const past = yield* Effect.either(historyOf(store, runId))
        const history = Either.getOrUndefined(past)
        const wasDone = history?.end?.status === "succeeded"
        if (!wasDone) yield* takeTurn
        const observe = (entry: Entry): void => history?.add(entry)
        const setting = { ...toolbox, store, world, observe, prepare: () => Effect.void }
        yield* Effect.gen(function* () {
          // A row whose Journal is damaged stops no other.
          const ended = yield* Effect.catchAll(
            Effect.flatMap(past, ({ flows }) => (flows.length === 0 ? execute(job, setting) : resume(runId, setting))),
            (fault) => Effect.succeed(reportOf(Either.left(fault), { runId, journal: "", warnings: [] })),
          )
          if (ended.diagnostic && hasCode(ended.diagnostic, ...STOPS_ALL))
            return yield* new Diagnostic(ended.diagnostic)
          const report = { row, input, ...ended, ...(history && (yield* repeatOf(job, history, store))) }
          const { diagnostic } = report
          failures.note(report, history, diagnostic ? yield* remediesOf(runId, "here") : [])
          listener.onRow(diagnostic ? { ...report, diagnostic: commands.inHint(diagnostic) } : report, wasDone)
          yield* attempt(() => deliver(report))
        }).pipe(unhurried)
      })
    yield* Effect.forEach(jobs, runRow, { concurrency, discard: true }).pipe(
      Effect.onInterrupt(() => Effect.sync(() => listener.onInterrupt(batchId, commands.of("resume", batchId)))),
    )
    if (out) yield* promised(out.close)

    const { count: failed, diagnostic } = failures
    const counts = { batchId, rows: jobs.length, succeeded: jobs.length - failed, failed, out: file }
    return failed === 0
      ? ({ status: "succeeded", ...counts } as const)
      : ({ status: "failed", diagnostic, ...counts } as const)
  }).pipe(
    Effect.scoped,
    Effect.mapError((fault) => stopped(fault, batch)),
  )
