import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { isList, type Json, own } from "../../core/domain/Json.js"
import { showTarget, type Target } from "../../core/domain/Target.js"
import { showEffect } from "../../core/journal/Doubt.js"
import { type Entry, type EntryOf, isRejection } from "../../core/journal/Entry.js"
import { History } from "../../core/journal/History.js"
import { parentPath } from "../../core/tool/Run.js"
import { fieldOf, type JournaledRound, opParts } from "./Parts.js"
import { shortened } from "./Values.js"
import type { EffectView, PartView, RecordingView, Span, StepView, Value } from "./Views.js"

/* Every attempt at every step. A `History` keeps only the latest, which is all that running needs. */

interface Call {
  readonly intent: EntryOf<"intent">
  readonly snapshots: Array<string>
  outcome?: EntryOf<"outcome">
  committed?: boolean
}

interface Round {
  readonly start: EntryOf<"round.start">
  readonly outer: Round | undefined
  end?: EntryOf<"round.end">
  /** The user has said that it was not done. */
  isCleared?: boolean
}

interface Attempt {
  readonly path: string
  readonly first: Entry
  readonly calls: Map<number, Call>
  /** Its calls and its rounds, in the order in which they began. */
  readonly events: Array<Call | Round>
  /** The rounds that it does not do again. */
  earlier: ReadonlyArray<Round>
  /** The innermost that has not ended. */
  open?: Round | undefined
  readonly warnings: Array<DiagnosticData>
  last: Entry
  end?: EntryOf<"step.end">
  verdict?: EntryOf<"step.verdict">["verdict"]
  retried?: boolean
}

interface Setting {
  readonly entries: ReadonlyArray<Entry>
  readonly recordings: Readonly<Record<string, RecordingView>>
  readonly isRunning: boolean
}

const UNRUN: Readonly<Record<string, string>> = {
  once: "Its once key was used before.",
  assumed: "It was in doubt, and was then assumed done.",
  finished: "It had finished before.",
}

/** What a step's `verify` has made of it. */
const verdictOn = ({ first, end, verdict }: Attempt): string | undefined => {
  if (first.kind !== "step.start" || !first.verify || end?.unrun === "assumed") return undefined
  const endedWell = end !== undefined && !end.diagnostic && !end.unrun
  if (verdict === undefined) return endedWell ? "Its verify has not found it yet." : undefined
  const said = { done: "found it done", unseen: "did not find it", absent: "found it not done" }[verdict]
  return endedWell ? `Its verify ${said}.` : `It was in doubt, and its verify ${said}.`
}

/** `ended` has the latest round of each step and key. */
const noteRound = (attempt: Attempt, entry: Entry, ended: Map<string, Round>): void => {
  const { open, path } = attempt
  // One without a name is only a loop's plan.
  if (entry.kind === "round.start" && entry.name) {
    attempt.open = { start: entry, outer: open }
    attempt.events.push(attempt.open)
  }
  if (entry.kind === "step.cleared" && open) open.isCleared = true
  if (entry.kind !== "round.end") return
  let round = open
  while (round && round.start.round !== entry.round) round = round.outer
  if (!round) return
  round.end = entry
  attempt.open = round.outer
  ended.set(`${path} ${entry.round}`, round)
}

const noteOn = ({ end, isCleared }: Round, isEarlier: boolean): string | undefined => {
  if (end?.isAssumed) return UNRUN.assumed
  if (isCleared) return "It was in doubt, and was then assumed not done."
  return isEarlier ? `It was done in attempt ${end?.attempt}.` : undefined
}

const attemptsIn = (entries: ReadonlyArray<Entry>): ReadonlyArray<Attempt> => {
  const all: Array<Attempt> = []
  const latest = new Map<string, Attempt>()
  const history = new History()
  const ended = new Map<string, Round>()
  const begin = (path: string, first: Entry): Attempt => {
    const attempt: Attempt = { path, first, last: first, calls: new Map(), events: [], earlier: [], warnings: [] }
    Object.assign(latest.get(path) ?? {}, { retried: true })
    latest.set(path, attempt)
    all.push(attempt)
    return attempt
  }
  for (const entry of entries) {
    history.add(entry)
    if (entry.kind === "warning") latest.get(entry.diagnostic.step ?? "")?.warnings.push(entry.diagnostic)
    if (!("step" in entry)) continue
    // Resuming skips again what was skipped before.
    if (entry.kind === "step.skip" && latest.get(entry.step)?.first.kind === "step.skip") continue
    const isNew = entry.kind === "step.start" || entry.kind === "step.skip"
    // A program's own effects, and those whose start is damaged, have no start.
    const attempt = (!isNew && latest.get(entry.step)) || begin(entry.step, entry)
    const call = "call" in entry ? attempt.calls.get(entry.call) : undefined
    if (entry.kind === "step.start")
      attempt.earlier = [...(history.steps.get(entry.step)?.rounds.before(entry.attempt) ?? [])].flatMap(
        ([key, { hasCommitted }]) => (hasCommitted && ended.get(`${entry.step} ${key}`)) || [],
      )
    noteRound(attempt, entry, ended)
    if (entry.kind === "step.verdict") attempt.verdict = entry.verdict
    if (entry.kind === "step.end") attempt.end = entry
    // A verdict may come days after its step was cut off.
    const isVerdict = /^step\.(cleared|verdict)$/.test(entry.kind) || "isAssumed" in entry
    if (!isVerdict && !attempt.end?.unrun) attempt.last = entry
    if (entry.kind === "intent") {
      const begun = { intent: entry, snapshots: [] }
      attempt.calls.set(entry.call, begun)
      attempt.events.push(begun)
    }
    if (call && entry.kind === "outcome") call.outcome = entry
    if (call && entry.kind === "commit") call.committed = true
    if (call && isRejection(entry)) call.committed = false
    if (entry.kind === "snapshot") call?.snapshots.push(entry.digest)
  }
  return all
}

export const titleOf = ({ effect, request }: EntryOf<"intent">): string => {
  try {
    const secret = fieldOf(request, "$secret")
    const target = fieldOf(request, "each") ?? fieldOf(request, "target")
    if (typeof secret === "string") return `${effect} ${secret}`
    const op = effect === "browser.act" && fieldOf(request, "op")
    const targets = fieldOf(request, "targets")
    // The Browser's own types wrote these requests.
    if (op === "choose" && isList(targets))
      return `look for ${targets.map((each) => showTarget(each as Target)).join(" or ")}`
    if (op === "enterRow") return `find the row: ${showTarget(fieldOf(request, "row") as Target)}`
    if (op === "leaveRow") return "return to the list"
    if (effect === "browser.read") return showEffect({ effect, request: { op: "read", target: target ?? null } })
    return showEffect({ effect, request })
  } catch {
    // An effect that is not the Browser's may mean something else by `target`.
    return effect
  }
}

/** A reply with an error status is no failure of its effect. But where the step fails right after it, it is the cause. */
const partOf = (effect: EffectView, failure: DiagnosticData | undefined): PartView => {
  const { title, status, from, to, diagnostic, output, committed } = effect
  const part = { title, status, from, to, diagnostic, committed, warnings: [], effects: [effect] }
  const isRefused = effect.effect === "net.request" && Number(fieldOf(output?.json, "status")) >= 400
  return failure && isRefused ? { ...part, status: "failed", diagnostic: failure } : part
}

export const stepViews = ({ entries, recordings, isRunning }: Setting): ReadonlyArray<StepView> => {
  const numbers = new Map(entries.map((entry, index) => [entry, index + 1]))
  const zero = Date.parse(entries[0]?.at ?? "")
  const time = ({ at }: Entry): number => Date.parse(at) - zero
  const valueIn = (entry: Entry | undefined, json: Json | undefined): Value | undefined =>
    entry && json !== undefined ? shortened(json, numbers.get(entry) ?? 0) : undefined
  const statusOf = (end: EntryOf<"outcome" | "step.end"> | undefined, retried: boolean): Span["status"] =>
    end ? (end.diagnostic ? "failed" : "succeeded") : isRunning && !retried ? "running" : "interrupted"

  const effectView = ({ intent, outcome, committed = false, snapshots }: Call, retried: boolean): EffectView => ({
    effect: intent.effect,
    title: titleOf(intent),
    status: statusOf(outcome, retried),
    from: time(intent),
    to: time(outcome ?? intent),
    request: shortened(intent.request, numbers.get(intent) ?? 0),
    output: valueIn(outcome, outcome?.output),
    diagnostic: outcome?.diagnostic,
    committed,
    snapshots: snapshots.map((digest, index) => ({
      digest,
      moment: index < snapshots.length - 1 ? "before" : outcome?.diagnostic ? "failure" : "after",
    })),
  })

  const roundView = (round: Round, isEarlier: boolean): JournaledRound => ({
    key: round.start.round,
    name: round.start.name,
    outer: round.outer?.start.round,
    output: valueIn(round.end, round.end?.output),
    note: noteOn(round, isEarlier),
  })

  const stepView = (attempt: Attempt): StepView => {
    const { path, first, last, end, warnings, retried = false } = attempt
    const start = first.kind === "step.start" ? first : undefined
    const recording = own(recordings, start?.tool ?? "")
    const events = attempt.events.map((event) =>
      "intent" in event ? effectView(event, retried) : roundView(event, false),
    )
    const effects = events.filter((event) => "effect" in event)
    const isSkipped =
      first.kind === "step.skip" || (end?.unrun !== undefined && end.unrun !== "verified" && !end.diagnostic)
    const isUnverified = start?.verify && end && !end.diagnostic && !end.unrun && attempt.verdict !== "done"
    const ending = isUnverified ? (isRunning && !retried ? "running" : "failed") : statusOf(end, retried)
    return {
      path,
      attempt: start?.attempt ?? 1,
      retried,
      tool: start?.tool ?? (start?.flow && `flow:${start.flow}`),
      verdict: verdictOn(attempt),
      status: isSkipped ? "skipped" : path === "" ? (effects.at(-1)?.status ?? "succeeded") : ending,
      note: first.kind === "step.skip" ? "Its when was false." : isSkipped ? own(UNRUN, end?.unrun ?? "") : undefined,
      from: time(first),
      to: time(last),
      input: start?.tool || start?.flow ? valueIn(start, start.input) : undefined,
      output: valueIn(end, end?.output),
      diagnostic: end?.diagnostic,
      warnings,
      setup: recording ? effects.filter(({ request }) => !fieldOf(request.json, "place")) : [],
      parts:
        recording && (effects.length > 0 || !end?.unrun)
          ? opParts(recording.ops, {
              events,
              path,
              earlier: attempt.earlier.map((round) => roundView(round, true)),
              status: end?.unrun ? "interrupted" : statusOf(end, retried),
              diagnostic: end?.diagnostic,
              warnings,
            })
          : effects.map((effect) => partOf(effect, effect === effects.at(-1) ? end?.diagnostic : undefined)),
    }
  }

  // A step's own steps stand under it, even where several ran at once.
  const children = new Map<Attempt | undefined, Array<Attempt>>()
  const open = new Map<string, Attempt>()
  for (const attempt of attemptsIn(entries)) {
    const parent = attempt.path.includes("/") ? open.get(parentPath(attempt.path)) : undefined
    if (!children.has(parent)) children.set(parent, [])
    children.get(parent)?.push(attempt)
    open.set(attempt.path, attempt)
  }
  const under = (parent?: Attempt): ReadonlyArray<StepView> =>
    (children.get(parent) ?? []).flatMap((attempt) => [stepView(attempt), ...under(attempt)])
  return under()
}
