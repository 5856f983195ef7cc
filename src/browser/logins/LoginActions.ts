import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import type { ActionOf, ActionOutcome, LoginAction } from "../../core/capability/Browser.js"
import { Secrets } from "../../core/capability/Secrets.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Vault } from "../../host/secrets/Vault.js"
import { prepare } from "../actions/Guards.js"
import type { Call } from "../Call.js"
import { failure } from "../Failures.js"
import type { Seat } from "../Seat.js"
import { isLoginPage, routeOf, shows } from "./LoginPage.js"
import { isEmpty, type LoginState, stateOf, tokensIn } from "./LoginState.js"
import type { Logins } from "./Logins.js"

/** How long a login page that has settled may still take to move on. */
const LEAVING_MS = 4000

const NOTHING: ActionOutcome = { url: "about:blank", warnings: [] }

export interface Setting {
  readonly logins: Logins
  readonly vault: Vault
  readonly seat: Seat
  /** The step's. */
  readonly scope: Scope.Scope
}

const takeLogin = async (call: Call, { login, lastField }: ActionOf<"keepLogin">): Promise<LoginState> => {
  const failed = (reason: string): Diagnostic =>
    new Diagnostic({
      code: "login.failed",
      message: `the login "${login.name}" did not work: ${reason}.`,
      hint: "Check its credentials. A failIf op in it would pass on the site's own words.",
    })
  for (; ; await call.pause()) {
    await prepare(call)
    const stillAsks = (await isLoginPage(call, login, {})) || (lastField && (await shows(call, lastField)))
    if (!stillAsks) break
    if (call.elapsed > LEAVING_MS) throw failed(`${routeOf(call.session.url)} still asks for it`)
  }
  const state = await call.bounded(stateOf(call.session, {}), LEAVING_MS)
  if (isEmpty(state)) throw failed("the site has set no cookie, and stored nothing")
  return state
}

export const actOnLogin = (
  action: LoginAction,
  { logins, vault, seat, scope }: Setting,
): Effect.Effect<ActionOutcome, Diagnostic> =>
  Effect.gen(function* () {
    const { login } = action
    const scrub = (state: LoginState): void => {
      for (const token of tokensIn(state)) vault.scrubber.addToken("login", token)
    }
    // Whoever has a login is as good as holding its password.
    if (Option.isNone(yield* Effect.serviceOption(Secrets))) {
      const message = `the login "${login.name}" is only for a Tool that declares the secrets capability.`
      return yield* new Diagnostic({ code: "secret.denied", message })
    }
    if (action.op === "refuseLogin") return yield* Effect.as(logins.refuse(action, vault), NOTHING)
    if (action.op === "keepLogin") {
      const state = yield* seat.watch(action, (call) => takeLogin(call, action))
      scrub(state)
      seat.madeLogin = state
      return yield* Effect.as(logins.keep(login, vault, state), NOTHING)
    }
    if (seat.isOpen) return yield* failure("action_failed", "useLogin must come before the first use of the browser.")
    seat.pass = yield* logins.use(login, vault, scope)
    seat.camera.isPrivate = true
    if (seat.pass) scrub(seat.pass.state)
    return { ...NOTHING, isLoggedIn: seat.pass !== undefined }
  })
