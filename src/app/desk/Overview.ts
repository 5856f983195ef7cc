import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import { showValue } from "../../core/domain/Shown.js"
import { clip, plural } from "../../core/domain/Text.js"
import { Store } from "../../core/journal/Store.js"
import type { Home } from "../Home.js"
import type { Standing } from "../rider/Rider.js"
import { batchView, isCurrent } from "../runs/BatchView.js"
import { patience } from "../runs/Patience.js"
import { indexOf, type KnownRun, type RunIndex } from "../runs/RunIndex.js"
import { Desk } from "./Desk.js"
import { type Facts, factsOf, factsOfStopped } from "./Facts.js"
import { hasEnded } from "./Jobs.js"
import { taskOf } from "./Tasks.js"
import type { Attention, LastResult, Overview } from "./Views.js"

const MOST_DOUBTS = 20

/** By Flow, its newest Run, with the other rows of that Run's batch. */
const newestIn = (runs: Iterable<KnownRun>): ReadonlyMap<string, ReadonlyArray<KnownRun>> => {
  const newest = new Map<string, Array<KnownRun>>()
  for (const run of runs) {
    const { flow, batch } = run.summary
    const found = newest.get(flow)
    if (!found) newest.set(flow, [run])
    else if (batch && found[0]?.summary.batch === batch) found.push(run)
  }
  return newest
}

const lastOf = (index: RunIndex, runs: ReadonlyArray<KnownRun> = []): Effect.Effect<LastResult | undefined> =>
  Effect.gen(function* () {
    const [run] = runs
    if (!run) return undefined
    const { batch: batchId } = run.summary
    const batch = batchId && (yield* Effect.orElseSucceed(index.batch(batchId), () => undefined))
    if (batchId && batch) return batchView(batchId, batch, runs)
    const { input, said } = yield* factsOf(index, run)
    return { ...run.summary, given: clip(showValue(input), 200), said }
  })

/** A doubt stays until it is settled, however many Runs have come since. A batch has one line. */
const doubtsIn = (read: ReadonlyMap<KnownRun, Facts>): ReadonlyArray<Attention> => {
  const groups = new Map<string, Attention & { readonly count: number }>()
  for (const [{ summary }, { open, input, isOfMessage }] of read) {
    if (open?.kind !== "doubt" || isOfMessage) continue
    const { flow, runId, batch } = summary
    const count = (groups.get(batch ?? runId)?.count ?? 0) + 1
    const where = batch
      ? { title: `${plural(count, "row")} of ${flow} in doubt`, batchId: batch }
      : { title: `A Run of ${flow} is in doubt`, detail: clip(showValue(input), 200), runId }
    groups.set(batch ?? runId, { kind: "doubt", count, ...where })
  }
  return [...groups.values()].map(({ count: _, ...attention }) => attention)
}

/** Those of each Flow's newest batch, which a newer Run must not hide. */
const rejectionsIn = (all: Iterable<KnownRun>, read: ReadonlyMap<KnownRun, Facts>): ReadonlyArray<Attention> => {
  const newest = new Map<string, string>()
  for (const {
    summary: { flow, batch = "" },
  } of all)
    if (batch > (newest.get(flow) ?? "")) newest.set(flow, batch)
  const rejected = [...read].flatMap(([run, { open }]) => (open?.kind === "rejected" && isCurrent(run) ? run : []))
  return [...newest].flatMap(([flow, batchId]): ReadonlyArray<Attention> => {
    const { length } = rejected.filter(({ summary }) => summary.batch === batchId)
    return length > 0 ? [{ kind: "rejected", title: `${plural(length, "row")} of ${flow} rejected`, batchId }] : []
  })
}

const failureOf = (name: string, last: LastResult | undefined): ReadonlyArray<Attention> => {
  if (last && "batchId" in last) {
    const { failed = 0, interrupted = 0, unreached = 0, running, queued } = last.counts
    const left = failed + interrupted + unreached
    const title = `${left} of ${plural(last.rows, "row")} of ${name} ${failed === left ? "failed" : "not done"}`
    return left > 0 && !running && !queued ? [{ kind: "failed", title, batchId: last.batchId }] : []
  }
  if (last?.status !== "failed" && last?.status !== "interrupted") return []
  const title = `${name} ${last.status === "failed" ? "failed" : "was stopped"}`
  return [{ kind: "failed", title, detail: last.said, runId: last.runId }]
}

const faultOf = ({ file, flow = file, state, secrets = [], problem }: Standing): ReadonlyArray<Attention> => {
  if (state === "waiting") return [{ kind: "secret", title: `${flow} waits for the secret ${secrets.join(" and ")}` }]
  return state === "broken" ? [{ kind: "fault", title: `${flow} cannot run`, detail: problem?.message }] : []
}

export const overview: Work<Overview, Home | Desk> = Effect.gen(function* () {
  const [store, desk] = yield* Effect.all([Store, Desk])
  const index = indexOf(store)
  const [all, { offers, warnings }, watches] = yield* Effect.all([index.runs, desk.offers, desk.watches.list])
  const newest = newestIn(all.values())
  const standings = desk.standings()
  const news = (flow: string) =>
    Effect.map(lastOf(index, newest.get(flow)), (last) => {
      const { state, next } = standings.find((standing) => standing.flow === flow) ?? {}
      return { last, state, next }
    })
  const tasks = yield* Effect.forEach(offers, (offer) =>
    Effect.map(news(offer.compiled.spec.name), (more) => ({ ...taskOf(offer, desk.keyring), ...more })),
  )
  const watched = yield* Effect.forEach(watches, (watch) =>
    Effect.map(news(watch.name), (more) => ({ ...watch, ...more })),
  )

  const jobs = desk.jobs.list().filter((job) => !hasEnded(job))
  const { read, isPartial } = yield* factsOfStopped(index, all.values(), patience())
  const doubts = doubtsIn(read)
  const rejections = rejectionsIn(all.values(), read)
  const idOf = ({ runId, batchId }: Pick<Attention, "runId" | "batchId">): string | undefined => batchId ?? runId
  const isSaid = new Set([...doubts, ...rejections, ...jobs].map(idOf))
  const faults = standings.flatMap(faultOf)
  return {
    attention: [
      ...doubts.slice(0, MOST_DOUBTS),
      ...rejections,
      ...faults,
      ...[...warnings, ...desk.warnings()]
        .filter(({ message }) => !faults.some(({ detail }) => detail === message))
        .map(({ message, hint }): Attention => ({ kind: "fault", title: message, detail: hint })),
      ...[...watched, ...tasks]
        .flatMap(({ name, last }) => failureOf(name, last))
        .filter((one) => !isSaid.has(idOf(one))),
    ],
    moreDoubts: Math.max(0, doubts.length - MOST_DOUBTS),
    jobs,
    watches: watched,
    tasks,
    isPartial,
  }
})
