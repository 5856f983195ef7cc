import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { Name, Page } from "../../packages-std/browser/authoring.js"
import type { Call } from "../browser/Call.js"
import { canShowWindow } from "../browser/launch/Launcher.js"
import { type Attended, adoptLogin, attendLogin } from "../browser/logins/ByHand.js"
import { readExported } from "../browser/logins/Exported.js"
import { isEmpty } from "../browser/logins/LoginState.js"
import { Logins } from "../browser/logins/Logins.js"
import { LOGIN_KEY } from "../browser/logins/Safe.js"
import { DEFAULT_PAGE_SETTINGS } from "../core/capability/Browser.js"
import { isWebAddress } from "../core/domain/Address.js"
import { decode } from "../core/domain/Decode.js"
import { attempt, Diagnostic, type DiagnosticData, usage, type Work, withHint } from "../core/domain/Diagnostic.js"
import { variableFor } from "../core/domain/Secret.js"
import { fromValue } from "../core/domain/Source.js"
import { quote } from "../core/domain/Text.js"
import { MIB, readBytes } from "../host/Files.js"
import { Vault } from "../host/secrets/Vault.js"
import type { Home } from "./Home.js"
import { pathOf } from "./Paths.js"
import * as World from "./World.js"

export interface LoginRequest {
  readonly name: string
  readonly url: string | undefined
  /** A file that holds the login, in place of a person at a window. */
  readonly from?: string | undefined
  readonly userAgent?: string | undefined
  readonly world: World.Options
  /** Gives the signal by which the person says that they are logged in. Closing the window says so too. */
  readonly finish: Effect.Effect<AbortSignal, never, Scope.Scope>
  readonly onOpen: () => void
}

export interface KeptLogin {
  readonly cookies: number
  readonly warnings: ReadonlyArray<DiagnosticData>
}

const MAX_FILE_BYTES = 16 * MIB

const unwatched = ({ url, from }: LoginRequest): DiagnosticData => ({
  code: "login.unwatched",
  message: `${from === undefined ? "the address was the same before and after" : "its login page is not known"}, so Runs cannot tell when this login has expired.`,
  hint: `Give its tasks a failIf op${from === undefined ? "" : `, or give ${url ? "another " : ""}--url: a page that leads to the login page`}.`,
})

/** Opens `url`, and keeps the login that `take` gives from there. */
const keep = (
  request: LoginRequest,
  take: (call: Call) => Promise<Attended>,
): Work<KeptLogin, World.World | Vault | Logins> =>
  Effect.gen(function* () {
    const { name, url, userAgent } = request
    const vault = yield* Vault
    const hint = `A login is kept encrypted with it. Set ${variableFor(LOGIN_KEY)} to a long random text, here and for every Run.`
    yield* Effect.mapError(vault.resolve(LOGIN_KEY), (missing) => withHint(missing, hint))
    const { browser } = (yield* World.World).servicesFor()
    const settings = fromValue({ ...DEFAULT_PAGE_SETTINGS, userAgent })
    const page = yield* attempt(() => decode(Page, settings, { code: "usage.invalid", name: "the page" }))
    yield* browser.act({ op: "configure", page })
    if (url !== undefined) yield* browser.act({ op: "navigate", url, timeout: 30_000, allowStatus: [401, 403] })
    // What `reach` gives back is scrubbed, and this must stay whole.
    let attended: Attended | undefined
    yield* browser.reach({}, async (call) => {
      attended = await take(call)
    })
    if (!attended || isEmpty(attended.state) || (attended.seemsUndone && attended.state.page.hasPassword)) {
      const message = "you do not seem to have logged in, so nothing was kept."
      return yield* new Diagnostic({ code: "login.failed", message, hint: "Finish once the site has let you in." })
    }
    const { state, seemsUndone } = attended
    yield* (yield* Logins).keepHandMade(name, vault, state)
    return { cookies: state.storage.cookies.length, warnings: seemsUndone ? [unwatched(request)] : [] }
  })

const fromFile = (request: LoginRequest, file: string): Work<KeptLogin, Home> =>
  Effect.gen(function* () {
    const path = yield* pathOf(file)
    const storage = yield* attempt(() => readExported(readBytes({ path, file, maxBytes: MAX_FILE_BYTES }), file))
    const keeping = keep(request, (call) => adoptLogin(call, storage, file, request.url))
    return yield* Effect.provide(keeping, World.layer(request.world))
  })

const inWindow = (request: LoginRequest): Work<KeptLogin, Home> =>
  Effect.gen(function* () {
    if (!canShowWindow(request.world)) {
      const hint =
        "Take it from a file with --from FILE, name a browser elsewhere with --browser ENDPOINT, or record the login from a list of ops."
      return yield* usage("login opens a browser window, and there is no display.", hint)
    }
    const keeping = Effect.flatMap(request.finish, (signal) =>
      keep(request, (call) => {
        request.onOpen()
        return attendLogin(call, signal)
      }),
    )
    return yield* Effect.provide(Effect.scoped(keeping), World.layer({ ...request.world, headed: true }))
  })

/** Keeps a login that a person makes in a window, or has made in another browser. */
export const logInByHand = (request: LoginRequest): Work<KeptLogin, Home> =>
  Effect.gen(function* () {
    const { name, url, from } = request
    if (url === undefined ? from === undefined : !isWebAddress(url))
      return yield* usage("login needs --url, with an http or https address, or --from FILE.")
    yield* attempt(() => decode(Name, fromValue(name), { code: "usage.invalid", name: `the name ${quote(name)}` }))
    return yield* from === undefined ? inWindow(request) : fromFile(request, from)
  })
