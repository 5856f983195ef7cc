import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import type { Json, JsonObject } from "../../core/domain/Json.js"
import type { InputSpec } from "../../core/flow/FlowSpec.js"
import type { RunSummary } from "../../core/journal/Store.js"
import type { Shape } from "../../core/tool/Shape.js"
import type { Trial } from "../record/Trial.js"
import type { CandidateView } from "../repair/Breaks.js"
import type { CommitView } from "../repair/Commits.js"
import type { Standing } from "../rider/Rider.js"
import type { BatchView, Growing } from "../runs/Views.js"
import type { Choices } from "../watch/Choices.js"
import type { Watch } from "../watch/Watches.js"

export type { InputSpec, Shape }

/* What `browserflow ui` tells its page, and other programs. */

export interface SecretView {
  readonly name: string
  /** The one that it is read from by default. */
  readonly variable: string
  /** `value` for one that was entered, or its source. Absent where it is missing. */
  readonly from?: string | undefined
  /** Whether that was said on the page, and can be taken back there. */
  readonly isEntered: boolean
}

export interface UsedSecret extends SecretView {
  /** The tasks that need it. */
  readonly usedBy: ReadonlyArray<string>
}

/** A Recording or a Flow. */
export interface Task {
  readonly name: string
  readonly description: string
  readonly isFlow: boolean
  readonly canCommit: boolean
  readonly inputs: Readonly<Record<string, InputSpec>>
  readonly output: Shape
  readonly secrets: ReadonlyArray<SecretView>
}

export interface Counts {
  readonly total: number
  readonly succeeded: number
  readonly failed: number
}

/** A repair asks which candidate is meant, or whether to do a commit. A recording has no choices, and asks whether it is finished. */
export interface Question {
  /** The op in words, and what has become of its element. */
  readonly at?: string | undefined
  readonly old?: string
  /** Whether the first candidate clearly wins. */
  readonly clear?: boolean
  readonly candidates?: ReadonlyArray<CandidateView>
  /** The choice 1 has it done. */
  readonly commit?: CommitView
}

export interface Job {
  readonly id: string
  readonly kind: "run" | "batch" | "resume" | "rerun" | "record" | "repair"
  readonly task: string
  readonly status: "running" | "asking" | "succeeded" | "failed" | "stopped"
  readonly startedAt: string
  readonly runId?: string | undefined
  readonly batchId?: string | undefined
  /** What it does just now, in words. */
  readonly doing?: string | undefined
  readonly rows?: Counts
  readonly question?: (Question & { readonly number: number }) | undefined
  readonly output?: Json | undefined
  readonly diagnostic?: DiagnosticData | undefined
  readonly warnings?: ReadonlyArray<DiagnosticData>
  /** Of a recording: that there is work in its window which is not saved yet, and how it fared when it was tried. */
  readonly isOpen?: boolean
  readonly trial?: Trial["status"] | undefined
  /** The version that was saved, and its ops or its changes in words. */
  readonly ref?: string | undefined
  readonly lines?: ReadonlyArray<string>
}

export interface Preview {
  readonly sheets: ReadonlyArray<string>
  readonly headers: ReadonlyArray<string>
  /** By input, the header that it is read from. */
  readonly columns: Readonly<Record<string, string>>
  readonly rows: number
  /** The inputs of the first rows. */
  readonly first: ReadonlyArray<JsonObject>
  readonly warnings: ReadonlyArray<DiagnosticData>
  /** Why it cannot be run like this. */
  readonly diagnostic?: DiagnosticData
}

/** A Run that waits for a person's word. */
export interface OpenRun {
  readonly runId: string
  readonly row?: number | undefined
  readonly kind: "doubt" | "rejected"
  /** Which doubt it is, for the word that settles it. */
  readonly doubt?: string | undefined
  readonly input: JsonObject
  /** The commit that had begun, or what the site said. */
  readonly said: string
  /** Whether a new Run would do again the commits that came before the rejected one. */
  readonly wouldRepeat: boolean
  /** The Run that has taken a rejected one's place, with other inputs, and how that stands. */
  readonly correctedBy?: string | undefined
  readonly correction?: RunSummary["status"] | undefined
}

/** What is left to do about a Run or a batch. */
export interface Leftovers extends Growing {
  readonly inputs: Task["inputs"]
  readonly secrets: Task["secrets"]
  /** The first of them, and how many there are. */
  readonly open: ReadonlyArray<OpenRun>
  readonly inDoubt: number
  readonly rejected: number
  /** Those that have failed otherwise, were cut off, or have not begun. */
  readonly unfinished: number
  /** The job of this process that is at it. */
  readonly job?: Job | undefined
}

/** A task's newest Run, with its inputs and its output or failure in a few words. Or the batch of that Run. */
export type LastResult = (RunSummary & { readonly given: string; readonly said: string }) | BatchView

/** How a task or a watch stands. */
export interface News {
  readonly last: LastResult | undefined
  readonly state: Standing["state"] | undefined
  /** Its next tick, in milliseconds. */
  readonly next: number | undefined
}

export interface Attention {
  readonly kind: "doubt" | "rejected" | "failed" | "secret" | "fault"
  readonly title: string
  readonly detail?: string | undefined
  readonly runId?: string | undefined
  readonly batchId?: string | undefined
}

export interface Overview extends Growing {
  readonly attention: ReadonlyArray<Attention>
  /** Those that show once the first have been settled. */
  readonly moreDoubts: number
  /** Those under way. */
  readonly jobs: ReadonlyArray<Job>
  readonly watches: ReadonlyArray<Watch & News>
  readonly tasks: ReadonlyArray<Task & News>
}

export interface WatchOptions extends Choices {
  /** Of the Run that is the example. */
  readonly input: JsonObject
  readonly frequencies: ReadonlyArray<{ readonly label: string; readonly cron: string }>
  /** The secrets that hold an address. The last is a name for a new one. */
  readonly addresses: ReadonlyArray<SecretView>
}
