import * as Effect from "effect/Effect"
import { type Prepared, recordingOf, toTool } from "../../../packages-std/browser/authoring.js"
import { attempt, usage, type Work } from "../../core/domain/Diagnostic.js"
import { compile } from "../../core/flow/Compile.js"
import { soloFlow } from "../../core/flow/Solo.js"
import { warn } from "../../core/tool/Call.js"
import { promised } from "../../host/Promises.js"
import type { Workspace } from "../../host/workspace/Workspace.js"
import { pathOf } from "../Paths.js"
import { inputsOf, readTable, type TableFile } from "../rows/Rows.js"
import { loadToolbox } from "../Tools.js"

/** Each is really done, commits included, so a batch's whole file must not be taken for examples. */
const MAX_EXAMPLES = 20

/** The rows of a file, read as a batch of this Tool would read them. */
export const examplesIn = (
  rows: Omit<TableFile, "path" | "names">,
  { head, ops, page, given, examples }: Prepared,
): Work<ReadonlyArray<Prepared["examples"]>, Workspace> =>
  Effect.gen(function* () {
    const path = yield* pathOf(rows.file)
    const table = yield* promised(() => readTable({ ...rows, path, names: Object.keys(head.inputs) }))
    if (table.rows.length > MAX_EXAMPLES)
      return yield* usage(
        `${rows.file} has ${table.rows.length} rows, and record takes ${MAX_EXAMPLES} examples at most.`,
        "Each is really done. Keep one for each case, and give the others to run --rows.",
      )
    yield* Effect.forEach(table.warnings, warn)
    const { catalog } = yield* loadToolbox
    return yield* attempt(() => {
      const draft = recordingOf({ ...head, page, ops, requests: { awaited: [], background: [] } })
      const compiled = compile(soloFlow(toTool(draft, "1.0.0").implementation, {}, []), catalog)
      return inputsOf(table, compiled, given).map((row) => ({ ...examples, ...row }))
    })
  })
