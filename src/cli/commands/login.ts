import { createInterface } from "node:readline"
import * as Effect from "effect/Effect"
import { Name } from "../../../packages-std/browser/authoring.js"
import { canShowWindow } from "../../browser/launch/Launcher.js"
import { attendLogin } from "../../browser/logins/ByHand.js"
import { isEmpty } from "../../browser/logins/LoginState.js"
import { LOGIN_KEY } from "../../browser/logins/Safe.js"
import { isWebAddress } from "../../core/domain/Address.js"
import { decode } from "../../core/domain/Decode.js"
import { attempt, Diagnostic, usage, withHint } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { fromValue } from "../../core/domain/Source.js"
import { plural, quote } from "../../core/domain/Text.js"
import { define, succeeded } from "../Command.js"
import { Context } from "../Context.js"
import { LIVE_FLAGS, worldFor } from "../Running.js"
import { finishSignal } from "../Signals.js"
import { say, showDiagnostic } from "../Terminal.js"

const { headed: _, ...FLAGS } = LIVE_FLAGS

const enterKey = (): AbortSignal => {
  const pressed = new AbortController()
  if (process.stdin.isTTY)
    createInterface({ input: process.stdin, terminal: false }).once("line", () => pressed.abort())
  return pressed.signal
}

export const login = define({
  name: "login",
  argument: "NAME",
  summary: "Log in by hand in a window (SSO, a captcha), and keep that login",
  flags: { url: { value: "URL", help: "The login page, or a page that leads to it" }, ...FLAGS },
  example: "browserflow login portal --url https://portal.example/login",
  run: (flags, name) =>
    Effect.gen(function* () {
      const { url } = flags
      if (url === undefined || !isWebAddress(url))
        return yield* usage("login needs --url, with an http or https address.")
      yield* attempt(() => decode(Name, fromValue(name), { code: "usage.invalid", name: `the name ${quote(name)}` }))
      if (!canShowWindow(flags)) {
        const hint = "Name a browser elsewhere with --browser ENDPOINT, or record the login from a list of ops."
        return yield* usage("login opens a browser window, and there is no display.", hint)
      }
      const { vault, logins, servicesFor } = yield* worldFor(yield* Context.open(flags), { ...flags, headed: true })
      yield* Effect.mapError(vault.resolve(LOGIN_KEY), (missing) => {
        const hint = `A login is kept encrypted with it. Set ${variableFor(LOGIN_KEY)} to a long random text, here and for every Run.`
        return withHint(missing, hint)
      })
      const { browser } = servicesFor()
      const finish = yield* finishSignal
      yield* browser.act({ op: "navigate", url, timeout: 30_000, allowStatus: [401, 403] })
      say(`Log in in the window. Then close it, or press ${process.stdin.isTTY ? "Enter or " : ""}Ctrl-C here.`)
      // What `reach` gives back is scrubbed, and this must stay whole.
      let attended: Awaited<ReturnType<typeof attendLogin>> | undefined
      yield* browser.reach({}, async (op) => {
        attended = await attendLogin(op, AbortSignal.any([finish, enterKey()]))
      })
      if (!attended || isEmpty(attended.state) || (attended.seemsUndone && attended.state.page.hasPassword)) {
        const message = "you do not seem to have logged in, so nothing was kept."
        return yield* new Diagnostic({ code: "login.failed", message, hint: "Finish once the site has let you in." })
      }
      const { state, seemsUndone } = attended
      yield* logins.keepHandMade(name, vault, state)
      const message = "the address was the same before and after, so Runs cannot tell when this login has expired."
      const warnings = seemsUndone ? [{ code: "login.unwatched", message, hint: "Give its tasks a failIf op." }] : []
      for (const warning of warnings) say(showDiagnostic("!", warning))
      return {
        document: succeeded({ login: name, warnings }),
        text: `✓ The login "${name}" is kept, encrypted, with ${plural(state.storage.cookies.length, "cookie")}.\nUse it: browserflow record NAME --login ${name} …`,
      }
    }).pipe(Effect.scoped),
})
