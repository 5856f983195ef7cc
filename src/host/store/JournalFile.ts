import { closeSync, existsSync, fstatSync, fsyncSync, openSync, readSync, truncateSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Entry } from "../../core/journal/Entry.js"
import { decodeLines, encodeLine } from "../../core/journal/Lines.js"
import { holdLost, MAX_JOURNAL_BYTES } from "../../core/journal/Store.js"
import { MIB, readBytes, syncFolder, unwritable, writeWhole } from "../Files.js"
import type { Lock } from "./Lock.js"

const END_BYTES = 16 * 1024
const NEWLINE = 0x0a

const read = (path: string, file: string): Buffer => readBytes({ path, file, maxBytes: MAX_JOURNAL_BYTES })

export const readJournal = (path: string, file: string): ReadonlyArray<Entry> =>
  decodeLines(read(path, file).toString(), file)

const ends = Buffer.allocUnsafe(END_BYTES)

/** The first and the last whole line, without reading what is between. One that is very long is left out. */
export const readEnds = (path: string): { readonly first?: string; readonly last?: string } => {
  const descriptor = openSync(path, "r")
  try {
    const bytesAt = (position: number): Buffer => ends.subarray(0, readSync(descriptor, ends, 0, END_BYTES, position))
    const head = bytesAt(0)
    if (!head.includes(NEWLINE)) return {}
    const first = head.toString("utf8", 0, head.indexOf(NEWLINE))
    const isWhole = head.length < END_BYTES
    const tail = isWhole ? head : bytesAt(fstatSync(descriptor).size - END_BYTES)
    const end = tail.lastIndexOf(NEWLINE)
    const start = end > 0 ? tail.lastIndexOf(NEWLINE, end - 1) + 1 : 0
    return isWhole || start > 0 ? { first, last: tail.toString("utf8", start, end) } : { first }
  } finally {
    closeSync(descriptor)
  }
}

/** Appends to a Journal, for as long as the Run's lock is held. */
export class JournalFile {
  readonly entries: ReadonlyArray<Entry>
  private readonly descriptor: number
  private size: number
  private lines: number
  private isNamed: boolean
  private failure: Diagnostic | undefined

  constructor(
    private readonly path: string,
    private readonly file: string,
    private readonly lock: Lock,
  ) {
    this.isNamed = existsSync(path)
    const bytes = this.isNamed ? read(path, file) : Buffer.alloc(0)
    this.entries = decodeLines(bytes.toString(), file)
    this.lines = this.entries.length
    this.size = bytes.lastIndexOf("\n") + 1
    // Should the last holder wake in the middle of a write, that goes to a file which is no longer the Journal.
    if (lock.wasSeized) writeWhole(path, bytes.subarray(0, this.size), file)
    // A torn last line goes, or the next entry would be joined to it. Windows cuts no file that is open for appending.
    else if (this.size < bytes.length) truncateSync(path, this.size)
    this.descriptor = openSync(path, "a", 0o600)
  }

  append(entry: Entry, sync: boolean): void {
    if (this.failure) throw this.failure
    const line = Buffer.from(encodeLine(entry, this.lines + 1))
    try {
      if (this.size + line.length > MAX_JOURNAL_BYTES)
        throw new Error(`it would be larger than ${MAX_JOURNAL_BYTES / MIB} MiB`)
      this.checkHold()
      writeFileSync(this.descriptor, line)
      if (sync) this.sync()
    } catch (error) {
      // What was written of the line is a torn one, which readers drop. Nothing may follow it.
      this.failure = Diagnostic.is(error) ? error : unwritable(this.file, error)
      throw this.failure
    }
    this.size += line.length
    this.lines++
  }

  private checkHold(): void {
    if (!this.lock.isHeld()) throw holdLost(this.file)
  }

  private sync(): void {
    fsyncSync(this.descriptor)
    if (!this.isNamed) for (const folder of [dirname(this.path), dirname(dirname(this.path))]) syncFolder(folder)
    this.isNamed = true
    // A commit may follow, so whoever takes the Run over must be sure to read this entry.
    this.checkHold()
  }

  close(): void {
    closeSync(this.descriptor)
  }
}
