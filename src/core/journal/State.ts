import * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { decode } from "../domain/Decode.js"
import { attempt, type Work } from "../domain/Diagnostic.js"
import { canonical, sha256 } from "../domain/Digest.js"
import { refuseNewerFormat } from "../domain/Format.js"
import { isRecord, toJson } from "../domain/Json.js"
import type { Store, Stored } from "./Store.js"

/* What outlasts a Run: once keys, previous outputs, batches, ticks, logins and used one-time codes. */

export interface Held<A> {
  readonly current: A | undefined
  /** Undefined removes it. */
  readonly set: (value: A | undefined) => Work<void>
}

/** One kind of state. A key is a digest or a Run's id. */
export interface Shelf<A> {
  /** In no order. Some may hold nothing. */
  readonly keys: (store: Store) => Work<ReadonlyArray<string>>
  readonly read: (store: Store, key: string) => Work<A | undefined>
  /** Waits while another holds it, and keeps it for as long as the scope lasts. */
  readonly hold: (store: Store, key: string) => Work<Held<A>, Scope.Scope>
}

/** `formatOf` gives the format that a value is written in, and with none the newest that is read. */
export const shelf = <A extends object>(
  name: string,
  schema: Schema.Schema<A>,
  formatOf: (value?: A) => number = () => 1,
): Shelf<A> => {
  const open = ({ value, location }: Stored): Work<A | undefined> =>
    attempt(() => {
      if (value === undefined) return undefined
      const source = { value, locate: () => ({ file: location }) }
      refuseNewerFormat(source, "state", formatOf())
      const { format: _, ...fields } = isRecord(value) ? value : {}
      return decode(schema, { ...source, value: fields }, { code: "state.damaged", name: "the state" })
    })
  return {
    keys: (store) => store.stateKeys(name),
    read: (store, key) => Effect.flatMap(store.readState(name, key), open),
    hold: (store, key) =>
      Effect.flatMap(store.holdState(name, key), (held) =>
        Effect.map(open(held), (current) => ({
          current,
          set: (value) => held.set(value && toJson({ format: formatOf(value), ...value })),
        })),
      ),
  }
}

export const keyOf = (value: unknown): string => sha256(canonical(value))
