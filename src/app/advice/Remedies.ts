import * as Effect from "effect/Effect"
import { hasCode, LOCATOR_CODES } from "../../core/domain/Codes.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { isList, isObject } from "../../core/domain/Json.js"
import { asText } from "../../core/flow/Expression.js"
import { IN_DOUBT } from "../../core/journal/Doubt.js"
import type { Entry } from "../../core/journal/Entry.js"
import { History } from "../../core/journal/History.js"
import { isRunId } from "../../core/journal/RunId.js"
import { Store } from "../../core/journal/Store.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { type Commands, commandsFor, type Pasted } from "./Commands.js"
import { noResultIn } from "./NoResult.js"
import { type Broken, brokenIn, newestOf, stillHas } from "./Versions.js"

/** One thing that leads on from a Run. */
export interface Remedy {
  /** `repair`, `resume` and `run` are those commands, `settle` is about doubt, and `change` takes other inputs or ops. */
  readonly kind: "repair" | "resume" | "settle" | "run" | "change"
  /** What stands before the command, or whole sentences where there is none. */
  readonly label: string
  readonly command?: string
  /** The Recording that is to be repaired. */
  readonly recording?: string
}

interface Case {
  readonly runId: string
  readonly history: History
  readonly workspace: string
  readonly commands: Commands
}

const MENDABLE = [...LOCATOR_CODES, "tool.browser.case_missing"] as const

/** The Flow's own doing. A resume has the same values, and so the same end. */
const OF_THE_FLOW = ["flow.expression_failed", "tool.input_invalid"] as const

/** The same inputs and ops will meet these again, unless the site changes. */
const LASTING = [
  ...MENDABLE,
  "tool.browser.case_ambiguous",
  "tool.browser.dialog_unexpected",
  "tool.browser.extract_invalid",
  "tool.browser.form_invalid",
  "tool.browser.list_too_long",
  "tool.browser.page_error",
  "tool.browser.page_missing",
  "tool.browser.path_denied",
  "tool.browser.target_invalid",
  "tool.browser.url_invalid",
  "tool.browser.value_missing",
  "tool.browser.value_rejected",
  "net.url_invalid",
  "secret.denied",
  "secret.origin_denied",
] as const

const LASTING_STATUSES: ReadonlyArray<number | undefined> = [400, 404, 405, 410, 422]

/** Whether a new Run with the same inputs would do again what this one has done. */
export const wouldRepeat = (history: History): boolean =>
  history.committed.some(
    (step) => !history.isHandler(step) && !history.ownersOf(step.start?.step ?? "").some(({ start }) => start?.once),
  )

const change = (label: string): Remedy => ({ kind: "change", label })

const repeatNote = (history: History): string =>
  wouldRepeat(history) ? " A new Run also repeats the commits of the steps before, which have no once key." : ""

/** Only a Run of one Tool alone says all that its command was. */
const runAgain = ({ history, commands }: Case, name: string, version: string): Remedy => {
  const { spec, input = {} } = history.flows[0]?.start ?? {}
  const isAlone = isObject(spec) && spec.name === name && isList(spec.steps) && spec.steps.length === 1
  const label = `${name} has since been mended, in ${version}.`
  if (!isAlone || history.isProgram || history.committed.length > 0 || history.steps.get(name)?.start?.once)
    return { kind: "run", label: `${label} Start a new Run, since this one keeps its version.${repeatNote(history)}` }
  const inputs = Object.entries(input).flatMap(([key, value]) => ["--input", `${key}=${asText(value)}`])
  return { kind: "run", label: `${label} Run it again`, command: commands.of("run", `browser:${name}`, ...inputs) }
}

const mending = (run: Case, { recording, login }: Broken, fault: DiagnosticData, label: string): Remedy | undefined => {
  const { runId, workspace, commands } = run
  const repair = (name: string, words = label): Remedy => ({
    kind: "repair",
    label: words,
    command: commands.of("repair", name, "--run", runId),
    recording: name,
  })
  const newest = newestOf(workspace, recording.name)
  if (!newest) return undefined
  if (!login)
    return stillHas(newest.recording, recording, fault)
      ? repair(recording.name)
      : runAgain(run, recording.name, newest.version)
  const held = newest.recording.login
  if (!held || !("recording" in held) || !stillHas(held.recording, login, fault))
    return runAgain(run, recording.name, newest.version)
  const own = newestOf(workspace, login.name)
  if (!own) return undefined
  return stillHas(own.recording, login, fault)
    ? repair(login.name)
    : repair(recording.name, "Its login has since been mended. Take that up")
}

const beforeItBreaks = (run: Case): ReadonlyArray<Remedy> => {
  const { warnings, steps } = run.history
  const drifts = warnings.filter((warning) => hasCode(warning, ...LOCATOR_CODES))
  const byOp = new Map(drifts.map((at) => [`${steps.get(at.step ?? "")?.start?.tool} ${at.nested ?? at.op}`, at]))
  const remedies = [...byOp.values()].flatMap((drift) => {
    const broken = brokenIn(run.history, drift)
    return (broken && mending(run, broken, drift, "Mend it before it breaks")) ?? []
  })
  return [...new Map(remedies.filter(({ kind }) => kind === "repair").map((way) => [way.command, way])).values()]
}

const settling = ({ runId, history, commands }: Case): ReadonlyArray<Remedy> => {
  const failure = history.end?.diagnostic
  const doubtful = history.inDoubt.find((step) => !history.isHandler(step))
  if (failure?.code !== IN_DOUBT && !doubtful) return []
  const resume = (label: string, id: string, ...more: ReadonlyArray<string>): Remedy => ({
    kind: "settle",
    label,
    command: commands.of("resume", id, ...more),
  })
  const holder = history.toSettle?.end?.keyHolder
  // That Run has done some rounds, and only it knows which.
  if (holder && failure?.hint?.includes(holder)) return [resume("Finish the Run that holds its once key", holder)]
  return [
    ...(doubtful?.start?.verify && !history.isProgram ? [resume("Let its verify look", runId)] : []),
    resume("A commit had begun. If it took effect", runId, "--assume", "done"),
    resume("If it did not", runId, "--assume", "not-done"),
  ]
}

const goingOn = ({ runId, history, commands }: Case): Remedy | undefined => {
  const { end, start, flows } = history
  const failure = end?.diagnostic
  const resume = (label: string): Remedy => ({ kind: "resume", label, command: commands.of("resume", runId) })
  if (end?.correction) return change(`It was corrected, and done anew as the Run ${end.correction.runId}.`)
  if (history.isRejected)
    return change(
      `The site did not take it. Correct the ${start?.batch ? "row" : "inputs"}, and run again.${repeatNote(history)}`,
    )
  // A program has no Flow to resume, and a `fail` step has said all that there is to say.
  if (flows.length !== 1 || history.isProgram || hasCode(failure, "flow.failed")) return undefined
  if (hasCode(failure, ...OF_THE_FLOW))
    return change('Mend the Flow. "browserflow replay" with --flow tries an edited one on the same reads.')
  if (!hasCode(failure, ...LASTING) && !LASTING_STATUSES.includes(failure?.status))
    return resume(failure ? "Go on from the failed step" : "Finish it")
  return wouldRepeat(history) ? resume("If the site is the cause, go on once that has passed") : undefined
}

/** What leads on from a Run that is not under way, the most pressing first. Every front end shows just this. */
export const remediesFor = (
  entries: ReadonlyArray<Entry>,
  pasted: Pasted,
): Effect.Effect<ReadonlyArray<Remedy>, never, Home> =>
  Effect.gen(function* () {
    const history = new History(entries)
    const { runId = "" } = history.start ?? {}
    const [store, { folder: workspace }, commands] = yield* Effect.all([Store, Workspace, commandsFor(pasted)])
    // A Journal may come from anyone, and no command knows a Run that is not kept here.
    if (!isRunId(runId) || !(yield* Effect.orElseSucceed(store.has(runId), () => false))) return []
    const run = { runId, history, workspace, commands }
    if (history.end?.status === "succeeded") return beforeItBreaks(run)

    const doubt = settling(run)
    const failure = history.end?.diagnostic
    const broken = failure && hasCode(failure, ...MENDABLE, "tool.browser.wait_timeout") && brokenIn(history, failure)
    const said = broken && !broken.login && (yield* noResultIn(runId, entries, broken.recording, failure))
    // A Run keeps the version that it began with, so resuming would not use a repaired one.
    const mend = broken && hasCode(failure, ...MENDABLE) ? mending(run, broken, failure, "Mend it") : undefined
    const own = said && mend?.kind !== "run" ? change(said) : mend
    if (doubt.length > 0) return own && own.kind !== "run" ? [...doubt, own] : doubt
    return [own ?? goingOn(run) ?? []].flat()
  })

/** The same for a Run by its id. The store may be what has failed, and the Run's own report says so. */
export const remediesOf = (runId: string, pasted: Pasted): Effect.Effect<ReadonlyArray<Remedy>, never, Home> =>
  Effect.flatMap(Store, (store) => store.read(runId)).pipe(
    Effect.flatMap(({ entries }) => remediesFor(entries, pasted)),
    Effect.orElseSucceed(() => []),
  )
