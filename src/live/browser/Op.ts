import { setTimeout as sleep } from "node:timers/promises"
import type { Frame } from "playwright-core"
import { DEFAULT_TIMEOUT_MS, type Outcome } from "../../capability/Browser.js"
import { Diagnostic, type DiagnosticData } from "../../domain/Diagnostic.js"
import type { Target } from "../../domain/Target.js"
import { duration } from "../../domain/Text.js"
import type { Pass } from "../logins/Logins.js"
import { TIMED_OUT, within } from "../Promises.js"
import { failure, isTransient, summaryOf } from "./Failures.js"
import { type Answer, callPage, type Method } from "./PageScript.js"
import type { Mishap } from "./page/Protocol.js"
import type { Runtime } from "./page/Runtime.js"
import type { Session } from "./Session.js"

/** What a page gets to answer in, however little of the op's time is left. */
const GRACE_MS = 1000
/** Reading a long list, or trying every clue on a large page, is our own work and no sign of a hanging page. */
const HEAVY_WORK_MS = 60_000

const unresponsive = (url: string, ms: number): Diagnostic =>
  failure("page_unresponsive", `${url} has not answered for ${duration(ms)}: one of its scripts does not end.`)

/** One call of the Browser service: its clock, and what it has to report. */
export class Op {
  readonly warnings: Array<DiagnosticData> = []
  abstained: ReadonlyArray<number> | undefined
  /** Pages that the op has asked the browser to open. */
  pagesRequested = 0
  /** What had gone wrong in the page at the last look. */
  mishaps: ReadonlyArray<Mishap> = []
  readonly dismissed = new Set<Target>()
  readonly timeout: number
  /** A timeout of 0 is about the element alone. The page still gets its time. */
  readonly patience: number
  private startedAt = Date.now()

  constructor(
    readonly session: Session,
    timeout: number | undefined,
    readonly signal: AbortSignal,
    /** The login that the context started with. */
    readonly pass?: Pass,
  ) {
    this.timeout = timeout ?? DEFAULT_TIMEOUT_MS
    this.patience = this.timeout || DEFAULT_TIMEOUT_MS
  }

  /** What an action sets going gets the whole timeout, however long its element took to show. */
  restart(): void {
    this.startedAt = Date.now()
  }

  get elapsed(): number {
    return Date.now() - this.startedAt
  }

  get isOver(): boolean {
    return this.elapsed >= this.timeout
  }

  /** For Playwright, to which 0 means for ever. */
  get remaining(): number {
    return Math.max(GRACE_MS, this.patience - this.elapsed)
  }

  /** Between two looks. They come quickly at first, since most waits are short. */
  pause(ms: number = Math.min(100, 5 + this.elapsed / 20)): Promise<void> {
    return sleep(ms, undefined, { signal: this.signal })
  }

  /** Throws where the op was interrupted, so that no action follows Ctrl-C. */
  checkAlive(): void {
    this.signal.throwIfAborted()
  }

  warn(code: string, message: string, hint?: string): void {
    this.warnings.push(failure(code, message, hint).toJSON())
  }

  /** Playwright's keyboard, mouse and storage state have no timeout, and wait for ever for a script that does not end. */
  async bounded<A>(call: Promise<A>, allowance = 0): Promise<A> {
    const limit = this.remaining + allowance
    const result = await within(limit, call)
    if (result === TIMED_OUT) throw unresponsive(this.session.url, limit)
    return result
  }

  /** Calls the page's runtime. Gives undefined where the document is going away or has yet to come. */
  async ask<M extends Method>(
    frame: Frame,
    method: M,
    ...args: Parameters<Runtime[M]>
  ): Promise<Answer<M> | undefined> {
    const limit =
      method === "readRows" || method === "describe" ? Math.max(this.remaining, HEAVY_WORK_MS) : this.remaining
    try {
      const answer = await within(limit, callPage(frame, method, args))
      if (answer !== TIMED_OUT) return answer
      // A page that is being left does not answer either. The wait for its successor will say so.
      if (this.session.traffic.inFlight.some(({ request }) => request.isNavigationRequest())) return undefined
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
    const { url, observer, awaited, background, failing } = this.session
    const learned = observer && {
      awaited: [...awaited],
      background: [...background],
      failing: [...failing],
      commits: observer.commits,
    }
    return { url, warnings: this.warnings, abstained: this.abstained?.length ? this.abstained : undefined, learned }
  }
}
