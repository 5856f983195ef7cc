import type { Action, ActionOutcome } from "browserflow"

/** The actions that have led to a page, since the last that a page can be opened by. */
export interface Way {
  readonly action: Action
  readonly before: Way | undefined
  readonly url: string
  /** Its last action led to this address, so opening that should show the same. */
  readonly hasAddress: boolean
}

const LEADING: ReadonlySet<Action["op"]> = new Set<Action["op"]>([
  "fill",
  "type",
  "press",
  "click",
  "check",
  "select",
  "scroll",
  "drag",
  "turn",
  "close",
])

/** These change nothing that a list shows, but the next action may need them. */
const PREPARING: ReadonlySet<Action["op"]> = new Set<Action["op"]>(["hover", "waitFor", "waitForUrl"])

/** How a step has come to its page, so that it can go there again without doing a commit again. */
export class Trail {
  way: Way | undefined
  /** How many commits there have been. */
  commits = 0

  note(action: Action, { url, ended }: ActionOutcome, isCommit: boolean): void {
    const { way } = this
    if (isCommit) this.commits++
    if (isCommit || action.op === "navigate")
      this.way = {
        action: isCommit ? { op: "navigate", url, isRevisit: true } : action,
        before: undefined,
        url,
        hasAddress: true,
      }
    else if (LEADING.has(action.op) && !ended) this.way = { action, before: way, url, hasAddress: url !== way?.url }
    else if (PREPARING.has(action.op))
      this.way = { action, before: way, url, hasAddress: url !== way?.url || way.hasAddress }
  }
}

export const actionsOf = (way: Way | undefined): ReadonlyArray<Action> => {
  const actions: Array<Action> = []
  for (let at = way; at; at = at.before) actions.push(at.action)
  return actions.reverse()
}
