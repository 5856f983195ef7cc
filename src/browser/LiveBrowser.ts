import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import type { BrowserService, Timed } from "../core/capability/Browser.js"
import { CurrentStep } from "../core/capability/Step.js"
import type { Diagnostic } from "../core/domain/Diagnostic.js"
import type { Finder } from "../core/domain/Locator.js"
import type { Snapshot } from "../core/domain/Snapshot.js"
import { toPromise } from "../host/Promises.js"
import type { Vault } from "../host/secrets/Vault.js"
import { act, concludeOps } from "./actions/Actions.js"
import { Actor, type Folders } from "./actions/Actor.js"
import { describe, readValue } from "./actions/Reads.js"
import { readRows } from "./actions/Rows.js"
import type { Call } from "./Call.js"
import { failure } from "./Failures.js"
import type { Launcher } from "./launch/Launcher.js"
import { actOnLogin } from "./logins/LoginActions.js"
import type { Logins } from "./logins/Logins.js"
import type { CodeRequest } from "./logins/Totp.js"
import { Seat } from "./Seat.js"

export interface Options {
  readonly launcher: Launcher
  readonly logins: Logins
  readonly vault: Vault
  readonly folders: Folders
  /** Holds the context of a program that uses the Browser outside any Tool. */
  readonly scope: Scope.Scope
  /** Keep a snapshot of the page at every op, and not only at a failure. */
  readonly trace?: boolean | undefined
}

export interface LiveBrowser extends BrowserService {
  /** Reaches past the service, into the current step's context, as capture and repair must. Nothing is journaled. */
  readonly reach: <A>(timed: Timed, body: (call: Call) => Promise<A>) => Effect.Effect<A, Diagnostic>
  /** For repair. `root` finds any element of the candidates' document. */
  readonly showCandidates: (root: Finder, ids: ReadonlyArray<number>) => Effect.Effect<Snapshot | undefined, Diagnostic>
}

export const liveBrowser = (options: Options): LiveBrowser => {
  const { launcher, logins, vault, folders, trace = false } = options
  const seats = new WeakMap<Scope.Scope, Seat>()

  /** Whatever comes back from the current step's seat is scrubbed. */
  const seated = <A>(
    body: (seat: Seat, scope: Scope.Scope) => Effect.Effect<A, Diagnostic>,
  ): Effect.Effect<A, Diagnostic> =>
    Effect.flatMap(CurrentStep, ({ scope = options.scope }) => {
      const known = seats.get(scope)
      if (known) return body(known, scope)
      const seat = new Seat(launcher, vault.scrubber, trace)
      seats.set(scope, seat)
      return Effect.andThen(
        Scope.addFinalizerExit(scope, (exit) => seat.close(exit)),
        body(seat, scope),
      )
    }).pipe(vault.guard)

  return {
    act: (action) =>
      seated((seat, scope) =>
        Effect.gen(function* () {
          if ("login" in action) return yield* actOnLogin(action, { logins, vault, seat, scope })
          if (action.op === "configure") {
            if (seat.isOpen)
              return yield* failure("action_failed", "configure must come before the first use of the browser.")
            seat.configuration = action
            return { url: "about:blank", warnings: [] }
          }
          if (action.op === "conclude")
            return yield* seat.run(action, async (call) => ({
              ...call.outcome,
              learned: await concludeOps(call, action),
            }))
          const reveal = yield* vault.open(action)
          return yield* seat.watch(action, (call) => {
            const codeFor = (request: CodeRequest): Promise<string> =>
              toPromise(logins.oneTimeCode(request), call.signal)
            return act(new Actor(call, action, { reveal, folders, codeFor }), action)
          })
        }),
      ),
    read: (request) =>
      seated((seat) =>
        seat.watch(request, (call) => (request.op === "rows" ? readRows(call, request) : readValue(call, request))),
      ),
    describe: (description) => seated((seat) => seat.run(description, (call) => describe(call, description))),
    reach: (timed, body) =>
      seated((seat) => {
        seat.wasReached = true
        return seat.run(timed, body)
      }),
    showCandidates: (root, ids) =>
      seated((seat) => seat.run({}, (call) => seat.camera.showCandidates(call, root, ids))),
  }
}
