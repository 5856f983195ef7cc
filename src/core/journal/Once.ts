import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { Work } from "../domain/Diagnostic.js"
import { type Digest, digestOf } from "../domain/Digest.js"
import { JsonValue } from "../flow/FlowSpec.js"
import type { OnceKey } from "../tool/Run.js"
import { hasCommitted, historyOf, type PastStep } from "./History.js"
import { type Held, shelf } from "./State.js"
import type { Store } from "./Store.js"

/** What has become of a `once` key: a step began its commit, or succeeded. Format 1 has only the first two fields. */
const KeyState = Schema.Struct({
  state: Schema.Literal("begun", "done"),
  runId: Schema.String,
  /** What it is the digest of, scrubbed. */
  name: Schema.optional(Schema.Struct({ flow: Schema.String, step: Schema.String, key: JsonValue })),
  /** What the step gave, which must outlast its Run's Journal. */
  output: Schema.optional(JsonValue),
})
export type KeyState = typeof KeyState.Type
export type HeldKey = Held<KeyState>

export const ONCE = shelf("once", KeyState, () => 2)

/** The number 7 and the text "7" are one key. */
export const digestOfKey = ({ flow, step, key }: OnceKey): Digest =>
  digestOf([flow, step, typeof key === "number" ? `${key}` : key])

/** Where a key is on its shelf. */
export const idOfKey = (digest: string): string => digest.replace("sha256:", "")

/** The steps of a Run that had a key. There are none once the Run is pruned or damaged. */
export const stepsWithKey = (store: Store, runId: string, digest: string): Effect.Effect<ReadonlyArray<PastStep>> =>
  Effect.match(historyOf(store, runId), {
    onSuccess: ({ steps }) => [...steps.values()].filter(({ start }) => start?.once === digest),
    onFailure: () => [],
  })

/** Whether a key is `begun` only because its Run died between the site's rejection and freeing it. */
export const isLeftOver = (store: Store, digest: string, { state, runId }: KeyState): Effect.Effect<boolean> =>
  state === "done"
    ? Effect.succeed(false)
    : Effect.map(
        stepsWithKey(store, runId, digest),
        (steps) => steps.some(({ wasRejected }) => wasRejected) && !steps.some(hasCommitted),
      )

/** Its `current` follows what is set. */
export const holdKey = (store: Store, digest: string): Work<HeldKey, Scope.Scope> =>
  Effect.gen(function* () {
    const key = yield* ONCE.hold(store, idOfKey(digest))
    const held = {
      current: key.current,
      set: (current: KeyState | undefined): Work<void> =>
        Effect.map(key.set(current), () => void Object.assign(held, { current })),
    }
    if (key.current && (yield* isLeftOver(store, digest, key.current))) yield* held.set(undefined)
    return held
  })
