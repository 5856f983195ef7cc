import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Diagnostic } from "../domain/Diagnostic.js"
import type { Entry } from "./Entry.js"

type Work<A, R = never> = Effect.Effect<A, Diagnostic, R>

export type RunStatus = "succeeded" | "failed" | "running" | "queued" | "interrupted" | "damaged"

export interface RunSummary {
  readonly runId: string
  readonly flow: string
  readonly status: RunStatus
  readonly startedAt: string
  /** Of the failure, or of the damage. */
  readonly code?: string | undefined
}

export interface Journal {
  /** Where it is kept, as users are told. */
  readonly location: string
  readonly entries: ReadonlyArray<Entry>
}

/** A Journal that this process alone may write, for as long as the scope lasts. */
export interface Writer extends Journal {
  /** With `sync`, the entry and all before it survive a power cut. After one failure, every later call fails. */
  readonly append: (entry: Entry, sync: boolean) => Work<void>
  readonly saveSnapshot: (digest: string, snapshot: string) => Work<void>
}

/** What has become of a `once` key: a step began its commit, or succeeded. */
export interface KeyState {
  readonly state: "begun" | "done"
  readonly runId: string
}

/** A `once` key that this Run alone holds, for as long as the scope lasts. */
export interface HeldKey {
  readonly current: KeyState | undefined
  readonly set: (state: KeyState | undefined) => Work<void>
}

/** Where Runs are kept. */
export interface Store {
  /** Starts a Journal, or takes over an earlier one. Fails while another process has it. */
  readonly take: (runId: string) => Work<Writer, Scope.Scope>
  readonly read: (runId: string) => Work<Journal>
  /** Newest first. */
  readonly ids: Work<ReadonlyArray<string>>
  /** The newest Runs, or all. A damaged one is listed as damaged, and hides no other. */
  readonly list: (limit?: number) => Work<ReadonlyArray<RunSummary>>
  readonly summarize: (runId: string) => Work<RunSummary>
  readonly readSnapshot: (runId: string, digest: string) => Work<string>
  readonly remove: (runId: string) => Work<void>
  /** Gives where it is kept. */
  readonly saveSpec: (spec: unknown) => Work<string>
  /** Waits while another Run holds it. */
  readonly holdKey: (key: string) => Work<HeldKey, Scope.Scope>
}
