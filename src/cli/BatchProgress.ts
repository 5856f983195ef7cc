import { plural } from "../domain/Text.js"
import type { Entry } from "../journal/Entry.js"
import type { RowReport } from "../rider/Batches.js"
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
  readonly failedRows = new Set<number>()
  /** Those that had succeeded before this process, and so say nothing of its speed. */
  private earlier = 0
  /** Steps that were skipped for their once key. */
  private repeats = 0
  private readonly startedAt = Date.now()
  /** What has been said in full. Five hundred rows may well have one and the same cause. */
  private readonly said = new Set<string>()

  constructor(private readonly total: number) {
    this.draw()
  }

  readonly observe = (entry: Entry): void => {
    if (entry.kind === "step.end" && entry.unrun === "once" && !entry.diagnostic) this.repeats++
  }

  readonly onEnd = ({ row, runId, diagnostic, warnings }: RowReport, wasDone: boolean): void => {
    const place = `row ${row} of ${this.total}`
    if (diagnostic) this.failedRows.add(row)
    else this.succeeded++
    if (wasDone) this.earlier++
    for (const warning of wasDone ? [] : warnings) {
      if (this.isNews(warning)) say(showDiagnostic("!", warning, place))
    }
    if (diagnostic) {
      const named = `${place} (${runId})`
      say(this.isNews(diagnostic) ? showDiagnostic("✗", diagnostic, named) : `✗ ${named}: ${diagnostic.code}, as above`)
    } else if (!wasDone && !process.stderr.isTTY) say(`✓ ${place} (${runId})`)
    this.draw()
  }

  private isNews({ code, message, hint }: RowReport["warnings"][number]): boolean {
    const { size } = this.said
    return this.said.add(`${code} ${message} ${hint}`).size > size
  }

  private draw(): void {
    const failed = this.failedRows.size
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
