import * as Effect from "effect/Effect"
import type { DiagnosticData, Work } from "../../core/domain/Diagnostic.js"
import { isList, isObject, type Json } from "../../core/domain/Json.js"
import { History } from "../../core/journal/History.js"
import { salvage } from "../../core/journal/Lines.js"
import type { Journal, RunStatus, RunSummary } from "../../core/journal/Store.js"
import { remediesFor } from "../advice/Remedies.js"
import type { Home } from "../Home.js"
import { oncePer } from "./Recent.js"
import { recordingsIn } from "./RecordingView.js"
import { stepViews } from "./Steps.js"
import { shortened } from "./Values.js"
import type { RunView, StepView, Value } from "./Views.js"

/** A Journal, or what can be read of one. */
export interface Reading extends Journal {
  readonly damage?: DiagnosticData | undefined
  /** A store knows more than the entries do: whether the Run is under way. */
  readonly summary?: RunSummary | undefined
}

export const readDespiteDamage = <R>(read: Work<Journal, R>): Effect.Effect<Reading, never, R> =>
  Effect.catchAll(read, (damage) =>
    Effect.succeed({ location: damage.file ?? "", entries: salvage(damage), damage: damage.toJSON() }),
  )

const statusOf = ({ entries, damage, summary }: Reading, { end }: History): RunStatus => {
  if (damage) return "damaged"
  if (end) return end.status
  if (summary?.status === "running") return "running"
  return entries.at(-1)?.kind === "run.queue" ? "queued" : "interrupted"
}

/** The steps of its Flow that a Run has not come to. */
const unreached = ({ flows }: History, reached: ReadonlyArray<StepView>): ReadonlyArray<StepView> => {
  const spec = flows[0]?.start.spec
  const written = isObject(spec) && isList(spec.steps) ? spec.steps : []
  const ids = written.map((step) => (isObject(step) ? `${step.id}` : ""))
  const begun = new Set(reached.map(({ path }) => path.replace(/\[\d+\]$/, "")))
  const blank = { attempt: 1, retried: false, from: 0, to: 0, warnings: [], setup: [], parts: [] }
  return ids
    .slice(ids.findLastIndex((id) => begun.has(id)) + 1)
    .map((path) => ({ ...blank, path, status: "unreached", note: "The Run has not come to this step." }))
}

export const runView = (reading: Reading): RunView => {
  const { entries, location, damage, summary } = reading
  const history = new History(entries)
  const { start, end, warnings } = history
  const status = statusOf(reading, history)
  const recordings = recordingsIn(history.sources)
  const steps = stepViews({ entries, recordings, isRunning: status === "running" })
  const startedAt = entries[0]?.at ?? summary?.startedAt ?? ""
  /** A field of the first entry of a kind. */
  const field = (kind: string, name: string): Value | undefined => {
    const index = entries.findIndex((entry) => entry.kind === kind)
    const json: Json | undefined = Reflect.get(entries[index] ?? {}, name)
    return json === undefined ? undefined : shortened(json, index + 1)
  }
  return {
    runId: summary?.runId ?? start?.runId ?? "unknown",
    flow: start?.flow ?? "",
    status,
    startedAt,
    duration: Date.parse(entries.at(-1)?.at ?? "") - Date.parse(startedAt) || 0,
    location,
    batch: start?.batch,
    row: start?.row,
    input: field("flow.start", "input"),
    spec: field("flow.start", "spec"),
    previous: field("flow.recall", "previous"),
    output: field("flow.end", "output"),
    diagnostic: end?.diagnostic,
    // The page shows the file and the line apart.
    damage: damage && { ...damage, message: damage.message.replace(`${damage.file}:${damage.line}: `, "") },
    warnings,
    remedies: [],
    steps: status === "succeeded" || damage ? steps : [...steps, ...unreached(history, steps)],
    recordings,
    entryCount: entries.length,
  }
}

/** A hint was written at the time, and knows neither this workspace nor what has been mended since. */
const withoutCommands = (said: DiagnosticData): DiagnosticData => ({
  ...said,
  hint:
    said.hint?.replace(/^(Look at the site, then.*|.*browserflow (repair|resume)\b.*)\n?/gm, "").trim() || undefined,
})

const isAtRest = ({ status }: RunView): boolean => /^(succeeded|failed|interrupted)$/.test(status)

const lastView = oncePer((reading: Reading) => {
  const view = runView(reading)
  if (!isAtRest(view)) return { view }
  const { diagnostic, warnings } = view
  return {
    view: { ...view, diagnostic: diagnostic && withoutCommands(diagnostic), warnings: warnings.map(withoutCommands) },
  }
})

/** With what leads on from it, which also depends on the workspace. It is the same object while neither has changed. */
export const advisedRunView = (reading: Reading): Effect.Effect<RunView, never, Home> =>
  Effect.gen(function* () {
    const last: { view: RunView } = lastView(reading)
    const remedies = isAtRest(last.view) ? yield* remediesFor(reading.entries, "anywhere") : []
    if (JSON.stringify(remedies) !== JSON.stringify(last.view.remedies)) last.view = { ...last.view, remedies }
    return last.view
  })
