import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { decode } from "../domain/Decode.js"
import { attempt, type Diagnostic } from "../domain/Diagnostic.js"
import { digestOf } from "../domain/Digest.js"
import { refuseNewerFormat } from "../domain/Format.js"
import { isRecord, toJson } from "../domain/Json.js"
import type { Store, Stored } from "./Store.js"

/* What outlasts a Run: once keys, previous outputs, batches, ticks, logins and used one-time codes.  */

const FORMAT = 1

export interface Held<A> {
  readonly current: A | undefined
  /** Undefined removes it. */
  readonly set: (value: A | undefined) => Effect.Effect<void, Diagnostic>
}

/** One kind of state. A key is a digest or a Run's id. */
export interface Shelf<A> {
  readonly read: (store: Store, key: string) => Effect.Effect<A | undefined, Diagnostic>
  /** Waits while another holds it, and keeps it for as long as the scope lasts. */
  readonly hold: (store: Store, key: string) => Effect.Effect<Held<A>, Diagnostic, Scope.Scope>
}

export const shelf = <A extends object>(name: string, schema: Schema.Schema<A>): Shelf<A> => {
  const open = ({ value, location }: Stored): Effect.Effect<A | undefined, Diagnostic> =>
    attempt(() => {
      if (value === undefined) return undefined
      const source = { value, locate: () => ({ file: location }) }
      refuseNewerFormat(source, "state", FORMAT)
      const { format: _, ...fields } = isRecord(value) ? value : {}
      return decode(schema, { ...source, value: fields }, { code: "state.damaged", name: "the state" })
    })
  return {
    read: (store, key) => Effect.flatMap(store.readState(name, key), open),
    hold: (store, key) =>
      Effect.flatMap(store.holdState(name, key), (held) =>
        Effect.map(open(held), (current) => ({
          current,
          set: (value) => held.set(value && toJson({ format: FORMAT, ...value })),
        })),
      ),
  }
}

export const keyOf = (value: unknown): string => digestOf(value).replace("sha256:", "")

/** What has become of a `once` key: a step began its commit, or succeeded. */
const KeyState = Schema.Struct({ state: Schema.Literal("begun", "done"), runId: Schema.String })
export type HeldKey = Held<typeof KeyState.Type>

const ONCE = shelf("once", KeyState)

export const holdKey = (store: Store, digest: string): Effect.Effect<HeldKey, Diagnostic, Scope.Scope> =>
  ONCE.hold(store, digest.replace("sha256:", ""))
