import * as Effect from "effect/Effect"
import { attempt, Diagnostic, usage, type Work } from "../../core/domain/Diagnostic.js"
import { type Json, parseJson } from "../../core/domain/Json.js"
import { clip, plural, quote } from "../../core/domain/Text.js"
import { freeKey, type KnownKey, listKeys } from "../../core/engine/OnceKeys.js"
import { asText } from "../../core/flow/Expression.js"
import { digestOfKey, idOfKey } from "../../core/journal/Once.js"
import type { Store } from "../../core/journal/Store.js"
import type { OnceKey } from "../../core/tool/Run.js"
import { parseCount } from "../Arguments.js"
import { define, type Result, succeeded } from "../Command.js"
import { Context } from "../Context.js"
import { table } from "../Terminal.js"

const DEFAULT_LIMIT = 50
const ID_LENGTH = 12

type Among = { readonly [Part in "flow" | "step"]: string | undefined }

const STATES: Readonly<Record<KnownKey["state"], string>> = { done: "done", begun: "in doubt", damaged: "damaged" }

const showKeys = (keys: ReadonlyArray<KnownKey>): string =>
  table([
    ["KEY", "FLOW", "STEP", "STATE", "RUN", "ID"],
    ...keys.map(({ id, flow = "?", step = "?", key = "?", state, runId = "" }) => [
      clip(asText(key).replace(/\s/g, " "), 60),
      flow,
      step,
      STATES[state],
      runId,
      id.slice(0, ID_LENGTH),
    ]),
  ])

/** A key that is a list, an object or a boolean is typed as JSON. */
const readingsOf = (text: string): ReadonlyArray<Json> => {
  try {
    return /^([[{]|true$|false$)/.test(text) ? [text, parseJson(text)] : [text]
  } catch {
    return [text]
  }
}

const isAmong = (key: Partial<OnceKey>, { flow = key.flow, step = key.step }: Among): boolean =>
  key.flow === flow && key.step === step

/** Gives a function that finds the keys with a value, by their digests, so that it finds those without a name too. */
const finder = (keys: ReadonlyArray<KnownKey>, among: Among): ((text: string) => ReadonlyArray<KnownKey>) => {
  const byId = new Map(keys.map((key) => [key.id, key]))
  const steps = [...keys.filter((key) => isAmong(key, among)), among].flatMap(({ flow, step }) =>
    flow === undefined || step === undefined ? [] : [[JSON.stringify([flow, step]), { flow, step }] as const],
  )
  const places = [...new Map(steps).values()]
  return (text) => {
    const found = places
      .flatMap((place) => readingsOf(text).map((key) => ({ ...place, key })))
      .flatMap((name) => {
        const key = byId.get(idOfKey(digestOfKey(name)))
        return key ? { ...name, ...key } : []
      })
    return found.length > 0 || text.length < ID_LENGTH ? found : keys.filter(({ id }) => id.startsWith(text))
  }
}

const unknownKey = (text: string): Diagnostic =>
  new Diagnostic({
    code: "once.unknown",
    message: `there is no once key ${quote(text)}, so nothing was freed.`,
    hint: '"browserflow once" lists them. Name one that is listed as ? by its ID, or with --flow and --step.',
  })

const free = (store: Store, found: ReadonlyArray<readonly [string, ReadonlyArray<KnownKey>]>): Work<Result> =>
  Effect.gen(function* () {
    for (const [text, keys] of found) {
      if (keys.length === 0) return yield* unknownKey(text)
      if (keys.length > 1)
        return yield* usage(
          `${keys.length} steps have the key ${quote(text)}, so nothing was freed.`,
          `Say which with --flow and --step, or give its ID:\n${showKeys(keys)}`,
        )
    }
    const freed = [...new Map(found.flatMap(([, keys]) => keys.map((key) => [key.id, key] as const))).values()]
    yield* Effect.forEach(freed, (key) => freeKey(store, key))
    return {
      document: succeeded({ freed }),
      text: showKeys(freed),
      note: `Freed ${plural(freed.length, "key")}. The next Run with such a key does its step again.`,
    }
  })

export const once = define({
  name: "once",
  argument: "[KEY…]",
  summary: "List the once keys that have been used, or free some",
  flags: {
    flow: { value: "NAME", help: "Only those of the Flow with this name" },
    step: { value: "ID", help: "Only those of the step with this id" },
    free: { help: "Free each KEY, so that its step can be done again" },
    limit: { value: "N", help: `The most to list (default: ${DEFAULT_LIMIT}; with --json, all)` },
  },
  example: "browserflow once --free A-1042 --flow orders",
  run: (flags, _, texts) =>
    Effect.gen(function* () {
      const { limit = flags.json ? undefined : `${DEFAULT_LIMIT}` } = flags
      if (flags.free && texts.length === 0) return yield* usage("--free needs a KEY.", '"browserflow once" lists them.')
      const count = limit === undefined ? undefined : yield* attempt(() => parseCount("--limit", limit))
      const { store } = yield* Context.open(flags)
      const all = yield* listKeys(store)
      const find = finder(all, flags)
      if (flags.free)
        return yield* free(
          store,
          texts.map((text) => [text, find(text)]),
        )
      const wanted = texts.length > 0 ? texts.flatMap(find) : all.filter((key) => isAmong(key, flags))
      const keys = wanted.slice(0, count)
      return {
        document: succeeded({ keys }),
        text: keys.length > 0 ? showKeys(keys) : undefined,
        note:
          wanted.length === 0
            ? `No ${all.length > 0 ? "such " : ""}once key has been used.`
            : wanted.length > keys.length
              ? `${wanted.length - keys.length} older ones are not shown; see --limit.`
              : undefined,
      }
    }),
})
