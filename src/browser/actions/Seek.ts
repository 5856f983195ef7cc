import type { Frame } from "playwright-core"
import type { Finder } from "../../core/domain/Locator.js"
import { partsOf, type Target } from "../../core/domain/Target.js"
import type { Way } from "../../page/query/Paging.js"
import type { Call } from "../Call.js"
import { checkResults } from "../outcome/Results.js"
import { aimed } from "../PageScript.js"
import { frameFor } from "./Frames.js"
import { letPageAnswer, prepare } from "./Guards.js"

/* Looking for an element in the parts of a list that are not drawn: by scrolling, and by turning its pages. */

const MOST_PAGES = 1000
/** What does not name a row is more likely late than out of view, and scrolling may close what it is to show in. */
const LATE_MS = 1000

const targetsIn = (finder: Finder): ReadonlyArray<Target> =>
  "locators" in finder
    ? finder.locators.flatMap(({ value, within }) => [typeof value === "string" ? [] : value, within ?? []].flat())
    : [finder]

/** "The fifth row" is another one wherever the list is scrolled to. */
const goesByPlace = (finder: Finder): boolean =>
  ("locators" in finder && finder.locators.some(({ by }) => by === "path")) ||
  targetsIn(finder)
    .flatMap(partsOf)
    .some(({ nth, column, cells }) => nth !== undefined && column === undefined && !(cells && nth === 0))

/** The texts by which it says which row it means. */
const keysOf = ({ session }: Call, finder: Finder): ReadonlyArray<string> => {
  const parts = targetsIn(finder).flatMap(partsOf)
  const texts = parts.flatMap((part) => Object.values(part).filter((value) => typeof value === "string"))
  return [
    ...("locators" in finder ? finder.locators.flatMap(({ row }) => row?.texts ?? []) : []),
    ...parts.flatMap(({ has, hasText }) => hasText ?? has?.text ?? has?.name ?? []),
    ...parts.flatMap(({ cells = [] }) => cells.flatMap(({ text }) => text ?? [])),
    ...session.setting.values.filter((value) => value !== "" && texts.some((text) => text.includes(value))),
  ]
}

/** One call's search for one element. */
export class Search {
  private readonly keys: ReadonlyArray<string>
  private isDone: boolean
  /** How many pages it has looked at. */
  pages = 1

  constructor(
    private readonly call: Call,
    private readonly finder: Finder,
    private readonly op?: string,
  ) {
    this.keys = keysOf(call, finder)
    this.isDone = call.timeout === 0 || call.hasActed || goesByPlace(finder)
  }

  private async frame(): Promise<Frame | undefined> {
    const frame = await frameFor(this.call, this.finder)
    return "look" in frame ? undefined : frame
  }

  /** A row is looked for to the end of the list, and anything else for as long as the op would wait for it. */
  async scroll(): Promise<boolean> {
    const { call, keys } = this
    const frame = goesByPlace(this.finder) ? undefined : await this.frame()
    if (frame) await call.ask(frame, "beginSeeking", this.finder, this.op, keys)
    while (frame && (keys.length > 0 || !call.isOver)) {
      const step = await call.ask(frame, "seekOn")
      if (!step || step.is === "done") return step?.result === true
      call.checkAlive()
      if (keys.length > 0) call.restart()
      await prepare(call)
    }
    return false
  }

  private async place(pager: number): Promise<string | undefined> {
    const frame = await this.frame()
    return frame && this.call.ask(frame, "pageOfList", pager)
  }

  /** Says whether it has come to a page that is not among those `seen`. */
  private async turn(pager: number, way: Way, seen: Set<string | undefined>): Promise<boolean> {
    const { call } = this
    const [frame, before] = [await this.frame(), await this.place(pager)]
    if (!frame || seen.add(before).size > MOST_PAGES || !(await call.ask(frame, "aimAtPager", pager, way))) return false
    call.checkAlive()
    call.restart()
    // What the pager sends is no earlier op's doing.
    call.session.ledger.begin(false)
    await call.browsing(async () => {
      await aimed(frame, "part").click({ timeout: call.remaining })
      await letPageAnswer(call)
      while ((await this.place(pager)) === before && call.elapsed < 2 * LATE_MS) await call.pause()
      await prepare(call)
    })
    checkResults(call, { op: "turn" })
    return !seen.has(await this.place(pager))
  }

  /** To the last page, and then to the first, where a row that is only late will show. */
  private async leaf(pager: number): Promise<void> {
    for (const seen = new Set<undefined>(); await this.turn(pager, "on", seen); this.pages++)
      if (await this.scroll()) return
    const later = this.pages - 1
    for (let back = 1, seen = new Set<undefined>(); await this.turn(pager, "back", seen); back++) {
      if (back > later) this.pages++
      if (back >= later && (await this.scroll())) return
    }
  }

  /** Where a look has found nothing. Says whether it is worth another. */
  async widen(): Promise<boolean> {
    const { call, keys } = this
    if (this.isDone || (keys.length === 0 && call.elapsed < Math.min(LATE_MS, call.timeout / 2))) return false
    this.isDone = true
    // Only recording may take a pager for this list's without having seen the element in it.
    const pager = call.known.pagedBy ?? (call.session.mode.isWatched ? 1 : undefined)
    // A list that is being gone through keeps its own place among its pages.
    const isRowAtHand = targetsIn(this.finder)
      .flatMap(partsOf)
      .some(({ cells }) => cells)
    if (!(await this.scroll()) && pager !== undefined && keys.length > 0 && !isRowAtHand) await this.leaf(pager)
    return true
  }
}
