import type { Proof, Source } from "../../core/domain/Proof.js"
import type { Link, Provenance, Work } from "../../page/Protocol.js"
import type { Call } from "../Call.js"
import { failure } from "../Failures.js"
import type { Session } from "../Session.js"
import { type Exchange, isFailure, isJson } from "./Exchange.js"
import { isSameKey, showRequest } from "./Keys.js"
import { hasFailed, refusalOf } from "./Results.js"

/* A value is read once the work that recording saw change it has ended. */

/** How long a value that comes in steps must stay the same. */
const REST_MS = 1500
/** How long recording gives a channel to answer, and a poll to bring something. */
export const ANSWER_MS = 3000
const POLL_MS = 5000
/** The longest timer that recording sits out, unless the op's own timeout is longer than usual. */
export const LONGEST_TIMER_MS = 6000

const keyOf = (session: Session, { method = "GET", url }: Link): string | undefined => url && session.keyOf(method, url)

const isPaced = ({ by }: Link): boolean => by === "timer" || by === "stream" || by === "channel"

const sourceOf = (session: Session, link: Provenance["links"][number], hasActed: boolean): Source => {
  const { by, shape, isAlive, isLatest } = link
  const at = keyOf(session, link)
  const isAnswer = (isLatest && hasActed) || undefined
  if (by === "script") return { by: "request", at }
  if (by === "load" || by === "animation") return { by }
  if (by === "timer") return { by: isAlive ? "poll" : "timer", isAnswer }
  const latest = by === "request" ? latestOf(session, { by, at }) : undefined
  return {
    by: by === "stream" && isAlive ? "channel" : by,
    at,
    shape,
    isAnswer,
    isJson: (latest && isJson(latest)) || undefined,
  }
}

/** While recording: notes the requests that a form or a value came from. */
export const noteUse = (session: Session, links: ReadonlyArray<Link>): void => {
  for (const link of links)
    if (link.by === "request" || link.by === "script") session.requests.sources.add(keyOf(session, link) ?? "")
}

export const learnSources = (
  session: Session,
  { links, hasActed, steps, restedFor }: Provenance,
): Pick<Proof, "sources" | "pace"> => {
  noteUse(session, links)
  const failed = session.ledger.exchanges.filter(isFailure)
  const texts = links
    .map((link) => sourceOf(session, link, hasActed))
    .filter(({ at }) => !failed.some(({ key }) => key === at))
    .map((source) => [JSON.stringify(source), source] as const)
  const sources = [...new Map(texts.toSorted(([a], [b]) => (a < b ? -1 : 1))).values()]
  const goesOn = sources.some(({ by }) => by === "poll" || by === "channel")
  const pace = !goesOn || steps < 2 ? undefined : restedFor < REST_MS ? "restless" : "gradual"
  return { sources: sources.length > 0 ? sources : undefined, pace }
}

/** While recording: whether something may yet change the value. `waited` counts from the first read after the action. */
export const mayStillChange = (
  { links, open, askedAgo = ANSWER_MS, restedFor }: Provenance,
  waited: number,
): boolean => {
  const paced = links.filter((link) => isPaced(link) && link.isLatest)
  if (paced.length > 0) return restedFor < REST_MS && paced.some(({ by, isAlive }) => isAlive || by === "channel")
  return askedAgo < ANSWER_MS || (waited < POLL_MS && open.some(({ by }) => by === "timer" || by === "animation"))
}

export interface Awaited {
  readonly what: string
  /** Where time runs out, the value is known not to have come. Otherwise it has come, and was the same as before. */
  readonly isNeeded: boolean
  readonly isTimer?: boolean
}

const cameFrom = (session: Session, { at = "", isAnswer }: Source, { links }: Provenance): boolean =>
  links.some((link) => (link.isLatest || !isAnswer) && isSameKey(at, keyOf(session, link) ?? ""))

const awaitedFor = (
  call: Call,
  source: Source,
  provenance: Provenance,
  timers: ReadonlyArray<Work>,
): Awaited | undefined => {
  const { session } = call
  const { by, at, shape, isAnswer } = source
  const { links, open, heard, hasActed, hasChangedSinceAction } = provenance
  const isIt = (link: Link): boolean =>
    at === undefined
      ? link.by === (by === "poll" ? "timer" : by)
      : isPaced(link) && isSameKey(at, keyOf(session, link) ?? "") && link.shape === shape
  const changes = links.filter((link) => isIt(link) && (link.isLatest || !isAnswer))
  const hasCome = changes.length > 0
  const awaited = (isDue: boolean, what: string, isNeeded = true): Awaited | undefined =>
    isDue ? { what, isNeeded, isTimer: by === "timer" || by === "poll" } : undefined
  switch (by) {
    case "request": {
      const wasSent = session.ledger.exchanges.some(
        ({ key, action }) => action >= session.ledger.lastQuestion && isSameKey(`${at}`, key),
      )
      // The reply said "not yet", and the page will ask again.
      const isPutOff = timers.some(({ isPrompted }) => isPrompted)
      const isAskingAgain = isPutOff || open.some((link) => link.by === "timer")
      if (wasSent && isAnswer && isAskingAgain && !cameFrom(session, source, provenance))
        return awaited(
          hasChangedSinceAction || isPutOff,
          `${at}, which has yet to give the value`,
          hasChangedSinceAction,
        )
      return awaited(
        isAnswer === true && hasActed && !hasChangedSinceAction && !wasSent,
        `${at}, which the page has not sent`,
      )
    }
    case "timer":
    case "poll": {
      if (by === "timer" && changes.some(({ isAlive }) => isAlive))
        return awaited(true, "a timer that keeps changing it")
      const isTimerDue = timers.some(({ delay = 0 }) => delay <= call.patience)
      if (hasCome) return awaited(by === "timer" && isTimerDue, "a timer", false)
      return awaited(isTimerDue || open.some(isIt), "a timer", by === "timer" || isAnswer === true || !heard.some(isIt))
    }
    case "stream":
      return awaited(open.some(isIt) || !(hasCome || heard.some(isIt)), `the stream ${at}`)
    case "channel":
      return awaited(!hasCome, `an answer from ${at?.replace(/^\w+ /, "")}`, !heard.some(isIt))
    case "animation":
      return awaited(!hasCome && open.some(isIt), "an animation")
    case "load":
      return undefined
  }
}

/** In a Run: what the value is still waiting for, the most needed first. */
export const awaitedBy = (call: Call, provenance: Provenance, timers: ReadonlyArray<Work>): Awaited | undefined => {
  const { sources = [], pace } = call.known
  const all = sources.flatMap((source) => awaitedFor(call, source, provenance, timers) ?? [])
  if (pace === "gradual" && provenance.restedFor < REST_MS)
    all.push({ what: "the value, which keeps changing", isNeeded: true })
  return all.find(({ isNeeded }) => isNeeded) ?? all[0]
}

const latestOf = ({ ledger }: Session, { at }: Source): Exchange | undefined =>
  ledger.exchanges.findLast(({ key, isAborted }) => at !== undefined && !isAborted && isSameKey(at, key))

/** Fails where the latest request that the value comes from has failed. */
export const checkSources = ({ session, known: { sources = [] } }: Call, allowed: ReadonlyArray<number> = []): void => {
  for (const latest of sources.flatMap((source) => latestOf(session, source) ?? []))
    if (hasFailed(latest) && !allowed.includes(latest.status ?? 0)) throw refusalOf(latest)
}

/** Fails where such a request has left the value as it was, and its reply holds an error or is no longer JSON. */
export const checkReplies = async (
  { session, known: { sources = [] } }: Call,
  provenance: Provenance | undefined,
): Promise<void> => {
  for (const source of sources) {
    const latest = provenance && !cameFrom(session, source, provenance) ? latestOf(session, source) : undefined
    if (!latest || isFailure(latest)) continue
    const isOtherKind = source.isJson && !isJson(latest) && latest.status === 200
    const complaint = isOtherKind ? latest.contentType : await latest.complaint?.()
    if (complaint)
      throw failure(
        "page_error",
        `${showRequest(latest)}, which the value comes from, was answered with ${session.quote(complaint, 200)}.`,
      )
  }
}
