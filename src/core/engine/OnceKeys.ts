import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Diagnostic, orOn, type Work } from "../domain/Diagnostic.js"
import { isList, type Json } from "../domain/Json.js"
import { render } from "../flow/Expression.js"
import { JsonValue } from "../flow/FlowSpec.js"
import { flowPrefix, type History, historyOf } from "../journal/History.js"
import { digestOfKey, holdKey, idOfKey, isLeftOver, type KeyState, ONCE } from "../journal/Once.js"
import type { Store } from "../journal/Store.js"
import type { OnceKey } from "../tool/Run.js"

/* The `once` keys of a store, as a person knows them. */

/** A key of format 1 whose Run is gone has no flow, step or key. */
export interface KnownKey extends Partial<OnceKey> {
  /** The digest of those three. */
  readonly id: string
  readonly state: KeyState["state"] | "damaged"
  readonly runId?: string
}

const Step = Schema.Struct({ id: Schema.String, once: Schema.optional(JsonValue), each: Schema.optional(JsonValue) })
const Spec = Schema.Struct({
  name: Schema.String,
  steps: Schema.Array(Step),
  onFailure: Schema.optional(Schema.Array(Step)),
})

const tryRender = Option.liftThrowable(render)

/** The keys that a Run's steps had, worked out from its Journal. A wrong one does no harm, since its digest fits nothing. */
const keysOf = (history: History): ReadonlyArray<OnceKey> =>
  history.flows.flatMap(({ start: { spec, input }, recall }, index) => {
    if (!Schema.is(Spec)(spec)) return []
    const steps: Record<string, Json> = {}
    const variables = { input, steps, previous: recall?.previous ?? null }
    return [...spec.steps, ...(spec.onFailure ?? [])].flatMap(({ id, once, each }) => {
      const outputAt = (place: string): Json =>
        history.steps.get(`${flowPrefix(spec.name, index + 1)}${id}${place}`)?.end?.output ?? null
      const items = each === undefined ? undefined : Option.getOrUndefined(tryRender(each, variables))
      const scopes = isList(items) ? items.map((item) => ({ ...variables, item })) : [variables]
      const keys = once === undefined ? [] : scopes.flatMap((scope) => Option.toArray(tryRender(once, scope)))
      steps[id] = isList(items) ? items.map((_, item) => outputAt(`[${item}]`)) : outputAt("")
      return keys.map((key) => ({ flow: spec.name, step: id, key }))
    })
  })

/** Newest first. */
export const listKeys = (store: Store): Work<ReadonlyArray<KnownKey>> =>
  Effect.gen(function* () {
    const namesIn = yield* Effect.cachedFunction((runId: string) =>
      Effect.map(
        Effect.match(historyOf(store, runId), { onSuccess: keysOf, onFailure: () => [] }),
        (keys) => new Map(keys.map((key) => [idOfKey(digestOfKey(key)), key])),
      ),
    )
    const describe = (id: string): Work<ReadonlyArray<KnownKey>> =>
      Effect.gen(function* () {
        const stored = yield* ONCE.read(store, id)
        if (!stored || (yield* isLeftOver(store, `sha256:${id}`, stored))) return []
        const { state, runId, name = (yield* namesIn(runId)).get(id) } = stored
        return [{ id, ...name, state, runId }]
      }).pipe(orOn("state.damaged", [{ id, state: "damaged" }]))
    const ids = (yield* ONCE.keys(store)).filter((id) => /^[0-9a-f]{64}$/.test(id)).sort()
    const keys = (yield* Effect.forEach(ids, describe, { concurrency: 4 })).flat()
    return keys.sort(({ runId: a = "" }, { runId: b = "" }) => (a < b ? 1 : a > b ? -1 : 0))
  })

/** Frees a key, unless it has changed since it was listed. */
export const freeKey = (store: Store, { id, state, runId }: KnownKey): Work<void> =>
  Effect.gen(function* () {
    const busy = new Diagnostic({
      code: "run.busy",
      message: "a Run is using that once key, so it was not freed.",
      hint: "Wait for it, and look at the key again.",
    })
    const { current, set } = yield* Effect.timeoutFail(holdKey(store, `sha256:${id}`), {
      duration: "10 seconds",
      onTimeout: () => busy,
    })
    if (current && (current.state !== state || current.runId !== runId)) return yield* busy
    yield* set(undefined)
  }).pipe(Effect.scoped)
