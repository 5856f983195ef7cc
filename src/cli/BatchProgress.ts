import * as Effect from "effect/Effect"
import type { RowReport } from "../app/batch/Batches.js"
import { type BatchListener, type BatchOutcome, showSkipped } from "../app/batch/Finish.js"
import type { DiagnosticData, Work } from "../core/domain/Diagnostic.js"
import { plural } from "../core/domain/Text.js"
import type { Result } from "./Command.js"
import { interrupted, unfinished } from "./Signals.js"
import { print, say, setStatusLine, showDiagnostic } from "./Terminal.js"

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
class BatchProgress {
  private total = 0
  private succeeded = 0
  private failed = 0
  /** Those that had succeeded before this process, and so say nothing of its speed. */
  private earlier = 0
  /** Steps that were skipped for their once key. */
  private repeats = 0
  private startedAt = 0
  /** What has been said in full, and for which row. Five hundred rows may well have one and the same cause. */
  private readonly said = new Map<string, number>()

  readonly onStart = (batchId: string, rows: number): void => {
    Object.assign(unfinished, { batchId })
    say(`Batch ${batchId} has ${plural(rows, "row")}.`)
    this.total = rows
    this.startedAt = Date.now()
    this.draw()
  }

  readonly onRow = (report: RowReport, wasDone: boolean): void => {
    const { row, runId, diagnostic, warnings, skipped } = report
    const where = `row ${row} of ${this.total}`
    const named = `${where} (${runId})`
    if (wasDone) this.earlier++
    this.repeats += skipped?.length ?? 0
    for (const warning of wasDone ? [] : warnings) {
      if (this.saidFor(warning, row) === undefined) say(showDiagnostic("!", warning, where))
    }
    if (diagnostic) {
      this.failed++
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
  private saidFor({ code, message, hint }: DiagnosticData, row: number): number | undefined {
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

/** Shows a batch as it goes. The rows' results go to standard output, unless it has a file for them. */
export const followBatch = <R>(
  run: (listener: BatchListener) => Work<BatchOutcome, R>,
  isJson: boolean,
  warnings: ReadonlyArray<DiagnosticData> = [],
): Work<Result, R> => {
  const progress = new BatchProgress()
  const results: Array<RowReport> = []
  return run({
    onStart: progress.onStart,
    onRow: progress.onRow,
    onSettled: (row, assume) => say(`– row ${row}  assumed ${assume.replace("-", " ")}`),
    onResult: (report) => (isJson ? void results.push(report) : print(JSON.stringify(report))),
    onInterrupt: (batchId, command) => interrupted({ batchId }, command),
  }).pipe(
    Effect.ensuring(Effect.sync(() => setStatusLine(""))),
    Effect.map((outcome) => ({
      document: { ...outcome, ...(outcome.out === undefined && { results }), warnings },
      note: `Batch ${outcome.batchId}: ${progress.summary}${outcome.out ? ` The results are in ${outcome.out}.` : ""}`,
    })),
  )
}
