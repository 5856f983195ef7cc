import type { Request, Response } from "playwright-core"
import { addressOf, type Exchange, isOver } from "./Exchange.js"

const MOST_READS = 500

const addressIn = (request: Request): string => addressOf(request.method(), request.url())

/**
 * A request that goes through a service worker is two: the page's and the worker's, of which the browser may tell in
 * either order. What counts is the site's answer to the worker, whatever the worker then tells the page.
 */
export class Relayed {
  /** The workers' latest read of each address. One that only fills a cache is nothing that a page waits for. */
  private readonly reads = new Map<string, Request>()
  /** The workers' writes that no page's write is known to be. */
  private readonly own = new Set<Exchange>()
  /** The pages' writes that a worker has answered without asking the site. They are open until it does. */
  readonly kept = new Set<Exchange>()

  noteRead(request: Request): void {
    if (this.reads.size >= MOST_READS) this.reads.clear()
    this.reads.set(addressIn(request), request)
  }

  noteWrite(exchange: Exchange): void {
    this.own.add(exchange)
  }

  /** The write that this request is the other half of. `action` is the number of the latest. */
  twinOf(request: Request, exchanges: ReadonlyArray<Exchange>, action: number): Exchange | undefined {
    const isByWorker = request.serviceWorker() !== null
    const isHalf = (each: Exchange): boolean =>
      isByWorker ? each.isWrite && !isOver(each) && !each.request?.serviceWorker() : each.action === action
    const twin = (isByWorker ? exchanges : [...this.own]).find(
      (each) => each.request && isHalf(each) && addressIn(each.request) === addressIn(request),
    )
    if (twin) for (const halves of [this.own, this.kept]) halves.delete(twin)
    return twin
  }

  /** The status that counts, of a reply that a worker has given to a page. A write gets none from there. */
  statusOf(exchange: Exchange, response: Response): number | undefined {
    if (exchange.isWrite && exchange.firstStatus === undefined) {
      if (!exchange.request?.serviceWorker()) this.kept.add(exchange)
      return undefined
    }
    if (exchange.request?.serviceWorker()) return undefined
    const read = this.reads.get(addressIn(response.request()))
    const status = read?.existingResponse()?.status() ?? (read?.failure() ? 0 : 200)
    return status === 0 || status >= 400 ? status : response.status()
  }

  /** A worker may send what it has kept to another address. That write's answer is then the answer to both. */
  shareAnswers(): void {
    for (const write of this.kept) {
      const sent = [...this.own].find(
        (each) => each.action >= write.action && each.status !== undefined && (each.carries || !write.carries),
      )
      if (!sent) continue
      Object.assign(write, { firstStatus: sent.firstStatus, status: sent.status })
      this.kept.delete(write)
    }
  }
}
