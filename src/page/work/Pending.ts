import type { Work } from "../Protocol.js"
import { type Cause, currentCause, latest, scriptsOf } from "./Cause.js"
import { now } from "./Intercept.js"

/* What the page has set going and not finished. */

interface Begun extends Pick<Work, "kind" | "method" | "url" | "delay"> {
  readonly cause: Cause
  readonly since: number
  /** When to stop believing in it: a hidden frame's timers may never fire, and a navigation may be called off. */
  readonly until?: number
}

const pending = new Set<Begun>()

/** Gives the function that ends it. */
export const begin = (work: Begun): (() => void) => {
  pending.add(work)
  return () => void pending.delete(work)
}

export const hold = (kind: Work["kind"], ms: number, delay?: number): (() => void) =>
  begin({ kind, delay, cause: currentCause(), since: now(), until: now() + ms })

export const pendingWork = (): ReadonlyArray<Work> => {
  for (const work of pending) if (work.until !== undefined && work.until < now()) pending.delete(work)
  return [...pending].map(({ kind, method, url, delay, since, cause }) => ({
    kind,
    method,
    url,
    delay,
    age: now() - since,
    isPrompted: cause.actedAt === latest.action,
    scripts: scriptsOf(cause),
  }))
}
