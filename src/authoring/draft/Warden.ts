import * as Effect from "effect/Effect"
import {
  allOps,
  commits,
  type Hooks,
  type Position,
  type RecordedOp,
  showOp,
} from "../../../packages-std/browser/authoring.js"
import { type Exchange, isUnprompted } from "../../browser/outcome/Exchange.js"
import type { Write } from "../../browser/outcome/Gate.js"
import { mayBeMeant } from "../../browser/outcome/Writes.js"
import type { Session } from "../../browser/Session.js"
import { originOf } from "../../core/domain/Address.js"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { clip } from "../../core/domain/Text.js"
import { promised } from "../../host/Promises.js"
import { confine } from "./Bounds.js"
import type { Check, Draft } from "./Draft.js"
import { editsText, secretInField } from "./Rules.js"
import type { Viewer } from "./Viewer.js"

export type Answer = "yes" | "no" | "nobody to ask"

/** Puts a question to the person for whom the agent works. */
export type Ask = (question: string) => Promise<Answer>

const HINTS: Readonly<Record<Exclude<Answer, "yes">, string>> = {
  no: "Do not try it again, unless the person tells you to.",
  "nobody to ask": "Tell the person. They can allow commits beforehand, with --allow-commits.",
}

/** One piece of an agent's work, such as an op. */
interface Shift {
  readonly draft: Draft
  readonly ask: Ask
  /** One answer holds for all that an op sends, in each of its rounds. */
  readonly answers: Map<RecordedOp, Promise<boolean>>
  hasBegun?: boolean
  fault?: Diagnostic
}

/** The latest op that began, to which the page's writes are put down. */
interface Under {
  readonly operation: RecordedOp
  readonly position: Position
}

const showWrite = ({ method, url }: Write): string => `${method} ${clip(url.replace(/[?#].*/, ""), 200)}`

/** Keeps an agent's Draft to its origins, and each of its commits in the browser until a person has agreed to it. */
export class Warden {
  private readonly agreed = new WeakSet<RecordedOp>()
  /** The writes that were declined, which a page may try again by itself. */
  private readonly declined = new Set<string>()
  private shift: Shift | undefined
  private under: Under | undefined

  constructor(
    private readonly name: string,
    private readonly origins: ReadonlyArray<string>,
    private readonly viewer: Viewer,
  ) {}

  async equip(session: Session): Promise<void> {
    this.declined.clear()
    session.writes.consent = {
      isWanted: (write) => this.declined.has(showWrite(write)) || mayBeMeant(write, session),
      ask: (write) => this.consent(write),
    }
    await confine(session, this.origins, (fault) => this.object(fault))
  }

  /** Whether any of these ops was let change the site. */
  hasCommitted(ops: ReadonlyArray<RecordedOp>): boolean {
    return allOps(ops).some((operation) => this.agreed.has(operation) && operation.commit !== false)
  }

  /** Between two ops, what a page tries by itself is only kept from happening. */
  private object(fault: Diagnostic): void {
    const { shift } = this
    if (!shift || shift.fault) return
    shift.fault = fault
    shift.draft.session.fail(fault)
  }

  private async ask(shift: Shift, { operation, position: { number, place } }: Under, write?: Write): Promise<boolean> {
    const { scrubber, url } = shift.draft.session
    const effect = write ? `would send ${showWrite(write)}` : `is a commit at ${originOf(url)}`
    const what = scrubber.text(`op ${number}, ${clip(showOp(operation), 200)}, ${effect}`)
    const question = [
      `In the Draft "${this.name}", ${what}.`,
      place.round && "So would each further round of its loop.",
      operation.commit === false
        ? "The agent says that this changes nothing, as a login does not, so it would be sent again unasked. Allow it?"
        : "Do it, for real?",
    ]
    const answer = await shift.ask(question.filter(Boolean).join(" "))
    // The op has failed meanwhile.
    if (shift !== this.shift) return false
    if (write) this.declined[answer === "yes" ? "delete" : "add"](showWrite(write))
    if (answer === "yes") return Boolean(this.agreed.add(operation))
    const message = `${what}, and ${answer === "no" ? "the person did not agree" : "the person cannot be asked"}. It was not sent.`
    this.object(new Diagnostic({ code: "draft.commit_declined", message, hint: HINTS[answer] }))
    return false
  }

  private async consent(write?: Exchange): Promise<boolean> {
    const { shift, under } = this
    if (!shift || !under || shift.fault) return false
    const { operation } = under
    const known = shift.answers.get(operation)
    const isAllowed = operation.commit === false && this.agreed.has(operation)
    // What was declined is asked about again only for a new op, and never goes along with another write.
    if (write && this.declined.has(showWrite(write)) && (known || isUnprompted(write) || !shift.hasBegun)) return false
    const answer = known ?? (isAllowed ? Promise.resolve(true) : this.ask(shift, under, write))
    shift.answers.set(operation, answer)
    return answer
  }

  /** A commit that is known beforehand may send no write, as a link does not. So it is asked about before it begins. */
  private announce(operation: RecordedOp, position: Position, isCommit: boolean): Work<void> {
    const { shift } = this
    this.under = { operation, position }
    if (shift) shift.hasBegun = true
    if (!isCommit) return Effect.void
    return Effect.flatMap(
      promised(() => this.consent()),
      () => shift?.fault ?? Effect.void,
    )
  }

  /** Before each of the agent's own ops. */
  readonly check: Check = (operation, position) =>
    Effect.gen(this, function* () {
      const session = this.shift?.draft.session
      if (session && editsText(operation) && (yield* promised(() => this.viewer.holdsSecret(session))))
        return yield* secretInField()
      yield* this.announce(operation, position, operation.commit === true)
    })

  /** Around each op of a Recording. */
  readonly around: Hooks["around"] = (operation, position, play) =>
    Effect.andThen(this.announce(operation, position, commits(operation)), () => play(operation))

  /** What was refused meanwhile is the failure, whatever the page made of it. */
  over<A>(draft: Draft, ask: Ask, work: () => Work<A>): Work<A> {
    return Effect.suspend(() => {
      const shift: Shift = { draft, ask, answers: new Map() }
      this.shift = shift
      return Effect.either(work()).pipe(
        Effect.flatMap((result): Work<A> => shift.fault ?? result),
        Effect.ensuring(
          Effect.sync(() => {
            this.shift = undefined
            draft.session.forgetFault()
          }),
        ),
      )
    })
  }
}
