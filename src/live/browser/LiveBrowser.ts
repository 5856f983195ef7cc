import { setTimeout as sleep } from "node:timers/promises"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import type { BrowserContext } from "playwright-core"
import {
  type Action,
  type BrowserService,
  DEFAULT_PAGE_SETTINGS,
  type Read,
  type Timed,
} from "../../capability/Browser.js"
import { CurrentStep } from "../../capability/Step.js"
import { Diagnostic } from "../../domain/Diagnostic.js"
import { commitHook, promised, within } from "../Promises.js"
import type { Vault } from "../secrets/Vault.js"
import { act } from "./Actions.js"
import { Deed, type Folders } from "./Deed.js"
import { failure, summaryOf } from "./Failures.js"
import type { Launcher } from "./Launcher.js"
import { Op } from "./Op.js"
import { describe, read } from "./Reads.js"
import { type Configuration, Session } from "./Session.js"
import { Camera } from "./snapshot/Camera.js"

const CLOSE_TIMEOUT_MS = 5000
const LAST_WORDS_MS = 200

/** What one attempt at a step has of the browser. */
interface Seat {
  configuration: Configuration
  context?: Promise<BrowserContext>
  session?: Promise<Session>
  /** A page does one thing at a time. */
  readonly inTurn: Effect.Semaphore
  readonly camera: Camera
}

export interface Options {
  readonly launcher: Launcher
  readonly vault: Vault
  readonly folders: Folders
  /** Holds the context of a program that uses the Browser outside any Tool. */
  readonly scope: Scope.Scope
  /** Keep a snapshot of the page at every op, and not only at a failure. */
  readonly trace?: boolean | undefined
}

export interface LiveBrowser extends BrowserService {
  /** Reaches past the service, into the current step's context, as capture, repair and logins must. Nothing is journaled. */
  readonly reach: <A>(timed: Timed, body: (op: Op) => Promise<A>) => Effect.Effect<A, Diagnostic>
}

export const liveBrowser = ({ launcher, vault, folders, scope: outer, trace = false }: Options): LiveBrowser => {
  const seats = new WeakMap<Scope.Scope, Seat>()

  const currentSeat: Effect.Effect<Seat> = Effect.flatMap(CurrentStep, ({ scope = outer }) => {
    const known = seats.get(scope)
    if (known) return Effect.succeed(known)
    const seat: Seat = {
      configuration: { page: DEFAULT_PAGE_SETTINGS },
      inTurn: Effect.unsafeMakeSemaphore(1),
      camera: new Camera(trace),
    }
    const close = async (): Promise<unknown> =>
      within(
        CLOSE_TIMEOUT_MS,
        Promise.resolve(seat.context?.then((context) => context.close())).catch(() => undefined),
      )
    seats.set(scope, seat)
    return Effect.as(
      Scope.addFinalizerExit(scope, (exit) => Effect.andThen(seat.camera.finish(exit), Effect.promise(close))),
      seat,
    )
  })

  const sessionOf = (seat: Seat): Promise<Session> => {
    seat.context ??= launcher.newContext(seat.configuration.page)
    seat.session ??= seat.context.then((context) => Session.open(context, vault.scrubber, seat.configuration))
    return seat.session
  }

  const inSession = <A>({ timeout }: Timed, body: (op: Op) => Promise<A>): Effect.Effect<A, Diagnostic> =>
    Effect.flatMap(currentSeat, (seat) =>
      promised(async (signal) => {
        const session = await sessionOf(seat)
        session.beginOp()
        try {
          return await body(new Op(session, timeout, signal))
        } catch (error) {
          // A browser that ends takes its pages along a moment before it is known to have ended.
          if (!session.hasPage && !signal.aborted) await sleep(LAST_WORDS_MS)
          // A crash or an unexpected dialog is the cause of whatever else went wrong.
          session.check()
          throw Diagnostic.is(error) ? error : failure("action_failed", `${summaryOf(error)}.`)
        }
      }).pipe(seat.inTurn.withPermits(1)),
    )

  const onCamera = <A>(request: Action | Read, body: (op: Op) => Promise<A>): Effect.Effect<A, Diagnostic> =>
    Effect.flatMap(currentSeat, ({ camera }) =>
      camera.watch(request, (enlist) => inSession(request, (op) => body(enlist(op)))),
    )

  return {
    act: (action) =>
      Effect.gen(function* () {
        if (action.op === "configure") {
          const seat = yield* currentSeat
          if (seat.context)
            return yield* failure("action_failed", "configure must come before the first use of the browser.")
          seat.configuration = action
          return { url: "about:blank", warnings: [] }
        }
        const reveal = yield* vault.open(action)
        const commit = yield* commitHook
        return yield* onCamera(action, (op) => act(new Deed(op, action, reveal, commit, folders), action))
      }).pipe(vault.guard),
    reach: (timed, body) => vault.guard(inSession(timed, body)),
    read: (request) => vault.guard(onCamera(request, (op) => read(op, request))),
    describe: (description) => vault.guard(inSession(description, (op) => describe(op, description))),
  }
}
