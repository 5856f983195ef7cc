import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { plural } from "../../core/domain/Text.js"
import type { History } from "../../core/journal/History.js"
import { type Remedy, wouldRepeat } from "../advice/Remedies.js"
import type { OpenBatch, RowReport } from "./Batches.js"
import { nameRows } from "./RowList.js"
import { howToSettle } from "./Settling.js"

/** The rows of a batch that have failed, by what leads on from there. */
export class Failures {
  private readonly inDoubt: Array<number> = []
  private readonly rejected: Array<number> = []
  private readonly resumable: Array<number> = []
  /** Those that would only fail in the same way again. */
  private readonly lasting: Array<number> = []
  /** By Recording, the command that repairs it. */
  private readonly repairs = new Map<string, string>()
  /** Whether a new batch of the same rows would do a commit again. */
  private wouldRepeat = false
  /** Whether a row in doubt has a `verify`, which may yet settle it. */
  private mayVerify = false

  constructor(private readonly batch: OpenBatch) {}

  /** Takes every row as it ends. */
  note({ row, diagnostic }: RowReport, history: History | undefined, remedies: ReadonlyArray<Remedy>): void {
    this.wouldRepeat ||= history !== undefined && wouldRepeat(history)
    if (!diagnostic) return
    const others = !history?.end || remedies.some(({ kind }) => kind === "resume") ? this.resumable : this.lasting
    const kind = history?.isRejected ? this.rejected : history?.toSettle ? this.inDoubt : others
    kind.push(row)
    for (const { recording, command } of remedies)
      if (recording && command && !this.repairs.has(recording)) this.repairs.set(recording, command)
    if (history?.toSettle?.start?.verify) this.mayVerify = true
  }

  get count(): number {
    return this.inDoubt.length + this.rejected.length + this.resumable.length + this.lasting.length
  }

  get diagnostic(): DiagnosticData {
    const { rejected, lasting, repairs } = this
    const correcting = [
      ...(rejected.length > 0 ? [this.howToCorrect(`The site rejected ${nameRows(rejected)}. Correct`, rejected)] : []),
      ...[...repairs].map(([name, command]) => `Mend ${name}: ${command}`),
      ...(lasting.length > 0
        ? [this.howToCorrect(`A resume would not help ${nameRows(lasting)}. Mend what stopped`, lasting)]
        : []),
    ]
    return {
      code: "batch.failed",
      message: `${this.count} of ${plural(this.batch.jobs.length, "row")} failed.`,
      hint: [...correcting, ...this.howToFinish(), `See them:         browserflow inspect ${this.batch.batchId}`].join(
        "\n",
      ),
    }
  }

  private howToCorrect(opening: string, rows: ReadonlyArray<number>): string {
    const [it, that] = rows.length === 1 ? ["it", "that row"] : ["them", "those rows"]
    return `${opening} ${it}, and run ${
      this.wouldRepeat ? `only ${that} again: a commit without a once key is done anew by each batch` : "the file again"
    }.`
  }

  private howToFinish(): ReadonlyArray<string> {
    const { batch, inDoubt, rejected, resumable, count } = this
    const resume = `browserflow resume ${batch.batchId}`
    const resends = rejected.length > 0 ? ["That also sends the rejected rows again."] : []
    if (inDoubt.length === 0)
      return resumable.length > 0
        ? [`Try ${resumable.length < count ? "the rest" : "those"} again:  ${resume}`, ...resends]
        : []
    return [
      ...(this.mayVerify ? [`To let verify look again: ${resume}`] : []),
      `${plural(inDoubt.length, "row")} had begun a commit. Look at the site, and settle each:`,
      ...howToSettle(batch, inDoubt),
      `Then finish it:   ${resume}`,
      ...resends,
    ]
  }
}
