import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { findBatch, hasWorkLeft, type OpenBatch } from "../../app/batch/Batches.js"
import type { Work } from "../../core/domain/Diagnostic.js"
import { attempt, usage } from "../../core/domain/Diagnostic.js"
import { quote } from "../../core/domain/Text.js"
import { checkProxy } from "../../core/engine/Execution.js"
import { type Assumption, resume as resumeRun } from "../../core/engine/Resume.js"
import { batchOf, lastBatch } from "../../core/journal/Batch.js"
import { History, historyOf } from "../../core/journal/History.js"
import { isRunId, stepsBetween } from "../../core/journal/RunId.js"
import { showPath } from "../../host/Files.js"
import { stateFolder } from "../../host/workspace/Workspace.js"
import { type COMMON_FLAGS, define, type Flags, type Result, type Values } from "../Command.js"
import { Context } from "../Context.js"
import { checkOutPath } from "../OutPath.js"
import { PACE_FLAGS, parsePace } from "../Pace.js"
import { parseRows } from "../RowList.js"
import { noteInterrupt, RUN_FLAGS, resolveSecrets, resultOfRun, worldFor } from "../Running.js"
import { progress } from "../Terminal.js"

const FLAGS = {
  assume: { value: "done|not-done", help: "Settle a step in doubt, once you have looked at the site" },
  row: { value: "N,N", repeats: true, help: "For a batch: the rows that --assume is about, such as 3,7,9-12" },
  out: { value: "FILE", help: "For a batch: write its results there, and not where it did before" },
  ...PACE_FLAGS,
  ...RUN_FLAGS,
} as const satisfies Flags

type Given = Values<typeof FLAGS & typeof COMMON_FLAGS>

const startOf = (context: Context, name: string): Work<History["start"]> =>
  Effect.map(context.readRun(name), ({ entries }) => new History(entries).start)

const batchNamed = (context: Context, name: string): Work<OpenBatch | undefined> =>
  Effect.gen(function* () {
    const batchId = name === "last" ? yield* lastBatch(context.store) : name.toUpperCase()
    return batchId && isRunId(batchId) ? yield* findBatch(context.store, batchId, yield* context.toolbox) : undefined
  })

const resumeBatch = (context: Context, batch: OpenBatch, flags: Given, assume: Assumption | undefined): Work<Result> =>
  Effect.gen(function* () {
    const [{ finishBatch }, { checkOutFormat, holdsOther }] = yield* Effect.promise(() =>
      Promise.all([import("../Batching.js"), import("../../app/rows/Out.js")]),
    )
    const pace = yield* attempt(() => parsePace(flags))
    const rows = flags.row.length > 0 ? yield* attempt(() => parseRows(flags.row, batch.jobs.length)) : undefined
    yield* attempt(() => checkOutPath(flags.out, context.workspace))
    const out = flags.out === undefined ? batch.out : showPath(context.workspace, resolve(flags.out))
    if (out !== undefined) yield* attempt(() => checkOutFormat(out))
    // A batch in a shared store may have begun in another workspace.
    const mayBeStrange = flags.out === undefined && context.store.location !== stateFolder(context.workspace)
    if (out !== undefined && mayBeStrange && holdsOther(resolve(context.workspace, out), batch.jobs[0]?.runId ?? ""))
      return yield* usage(`${out} here is not the file that this batch began.`, "Name the one to write with --out.")
    const world = yield* worldFor(context, flags)
    if (assume || (yield* hasWorkLeft(context.store, batch))) {
      yield* checkProxy(`the batch ${batch.batchId}`, batch.proxy, world.proxy)
      yield* resolveSecrets(world, batch.compiled, flags)
    }
    return yield* finishBatch(context, world, { ...batch, ...pace, out }, assume && { assume, rows }, flags.json)
  }).pipe(Effect.scoped)

const resumeOne = (context: Context, name: string, flags: Given, assume: Assumption | undefined): Work<Result> =>
  Effect.gen(function* () {
    const forBatch = (["out", "concurrency", "rate", "row"] as const).find((flag) => flags[flag]?.length)
    if (forBatch) return yield* usage(`--${forBatch} goes with a batch, and ${quote(name)} is none.`)
    // A Run is resumed where it is kept. A copy of its Journal may be out of date, and knows nothing of its once keys.
    const runId = yield* context.findRun((context.isFile(name) && (yield* startOf(context, name))?.runId) || name)
    const batch = yield* batchOf(context.store, runId)
    if (batch && (yield* historyOf(context.store, runId)).flows.length === 0)
      return yield* usage(
        `${runId} is a row of a batch, and has not begun.`,
        `Finish that: browserflow resume ${batch}`,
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
    const result = yield* resultOfRun(context, yield* noteInterrupt(context, { runId }, resumed))
    return batch
      ? {
          ...result,
          note: `${result.note}\nThat was row ${stepsBetween(batch, runId)}. Finish its batch and its file: browserflow resume ${batch}`,
        }
      : result
  }).pipe(Effect.scoped)

export const resume = define({
  name: "resume",
  argument: "RUN",
  summary: "Finish an interrupted or failed Run or batch, without repeating a finished step",
  flags: FLAGS,
  example: "browserflow resume last --assume not-done",
  run: (flags, name) =>
    Effect.gen(function* () {
      const { assume } = flags
      if (assume !== undefined && assume !== "done" && assume !== "not-done")
        return yield* usage(`--assume takes done or not-done, not ${quote(assume)}.`)
      if (!assume && flags.row.length > 0) return yield* usage("--row goes with --assume.")
      const context = yield* Context.open(flags)
      const batch = yield* batchNamed(context, name)
      return yield* batch ? resumeBatch(context, batch, flags, assume) : resumeOne(context, name, flags, assume)
    }),
})
