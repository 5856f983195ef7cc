import * as Effect from "effect/Effect"
import { ride, type Standing } from "../../app/rider/Rider.js"
import * as World from "../../app/World.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { plural } from "../../core/domain/Text.js"
import { define, succeeded } from "../Command.js"
import { anyNumberOf, argument, LIVE, TRACE } from "../Options.js"
import { PACE, paceOf } from "../Pace.js"
import { worldOf } from "../Running.js"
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

const showStanding = ({ file, flow = file, state, runs, next, problem }: Standing): string => {
  if (problem) return showDiagnostic("!", problem, `${flow} is not run for now`)
  if (state === "paused") return `${flow}: paused.`
  return `${flow}: ${runs === undefined ? "Runs" : plural(runs, "Run")} at each tick; the next is at ${showTime(next)}.`
}

/** Says how a Flow stands when the Rider takes it up, and again when it has changed by more than a tick. */
const announcer = (): ((standings: ReadonlyArray<Standing>) => void) => {
  const gistOf = ({ next: _, ...rest }: Standing): string => JSON.stringify(rest)
  let known = new Map<string, Standing>()
  return (standings) => {
    const now = new Map(standings.map((standing) => [standing.file, standing]))
    for (const [file, standing] of now) {
      const before = known.get(file)
      if (before && gistOf(before) === gistOf(standing)) continue
      if (before && before.digest !== standing.digest) say(`${file} was read again.`)
      say(showStanding(standing))
    }
    for (const [file, { flow = file }] of known) if (!now.has(file)) say(`${flow}: removed.`)
    known = now
  }
}

export const rider = define({
  name: "rider",
  argument: anyNumberOf(argument("FLOW", "The file of a Flow that has a schedule")),
  summary: "Stay up: run Flows and watches on their schedules, and the Runs that are queued",
  options: { ...PACE, ...LIVE, trace: TRACE },
  example: "browserflow rider daily-price-watch.yaml",
  run: (given, flows) =>
    ride({
      ...paceOf(given),
      flows,
      warn: warner(),
      finish: Effect.tap(finishSignal, (signal) => {
        signal.addEventListener("abort", () => say("Finishing the Runs under way. Another signal interrupts them."))
        say("The Rider is ready. Ctrl-C stops it.")
      }),
      onSchedules: announcer(),
      onEnd: ({ flow, runId, diagnostic, warnings }) => {
        const which = `${showTime()}  ${flow}  ${runId}`
        for (const warning of warnings) say(showDiagnostic("!", warning, which))
        say(diagnostic ? showDiagnostic("✗", diagnostic, which) : `✓ ${which}`)
      },
    }).pipe(
      Effect.provide(World.layer(worldOf(given))),
      Effect.map((counts) => ({
        document: succeeded(counts),
        note: `The Rider has stopped: ${plural(counts.succeeded, "Run")} succeeded, and ${counts.failed} failed.`,
      })),
    ),
})
