import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { isList, isObject, type Json, own } from "../../core/domain/Json.js"
import { showEffect } from "../../core/journal/Doubt.js"
import { type Entry, type EntryOf, isRejection } from "../../core/journal/Entry.js"
import { parentPath } from "../../core/tool/Run.js"
import { shortened } from "./Values.js"
import type { EffectView, PartView, RecordingView, Span, StepView, Value } from "./Views.js"

/* Every attempt at every step. A `History` keeps only the latest, which is all that running needs. */

interface Call {
  readonly intent: EntryOf<"intent">
  readonly snapshots: Array<string>
  outcome?: EntryOf<"outcome">
  committed?: boolean
}

interface Attempt {
  readonly path: string
  readonly first: Entry
  readonly calls: Map<number, Call>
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

const attemptsIn = (entries: ReadonlyArray<Entry>): ReadonlyArray<Attempt> => {
  const all: Array<Attempt> = []
  const latest = new Map<string, Attempt>()
  const begin = (path: string, first: Entry): Attempt => {
    const attempt: Attempt = { path, first, last: first, calls: new Map(), warnings: [] }
    Object.assign(latest.get(path) ?? {}, { retried: true })
    latest.set(path, attempt)
    all.push(attempt)
    return attempt
  }
  for (const entry of entries) {
    if (entry.kind === "warning") latest.get(entry.diagnostic.step ?? "")?.warnings.push(entry.diagnostic)
    if (!("step" in entry)) continue
    // Resuming skips again what was skipped before.
    if (entry.kind === "step.skip" && latest.get(entry.step)?.first.kind === "step.skip") continue
    const isNew = entry.kind === "step.start" || entry.kind === "step.skip"
    // A program's own effects, and those whose start is damaged, have no start.
    const attempt = (!isNew && latest.get(entry.step)) || begin(entry.step, entry)
    const call = "call" in entry ? attempt.calls.get(entry.call) : undefined
    if (entry.kind === "step.verdict") attempt.verdict = entry.verdict
    if (entry.kind === "step.end") attempt.end = entry
    // A verdict may come days after its step was cut off.
    if (!/^step\.(cleared|verdict)$/.test(entry.kind) && !attempt.end?.unrun) attempt.last = entry
    if (entry.kind === "intent") attempt.calls.set(entry.call, { intent: entry, snapshots: [] })
    if (call && entry.kind === "outcome") call.outcome = entry
    if (call && entry.kind === "commit") call.committed = true
    if (call && isRejection(entry)) call.committed = false
    if (entry.kind === "snapshot") call?.snapshots.push(entry.digest)
  }
  return all
}

const fieldOf = (value: Json | undefined, name: string): Json | undefined =>
  isObject(value) ? own(value, name) : undefined

const titleOf = ({ effect, request }: EntryOf<"intent">): string => {
  try {
    const secret = fieldOf(request, "$secret")
    const target = fieldOf(request, "each") ?? fieldOf(request, "target")
    if (typeof secret === "string") return `${effect} ${secret}`
    if (effect === "browser.read") return showEffect({ effect, request: { op: "read", target: target ?? null } })
    return showEffect({ effect, request })
  } catch {
    // An effect that is not the Browser's may mean something else by `target`.
    return effect
  }
}

/** A reply with an error status is no failure of its effect. But where the step fails right after it, it is the cause. */
const partOf = (effect: EffectView, failure: DiagnosticData | undefined): PartView => {
  const { title, status, from, to, diagnostic, output } = effect
  const part = { title, status, from, to, diagnostic, warnings: [], effects: [effect] }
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

  const opViews = (
    { end, warnings }: Attempt,
    effects: ReadonlyArray<EffectView>,
    { ops }: RecordingView,
  ): ReadonlyArray<PartView> => {
    const groups: Array<{ readonly op: number; readonly effects: Array<EffectView> }> = []
    for (const effect of effects) {
      const op = Number(fieldOf(effect.request.json, "place"))
      if (groups.at(-1)?.op === op) groups.at(-1)?.effects.push(effect)
      else if (op) groups.push({ op, effects: [effect] })
    }
    const reached = groups.length
    if (!end || end.diagnostic)
      for (let op = (groups.at(-1)?.op ?? 0) + 1; op <= ops.length; op++) groups.push({ op, effects: [] })
    const failed = groups.findLastIndex(({ op }, index) => op === end?.diagnostic?.op && index <= reached)
    return groups.map(({ op, effects: own }, index): PartView => {
      const last = own.at(-1)
      const abstained = fieldOf(last?.output?.json, "abstained")
      // An op that failed and did not stop its step is an optional one.
      const passed =
        last?.status === "failed" ? (index < reached - 1 || !end?.diagnostic ? "skipped" : "failed") : last?.status
      const to = last?.to ?? effects.at(-1)?.to ?? 0
      return {
        op,
        title: ops[op - 1]?.title ?? last?.title ?? "",
        status: index === failed ? "failed" : (passed ?? "unreached"),
        from: own[0]?.from ?? to,
        to,
        abstained: last?.output && (isList(abstained) ? abstained.map(Number) : []),
        diagnostic: index === failed ? end?.diagnostic : last?.diagnostic,
        warnings: warnings.filter((warning) => warning.op === op),
        effects: own,
      }
    })
  }

  const stepView = (attempt: Attempt): StepView => {
    const { path, first, last, end, calls, warnings, retried = false } = attempt
    const start = first.kind === "step.start" ? first : undefined
    const recording = own(recordings, start?.tool ?? "")
    const effects = [...calls.values()].map((call) => effectView(call, retried))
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
          ? opViews(attempt, effects, recording)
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
