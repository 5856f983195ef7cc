import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Diagnostic, DiagnosticData } from "../domain/Diagnostic.js"
import type { Evidence } from "../domain/Evidence.js"
import type { Json } from "../domain/Json.js"
import type { Finder } from "../domain/Locator.js"
import type { Proof } from "../domain/Proof.js"
import type { SecretRef, Text } from "../domain/Secret.js"
import type { Target } from "../domain/Target.js"
import { hasTrait } from "./Traits.js"

export const DEFAULT_TIMEOUT_MS = 10_000

/** What is pinned so that every machine sees the same page. */
export interface PageSettings {
  readonly locale: string
  readonly timezone: string
  readonly viewport: { readonly width: number; readonly height: number }
  /** By default, the browser's own. */
  readonly userAgent?: string | undefined
}

export const DEFAULT_PAGE_SETTINGS: PageSettings = {
  locale: "en-US",
  timezone: "UTC",
  viewport: { width: 1280, height: 720 },
}

/** What recording taught about a site's requests, each as `METHOD origin/path`. */
export interface KnownRequests {
  /** Those that a value or a form came from. They must end, and must not fail. */
  readonly awaited: ReadonlyArray<string>
  /** Those that never ended, or changed nothing. They are not waited for. */
  readonly background: ReadonlyArray<string>
  /** The site's others. They get the op's time, and may fail. Absent where recording has not sorted the requests. */
  readonly aside?: ReadonlyArray<string> | undefined
  /** No requests, but the places in the site's code whose timers only tell the time. They are not waited for either. */
  readonly clocks?: ReadonlyArray<string> | undefined
  /** In format 1: those that failed while recording. They may fail again, unless they are a commit's own. */
  readonly failing?: ReadonlyArray<string> | undefined
}

/** What a Recording says of the op that a call is for. No Journal holds it with the call, since the Tool's digest pins it. */
export interface Known extends Proof {
  /** The op was really done while recording. */
  readonly isRecorded?: boolean | undefined
  readonly isOptional?: boolean | undefined
  /** Its author has said that what it sends changes nothing. */
  readonly isHarmless?: boolean | undefined
  /** Its value is an input or a literal, and was not read from a page. */
  readonly isGiven?: boolean | undefined
  readonly isLast?: boolean | undefined
  /** The name that its element must still have. */
  readonly name?: string | undefined
  /** The header that its cell must still have. */
  readonly column?: string | undefined
  /** What the list that is read next shows where it has no rows. */
  readonly empty?: Target | undefined
  readonly hasNext?: boolean | undefined
  /** Its list goes on by scrolling, and ends at this many rows. */
  readonly scrolls?: boolean | undefined
  readonly limit?: number | undefined
  /** The values that the ops after it read, where those may go again before the page has settled. */
  readonly glimpses?: ReadonlyArray<Reading & { readonly target: Finder }> | undefined
  /** For `configure`, the Run's inputs. In a loop, the texts of its row or item. */
  readonly inputs?: ReadonlyArray<string> | undefined
  /** For `configure`: whether any op is a commit or has `sources`. */
  readonly hasCommits?: boolean | undefined
  readonly hasSources?: boolean | undefined
  /** For `configure`: the ops log in, so the context may go on to a step with that login. */
  readonly makesLogin?: boolean | undefined
}

export interface Timed {
  /** Milliseconds; 10,000 unless given; 0 looks once. */
  readonly timeout?: number | undefined
  /** The op of its Recording that the call is for: `3`, or `"3.2"` for a nested one. The inspector groups calls by it. */
  readonly place?: number | string | undefined
  /** The round of the loop that this op is in, such as `row M5`. */
  readonly round?: string | undefined
  readonly known?: Known | undefined
}

export interface ActionOptions extends Timed {
  readonly dialog?: "accept" | "dismiss" | { readonly text: string } | undefined
  /** Whether it changes something outside. By default a click, a key press, a drag and an upload do. */
  readonly commit?: boolean | undefined
  /** True waits for a new page and makes it the active one; false ignores any; by default, one that opens is taken. */
  readonly opensPage?: boolean | undefined
  /** Error statuses that a page it leads to, or a request that it causes, may have. 0 is no reply. */
  readonly allowStatus?: ReadonlyArray<number> | undefined
  /** It must show once the action is done, if only for a moment. */
  readonly expect?: Target | undefined
  /** The only origin that may get its secrets. By default, that of the latest `url`. */
  readonly origin?: string | undefined
}

/** A way of being logged in. The Browser keeps one for each set of credentials, and never gives out its cookies. */
export interface Login {
  readonly name: string
  /** Of the Recording that logs in. Absent for a login that was made by hand. */
  readonly digest?: string | undefined
  readonly credentials?: Readonly<Record<string, Json | SecretRef>> | undefined
  /** The login page's first filled field, and the element that is used after it. */
  readonly signs?: ReadonlyArray<Finder> | undefined
}

export type LoginAction = { readonly login: Login } & (
  | {
      /** Makes the step's context start logged in. Where the outcome says that it cannot, it is this step's turn to log in. */
      readonly op: "useLogin"
    }
  | {
      /** Keeps what the context now holds as the login, provided that it has left the login page. */
      readonly op: "keepLogin"
      readonly lastField?: Finder | undefined
    }
  | {
      /** The site has turned these credentials down, so they are not to be tried again. */
      readonly op: "refuseLogin"
      readonly reason: string
      /** It got them, and then failed in a way that may pass. They get one more try. */
      readonly isDoubtful?: boolean | undefined
    }
)

export type Modifier = "Alt" | "Control" | "ControlOrMeta" | "Meta" | "Shift"

export type Action = ActionOptions &
  (
    | {
        /** Sets up the step's context. It comes first, if at all. */
        readonly op: "configure"
        readonly page: PageSettings
        readonly requests?: KnownRequests | undefined
        /** Report what each action was seen to do, for a Recording. */
        readonly observe?: boolean | undefined
      }
    | {
        /** Ends a recording, and gives what it has taught. */
        readonly op: "conclude"
        readonly ops: ReadonlyArray<Taken>
        /** The texts that the ops have read. */
        readonly outputs: ReadonlyArray<string>
      }
    | LoginAction
    | {
        readonly op: "navigate"
        readonly url: Text
        /** To a page that a commit has led to. */
        readonly isRevisit?: boolean | undefined
      }
    | {
        readonly op: "fill" | "type"
        readonly target: Finder
        readonly value: Text
        readonly totp?: boolean | undefined
        /** For `type`: a text of the field's, beside which to type. */
        readonly after?: string | undefined
        readonly before?: string | undefined
      }
    | { readonly op: "press"; readonly key: string; readonly target?: Finder | undefined }
    | {
        readonly op: "click"
        readonly target: Finder
        readonly button?: "left" | "middle" | "right" | undefined
        readonly count?: number | undefined
        readonly modifiers?: ReadonlyArray<Modifier> | undefined
      }
    | { readonly op: "check"; readonly target: Finder; readonly checked?: boolean | undefined }
    | { readonly op: "select"; readonly target: Finder; readonly values: ReadonlyArray<string> }
    | { readonly op: "hover"; readonly target: Finder }
    | { readonly op: "scroll"; readonly target?: Finder | undefined }
    | { readonly op: "drag"; readonly target: Finder; readonly to: Finder }
    | { readonly op: "upload"; readonly target: Finder; readonly files: ReadonlyArray<string> }
    | {
        readonly op: "download"
        readonly target?: Finder | undefined
        readonly url?: Text | undefined
        readonly to?: string | undefined
      }
    | {
        readonly op: "print"
        /** Of the file, where the page has no title. */
        readonly name: string
        readonly to?: string | undefined
      }
    | { readonly op: "waitFor"; readonly target: Target; readonly state?: "visible" | "hidden" | undefined }
    | { readonly op: "waitForUrl"; readonly glob: string }
    | {
        /** Waits until exactly one of these shows, and says which show in the end. */
        readonly op: "choose"
        readonly targets: ReadonlyArray<Target>
      }
    | { readonly op: "dismiss"; readonly target: Target }
    | {
        readonly op: "failIf"
        readonly target: Target
        /** That it shows during a commit means that nothing was done. */
        readonly rejected?: boolean | undefined
      }
    | { readonly op: "close" }
    | {
        readonly op: "setCookie" | "setHeader" | "setStorage"
        readonly url: Text
        readonly name: string
        readonly value: Text
      }
    | {
        /** Asks a list for more rows, and waits for them. It is `ended` where `next` is missing or disabled. */
        readonly op: "turn"
        readonly rows: Target
        readonly next: Target | "scroll"
      }
    | {
        /** Says whether a list shows this row and, if it does, notes the place to come back to. */
        readonly op: "enterRow"
        readonly rows: Target
        readonly row: Target
        /** Until `leaveRow`, where the list's page would be left, a second tab goes there in its stead. */
        readonly staysOpen?: boolean | undefined
      }
    | {
        /** Goes back to the place of the latest `enterRow`, and says whether that could be done. */
        readonly op: "leaveRow"
        /** Opening the list's address is known to bring that page of it back. */
        readonly hasAddress: boolean
      }
  )

export type ActionOf<Op extends Action["op"]> = Action & { readonly op: Op }

export const isCommit = (action: { readonly op: string; readonly commit?: boolean | undefined }): boolean =>
  action.commit ?? hasTrait(action.op, "commits")

export interface DownloadedFile {
  readonly name: string
  /** From the workspace. */
  readonly path: string
  readonly size: number
  readonly sha256: string
}

/** What one call was seen to do. */
export interface Observed {
  /** Its numbers among the context's actions. A read has none. */
  readonly numbers: ReadonlyArray<number>
  readonly proof: Proof
  /** Tells the control that it entered something into from any other. */
  readonly element?: string | undefined
  readonly opensPage?: boolean | undefined
  /** The origin that its secrets went to. */
  readonly origin?: string | undefined
  /** The status of the page that it led to, where that was 400 or more. */
  readonly status?: number | undefined
  /** It has sent something that may change the site. */
  readonly hasWritten?: boolean | undefined
  /** In a loop: the texts that are blanks during this round. */
  readonly values?: ReadonlyArray<string> | undefined
}

/** An op that was done while recording. In a loop, there is one for each round. */
export interface Taken
  extends Pick<Observed, "numbers" | "element" | "values">,
    Pick<ActionOptions, "commit" | "allowStatus"> {
  readonly op: string
  readonly hasExpect: boolean
}

/** What shows of an op only once all are done, since a write or its answer may come while a later one waits. */
export interface Lesson {
  readonly commits: boolean
  readonly proof: Proof
  /** Why its commit teaches nothing. */
  readonly refusal?: DiagnosticData | undefined
}

export interface Learned {
  readonly requests: KnownRequests
  /** One for each op that was taken. */
  readonly ops: ReadonlyArray<Lesson>
}

export interface Outcome {
  /** The active page's address afterwards. */
  readonly url: string
  readonly warnings: ReadonlyArray<DiagnosticData>
  /** The indexes of the locators that matched nothing. */
  readonly abstained?: ReadonlyArray<number> | undefined
  /** Where the context was told to `observe`. */
  readonly observed?: Observed | undefined
}

export interface ActionOutcome extends Outcome {
  readonly file?: DownloadedFile | undefined
  readonly ended?: boolean | undefined
  /** What has become of `next`, where a list has `ended`. */
  readonly end?: "missing" | "disabled" | undefined
  readonly isLoggedIn?: boolean | undefined
  /** It was journaled as a commit, whether or not it was known to be one. */
  readonly hasCommitted?: true | undefined
  /** For `enterRow` and `leaveRow`. */
  readonly isThere?: boolean | undefined
  /** For `choose`: the indexes of the targets that show. */
  readonly showing?: ReadonlyArray<number> | undefined
  readonly learned?: Learned | undefined
}

/** What to take from an element. By default, its text as shown or a control's current value. */
export interface Reading {
  readonly attribute?: string | undefined
  /** Leave out what is struck through, and make raised cents a fraction. */
  readonly figure?: boolean | undefined
}

export interface FieldReading extends Reading {
  /** Inside the row. By default, the row itself. */
  readonly target?: Target | undefined
  readonly optional?: boolean | undefined
  /** Every match, however many or few. */
  readonly all?: boolean | undefined
}

/** Null where its attribute, or an optional field, is absent. A list for a field with `all`. */
export type Cell = string | null | ReadonlyArray<string | null>

export type Read = Timed &
  (
    | ({ readonly op: "value"; readonly target: Finder } & Reading)
    | {
        readonly op: "rows"
        readonly each: Target
        readonly fields: ReadonlyArray<FieldReading & { readonly name: string }>
        /** With no rows, this showing means that there are none. */
        readonly empty?: Target | undefined
        /** Whether this goes on with the list of the last such read, after a `turn`. */
        readonly continued?: boolean | undefined
        /** The most rows to give. */
        readonly limit?: number | undefined
      }
  )

/** What a page of a list tells, beyond its fields. */
export interface ListFacts {
  /** Each whole row, as a short text. */
  readonly identities: ReadonlyArray<string>
  /** The texts with a figure that stand around the list, the nearest first. */
  readonly captions: ReadonlyArray<string>
  /** Those of them that are tabs beside each other, as "25 Open" and "1 Closed" are. */
  readonly tabs?: ReadonlyArray<string> | undefined
  /** The number of rows, by ARIA. */
  readonly size?: number | undefined
  /** Room is kept for rows that are not drawn. */
  readonly hasUndrawn: boolean
  /** Nor were they drawn when the list was scrolled there. */
  readonly isStuck?: boolean | undefined
  /** The target of `empty` shows. */
  readonly saysEmpty?: boolean | undefined
}

export interface ReadOutcome extends Outcome {
  readonly list?: ListFacts | undefined
  /** One row of one cell for a value. */
  readonly rows: ReadonlyArray<ReadonlyArray<Cell>>
  /** The rows were added to those of the last read, which are not given again. */
  readonly appended?: boolean | undefined
  /** The language that the page declares. */
  readonly language: string
  /** For a figure: the codes of three capitals that stand beside it or, with none there, that the page's markup gives its prices in. */
  readonly currencies?: ReadonlyArray<string> | undefined
  /** What the page's relative addresses start from. */
  readonly base: string
}

export interface Description extends Timed {
  readonly target: Target
  /** What an op will read from the element, which is then kept out of the evidence. */
  readonly reads?: Reading | undefined
  /** The op that will be done to it, since an upload or a check may reach a hidden input. */
  readonly op?: string | undefined
}

/** One browser context for each attempt at a step, opened on first use. Every call waits for the page to settle. */
export interface BrowserService {
  readonly act: (action: Action) => Effect.Effect<ActionOutcome, Diagnostic>
  readonly read: (read: Read) => Effect.Effect<ReadOutcome, Diagnostic>
  readonly describe: (description: Description) => Effect.Effect<Evidence, Diagnostic>
}

export class Browser extends Context.Tag("browserflow/Browser")<Browser, BrowserService>() {}
