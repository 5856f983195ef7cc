import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Work } from "../domain/Diagnostic.js"
import { attempt } from "../domain/Diagnostic.js"
import { plural } from "../domain/Text.js"
import { type Assumption, resume } from "../engine/Resume.js"
import type { LiveWorld } from "../live/World.js"
import { holdBatch, type OpenBatch, type RowReport, rowsInDoubt, runBatch } from "../rider/Batches.js"
import { openOut } from "../rider/rows/Out.js"
import { usage } from "./Arguments.js"
import { BatchProgress } from "./BatchProgress.js"
import type { Result } from "./Command.js"
import type { Context } from "./Context.js"
import { noteInterrupt } from "./Running.js"
import { print, say, setStatusLine } from "./Terminal.js"

/* What `run --rows` and `resume` have in common. */

const MOST_LISTED = 10

const howToSettle = ({ row, runId }: OpenBatch["jobs"][number]): string =>
  `Row ${row}: browserflow resume ${runId} --assume done|not-done`

const howToGoOn = ({ batchId }: OpenBatch, inDoubt: OpenBatch["jobs"]): string =>
  [
    ...(inDoubt.length > 0
      ? [`${plural(inDoubt.length, "row")} had begun a commit. Look at the site, and settle each:`]
      : []),
    ...inDoubt.slice(0, MOST_LISTED).map((job) => `  ${howToSettle(job)}`),
    `${inDoubt.length > 0 ? "Then finish it:  " : "Try those again: "} browserflow resume ${batchId}`,
    "See them:         browserflow inspect",
  ].join("\n")

/** One answer cannot be known to hold for several rows. */
export const settleRow = (context: Context, world: LiveWorld, batch: OpenBatch, assume: Assumption): Work<void> =>
  Effect.gen(function* () {
    const { store } = context
    const [job, ...others] = yield* rowsInDoubt(store, batch)
    if (!job) return yield* usage(`no row of the batch ${batch.batchId} is in doubt.`, "Leave out --assume.")
    if (others.length > 0) {
      const commands = [job, ...others].map(howToSettle)
      return yield* usage(
        `${commands.length} rows are in doubt, and each may have gone either way.`,
        ["Look at the site, settle each, and then resume the batch:", ...commands].join("\n"),
      )
    }
    say(`– row ${job.row}  assumed ${assume.replace("-", " ")}`)
    yield* resume(job.runId, { ...(yield* context.toolbox), store, world, assume, prepare: () => Effect.void })
  })

/** The rows' results go to the batch's file or, with none, to standard output. */
export const finishBatch = (context: Context, world: LiveWorld, batch: OpenBatch, isJson: boolean): Work<Result> =>
  Effect.gen(function* () {
    const { batchId, jobs, concurrency, interval, out: file } = batch
    const toolbox = yield* context.toolbox
    const results: Array<RowReport> = []
    const progress = yield* Effect.acquireRelease(
      Effect.sync(() => new BatchProgress(jobs.length)),
      () => Effect.sync(() => setStatusLine("")),
    )
    yield* holdBatch(context.store, batchId)
    const out =
      file === undefined
        ? undefined
        : yield* Effect.acquireRelease(
            attempt(() => openOut({ path: resolve(context.workspace, file), file })),
            ({ close }) => Effect.sync(close),
          )
    yield* runBatch(batch, {
      ...toolbox,
      store: context.store,
      world,
      concurrency,
      interval,
      observe: progress.observe,
      onEnd: progress.onEnd,
      inOrder: (line) => (out ? out.append(line) : isJson ? void results.push(line) : print(JSON.stringify(line))),
    }).pipe((work) => noteInterrupt(context, { batchId }, work))

    const { succeeded, failedRows, summary } = progress
    const failed = failedRows.size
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
      hint: howToGoOn(
        batch,
        yield* rowsInDoubt(context.store, { ...batch, jobs: jobs.filter(({ row }) => failedRows.has(row)) }),
      ),
    }
    return { document: { status: "failed", diagnostic, ...fields }, note } satisfies Result
  }).pipe(Effect.scoped)
