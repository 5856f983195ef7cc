import { once } from "node:events"
import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { writeOut } from "../../app/Paths.js"
import { bundleOf } from "../../app/runs/Bundle.js"
import { findBatchId, findInspected } from "../../app/runs/Reading.js"
import { usage } from "../../core/domain/Diagnostic.js"
import { documentOf } from "../../ui/Document.js"
import { serve } from "../../ui/Server.js"
import { define, show, succeeded } from "../Command.js"
import { argument, file, PORT } from "../Options.js"
import { finishSignal } from "../Signals.js"

export const inspect = define({
  name: "inspect",
  argument: Args.withDefault<string, string>(
    argument("RUN", "An id, a unique prefix of one, last, the path of a Journal, or a batch's id"),
    "",
  ),
  summary: "See what Runs did, and why each locator was chosen, in a browser",
  options: {
    out: file("out", "Write RUN as one .html page that loads nothing, and serve none"),
    port: PORT,
  },
  example: "browserflow inspect last",
  run: ({ out, port, json }, name) =>
    Effect.gen(function* () {
      if (out !== undefined) {
        if (!name)
          return yield* usage(
            "--out writes one Run, and none is named.",
            `Name one: browserflow inspect last --out ${out}`,
          )
        if (port !== undefined) return yield* usage("--out starts no server, so it takes no --port.")
        // A slip of the hand must not put a page in place of a Journal or a Flow.
        if (!/\.html?$/i.test(out)) return yield* usage("--out takes a file whose name ends in .html.")
        yield* writeOut(out, documentOf({ bundle: yield* bundleOf(yield* findInspected(name)) }))
        return { document: succeeded({ path: out }), text: out, note: "Open it in a browser. It loads nothing." }
      }
      const batchId = yield* findBatchId(name)
      const run = name && !batchId ? yield* findInspected(name) : undefined
      const view = batchId ? `#/batches/${batchId}` : run ? `#/runs/${run.runId}` : ""
      const url = `${yield* serve({ file: run?.file, port })}${view}`
      const result = { document: succeeded({ url }), text: url, note: "The inspector is at that address until Ctrl-C." }
      const signal = yield* finishSignal
      show(result, json)
      yield* Effect.promise(() => once(signal, "abort"))
      return { ...result, wasShown: true }
    }),
})
