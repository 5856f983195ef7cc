import type { Address } from "./Address.js"
import { Database } from "./Database.js"
import { LOCK_SPACE } from "./Migrations.js"

const BEAT_MS = 5000

/**
 * A process, as the others know it. A lock on a connection of its own tells them at once when it is killed, and a heartbeat
 * when it is frozen or cut off. They then delete its row, and with that all that it held. That is final: a process that
 * wakes goes on as a new owner.
 */
export class Owner {
  id = 0
  isOver = false
  /** The digests of the documents that it knows to be stored. */
  readonly documents = new Set<string>()
  private readonly line: Database
  private heartbeat: NodeJS.Timeout | undefined
  private beating: Promise<void> | undefined

  constructor(address: Address) {
    this.line = new Database(address, {
      hasAnswered: true,
      connections: 1,
      idleMs: 0,
      answerMs: 10_000,
      onLoss: () => this.end(),
    })
  }

  async begin(): Promise<void> {
    const [row] = await this.line.query<{ id: number }>(
      `with long_dead as (delete from browserflow.owners where beat_at < now() - interval '1 day')
      insert into browserflow.owners default values returning id, pg_advisory_lock_shared($1, id)`,
      [LOCK_SPACE],
    )
    this.id = row?.id ?? 0
    const beat = (): void => void this.beat()
    this.heartbeat = setInterval(beat, BEAT_MS).unref()
    // A broken connection has lost the lock.
    this.line.pool.on("error", beat)
  }

  /** Afterwards, `isOver` says whether the others have given it up. */
  beat(): Promise<void> {
    this.beating ??= this.line
      .query("update browserflow.owners set beat_at = now() where id = $2 returning pg_advisory_lock_shared($1, id)", [
        LOCK_SPACE,
        this.id,
      ])
      .then(
        (rows) => (rows.length > 0 ? undefined : this.end()),
        // After a beat that nobody heard, the others may have given it up. Its writers then fail with `store.hold_lost`.
        () => this.end(),
      )
      .finally(() => {
        this.beating = undefined
      })
    return this.beating
  }

  /** Gives up all that it holds. That needs no answer from the database. */
  end(): void {
    this.isOver = true
    clearInterval(this.heartbeat)
    void this.line.close()
  }
}
