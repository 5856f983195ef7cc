import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Diagnostic, usage, type Work } from "../core/domain/Diagnostic.js"
import { type Json, parseJson } from "../core/domain/Json.js"
import { quote } from "../core/domain/Text.js"
import { freeKey, type KnownKey, listKeys } from "../core/engine/OnceKeys.js"
import { digestOfKey, idOfKey } from "../core/journal/Once.js"
import { Store } from "../core/journal/Store.js"
import type { OnceKey } from "../core/tool/Run.js"

export { asText } from "../core/flow/Expression.js"
export type { KnownKey }

/** So much of a key's id names it. */
export const ID_LENGTH = 12

type Keys = ReadonlyArray<KnownKey>
type Among = { readonly [Part in "flow" | "step"]: string | undefined }

/** A key that is a list, an object or a boolean is typed as JSON. */
const readingsOf = (text: string): ReadonlyArray<Json> =>
  /^([[{]|true$|false$)/.test(text) ? [text, ...Option.toArray(Option.liftThrowable(parseJson)(text))] : [text]

const isAmong = (key: Partial<OnceKey>, { flow = key.flow, step = key.step }: Among): boolean =>
  key.flow === flow && key.step === step

/** Gives a function that finds the keys with a value, by their digests, so that it finds those without a name too. */
const finder = (keys: Keys, among: Among): ((text: string) => Keys) => {
  const byId = new Map(keys.map((key) => [key.id, key]))
  const steps = new Map(
    [...keys.filter((key) => isAmong(key, among)), among].flatMap(({ flow, step }) =>
      flow === undefined || step === undefined ? [] : [[JSON.stringify([flow, step]), { flow, step }] as const],
    ),
  )
  return (text) => {
    const found = [...steps.values()]
      .flatMap((step) => readingsOf(text).map((key) => ({ ...step, key })))
      .flatMap((name) => {
        const key = byId.get(idOfKey(digestOfKey(name)))
        return key ? { ...name, ...key } : []
      })
    return found.length > 0 || text.length < ID_LENGTH ? found : keys.filter(({ id }) => id.startsWith(text))
  }
}

/** Those that the texts name, by value or by id, or with no text, all. `total` counts those of any Flow and step. */
export const findKeys = (texts: ReadonlyArray<string>, among: Among): Work<{ keys: Keys; total: number }, Store> =>
  Effect.map(Effect.flatMap(Store, listKeys), (all) => ({
    keys: texts.length > 0 ? texts.flatMap(finder(all, among)) : all.filter((key) => isAmong(key, among)),
    total: all.length,
  }))

/** Frees none unless each text names exactly one. `show` lists those that a text could mean, for the hint. */
export const freeKeys = (texts: ReadonlyArray<string>, among: Among, show: (keys: Keys) => string): Work<Keys, Store> =>
  Effect.gen(function* () {
    const store = yield* Store
    const find = finder(yield* listKeys(store), among)
    const named = new Map<string, KnownKey>()
    for (const text of texts) {
      const [key, ...others] = find(text)
      if (!key)
        return yield* new Diagnostic({
          code: "once.unknown",
          message: `there is no once key ${quote(text)}, so nothing was freed.`,
          hint: '"browserflow once" lists them. Name one that is listed as ? by its ID, or with --flow and --step.',
        })
      if (others.length > 0)
        return yield* usage(
          `${others.length + 1} steps have the key ${quote(text)}, so nothing was freed.`,
          `Say which with --flow and --step, or give its ID:\n${show([key, ...others])}`,
        )
      named.set(key.id, key)
    }
    for (const key of named.values()) yield* freeKey(store, key)
    return [...named.values()]
  })
