import { Diagnostic, type Json } from "browserflow"
import { earlierRounds, isList, type JsonObject, plural, quote, round } from "browserflow/pack"
import * as Effect from "effect/Effect"
import { isRecord } from "effect/Predicate"
import type { Values } from "./Expressions.js"
import type { RecordedOp } from "./Recording.js"
import { type Node, nodesOf } from "./Tree.js"

export const MAX_ROUNDS = 20_000

export interface Round extends Pick<Values, "item" | "row" | "rowTarget"> {
  /** The same in every attempt at the step. */
  readonly key: string
  /** Such as `row M5`. */
  readonly name: string
}

export interface Setting {
  /** Tells this loop from the step's others, and from itself in another round of an outer one. */
  readonly key: string
  readonly hasCommits: boolean
  /** It has commits, and nothing after it builds on them. Only then may a Run go on in its middle. */
  readonly standsAlone: boolean
  readonly isLast: boolean
  /** What a round gives where nothing was read. */
  readonly blank: JsonObject
  /** Does the ops, and gives what they read and the round's name among those of outer loops. */
  readonly play: (round: Round) => Effect.Effect<JsonObject, Diagnostic>
  readonly fullName: (name: string) => string
  /** False once recording or repair has seen enough. */
  readonly goesOn: () => boolean
}

/** What earlier attempts at the step have made of a loop. */
export interface Progress {
  /** What it set out to do. */
  readonly plan: ReadonlyArray<Json>
  /** What a round gave, where it has committed. */
  readonly resultOf: (key: string) => JsonObject | undefined
}

export const keyOfLoop = (number: string, outer: Pick<Round, "key"> | undefined): string =>
  outer ? `${outer.key} ${number}` : number

/** A loop's own rounds may make the page show another case, whose loop would know nothing of them. */
export const checkSameCase = (
  branch: RecordedOp,
  taken: number,
  number: string,
  outer: Pick<Round, "key"> | undefined,
): Effect.Effect<void, Diagnostic> =>
  Effect.flatMap(earlierRounds, (rounds) => {
    const hasBegun = ({ number: own, path }: Node<RecordedOp>): boolean =>
      path.length > 1 && path[2] !== taken && rounds.has(keyOfLoop(own.replace(/^1/, number), outer))
    const begun = rounds.size > 0 ? nodesOf([branch]).find(hasBegun) : undefined
    if (!begun) return Effect.void
    const [before, now] = [Number(begun.path[2]), taken].map((index) => quote(branch.cases?.[index]?.name))
    return new Diagnostic({
      code: "tool.browser.case_ambiguous",
      message: `this Run had begun the loop of the case ${before}, and now the case ${now} shows, which might repeat its rounds.`,
      hint: "Look at the site, and start a new Run for what is left. A loop that stands after the branch can be resumed.",
    })
  })

const asObject = (value: Json | undefined): JsonObject => (isRecord(value) ? (value as JsonObject) : {})

/** The rounds of one loop. Those that commit are journaled, so that a later attempt repeats none. */
export class Loop {
  constructor(readonly setting: Setting) {}

  /** Undefined where the loop starts from its beginning. */
  get progress(): Effect.Effect<Progress | undefined> {
    const { key, standsAlone } = this.setting
    return Effect.map(earlierRounds, (rounds) => {
      const plan = rounds.get(key)?.output
      const resultOf = (own: string): JsonObject | undefined => {
        const past = rounds.get(`${key} ${own}`)
        return past?.hasCommitted ? asObject(past.output) : undefined
      }
      return standsAlone && isList(plan) ? { plan, resultOf } : undefined
    })
  }

  /** Sets out to do a round for each of these. */
  begin(plan: ReadonlyArray<Json>): Effect.Effect<unknown, Diagnostic> {
    const { key, standsAlone } = this.setting
    if (plan.length > MAX_ROUNDS)
      return new Diagnostic({
        code: "tool.browser.list_too_long",
        message: `this loop would have ${plural(plan.length, "round")}, and the most is ${MAX_ROUNDS}. None was done.`,
        hint: "Give a list a limit, or split the items.",
      })
    return standsAlone ? round({ key, name: "", assumed: null }, Effect.succeed(plan)) : Effect.void
  }

  /** Gives `fields` with what the round has read. */
  round(own: Round, fields: JsonObject = {}): Effect.Effect<JsonObject, Diagnostic> {
    const { key, standsAlone, blank, play, fullName } = this.setting
    const body = Effect.map(play(own), (read) => ({ ...fields, ...read }))
    if (!standsAlone) return body
    const opening = { key: `${key} ${own.key}`, name: fullName(own.name), assumed: { ...fields, ...blank } }
    return Effect.map(round(opening, body), asObject)
  }
}
