import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Work } from "../../core/domain/Diagnostic.js"
import { attempt, type Diagnostic, type DiagnosticData, withHint } from "../../core/domain/Diagnostic.js"
import type { JsonObject } from "../../core/domain/Json.js"
import { enqueue } from "../../core/engine/Queue.js"
import type { Toolbox } from "../../core/engine/Replay.js"
import type { Compiled } from "../../core/flow/Compile.js"
import type { Schedule } from "../../core/flow/FlowSpec.js"
import { resolveInputs } from "../../core/flow/Inputs.js"
import { nextTick } from "../../core/flow/Schedule.js"
import { runIdsOf } from "../../core/journal/Batch.js"
import { nextRunId } from "../../core/journal/RunId.js"
import { keyOf, shelf } from "../../core/journal/State.js"
import { isUnderWay, type Store, statusOf } from "../../core/journal/Store.js"
import { promised } from "../../host/Promises.js"
import { createBatch, findBatch } from "../batch/Batches.js"

/** A schedule's state is in the store, so that it fires once however many Riders hold it, and survives them all. */
const TICKS = shelf(
  "schedules",
  Schema.Struct({
    /** Every tick up to this time, in milliseconds, has been answered. */
    until: Schema.Number,
    /** The id of the latest Run, or of the latest batch with its number of rows. */
    latest: Schema.optional(Schema.Struct({ id: Schema.String, rows: Schema.optional(Schema.Int) })),
    /** The latest may not be in the queue yet. A Rider that finds this set takes over from one that died. */
    isFiring: Schema.optional(Schema.Boolean),
  }),
)

export interface Scheduled {
  readonly compiled: Compiled
  readonly schedule: Schedule
}

export interface Options {
  readonly store: Store
  readonly workspace: string
  readonly toolbox: Toolbox
  readonly warn: (warning: DiagnosticData) => void
}

/** It is the same schedule after a pause. */
const keyFor = ({ compiled, schedule: { paused: _, ...schedule } }: Scheduled): string =>
  keyOf([compiled.spec.name, schedule])

/** Makes a schedule seem to have missed a tick, so that it fires as soon as a Rider has it. */
export const makeDue = (scheduled: Scheduled, store: Store): Work<void> =>
  Effect.scoped(
    Effect.flatMap(TICKS.hold(store, keyFor(scheduled)), ({ current, set }) => set({ ...current, until: 0 })),
  )

/** Hints about a file of rows name the options of `run`. */
const withKeys = (error: Diagnostic): Diagnostic =>
  error.hint?.includes("--")
    ? withHint(
        error,
        `${error.hint}\nA schedule has these options as its keys input, column, sheet, hiddenRows and encoding.`,
      )
    : error

/** The inputs of a tick's Runs, as they are now. */
export const inputsFor = (
  { compiled, schedule }: Scheduled,
  { workspace, warn }: Pick<Options, "workspace" | "warn">,
): Work<ReadonlyArray<JsonObject>> =>
  promised(async () => {
    const { input = {}, rows: file } = schedule
    if (file === undefined) return [resolveInputs(compiled.spec, input)]
    const { inputsOf, readTable } = await import("../rows/Rows.js")
    const names = Object.keys(compiled.spec.inputs ?? {})
    const table = await readTable({ ...schedule, path: resolve(workspace, file), file, names })
    const inputs = inputsOf(table, compiled, input)
    table.warnings.forEach(warn)
    return inputs
  }).pipe(Effect.mapError(withKeys))

const isBusy = (store: Store, { id, rows }: { id: string; rows?: number | undefined }): Work<boolean> =>
  // The last rows are the likeliest to be unfinished.
  Effect.exists(rows === undefined ? [id] : runIdsOf(id, rows).toReversed(), (runId) =>
    statusOf(store, runId).pipe(
      // One that a `resume` left unfinished is in no queue, and would hold up every later tick.
      Effect.tap((status) => (status === "interrupted" ? store.enqueue(runId) : Effect.void)),
      Effect.map(isUnderWay),
    ),
  )

/** Riders' clocks may differ by this much. A tick that was answered further in the future was so by a wrong clock. */
const MOST_SKEW_MS = 600_000

const isAhead = (time: number, now: number): boolean => time > now + MOST_SKEW_MS

const clockWasAhead = (flow: string, until: number): DiagnosticData => ({
  code: "schedule.clock_ahead",
  message: `the ticks of ${flow} were answered up to ${new Date(until).toISOString()}, which has not come yet. They go on by this machine's clock.`,
  hint: "Check the clock of each machine that has a Rider.",
})

/** How far one Rider has come by its own clock. Without it, two whose clocks disagree would undo each other without end. */
export interface Progress {
  until?: number | undefined
}

/**
 * Queues a schedule's Runs if a tick has come since it last did: once, however many ticks that were, and only when those
 * of the last time have ended. Gives the time of the next tick, which has passed where this one has to wait.
 */
export const answerTick = (scheduled: Scheduled, options: Options, now: number, own: Progress = {}): Work<number> =>
  Effect.gen(function* () {
    const { compiled, schedule } = scheduled
    const { store, toolbox, warn } = options
    const { current, set: keep } = yield* TICKS.hold(store, keyFor(scheduled))
    const set: typeof keep = (next) => Effect.tap(keep(next), () => Object.assign(own, { until: next?.until }))
    const { latest, isFiring } = current ?? {}
    const believable = [current?.until, own.until].flatMap((time) =>
      time === undefined || isAhead(time, now) ? [] : time,
    )
    const until = believable.length > 0 ? Math.max(...believable) : now
    own.until = until
    if (current && isAhead(current.until, now)) warn(clockWasAhead(compiled.spec.name, current.until))
    if (!current || until < current.until) yield* set({ ...current, until })

    const fire = (id: string, rows: number | undefined, firedAt: number): Work<number> =>
      Effect.gen(function* () {
        yield* set({ until: firedAt, latest: { id, rows }, isFiring: true })
        const batch = rows === undefined ? undefined : yield* findBatch(store, id, toolbox)
        for (const job of batch?.jobs ?? []) yield* enqueue(job, store)
        if (rows === undefined) {
          const input = yield* attempt(() => resolveInputs(compiled.spec, schedule.input ?? {}))
          yield* enqueue({ runId: id, compiled, input }, store)
        }
        yield* set({ until: firedAt, latest: { id, rows } })
        return nextTick(schedule, firedAt)
      })

    if (latest && isFiring) return yield* fire(latest.id, latest.rows, until)
    const due = nextTick(schedule, until)
    if (due > now || (latest && (yield* isBusy(store, latest)))) return due
    if (schedule.rows === undefined) return yield* fire(yield* nextRunId(store), undefined, now)
    const inputs = yield* Effect.either(inputsFor(scheduled, options))
    if (inputs._tag === "Right")
      return yield* fire((yield* createBatch(store, compiled, inputs.right)).batchId, inputs.right.length, now)
    const dropped = `${compiled.spec.name} is not run this time. Mend the file before its next tick.`
    warn({ ...inputs.left.toJSON(), hint: [inputs.left.hint, dropped].filter(Boolean).join("\n") })
    yield* set({ until: now, latest })
    return nextTick(schedule, now)
  }).pipe(Effect.scoped)
