import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { Diagnostic, type Work } from "../domain/Diagnostic.js"
import type { Json } from "../domain/Json.js"
import { problemAt } from "../domain/Source.js"
import type { Entry } from "./Entry.js"

/** Every store keeps to these. */
export const MAX_JOURNAL_BYTES = 500 * 2 ** 20
export const MAX_SNAPSHOT_BYTES = 256 * 2 ** 20

export type RunStatus = "succeeded" | "failed" | "running" | "queued" | "interrupted" | "damaged"

export interface RunSummary {
  readonly runId: string
  readonly flow: string
  readonly status: RunStatus
  readonly startedAt: string
  /** Of the failure, or of the damage. */
  readonly code?: string | undefined
  /** The batch that it is a row of, and which row. */
  readonly batch?: string | undefined
  readonly row?: number | undefined
  /** The Run that has taken its place. */
  readonly correctedBy?: string | undefined
}

export const isUnderWay = (status: RunStatus | undefined): boolean =>
  status === "queued" || status === "running" || status === "interrupted"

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

/** A piece of state, or the place where it would be. */
export interface Stored {
  readonly location: string
  readonly value: Json | undefined
}

/** A piece of state that this process alone may change, for as long as the scope lasts. */
interface HeldState extends Stored {
  /** It survives a power cut. Undefined removes it. */
  readonly set: (value: Json | undefined) => Work<void>
}

/** A Rider, as a queue sees it. */
export interface Worker {
  readonly concurrency: number
  /** Once it is aborted, no more Runs are handed out. */
  readonly stop: AbortSignal
  /** Says whether the Run is done with. One that is not stays in the queue, and is offered again. */
  readonly work: (runId: string) => Effect.Effect<boolean>
  /** Is told of a fault that the queue itself will get over. */
  readonly complain: (fault: Diagnostic) => void
}

/** Where Runs are kept. */
export interface Store {
  /** Where it is, as users are told. */
  readonly location: string
  /** Of a Run's Journal. */
  readonly locationOf: (runId: string) => string
  /** Starts a Journal, or takes over an earlier one. Fails while another process has it. */
  readonly take: (runId: string) => Work<Writer, Scope.Scope>
  readonly read: (runId: string) => Work<Journal>
  readonly has: (runId: string) => Work<boolean>
  /** Newest first. */
  readonly ids: Work<ReadonlyArray<string>>
  /** The highest id that a Run or a batch has. */
  readonly newestId: Work<string | undefined>
  /** The newest Runs, or all. A damaged one is listed as damaged, and hides no other. */
  readonly list: (limit?: number) => Work<ReadonlyArray<RunSummary>>
  readonly summarize: (runId: string) => Work<RunSummary>
  /** For every Run, newest first, or for one: a text that changes whenever its Journal does. No Journal is read for it. */
  readonly revisions: (runId?: string) => Work<ReadonlyMap<string, string>>
  readonly readSnapshot: (runId: string, digest: string) => Work<string>
  readonly remove: (runId: string) => Work<void>
  /** Gives where it is kept. */
  readonly saveSpec: (spec: unknown) => Work<string>
  /** The keys of a shelf, in no order. Some may hold nothing. */
  readonly stateKeys: (shelf: string) => Work<ReadonlyArray<string>>
  /** `State.ts` is the way to these two. */
  readonly readState: (shelf: string, key: string) => Work<Stored>
  /** Waits while another holds it, in this process or any other. */
  readonly holdState: (shelf: string, key: string) => Work<HeldState, Scope.Scope>
  /** Offers a Run, whose Journal is written, to the Riders. Doing it twice does no harm. */
  readonly enqueue: (runId: string) => Work<void>
  /** Hands out queued Runs, oldest first, and those of dead Riders. It ends once the worker has stopped and is idle. */
  readonly serve: (worker: Worker) => Work<void>
}

export const Store = Context.GenericTag<Store>("browserflow/Store")

export const runBusy = (runId: string): Diagnostic =>
  new Diagnostic({
    code: "run.busy",
    message: `the Run ${runId} is being executed by another process.`,
    hint: "Wait for it, or end that process.",
  })

export const holdLost = (location: string): Diagnostic =>
  new Diagnostic({
    code: "store.hold_lost",
    message: `this process was out of touch with the store for too long, and may no longer write ${location}.`,
    hint: "A Rider takes over a Run that was queued. Finish any other with browserflow resume.",
  })

export const parseState = (text: string | undefined, location: string): Stored => {
  try {
    return { location, value: text === undefined ? undefined : JSON.parse(text) }
  } catch {
    throw problemAt({ file: location }, { code: "state.damaged", message: "it is not JSON." })
  }
}

/** Undefined where there is no such Run. */
export const statusOf = (store: Store, runId: string): Work<RunStatus | undefined> =>
  Effect.gen(function* () {
    return (yield* store.has(runId)) ? (yield* store.summarize(runId)).status : undefined
  })
