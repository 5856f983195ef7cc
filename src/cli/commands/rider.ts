import * as Effect from "effect/Effect"
import { ride } from "../../app/rider/Rider.js"
import { inputsFor, type Scheduled } from "../../app/rider/Ticks.js"
import { attempt, type Diagnostic, type DiagnosticData } from "../../core/domain/Diagnostic.js"
import { problemAt } from "../../core/domain/Source.js"
import { plural } from "../../core/domain/Text.js"
import type { TakenUp } from "../../core/engine/Queue.js"
import { compile } from "../../core/flow/Compile.js"
import { nextTick } from "../../core/flow/Schedule.js"
import { define, succeeded } from "../Command.js"
import { Context } from "../Context.js"
import { PACE_FLAGS, parsePace } from "../Pace.js"
import { RUN_FLAGS, worldFor } from "../Running.js"
import { finishSignal } from "../Signals.js"
import { say, showDiagnostic } from "../Terminal.js"

/** A store that is away would say so every second. */
const REPEAT_AFTER_MS = 60_000

const showTime = (time: number = Date.now()): string => `${new Date(time).toISOString().slice(0, 19)}Z`

const warner = (): ((warning: DiagnosticData) => void) => {
  let last = { text: "", at: 0 }
  return (warning) => {
    if (last.text === warning.message && Date.now() - last.at < REPEAT_AFTER_MS) return
    last = { text: warning.message, at: Date.now() }
    say(showDiagnostic("!", warning, showTime()))
  }
}

const readScheduled = (context: Context, file: string): Effect.Effect<Scheduled, Diagnostic> =>
  Effect.gen(function* () {
    const [draft, { catalog }] = yield* Effect.all([context.readFlow(file), context.toolbox])
    const compiled = yield* attempt(() => compile(draft, catalog))
    const { schedule } = compiled.spec
    if (schedule) return { compiled, schedule }
    const hint = 'Add one, such as schedule: { cron: "0 8 * * *", timezone: Europe/Berlin }, or use run --queue.'
    return yield* problemAt({ file }, { code: "flow.invalid", message: "this Flow has no schedule.", hint })
  })

export const rider = define({
  name: "rider",
  argument: "[FLOW…]",
  summary: "Stay up: run Flows on their schedules, and the Runs that are queued",
  flags: { ...PACE_FLAGS, ...RUN_FLAGS },
  example: "browserflow rider daily-price-watch.yaml",
  run: (flags, _, files) =>
    Effect.gen(function* () {
      const context = yield* Context.open(flags)
      const { store, workspace } = context
      const pace = yield* attempt(() => parsePace(flags))
      const toolbox = yield* context.toolbox
      const flows = yield* Effect.forEach(files, (file) => readScheduled(context, file))
      const world = yield* worldFor(context, flags)
      const warn = warner()
      // What would fail at eight tomorrow is better said now.
      for (const flow of flows) {
        const { name } = flow.compiled.spec
        const inputs = yield* inputsFor(flow, { workspace, warn })
        yield* world.prepare(flow.compiled.spec)
        say(
          `${name}: ${plural(inputs.length, "Run")} at each tick; the next is at ${showTime(nextTick(flow.schedule, Date.now()))}.`,
        )
      }
      yield* store.list(1)

      const stop = yield* finishSignal
      stop.addEventListener("abort", () => say("Finishing the Runs under way. Another signal interrupts them."))
      const counts = { succeeded: 0, failed: 0 }
      const onEnd = ({ flow, runId, status, diagnostic, warnings }: TakenUp): void => {
        const place = `${showTime()}  ${flow}  ${runId}`
        counts[status]++
        for (const warning of warnings) say(showDiagnostic("!", warning, place))
        say(diagnostic ? showDiagnostic("✗", diagnostic, place) : `✓ ${place}`)
      }
      say("The Rider is ready. Ctrl-C stops it.")
      yield* ride({ ...pace, store, world, workspace, toolbox, flows, stop, onEnd, warn })
      return {
        document: succeeded(counts),
        note: `The Rider has stopped: ${plural(counts.succeeded, "Run")} succeeded, and ${counts.failed} failed.`,
      }
    }).pipe(Effect.scoped),
})
