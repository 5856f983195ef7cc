import * as Effect from "effect/Effect"
import type { BrowserContext, BrowserContextOptions } from "playwright-core"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { duration } from "../../core/domain/Text.js"
import { waitAtMost } from "../../host/Waiting.js"
import { failure, summaryOf } from "../Failures.js"
import { labelOf, type Manner, type Started, startBrowser, unavailable } from "./Start.js"

const CONTEXT_TIMEOUT_MS = 15_000
const CLOSE_LIMIT = "5 seconds"
/** How long a browser that has failed is left alone: at first, and at most. */
const FIRST_REST_MS = 1000
const LONGEST_REST_MS = 30_000

interface Setting extends Manner {
  readonly noteWait: (what: string) => void
  readonly onDrop: (cause: Diagnostic) => void
}

/** One browser of the pool. It is started on first use, and again after it has died. */
export class Member {
  /** Its contexts, open or being opened. */
  load = 0
  lastUsed = 0
  /** Set from a failure until it has started again. */
  outage: { readonly restMs: number; readonly until: number } | undefined
  private started: Promise<Started> | undefined

  constructor(
    private readonly given: string | undefined,
    private readonly setting: Setting,
  ) {}

  start(): Promise<Started> {
    if (this.started) return this.started
    this.setting.noteWait(`a browser: ${labelOf(this.given)}`)
    const started = startBrowser(this.given, this.setting).then((running) => {
      this.outage = undefined
      running.browser.on("disconnected", () => this.drop(started, unavailable(`${running.label} has gone.`)))
      return running
    })
    started.catch((error: unknown) => this.drop(started, this.diagnose(error)))
    this.started = started
    return started
  }

  private diagnose(error: unknown): Diagnostic {
    return Diagnostic.is(error) ? error : unavailable(`${labelOf(this.given)} gave no context: ${summaryOf(error)}.`)
  }

  private drop(started: Promise<Started>, cause: Diagnostic): void {
    if (this.started !== started) return
    if (!this.outage) this.setting.onDrop(cause)
    const restMs = Math.min(LONGEST_REST_MS, 2 * (this.outage?.restMs ?? FIRST_REST_MS / 2))
    this.outage = { restMs, until: Date.now() + restMs }
    void this.leave()
  }

  newContext(options: BrowserContextOptions): Work<BrowserContext> {
    return Effect.gen(this, function* () {
      this.load++
      this.lastUsed = performance.now()
      const started = this.start()
      const { browser, label, sandboxed } = yield* Effect.tryPromise({
        try: () => started,
        catch: (error) => this.diagnose(error),
      })
      const silent = (): Diagnostic => {
        const cause = unavailable(`${label} has not answered for ${duration(CONTEXT_TIMEOUT_MS)}.`)
        this.drop(started, cause)
        return cause
      }
      // A browser that someone else started has not been told the relay's key. It meets no certificate but that one.
      const ignoreHTTPSErrors = this.setting.pin !== undefined && sandboxed === undefined
      const context = yield* Effect.tryPromise({
        try: () => browser.newContext({ ...options, ignoreHTTPSErrors }),
        catch: (error) =>
          browser.isConnected() ? this.diagnose(error) : failure("browser_lost", `${labelOf(this.given)} has gone.`),
      }).pipe(Effect.timeoutFail({ duration: CONTEXT_TIMEOUT_MS, onTimeout: silent }))
      return context.once("close", () => this.load--)
    }).pipe(Effect.tapError(() => Effect.sync(() => this.load--)))
  }

  /** A browser that someone else started is only left. One that never started, or has died, has nothing to close. */
  private async leave(): Promise<void> {
    const { started } = this
    this.started = undefined
    await started?.then(({ browser }) => browser.close()).catch(() => undefined)
  }

  readonly close: Effect.Effect<void> = Effect.suspend(() => {
    const left = this.leave()
    // One that is only being tried again is not waited for.
    return this.outage ? Effect.void : waitAtMost(CLOSE_LIMIT, () => left)
  })
}

/** A browser that has failed is tried again in the background, and gets a step only where no other is left. */
export const choose = (members: ReadonlyArray<Member>): Member => {
  for (const member of members) if (member.outage && member.outage.until <= Date.now()) void member.start()
  const order = (a: Member, b: Member): number =>
    Number(a.outage !== undefined) - Number(b.outage !== undefined) || a.load - b.load || a.lastUsed - b.lastUsed
  return members.reduce((best, member) => (order(member, best) < 0 ? member : best))
}

/** From the first member that gives one. `failures` are those of the members that were tried before. */
export const contextOnAny = (
  members: ReadonlyArray<Member>,
  options: BrowserContextOptions,
  failures: ReadonlyArray<Diagnostic> = [],
): Work<BrowserContext> => {
  if (members.length === 0) {
    // A step starts again after a browser is lost, and so does the browser.
    const lost = failures.find(({ code }) => code === "tool.browser.browser_lost")
    return lost ?? unavailable(failures.map(({ message }) => message).join("\n"), failures[0]?.hint)
  }
  const chosen = choose(members)
  const others = members.filter((member) => member !== chosen)
  return Effect.catchAll(chosen.newContext(options), (fault) => contextOnAny(others, options, [...failures, fault]))
}
