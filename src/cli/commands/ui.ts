import * as Effect from "effect/Effect"
import { keepDesk } from "../../app/desk/Open.js"
import type { Job } from "../../app/desk/Views.js"
import { api } from "../../ui/api/Api.js"
import { serve } from "../../ui/Server.js"
import { define, show, succeeded } from "../Command.js"
import { anyNumberOf, argument, LIVE, PORT, TRACE } from "../Options.js"
import { PACE, paceOf } from "../Pace.js"
import { followRider, showTime } from "../Riding.js"
import { worldOf } from "../Running.js"
import { finishSignal } from "../Signals.js"
import { say, showDiagnostic } from "../Terminal.js"

/** What to do about a failure is on the page. But a recording may fail as the page goes, and says where the work is. */
const sayEnd = ({ kind, task, status, runId, batchId, ref, diagnostic }: Job): void => {
  const which = [showTime(), kind, task, batchId ?? runId ?? ref].filter(Boolean).join("  ")
  if (status === "stopped") say(`– ${which}  stopped`)
  else
    say(
      diagnostic
        ? showDiagnostic("✗", kind === "record" ? diagnostic : { ...diagnostic, hint: undefined }, which)
        : `✓ ${which}`,
    )
}

export const ui = define({
  name: "ui",
  argument: anyNumberOf(
    argument("FLOW", "The file of a Flow, to offer beside the Recordings and to keep its schedule"),
  ),
  summary: "Stay up as a Rider, with a page from which to record, run and watch",
  options: { port: PORT, ...PACE, ...LIVE, trace: TRACE },
  example: "browserflow ui",
  run: (given, flows) =>
    Effect.gen(function* () {
      const open = Effect.gen(function* () {
        const url = yield* serve({ port: given.port, desk: api, token: process.env.BROWSERFLOW_UI_TOKEN || undefined })
        const signal = yield* finishSignal
        signal.addEventListener("abort", () => say("Finishing the scheduled Runs. Another signal interrupts them."))
        const note = "Open that address in a browser. Watches are kept for as long as this runs, until Ctrl-C."
        show({ document: succeeded({ url }), text: url, note }, given.json)
        return signal
      })
      yield* keepDesk({ ...followRider(), flows, pace: paceOf(given), world: worldOf(given), open, onJobEnd: sayEnd })
      return { document: succeeded({}), wasShown: true }
    }),
})
