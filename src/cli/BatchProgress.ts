import type { RowReport } from "../app/batch/Batches.js"
import { plural } from "../core/domain/Text.js"
import { showSkipped } from "../core/engine/Repeat.js"
import type { History } from "../core/journal/History.js"
import { wouldRepeat } from "../core/journal/Remedy.js"
import { say, setStatusLine, showDiagnostic } from "./Terminal.js"

const BAR_WIDTH = 24

const showTime = (ms: number): string => {
  const seconds = Math.max(1, Math.round(ms / 1000))
  const minutes = Math.round(seconds / 60)
  return seconds < 90
    ? `${seconds} s`
    : minutes < 90
      ? `${minutes} min`
      : `${Math.floor(minutes / 60)} h ${minutes % 60} min`
}

/** Follows a batch: with a bar on a terminal, and with a line for each row elsewhere. */
export class BatchProgress {
  succeeded = 0
  /** The rows that failed, by what leads on from there. */
  readonly failures: Readonly<Record<"inDoubt" | "rejected" | "others", Array<number>>> = {
    inDoubt: [],
    rejected: [],
    others: [],
  }
  /** Whether a new batch of the same rows would do a commit again. */
  wouldRepeat = false
  /** Those that had succeeded before this process, and so say nothing of its speed. */
  private earlier = 0
  /** Steps that were skipped for their once key. */
  private repeats = 0
  private readonly startedAt = Date.now()
  /** What has been said in full, and for which row. Five hundred rows may well have one and the same cause. */
  private readonly said = new Map<string, number>()

  constructor(private readonly total: number) {
    this.draw()
  }

  get failed(): number {
    return Object.values(this.failures).reduce((sum, { length }) => sum + length, 0)
  }

  readonly onEnd = (report: RowReport, wasDone: boolean, history: History | undefined): void => {
    const { row, runId, diagnostic, warnings, skipped } = report
    const place = `row ${row} of ${this.total}`
    const named = `${place} (${runId})`
    if (wasDone) this.earlier++
    this.repeats += skipped?.length ?? 0
    this.wouldRepeat ||= history !== undefined && wouldRepeat(history)
    for (const warning of wasDone ? [] : warnings) {
      if (this.saidFor(warning, row) === undefined) say(showDiagnostic("!", warning, place))
    }
    if (diagnostic) {
      const isRejected = history?.isRejected
      this.failures[isRejected ? "rejected" : history?.toSettle ? "inDoubt" : "others"].push(row)
      const first = this.saidFor(diagnostic, row)
      say(
        first === undefined
          ? showDiagnostic("✗", diagnostic, named)
          : `✗ ${named}: ${diagnostic.code}, as for row ${first}`,
      )
    } else {
      this.succeeded++
      if (!wasDone && !process.stderr.isTTY) say(`✓ ${named}${skipped ? `: ${showSkipped(skipped)}` : ""}`)
    }
    this.draw()
  }

  /** The row that had this first, unless it is news. */
  private saidFor({ code, message, hint }: RowReport["warnings"][number], row: number): number | undefined {
    const text = `${code} ${message} ${hint}`
    const first = this.said.get(text)
    this.said.set(text, first ?? row)
    return first
  }

  private draw(): void {
    const { failed } = this
    const ended = this.succeeded + failed
    const timed = ended - this.earlier
    const figures = [
      `${ended}/${this.total}`,
      failed > 0 && `${failed} failed`,
      timed > 0 && `${showTime(((Date.now() - this.startedAt) / timed) * (this.total - ended))} left`,
    ]
      .filter(Boolean)
      .join("  ")
    const width = Math.max(0, Math.min(BAR_WIDTH, (process.stderr.columns || 80) - figures.length - 3))
    const filled = Math.floor((ended / this.total) * width)
    setStatusLine(`${"█".repeat(filled)}${"░".repeat(width - filled)}  ${figures}`.trim())
  }

  get summary(): string {
    const earlier = this.earlier > 0 ? ` (${this.earlier} of them before)` : ""
    const repeats =
      this.repeats > 0 ? ` Skipped for a once key that was used before: ${plural(this.repeats, "step")}.` : ""
    return `${this.succeeded} of ${plural(this.total, "row")} succeeded${earlier}, in ${showTime(Date.now() - this.startedAt)}.${repeats}`
  }
}
