import * as Effect from "effect/Effect"
import { isList, isObject, type Json, type JsonObject, mapValues } from "../../core/domain/Json.js"
import { showValue } from "../../core/domain/Shown.js"
import { clip, plural } from "../../core/domain/Text.js"
import { showEffect } from "../../core/journal/Doubt.js"
import type { History } from "../../core/journal/History.js"
import { wouldRepeat } from "../advice/Remedies.js"
import { withoutSecrets } from "../runs/Gist.js"
import type { KnownRun, RunIndex } from "../runs/RunIndex.js"
import type { OpenRun } from "./Views.js"

/** What an open page keeps asking of a Run, which is read once for each time that its Journal changes. */
export interface Facts {
  readonly input: JsonObject
  /** What its Flow declares. */
  readonly inputs: Json | undefined
  /** Its output or its failure, in a few words. */
  readonly said: string
  readonly open?: Pick<OpenRun, "kind" | "doubt" | "said" | "wouldRepeat"> | undefined
  /** The doubt is only whether a message has left. */
  readonly isOfMessage: boolean
}

const known = new WeakMap<KnownRun, Facts>()

/** Tells a Run's doubt from an earlier and a later one. */
export const doubtOf = ({ toSettle }: History): string | undefined =>
  toSettle?.start && `${toSettle.start.step} ${toSettle.start.attempt}`

const openOf = (history: History, said: string): Facts["open"] => {
  const { toSettle, isRejected, end } = history
  if (end?.status === "succeeded") return undefined
  if (isRejected) return { kind: "rejected", said, wouldRepeat: wouldRepeat(history) }
  if (!toSettle) return undefined
  const round = toSettle.rounds.inDoubt
  const [commit] = round?.commits ?? toSettle.commits
  // A doubt that has come back must not look like the one that was settled, as in a second tab.
  const { attempt = 1 } = toSettle.start ?? {}
  const subject = attempt > 1 ? `Its attempt ${attempt}` : "It"
  const began = commit && `${subject} had begun to ${showEffect(commit)}${round ? `, for ${round.start.name}` : ""}.`
  return {
    kind: "doubt",
    doubt: doubtOf(history),
    said: began && said ? `${began} Then: ${said}` : (began ?? said),
    wouldRepeat: true,
  }
}

const isTable = (value: Json | undefined): value is ReadonlyArray<Json> => isList(value) && value.some(isObject)

const withoutRows = (value: Json | undefined): Json => {
  if (isTable(value)) return plural(value.length, "row")
  return isObject(value) ? mapValues(value, withoutRows) : (value ?? null)
}

const factsIn = (history: History): Facts => {
  const { flows, end, toSettle } = history
  const { start: { spec, input = {} } = {}, output } = flows[0] ?? {}
  const said = clip(end?.diagnostic?.message.replace(/\n.*/s, "") ?? showValue(withoutRows(output)), 300)
  return {
    input: withoutSecrets(input),
    inputs: isObject(spec) ? spec.inputs : undefined,
    said,
    open: openOf(history, said),
    isOfMessage: toSettle?.start?.tool?.startsWith("notify:") === true,
  }
}

export const factsOf = (index: RunIndex, run: KnownRun): Effect.Effect<Facts> =>
  Effect.suspend(() => {
    const facts = known.get(run)
    return facts
      ? Effect.succeed(facts)
      : Effect.tap(Effect.map(index.read(run), factsIn), (read) => known.set(run, read))
  })

export const hasStopped = ({ summary: { status } }: KnownRun): boolean =>
  status === "failed" || status === "interrupted"

/** Of those that have stopped, as far as there is time to read them. */
export const factsOfStopped = (
  index: RunIndex,
  runs: Iterable<KnownRun>,
  hasTime: () => boolean,
): Effect.Effect<{ readonly read: ReadonlyMap<KnownRun, Facts>; readonly isPartial: boolean }> =>
  Effect.gen(function* () {
    const read = new Map<KnownRun, Facts>()
    let isPartial = false
    for (const run of runs) {
      if (!hasStopped(run)) continue
      const facts = known.get(run) ?? (hasTime() ? yield* factsOf(index, run) : undefined)
      if (facts) read.set(run, facts)
      else isPartial = true
    }
    return { read, isPartial }
  })
