import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Work } from "../../core/domain/Diagnostic.js"
import { isObject } from "../../core/domain/Json.js"
import { InputSpec } from "../../core/flow/FlowSpec.js"
import { isRunId } from "../../core/journal/RunId.js"
import { Store } from "../../core/journal/Store.js"
import { isCurrent } from "../runs/BatchView.js"
import { patience } from "../runs/Patience.js"
import { indexOf, type KnownRun } from "../runs/RunIndex.js"
import { Desk } from "./Desk.js"
import { factsOf, factsOfStopped, hasStopped } from "./Facts.js"
import { hasEnded } from "./Jobs.js"
import { noSuchRun } from "./Past.js"
import type { Leftovers, OpenRun } from "./Views.js"

const MOST_LISTED = 200

const declared = Schema.decodeUnknownOption(Schema.Record({ key: Schema.String, value: InputSpec }))

const byRow = (a: KnownRun, b: KnownRun): number => (a.summary.row ?? 0) - (b.summary.row ?? 0)

/** Of a Run or a batch. */
export const leftoversOf = (id: string): Work<Leftovers, Store | Desk> =>
  Effect.gen(function* () {
    const [store, { jobs, keyring }] = yield* Effect.all([Store, Desk])
    const index = indexOf(store)
    const all = yield* index.runs
    const alone = all.get(id)
    const batch = !alone && isRunId(id) ? yield* index.batch(id) : undefined
    const job = jobs.list().find((each) => !hasEnded(each) && (each.batchId ?? each.runId) === id)
    if (!alone && !batch) return yield* noSuchRun(id)

    const runs = alone
      ? [alone]
      : [...all.values()]
          .filter(({ summary }) => summary.batch === id)
          .reverse()
          .sort(byRow)
    // While some rows are sent again, a person may be correcting others.
    const isTaken = job !== undefined && (!batch || job.kind !== "rerun")
    const { read, isPartial } = yield* factsOfStopped(index, isTaken ? [] : runs, patience())
    const open = [...read].flatMap(([{ summary }, { input, open: why }]): ReadonlyArray<OpenRun> => {
      const { runId, row, correctedBy } = summary
      const correction = all.get(correctedBy ?? "")?.summary.status
      return why ? [{ ...why, runId, row: batch && row, input, correctedBy, correction }] : []
    })
    const inDoubt = open.filter(({ kind }) => kind === "doubt")
    const rejected = open.filter((run) => run.kind === "rejected" && !run.correctedBy)
    const unbegun = batch ? batch.inputs.length - runs.filter(isCurrent).length : 0
    // Another process, or the Rider, is at it.
    const isBusy = runs.some(({ summary: { status } }) => status === "running" || status === "queued")

    const written = isObject(batch?.spec)
      ? batch.spec.inputs
      : alone && hasStopped(alone) && (yield* factsOf(index, alone)).inputs
    const inputs = Object.entries(Option.getOrElse(declared(written), () => ({})))
    return {
      inputs: Object.fromEntries(inputs.filter(([, { secret }]) => !secret)),
      secrets: inputs.flatMap(([name, { secret }]) => (secret ? keyring.viewOf(name) : [])),
      open: [inDoubt, rejected, open.filter((run) => run.correctedBy)].flatMap((some) => some.slice(0, MOST_LISTED)),
      inDoubt: inDoubt.length,
      rejected: rejected.length,
      unfinished: job || isBusy ? 0 : unbegun + read.size - open.length,
      job,
      isPartial,
    }
  })
