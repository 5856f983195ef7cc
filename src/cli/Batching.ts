import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import {
  createBatch,
  holdBatch,
  type OpenBatch,
  type RowReport,
  runBatch,
  type Settings,
  stopped,
} from "../app/batch/Batches.js"
import { holdOut, openOut } from "../app/rows/Out.js"
import type { LiveWorld } from "../app/World.js"
import type { Work } from "../core/domain/Diagnostic.js"
import { attempt } from "../core/domain/Diagnostic.js"
import type { JsonObject } from "../core/domain/Json.js"
import { plural } from "../core/domain/Text.js"
import type { Compiled } from "../core/flow/Compile.js"
import { BatchProgress } from "./BatchProgress.js"
import type { Result } from "./Command.js"
import type { Context } from "./Context.js"
import { nameRows } from "./RowList.js"
import { noteInterrupt } from "./Running.js"
import { type Finding, howToSettle, settleRows } from "./Settling.js"
import { unfinished } from "./Signals.js"
import { print, say, setStatusLine } from "./Terminal.js"

/* What `run --rows` and `resume` have in common. */

const howToCorrect = (rows: ReadonlyArray<number>, wouldRepeat: boolean): string => {
  const [it, that] = rows.length === 1 ? ["it", "that row"] : ["them", "those rows"]
  return `The site rejected ${nameRows(rows)}. Correct ${it}, and run ${
    wouldRepeat ? `only ${that} again: a commit without a once key is done anew by each batch` : "the file again"
  }.`
}

const howToGoOn = (
  batch: OpenBatch,
  { failures: { inDoubt, rejected, others }, wouldRepeat }: BatchProgress,
): string => {
  const resume = `browserflow resume ${batch.batchId}${rejected.length > 0 ? "  (it also sends the rejected rows again)" : ""}`
  const settling = [
    `${plural(inDoubt.length, "row")} had begun a commit. Look at the site, and settle each:`,
    ...howToSettle(batch, inDoubt),
    `Then finish it:   ${resume}`,
  ]
  return [
    ...(rejected.length > 0 ? [howToCorrect(rejected, wouldRepeat)] : []),
    ...(inDoubt.length > 0
      ? settling
      : others.length > 0
        ? [`Try ${rejected.length > 0 ? "the rest" : "those"} again:  ${resume}`]
        : []),
    "See them:         browserflow inspect",
  ].join("\n")
}

const holdOutOf = ({ workspace }: Context, { out: file }: Settings): Work<void, Scope.Scope> =>
  file === undefined ? Effect.void : holdOut({ path: resolve(workspace, file), file })

/** The rows' results go to the batch's file or, with none, to standard output. The caller holds the batch and that file. */
const finish = (context: Context, world: LiveWorld, batch: OpenBatch, isJson: boolean): Work<Result> =>
  Effect.gen(function* () {
    const { batchId, jobs, concurrency, interval, out: file } = batch
    const toolbox = yield* context.toolbox
    const results: Array<RowReport> = []
    const progress = yield* Effect.acquireRelease(
      Effect.sync(() => new BatchProgress(jobs.length)),
      () => Effect.sync(() => setStatusLine("")),
    )
    const out =
      file === undefined
        ? undefined
        : yield* Effect.acquireRelease(
            attempt(() => openOut({ path: resolve(context.workspace, file), file })),
            ({ close }) => Effect.ignore(attempt(close)),
          )
    yield* runBatch(batch, {
      ...toolbox,
      store: context.store,
      world,
      concurrency,
      interval,
      onEnd: progress.onEnd,
      inOrder: (line) => (out ? out.append(line) : isJson ? void results.push(line) : print(JSON.stringify(line))),
    }).pipe((work) => noteInterrupt(context, { batchId }, work))
    if (out) yield* attempt(out.close)

    const { succeeded, failed, summary } = progress
    const fields = {
      batchId,
      rows: jobs.length,
      succeeded,
      failed,
      ...(out ? { out: file } : { results }),
      warnings: [],
    }
    const note = `Batch ${batchId}: ${summary}${out ? ` The results are in ${file}.` : ""}`
    if (failed === 0) return { document: { status: "succeeded", ...fields }, note } satisfies Result
    const diagnostic = {
      code: "batch.failed",
      message: `${failed} of ${plural(jobs.length, "row")} failed.`,
      hint: howToGoOn(batch, progress),
    }
    return { document: { status: "failed", diagnostic, ...fields }, note } satisfies Result
  }).pipe(
    Effect.scoped,
    Effect.mapError((fault) => stopped(fault, batch)),
  )

/** Said before any row, so that it is known however the process ends. */
const announce = ({ batchId, jobs }: OpenBatch): void => {
  Object.assign(unfinished, { batchId })
  say(`Batch ${batchId} has ${plural(jobs.length, "row")}.`)
}

export const startBatch = (
  context: Context,
  world: LiveWorld,
  compiled: Compiled,
  inputs: ReadonlyArray<JsonObject>,
  settings: Settings,
  isJson: boolean,
): Work<Result> =>
  Effect.gen(function* () {
    // A batch that is refused its file must not be stored, or `resume last` would start it.
    yield* holdOutOf(context, settings)
    const batch = yield* createBatch(context.store, compiled, inputs, { ...settings, proxy: world.proxy })
    announce(batch)
    yield* Effect.mapError(holdBatch(context.store, batch.batchId), (fault) => stopped(fault, batch))
    return yield* finish(context, world, batch, isJson)
  }).pipe(Effect.scoped)

export const finishBatch = (
  context: Context,
  world: LiveWorld,
  batch: OpenBatch,
  finding: Finding | undefined,
  isJson: boolean,
): Work<Result> =>
  Effect.gen(function* () {
    const { store } = context
    announce(batch)
    const { current, set } = yield* holdBatch(store, batch.batchId)
    yield* holdOutOf(context, batch)
    if (finding) yield* settleRows(batch, finding, { store, world })
    if (current && world.proxy && !current.proxy) yield* set({ ...current, proxy: world.proxy })
    return yield* finish(context, world, batch, isJson)
  }).pipe(Effect.scoped)
