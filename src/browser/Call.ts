import { setTimeout as sleep } from "node:timers/promises"
import type { Frame } from "playwright-core"
import { type Action, DEFAULT_TIMEOUT_MS, type Known, type Outcome } from "../core/capability/Browser.js"
import type { BrowserCode } from "../core/domain/Codes.js"
import { Diagnostic, type DiagnosticData } from "../core/domain/Diagnostic.js"
import type { Proof } from "../core/domain/Proof.js"
import type { Target } from "../core/domain/Target.js"
import { duration } from "../core/domain/Text.js"
import { TIMED_OUT, within } from "../host/Promises.js"
import type { Work } from "../page/Protocol.js"
import type { Runtime } from "../page/Runtime.js"
import { failure, isTransient, summaryOf } from "./Failures.js"
import type { Pass } from "./logins/Account.js"
import { type Answer, callPage, type Method } from "./PageScript.js"
import type { Session } from "./Session.js"
import type { Alarm } from "./session/Lookouts.js"

/** What Playwright gets to act in, however little of the op's time is left. */
const GRACE_MS = 1000
/** Reading a long list, or trying every clue on a large page, is our own work and no sign of a hanging page. */
const HEAVY_WORK_MS = 60_000
const HEAVY_WORK: ReadonlySet<Method> = new Set(["readRows", "listState", "learnFields", "describe"])

const unresponsive = (url: string, ms: number): Diagnostic =>
  failure("page_unresponsive", `${url} has not answered for ${duration(ms)}: one of its scripts does not end.`)

/** A shorter wait is not worth a line. */
const WORTH_TELLING_MS = 300

export interface Hooks {
  readonly beforeCommit: () => Promise<void>
  readonly noteWait: (what: string) => void
}

/** One call of the Browser service: its clock, and what it has to report. */
export class Call {
  readonly warnings: Array<DiagnosticData> = []
  abstained: ReadonlyArray<number> | undefined
  /** Pages that the op has asked the browser to open. */
  pagesRequested = 0
  /** The long timers that were still to come when the page last settled. */
  timers: ReadonlyArray<Work> = []
  /** It is an action that has yet to be done, and then one that has been. */
  isAiming = false
  hasActed = false
  isBrowsing = false
  /** The page has settled since its action. */
  hasSettled = false
  /** The pages are reporting how they answer it. */
  isWatching = false
  /** The frame of its element, and the id of the control that it entered something into. */
  frame: Frame | undefined
  element: string | undefined
  /** The `failIf` that has shown. */
  alarm: Alarm | undefined
  /** For a trace, once its element is found. A click may leave the page, so the trace needs it as it is then. */
  onFound: (() => Promise<void>) | undefined
  readonly known: Known
  readonly expect: Target | undefined
  readonly dismissed = new Set<Target>()
  readonly timeout: number
  /** A timeout of 0 is about the element alone. The page still gets its time. */
  readonly patience: number
  /** A write of its has waited for a person. */
  wasHeld = false
  private startedAt = Date.now()
  private hold: { readonly since: number; readonly until: Promise<unknown> } | undefined
  private proof: Proof = {}
  private committing: Promise<void> | undefined
  private awaited: string | undefined

  constructor(
    readonly session: Session,
    { timeout, known = {}, expect }: Pick<Action, "timeout" | "known" | "expect">,
    readonly signal: AbortSignal,
    /** The login that the context started with. */
    readonly pass?: Pass,
    private readonly hooks?: Hooks,
  ) {
    this.known = known
    this.expect = expect
    this.timeout = timeout ?? DEFAULT_TIMEOUT_MS
    this.patience = this.timeout || DEFAULT_TIMEOUT_MS
  }

  get hasCommitted(): boolean {
    return this.committing !== undefined
  }

  /** Journals that this call changes something outside, once. */
  commit(): Promise<void> {
    this.session.writes.noteCommit()
    this.committing ??= this.hooks?.beforeCommit() ?? Promise.resolve()
    return this.committing
  }

  /** Turns a list's page on the way to an element. A pager may well do that by POST. */
  async browsing(turn: () => Promise<void>): Promise<void> {
    this.isBrowsing = true
    await turn().finally(() => {
      this.isBrowsing = false
    })
  }

  /** The op's clock stands still while a person makes up their mind. */
  async holdFor(answer: Promise<boolean>): Promise<boolean> {
    this.wasHeld = true
    this.hold ??= { since: Date.now(), until: answer }
    const isAgreed = await answer
    this.hold = undefined
    this.restart()
    return isAgreed
  }

  /** While recording: what this op was seen to lead to. */
  learn(proof: Proof): void {
    this.proof = { ...this.proof, ...proof }
  }

  /** What an action sets going gets the whole timeout, however long its element took to show. */
  restart(): void {
    this.startedAt = Date.now()
  }

  get elapsed(): number {
    return (this.hold?.since ?? Date.now()) - this.startedAt
  }

  get isOver(): boolean {
    return this.elapsed >= this.timeout
  }

  get isOutOfPatience(): boolean {
    return this.elapsed >= this.patience
  }

  /** For `--verbose`. */
  waitsFor(what: string): void {
    if (what === this.awaited || this.elapsed < WORTH_TELLING_MS) return
    this.awaited = what
    this.hooks?.noteWait(this.session.scrubber.text(what))
  }

  /** For Playwright, to which 0 means for ever. */
  get remaining(): number {
    return Math.max(GRACE_MS, this.patience - this.elapsed)
  }

  /** A busy machine is slow to answer too. So a page has a time of its own for each answer, whatever is left of the op's. */
  private get answerLimit(): number {
    return Math.max(this.patience, DEFAULT_TIMEOUT_MS)
  }

  /** Between two looks. They come quickly at first, since most waits are short. */
  async pause(ms: number = Math.min(100, 5 + this.elapsed / 20)): Promise<void> {
    if (this.hold) await this.hold.until
    return sleep(ms, undefined, { signal: this.signal })
  }

  /** Throws where the op was interrupted, so that no action follows Ctrl-C. */
  checkAlive(): void {
    this.signal.throwIfAborted()
  }

  warn(code: BrowserCode, message: string, hint?: string): void {
    this.warnings.push(failure(code, message, hint).toJSON())
  }

  /** Playwright's keyboard, mouse and storage state have no timeout, and wait for ever for a script that does not end. */
  async bounded<A>(asked: Promise<A>, allowance = 0): Promise<A> {
    const limit = this.answerLimit + allowance
    const result = await within(limit, asked)
    if (result === TIMED_OUT) throw unresponsive(this.session.url, limit)
    return result
  }

  /** Calls the page's runtime. Gives undefined where the document is going away or has yet to come. */
  async ask<M extends Method>(
    frame: Frame,
    method: M,
    ...args: Parameters<Runtime[M]>
  ): Promise<Answer<M> | undefined> {
    const limit = HEAVY_WORK.has(method) ? Math.max(this.answerLimit, HEAVY_WORK_MS) : this.answerLimit
    const asked = callPage(frame, method, args)
    try {
      for (const deadline = Date.now() + limit; Date.now() < deadline; ) {
        const answer = await within(Math.min(this.remaining, deadline - Date.now()), asked)
        if (answer !== TIMED_OUT) return answer
        // A page that is being left does not answer either. The wait for its successor will say so.
        if (this.session.traffic.navigations.length > 0) return undefined
      }
      throw unresponsive(frame.url(), limit)
    } catch (error) {
      if (Diagnostic.is(error)) throw error
      this.session.check()

      const invalid = /'(.*)' is not a valid (selector|XPath expression)/.exec(summaryOf(error).replace(/^.*?': /, ""))
      if (invalid) throw failure("target_invalid", `${invalid[1]} is not a valid ${invalid[2]}.`)
      if (isTransient(error)) return undefined
      throw error
    }
  }

  get outcome(): Outcome {
    const { url, mode, ledger, entered } = this.session
    const { warnings, abstained, proof, element, hasActed } = this
    const outcome = { url, warnings, abstained: abstained?.length ? abstained : undefined }
    if (!mode.seesAll) return outcome
    const hasWritten = (hasActed && ledger.latestWrites.length > 0) || undefined
    const numbers = hasActed ? [ledger.action] : []
    return { ...outcome, observed: { numbers, proof, element, hasWritten, values: entered.textsOfRound } }
  }
}
