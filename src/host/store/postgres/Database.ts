import * as Effect from "effect/Effect"
import { constVoid } from "effect/Function"
import * as Schedule from "effect/Schedule"
import pg from "pg"
import type { Diagnostic } from "../../../core/domain/Diagnostic.js"
import { toPromise } from "../../Promises.js"
import type { Address } from "./Address.js"
import { faultOf, refusesWay } from "./Faults.js"

const CONNECT_TIMEOUT_MS = 5000
/** How long a database that has answered before may be away, as for a restart, before what waits for it fails. */
const PATIENCE_MS = 60_000
const RETRIES = Schedule.spaced("250 millis")

/**
 * A commit is begun on the word of the database, so that must mean the disk, whatever the server's default. And compiling a
 * statement takes longer than any of ours runs.
 */
const SETTINGS = `set jit = off;
  select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'`

export interface Options {
  /** A database that has never answered gets no patience. */
  readonly hasAnswered: boolean
  readonly connections: number
  /** How long an idle connection is kept; 0 is for ever. */
  readonly idleMs: number
  /** How long a statement may take before its connection counts as broken. */
  readonly answerMs: number
  /** Is called once for each time that it goes away. */
  readonly onAway?: () => void
  /** Is called when a statement is given up, with nobody knowing whether it took effect. */
  readonly onLoss: () => void
}

/** For a caller that would rather hear at once that the database is away. */
export const ONE_TRY: AbortSignal = AbortSignal.abort()

/**
 * A pool of connections. Every statement is a transaction by itself, so that a frozen process locks nothing and no caller
 * keeps a connection. And every one does no harm when it is repeated, since its answer may be lost.
 */
export class Database {
  readonly pool: pg.Pool
  private readonly names = new Map<string, string>()
  private awaySince: number | undefined

  constructor(
    readonly address: Address,
    private readonly options: Options,
  ) {
    this.awaySince = options.hasAnswered ? undefined : Number.NEGATIVE_INFINITY
    this.pool = new pg.Pool({
      connectionString: address.connectionString,
      Client: class extends pg.Client {
        constructor(config?: pg.ClientConfig) {
          super({ ...config, ssl: address.ways[0] })
        }
      },
      fallback_application_name: "browserflow",
      max: options.connections,
      idleTimeoutMillis: options.idleMs,
      query_timeout: options.answerMs,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      allowExitOnIdle: true,
      onConnect: (client) => client.on("error", constVoid).query(SETTINGS),
    })
    // A connection that breaks leaves the pool by itself. graphile-worker complains unless both events have a listener.
    this.pool.on("error", constVoid).on("connect", constVoid)
  }

  /** With `sslmode` at `prefer` or `allow`, a server that refuses one way to connect is asked in the other. */
  private async eitherWay<A>(body: () => Promise<A>): Promise<A> {
    const { ways } = this.address
    const [first] = ways
    try {
      return await body()
    } catch (error) {
      if (ways.length < 2 || !refusesWay(error)) throw error
      if (ways[0] === first) ways.reverse()
      return body().catch((second: unknown) => {
        if (!refusesWay(second)) throw second
        if (ways[0] !== first) ways.reverse()
        // What the server itself said tells more than that it has no TLS.
        throw error instanceof pg.DatabaseError ? error : second
      })
    }
  }

  /** Tries again while the database is away, unless the signal is aborted. It throws only Diagnostics. */
  persist<A>(body: () => Promise<A>, signal?: AbortSignal): Promise<A> {
    let failingSince: number | undefined
    const isWorthWaiting = (fault: Diagnostic): boolean => {
      if (fault.code !== "store.unreachable" || this.pool.ending) return false
      if (this.awaySince === undefined) this.options.onAway?.()
      this.awaySince ??= performance.now()
      failingSince ??= this.awaySince
      const isLost = performance.now() - failingSince > PATIENCE_MS
      if (isLost) this.options.onLoss()
      return !isLost && !signal?.aborted
    }
    const ask = async (): Promise<A> => {
      const result = await this.eitherWay(body)
      this.awaySince = undefined
      return result
    }
    const attempt = Effect.tryPromise({ try: ask, catch: (error) => faultOf(error, this.address) })
    return toPromise(Effect.retry(attempt, { schedule: RETRIES, while: isWorthWaiting }))
  }

  async query<Row extends object>(
    text: string,
    values: ReadonlyArray<unknown> = [],
    signal?: AbortSignal,
  ): Promise<ReadonlyArray<Row>> {
    // With a name, it is parsed and planned once for each connection.
    const name = this.names.get(text) ?? `s${this.names.size}`
    this.names.set(text, name)
    return (await this.persist(() => this.pool.query({ name, text, values: [...values] }), signal)).rows
  }

  async close(): Promise<void> {
    if (!this.pool.ending) await this.pool.end()
  }
}
