import * as FiberRef from "effect/FiberRef"
import type { Address } from "./Address.js"
import { Database } from "./Database.js"
import { migrate } from "./Migrations.js"
import { Owner } from "./Owner.js"

/** With the owner's own, a process has at most six. A Rider listens for new Runs on one of them. */
const CONNECTIONS = 5

/** What one process has of a database. Nothing connects until it is needed, and what has failed is tried anew. */
export class Session {
  readonly database: Database
  /** The names of what this process holds, or is about to. */
  readonly held = new Set<string>()
  /** The outermost hold that the current work has. */
  readonly enclosing = FiberRef.unsafeMake<{ readonly owner: Owner | undefined } | undefined>(undefined)
  private migrated: Promise<void> | undefined
  private current: { readonly owner: Owner; readonly begun: Promise<void> } | undefined

  constructor(
    readonly address: Address,
    noteWait: (what: string) => void,
  ) {
    this.database = new Database(address, {
      hasAnswered: false,
      connections: CONNECTIONS,
      idleMs: 10_000,
      answerMs: 30_000,
      onAway: () => noteWait(`the store ${address.shown}, which is away`),
      // A Run whose bookkeeping has a hole must not go on. It is left to be taken over.
      onLoss: () => this.current?.owner.end(),
    })
  }

  ready(): Promise<void> {
    this.migrated ??= migrate(this.database).catch((fault) => {
      this.migrated = undefined
      throw fault
    })
    return this.migrated
  }

  async query<Row extends object>(
    text: string,
    values?: ReadonlyArray<unknown>,
    signal?: AbortSignal,
  ): Promise<ReadonlyArray<Row>> {
    await this.ready()
    return this.database.query(text, values, signal)
  }

  async owner(): Promise<Owner> {
    await this.ready()
    if (!this.current || this.current.owner.isOver) {
      const owner = new Owner(this.address)
      const begun = owner.begin()
      // Its callers are told why, below.
      begun.catch(() => owner.end())
      this.current = { owner, begun }
    }
    const { owner, begun } = this.current
    await begun
    return owner
  }

  /** Nothing waits for it: a statement that was given up may hang on for long, and an idle connection keeps no process alive. */
  close(): void {
    this.current?.owner.end()
    void this.database.close()
  }
}
