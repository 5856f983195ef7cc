import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { Diagnostic, type DiagnosticData, messageOf } from "../../core/domain/Diagnostic.js"
import { type TakenUp, takeUp } from "../../core/engine/Queue.js"
import type { Toolbox } from "../../core/engine/Replay.js"
import type { Store } from "../../core/journal/Store.js"
import { entryOf } from "../../core/tool/Catalog.js"
import { DEFAULT_CONCURRENCY, type Pace, turnstile } from "../batch/Pace.js"
import type { LiveWorld } from "../World.js"
import { answerTick, type Progress, type Scheduled } from "./Ticks.js"

/** A timer does not run while the machine sleeps, nor follow a clock that is set. So no wait is longer than this. */
const LONGEST_WAIT_MS = 30_000
/** While a tick waits for a slow Run, or for the store. */
const RETRY_MS = 1000

/** Faults that say nothing of the Run, which therefore stays in the queue. */
const PASSING = /^(run\.busy|store\.|file\.unwritable|internal\.)/

export interface Options extends Pace {
  readonly store: Store
  readonly world: LiveWorld
  readonly workspace: string
  readonly toolbox: Toolbox
  readonly flows: ReadonlyArray<Scheduled>
  /** Once it is aborted, no Run is begun, and those under way are finished. */
  readonly stop: AbortSignal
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

/** Keeps the schedules, and works through the queue, until it is told to stop. */
export const ride = (options: Options): Effect.Effect<void, Diagnostic> => {
  const { store, world, flows, stop, concurrency = DEFAULT_CONCURRENCY, onEnd, warn } = options
  // A Flow in TypeScript may hold Tools that no Pack has.
  const held = flows.flatMap(({ compiled }) => [...compiled.tools.values()].map(entryOf))
  const toolbox = { ...options.toolbox, catalog: [() => held, ...options.toolbox.catalog] }
  const takeTurn = turnstile(options.interval)
  const complain = (fault: Diagnostic): void => (fault.code === "run.busy" ? undefined : warn(fault.toJSON()))

  const keep = (scheduled: Scheduled, own: Progress): Effect.Effect<never> =>
    Effect.suspend(() => answerTick(scheduled, { ...options, toolbox }, Date.now(), own)).pipe(
      Effect.catchAll((fault) =>
        Effect.as(
          Effect.sync(() => complain(fault)),
          0,
        ),
      ),
      Effect.flatMap((next) =>
        Effect.sleep(next > Date.now() ? Math.min(next - Date.now(), LONGEST_WAIT_MS) : RETRY_MS),
      ),
      Effect.forever,
    )

  const work = (runId: string): Effect.Effect<boolean> =>
    Effect.gen(function* () {
      yield* Effect.race(takeTurn, aborted(stop))
      if (stop.aborted) return false
      // A Rider stays up for months, and secrets change.
      const fresh = yield* world.renew
      const report = yield* takeUp(runId, {
        ...toolbox,
        store,
        world: fresh,
        prepare: ({ spec }) => fresh.prepare(spec),
      })
      if (!report) return true
      onEnd(report)
      return true
    }).pipe(
      Effect.scoped,
      Effect.catchAllDefect((defect) =>
        Effect.fail(new Diagnostic({ code: "internal.error", message: messageOf(Cause.originalError(defect)) })),
      ),
      Effect.catchAll((fault) =>
        Effect.sync(() => {
          complain(fault.within({ step: `Run ${runId}` }))
          return !PASSING.test(fault.code)
        }),
      ),
    )

  const schedules = Effect.race(
    Effect.forEach(flows, (flow) => keep(flow, {}), { concurrency: "unbounded" }).pipe(Effect.andThen(Effect.never)),
    aborted(stop),
  )
  return Effect.all([schedules, store.serve({ concurrency, stop, work, complain })], { concurrency: 2, discard: true })
}
