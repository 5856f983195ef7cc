import { existsSync, statSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { attempt, usage, type Work } from "../core/domain/Diagnostic.js"
import { isWithin, realPath, writeWhole } from "../host/Files.js"
import { stateFolder, Workspace } from "../host/workspace/Workspace.js"

/* The files that a person names. */

/** One that is read is looked for from the current directory and, where nothing is there, from the workspace. */
export const pathOf = (file: string): Effect.Effect<string, never, Workspace> =>
  Effect.map(Workspace, ({ folder }) => (existsSync(file) ? resolve(file) : resolve(folder, file)))

export const isFile = (file: string): Effect.Effect<boolean, never, Workspace> =>
  Effect.map(pathOf(file), (path) => existsSync(path) && !statSync(path).isDirectory())

/** Refuses an --out that could overwrite the file that is read, a Recording or a Run. */
export const checkOutPath = (out: string | undefined, source?: string): Work<void, Workspace> =>
  Effect.gen(function* () {
    if (out === undefined) return
    const { folder: workspace } = yield* Workspace
    const path = realPath(resolve(out))
    const folder = dirname(path)
    if (source !== undefined && path === realPath(source))
      return yield* usage("--out would overwrite the file that is read.")
    if (
      (basename(folder) === "recordings" && existsSync(join(folder, "index.json"))) ||
      isWithin(realPath(join(workspace, "recordings")), path) ||
      isWithin(realPath(stateFolder(workspace)), dirname(folder))
    )
      return yield* usage("--out must not be in recordings/ or .browserflow/, which browserflow keeps.")
  })

export const writeOut = (out: string | undefined, content: string): Work<void> =>
  out === undefined ? Effect.void : attempt(() => writeWhole(resolve(out), content, out))
