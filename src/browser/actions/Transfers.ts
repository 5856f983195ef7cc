import { createHash, randomUUID } from "node:crypto"
import { createReadStream, createWriteStream } from "node:fs"
import { mkdir, rm, stat } from "node:fs/promises"
import { basename, extname, join, resolve } from "node:path"
import { pipeline } from "node:stream/promises"
import type { ActionOf, DownloadedFile } from "../../core/capability/Browser.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { FileKind } from "../../core/domain/Proof.js"
import { codeOf, isWithin, MIB, placeNew, realPath, reasonOf, showPath } from "../../host/Files.js"
import { failure, ifInTime, isTimeout, summaryOf } from "../Failures.js"
import type { Actor, Folders } from "./Actor.js"
import { faultOfFile, kindOfFile, SNIFFED_BYTES } from "./FileKind.js"
import { byAddress, byClick, type Incoming } from "./Incoming.js"
import { click } from "./Pointer.js"

const MAX_DOWNLOAD_BYTES = 2048 * MIB
const MAX_NAME_BYTES = 200

const insideWorkspace = (workspace: string, path: string): string => {
  const real = realPath(resolve(workspace, path))
  if (isWithin(realPath(workspace), real)) return real
  throw failure(
    "path_denied",
    `${path} is outside the workspace.`,
    "Uploads and downloads stay inside it, links included.",
  )
}

export const folderFor = ({ downloads, workspace }: Folders, to: string | undefined): string =>
  to === undefined ? realPath(downloads) : insideWorkspace(workspace, to)

const DOWNLOADS = /^\.browserflow\/(runs\/\w+\/)?downloads\//

/** An input may name the file, and settings and keys are kept in hidden ones. */
const uploadable = (workspace: string, file: string): string => {
  const path = insideWorkspace(workspace, file)
  const parts = showPath(realPath(workspace), path).replace(DOWNLOADS, "").split("/")
  if (!parts.some((part) => part.startsWith("."))) return path
  throw failure(
    "path_denied",
    `${file} is hidden, or in a hidden folder, so it is not uploaded.`,
    "Copy it to uploads/.",
  )
}

export const upload = async (actor: Actor, { target, files }: ActionOf<"upload">): Promise<void> => {
  const { call } = actor
  const { folders } = actor.means
  const paths = files.map((file) => uploadable(folders.workspace, file))
  for (const [index, path] of paths.entries()) {
    const reason = await stat(path).then((stats) => (stats.isFile() ? undefined : "it is no file"), reasonOf)
    if (reason)
      throw failure(
        "upload_failed",
        `${files[index]} cannot be uploaded: ${reason}.`,
        "Paths start from the workspace.",
      )
  }
  const { isFileInput, locator } = await actor.aim(target)
  if (isFileInput) {
    await actor.begin()
    return locator.setInputFiles(paths, { timeout: call.remaining })
  }
  // That none opens is said below.
  const opened = call.session.page
    .waitForEvent("filechooser", { timeout: call.remaining + call.patience })
    .catch(() => undefined)
  await click(actor, { target })
  const chooser = await ifInTime(call.remaining, opened)
  if (!chooser)
    throw failure(
      "upload_failed",
      "the click opened no file chooser.",
      "Target the file input itself; it may be hidden.",
    )
  await chooser.setFiles(paths, { timeout: call.remaining })
}

/** A name from a site, made into one plain file name that every system takes. */
export const safeName = (suggested: string): string => {
  const plain = suggested
    .replace(/[\p{Cc}\p{Cf}<>:"/\\|?*]/gu, "_")
    .replace(/^[.\s]+|[.\s]+$/g, "")
    .replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, "_$1")
  const extension = extname(plain).length <= 16 ? extname(plain) : ""
  const stem = [...plain.slice(0, plain.length - extension.length).slice(0, MAX_NAME_BYTES)]
  while (Buffer.byteLength(stem.join("")) > MAX_NAME_BYTES) stem.pop()
  return `${stem.join("") || "download"}${extension}`
}

const digestOfFile = async (path: string): Promise<string> => {
  const hash = createHash("sha256")
  await pipeline(createReadStream(path), hash)
  return hash.digest("hex")
}

/** Never overwrites: the same content keeps its file, and any other gets a number. */
export const save = async (
  { name: suggested, content }: Incoming,
  folder: string,
  workspace: string,
  check?: (name: string, kind: FileKind) => void,
): Promise<DownloadedFile> => {
  const name = safeName(suggested)
  const draft = join(folder, `.${randomUUID()}.part`)
  await mkdir(folder, { recursive: true })
  try {
    let size = 0
    let start = Buffer.alloc(0)
    await pipeline(
      content,
      async function* (chunks: AsyncIterable<Buffer>) {
        for await (const chunk of chunks) {
          if (size < SNIFFED_BYTES) start = Buffer.concat([start, chunk.subarray(0, SNIFFED_BYTES)])
          size += chunk.length
          if (size > MAX_DOWNLOAD_BYTES) throw new Error(`it is larger than ${MAX_DOWNLOAD_BYTES / MIB} MiB`)
          yield chunk
        }
      },
      createWriteStream(draft, { flags: "wx" }),
    )
    check?.(name, kindOfFile(start))
    const sha256 = await digestOfFile(draft)
    const extension = extname(name)
    for (let number = 1; ; number++) {
      const path = join(folder, number === 1 ? name : `${basename(name, extension)} (${number})${extension}`)
      // What has that name and cannot be read, such as a folder, is not this file.
      const isSaved = placeNew(draft, path) || (await digestOfFile(path).catch(() => "")) === sha256
      if (isSaved) return { name, path: showPath(realPath(workspace), path), size, sha256 }
    }
  } finally {
    await rm(draft, { force: true })
  }
}

export const download = async (
  actor: Actor,
  { target, url = "", to }: ActionOf<"download">,
): Promise<DownloadedFile> => {
  const { call } = actor
  const { folders } = actor.means
  const folder = folderFor(folders, to)
  try {
    const { name, content } = await (target ? byClick(actor, target) : byAddress(actor, url))
    const check = (saved: string, kind: FileKind): void => {
      const fault = faultOfFile(saved, kind, call.known.file, call.session.mode.isWatched)
      if (fault)
        throw failure(
          "download_failed",
          `${call.session.quote(saved)} ${fault}.`,
          "The site may not have it ready, or may want a login first.",
          { received: kind },
        )
      call.learn({ file: kind })
    }
    const file = await save({ name: call.session.scrubber.text(name), content }, folder, folders.workspace, check)
    call.restart()
    return file
  } catch (error) {
    if (Diagnostic.is(error) || (target && isTimeout(error))) throw error
    throw failure("download_failed", `the download failed: ${codeOf(error) ? reasonOf(error) : summaryOf(error)}.`)
  }
}
