import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { hasCode } from "../../core/domain/Codes.js"
import { Diagnostic, type DiagnosticData, messageOf, type Work } from "../../core/domain/Diagnostic.js"
import { problemAt } from "../../core/domain/Source.js"
import { duration } from "../../core/domain/Text.js"
import { type TakenUp, takeUp } from "../../core/engine/Queue.js"
import { nextTick } from "../../core/flow/Schedule.js"
import { Store } from "../../core/journal/Store.js"
import { entryOf } from "../../core/tool/Catalog.js"
import { noteWait } from "../../host/Waiting.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { DEFAULT_CONCURRENCY, type Pace, turnstile } from "../batch/Pace.js"
import { loadFlow } from "../Flows.js"
import type { Home } from "../Home.js"
import { loadToolbox } from "../Tools.js"
import { layerRenewed, type Parts, World } from "../World.js"
import { answerTick, inputsFor, type Progress, type Scheduled } from "./Ticks.js"

/** A timer does not run while the machine sleeps, nor follow a clock that is set. So no wait is longer than this. */
const LONGEST_WAIT_MS = 30_000
/** While a tick waits for a slow Run, or for the store. */
const RETRY_MS = 1000

/** Faults that say nothing of the Run, which therefore stays in the queue. */
const PASSING = ["run.busy", "store.*", "file.unwritable", "internal.*"] as const

export interface RiderRequest extends Pace {
  /** The files of Flows that have a schedule. */
  readonly flows: ReadonlyArray<string>
  /** Is asked for once the Rider is ready. When its signal comes, no Run is begun, and those under way are finished. */
  readonly finish: Effect.Effect<AbortSignal, never, Scope.Scope>
  /** Gets each Flow once it is checked, with the number of its Runs at a tick, and the time of the next. */
  readonly onSchedule: (flow: string, runs: number, next: number) => void
  readonly onEnd: (report: TakenUp) => void
  readonly warn: (warning: DiagnosticData) => void
}

const aborted = (signal: AbortSignal): Effect.Effect<void> =>
  Effect.async((resume) => {
    const done = (): void => resume(Effect.void)
    if (signal.aborted) return done()
    signal.addEventListener("abort", done)
    return Effect.sync(() => signal.removeEventListener("abort", done))
  })

const loadScheduled = (file: string): Work<Scheduled, Workspace> =>
  Effect.flatMap(loadFlow(file), (compiled) => {
    const { schedule } = compiled.spec
    if (schedule) return Effect.succeed({ compiled, schedule })
    const hint = 'Add one, such as schedule: { cron: "0 8 * * *", timezone: Europe/Berlin }, or use run --queue.'
    return problemAt({ file }, { code: "flow.invalid", message: "this Flow has no schedule.", hint })
  })

/** Keeps the schedules, and works through the queue, until it is told to finish. Gives how many Runs ended which way. */
export const ride = (request: RiderRequest): Work<Record<TakenUp["status"], number>, Home | World | Parts> =>
  Effect.gen(function* () {
    const { concurrency = DEFAULT_CONCURRENCY, interval, onSchedule, onEnd, warn } = request
    const [{ folder: workspace }, store, world, { catalog, revive }] = yield* Effect.all([
      Workspace,
      Store,
      World,
      loadToolbox,
    ])
    const flows = yield* Effect.forEach(request.flows, loadScheduled)
    // What would fail at eight tomorrow is better said now.
    for (const flow of flows) {
      const inputs = yield* inputsFor(flow, { workspace, warn })
      yield* world.prepare(flow.compiled.spec)
      onSchedule(flow.compiled.spec.name, inputs.length, nextTick(flow.schedule, Date.now()))
    }
    yield* store.list(1)

    // A Flow in TypeScript may hold Tools that no Pack has.
    const held = flows.flatMap(({ compiled }) => [...compiled.tools.values()].map(entryOf))
    const toolbox = { catalog: [() => held, ...catalog], revive }
    const services = yield* Effect.context<Home | World | Parts>()
    const takeTurn = turnstile(interval)
    const counts = { succeeded: 0, failed: 0 }
    const complain = (fault: Diagnostic): void => (fault.code === "run.busy" ? undefined : warn(fault.toJSON()))
    const stop = yield* request.finish

    const keep = (scheduled: Scheduled, own: Progress): Effect.Effect<never> =>
      Effect.gen(function* () {
        const answered = answerTick(scheduled, { store, workspace, toolbox, warn }, Date.now(), own)
        const next = yield* Effect.catchAll(answered, (fault) =>
          Effect.as(
            Effect.sync(() => complain(fault)),
            0,
          ),
        )
        const left = next - Date.now()
        yield* noteWait(
          `the next tick of ${scheduled.compiled.spec.name}, ${left > 0 ? `in ${duration(left)}` : "which is held up"}`,
        )
        yield* Effect.sleep(left > 0 ? Math.min(left, LONGEST_WAIT_MS) : RETRY_MS)
      }).pipe(Effect.forever)

    const work = (runId: string): Effect.Effect<boolean> =>
      Effect.gen(function* () {
        yield* Effect.race(takeTurn, aborted(stop))
        if (stop.aborted) return false
        // A Rider stays up for months, and secrets change.
        const report = yield* Effect.flatMap(World, (fresh) =>
          takeUp(runId, { ...toolbox, store, world: fresh, prepare: ({ spec }) => fresh.prepare(spec) }),
        ).pipe(Effect.provide(layerRenewed), Effect.provide(services))
        if (!report) return true
        counts[report.status]++
        onEnd(report)
        return true
      }).pipe(
        Effect.catchAllDefect((defect) =>
          Effect.fail(new Diagnostic({ code: "internal.error", message: messageOf(Cause.originalError(defect)) })),
        ),
        Effect.catchAll((fault) =>
          Effect.sync(() => {
            complain(fault.within({ step: `Run ${runId}` }))
            return !hasCode(fault, ...PASSING)
          }),
        ),
      )

    const schedules = Effect.forEach(flows, (flow) => keep(flow, {}), { concurrency: "unbounded" })
    yield* noteWait(`Runs in the queue of ${store.location}`)
    yield* Effect.all(
      [
        Effect.race(Effect.andThen(schedules, Effect.never), aborted(stop)),
        store.serve({ concurrency, stop, work, complain }),
      ],
      { concurrency: 2 },
    )
    return counts
  }).pipe(Effect.scoped)
