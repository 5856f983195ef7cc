import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import type { Work } from "../../../core/domain/Diagnostic.js"
import type { Store, Worker } from "../../../core/journal/Store.js"
import { promised } from "../../Promises.js"
import { loadGraphile } from "./Graphile.js"
import type { Session } from "./Session.js"
import { SteadyPool } from "./SteadyPool.js"
import { addJob, sweeper, TASK } from "./Sweep.js"

/** A new job is announced, so this is only for those that come back. */
const POLL_MS = 1000
const SWEEP = "2 seconds"

const ENQUEUE = `
  with marked as (update browserflow.runs set is_queued = true where id = $1 and not is_queued)
  select from ${addJob("$1::text")}`

/** Serves with one pool of graphile-worker's, until the Rider stops or that pool does. */
const shift = (session: Session, { concurrency, stop, work, complain }: Worker): Work<void> =>
  Effect.gen(function* () {
    const { graphile, options } = yield* promised(loadGraphile)
    const connections = new SteadyPool(session.database, complain)
    let isEnding = false
    // Finalizers run in reverse: no more jobs are fetched, the Runs are interrupted, and then the database is told.
    let parting: PromiseLike<unknown> | undefined
    yield* Effect.addFinalizer(() => connections.close(parting))
    const runs = yield* FiberSet.make<boolean>()
    const runPromise = yield* FiberSet.runtimePromise(runs)()

    // To return is to delete the job, even where another Rider has it by now.
    const task = async (payload: unknown): Promise<void> => {
      if (isEnding || !(await runPromise(work(`${payload}`)))) throw new Error("the Run is not done with")
      await connections.query("update browserflow.runs set is_queued = false where id = $1", [payload])
    }
    const workers = graphile.runTaskList(
      { ...options, concurrency, pollInterval: POLL_MS },
      { [TASK]: task },
      connections.asPool(),
    )
    const end = (): void => {
      isEnding = true
      // A job that it fails to give back is unlocked by the next sweep.
      parting ??= Promise.resolve(workers.gracefulShutdown()).catch(() => undefined)
    }
    yield* Effect.addFinalizer(() => Effect.sync(end))

    const sweep = sweeper(session, workers.id)
    const keepHouse = promised(async () => {
      await sweep()
      await connections.recover(workers.id)
    }).pipe(
      Effect.catchIf(
        ({ code }) => code !== "format.too_new",
        (fault) => Effect.sync(() => complain(fault)),
      ),
      Effect.andThen(Effect.sleep(SWEEP)),
      Effect.forever,
    )
    const ended = Effect.async<void>((resume) => {
      const done = (): void => {
        end()
        resume(FiberSet.awaitEmpty(runs))
      }
      if (stop.aborted) return done()
      stop.addEventListener("abort", done)
      workers.promise.then(done, done).finally(() => stop.removeEventListener("abort", done))
    })
    yield* Effect.raceFirst(ended, keepHouse)
  }).pipe(Effect.scoped)

/** The table of Runs says what is queued. graphile-worker hands it out, and a job too many does no harm. */
export const postgresQueue = (session: Session): Pick<Store, "enqueue" | "serve"> => ({
  enqueue: (runId) => Effect.asVoid(promised(() => session.query(ENQUEUE, [runId]))),
  serve: (worker) =>
    Effect.andThen(
      promised(() => session.ready()),
      // graphile-worker stops by itself when any other copy of it migrates in the same database.
      Effect.repeat(shift(session, worker), { until: () => worker.stop.aborted }),
    ),
})
