import * as Effect from "effect/Effect"
import type { DiagnosticData, Work } from "../domain/Diagnostic.js"
import { isList, isObject, type Json } from "../domain/Json.js"
import { parentPath } from "../tool/Run.js"
import { type Entry, type EntryOf, isRejection, REJECTED } from "./Entry.js"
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
  /** The commits that it, or a Tool that it called, began, without those that the site rejected. */
  commits: Array<EntryOf<"intent">>
  /** Whether the site rejected one. */
  wasRejected?: boolean
  end?: EntryOf<"step.end">
}

const blank = (): PastStep => ({ calls: [], children: new Set(), open: 0, commits: [] })

export const hasSucceeded = (step: PastStep | undefined): boolean =>
  step?.end !== undefined && step.end.diagnostic === undefined

/** What a Journal amounts to. Running, resuming and replaying all consult it. */
export class History {
  start: EntryOf<"run.start"> | undefined
  end: EntryOf<"run.end"> | undefined
  readonly flows: Array<{ readonly start: EntryOf<"flow.start">; recall?: EntryOf<"flow.recall">; output?: Json }> = []
  readonly sources = new Map<string, Json>()
  readonly steps = new Map<string, PastStep>([["", blank()]])
  readonly warnings: Array<DiagnosticData> = []
  /** Whether any part of it went through a proxy. */
  usedProxy = false

  constructor(entries: ReadonlyArray<Entry> = []) {
    for (const entry of entries) this.add(entry)
  }

  /** Whether the Run did more than one Flow. Only a call that a program made has a colon at the start of its path. */
  get isProgram(): boolean {
    return this.flows.length > 1 || [...this.steps.keys()].some((path) => /^[^/]*:/.test(path))
  }

  /** The outermost steps that began a commit. */
  get committed(): ReadonlyArray<PastStep> {
    return [...this.steps].flatMap(([path, step]) => (path && !parentPath(path) && step.commits.length > 0 ? step : []))
  }

  get inDoubt(): ReadonlyArray<PastStep> {
    return this.committed.filter((step) => !hasSucceeded(step))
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
    return code === REJECTED && this.ownersOf(step).every(({ commits }) => commits.length === 0)
  }

  /** Whether a step is one of `onFailure`. */
  isHandler({ start }: PastStep): boolean {
    const id = start?.step.replace(/^.*#\d+\.|\[\d+\]$/g, "")
    return this.flows.some(
      ({ start: { spec } }) =>
        isObject(spec) && isList(spec.onFailure) && spec.onFailure.some((step) => isObject(step) && step.id === id),
    )
  }

  add(entry: Entry): void {
    const step = "step" in entry ? this.steps.get(entry.step) : undefined
    if ("proxy" in entry && entry.proxy) this.usedProxy = true
    switch (entry.kind) {
      case "run.start":
        this.start = entry
        break
      case "run.resume":
        this.end = undefined
        break
      case "run.end":
        this.end = entry
        break
      case "source":
        this.sources.set(entry.ref, entry.source)
        break
      case "flow.start":
        this.flows.push({ start: entry })
        break
      case "flow.recall":
        Object.assign(this.flows[entry.flow - 1] ?? {}, { recall: entry })
        break
      case "flow.end":
        Object.assign(this.flows.findLast((flow) => flow.output === undefined) ?? {}, { output: entry.output })
        break
      case "step.start":
        this.forget(entry.step)
        this.steps.set(entry.step, { ...blank(), start: entry })
        this.steps.get(parentPath(entry.step))?.children.add(entry.step)
        break
      case "step.end":
        if (step) step.end = entry
        break
      case "step.cleared":
        if (step) step.commits = []
        break
      case "intent":
        step?.calls.push({ intent: entry, overlaps: step.open++ > 0 })
        break
      case "commit": {
        const call = step?.calls[entry.call - 1]
        if (call) for (const owner of this.ownersOf(entry.step)) owner.commits.push(call.intent)
        break
      }
      case "outcome": {
        const call = step?.calls[entry.call - 1]
        if (!step || !call) break
        call.outcome = entry
        step.open--
        for (const owner of isRejection(entry) ? this.ownersOf(entry.step) : []) {
          owner.commits = owner.commits.filter((intent) => intent !== call.intent)
          owner.wasRejected = true
        }
        break
      }
      case "warning":
        this.warnings.push(entry.diagnostic)
        break
    }
  }

  /** A step, and those that called it. */
  private ownersOf(path: string): ReadonlyArray<PastStep> {
    const step = this.steps.get(path)
    return path ? [...(step ? [step] : []), ...this.ownersOf(parentPath(path))] : []
  }

  private forget(path: string): void {
    for (const child of this.steps.get(path)?.children ?? []) this.forget(child)
    this.steps.delete(path)
  }
}

/** It is empty where there is no such Run. */
export const historyOf = (store: Store, runId: string): Work<History> =>
  Effect.gen(function* () {
    return new History((yield* store.has(runId)) ? (yield* store.read(runId)).entries : [])
  })
