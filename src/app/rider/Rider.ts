import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type * as Scope from "effect/Scope"
import { hasCode } from "../../core/domain/Codes.js"
import { Diagnostic, type DiagnosticData, messageOf, type Work } from "../../core/domain/Diagnostic.js"
import { type TakenUp, takeUp } from "../../core/engine/Queue.js"
import { Store } from "../../core/journal/Store.js"
import { type Entry, entryOf } from "../../core/tool/Catalog.js"
import { noteWait } from "../../host/Waiting.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { type Remedy, remediesOf } from "../advice/Remedies.js"
import { DEFAULT_CONCURRENCY, type Pace, turnstile } from "../batch/Pace.js"
import type { Home } from "../Home.js"
import { loadToolbox } from "../Tools.js"
import { layerRenewed, type Parts, World } from "../World.js"
import { type Keeping, keeperOf, LOOK_MS, type Standing } from "./Keeper.js"
import { type FlowSource, givenSources, load, noSchedule, watchSources } from "./Sources.js"
import { inputsFor } from "./Ticks.js"

export type { Standing }

/** Faults that say nothing of the Run, which therefore stays in the queue. */
const PASSING = ["run.busy", "store.*", "file.unwritable", "internal.*"] as const

export interface RiderRequest extends Pace {
  /** The files of Flows that have a schedule. The workspace's watches are kept without being named. */
  readonly flows: ReadonlyArray<string>
  /**
   * For a server in which a person can mend things: the Rider starts although one of `flows` has a fault, no schedule
   * or a missing secret. That is then its Standing.
   */
  readonly isTolerant?: boolean
  /** Is asked for once the Rider is ready. When its signal comes, no Run is begun, and those under way are finished. */
  readonly finish: Effect.Effect<AbortSignal, never, Scope.Scope>
  /** Gets how every Flow stands, with its next tick: before the Rider is ready, and whenever any of that changes. */
  readonly onSchedules: (standings: ReadonlyArray<Standing>) => void
  readonly onEnd: (report: TakenUp, remedies: ReadonlyArray<Remedy>) => void
  readonly warn: (warning: DiagnosticData) => void
}

const aborted = (signal: AbortSignal): Effect.Effect<void> =>
  Effect.async((resume) => {
    const done = (): void => resume(Effect.void)
    if (signal.aborted) return done()
    signal.addEventListener("abort", done)
    return Effect.sync(() => signal.removeEventListener("abort", done))
  })

/** What would fail at eight tomorrow is better said now. It is also the time to ask a person for a secret. */
const checkAhead = (source: FlowSource): Work<void, Workspace | World> =>
  Effect.gen(function* () {
    const compiled = yield* (yield* load(source)).flow
    const { schedule } = compiled.spec
    if (!schedule) return yield* noSchedule(source.file)
    if (schedule.paused) return
    // The Flow's keeper gives the warnings.
    yield* inputsFor({ compiled, schedule }, { workspace: (yield* Workspace).folder, warn: () => {} })
    yield* (yield* World).prepare(compiled.spec)
  })

/** Gathers the Standings, and passes them on where one has changed. */
const timetable = (onSchedules: RiderRequest["onSchedules"]): Keeping["onStanding"] => {
  const standings = new Map<string, Standing>()
  return (file, standing) => {
    if (JSON.stringify(standings.get(file)) === JSON.stringify(standing)) return
    if (standing) standings.set(file, standing)
    else standings.delete(file)
    onSchedules([...standings.values()])
  }
}

/**
 * Keeps the schedules, as their files have them from moment to moment, and works through the queue, until it is told to
 * finish. Gives how many Runs ended which way.
 */
export const ride = (request: RiderRequest): Work<Record<TakenUp["status"], number>, Home | World | Parts> =>
  Effect.gen(function* () {
    const { concurrency = DEFAULT_CONCURRENCY, interval, onEnd, warn } = request
    const [{ folder: workspace }, store, { catalog, revive }] = yield* Effect.all([Workspace, Store, loadToolbox])
    const [given, watches] = yield* Effect.all([givenSources(request.flows), watchSources])
    if (!request.isTolerant) {
      yield* Effect.forEach(given, checkAhead)
      // One watch's fault must not stop the others.
      yield* Effect.forEach(watches, (watch) => Effect.ignore(checkAhead(watch)))
    }
    yield* store.list(1)

    // A Flow in TypeScript may hold Tools that no Pack has.
    const held = new Map<string, Entry>()
    const toolbox = { catalog: [() => [...held.values()], ...catalog], revive }
    const services = yield* Effect.context<Home | World | Parts>()
    const takeTurn = turnstile(interval)
    const counts = { succeeded: 0, failed: 0 }
    const complain = (fault: Diagnostic): void => (fault.code === "run.busy" ? undefined : warn(fault.toJSON()))
    const keeping: Keeping = {
      store,
      workspace,
      toolbox,
      warn,
      complain,
      onStanding: timetable(request.onSchedules),
      onCompiled: ({ tools }) => {
        for (const [ref, tool] of tools) held.set(ref, entryOf(tool))
      },
    }
    const first = [...given, ...watches].map((source) => ({ file: source.file, ...keeperOf(source, keeping) }))
    yield* Effect.forEach(first, ({ look }) => look)
    const stop = yield* request.finish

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
        const isWell = !report.diagnostic && report.warnings.length === 0
        onEnd(report, isWell ? [] : yield* Effect.provide(remediesOf(runId, "anywhere"), services))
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

    const keepSchedules = Effect.gen(function* () {
      const keepers = yield* FiberMap.make<string>()
      const start = (file: string, keep: ReturnType<typeof keeperOf>["keep"]) =>
        FiberMap.run(keepers, file, keep, { onlyIfMissing: true })
      const startNew = Effect.flatMap(watchSources, (sources) =>
        Effect.forEach(sources, (source) => start(source.file, keeperOf(source, keeping).keep)),
      ).pipe(Effect.catchAll((fault) => Effect.sync(() => complain(fault))))
      yield* Effect.forEach(first, ({ file, keep }) => start(file, keep))
      yield* Effect.raceFirst(Effect.forever(Effect.delay(startNew, LOOK_MS)), Effect.orDie(FiberMap.join(keepers)))
    }).pipe(Effect.scoped)

    yield* noteWait(`Runs in the queue of ${store.location}`)
    yield* Effect.all(
      [Effect.raceFirst(keepSchedules, aborted(stop)), store.serve({ concurrency, stop, work, complain })],
      { concurrency: 2 },
    )
    return counts
  }).pipe(Effect.scoped)
