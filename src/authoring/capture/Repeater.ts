import { mayRevisit } from "../../browser/actions/Navigation.js"
import type { Session } from "../../browser/Session.js"
import type { Panel } from "../../page/capture/Protocol.js"
import type { Pages } from "./Pages.js"
import type { RowList } from "./Round.js"
import type { Timeline } from "./Timeline.js"

const RETURN_MS = 30_000

/** The toolbar's way through a list's `do`, from the first move in a row to being back at the list. */
export class Repeater {
  private isReturning = false
  private complaint: string | undefined

  constructor(
    private readonly session: Session,
    private readonly timeline: Timeline,
    private readonly pages: Pages,
    /** Waits for what the last move has set going. */
    private readonly letFinish: () => Promise<void>,
  ) {}

  chooseKey(name: string): void {
    const { round } = this.timeline
    if (round?.keys.includes(name)) round.list.key = name
  }

  forgetComplaint(): void {
    this.complaint = undefined
  }

  /** `fault` is why what was shown would not hold for other rows. */
  async finish(fault: string | undefined): Promise<void> {
    const { round } = this.timeline
    if (round && !round.cells) this.complaint = "Nothing was done with a row yet. Click inside one, or Cancel"
    else if (round && fault === undefined) await this.returnTo(round.list)
  }

  /** The list stays, and is only read. */
  async cancel(): Promise<void> {
    const { round } = this.timeline
    this.timeline.dropRound()
    if (round) await this.returnTo(round.list)
  }

  /** As a Run does after each row. */
  private async returnTo(list: RowList): Promise<void> {
    const { session, timeline } = this
    const { page: number, pageUrl: url = "" } = list.where
    const end = timeline.add({ op: "leaveRow", list }, { page: number })
    this.isReturning = true
    try {
      await this.letFinish()
      const page = this.pages.numbered(number)
      if (!page || !timeline.isLast(end)) return
      end.intent = { op: "leaveRow", list, isAway: page.url() !== url }
      end.numbers = [session.ledger.begin(false)]
      for (const opened of this.pages.openedAfter(list)) await opened.close()
      session.tabs.activate(page)
      if (page.url() !== url && mayRevisit(session, url)) await page.goto(url, { timeout: RETURN_MS })
    } catch {
      // The person sees what has become of the page, and can go to the list themselves.
    } finally {
      this.isReturning = false
    }
  }

  panel(fault: string | undefined): Partial<Pick<Panel, "status" | "round">> {
    const { round } = this.timeline
    if (this.isReturning) return { status: "Going back to the list…" }
    if (!round) return {}
    const { list, keys, key, cells } = round
    const step = cells ? "Show the rest, then press Row finished" : "Show it on one row: click inside any"
    const note = keys.length === 0 ? "No field tells the rows apart, so nothing may be saved or sent" : undefined
    return {
      status: fault ?? this.complaint ?? step,
      round: { name: list.name, note, key, keys },
    }
  }
}
