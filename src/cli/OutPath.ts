import { existsSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { usage } from "../core/domain/Diagnostic.js"
import { isWithin, realPath } from "../host/Files.js"
import { stateFolder } from "../host/workspace/Workspace.js"

/** Refuses an --out that could overwrite the file that is read, a Recording or a Run. */
export const checkOutPath = (out: string | undefined, workspace: string, source?: string): void => {
  if (out === undefined) return
  const path = realPath(resolve(out))
  const folder = dirname(path)
  if (source !== undefined && path === realPath(source)) throw usage("--out would overwrite the file that is read.")
  const isRecordings = basename(folder) === "recordings" && existsSync(join(folder, "index.json"))
  if (
    isRecordings ||
    isWithin(realPath(join(workspace, "recordings")), path) ||
    isWithin(realPath(stateFolder(workspace)), dirname(folder))
  )
    throw usage("--out must not be in recordings/ or .browserflow/, which browserflow keeps.")
}
