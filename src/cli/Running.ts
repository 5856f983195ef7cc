import type { Entry, Listener, Outcome, Report } from "../app/run/Run.js"
import type { NamedSecrets } from "../app/Secrets.js"
import type { Options as WorldOptions } from "../app/World.js"
import { duration } from "../core/domain/Text.js"
import type { Result, Values } from "./Command.js"
import type { COMMON, LIVE } from "./Options.js"
import { interrupted } from "./Signals.js"
import { say, secretPrompt, warn } from "./Terminal.js"

/* What the commands that run a Flow, or go live, have in common. */

type Given = Pick<Values<typeof COMMON>, "browser"> &
  Omit<Values<typeof LIVE>, "headed"> & { readonly headed?: boolean; readonly trace?: boolean }

export const worldOf = ({
  secret,
  browser,
  proxy,
  headed,
  trace,
}: Given): WorldOptions & { readonly secrets: NamedSecrets } => ({
  secrets: secret,
  browser,
  proxy,
  headed,
  trace,
  notify: say,
  prompt: secretPrompt(),
})

const UNRUN = { once: "skipped: its once key was used before", assumed: "assumed done", finished: "done before" }

/** Says each step's end, and each warning, as it happens. */
export const followSteps = (): ((entry: Entry) => void) => {
  const starts = new Map<string, Entry & { readonly kind: "step.start" }>()
  const failures = new Map<string, string>()
  return (entry) => {
    if (entry.kind === "warning") warn(entry.diagnostic)
    if (!("step" in entry) || entry.step.includes("/")) return
    if (entry.kind === "step.skip") say(`– ${entry.step}  skipped`)
    if (entry.kind === "step.start") {
      if (failures.has(entry.step))
        say(`– ${entry.step}  ${failures.get(entry.step)}; attempt ${entry.attempt} follows`)
      starts.set(entry.step, entry)
    }
    if (entry.kind !== "step.end") return
    if (entry.diagnostic) return void failures.set(entry.step, entry.diagnostic.code)
    const start = starts.get(entry.step)
    const detail = start?.tool ? `  ${start.tool}  ${duration(Date.parse(entry.at) - Date.parse(start.at))}` : ""
    say(entry.unrun ? `– ${entry.step}  ${UNRUN[entry.unrun]}` : `✓ ${entry.step}${detail}`)
  }
}

export const outputOf = (report: Report): Result => ({
  document: report,
  text: report.output === undefined ? undefined : JSON.stringify(report.output, null, 2),
})

export const followRun = (): Listener => ({ onEntry: followSteps(), onInterrupt: (run) => interrupted(run.runId, run) })

/** With the commands that lead on from it, as far as its diagnostic has not named them. */
export const resultOfRun = ({ report, remedies, rejection, partOf }: Outcome): Result => {
  const { runId, diagnostic } = report
  const ways = [{ label: "See it", command: `browserflow inspect ${runId}` }, ...remedies]
    .filter(({ command }) => !diagnostic?.hint?.includes(command))
    .map(({ label, command }) => `  ${`${label}:`.padEnd(9)} ${command}`)
  const lines = [
    rejection &&
      `  The site did not take it. Correct the ${partOf ? "row" : "inputs"}, and run again.${
        rejection.wouldRepeat ? " A new Run also repeats the commits of the steps before, which have no once key." : ""
      }`,
    ...(diagnostic
      ? [...ways, `Run ${runId} failed.`]
      : [`Run ${runId} succeeded. Replay it offline: browserflow replay ${runId}`]),
    partOf && `That was row ${partOf.row}. Finish its batch and its file: browserflow resume ${partOf.batchId}`,
  ]
  return { ...outputOf(report), note: lines.filter(Boolean).join("\n") }
}
