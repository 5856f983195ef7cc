import type { Remedy } from "../app/advice/Remedies.js"
import type { Entry, Listener, Outcome, Report } from "../app/run/Run.js"
import type { NamedSecrets } from "../app/Secrets.js"
import type { Options as WorldOptions } from "../app/World.js"
import { duration, plural } from "../core/domain/Text.js"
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
  ca,
  clientCert,
  headed,
  trace,
}: Given): WorldOptions & { readonly secrets: NamedSecrets } => ({
  secrets: secret,
  browser,
  proxy,
  ca,
  clientCert,
  headed,
  trace,
  notify: say,
  prompt: secretPrompt(),
})

const UNRUN = {
  once: "skipped: its once key was used before",
  assumed: "assumed done",
  verified: "was in doubt, and its verify found it done",
  finished: "done before",
}

/** Says each step's end, and each warning, as it happens. */
export const followSteps = (): ((entry: Entry) => void) => {
  const starts = new Map<string, Entry & { readonly kind: "step.start" }>()
  const failures = new Map<string, string>()
  /** These get their tick once their verify has borne them out. */
  const endedWell = new Set<string>()
  const sayDone = ({ step, at }: { readonly step: string; readonly at: string }, more = ""): void => {
    const start = starts.get(step)
    const used = start?.tool ?? (start?.flow && `flow:${start.flow}`)
    say(`✓ ${step}${start && used ? `  ${used}  ${duration(Date.parse(at) - Date.parse(start.at))}` : ""}${more}`)
  }
  return (entry) => {
    if (entry.kind === "warning") warn(entry.diagnostic)
    if (!("step" in entry)) return
    const { step } = entry
    if (step.includes("/") && !starts.get(step.replace(/\/[^/]*$/, ""))?.flow) return
    if (entry.kind === "step.skip") say(`– ${step}  skipped`)
    if (entry.kind === "step.start") {
      if (failures.has(step)) say(`– ${step}  ${failures.get(step)}; attempt ${entry.attempt} follows`)
      starts.set(step, entry)
    }
    if (entry.kind === "step.verdict") {
      if (entry.wait) say(`– ${step}  not found; its verify looks again in ${duration(entry.wait)}`)
      if (entry.verdict === "absent") say(`– ${step}  was in doubt, and its verify found it not done`)
      if (entry.verdict === "done" && endedWell.delete(step)) sayDone(entry, "  verified")
    }
    if (entry.kind !== "step.end") return
    if (entry.diagnostic) failures.set(step, entry.diagnostic.code)
    else if (entry.unrun) say(`– ${step}  ${UNRUN[entry.unrun]}`)
    else if (starts.get(step)?.verify) endedWell.add(step)
    else sayDone(entry)
  }
}

export const outputOf = (report: Report): Result => ({
  document: report,
  text: report.output === undefined ? undefined : JSON.stringify(report.output, null, 2),
})

export const followRun = (): Listener => ({ onEntry: followSteps(), onInterrupt: interrupted })

export const showRemedy = ({ label, command }: Pick<Remedy, "label" | "command">): string =>
  command ? `  ${`${label}:`.padEnd(9)} ${command}` : `  ${label}`

/** With what leads on from it, as far as its diagnostic has not named that. */
export const resultOfRun = ({ report, remedies, partOf, written, isUnwritten }: Outcome): Result => {
  if (isUnwritten) return outputOf(report)
  const { runId, diagnostic } = report
  const ways = [...remedies, ...(diagnostic ? [{ label: "See it", command: `browserflow inspect ${runId}` }] : [])]
  const lines = [
    ...ways.filter(({ command }) => !(command && diagnostic?.hint?.includes(command))).map(showRemedy),
    diagnostic ? `Run ${runId} failed.` : `Run ${runId} succeeded. Replay it offline: browserflow replay ${runId}`,
    written && `Wrote ${plural(written.lines, "line")} to ${written.out}.`,
    written?.unspread.length &&
      `For a line for each element of a list, add --spread ${written.unspread.join(" or --spread ")}.`,
    partOf && `That was row ${partOf.row}. Finish its batch and its file: browserflow resume ${partOf.batchId}`,
  ]
  const document = { ...report, out: written?.out, remedies: remedies.length > 0 ? remedies : undefined }
  return { document, text: written ? undefined : outputOf(report).text, note: lines.filter(Boolean).join("\n") }
}
