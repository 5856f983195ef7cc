import { createInterface } from "node:readline"
import * as Effect from "effect/Effect"
import { logInByHand } from "../../app/Login.js"
import { plural } from "../../core/domain/Text.js"
import { define, succeeded } from "../Command.js"
import { argument, file, LIVE, OUTBOUND, text, USER_AGENT } from "../Options.js"
import { worldOf } from "../Running.js"
import { finishSignal } from "../Signals.js"
import { say, warn } from "../Terminal.js"

export const login = define({
  name: "login",
  argument: argument("NAME", "What record --login is to call it"),
  summary: "Log in by hand in a window (SSO, a captcha) or take a file of cookies, and keep that login",
  options: {
    url: text("url", "URL", "The login page, or a page that leads to it"),
    from: file("from", "Take it from a Playwright storageState or a cookies.txt, with no window"),
    userAgent: USER_AGENT,
    secret: LIVE.secret,
    ...OUTBOUND,
  },
  example: "browserflow login portal --url https://portal.example/login",
  run: (given, name) =>
    Effect.gen(function* () {
      const enter = new AbortController()
      const { cookies, warnings } = yield* logInByHand({
        name,
        url: given.url,
        from: given.from,
        userAgent: given.userAgent,
        world: worldOf(given),
        finish: Effect.map(finishSignal, (signal) => AbortSignal.any([signal, enter.signal])),
        onOpen: () => {
          const { isTTY } = process.stdin
          if (isTTY) createInterface({ input: process.stdin, terminal: false }).once("line", () => enter.abort())
          say(`Log in in the window. Then close it, or press ${isTTY ? "Enter or " : ""}Ctrl-C here.`)
        },
      })
      warnings.forEach(warn)
      return {
        document: succeeded({ login: name, warnings }),
        text: `✓ The login "${name}" is kept, encrypted, with ${plural(cookies, "cookie")}.\nUse it: browserflow record NAME --login ${name} …`,
      }
    }),
})
