import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { Work } from "../domain/Diagnostic.js"
import type { Json, JsonObject } from "../domain/Json.js"
import { JsonRecord, JsonValue } from "../flow/FlowSpec.js"
import type { Recall } from "../tool/Run.js"
import { keyOf, shelf } from "./State.js"
import type { Store } from "./Store.js"

/* What a Flow remembers of its Runs with one set of inputs: `previous`, `memory`, and the count behind `error.consecutive`. */

const Known = Schema.Struct({
  output: JsonValue,
  failures: Schema.Int,
  memory: Schema.optional(JsonRecord),
  /** When the Run that gave the output began, and when the latest that has ended did. */
  succeededAt: Schema.String,
  latestAt: Schema.String,
})

const MEMORY = shelf("previous", Known, (known) => (known && !known.memory ? 1 : 2))

export const memoryKeyOf = (flow: string, input: JsonObject): string => keyOf([flow, input])

const BLANK: typeof Known.Type = { output: null, failures: 0, succeededAt: "", latestAt: "" }

export const recall = (store: Store, key: string): Work<Recall & { readonly countsAt?: string }> =>
  Effect.map(MEMORY.read(store, key), (known) => {
    const { output: previous, failures, memory, latestAt } = known ?? BLANK
    const latest = Date.parse(latestAt)
    const countsAt = latest >= Date.now() && { countsAt: new Date(latest + 1).toISOString() }
    return { previous, failures, ...(memory && { memory }), ...countsAt }
  })

interface Ending {
  /** When the Run began. */
  readonly at: string
  /** Absent where it failed. */
  readonly output?: Json
  readonly remembered: JsonObject | undefined
}

/** Notes how a Run has ended. An old Run that is resumed neither counts twice nor undoes a newer one. */
export const remember = (store: Store, key: string, { at, output, remembered = {} }: Ending): Work<void> =>
  Effect.flatMap(MEMORY.hold(store, key), ({ current = BLANK, set }) => {
    const isLatest = at >= current.latestAt
    const failures = output === undefined ? current.failures + Number(at > current.latestAt) : 0
    return set({
      ...current,
      ...(output !== undefined && at >= current.succeededAt && { output, succeededAt: at }),
      ...(isLatest && { failures, latestAt: at }),
      ...(isLatest && Object.keys(remembered).length > 0 && { memory: { ...current.memory, ...remembered } }),
    })
  }).pipe(Effect.scoped)

/** Waits for any other Run that has this memory. Two at once would both do what only the first should, such as to tell. */
export const takeTurn = (store: Store, key: string): Work<unknown, Scope.Scope> =>
  MEMORY.hold(store, keyOf([key, "turn"]))

/** The next Run is then like the first. */
export const forget = (store: Store, key: string): Work<void> =>
  Effect.scoped(Effect.flatMap(MEMORY.hold(store, key), ({ set }) => set(undefined)))
