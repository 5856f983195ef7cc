import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { batchNamed } from "../../app/batch/Batches.js"
import { resumeBatch } from "../../app/batch/Batching.js"
import type { Range } from "../../app/batch/RowList.js"
import { resumeRun } from "../../app/run/Run.js"
import * as World from "../../app/World.js"
import { usage } from "../../core/domain/Diagnostic.js"
import { quote } from "../../core/domain/Text.js"
import { followBatch } from "../BatchProgress.js"
import { define } from "../Command.js"
import { argument, choice, file, firstGiven, LIVE, repeated, SPREAD, TRACE } from "../Options.js"
import { PACE, paceOf } from "../Pace.js"
import { followRun, resultOfRun, worldOf } from "../Running.js"

const readRange = (text: string): Range => {
  const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(text.trim()) ?? []
  if (Number(from) <= Number(to)) return [Number(from), Number(to)]
  throw usage(`--row takes numbers and ranges, such as 3,7,9-12, not ${quote(text)}.`)
}

const ROW = Options.map(
  repeated("row", "N,N", "For a batch: the rows that --assume is about, such as 3,7,9-12"),
  (lists) => lists.flatMap((list) => list.split(",")).map(readRange),
)

export const resume = define({
  name: "resume",
  argument: argument("RUN", "A batch's id; a Run's id, a unique prefix of it or its Journal; or last"),
  summary: "Finish an interrupted or failed Run or batch, without repeating a finished step",
  options: {
    assume: choice("assume", ["done", "not-done"], "Settle a step in doubt, once you have looked at the site"),
    row: ROW,
    out: file("out", "Write the results there, and not where they went before"),
    spread: SPREAD,
    ...PACE,
    ...LIVE,
    trace: TRACE,
  },
  example: "browserflow resume last --assume not-done",
  run: (given, name) =>
    Effect.gen(function* () {
      const { assume, row, out, spread, concurrency, rate, secret: secrets } = given
      if (!assume && row.length > 0) return yield* usage("--row goes with --assume.")
      const batch = yield* batchNamed(name)
      const request = { secrets, assume, out, spread, rows: row, pace: paceOf(given) }
      if (batch) return yield* followBatch((listener) => resumeBatch(batch, request, listener), given.json)
      const forBatch = firstGiven({ concurrency, rate, row })
      if (forBatch) return yield* usage(`--${forBatch} goes with a batch, and ${quote(name)} is none.`)
      return resultOfRun(yield* resumeRun(name, request, followRun()))
    }).pipe(Effect.provide(World.layer(worldOf(given)))),
})
