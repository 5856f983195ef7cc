import type { RiderRequest, Standing } from "../app/rider/Rider.js"
import type { DiagnosticData } from "../core/domain/Diagnostic.js"
import { plural } from "../core/domain/Text.js"
import { showRemedy } from "./Running.js"
import { say, showDiagnostic } from "./Terminal.js"

/* What the commands that are a Rider say while they stay up. */

/** A store that is away would say so every second. */
const REPEAT_AFTER_MS = 60_000

export const showTime = (time: number = Date.now()): string => `${new Date(time).toISOString().slice(0, 19)}Z`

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

export const followRider = (): Pick<RiderRequest, "warn" | "onSchedules" | "onEnd"> => ({
  warn: warner(),
  onSchedules: announcer(),
  onEnd: ({ flow, runId, diagnostic, warnings }, remedies) => {
    const which = `${showTime()}  ${flow}  ${runId}`
    for (const warning of warnings) say(showDiagnostic("!", warning, which))
    say(diagnostic ? showDiagnostic("✗", diagnostic, which) : `✓ ${which}`)
    for (const remedy of remedies) say(showRemedy(remedy))
  },
})
