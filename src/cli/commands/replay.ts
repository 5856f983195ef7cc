import * as Effect from "effect/Effect"
import { attempt } from "../../core/domain/Diagnostic.js"
import { checkProxy } from "../../core/engine/Execution.js"
import { pastFlow, replay as replayJournal } from "../../core/engine/Replay.js"
import { History } from "../../core/journal/History.js"
import { define } from "../Command.js"
import { Context } from "../Context.js"
import { RUN_FLAGS, resultOfReplay, runLive } from "../Running.js"
import { progress } from "../Terminal.js"

export const replay = define({
  name: "replay",
  argument: "RUN",
  summary: "Execute a Run again from its Journal alone: no browser, network or secret",
  flags: {
    flow: { value: "FILE", help: "Try an edited Flow on the same reads" },
    rerun: { help: "Go live with the same Flow and inputs, as a new Run" },
    ...RUN_FLAGS,
  },
  example: "browserflow replay last",
  run: (flags, name) =>
    Effect.gen(function* () {
      const context = yield* Context.open(flags)
      const journal = yield* context.readRun(name)
      const toolbox = yield* context.toolbox
      const edited = flags.flow === undefined ? undefined : yield* context.readFlow(flags.flow)
      if (!flags.rerun)
        return resultOfReplay(yield* replayJournal(journal, { ...toolbox, edited, observe: progress() }))
      const history = new History(journal.entries)
      const { compiled, input } = yield* attempt(() => pastFlow(history, journal.location, toolbox, edited))
      yield* checkProxy("that Run", history.usedProxy, flags.proxy !== undefined)
      return yield* runLive(context, compiled, input, flags)
    }),
})
