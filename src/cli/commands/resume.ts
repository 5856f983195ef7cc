import * as Effect from "effect/Effect"
import { quote } from "../../domain/Text.js"
import { resume as resumeRun } from "../../engine/Resume.js"
import { History } from "../../journal/History.js"
import { usage } from "../Arguments.js"
import { define } from "../Command.js"
import { Context } from "../Context.js"
import { noteInterrupt, RUN_FLAGS, resolveSecrets, resultOf, worldFor } from "../Running.js"
import { progress } from "../Terminal.js"

export const resume = define({
  name: "resume",
  argument: "RUN",
  summary: "Finish an interrupted or failed Run, without repeating a finished step",
  flags: {
    assume: { value: "done|not-done", help: "Settle a step in doubt, once you have looked at the site" },
    ...RUN_FLAGS,
  },
  example: "browserflow resume last --assume not-done",
  run: (flags, name) =>
    Effect.gen(function* () {
      const { assume } = flags
      if (assume !== undefined && assume !== "done" && assume !== "not-done")
        return yield* usage(`--assume takes done or not-done, not ${quote(assume)}.`)
      const context = yield* Context.open(flags)
      // A Run is resumed where it is kept. A copy of its Journal may be out of date, and knows nothing of its once keys.
      const runId = yield* context.findRun(
        context.isFile(name) ? (new History((yield* context.readRun(name)).entries).start?.runId ?? name) : name,
      )
      const world = yield* worldFor(context, flags)
      const resumed = resumeRun(runId, {
        ...(yield* context.toolbox),
        store: context.store,
        world,
        assume,
        observe: progress(),
        prepare: (compiled) => resolveSecrets(world, compiled, flags),
      })
      return resultOf(yield* noteInterrupt(runId, resumed), "Run")
    }).pipe(Effect.scoped),
})
