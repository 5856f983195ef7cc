import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type pg from "pg"
import type { Diagnostic } from "../../../core/domain/Diagnostic.js"
import { promised } from "../../Promises.js"
import { waitAtMost } from "../../Waiting.js"
import { type Database, ONE_TRY } from "./Database.js"

const RETRIES = Schedule.spaced("500 millis")
/** How long a Rider that stops waits for the database to note its last jobs. */
const PARTING_LIMIT = "3 seconds"

type Listen = Parameters<pg.Pool["connect"]>[0]

/**
 * Connections on which no statement fails: it is tried until it succeeds. graphile-worker needs that. It does not await the
 * statement that completes a job, so a failure there would end the process, and it keeps a failed look-up of its tasks for good.
 */
export class SteadyPool {
  private readonly pending = new Set<Promise<unknown>>()
  private hasFailed = false
  private isClosed = false

  constructor(
    private readonly database: Database,
    private readonly complain: (fault: Diagnostic) => void,
  ) {}

  query(text: string, values?: ReadonlyArray<unknown>): Promise<ReadonlyArray<object>> {
    const rows = promised(async () => (this.isClosed ? [] : this.database.query(text, values, ONE_TRY)))
      .pipe(
        Effect.tapError((fault) =>
          Effect.sync(() => {
            this.hasFailed = true
            this.complain(fault)
          }),
        ),
        Effect.retry(RETRIES),
        Effect.runPromise,
      )
      .finally(() => this.pending.delete(rows))
    this.pending.add(rows)
    return rows
  }

  /** A statement whose answer was lost may have locked a job that no worker knows of. The Runs under way have their holds. */
  async recover(workerPool: string): Promise<void> {
    if (!this.hasFailed) return
    this.hasFailed = false
    await this.query("select browserflow_queue.force_unlock_workers($1)", [[workerPool]])
  }

  asPool(): pg.Pool {
    const client = {
      query: async ({ text, values }: pg.QueryConfig) => ({ rows: await this.query(text, values) }),
      release: () => undefined,
    }
    // With a callback, it asks for the connection on which it listens, and which it mends by itself.
    const connect = (listen?: Listen): unknown =>
      listen ? this.database.pool.connect(listen) : Promise.resolve(client)
    // `runTaskList` uses no more of a pool than this.
    return { connect } as pg.Pool
  }

  /** Waits a while for the statements under way, and for those that `last` leads to. */
  close(last: PromiseLike<unknown> | undefined): Effect.Effect<void> {
    const drained = waitAtMost(PARTING_LIMIT, () => Promise.resolve(last).then(() => Promise.all(this.pending)))
    return Effect.map(drained, () => {
      this.isClosed = true
    })
  }
}
