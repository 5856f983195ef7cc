import { join } from "node:path"
import * as Effect from "effect/Effect"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { isObject } from "../../core/domain/Json.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { escapeRegExp, quote } from "../../core/domain/Text.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { secretsOf } from "../../core/flow/FlowSpec.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { oncePer } from "../runs/Recent.js"
import { flowOffer, type Offer } from "../serve/Offers.js"
import { Desk } from "./Desk.js"
import type { Keyring } from "./Keyring.js"
import type { Task } from "./Views.js"

/** A watch is a Flow too, and can be run ahead of its tick. */
export const offerNamed = (name: string): Work<Offer, Desk | Workspace> =>
  Effect.gen(function* () {
    const desk = yield* Desk
    const { offers } = yield* desk.offers
    const offer = offers.find((each) => each.name === name)
    if (offer) return offer
    const watch = (yield* desk.watches.list).find((each) => each.name === name)
    if (watch) return yield* flowOffer(join((yield* Workspace).folder, watch.file))
    const names = offers.map((each) => each.name)
    const message = `there is no task ${quote(name)}.`
    return yield* new Diagnostic({ code: "ui.unknown", message, hint: suggest(name, names) })
  })

const opsOf = oncePer(({ tools }: Compiled) =>
  JSON.stringify([...tools.values()].map(({ source }) => (isObject(source) ? source.ops : []))),
)

/** A Recording keeps its inputs by name. A form reads better in the order of the site's own. */
const inOrderOfUse = (compiled: Compiled, inputs: Offer["inputs"]): Offer["inputs"] => {
  const placeOf = (name: string): number => opsOf(compiled).search(new RegExp(`input\\.${escapeRegExp(name)}\\b|$`))
  return Object.fromEntries(Object.entries(inputs).toSorted(([a], [b]) => placeOf(a) - placeOf(b)))
}

export const taskOf = ({ name, description, isFlow, canCommit, inputs, compiled }: Offer, keyring: Keyring): Task => ({
  name,
  description,
  isFlow,
  canCommit,
  inputs: isFlow ? inputs : inOrderOfUse(compiled, inputs),
  output: compiled.output,
  secrets: secretsOf(compiled.spec).map((secret) => keyring.viewOf(secret)),
})

export const listTasks: Work<ReadonlyArray<Task>, Desk> = Effect.flatMap(Desk, ({ offers: current, keyring }) =>
  Effect.map(current, ({ offers }) => offers.map((offer) => taskOf(offer, keyring))),
)

export const findTask = (name: string): Work<Task, Desk | Workspace> =>
  Effect.zipWith(offerNamed(name), Desk, (offer, { keyring }) => taskOf(offer, keyring))
