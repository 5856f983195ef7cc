import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { quote } from "../../core/domain/Text.js"
import { JsonValue } from "../../core/flow/FlowSpec.js"
import { type Held, keyOf, shelf } from "../../core/journal/State.js"
import { Store } from "../../core/journal/Store.js"

/* Idempotency keys. They are in the store, so a caller may ask again after a restart, and of another process. */

export const MAX_KEY_LENGTH = 200

const Call = Schema.Struct({
  /** Of the Run, or of the batch. */
  runId: Schema.String,
  /** The digest of its inputs. */
  input: Schema.String,
  /** It must outlast its Journal. */
  output: Schema.optional(JsonValue),
})
export type Call = typeof Call.Type

const CALLS = shelf("calls", Call, () => 2)

interface Key {
  /** What was called. Each has keys of its own. */
  readonly name: string
  readonly key: string
}

export const keyReused = (key: string, where: string): Diagnostic =>
  new Diagnostic({
    code: "input.invalid",
    message: `the idempotencyKey ${quote(key)} was used with other inputs, in ${where}. Nothing was done now.`,
    hint: "Give each new job a key of its own.",
  })

export const keyOutlived = (runId: string): Diagnostic =>
  new Diagnostic({
    code: "run.unknown",
    message: `the Run ${runId} of this idempotencyKey has been deleted, so what became of it is not known. Nothing was done now.`,
    hint: "Look at the site before you use a new key.",
  })

export const readKey = ({ name, key }: Key): Work<Call | undefined, Store> =>
  Effect.flatMap(Store, (store) => CALLS.read(store, keyOf([name, key])))

/** Refuses a key that was used with another digest of inputs. */
export const checkKey = ({ key }: Key, call: Call | undefined, input: string): Work<void> =>
  call && call.input !== input ? keyReused(key, `the Run ${call.runId}`) : Effect.void

/** Waits while another call has the key. */
export const holdKey = (wanted: Key, input: string): Work<Held<Call>, Store | Scope.Scope> =>
  Effect.flatMap(Store, (store) => CALLS.hold(store, keyOf([wanted.name, wanted.key]))).pipe(
    Effect.tap(({ current }) => checkKey(wanted, current, input)),
  )
