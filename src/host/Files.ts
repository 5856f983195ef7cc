import { randomUUID } from "node:crypto"
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { Diagnostic, messageOf, type Work } from "../core/domain/Diagnostic.js"

export const MIB = 1024 * 1024

export const codeOf = (error: unknown): string | undefined =>
  Predicate.hasProperty(error, "code") ? `${error.code}` : undefined

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  ENOTDIR: "a part of its path is no folder",
  EEXIST: "a file is in the way",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EBUSY: "another program has it open",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file would be larger than the system allows",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text",
}

/** Node reports ENOENT for folders that it could not make, whatever stood in the way. The nearest one that exists says. */
const causeOf = (error: unknown): unknown => {
  const { code, syscall, path }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {}
  if (code !== "ENOENT" || syscall !== "mkdir" || path === undefined) return error
  let folder = resolve(path)
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder)
  try {
    accessSync(folder, constants.W_OK)
    return statfsSync(folder).bavail === 0 ? { code: "ENOSPC" } : new Error("its folder cannot be made")
  } catch (cause) {
    return cause
  }
}

export const reasonOf = (error: unknown): string => {
  const cause = causeOf(error)
  return REASONS[codeOf(cause) ?? ""] ?? messageOf(cause)
}

export const isWithin = (folder: string, path: string): boolean => {
  const way = relative(folder, path)
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** With links followed, also of what does not exist yet. */
export const realPath = (path: string): string =>
  existsSync(path) || dirname(path) === path ? realpathSync.native(path) : join(realPath(dirname(path)), basename(path))

/** A path as users are told it: from the folder where it lies inside, and with forward slashes. */
export const showPath = (folder: string, path: string): string =>
  isWithin(folder, path) ? relative(folder, path).replaceAll(sep, "/") || "." : path

export interface Readable {
  readonly path: string
  /** How users know it. */
  readonly file: string
  readonly maxBytes: number
}

export const readBytes = ({ path, file, maxBytes }: Readable): Buffer => {
  try {
    const stats = statSync(path)
    if (stats.size > maxBytes) throw new Error(`it is larger than ${maxBytes / MIB} MiB`)
    if (stats.isCharacterDevice()) throw new Error("it is a device")
    return readFileSync(path)
  } catch (error) {
    throw unreadable(file, error)
  }
}

export const unreadable = (file: string, error: unknown): Diagnostic =>
  new Diagnostic({ code: "file.unreadable", file, message: `${file} cannot be read: ${reasonOf(error)}.` })

export const readText = (readable: Readable): string => {
  const bytes = readBytes(readable)
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes)
  } catch (error) {
    throw unreadable(readable.file, error).within({ hint: "Save it as UTF-8." })
  }
}

export const unwritable = (file: string, error: unknown): Diagnostic =>
  new Diagnostic({
    code: "file.unwritable",
    file,
    message: `${file} cannot be written: ${reasonOf(error)}.`,
    hint: "What was stored before is unharmed.",
  })

/** Runs plain code that writes. `file` is what users are told cannot be written. */
export const writing = <A>(file: string, body: () => A): Work<A> =>
  Effect.try({ try: body, catch: (error) => (Diagnostic.is(error) ? error : unwritable(file, error)) })

/** Makes a new or renamed file's name survive a power cut. Windows has no such call, and needs none. */
export const syncFolder = (folder: string): void => {
  if (process.platform === "win32") return
  const descriptor = openSync(folder, "r")
  try {
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** Replaces a file whole or not at all. */
export const writeWhole = (path: string, content: string | Uint8Array, file: string = path): void => {
  const draft = `${path}.${randomUUID()}.tmp`
  try {
    mkdirSync(dirname(path), { recursive: true })
    try {
      writeFileSync(draft, content, { flush: true })
      renameSync(draft, path)
    } finally {
      rmSync(draft, { force: true })
    }
    syncFolder(dirname(path))
  } catch (error) {
    throw unwritable(file, error)
  }
}

/** Gives a finished draft its name, and says false where that is taken. The caller removes the draft, if it is still there. */
export const placeNew = (draft: string, path: string): boolean => {
  try {
    try {
      linkSync(draft, path)
    } catch (error) {
      if (codeOf(error) === "EEXIST") return false
      // FAT and many shares have no hard links. There, an empty file keeps the name for a moment.
      writeFileSync(path, "", { flag: "wx" })
      renameSync(draft, path)
    }
    return true
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false
    throw error
  }
}

export const indented = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`

/** None where there is no such folder. */
export const namesIn = (folder: string): Array<string> => (existsSync(folder) ? readdirSync(folder) : [])
