import * as Effect from "effect/Effect"
import { attempt, type Work } from "../../../core/domain/Diagnostic.js"
import type { Compiled } from "../../../core/flow/Compile.js"
import { type Batch, runIdsOf } from "../../../core/journal/Batch.js"
import { History } from "../../../core/journal/History.js"
import { UNKNOWN } from "../../../core/tool/Shape.js"
import { type Keys, listNamed } from "../../rows/Spread.js"
import { flowOf } from "../BatchView.js"
import { identityOf } from "../Gist.js"
import { type Patience, Rest } from "../Patience.js"
import type { KnownRun, RunIndex } from "../RunIndex.js"
import type { Reading } from "../RunView.js"
import { compiledOf, type Outcome, Outcomes, outcomeIn } from "./Outcomes.js"
import { type Layout, type Table, tableOf } from "./Table.js"

/** The results of a Run or a batch, which are kept up to date for as long as a page asks for them. */
export interface Results {
  readonly flow: string
  readonly isBatch: boolean
  readonly compiled: Compiled | undefined
  /** Whole and up to date, or with as much as there was time for. */
  readonly table: (layout: Layout, patience?: Patience) => Work<{ readonly table: Table; readonly isPartial: boolean }>
}

/** One Run of the table. */
interface Row {
  /** Undefined where it has not been read yet. */
  readonly outcome: Outcome | undefined
  /** What is known without its Journal. */
  readonly given: Outcome
  readonly identity?: string | undefined
}

interface Subject extends Omit<Results, "table"> {
  /** The Runs that it is compared with have lower ids. None for a Journal file. */
  readonly id: string | undefined
  readonly spread: string | undefined
  readonly rows: (
    runs: ReadonlyMap<string, KnownRun>,
    outcomes: Outcomes,
    hasTime: Patience,
  ) => Work<ReadonlyArray<Row>>
}

interface Built {
  readonly table: Table
  readonly isPartial: boolean
  /** What it was made from. */
  readonly layout: Layout
  readonly parts: ReadonlyArray<Outcome | undefined>
}

function* earlierThan(id: string, flow: string, runs: ReadonlyMap<string, KnownRun>): Generator<KnownRun> {
  for (const [runId, run] of runs)
    if (runId < id && run.summary.flow === flow && run.summary.status === "succeeded") yield run
}

const spreadList = (name: string | undefined, compiled: Compiled | undefined): Effect.Effect<Keys | undefined> =>
  Effect.orElseSucceed(
    attempt(() => (name === undefined ? undefined : listNamed(name, compiled?.output ?? UNKNOWN))),
    () => undefined,
  )

const resultsOf = (index: RunIndex, { id, flow, isBatch, compiled, spread: name, rows: rowsOf }: Subject): Results => {
  const outcomes = new Outcomes(index, isBatch ? compiled : undefined)
  const rest = new Rest(2000)
  let last: Built | undefined
  const table: Results["table"] = (layout, patience) =>
    Effect.gen(function* () {
      const hasTime = patience ?? (() => true)
      const runs = yield* index.runs
      const rows = yield* rowsOf(runs, outcomes, hasTime)
      // A row that its `once` key skipped has read nothing new.
      const identityIn = ({ outcome, identity }: Row): string =>
        outcome?.status === "succeeded" && !outcome.skipped ? (identity ?? "") : ""
      const identities = new Set(rows.map(identityIn).filter(Boolean))
      const earlier = rows.every(({ outcome }) => outcome)
        ? yield* outcomes.firstWith(identities, id === undefined ? [] : earlierThan(id, flow, runs), hasTime)
        : undefined
      const beforeOf = (row: Row): Outcome | undefined => earlier?.get(identityIn(row))
      const parts = rows.flatMap((row) => [row.outcome, beforeOf(row)])
      const isPartial = !earlier
      if (last && last.layout.list === layout.list && last.layout.key === layout.key) {
        if (last.parts.every((part, at) => part === parts[at])) return { ...last, isPartial }
        if (patience && !rest.isOver && isPartial === last.isPartial) return last
      }
      const began = performance.now()
      const all = rows.map((row) => ({ ...row.given, ...row.outcome, before: beforeOf(row) }))
      const source = { outcomes: all, shape: compiled?.output, spread: yield* spreadList(name, compiled) }
      last = { layout, parts, isPartial, table: tableOf(source, layout) }
      rest.after(began)
      return last
    })
  return { flow, isBatch, compiled, table }
}

export const resultsOfRun = (index: RunIndex, { entries, summary }: Reading): Effect.Effect<Results> =>
  Effect.gen(function* () {
    const history = new History(entries)
    const { spec, input = {} } = history.flows[0]?.start ?? {}
    const outcome: Outcome = { status: history.end?.status ?? "interrupted", ...outcomeIn(history) }
    const row = { outcome, given: outcome, identity: identityOf(input) }
    return resultsOf(index, {
      id: summary?.runId,
      flow: history.start?.flow ?? "",
      isBatch: false,
      compiled: yield* compiledOf(spec, history.sources),
      spread: history.start?.spread,
      rows: () => Effect.succeed([row]),
    })
  })

const NOT_STARTED: Outcome = { status: "unreached" }

const lastCorrection = (runs: ReadonlyMap<string, KnownRun>, runId: string): KnownRun | undefined => {
  const { correctedBy } = runs.get(runId)?.summary ?? {}
  return correctedBy ? lastCorrection(runs, correctedBy) : runs.get(runId)
}

export const resultsOfBatch = (index: RunIndex, batchId: string, batch: Batch): Effect.Effect<Results> =>
  Effect.gen(function* () {
    const runIds = runIdsOf(batchId, batch.inputs.length)
    return resultsOf(index, {
      id: batchId,
      flow: flowOf(batch),
      isBatch: true,
      compiled: yield* compiledOf(batch.spec, new Map(Object.entries(batch.sources))),
      spread: batch.spread,
      rows: (runs, outcomes, hasTime) =>
        Effect.forEach(runIds, (runId, at): Work<Row> => {
          const [run, place] = [lastCorrection(runs, runId), { row: at + 1, input: batch.inputs[at] ?? {} }]
          if (!run) return Effect.succeed({ outcome: NOT_STARTED, given: { ...place, ...NOT_STARTED } })
          return Effect.map(outcomes.of(run, hasTime), (outcome) => ({
            outcome,
            given: { ...place, runId: run.summary.runId, status: run.summary.status },
            identity: run.gist?.identity,
          }))
        }),
    })
  })
