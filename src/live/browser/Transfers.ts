import { createHash, randomUUID } from "node:crypto"
import { createReadStream, createWriteStream, existsSync } from "node:fs"
import { link, mkdir, rm, stat } from "node:fs/promises"
import { extname, join, resolve } from "node:path"
import { Readable } from "node:stream"
import { pipeline } from "node:stream/promises"
import type { Download } from "playwright-core"
import { faultOfFile, kindOfFile, SNIFFED_BYTES } from "../../browser/actions/FileKind.js"
import { checkArrival } from "../../browser/outcome/Results.js"
import type { ActionOf, DownloadedFile } from "../../capability/Browser.js"
import { Diagnostic } from "../../domain/Diagnostic.js"
import type { Finder } from "../../domain/Locator.js"
import type { FileKind } from "../../domain/Proof.js"
import { duration } from "../../domain/Text.js"
import { codeOf, isWithin, MIB, realPath, reasonOf, showPath } from "../Files.js"
import { TIMED_OUT, within } from "../Promises.js"
import type { Deed } from "./Deed.js"
import { failure, isTimeout, summaryOf } from "./Failures.js"
import { checkAlarms, prepare } from "./Guards.js"
import { addressFor } from "./Navigation.js"
import { click } from "./Pointer.js"
import { readThroughBrowser } from "./RemoteFile.js"

const MAX_DOWNLOAD_BYTES = 2048 * MIB
const MAX_NAME_BYTES = 200
/** A download that has begun may take longer than the op's timeout. */
const TRANSFER_LIMIT_MS = 600_000

const insideWorkspace = (workspace: string, path: string): string => {
  const real = realPath(resolve(workspace, path))
  if (isWithin(realPath(workspace), real)) return real
  throw failure(
    "path_denied",
    `${path} is outside the workspace.`,
    "Uploads and downloads stay inside it, links included.",
  )
}

export const upload = async (deed: Deed, { target, files }: ActionOf<"upload">): Promise<void> => {
  const { op } = deed
  const { folders } = deed.means
  const paths = files.map((file) => insideWorkspace(folders.workspace, file))
  for (const [index, path] of paths.entries()) {
    const reason = await stat(path).then((stats) => (stats.isFile() ? undefined : "it is no file"), reasonOf)
    if (reason)
      throw failure(
        "upload_failed",
        `${files[index]} cannot be uploaded: ${reason}.`,
        "Paths start from the workspace.",
      )
  }
  const { isFileInput, locator } = await deed.aim(target)
  if (isFileInput) {
    await deed.begin()
    return locator.setInputFiles(paths, { timeout: op.remaining })
  }
  const opened = op.session.page
    .waitForEvent("filechooser", { timeout: op.remaining + op.patience })
    .catch(() => undefined)
  await click(deed, { target })
  const chooser = await within(op.remaining, opened)
  if (!chooser || chooser === TIMED_OUT)
    throw failure(
      "upload_failed",
      "the click opened no file chooser.",
      "Target the file input itself; it may be hidden.",
    )
  await chooser.setFiles(paths, { timeout: op.remaining })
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

interface Incoming {
  readonly name: string
  readonly content: Readable
}

/** Never overwrites: the same content keeps its file, and any other gets a number. */
const save = async (
  { name: suggested, content }: Incoming,
  folder: string,
  workspace: string,
  check: (name: string, kind: FileKind) => void,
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
    check(name, kindOfFile(start))
    const sha256 = await digestOfFile(draft)
    for (let number = 1; ; number++) {
      const extension = extname(name)
      const path = join(
        folder,
        number === 1 ? name : `${name.slice(0, name.length - extension.length)} (${number})${extension}`,
      )
      const isSaved = await link(draft, path).then(
        () => true,
        async (error: unknown) =>
          codeOf(error) === "EEXIST" ? (await digestOfFile(path).catch(() => "")) === sha256 : Promise.reject(error),
      )
      if (isSaved) return { name, path: showPath(realPath(workspace), path), size, sha256 }
    }
  } finally {
    await rm(draft, { force: true })
  }
}

export const contentOf = async (download: Download): Promise<Readable> => {
  // A Playwright server tells no path, and sends the file itself.
  const path = await download.path().catch(() => undefined)
  const browser = download.page().context().browser()
  return path === undefined || existsSync(path) || !browser
    ? download.createReadStream()
    : Readable.from(readThroughBrowser(browser, path))
}

const byClick = async (deed: Deed, target: Finder): Promise<Incoming> => {
  const { op } = deed
  const { session } = op
  await click(deed, { target })
  for (; ; await op.pause()) {
    const [download] = session.downloads
    if (download) {
      const error = await within(Math.max(op.remaining, TRANSFER_LIMIT_MS), download.failure())
      if (error !== null)
        throw new Error(
          error === TIMED_OUT ? `it had not ended after ${duration(TRANSFER_LIMIT_MS)}` : `the browser says "${error}"`,
        )
      return { name: download.suggestedFilename(), content: await contentOf(download) }
    }
    checkArrival(op)
    if (session.traffic.inFlight.length === 0) await checkAlarms(op)
    if (op.elapsed >= op.patience) {
      throw failure(
        "download_failed",
        `the click started no download within ${duration(op.patience)}.`,
        "If the browser shows the file instead, read the link's href and download that url.",
      )
    }
  }
}

/** With the context's cookies, but not through a page, which would show some kinds of file instead of saving them. */
const byAddress = async (deed: Deed, url: NonNullable<ActionOf<"download">["url"]>): Promise<Incoming> => {
  const { op } = deed
  await prepare(op)
  let address = addressFor(deed, url)
  await deed.begin()
  for (let redirects = 0; redirects <= 10; redirects++) {
    const headers = Object.fromEntries(op.session.gate.headers.get(new URL(address).origin) ?? [])
    const reply = await op.session.context.request.get(address, { headers, maxRedirects: 0, timeout: op.remaining })
    const { location, "content-disposition": disposition, "content-type": type = "" } = reply.headers()
    if (reply.status() >= 400) throw failure("http_status", `${address} was answered with ${reply.status()}.`)
    if (reply.status() >= 300 && location) address = new URL(location, address).href
    else if (
      !disposition &&
      type.startsWith("text/html") &&
      (redirects > 0 || /\.(?!x?html?$|php$|aspx?$|jsp$)\w+$/i.test(new URL(address).pathname))
    ) {
      throw failure(
        "download_failed",
        `${address} is a web page, not the file that was asked for.`,
        "The site may want a login first.",
      )
    } else return { name: await nameFrom(disposition, address), content: Readable.from([await reply.body()]) }
  }
  throw failure("redirect_loop", `${address} redirects in a circle.`)
}

const nameFrom = async (disposition: string | undefined, address: string): Promise<string> => {
  const { default: header } = await import("content-disposition")
  const segment = new URL(address).pathname.split("/").at(-1) ?? ""
  try {
    return (disposition && header.parse(disposition).parameters.filename) || decodeURIComponent(segment)
  } catch {
    return segment
  }
}

export const download = async (deed: Deed, { target, url = "", to }: ActionOf<"download">): Promise<DownloadedFile> => {
  const { op } = deed
  const { folders } = deed.means
  const folder = to === undefined ? realPath(folders.downloads) : insideWorkspace(folders.workspace, to)
  try {
    const { name, content } = await (target ? byClick(deed, target) : byAddress(deed, url))
    const check = (saved: string, kind: FileKind): void => {
      const fault = faultOfFile(saved, kind, op.known.file)
      if (fault)
        throw failure(
          "download_failed",
          `${op.session.quote(saved)} ${fault}.`,
          "The site may not have it ready, or may want a login first.",
        )
      op.learn({ file: kind })
    }
    const file = await save({ name: op.session.scrubber.text(name), content }, folder, folders.workspace, check)
    op.restart()
    return file
  } catch (error) {
    if (Diagnostic.is(error) || (target && isTimeout(error))) throw error
    throw failure("download_failed", `the download failed: ${codeOf(error) ? reasonOf(error) : summaryOf(error)}.`)
  }
}
