import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Work } from "../domain/Diagnostic.js"
import type { Json } from "../domain/Json.js"
import { JsonValue } from "../flow/FlowSpec.js"
import type { Recall } from "../tool/Run.js"
import { shelf } from "./State.js"
import type { Store } from "./Store.js"

/* What a Flow remembers of its Runs with one set of inputs: `previous`, and the count behind `error.consecutive`. */

const MEMORY = shelf(
  "previous",
  Schema.Struct({
    output: JsonValue,
    failures: Schema.Int,
    /** When the Run that gave the output began, and when the latest that has ended did. */
    succeededAt: Schema.String,
    latestAt: Schema.String,
  }),
)

const BLANK = { output: null, failures: 0, succeededAt: "", latestAt: "" }

export const recall = (store: Store, key: string): Work<Recall & { readonly countsAt?: string }> =>
  Effect.map(MEMORY.read(store, key), (known) => {
    const { output: previous, failures, latestAt } = known ?? BLANK
    const latest = Date.parse(latestAt)
    return { previous, failures, ...(latest >= Date.now() && { countsAt: new Date(latest + 1).toISOString() }) }
  })

/**
 * Notes how the Run that began `at` has ended: with an output, or in failure. An old Run that is resumed neither counts
 * twice nor undoes a newer one.
 */
export const remember = (store: Store, key: string, at: string, output?: Json): Work<void> =>
  Effect.flatMap(MEMORY.hold(store, key), ({ current = BLANK, set }) => {
    if (output === undefined)
      return at > current.latestAt ? set({ ...current, failures: current.failures + 1, latestAt: at }) : Effect.void
    return set({
      ...current,
      ...(at >= current.succeededAt && { output, succeededAt: at }),
      ...(at >= current.latestAt && { failures: 0, latestAt: at }),
    })
  }).pipe(Effect.scoped)
