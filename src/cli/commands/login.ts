import { createInterface } from "node:readline"
import * as Effect from "effect/Effect"
import { logInByHand } from "../../app/Login.js"
import { plural } from "../../core/domain/Text.js"
import { define, succeeded } from "../Command.js"
import { argument, LIVE, text } from "../Options.js"
import { worldOf } from "../Running.js"
import { finishSignal } from "../Signals.js"
import { say, warn } from "../Terminal.js"

export const login = define({
  name: "login",
  argument: argument("NAME", "What record --login is to call it"),
  summary: "Log in by hand in a window (SSO, a captcha), and keep that login",
  options: {
    url: text("url", "URL", "The login page, or a page that leads to it"),
    secret: LIVE.secret,
    proxy: LIVE.proxy,
  },
  example: "browserflow login portal --url https://portal.example/login",
  run: (given, name) =>
    Effect.gen(function* () {
      const enter = new AbortController()
      const { cookies, warnings } = yield* logInByHand({
        name,
        url: given.url ?? "",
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
