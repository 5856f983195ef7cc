import * as Effect from "effect/Effect"
import { namesIn, nodesOf, type Recording } from "../../../packages-std/browser/authoring.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import type { Snapshot, SnapshotDocument } from "../../core/domain/Snapshot.js"
import { collapse } from "../../core/domain/Text.js"
import type { Entry } from "../../core/journal/Entry.js"
import { Store } from "../../core/journal/Store.js"

/* A search that has found nothing looks like a redesign to a Run. This is guesswork, and decides only what is advised. */

const THINGS = String.raw`(?:\p{L}+ ){0,2}(?:results?|match(?:es)?|hits|records|entries|items|products|rows)\b`

const NOTHING_FOUND = new RegExp(
  [
    String.raw`^\W*(?:sorry\W+|there (?:are|were) |we found |found )?(?:no|0) ${THINGS}(?! in (?:your |the )?(?:cart|basket|bag))`,
    String.raw`\bno (?:\p{L}+ ){1,3}(?:found|match(?:e[sd])?)\b|\bno (?:such|matching) \p{L}`,
    String.raw`^\W*nothing(?: (?:was )?found| match|\W*$)|(?:did not|didn.t) (?:match|return) any|(?:could not|couldn.t) find any`,
    "keine (?:treffer|(?:such)?ergebnisse)|nichts gefunden|aucun résultat|(?:sin|no hay|no se encontraron) resultados",
    "nessun risultato|geen resultaten|nenhum resultado|見つかりません|没有找到",
  ].join("|"),
  "iu",
)

const LONGEST_MESSAGE = 200

/** A snapshot has only the texts that showed. */
const textsOf = ({ nodes }: SnapshotDocument): ReadonlyArray<string> => {
  const byParent = new Map<number, string>()
  for (const { parent, tag, text } of nodes)
    if (!tag && text) byParent.set(parent, `${byParent.get(parent) ?? ""} ${text}`)
  return [...byParent.values(), ...nodes.flatMap(({ frame }) => (frame ? textsOf(frame) : []))]
}

/** Whether an input may have decided which page an op is on. */
const followsInput = ({ ops, inputs }: Recording, { op, nested }: DiagnosticData): boolean => {
  const nodes = nodesOf(ops)
  const before = nodes.slice(0, nodes.findIndex(({ number }) => number === (nested ?? `${op}`)) + 1)
  const used = namesIn(before.map(({ operation }) => ({ ...operation, do: undefined, cases: undefined })))
  return Object.entries(inputs).some(([name, { secret }]) => !secret && used.includes(`input.${name}`))
}

/** The words with which the page at a failure says that the inputs have found nothing, if it does. */
export const noResultIn = (
  runId: string,
  entries: ReadonlyArray<Entry>,
  recording: Recording,
  failure: DiagnosticData,
): Effect.Effect<string | undefined, never, Store> =>
  Effect.gen(function* () {
    const last = entries.findLast((entry) => entry.kind === "snapshot" && entry.step === failure.step)
    if (last?.kind !== "snapshot" || !followsInput(recording, failure)) return undefined
    const text = yield* (yield* Store).readSnapshot(runId, last.digest)
    const texts = yield* Effect.try(() => textsOf((JSON.parse(text) as Snapshot).document))
    return texts.map(collapse).find((said) => said.length <= LONGEST_MESSAGE && NOTHING_FOUND.test(said))
  }).pipe(Effect.orElseSucceed(() => undefined))
