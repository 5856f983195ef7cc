import { statSync } from "node:fs"
import { resolve } from "node:path"
import { Diagnostic } from "../../../core/domain/Diagnostic.js"
import { sha256 } from "../../../core/domain/Digest.js"
import { isList, isObject, type Json } from "../../../core/domain/Json.js"
import { isSavedFile } from "../../../core/domain/Shown.js"
import { quote } from "../../../core/domain/Text.js"
import { isWithin, MIB, readBytes, realPath } from "../../../host/Files.js"
import type { FileView } from "./Views.js"

/*
 * The files that Runs have saved. A site's JSON can look like one, so none is given out that lies outside the workspace,
 * or whose content is not the one that its digest names.
 */

const MAX_BYTES = 512 * MIB
const MOST_IN_A_CELL = 50

const locate = (workspace: string, path: string): string | undefined => {
  try {
    const real = realPath(resolve(workspace, path))
    return isWithin(realPath(workspace), real) && statSync(real).isFile() ? real : undefined
  } catch {
    // It is not there, or is no path at all.
    return undefined
  }
}

const savedIn = (value: Json | undefined): ReadonlyArray<Omit<FileView, "isGone">> => {
  if (isList(value)) return value.flatMap(savedIn)
  if (!isObject(value)) return []
  if (!isSavedFile(value)) return Object.values(value).flatMap(savedIn)
  const { name, path, size, sha256 } = value
  const isFile =
    typeof name === "string" && typeof path === "string" && typeof size === "number" && typeof sha256 === "string"
  return isFile ? [{ name, path, size, sha256 }] : []
}

/** At any depth. */
export const filesIn = (workspace: string, value: Json | undefined): ReadonlyArray<FileView> =>
  savedIn(value)
    .slice(0, MOST_IN_A_CELL)
    .map((file) => ({ ...file, isGone: !locate(workspace, file.path) }))

export const readDownload = (workspace: string, file: string, digest: string): Buffer => {
  const path = locate(workspace, file)
  const bytes = path && readBytes({ path, file, maxBytes: MAX_BYTES })
  if (bytes && sha256(bytes) === digest) return bytes
  const message = `the file that the Run saved is no longer at ${quote(file, 300)}.`
  throw new Diagnostic({ code: "inspect.unknown", message, hint: "It has been changed, moved or pruned." })
}
