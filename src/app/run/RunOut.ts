import { existsSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { attempt, usage, type Work } from "../../core/domain/Diagnostic.js"
import type { Json } from "../../core/domain/Json.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { Store } from "../../core/journal/Store.js"
import { promised } from "../../host/Promises.js"
import { stateFolder, Workspace } from "../../host/workspace/Workspace.js"
import { datesOf } from "../rows/Dates.js"
import { checkWritable, holdOut, outFile, writeTable } from "../rows/Out.js"
import { listNamed, nameOf, outlineWith, spread, tablesIn, whole } from "../rows/Spread.js"

/* The file of a single Run's output. */

export interface OutRequest {
  readonly out?: string | undefined
  /** The list that gets a line for each element. */
  readonly spread?: string | undefined
}

export interface Written {
  readonly out: string
  readonly lines: number
  /** The lists that were left in one cell each, since any of them could be meant. */
  readonly unspread: ReadonlyArray<string>
}

export interface RunOut extends OutRequest {
  /** From the workspace. */
  readonly out: string
  readonly write: (output: Json) => Work<Written>
}

/** Checks and holds the file before the Run begins. It stays as it is until there is an output for it. */
export const holdRunOut = (
  compiled: Compiled,
  given: OutRequest,
  stored: OutRequest = {},
): Work<RunOut, Workspace | Store | Scope.Scope> =>
  Effect.gen(function* () {
    const [{ folder }, store] = yield* Effect.all([Workspace, Store])
    const wanted = given.out ?? (stored.out && resolve(folder, stored.out))
    if (wanted === undefined) return yield* usage("--spread goes with --out.")
    const out = yield* outFile(wanted)
    const path = resolve(folder, out)
    // A Run in a shared store may have begun in another workspace.
    if (given.out === undefined && store.location !== stateFolder(folder) && existsSync(path))
      return yield* usage(`${out} here may not be the file that this Run was to write.`, "Name that with --out.")
    const name = given.spread ?? stored.spread
    const { output: shape } = compiled
    const named = name === undefined ? undefined : yield* attempt(() => listNamed(name, shape))
    yield* holdOut(out)
    yield* attempt(() => checkWritable({ path, file: out }))

    const write = async (output: Json): Promise<Written> => {
      const tables = named ? [named] : tablesIn(output, shape)
      const list = tables.length === 1 ? tables[0] : undefined
      const lines = list ? spread(output, list) : [whole(output)]
      const outline = outlineWith(shape, list)
      await writeTable({ path, file: out }, { lines, outline, isDate: datesOf(compiled) })
      return { out, lines: lines.length, unspread: list ? [] : tables.map(nameOf) }
    }
    return { out, spread: name, write: (output) => promised(() => write(output)) }
  })
