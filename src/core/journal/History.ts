import * as Effect from "effect/Effect"
import { CurrentStep } from "../capability/Step.js"
import type { DiagnosticData, Work } from "../domain/Diagnostic.js"
import { canonical } from "../domain/Digest.js"
import { isList, isObject, type Json, own } from "../domain/Json.js"
import { type FlowSetting, lookPath, NOTHING_RECALLED, parentPath, type Run } from "../tool/Run.js"
import { type Entry, type EntryOf, isRejection, REJECTED } from "./Entry.js"
import { Rounds } from "./Rounds.js"
import type { Store } from "./Store.js"

export interface PastCall {
  readonly intent: EntryOf<"intent">
  outcome?: EntryOf<"outcome">
  /** It began while another of its step was under way, so their order means nothing. */
  readonly overlaps: boolean
}

/** The latest attempt at a step. */
export interface PastStep {
  /** Absent for the program itself, whose path is empty. */
  readonly start?: EntryOf<"step.start">
  readonly calls: Array<PastCall>
  readonly children: Set<string>
  open: number
  /** The commits that it, or a Tool that it called, began, without those that the site rejected and those of its rounds that ended. */
  commits: Array<EntryOf<"intent">>
  readonly rounds: Rounds
  /** Whether the site rejected one. */
  wasRejected?: boolean
  /** When it last began one. */
  committedAt?: string
  end?: EntryOf<"step.end">
  verdict?: EntryOf<"step.verdict">["verdict"]
}

interface PastFlow {
  readonly start: EntryOf<"flow.start">
  /** When it began. For a queued one, that is when it was first taken up. */
  now: string
  recall?: EntryOf<"flow.recall">
  output?: Json
}

const blank = (): PastStep => ({ calls: [], children: new Set(), open: 0, commits: [], rounds: new Rounds() })

/** Whether it may have changed something outside. */
export const hasCommitted = ({ commits, rounds }: PastStep): boolean => commits.length > 0 || rounds.done > 0

/** Whether its Tool gave an output, which its `verify` may yet have to bear out. */
export const hasEndedWell = (step: PastStep | undefined): boolean =>
  step?.end !== undefined && step.end.diagnostic === undefined

export const hasSucceeded = (step: PastStep | undefined): boolean =>
  hasEndedWell(step) && (!step?.start?.verify || step.end?.unrun !== undefined || step.verdict === "done")

/** How often a step's `verify` has looked in its latest attempt. */
export const looksOf = ({ start, children }: PastStep): number =>
  [...children].filter((path) => path.replace(/#\d+$/, "") === lookPath(start?.step ?? "", 1)).length

const fieldOf = (value: Json | undefined, name: string): Json | undefined =>
  isObject(value) ? own(value, name) : undefined

const stepIn = (steps: Json | undefined, id: string): Json | undefined =>
  isList(steps) ? steps.find((step) => fieldOf(step, "id") === id) : undefined

/** Whether a path of ids leads through an `onFailure`. `used` has the Flows that steps use, by digest. */
const leadsToHandler = (
  spec: Json | undefined,
  [id, ...rest]: ReadonlyArray<string>,
  used: Json | undefined,
): boolean => {
  if (id === undefined) return false
  const digest = fieldOf(stepIn(fieldOf(spec, "steps"), id), "digest")
  return stepIn(fieldOf(spec, "onFailure"), id) !== undefined || leadsToHandler(fieldOf(used, `${digest}`), rest, used)
}

/** Keeps apart the steps of several Flows that one program runs. */
export const flowPrefix = (name: string, number: number): string => (number === 1 ? "" : `${name}#${number}.`)

/** What a Journal amounts to. Running, resuming and replaying all consult it. */
export class History {
  start: EntryOf<"run.start"> | undefined
  end: EntryOf<"run.end"> | undefined
  readonly flows: Array<PastFlow> = []
  readonly sources = new Map<string, Json>()
  readonly steps = new Map<string, PastStep>([["", blank()]])
  readonly warnings: Array<DiagnosticData> = []
  /** Whether any part of it went through a proxy. */
  usedProxy = false
  private isQueued = false

  constructor(entries: ReadonlyArray<Entry> = []) {
    for (const entry of entries) this.add(entry)
  }

  /** Whether the Run did more than one Flow. Only a call that a program made has a colon at the start of its path. */
  get isProgram(): boolean {
    return this.flows.length > 1 || [...this.steps.keys()].some((path) => /^[^/]*:/.test(path))
  }

  /** The outermost calls of Tools that began a commit. */
  get committed(): ReadonlyArray<PastStep> {
    return [...this.steps].flatMap(([path, step]) =>
      path && hasCommitted(step) && !step.start?.flow && this.isOutermost(path) ? step : [],
    )
  }

  get inDoubt(): ReadonlyArray<PastStep> {
    return this.committed.filter((step) => (step.commits.length > 0 || hasEndedWell(step)) && !hasSucceeded(step))
  }

  /** The step that `--assume` is about: one of the Flow's own, or one that another Run's doubt stopped, or a handler. */
  get toSettle(): PastStep | undefined {
    const { inDoubt, steps } = this
    return (
      inDoubt.find((step) => !this.isHandler(step)) ??
      [...steps.values()].find(({ end }) => end?.keyHolder) ??
      inDoubt[0]
    )
  }

  /** Whether the Run failed because the site rejected what it sent, and left nothing in doubt. */
  get isRejected(): boolean {
    const { code, step = "" } = this.end?.diagnostic ?? {}
    return (
      code === REJECTED &&
      this.ownersOf(step).every((owner) => !hasCommitted(owner) || (owner.start?.flow && !owner.start.once))
    )
  }

  /** Of the Flow with this number, counted from 1. */
  settingOf(name: string, number: number): FlowSetting {
    const { recall = NOTHING_RECALLED, now = this.start?.at ?? "" } = this.flows[number - 1] ?? {}
    const { previous, failures, memory } = recall
    return { previous, failures, memory, prefix: flowPrefix(name, number), now }
  }

  /** Whether a step is part of no Tool's work: only steps that use a Flow are above it. */
  isOutermost(path: string): boolean {
    return this.ownersOf(parentPath(path)).every(({ start }) => start?.flow)
  }

  /** Whether a step is one of `onFailure`. */
  isHandler({ start }: PastStep): boolean {
    const ids = start?.step.replace(/^.*#\d+\.|\[\d+\]/g, "").split("/") ?? []
    return this.flows.some(({ start: { spec } }) => leadsToHandler(spec, ids, fieldOf(spec, "flows")))
  }

  add(entry: Entry): void {
    const step = "step" in entry ? this.steps.get(entry.step) : undefined
    if ("proxy" in entry && entry.proxy) this.usedProxy = true
    switch (entry.kind) {
      case "run.start":
        this.start = entry
        break
      case "run.queue":
        this.isQueued = true
        break
      case "run.resume":
        if (this.isQueued) Object.assign(this.flows[0] ?? {}, { now: entry.at })
        this.isQueued = false
        this.end = undefined
        break
      case "run.end":
        this.end = entry
        break
      case "source":
        this.sources.set(entry.ref, entry.source)
        break
      case "flow.start":
        this.flows.push({ start: entry, now: entry.at })
        break
      case "flow.recall":
        Object.assign(this.flows[entry.flow - 1] ?? {}, { recall: entry })
        break
      case "flow.end":
        Object.assign(this.flows.findLast((flow) => flow.output === undefined) ?? {}, { output: entry.output })
        break
      case "step.start": {
        // A Flow goes on from where it was, and a Tool starts afresh but for the rounds that it has done.
        const isResumed = step?.rounds.hasBegun && canonical(step.start?.input) === canonical(entry.input)
        const rounds = isResumed ? step.rounds.nextAttempt() : new Rounds()
        const kept = entry.flow && step ? { children: step.children, commits: step.commits } : undefined
        if (!kept) this.forget(entry.step)
        this.steps.set(entry.step, { ...blank(), ...kept, rounds, start: entry })
        this.steps.get(parentPath(entry.step))?.children.add(entry.step)
        break
      }
      case "step.end":
        if (step) step.end = entry
        break
      case "step.cleared":
        this.clear(entry.step, entry.round === undefined ? undefined : step?.rounds.inDoubt?.commits)
        break
      case "round.start":
        step?.rounds.start(entry)
        break
      case "round.end": {
        const done = step?.rounds.end(entry)
        if (step) step.commits = step.commits.filter((intent) => !done?.has(intent))
        break
      }
      case "step.verdict":
        if (step) step.verdict = entry.verdict
        if (entry.verdict === "absent") this.clear(entry.step)
        break
      case "intent":
        step?.calls.push({ intent: entry, overlaps: step.open++ > 0 })
        break
      case "commit": {
        const call = step?.calls[entry.call - 1]
        if (!call) break
        for (const owner of this.ownersOf(entry.step)) {
          owner.rounds.noteCommit(call.intent)
          owner.commits.push(call.intent)
          owner.committedAt = entry.at
        }
        break
      }
      case "outcome": {
        const call = step?.calls[entry.call - 1]
        if (!step || !call) break
        call.outcome = entry
        step.open--
        if (!isRejection(entry)) break
        this.clear(entry.step, [call.intent])
        for (const owner of this.ownersOf(entry.step)) owner.wasRejected = true
        break
      }
      case "warning":
        this.warnings.push(entry.diagnostic)
        break
    }
  }

  /** A step, and those that called it. */
  ownersOf(path: string): ReadonlyArray<PastStep> {
    const step = this.steps.get(path)
    return path ? [...(step ? [step] : []), ...this.ownersOf(parentPath(path))] : []
  }

  /** Takes back a step's commits, which are known to have done nothing. */
  private clear(path: string, only?: ReadonlyArray<EntryOf<"intent">>): void {
    const undone = new Set(only ?? this.steps.get(path)?.commits)
    for (const owner of this.ownersOf(path)) {
      owner.commits = owner.commits.filter((intent) => !undone.has(intent))
      owner.rounds.takeBack(undone)
    }
  }

  private forget(path: string): void {
    for (const child of this.steps.get(path)?.children ?? []) this.forget(child)
    this.steps.delete(path)
  }
}

/** For the current step. */
export const earlierRoundsIn = ({ steps }: History): Run["earlierRounds"] =>
  Effect.map(CurrentStep, ({ path, attempt }) => steps.get(path)?.rounds.before(attempt) ?? new Map())

/** It is empty where there is no such Run. */
export const historyOf = (store: Store, runId: string): Work<History> =>
  Effect.gen(function* () {
    return new History((yield* store.has(runId)) ? (yield* store.read(runId)).entries : [])
  })
