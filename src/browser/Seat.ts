import { setTimeout as sleep } from "node:timers/promises"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { BrowserContext, Cookie } from "playwright-core"
import { type Action, DEFAULT_PAGE_SETTINGS, type Read, type Timed } from "../core/capability/Browser.js"
import { hasCode } from "../core/domain/Codes.js"
import { Diagnostic } from "../core/domain/Diagnostic.js"
import { duration } from "../core/domain/Text.js"
import { commitHook, promised, TIMED_OUT, within } from "../host/Promises.js"
import type { Scrubber } from "../host/secrets/Scrubber.js"
import { waitAtMost, waitNoter } from "../host/Waiting.js"
import { Call, type Hooks } from "./Call.js"
import { failure, ignoreGone, summaryOf } from "./Failures.js"
import { handOver, takeOver } from "./handover/Handover.js"
import { Traces } from "./handover/Traces.js"
import type { Launcher } from "./launch/Launcher.js"
import type { Pass } from "./logins/Account.js"
import { checkLogin } from "./logins/LoginPage.js"
import { type LoginState, restore } from "./logins/LoginState.js"
import { type Configuration, Session } from "./Session.js"
import { Camera } from "./snapshot/Camera.js"

const OPEN_TIMEOUT_MS = 60_000
const CLOSE_LIMIT = "5 seconds"
const LAST_WORDS_MS = 200

/** What one attempt at a step has of the browser. Its context is opened on first use. */
export class Seat {
  configuration: Configuration = { page: DEFAULT_PAGE_SETTINGS }
  pass: Pass | undefined
  /** The login that this step has made, if it is a login's. */
  madeLogin: LoginState | undefined
  /** Authoring has reached into the context, and may have left anything there. */
  wasReached = false
  readonly camera: Camera
  private context: Promise<BrowserContext> | undefined
  private session: Promise<Session> | undefined
  private traces: Traces | undefined
  /** A page does one thing at a time. */
  private readonly inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)

  constructor(
    private readonly launcher: Launcher,
    private readonly scrubber: Scrubber,
    trace: boolean,
  ) {
    this.camera = new Camera(trace)
  }

  get isOpen(): boolean {
    return this.context !== undefined
  }

  private async contextWith(state: LoginState | undefined): Promise<BrowserContext> {
    this.traces = state && (await takeOver(state, this.configuration))
    return this.traces?.page.context() ?? this.launcher.newContext(this.configuration.page, state?.storage)
  }

  private async open(): Promise<Session> {
    const state = this.pass?.state
    this.context = this.contextWith(state)
    const context = await this.context
    const lost = (reason: string): never => {
      throw failure("browser_lost", `the browser opened no page: ${reason}.`)
    }
    const opening = Session.open(context, this.scrubber, this.configuration, this.launcher.route).then(
      async (session) => {
        if (state || this.configuration.known?.makesLogin) this.traces ??= await Traces.of(session.page)
        this.traces?.begin()
        session.gate.isSecondHand = (url) => this.traces?.cache.isSecondHand(url) === true
        if (state) await restore(session, state)
        return session
      },
    )
    const session = await within(OPEN_TIMEOUT_MS, opening).catch((error: unknown) => lost(summaryOf(error)))
    return session === TIMED_OUT ? lost(`it has not answered for ${duration(OPEN_TIMEOUT_MS)}`) : session
  }

  run<A>(request: Timed, body: (call: Call) => Promise<A>): Effect.Effect<A, Diagnostic> {
    const perform = async (signal: AbortSignal, hooks: Hooks): Promise<A> => {
      this.session ??= this.open()
      const session = await this.session
      const call = new Call(session, request, signal, this.pass, hooks)
      session.tabs.forgetNews()
      session.guards.turnTo(request.round)
      session.entered.turnTo(request.round, request.known?.inputs)
      session.dialogs.answerWith(undefined)
      session.writes.open(call)
      try {
        return await body(call)
      } catch (error) {
        // A browser that ends takes its pages along a moment before it is known to have ended.
        if (!session.tabs.active && !signal.aborted) await sleep(LAST_WORDS_MS)
        // A crash, an unexpected dialog or a login that is over is the cause of whatever else went wrong.
        session.check()
        if (!Diagnostic.is(error)) throw failure("action_failed", `${summaryOf(error)}.`)
        if (hasCode(error, "tool.browser.download_failed", "tool.browser.http_status", "tool.browser.not_confirmed"))
          await checkLogin(call, error)
        throw error
      } finally {
        await session.writes.drain()
        session.writes.close()
      }
    }
    return Effect.flatMap(Effect.all({ beforeCommit: commitHook, noteWait: waitNoter }), (hooks) =>
      promised((signal) => perform(signal, hooks)),
    ).pipe(this.inTurn)
  }

  /** As `run`, for a call that is journaled, and so may have a snapshot. */
  watch<A>(request: Action | Read, body: (call: Call) => Promise<A>): Effect.Effect<A, Diagnostic> {
    return this.camera.watch(request, (enlist) => this.run(request, (call) => body(enlist(call))))
  }

  close(exit: Exit.Exit<unknown, unknown>): Effect.Effect<void> {
    let cookies: ReadonlyArray<Cookie> | undefined
    const close = async (): Promise<void> => {
      const hasServed = this.pass?.giveBack()
      // A context that never opened, or whose browser has died, has failed its step already.
      const context = await this.context?.catch(ignoreGone)
      if (hasServed && this.pass?.renew) cookies = await context?.cookies().catch(ignoreGone)
      const state = hasServed ? this.pass?.state : this.madeLogin
      const session = Exit.isSuccess(exit) && !this.wasReached && (await this.session?.catch(ignoreGone))
      if (state && session && this.traces && (await handOver({ session, traces: this.traces, state }))) return
      await context?.close().catch(ignoreGone)
    }
    return this.camera.finish(exit).pipe(
      Effect.andThen(waitAtMost(CLOSE_LIMIT, close)),
      Effect.andThen(() => (cookies && this.pass?.renew?.(cookies)) ?? Effect.void),
    )
  }
}
