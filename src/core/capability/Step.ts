import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Diagnostic } from "../domain/Diagnostic.js"

/** One attempt at one call of a Tool. Services key what they do by it: a browser context, a Journal entry, a grant. */
export interface Step {
  /** `lookup`, or `lookup/http:get` for a Tool that a Tool calls. */
  readonly path: string
  readonly attempt: number
  /** Closes when the attempt ends. */
  readonly scope?: Scope.Scope
  /** The secrets that were passed to it. A program, outside any Tool, has them all. */
  readonly secrets?: ReadonlySet<string>
}

const PROGRAM: Step = { path: "", attempt: 1 }

export class CurrentStep extends Context.Reference<CurrentStep>()("browserflow/CurrentStep", {
  defaultValue: (): Step => PROGRAM,
}) {}

/**
 * A live Layer runs this at the last moment before a commit: once the element is found, or the connection is made.
 * So a commit that fails sooner has not begun, and its step can start again.
 */
export class BeforeCommit extends Context.Reference<BeforeCommit>()("browserflow/BeforeCommit", {
  defaultValue: (): Effect.Effect<void, Diagnostic> => Effect.void,
}) {}

/** A live Layer hands this what a page looked like, scrubbed, to be kept beside the effect that is under way. */
export class KeepSnapshot extends Context.Reference<KeepSnapshot>()("browserflow/KeepSnapshot", {
  defaultValue: (): ((snapshot: string) => Effect.Effect<void, Diagnostic>) | undefined => undefined,
}) {}
