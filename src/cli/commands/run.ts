import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { attempt, type Diagnostic, type DiagnosticData, usage } from "../../core/domain/Diagnostic.js"
import { type JsonObject, mapValues, own } from "../../core/domain/Json.js"
import { plural, quote } from "../../core/domain/Text.js"
import { enqueue } from "../../core/engine/Queue.js"
import type { Compiled } from "../../core/flow/Compile.js"
import type { Schedule } from "../../core/flow/FlowSpec.js"
import { parseInput, resolveInputs } from "../../core/flow/Inputs.js"
import { nextRunId } from "../../core/journal/RunId.js"
import { showPath } from "../../host/Files.js"
import { promised } from "../../host/Promises.js"
import { parsePairs } from "../Arguments.js"
import { type COMMON_FLAGS, define, type Flags, type Result, succeeded, type Values } from "../Command.js"
import { Context } from "../Context.js"
import { checkOutPath } from "../OutPath.js"
import { PACE_FLAGS, parsePace } from "../Pace.js"
import { openRunnable, type Runnable } from "../Runnable.js"
import { parseSecrets, RUN_FLAGS, resolveSecrets, runLive, worldFor } from "../Running.js"
import { say, showDiagnostic } from "../Terminal.js"

const FLAGS = {
  input: { value: "NAME=VALUE", repeats: true, help: "An input; a list or an object is written as JSON" },
  rows: { value: "FILE", help: "A batch: one Run for each row of a CSV, TSV, xlsx or JSON Lines file" },
  encoding: { value: "NAME", help: "That file's encoding, such as windows-1252 or Shift_JIS" },
  column: { value: "INPUT=HEADER", repeats: true, help: "Read this input from that column" },
  sheet: { value: "NAME", help: "The sheet of a workbook, where several could be meant" },
  "hidden-rows": { value: "run|skip", help: "What to do with a workbook's filtered and hidden rows" },
  out: { value: "FILE", help: "Write the rows' results to a .csv or .jsonl file" },
  ...PACE_FLAGS,
  queue: { help: "Only store the Runs, for a Rider to do" },
  ...RUN_FLAGS,
} as const satisfies Flags

type Given = Values<typeof FLAGS & typeof COMMON_FLAGS>
type Texts = Readonly<Record<string, string>>

const parseInputs = (pairs: ReadonlyArray<string>): Texts =>
  mapValues(parsePairs("--input", pairs), (value, name) => {
    if (value === undefined) throw usage(`--input ${name} needs a value: --input ${name}=VALUE.`)
    return value
  })

const parseReading = (flags: Given): Pick<Schedule, "encoding" | "sheet" | "hiddenRows" | "column"> => {
  const { encoding, sheet, "hidden-rows": hiddenRows } = flags
  if (hiddenRows !== undefined && hiddenRows !== "run" && hiddenRows !== "skip")
    throw usage(`--hidden-rows takes run or skip, not ${quote(hiddenRows)}.`)
  const column = mapValues(parsePairs("--column", flags.column), (header, name) => {
    if (!header?.trim()) throw usage(`--column ${name} needs a header: --column ${name}=HEADER.`)
    return header.trim()
  })
  return { encoding, sheet, hiddenRows, column }
}

const typed = ({ spec }: Compiled, given: Texts): JsonObject =>
  mapValues(given, (text, name) => {
    const declared = own(spec.inputs, name)
    return declared ? parseInput(name, declared, text) : text
  })

/** A flag that would do nothing is refused, or a limit such as --rate would seem to hold. */
const checkFlags = (flags: Given): void => {
  const firstOf = (...names: ReadonlyArray<keyof Given>): string | undefined =>
    names.find((name) => [flags[name]].flat().some((value) => value !== undefined && value !== false))
  const forRows =
    flags.rows === undefined && firstOf("encoding", "column", "sheet", "hidden-rows", "out", "concurrency", "rate")
  if (forRows) throw usage(`--${forRows} goes with --rows.`)
  const forRider = flags.queue && firstOf("concurrency", "rate", "headed", "trace", "proxy")
  if (forRider)
    throw usage(`--${forRider} does not go with --queue.`, "Give it to browserflow rider, which does the work.")
  if (flags.queue && flags.out !== undefined)
    throw usage("--out does not go with --queue.", "Once the rows are done: browserflow resume BATCH --out FILE")
}

const queued = (count: number, fields: object, flags: Given, warnings: ReadonlyArray<DiagnosticData> = []): Result => ({
  document: succeeded({ ...fields, queued: count, warnings }),
  note: `Queued ${plural(count, "Run")} for "browserflow rider"${flags.secret.length > 0 ? ", which reads its own secrets" : ""}.`,
})

const runOne = (context: Context, target: Runnable, given: Texts, flags: Given): Effect.Effect<Result, Diagnostic> =>
  Effect.gen(function* () {
    const compiled = yield* attempt(() => target.compile(given))
    const input = yield* attempt(() => resolveInputs(compiled.spec, typed(compiled, given)))
    if (!flags.queue) return yield* runLive(context, compiled, input, flags)
    const runId = yield* nextRunId(context.store)
    yield* enqueue({ runId, compiled, input }, context.store)
    return { ...queued(1, { runId, runIds: [runId] }, flags), text: runId }
  })

const runRows = (
  context: Context,
  target: Runnable,
  given: Texts,
  flags: Given,
  file: string,
): Effect.Effect<Result, Diagnostic> =>
  Effect.gen(function* () {
    const [{ inputsOf, readTable }, { createBatch, enqueueBatch }, { checkOutFormat }, { startBatch }] =
      yield* Effect.promise(() =>
        Promise.all([
          import("../../app/rows/Rows.js"),
          import("../../app/batch/Batches.js"),
          import("../../app/rows/Out.js"),
          import("../Batching.js"),
        ]),
      )
    const path = context.pathOf(file)
    const pace = yield* attempt(() => parsePace(flags))
    const out = flags.out === undefined ? undefined : showPath(context.workspace, resolve(flags.out))
    yield* attempt(() => checkOutPath(flags.out, context.workspace, path))
    if (out !== undefined) yield* attempt(() => checkOutFormat(out))
    const table = yield* promised(() => readTable({ ...parseReading(flags), path, file, names: target.inputNames }))
    const compiled = yield* attempt(() => target.compile({ ...table.sample, ...given }))
    const inputs = yield* attempt(() => inputsOf(table, compiled, typed(compiled, given)))
    const { warnings } = table
    for (const warning of warnings) say(showDiagnostic("!", warning))

    if (flags.queue) {
      const batch = yield* createBatch(context.store, compiled, inputs)
      const { batchId, jobs } = batch
      yield* enqueueBatch(context.store, batch)
      return {
        ...queued(jobs.length, { batchId, runIds: jobs.map(({ runId }) => runId) }, flags, warnings),
        text: batchId,
      }
    }
    const world = yield* worldFor(context, flags)
    yield* resolveSecrets(world, compiled, flags)
    const result = yield* startBatch(context, world, compiled, inputs, { ...pace, out }, flags.json)
    return { ...result, document: { ...result.document, ...{ warnings } } }
  }).pipe(Effect.scoped)

export const run = define({
  name: "run",
  argument: "TARGET",
  summary: "Run a Flow (YAML, JSON or TypeScript), a FlowSpec, or one Tool by its ref",
  flags: FLAGS,
  example: "browserflow run browser:search-price --input query=keyboard",
  run: (flags, name) =>
    Effect.gen(function* () {
      const context = yield* Context.open(flags)
      yield* attempt(() => checkFlags(flags))
      const given = yield* attempt(() => parseInputs(flags.input))
      const target = yield* openRunnable(context, name, yield* attempt(() => Object.keys(parseSecrets(flags))))
      return yield* flags.rows === undefined
        ? runOne(context, target, given, flags)
        : runRows(context, target, given, flags, flags.rows)
    }),
})
