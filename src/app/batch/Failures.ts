import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { plural } from "../../core/domain/Text.js"
import type { History } from "../../core/journal/History.js"
import { wouldRepeat } from "../../core/journal/Remedy.js"
import type { OpenBatch, RowReport } from "./Batches.js"
import { nameRows } from "./RowList.js"
import { howToSettle } from "./Settling.js"

/** The rows of a batch that have failed, by what leads on from there. */
export class Failures {
  private readonly inDoubt: Array<number> = []
  private readonly rejected: Array<number> = []
  private readonly others: Array<number> = []
  /** Whether a new batch of the same rows would do a commit again. */
  private wouldRepeat = false
  /** Whether a row in doubt has a `verify`, which may yet settle it. */
  private mayVerify = false

  constructor(private readonly batch: OpenBatch) {}

  /** Takes every row as it ends. */
  note({ row, diagnostic }: RowReport, history: History | undefined): void {
    this.wouldRepeat ||= history !== undefined && wouldRepeat(history)
    const kind = history?.isRejected ? this.rejected : history?.toSettle ? this.inDoubt : this.others
    if (diagnostic) kind.push(row)
    if (diagnostic && history?.toSettle?.start?.verify) this.mayVerify = true
  }

  get count(): number {
    return this.inDoubt.length + this.rejected.length + this.others.length
  }

  get diagnostic(): DiagnosticData {
    const correcting = this.rejected.length > 0 ? [this.howToCorrect()] : []
    return {
      code: "batch.failed",
      message: `${this.count} of ${plural(this.batch.jobs.length, "row")} failed.`,
      hint: [...correcting, ...this.howToFinish(), "See them:         browserflow inspect"].join("\n"),
    }
  }

  private howToCorrect(): string {
    const [it, that] = this.rejected.length === 1 ? ["it", "that row"] : ["them", "those rows"]
    return `The site rejected ${nameRows(this.rejected)}. Correct ${it}, and run ${
      this.wouldRepeat ? `only ${that} again: a commit without a once key is done anew by each batch` : "the file again"
    }.`
  }

  private howToFinish(): ReadonlyArray<string> {
    const { batch, inDoubt, rejected, others } = this
    const resume = `browserflow resume ${batch.batchId}${rejected.length > 0 ? "  (it also sends the rejected rows again)" : ""}`
    if (inDoubt.length === 0)
      return others.length > 0 ? [`Try ${rejected.length > 0 ? "the rest" : "those"} again:  ${resume}`] : []
    return [
      ...(this.mayVerify ? [`To let verify look again: ${resume}`] : []),
      `${plural(inDoubt.length, "row")} had begun a commit. Look at the site, and settle each:`,
      ...howToSettle(batch, inDoubt),
      `Then finish it:   ${resume}`,
    ]
  }
}
