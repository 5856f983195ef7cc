import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Work } from "../../domain/Diagnostic.js"
import { attempt } from "../../domain/Diagnostic.js"
import { quote } from "../../domain/Text.js"
import { type Assumption, resume as resumeRun } from "../../engine/Resume.js"
import { History } from "../../journal/History.js"
import { isRunId } from "../../journal/RunId.js"
import { showPath } from "../../live/Files.js"
import { stateFolder } from "../../live/workspace/Workspace.js"
import { findBatch, hasWorkLeft, type OpenBatch } from "../../rider/Batches.js"
import { usage } from "../Arguments.js"
import { type COMMON_FLAGS, define, type Flags, type Result, type Values } from "../Command.js"
import { Context } from "../Context.js"
import { checkOutPath } from "../OutPath.js"
import { PACE_FLAGS, parsePace } from "../Pace.js"
import { noteInterrupt, RUN_FLAGS, resolveSecrets, resultOfRun, worldFor } from "../Running.js"
import { progress } from "../Terminal.js"

const FLAGS = {
  assume: { value: "done|not-done", help: "Settle a step in doubt, once you have looked at the site" },
  out: { value: "FILE", help: "For a batch: write its results there, and not where it did before" },
  ...PACE_FLAGS,
  ...RUN_FLAGS,
} as const satisfies Flags

type Given = Values<typeof FLAGS & typeof COMMON_FLAGS>
const startOf = (context: Context, name: string): Work<History["start"]> =>
  Effect.map(context.readRun(name), ({ entries }) => new History(entries).start)

const batchNamed = (context: Context, name: string): Work<OpenBatch | undefined> =>
  Effect.gen(function* () {
    const batchId = name === "last" ? (yield* startOf(context, name))?.batch : name.toUpperCase()
    return batchId && isRunId(batchId) ? yield* findBatch(context.store, batchId, yield* context.toolbox) : undefined
  })

const resumeBatch = (context: Context, batch: OpenBatch, flags: Given, assume: Assumption | undefined): Work<Result> =>
  Effect.gen(function* () {
    const [{ finishBatch, settleRow }, { checkOutFormat, holdsOther }] = yield* Effect.promise(() =>
      Promise.all([import("../Batching.js"), import("../../rider/rows/Out.js")]),
    )
    const pace = yield* attempt(() => parsePace(flags))
    yield* attempt(() => checkOutPath(flags.out, context.workspace))
    const out = flags.out === undefined ? batch.out : showPath(context.workspace, resolve(flags.out))
    if (out !== undefined) yield* attempt(() => checkOutFormat(out))
    // A batch in a shared store may have begun in another workspace.
    const mayBeStrange = flags.out === undefined && context.store.location !== stateFolder(context.workspace)
    if (out !== undefined && mayBeStrange && holdsOther(resolve(context.workspace, out), batch.jobs[0]?.runId ?? ""))
      return yield* usage(`${out} here is not the file that this batch began.`, "Name the one to write with --out.")
    const world = yield* worldFor(context, flags)
    if (assume || (yield* hasWorkLeft(context.store, batch))) yield* resolveSecrets(world, batch.compiled, flags)
    if (assume) yield* settleRow(context, world, batch, assume)
    return yield* finishBatch(context, world, { ...batch, ...pace, out }, flags.json)
  }).pipe(Effect.scoped)

const resumeOne = (context: Context, name: string, flags: Given, assume: Assumption | undefined): Work<Result> =>
  Effect.gen(function* () {
    const forBatch = (["out", "concurrency", "rate"] as const).find((flag) => flags[flag] !== undefined)
    if (forBatch) return yield* usage(`--${forBatch} goes with a batch, and ${quote(name)} is none.`)
    // A Run is resumed where it is kept. A copy of its Journal may be out of date, and knows nothing of its once keys.
    const runId = yield* context.findRun((context.isFile(name) && (yield* startOf(context, name))?.runId) || name)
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
    const { batch, row } = (yield* startOf(context, runId)) ?? {}
    return batch
      ? {
          ...result,
          note: `${result.note}\nThat was row ${row}. Finish its batch and its file: browserflow resume ${batch}`,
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
      const context = yield* Context.open(flags)
      const batch = yield* batchNamed(context, name)
      return yield* batch ? resumeBatch(context, batch, flags, assume) : resumeOne(context, name, flags, assume)
    }),
})
