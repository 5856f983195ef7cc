import * as Effect from "effect/Effect"
import { usage, type Work } from "../../core/domain/Diagnostic.js"
import { digestOf } from "../../core/domain/Digest.js"
import type { JsonObject } from "../../core/domain/Json.js"
import { checkRejected, correct, wasCorrected } from "../../core/engine/Correct.js"
import { checkProxy, type Report } from "../../core/engine/Execution.js"
import { batchOf } from "../../core/journal/Batch.js"
import type { Entry } from "../../core/journal/Entry.js"
import { Store } from "../../core/journal/Store.js"
import type { OpenBatch } from "../batch/Batches.js"
import { resumeBatch } from "../batch/Batching.js"
import { type Assumption, resumeRun } from "../run/Run.js"
import { holdKey } from "../serve/Keys.js"
import { layerRenewed, World } from "../World.js"
import { type AtDesk, Desk } from "./Desk.js"
import { doubtOf } from "./Facts.js"
import { follow } from "./Following.js"
import { inputOf } from "./Input.js"
import type { Doing } from "./Jobs.js"
import { batchWith, pastRun } from "./Past.js"
import { checkSecrets } from "./Secrets.js"
import type { Job } from "./Views.js"

/* Finishing, settling and correcting what has been begun. */

const ignore = (): void => undefined

/** Counts rows as they end. */
const counter = (total: number, note: Doing["note"]): ((report: Pick<Report, "status">) => void) => {
  const rows = { total, succeeded: 0, failed: 0 }
  note({ rows: { ...rows } })
  return ({ status }) => {
    rows[status]++
    note({ rows: { ...rows } })
  }
}

export const finishBatch = (batch: OpenBatch, note: Doing["note"]): Work<void, AtDesk> =>
  Effect.gen(function* () {
    const { diagnostic } = yield* resumeBatch(
      batch,
      { secrets: {}, rows: [], pace: (yield* Desk).pace },
      {
        onRow: counter(batch.jobs.length, note),
        onStart: ignore,
        onResult: ignore,
        onSettled: ignore,
        onInterrupt: ignore,
      },
    ).pipe(Effect.provide(layerRenewed))
    note({ diagnostic })
  })

const resumed =
  (runId: string, assume?: Assumption) =>
  (onEntry: (entry: Entry) => void): Work<Report, AtDesk> =>
    resumeRun(runId, { secrets: {}, assume }, { onEntry, onInterrupt: ignore }).pipe(
      Effect.map(({ report }) => report),
      Effect.provide(layerRenewed),
    )

/** A word holds for one doubt. Said again with its key, it must not settle a later one that nobody has looked into. */
const onlyOnce = (runId: string, assume: Assumption, key: string): Work<Assumption | undefined, Store> =>
  Effect.gen(function* () {
    const input = digestOf(assume)
    const { current, set } = yield* holdKey({ name: `the doubt of ${runId}`, key }, input)
    return current ? undefined : yield* Effect.as(set({ runId, input }), assume)
  }).pipe(Effect.scoped)

export interface Word {
  readonly assume?: Assumption | undefined
  /** The one that the person has looked into. */
  readonly doubt?: string | undefined
}

/** As `resume`, for a Run or a batch. */
export const goOn = (id: string, { assume, doubt }: Word, key: string | undefined): Work<Job, AtDesk> =>
  Effect.gen(function* () {
    const [{ jobs }, batch] = yield* Effect.all([Desk, batchWith(id)])
    const keyed = { name: id, key, request: assume ?? null }
    if (batch) {
      if (assume) return yield* usage("each row of a batch is settled by itself.", "Name the row's Run.")
      const about = {
        kind: "resume",
        task: batch.compiled.spec.name,
        batchId: id,
        claims: batch.jobs.map(({ runId }) => runId),
      } as const
      return yield* jobs.start(keyed, Effect.as(checkSecrets(batch.compiled), about), (_, { note }) =>
        finishBatch(batch, note),
      )
    }
    if (assume && key === undefined)
      return yield* usage("to settle a doubt takes an Idempotency-Key header, since it may lead to a commit.")
    const order = Effect.gen(function* () {
      const { compiled, history } = yield* pastRun(id)
      if (history.end?.correction) return yield* wasCorrected(id, history.end.correction.runId)
      if (doubt !== undefined && doubt !== doubtOf(history))
        return yield* usage("that doubt has been settled meanwhile, so nothing was done now.", "Look at the Run again.")
      yield* checkSecrets(compiled)
      yield* checkProxy(`the Run ${id}`, history.usedProxy, (yield* World).proxy)
      return { kind: "resume", task: compiled.spec.name, runId: id, claims: [id] } as const
    })
    const word = assume && key !== undefined ? onlyOnce(id, assume, key) : Effect.succeed(undefined)
    return yield* jobs.start(keyed, order, (_, { note }) =>
      Effect.flatMap(word, (said) => follow(note, resumed(id, said))),
    )
  })

export interface Rerun {
  readonly runId: string
  /** Those that are left out stay as they were. */
  readonly input?: JsonObject | undefined
}

/** With the same inputs it is the same Run, which goes on. With others, a new one takes its place. */
const planRerun = ({ runId, input: changes }: Rerun) =>
  Effect.gen(function* () {
    const { history, compiled, input: before } = yield* pastRun(runId)
    yield* checkRejected(runId, history)
    yield* checkSecrets(compiled)
    yield* checkProxy(`the Run ${runId}`, history.usedProxy, (yield* World).proxy)
    const input = yield* inputOf(compiled, { ...before, ...changes })
    const isSame = digestOf(input) === digestOf(yield* inputOf(compiled, before))
    const corrected = (observe: (entry: Entry) => void): Work<Report, AtDesk> =>
      Effect.gen(function* () {
        const [store, world] = yield* Effect.all([Store, World])
        yield* world.prepare(compiled.spec)
        return yield* correct({ runId, compiled, input }, { store, world, observe })
      }).pipe(Effect.provide(layerRenewed))
    return { task: compiled.spec.name, run: isSame ? resumed(runId) : corrected }
  })

/** Sends again what the site has rejected. */
export const rerun = (runs: ReadonlyArray<Rerun>, key: string | undefined): Work<Job, AtDesk> =>
  Effect.gen(function* () {
    const [{ jobs }, store] = yield* Effect.all([Desk, Store])
    const order = Effect.gen(function* () {
      const claims = runs.map(({ runId }) => runId)
      if (new Set(claims).size < runs.length) return yield* usage("a Run is named twice.")
      const plans = yield* Effect.forEach(runs, planRerun)
      const [runId = ""] = claims
      const batchId = yield* batchOf(store, runId)
      return {
        kind: "rerun",
        task: plans[0]?.task ?? "",
        ...(batchId ? { batchId } : { runId }),
        claims,
        with: plans,
      } as const
    })
    return yield* jobs.start({ name: "the reruns", key, request: runs }, order, (order, { note }) => {
      const count = counter(runs.length, note)
      const each = ({ run }: (typeof order.with)[number]) =>
        Effect.tap(follow(ignore, run), (report) => {
          count(report)
          if (report.diagnostic) note({ diagnostic: report.diagnostic })
        })
      return Effect.forEach(order.with, each, { concurrency: "unbounded" })
    })
  })
