import { statSync } from "node:fs"
import { basename, resolve } from "node:path"
import { Diagnostic } from "../../../core/domain/Diagnostic.js"
import { quote } from "../../../core/domain/Text.js"
import { isWithin, readBytes, realPath, reasonOf } from "../../Files.js"

export interface Attachment {
  readonly name: string
  readonly bytes: Buffer
}

const find = (workspace: string, file: string): { readonly path: string; readonly size: number } => {
  try {
    const path = realPath(resolve(workspace, file))
    if (!isWithin(realPath(workspace), path)) throw new Error("it is outside the workspace")
    const stats = statSync(path)
    if (!stats.isFile()) throw new Error("it is no file")
    return { path, size: stats.size }
  } catch (error) {
    throw new Diagnostic({
      code: "tool.notify.file_invalid",
      message: `${quote(file, 200)} cannot be sent: ${reasonOf(error)}.`,
      hint: "Paths start from the workspace, and stay inside it, links included.",
    })
  }
}

/** Reads those files that fit into so many bytes together, and names the others. */
export const attach = (
  workspace: string,
  files: ReadonlyArray<string>,
  maxBytes: number,
): { readonly attached: ReadonlyArray<Attachment>; readonly others: ReadonlyArray<string> } => {
  const attached: Array<Attachment> = []
  const others: Array<string> = []
  let room = maxBytes
  for (const file of files) {
    const { path, size } = find(workspace, file)
    const name = basename(file).replace(/[\p{Cc}\p{Cf}]/gu, "_")
    if (size >= room) others.push(name)
    else {
      attached.push({ name, bytes: readBytes({ path, file, maxBytes }) })
      room -= size
    }
  }
  return { attached, others }
}
