import * as Effect from "effect/Effect"
import { planRerun, replayRun } from "../../app/run/Again.js"
import { define } from "../Command.js"
import { file, LIVE, RUN_ARGUMENT, TRACE, toggle } from "../Options.js"
import { followRun, followSteps, outputOf, resultOfRun, worldOf } from "../Running.js"

export const replay = define({
  name: "replay",
  argument: RUN_ARGUMENT,
  summary: "Execute a Run again from its Journal alone: no browser, network or secret",
  options: {
    flow: file("flow", "Try an edited Flow on the same reads"),
    rerun: toggle("rerun", "Go live with the same Flow and inputs, as a new Run"),
    ...LIVE,
    trace: TRACE,
  },
  example: "browserflow replay last",
  run: (given, name) =>
    Effect.gen(function* () {
      const past = { name, flow: given.flow }
      if (!given.rerun) {
        const report = yield* replayRun(past, followSteps())
        return { ...outputOf(report), note: `Replay of ${report.runId} ${report.status}.` }
      }
      const plan = yield* planRerun(past, given.proxy !== undefined)
      // A replay has no use for all this.
      const [{ startRun }, World] = yield* Effect.promise(() =>
        Promise.all([import("../../app/run/Run.js"), import("../../app/World.js")]),
      )
      return resultOfRun(yield* Effect.provide(startRun(plan, given.secret, followRun()), World.layer(worldOf(given))))
    }),
})
