import type { Frame } from "playwright-core"
import type { Action, ActionOf } from "../../core/capability/Browser.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { FieldProof } from "../../core/domain/Proof.js"
import type { Target } from "../../core/domain/Target.js"
import type { Face } from "../../page/outcome/Face.js"
import type { Provenance } from "../../page/Protocol.js"
import type { RowsRequest } from "../../page/query/Lists.js"
import type { Aim } from "../actions/Actor.js"
import type { Entry } from "../actions/ReadBack.js"
import type { Call } from "../Call.js"
import type { Failure } from "../outcome/Verdict.js"

/** A value as it was last seen. */
export interface Sighting {
  readonly provenance: Provenance | undefined
  /** It had not come to rest when time ran out, and it was getting longer. */
  readonly isMoving: boolean
  readonly isGrowing: boolean
  /** It has gone again. */
  readonly isGlimpse: boolean
}

type NamedRows = RowsRequest & { readonly fields: ReadonlyArray<{ readonly name: string }> }

/**
 * A Run and a recording do each action alike. They differ in what they make of what they see: a Run holds it to the
 * evidence (`Proving.ts`), and a recording turns it into evidence (`Learning.ts`).
 */
export interface Mode {
  /** The pages report all that they show and do, and all of that is kept. */
  readonly seesAll: boolean
  /** A write waits until its commit is journaled. */
  readonly holdsWrites: boolean
  /** An author sees how each op ends, and so vouches for what no evidence can: words, a file, where a secret goes. */
  readonly isWatched: boolean

  /** How long to wait for other sites' work, where no value or form is known to come from it. */
  readonly heed: (call: Call, isRemote: boolean) => "until it ends" | "for the timeout" | undefined
  /** Whether a request that has had all of an op's time is taken never to end. */
  readonly findsEndless: boolean
  /** Whether the page may put off a write of this action, as for a chance to undo. */
  readonly mayWriteLate: (call: Call, action: Action) => boolean
  /** Throws the error that an action has met, or goes on with this warning. */
  readonly meetError: (call: Call, error: Diagnostic, warning: string, hint?: string) => void
  /** What stands in place of the recorded page, if anything does. */
  readonly meetFace: (call: Call, face: Face) => string | undefined
  /** What to do about a commit that was not confirmed. */
  readonly hintFor: (verdict: Failure) => string | undefined

  /** The letters that a page may put around what is entered. True is any. */
  readonly additions: (call: Call) => string | true | undefined
  /** Whether the page may have taken this out of its control. */
  readonly mayTake: (call: Call, entry: Entry) => boolean

  /** Whether the work that a value comes from has ended, or has had its time. Throws where it is known not to have. */
  readonly hasArrived: (call: Call, provenance: Provenance) => boolean
  /** Whether this may be what Next leads to at the end of the list. */
  readonly mayEndIn: (call: Call, end: "repeat" | "blank") => boolean

  readonly beforeEntry?: (call: Call, aim: Aim, action: ActionOf<"fill" | "type">) => void
  readonly beforeVerdict?: (call: Call) => Promise<void>
  readonly beforeRead?: (call: Call) => Promise<void>
  /** Before a value is given. */
  readonly onValue: (call: Call, sighting: Sighting) => Promise<void>
  /** Before the lack of an optional element is taken for a fact. */
  readonly onAbsence?: (call: Call, frame: Frame) => Promise<void>
  /** Once the rows of a page are all there. It may give better ways to their fields. */
  readonly onRows?: (
    call: Call,
    frame: Frame,
    request: NamedRows,
    provenance: Provenance | undefined,
  ) => Promise<ReadonlyArray<FieldProof | undefined> | undefined>
  readonly onNext?: (call: Call, frame: Frame, rows: Target) => Promise<void>
  /** Where Next has brought nothing. */
  readonly onIdleTurn?: (call: Call, allowStatus: ReadonlyArray<number>) => Promise<void>
}
