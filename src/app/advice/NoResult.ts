import * as Effect from "effect/Effect"
import { namesIn, nodesOf, type RecordedOp, type Recording } from "../../../packages-std/browser/authoring.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import type { Snapshot, SnapshotDocument, SnapshotNode } from "../../core/domain/Snapshot.js"
import { collapse, quote } from "../../core/domain/Text.js"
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

const documentsOf = (document: SnapshotDocument): ReadonlyArray<SnapshotDocument> => [
  document,
  ...document.nodes.flatMap(({ frame }) => (frame ? documentsOf(frame) : [])),
]

const IN_A_LINE = /^(a|b|code|em|i|mark|q|small|span|strong|u)$/

/** A cart's "0 items" is there on every page. */
const isFurniture = ({ tag = "", attributes }: SnapshotNode): boolean =>
  /^(header|nav|aside|footer|a|button|select)$/.test(tag) ||
  /^(banner|navigation|complementary|contentinfo)$/.test(attributes?.role ?? "")

/** Of each element that has words of its own, with its links and bold words. A snapshot has only the texts that showed. */
const sentencesOf = ({ nodes }: SnapshotDocument): ReadonlyArray<string> => {
  const isAside: Array<boolean> = []
  const lines = new Map<number, string>()
  const owners = new Set<number>()
  for (const node of nodes) {
    const { parent, tag, text = "" } = node
    isAside.push(isAside[parent] || isFurniture(node))
    if (!tag && text.trim() && !isAside[parent]) owners.add(parent)
    const piece = !tag ? text : IN_A_LINE.test(tag) ? "" : " "
    for (let at = parent; piece; at = nodes[at]?.parent ?? -1) {
      lines.set(at, (lines.get(at) ?? "") + piece)
      if (!IN_A_LINE.test(nodes[at]?.tag ?? "")) break
    }
  }
  return [...owners].map((owner) => collapse(lines.get(owner) ?? ""))
}

const hasElement = ({ marks }: SnapshotDocument): boolean => marks.some(({ kind }) => kind === "element")

/** The ops up to the one that failed. */
const opsUpTo = ({ ops }: Recording, number: string): ReadonlyArray<RecordedOp> => {
  const nodes = nodesOf(ops)
  return nodes.slice(0, nodes.findIndex((node) => node.number === number) + 1).map(({ operation }) => operation)
}

const usesInput = ({ inputs }: Recording, ops: ReadonlyArray<RecordedOp>): boolean => {
  const used = namesIn(ops.map((operation) => ({ ...operation, do: undefined, cases: undefined })))
  return Object.entries(inputs).some(([name, { secret }]) => !secret && used.includes(`input.${name}`))
}

/** What to do, where the page at a failure shows that a value has found nothing: no option, or no result. */
export const noResultIn = (
  runId: string,
  entries: ReadonlyArray<Entry>,
  recording: Recording,
  { step, op, nested }: DiagnosticData,
): Effect.Effect<string | undefined, never, Store> =>
  Effect.gen(function* () {
    const last = entries.findLast((entry) => entry.kind === "snapshot" && entry.step === step)
    if (last?.kind !== "snapshot") return undefined
    const text = yield* (yield* Store).readSnapshot(runId, last.digest)
    const documents = yield* Effect.try(() => documentsOf((JSON.parse(text) as Snapshot).document))
    const number = nested ?? `${op}`
    const ops = opsUpTo(recording, number)
    if (/^(select|fill)$/.test(`${ops.at(-1)?.op}`) && documents.some(hasElement))
      return `The control of op ${number} is there, so check the value that it was to take.`
    const said = documents
      .flatMap(sentencesOf)
      .find((each) => each.length <= LONGEST_MESSAGE && NOTHING_FOUND.test(each))
    return said && usesInput(recording, ops)
      ? `The page says ${quote(said, 80)}, so check the inputs. If finding nothing is normal, allow for that at op ${number}: with empty, optional or a branch.`
      : undefined
  }).pipe(Effect.orElseSucceed(() => undefined))
