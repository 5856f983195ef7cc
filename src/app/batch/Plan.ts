import * as Effect from "effect/Effect"
import { attempt, type DiagnosticData, type Work } from "../../core/domain/Diagnostic.js"
import type { JsonObject } from "../../core/domain/Json.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { promised } from "../../host/Promises.js"
import type { Workspace } from "../../host/workspace/Workspace.js"
import { pathOf } from "../Paths.js"
import { outFile } from "../rows/Out.js"
import { inputsOf, readTable, type TableFile } from "../rows/Rows.js"
import { listNamed } from "../rows/Spread.js"
import { openRunnable, type RunRequest, typedInput } from "../run/Plan.js"

export interface BatchRequest extends RunRequest {
  readonly rows: Omit<TableFile, "path" | "names">
  /** The file for the rows' results. */
  readonly out?: string | undefined
  /** The list of the output that gets a line for each element. */
  readonly spread?: string | undefined
}

/** A batch whose every row has been checked, and which has not begun. */
export interface BatchPlan {
  readonly compiled: Compiled
  readonly inputs: ReadonlyArray<JsonObject>
  /** From the workspace. */
  readonly out?: string | undefined
  readonly spread?: string | undefined
  readonly warnings: ReadonlyArray<DiagnosticData>
}

export const planBatch = (request: BatchRequest): Work<BatchPlan, Workspace> =>
  Effect.gen(function* () {
    const { rows, input, spread } = request
    const runnable = yield* openRunnable(request)
    const path = yield* pathOf(rows.file)
    const out = request.out === undefined ? undefined : yield* outFile(request.out, path)
    const table = yield* promised(() => readTable({ ...rows, path, names: runnable.inputNames }))
    const compiled = yield* attempt(() => runnable.compile({ ...table.sample, ...input }))
    if (spread !== undefined) yield* attempt(() => listNamed(spread, compiled.output))
    const inputs = yield* attempt(() => inputsOf(table, compiled, typedInput(compiled, input)))
    return { compiled, inputs, out, spread, warnings: table.warnings }
  })
