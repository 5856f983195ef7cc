import * as Effect from "effect/Effect"
import { ride } from "../../app/rider/Rider.js"
import * as World from "../../app/World.js"
import { plural } from "../../core/domain/Text.js"
import { define, succeeded } from "../Command.js"
import { anyNumberOf, argument, LIVE, TRACE } from "../Options.js"
import { PACE, paceOf } from "../Pace.js"
import { followRider } from "../Riding.js"
import { worldOf } from "../Running.js"
import { finishSignal } from "../Signals.js"
import { say } from "../Terminal.js"

export const rider = define({
  name: "rider",
  argument: anyNumberOf(argument("FLOW", "The file of a Flow that has a schedule")),
  summary: "Stay up: run Flows and watches on their schedules, and the Runs that are queued",
  options: { ...PACE, ...LIVE, trace: TRACE },
  example: "browserflow rider daily-price-watch.yaml",
  run: (given, flows) =>
    ride({
      ...paceOf(given),
      flows,
      ...followRider(),
      finish: Effect.tap(finishSignal, (signal) => {
        signal.addEventListener("abort", () => say("Finishing the Runs under way. Another signal interrupts them."))
        say("The Rider is ready. Ctrl-C stops it.")
      }),
    }).pipe(
      Effect.provide(World.layer(worldOf(given))),
      Effect.map((counts) => ({
        document: succeeded(counts),
        note: `The Rider has stopped: ${plural(counts.succeeded, "Run")} succeeded, and ${counts.failed} failed.`,
      })),
    ),
})
