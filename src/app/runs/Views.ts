import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import type { Clue } from "../../core/domain/Evidence.js"
import type { Json, JsonObject } from "../../core/domain/Json.js"
import type { Moment } from "../../core/domain/Snapshot.js"
import type { RunStatus, RunSummary } from "../../core/journal/Store.js"
import type { Remedy } from "../advice/Remedies.js"

export type { RunStatus, RunSummary }

/* What the process tells the page. Times are milliseconds since the Run began. */

/** A value from a Journal. */
export interface Value {
  readonly json: Json
  /** Where it had to be shortened, the number of the entry that has all of it. */
  readonly wholeAt?: number | undefined
}

export type Status = "succeeded" | "failed" | "running" | "interrupted" | "skipped" | "unreached"

export interface Span {
  readonly status: Status
  readonly from: number
  readonly to: number
}

export interface EffectView extends Span {
  readonly effect: string
  readonly title: string
  readonly request: Value
  readonly output?: Value | undefined
  readonly diagnostic?: DiagnosticData | undefined
  readonly committed: boolean
  readonly snapshots: ReadonlyArray<{ readonly digest: string; readonly moment: Moment }>
}

/** An op of a Recording with the effects that it had, a case or a round of one, or one effect of another Tool. */
export interface PartView extends Span {
  readonly title: string
  /** The number of an op, such as `3` or `3.2`. */
  readonly op?: string | undefined
  /** Set in a Recording. The deeper parts that follow one are inside it. */
  readonly depth?: number | undefined
  /** The round that it is, or is in, with those around that: `row M5, item 2`. */
  readonly round?: string | undefined
  readonly isRound?: boolean | undefined
  /** What a round gave, where that is journaled. */
  readonly output?: Value | undefined
  /** Why it was not done, or what became of it later. */
  readonly note?: string | undefined
  /** By it, or by a part inside it. */
  readonly committed?: boolean | undefined
  /** The indexes of the locators that matched nothing, where an element was found. */
  readonly abstained?: ReadonlyArray<number> | undefined
  readonly diagnostic?: DiagnosticData | undefined
  readonly warnings: ReadonlyArray<DiagnosticData>
  readonly effects: ReadonlyArray<EffectView>
}

/** One attempt at a step. */
export interface StepView extends Span {
  readonly path: string
  readonly attempt: number
  /** A later attempt has taken its place. */
  readonly retried: boolean
  readonly tool?: string | undefined
  /** Why it did not run. */
  readonly note?: string | undefined
  /** What its `verify` has made of it, in words. */
  readonly verdict?: string | undefined
  readonly input?: Value | undefined
  readonly output?: Value | undefined
  readonly diagnostic?: DiagnosticData | undefined
  readonly warnings: ReadonlyArray<DiagnosticData>
  /** The effects of a Recording's Tool that belong to no op. */
  readonly setup: ReadonlyArray<EffectView>
  readonly parts: ReadonlyArray<PartView>
}

export interface EntryView {
  readonly at: number
  readonly kind: string
  readonly step?: string | undefined
  /** The effect that it belongs to, in words. */
  readonly title?: string | undefined
  readonly fields: Value
}

export interface RunView {
  readonly runId: string
  readonly flow: string
  readonly status: RunStatus
  readonly startedAt: string
  readonly duration: number
  readonly location: string
  readonly batch?: string | undefined
  readonly row?: number | undefined
  readonly input?: Value | undefined
  readonly previous?: Value | undefined
  readonly output?: Value | undefined
  readonly spec?: Value | undefined
  readonly diagnostic?: DiagnosticData | undefined
  readonly damage?: DiagnosticData | undefined
  readonly warnings: ReadonlyArray<DiagnosticData>
  readonly remedies: ReadonlyArray<Remedy>
  readonly steps: ReadonlyArray<StepView>
  /** By ref. */
  readonly recordings: Readonly<Record<string, RecordingView>>
  readonly entryCount: number
}

/** How many stand each way. A row that has no Run yet is unreached. */
export type Counts = Readonly<Partial<Record<RunStatus | "unreached", number>>>

/** An answer for which more Journals are still to be read. */
export interface Growing {
  readonly isPartial: boolean
}

export interface ListedRun extends RunSummary {
  /** In words, once they have been read. */
  readonly inputs?: string | undefined
}

export interface RunList extends Growing {
  /** Newest first. */
  readonly lines: ReadonlyArray<ListedRun | BatchView>
  /** How many lines follow. */
  readonly left: number
  readonly flows: ReadonlyArray<string>
  /** Of the Runs of the Flow that was asked for, once they are known. */
  readonly counts?: Counts
}

export interface BatchView {
  readonly batchId: string
  readonly flow: string
  readonly startedAt: string
  readonly rows: number
  readonly counts: Counts
}

export interface ElementView {
  /** `target`, or a drag's `to`. */
  readonly side: string
  /** As the author wrote it. */
  readonly target: string
  /** None where the target runs as written. */
  readonly locators: ReadonlyArray<{ readonly text: string; readonly why?: string | undefined }>
  /** None where the op was never done while recording. */
  readonly evidence?: {
    readonly tag: string
    readonly role?: string | undefined
    readonly clues: ReadonlyArray<Clue & { readonly chosen: boolean }>
    readonly row?: ReadonlyArray<string> | undefined
  }
}

export interface OpView {
  /** Such as `3`, or `3.2` for one inside that. */
  readonly number: string
  /** The name of the case that it is in. */
  readonly case?: string | undefined
  /** The names of a branch's cases. */
  readonly cases?: ReadonlyArray<string> | undefined
  readonly repeats?: "item" | "row" | undefined
  readonly title: string
  readonly commit: boolean
  /** All that it says besides its kind, its elements and the ops inside it. */
  readonly fields: JsonObject
  readonly elements: ReadonlyArray<ElementView>
}

export interface RecordingView {
  readonly name: string
  readonly version: string
  readonly digest: string
  readonly task: string
  /** Its contract and its settings, by name. */
  readonly facts: Readonly<Record<string, string>>
  /** Each before those inside it. */
  readonly ops: ReadonlyArray<OpView>
}

export interface Change {
  readonly kind: "added" | "removed" | "changed"
  readonly title: string
  readonly before: ReadonlyArray<string>
  readonly after: ReadonlyArray<string>
}

export interface RecordingSummary {
  readonly name: string
  /** Oldest first. */
  readonly versions: ReadonlyArray<string>
  readonly task?: string | undefined
  readonly ops?: number | undefined
  readonly commits?: number | undefined
  readonly diagnostic?: DiagnosticData | undefined
}

/** The numbers in one successful Run's output, by path. */
export interface Point {
  readonly runId: string
  readonly startedAt: string
  /** Its inputs in words. Runs with the same ones make a line. */
  readonly inputs: string
  readonly numbers: Readonly<Record<string, number>>
}

export interface ChartView extends Growing {
  /** Oldest first. */
  readonly points: ReadonlyArray<Point>
}

/** What a page written by `--out` carries in place of a server. */
export interface Bundle {
  readonly runId: string
  /** By path. A snapshot's `assets` are indexes into those below, which snapshots mostly share. */
  readonly answers: Readonly<Record<string, unknown>>
  readonly assets: ReadonlyArray<string>
}

/** What the page's document tells its script. */
export interface Given {
  readonly bundle?: Bundle
  /** The server can start work. */
  readonly hasDesk?: boolean
}
