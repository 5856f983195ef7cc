import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { Name } from "../../packages-std/browser/authoring.js"
import { canShowWindow } from "../browser/launch/Launcher.js"
import { attendLogin } from "../browser/logins/ByHand.js"
import { isEmpty } from "../browser/logins/LoginState.js"
import { Logins } from "../browser/logins/Logins.js"
import { LOGIN_KEY } from "../browser/logins/Safe.js"
import { isWebAddress } from "../core/domain/Address.js"
import { decode } from "../core/domain/Decode.js"
import { attempt, Diagnostic, type DiagnosticData, usage, type Work, withHint } from "../core/domain/Diagnostic.js"
import { variableFor } from "../core/domain/Secret.js"
import { fromValue } from "../core/domain/Source.js"
import { quote } from "../core/domain/Text.js"
import { Vault } from "../host/secrets/Vault.js"
import type { Home } from "./Home.js"
import * as World from "./World.js"

export interface LoginRequest {
  readonly name: string
  readonly url: string
  readonly world: World.Options
  /** Gives the signal by which the person says that they are logged in. Closing the window says so too. */
  readonly finish: Effect.Effect<AbortSignal, never, Scope.Scope>
  readonly onOpen: () => void
}

export interface KeptLogin {
  readonly cookies: number
  readonly warnings: ReadonlyArray<DiagnosticData>
}

const UNWATCHED: DiagnosticData = {
  code: "login.unwatched",
  message: "the address was the same before and after, so Runs cannot tell when this login has expired.",
  hint: "Give its tasks a failIf op.",
}

const attend = ({ name, url, finish, onOpen }: LoginRequest): Work<KeptLogin, World.World | Vault | Logins> =>
  Effect.gen(function* () {
    const vault = yield* Vault
    const hint = `A login is kept encrypted with it. Set ${variableFor(LOGIN_KEY)} to a long random text, here and for every Run.`
    yield* Effect.mapError(vault.resolve(LOGIN_KEY), (missing) => withHint(missing, hint))
    const { browser } = (yield* World.World).servicesFor()
    const signal = yield* finish
    yield* browser.act({ op: "navigate", url, timeout: 30_000, allowStatus: [401, 403] })
    onOpen()
    // What `reach` gives back is scrubbed, and this must stay whole.
    let attended: Awaited<ReturnType<typeof attendLogin>> | undefined
    yield* browser.reach({}, async (call) => {
      attended = await attendLogin(call, signal)
    })
    if (!attended || isEmpty(attended.state) || (attended.seemsUndone && attended.state.page.hasPassword)) {
      const message = "you do not seem to have logged in, so nothing was kept."
      return yield* new Diagnostic({ code: "login.failed", message, hint: "Finish once the site has let you in." })
    }
    const { state, seemsUndone } = attended
    yield* (yield* Logins).keepHandMade(name, vault, state)
    return { cookies: state.storage.cookies.length, warnings: seemsUndone ? [UNWATCHED] : [] }
  }).pipe(Effect.scoped)

/** Opens a window in which a person logs in, and keeps that login. */
export const logInByHand = (request: LoginRequest): Work<KeptLogin, Home> =>
  Effect.gen(function* () {
    const { name, url, world } = request
    if (!isWebAddress(url)) return yield* usage("login needs --url, with an http or https address.")
    yield* attempt(() => decode(Name, fromValue(name), { code: "usage.invalid", name: `the name ${quote(name)}` }))
    if (!canShowWindow(world)) {
      const hint = "Name a browser elsewhere with --browser ENDPOINT, or record the login from a list of ops."
      return yield* usage("login opens a browser window, and there is no display.", hint)
    }
    return yield* Effect.provide(attend(request), World.layer({ ...world, headed: true }))
  })
