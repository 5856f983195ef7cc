import * as Effect from "effect/Effect"
import type { Home } from "../../app/Home.js"
import { planRun, type RunRequest } from "../../app/run/Plan.js"
import { queueRun, startRun } from "../../app/run/Run.js"
import * as World from "../../app/World.js"
import { type DiagnosticData, usage, type Work } from "../../core/domain/Diagnostic.js"
import { plural } from "../../core/domain/Text.js"
import { define, type Result, succeeded, type Values } from "../Command.js"
import {
  argument,
  type COMMON,
  file,
  firstGiven,
  inputs,
  LIVE,
  SPREAD,
  TABLE,
  TRACE,
  text,
  toggle,
} from "../Options.js"
import { PACE, paceOf } from "../Pace.js"
import { followRun, resultOfRun, worldOf } from "../Running.js"
import { warn } from "../Terminal.js"

const OPTIONS = {
  input: inputs("An input; a list or an object is written as JSON"),
  rows: file("rows", "A batch: one Run for each row of a CSV, TSV, xlsx or JSON Lines file"),
  ...TABLE,
  once: text("once", "INPUT", "For a Tool: skip it where it was done before with this input's value"),
  out: file("out", "Write the results to a .csv, .xlsx or .jsonl file"),
  spread: SPREAD,
  ...PACE,
  queue: toggle("queue", "Only store the Runs, for a Rider to do"),
  ...LIVE,
  trace: TRACE,
}

type Given = Values<typeof OPTIONS & typeof COMMON>

const checkOptions = (given: Given): Work<void> => {
  const { rows, queue, encoding, column, sheet, hiddenRows, out, spread, concurrency, rate, headed, trace, proxy } =
    given
  const forRows =
    rows === undefined && firstGiven({ encoding, column, sheet, "hidden-rows": hiddenRows, concurrency, rate })
  if (forRows) return usage(`--${forRows} goes with --rows.`)
  const forRider =
    queue && firstGiven({ concurrency, rate, headed, trace, proxy, ca: given.ca, "client-cert": given.clientCert })
  if (forRider)
    return usage(`--${forRider} does not go with --queue.`, "Give it to browserflow rider, which does the work.")
  const forLater = queue && firstGiven({ out, spread })
  if (forLater)
    return usage(
      `--${forLater} does not go with --queue.`,
      `Once the work is done: browserflow resume ${rows === undefined ? "RUN" : "BATCH"} --out FILE`,
    )
  return Effect.void
}

const queued = <Ids extends { readonly runIds: ReadonlyArray<string> }>(
  id: string,
  ids: Ids,
  { secret }: Given,
  warnings: ReadonlyArray<DiagnosticData> = [],
): Result => ({
  document: succeeded({ ...ids, queued: ids.runIds.length, warnings }),
  text: id,
  note: `Queued ${plural(ids.runIds.length, "Run")} for "browserflow rider"${firstGiven({ secret }) ? ", which reads its own secrets" : ""}.`,
})

const runOne = (request: RunRequest, given: Given): Work<Result, Home> =>
  Effect.flatMap(planRun(request), (plan) =>
    given.queue
      ? Effect.map(queueRun(plan), (runId) => queued(runId, { runId, runIds: [runId] }, given))
      : startRun(plan, given.secret, followRun(), given).pipe(
          Effect.map(resultOfRun),
          Effect.provide(World.layer(worldOf(given))),
        ),
  )

const runRows = (request: RunRequest, file: string, given: Given): Work<Result, Home> =>
  Effect.gen(function* () {
    const { encoding, column, sheet, hiddenRows, out, spread, secret: secrets } = given
    // A single Run has no use for all this.
    const [{ planBatch }, { queueBatch, startBatch }, { followBatch }] = yield* Effect.promise(() =>
      Promise.all([
        import("../../app/batch/Plan.js"),
        import("../../app/batch/Batching.js"),
        import("../BatchProgress.js"),
      ]),
    )
    const plan = yield* planBatch({ ...request, out, spread, rows: { file, encoding, column, sheet, hiddenRows } })
    plan.warnings.forEach(warn)
    if (given.queue) return yield* Effect.map(queueBatch(plan), (ids) => queued(ids.batchId, ids, given, plan.warnings))
    return yield* followBatch(
      (listener) => startBatch(plan, { secrets, pace: paceOf(given) }, listener),
      given.json,
      plan.warnings,
    ).pipe(Effect.provide(World.layer(worldOf(given))))
  })

export const run = define({
  name: "run",
  argument: argument("TARGET", "The file of a Flow, a Tool's ref, or a Recording's name"),
  summary: "Run a Flow (YAML, JSON or TypeScript), a FlowSpec, or one Tool by its ref",
  options: OPTIONS,
  example: "browserflow run browser:search-price --input query=keyboard",
  run: (given, target) => {
    const request = { target, input: given.input, secrets: given.secret, once: given.once }
    return Effect.andThen(
      checkOptions(given),
      given.rows === undefined ? runOne(request, given) : runRows(request, given.rows, given),
    )
  },
})
