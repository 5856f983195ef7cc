import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Work } from "../../core/domain/Diagnostic.js"
import { digestOf } from "../../core/domain/Digest.js"
import { mapValues } from "../../core/domain/Json.js"
import { secretsOf } from "../../core/flow/FlowSpec.js"
import { Store } from "../../core/journal/Store.js"
import type { Home } from "../Home.js"
import { withoutSecrets } from "../runs/Gist.js"
import { indexOf } from "../runs/RunIndex.js"
import { holdKey } from "../serve/Keys.js"
import { choicesFor } from "../watch/Choices.js"
import { createWatch } from "../watch/Create.js"
import { FREQUENCIES, WatchRequest } from "../watch/Request.js"
import { pauseWatch, removeWatch, resumeWatch, type Watch } from "../watch/Watches.js"
import { Desk } from "./Desk.js"
import { offerNamed } from "./Tasks.js"
import type { WatchOptions } from "./Views.js"

/** The secret that a first address is kept as. */
const ADDRESS = "alerts"

/** What can be watched does not depend on the inputs' values. */
const ANY = { string: "", number: "0", boolean: "false", list: "[]", object: "{}" }

/** What the form for a watch of a task offers. Its last good Run is the example. */
export const watchOptions = (name: string): Work<WatchOptions, Home | Desk> =>
  Effect.gen(function* () {
    const [{ target, inputs, compiled }, desk, store] = yield* Effect.all([offerNamed(name), Desk, Store])
    const index = indexOf(store)
    const run = [...(yield* index.runs).values()].find(
      ({ summary: { flow, status } }) => flow === compiled.spec.name && status === "succeeded",
    )
    const [example] = run ? (yield* index.read(run)).flows : []
    const choices = yield* choicesFor({ target, input: mapValues(inputs, ({ type }) => ANY[type]) }, example?.output)

    const [{ offers }, watches] = yield* Effect.all([desk.offers, desk.watches.list])
    const ofTasks = offers.flatMap((offer) => secretsOf(offer.compiled.spec))
    const known = [
      ...watches.flatMap(({ secrets }) => secrets),
      ...desk.keyring.names.filter((secret) => secret.startsWith(ADDRESS)),
    ]
    const addresses = new Set(known.filter((secret) => !ofTasks.includes(secret)))
    let fresh = ADDRESS
    for (let number = 2; addresses.has(fresh) || ofTasks.includes(fresh); number++) fresh = `${ADDRESS}${number}`
    return {
      ...choices,
      input: withoutSecrets(example?.start.input ?? {}),
      frequencies: FREQUENCIES,
      addresses: [...addresses, fresh].map((secret) => desk.keyring.viewOf(secret)),
    }
  })

/** It names a task, and so no file. */
export const NewWatch = Schema.Struct({ task: Schema.String, ...WatchRequest.omit("target", "secrets").fields })

export const addWatch = (wanted: typeof NewWatch.Type, key: string | undefined): Work<Watch, Home | Desk> =>
  Effect.gen(function* () {
    const { task, ...request } = wanted
    const [{ target }, { watches }] = yield* Effect.all([offerNamed(task), Desk])
    const input = digestOf(wanted)
    const held = key === undefined ? undefined : yield* holdKey({ name: "the watches", key }, input)
    const made = held?.current && (yield* watches.list).find(({ name }) => name === held.current?.output)
    if (made) return made
    const watch = yield* watches.changing(createWatch({ ...request, target }))
    if (held) yield* held.set({ runId: "", input, output: watch.name })
    return watch
  }).pipe(Effect.scoped)

export const setWatchPaused = (name: string, isPaused: boolean): Work<Watch, Home | Desk> =>
  Effect.flatMap(Desk, ({ watches }) => watches.changing((isPaused ? pauseWatch : resumeWatch)(name)))

export const deleteWatch = (name: string): Work<void, Home | Desk> =>
  Effect.flatMap(Desk, ({ watches }) => watches.changing(removeWatch(name)))
