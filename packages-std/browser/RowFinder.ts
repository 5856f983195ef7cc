import type { Action, Diagnostic, Target } from "browserflow"
import * as Effect from "effect/Effect"
import type { Stage } from "./Definition.js"
import type { List, ListOp } from "./List.js"
import { actionsOf, type Way } from "./Trail.js"

/** A longer page of a list costs more to open again than a second tab does. */
const MOST_ROWS_TO_REOPEN = 200

interface Setting {
  /** How the list's first page was reached. */
  readonly start: Way | undefined
  readonly list: List
  readonly hasCommits: boolean
}

/** Goes from row to row of a list that has been read, and keeps its place in between. */
export class RowFinder {
  /** The rows that are left may be on later pages; the list has been read to its last page; or the place is lost. */
  private state: "within" | "at its end" | "lost" = "at its end"
  private wayToRow: Way | undefined
  private readonly needless = new Set<Action>()

  constructor(
    private readonly operation: ListOp,
    private readonly stage: Stage,
    private readonly setting: Setting,
  ) {}

  private look(row: Target): Effect.Effect<boolean, Diagnostic> {
    const { each: rows, timeout } = this.operation
    const { browser, trail } = this.stage
    const { list, hasCommits } = this.setting
    const isCheapToReopen = trail.way?.hasAddress && list.items.length / (list.turns + 1) <= MOST_ROWS_TO_REOPEN
    // After a commit, a list that had stayed open would be out of date.
    const staysOpen = (!hasCommits && !isCheapToReopen) || undefined
    this.wayToRow = trail.way
    return Effect.map(browser.act({ op: "enterRow", rows, row, staysOpen, timeout }), ({ isThere }) => isThere === true)
  }

  private lookOnward(row: Target): Effect.Effect<boolean, Diagnostic> {
    const { each: rows, next, timeout, dialog, commit, allowStatus = [] } = this.operation
    const options = { timeout, dialog, commit, allowStatus: [allowStatus].flat() }
    return Effect.gen(this, function* () {
      // Commits may have made the list longer.
      for (let turns = 0; !(yield* this.look(row)); turns++) {
        if (next === undefined || this.state === "at its end" || turns > 2 * this.setting.list.turns) return false
        if ((yield* this.stage.browser.act({ op: "turn", rows, next, ...options })).ended) return false
      }
      return true
    })
  }

  /** What was clicked away once, as a banner is, may not come again. */
  private repeat(action: Action): Effect.Effect<unknown, Diagnostic> {
    return Effect.catchIf(
      this.stage.again(action),
      ({ code }) => code === "tool.browser.locator_missing" && action.op === "click" && !action.opensPage,
      () => Effect.sync(() => this.needless.add(action)),
    )
  }

  private startAgain(): Effect.Effect<void, Diagnostic> {
    const { start } = this.setting
    return Effect.gen(this, function* () {
      for (const action of actionsOf(start)) if (!this.needless.has(action)) yield* this.repeat(action)
      this.stage.trail.way = start
      this.state = "within"
    })
  }

  /** Brings the page with a row into view. Says whether there is one. */
  enter(row: Target): Effect.Effect<boolean, Diagnostic> {
    return Effect.gen(this, function* () {
      if (this.state !== "lost" && (yield* this.lookOnward(row))) return true
      yield* this.startAgain()
      return yield* this.lookOnward(row)
    })
  }

  leave(): Effect.Effect<void, Diagnostic> {
    const { browser, trail } = this.stage
    const hasAddress = this.wayToRow?.hasAddress === true
    // The last page of a list that has shrunk may be gone.
    const leaving = browser.act({ op: "leaveRow", hasAddress, timeout: this.operation.timeout, allowStatus: [404] })
    return Effect.map(leaving, ({ isThere }) => {
      trail.way = this.wayToRow
      this.state = isThere ? "within" : "lost"
    })
  }

  /** For the ops after the list. */
  showList(): Effect.Effect<void, Diagnostic> {
    return this.state === "lost" ? this.startAgain() : Effect.void
  }
}
