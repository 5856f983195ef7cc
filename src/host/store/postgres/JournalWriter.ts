import { gzipSync } from "node:zlib"
import { Diagnostic } from "../../../core/domain/Diagnostic.js"
import type { Entry } from "../../../core/journal/Entry.js"
import { encodeLine } from "../../../core/journal/Lines.js"
import { MAX_JOURNAL_BYTES } from "../../../core/journal/Store.js"
import { MIB } from "../../Files.js"
import type { Hold } from "./Hold.js"
import { saveDocument } from "./Journals.js"
import type { Session } from "./Session.js"

/** An entry that needs no sync waits for company, up to this time and this size. */
const LINGER_MS = 100
const MAX_WAITING_BYTES = MIB

/** Stands in a stored line for its document. JSON has no bare control characters. */
const GAP = "\x1a"

/** The Run counts as queued from the statement that says so in its Journal, whether or not `enqueue` follows. */
const APPEND = `
  run as (
    insert into browserflow.runs select $3, $4::integer + cardinality($5::text[]), $7 from held
    on conflict (id) do update
    set lines = greatest(runs.lines, excluded.lines), is_queued = runs.is_queued or excluded.is_queued),
  added as (
    insert into browserflow.entries
    select $3, $4 + number, text, document from held, unnest($5, $6::text[]) with ordinality as new (text, document, number)
    on conflict do nothing)`

interface Line {
  readonly text: string
  readonly document: string | undefined
  readonly queues: boolean
}

const lineOf = (entry: Entry, whole: string): Line => {
  const shared = entry.kind === "source" ? entry.source : entry.kind === "flow.start" ? entry.spec : undefined
  const document = shared === undefined ? undefined : JSON.stringify(shared)
  return { text: document ? whole.replace(document, GAP) : whole, document, queues: entry.kind === "run.queue" }
}

/** Appends to a Journal, several entries at a time. */
export class JournalWriter {
  private waiting: Array<Line> = []
  private waitingBytes = 0
  private timer: NodeJS.Timeout | undefined
  /** Each write follows the one before, and fails if that did. */
  private written: Promise<void> = Promise.resolve()
  private failure: unknown

  constructor(
    private readonly session: Session,
    private readonly hold: Hold,
    private readonly runId: string,
    private lines: number,
    private bytes: number,
  ) {}

  async append(entry: Entry, sync: boolean): Promise<void> {
    const whole = encodeLine(entry, this.lines + 1).trimEnd()
    const size = Buffer.byteLength(whole) + 1
    if (this.bytes + size > MAX_JOURNAL_BYTES) {
      const message = `the Journal of ${this.runId} would be larger than ${MAX_JOURNAL_BYTES / MIB} MiB.`
      this.failure ??= new Diagnostic({ code: "store.failed", message })
    }
    if (this.failure) throw this.failure
    this.waiting.push(lineOf(entry, whole))
    this.lines++
    this.bytes += size
    this.waitingBytes += size
    if (sync || this.waitingBytes > MAX_WAITING_BYTES) return this.flush()
    this.timer ??= setTimeout(() => void this.flush(), LINGER_MS)
  }

  saveSnapshot(digest: string, snapshot: string): Promise<void> {
    void this.flush()
    return this.inTurn(() =>
      this.hold.write(
        "saved as (insert into browserflow.snapshots select $3, $4, $5 from held on conflict do nothing)",
        [this.runId, digest, gzipSync(snapshot)],
      ),
    )
  }

  flush(): Promise<void> {
    const { waiting, session } = this
    const before = this.lines - waiting.length
    clearTimeout(this.timer)
    this.timer = undefined
    this.waiting = []
    this.waitingBytes = 0
    if (waiting.length === 0) return this.written
    return this.inTurn(async () => {
      const digests = await Promise.all(waiting.map(({ document }) => document && saveDocument(session, document)))
      const texts = waiting.map(({ text }) => text)
      await this.hold.write(APPEND, [this.runId, before, texts, digests, waiting.some(({ queues }) => queues)])
    })
  }

  private inTurn(write: () => Promise<void>): Promise<void> {
    this.written = this.written.then(write)
    this.written.catch((fault) => {
      this.failure ??= fault
    })
    return this.written
  }
}
