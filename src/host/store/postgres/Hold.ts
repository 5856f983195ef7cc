import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import type * as Scope from "effect/Scope"
import type { Work } from "../../../core/domain/Diagnostic.js"
import { holdLost } from "../../../core/journal/Store.js"
import { promised } from "../../Promises.js"
import { pollFor, waitAtMost } from "../../Waiting.js"
import type { Owner } from "./Owner.js"
import type { Session } from "./Session.js"

const LONGEST_POLL_MS = 200
/** An answer that took longer may have lain unread while this process was frozen. */
const FRESH_MS = 2000
const RELEASE_LIMIT = "5 seconds"

/** It also says whether this owner still exists. A hold of its own is one whose answer was lost. */
const ACQUIRE = `
  with me as (select id from browserflow.owners where id = $2 for key share),
  taken as (
    insert into browserflow.holds (name, owner) select $1, id from me
    on conflict (name) do update set epoch = default where holds.owner = excluded.owner
    returning epoch)
  select (select epoch from taken) from me`

const BURY_HOLDER = `
  delete from browserflow.owners
  where id = (select owner from browserflow.holds where name = $1) and id not in (select id from browserflow.living)`

/** The sole right to write a Run or a piece of state. Each has a higher epoch than any before it. */
export class Hold {
  private claim: { readonly owner: Owner; epoch?: string | undefined } | undefined
  private acquiring: Promise<unknown> = Promise.resolve()

  private constructor(
    private readonly session: Session,
    readonly name: string,
    private readonly outer: Owner | undefined,
  ) {}

  get owner(): Owner | undefined {
    return this.claim?.owner
  }

  /**
   * It is not acquired yet. Whatever it has acquired when the scope ends is released. A hold that is made within another
   * shares its fate, so that a Run that was lost changes no state, and a batch that was lost starts no row.
   */
  static make(session: Session, name: string): Effect.Effect<Hold, never, Scope.Scope> {
    return Effect.acquireRelease(
      Effect.map(FiberRef.get(session.enclosing), (outer) => new Hold(session, name, outer?.owner)),
      (hold) => waitAtMost(RELEASE_LIMIT, () => hold.release()),
    ).pipe(Effect.tap((hold) => Effect.locallyScopedWith(session.enclosing, (outer) => (outer?.owner ? outer : hold))))
  }

  /** Says whether it could be had now. A dead holder is no obstacle. */
  get tryAcquire(): Work<boolean> {
    return promised((signal) => this.attempt(signal))
  }

  get acquire(): Work<void> {
    const acquired = Effect.map(this.tryAcquire, (isOurs) => isOurs || undefined)
    const pause = (count: number): number => Math.min(5 * 1.5 ** count, LONGEST_POLL_MS) * (0.5 + Math.random())
    return pollFor(`the hold on ${this.location}`, acquired, pause)
  }

  /**
   * Runs the parts of a `with` clause, which must write only where `held` has its row. Their values start at $3, and $1 is
   * the name. The row's lock makes a take-over wait for the statement, so the next holder reads all that was written.
   */
  async write(parts: string, values: ReadonlyArray<unknown>): Promise<void> {
    const { owner, epoch } = this.claim ?? {}
    if (!owner || owner.isOver) throw holdLost(this.location)
    let asked = Date.now()
    const rows = await this.session.query(
      `with held as (select from browserflow.holds where name = $1 and epoch = $2 for key share), ${parts} select from held`,
      [this.name, epoch, ...values],
    )
    if (rows.length === 0) throw holdLost(this.location)
    // A commit may follow on this answer.
    while (Date.now() - asked > FRESH_MS && !owner.isOver) {
      asked = Date.now()
      await owner.beat()
    }
    if (owner.isOver) throw holdLost(this.location)
  }

  private get location(): string {
    return `${this.session.address.shown}/${this.name}`
  }

  private attempt(signal: AbortSignal): Promise<boolean> {
    const { session, name, outer } = this
    const attempt = Promise.resolve(outer ?? session.owner()).then(async (owner): Promise<boolean> => {
      if (outer?.isOver) throw holdLost(this.location)
      if (signal.aborted || (!this.claim && session.held.has(name))) return false
      session.held.add(name)
      const claim: NonNullable<Hold["claim"]> = { owner }
      this.claim = claim
      const ask = async (): Promise<boolean> => {
        const [me] = await session.query<{ epoch: string | null }>(ACQUIRE, [name, owner.id], signal)
        if (!me) owner.end()
        claim.epoch = me?.epoch ?? undefined
        return claim.epoch !== undefined
      }
      if (await ask()) return true
      if (owner.isOver) return this.attempt(signal)
      await session.query(BURY_HOLDER, [name], signal)
      return ask()
    })
    // The caller is told of a failure. A release only needs to come after it.
    this.acquiring = attempt.catch(() => undefined)
    return attempt
  }

  private async release(): Promise<void> {
    await this.acquiring
    const { session, name, claim } = this
    if (!claim) return
    // By owner, since an attempt that was cut short may have acquired it unawares.
    const statement = "delete from browserflow.holds where name = $1 and owner = $2"
    // Where even this fails, the hold goes with its owner.
    if (!claim.owner.isOver) await session.query(statement, [name, claim.owner.id]).catch(() => claim.owner.end())
    this.claim = undefined
    session.held.delete(name)
  }
}
