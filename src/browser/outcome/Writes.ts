import type { Call } from "../Call.js"
import { ignoreGone } from "../Failures.js"
import type { Session } from "../Session.js"
import { type Exchange, isUnprompted } from "./Exchange.js"
import type { Write } from "./Gate.js"

/** Two clocks are never quite together. */
const CLOCK_SLACK_MS = 2

/** Whether a write that no commit accounts for is known to change nothing. Its reply has yet to tell anything. */
const isHarmless = (exchange: Exchange, { session }: Call): boolean => {
  const { key, isOwn, isAlien, carries, sending, kind } = exchange
  const { requests, ledger } = session
  if (isAlien || sending?.isBackground) return true
  const isBeacon = kind === "beacon" || sending?.isBeacon === true
  if (isUnprompted(exchange)) return requests.hasSeen(key) || (!carries && (isBeacon || !isOwn || !requests.areKnown))
  // A form that a page sends by itself, as one for single sign-on does, or a worker's request.
  if (!sending && requests.hasSeen(key)) return true
  if (ledger.isCounter(key)) return !carries || !isOwn || isBeacon
  return isBeacon && !carries
}

/** A Delete may well be sent as a beacon, or by a timer. Only a link's own count is let go unasked. */
export const mayBeMeant = (write: Exchange, { ledger }: Session): boolean =>
  !write.isAlien && (write.carries || (!write.sending?.isForLink && ledger.writesOf([write.action]).includes(write)))

/** Where a person must agree to each commit. */
export interface Consent {
  /** For a write that a Run would take for harmless. */
  readonly isWanted: (exchange: Exchange) => boolean
  /** It gets the write, if that is known. */
  readonly ask: (exchange: Exchange | undefined) => Promise<boolean>
}

/** Sees to it that every write is journaled as a commit before it leaves, unless it is known to be harmless. */
export class Writes {
  /** The op under way. Between two ops there is no call to journal a commit for, so a write waits for the next. */
  private call: Call | undefined
  private waiting: Array<(call: Call) => void> = []
  private hasEnded = false
  private readonly deciding = new Set<Promise<unknown>>()

  /** Whether any call of the context has committed. */
  hasCommitted = false

  consent: Consent | undefined

  constructor(private readonly session: Session) {}

  noteCommit(): void {
    this.hasCommitted = true
  }

  open(call: Call): void {
    this.call = call
    for (const resume of this.waiting.splice(0)) resume(call)
  }

  /** From here on, nothing leaves until another op begins. */
  close(): void {
    this.call = undefined
  }

  /** No op will follow, so a write is refused from here on. Says false, and does nothing, where one is being held. */
  end(): boolean {
    this.hasEnded = this.waiting.length === 0
    return this.hasEnded
  }

  /** Waits until the writes that have come so far are journaled. */
  async drain(): Promise<void> {
    while (this.call && this.deciding.size > 0) await Promise.allSettled(this.deciding)
  }

  /** Says whether a write may leave. It is held until then. */
  admit({ method, url }: Write): Promise<boolean> {
    return this.admitExchange(() => this.session.ledger.leaving(method, url))
  }

  async admitExchange(find: () => Promise<Exchange | undefined>): Promise<boolean> {
    if (this.hasEnded) return false
    if (!this.session.mode.holdsWrites && !this.consent) return true
    const call = this.call ?? (await new Promise<Call>((resume) => this.waiting.push(resume)))
    const decision = this.decide(call, find)
    this.deciding.add(decision)
    const mayLeave = await decision.finally(() => this.deciding.delete(decision))
    return mayLeave ?? this.admitExchange(find)
  }

  /** Undefined where the op has ended meanwhile. */
  private async decide(call: Call, find: () => Promise<Exchange | undefined>): Promise<boolean | undefined> {
    const { consent, session } = this
    const exchange = call.hasCommitted && !consent ? undefined : await find()
    if (call !== this.call) return undefined
    if (exchange && isHarmless(exchange, call) && !consent?.isWanted(exchange)) return true
    // While recording, that a write is harmless is only the word of whoever is being asked about.
    if (session.mode.holdsWrites && (call.known.isHarmless || call.isBrowsing)) return true
    if (consent && !(await call.holdFor(consent.ask(exchange)))) return false
    if (!session.mode.holdsWrites) return true
    try {
      await call.commit()
      return true
    } catch (error) {
      session.fail(error)
      return false
    }
  }

  /**
   * The browser has put a write on the wire, `delay` milliseconds after it was let go. It tells only of the first sending.
   * If the one that was answered began later than that, there were two, which is in order where the first was turned
   * away for a password.
   */
  noteSent({ method, url }: Write, delay: number, wasChallenged: () => boolean): void {
    const exchange = this.session.ledger.exchanges.findLast((each) => each.method === method && each.url === url)
    const { request } = exchange ?? {}
    if (!exchange || !request) return
    request.response().then(() => {
      exchange.isResent = !wasChallenged() && request.timing().requestStart > delay + CLOCK_SLACK_MS
    }, ignoreGone)
  }
}
