import type { KnownRequests } from "../../core/capability/Browser.js"
import { type Exchange, isFailure, isOver } from "./Exchange.js"
import { isAmong } from "./Keys.js"

/** It has ended, and the page that sent it has not looked at the reply. */
const wasIgnored = (exchange: Exchange): boolean => {
  const { sending, isHeeded, isWrite, status } = exchange
  return sending !== undefined && !isHeeded && isOver(exchange) && (isWrite || status !== undefined) && status !== 0
}

/** How a Run treats each request, by what recording learned of it. */
export class Requests {
  /** Whether recording has sorted all the requests that it saw. */
  readonly areKnown: boolean
  /** The keys of requests that an op has waited out. */
  readonly givenUp = new Set<string>()
  /** While recording: the keys of the requests that a value or a form came from. */
  readonly sources = new Set<string>()
  /** While recording: by the place that sets it, whether a timer has never done more than tell the time. */
  private readonly clocks = new Map<string, boolean>()

  constructor(private readonly known: KnownRequests | undefined) {
    this.areKnown = known?.aside !== undefined
  }

  isAwaited(key: string): boolean {
    return isAmong(this.known?.awaited ?? [], key)
  }

  /** A value came from one such request, and the next never ended. */
  isLongPoll(key: string): boolean {
    return this.isAwaited(key) && isAmong(this.known?.background ?? [], key)
  }

  isBackground(key: string): boolean {
    return !this.isAwaited(key) && isAmong(this.known?.background ?? [], key)
  }

  isAside(key: string): boolean {
    return !this.isAwaited(key) && isAmong(this.known?.aside ?? [], key)
  }

  mayFail(key: string): boolean {
    return this.isAside(key) || this.isBackground(key) || isAmong(this.known?.failing ?? [], key)
  }

  hasSeen(key: string): boolean {
    return this.isAwaited(key) || this.mayFail(key)
  }

  noteClock(places: ReadonlyArray<string>, isIdle: boolean): void {
    for (const place of places) this.clocks.set(place, isIdle && this.clocks.get(place) !== false)
  }

  /** Sorts what recording saw. `writes` are the commits' own, which each op keeps for itself. */
  learn(exchanges: ReadonlyArray<Exchange>, writes: ReadonlyArray<Exchange>): KnownRequests {
    const own = exchanges.filter(
      ({ kind, key, isOwn, isAlien, isWrite }) =>
        !isAlien &&
        (kind === "document" ? isWrite : isOwn && kind !== "script") &&
        !writes.some((write) => write.key === key),
    )
    const failed = new Set(exchanges.filter(isFailure).map(({ key }) => key))
    const awaited = [...this.sources].filter((key) => !failed.has(key)).sort()
    // A poll comes by chance within a short recording, and a Run knows it by itself.
    const keys = [...new Set(own.flatMap(({ key, sending }) => (sending?.isBackground ? [] : key)))].filter(
      (key) => !awaited.includes(key),
    )
    const isIdle = (key: string): boolean =>
      this.givenUp.has(key) || own.every((each) => each.key !== key || wasIgnored(each))
    const clocks = [...this.clocks].flatMap(([place, isClock]) => (isClock ? place : [])).sort()
    return {
      awaited,
      ...(clocks.length > 0 && { clocks }),
      aside: keys.filter((key) => !isIdle(key)).sort(),
      background: [...keys.filter(isIdle), ...awaited.filter((key) => this.givenUp.has(key))].sort(),
    }
  }
}
