import type { BrowserContext, Frame, Page, Request } from "playwright-core"
import { retryAfterOf } from "../../core/capability/Net.js"
import { isWebAddress } from "../../core/domain/Address.js"
import type { Work } from "../../page/Protocol.js"

export interface Load {
  readonly request: Request
  readonly since: number
  /** Undefined for the first document of a page that is still opening. */
  readonly frame: Frame | undefined
}

/** How a page's latest document arrived. */
export interface Arrival {
  readonly url: string
  readonly status?: number
  readonly retryAfter?: number | undefined
  readonly error?: string
}

/** The page follows these itself, since only there is it known what started them and whether their replies are read. */
const FOLLOWED_IN_PAGE = /^(fetch|xhr|eventsource|websocket|ping|media|other|manifest|texttrack|prefetch|cspreport)$/

/** For this long, the look that ended an action stands for the first look of the next op. */
const FRESH_MS = 50

/** A worker's request has none, and Playwright throws. */
export const frameOf = (request: Request): Frame | undefined => {
  try {
    return request.frame()
  } catch {
    return undefined
  }
}

/** The documents, scripts, styles and images that a context is loading. */
export class Traffic {
  private readonly loads = new Map<Request, Load>()
  private readonly documents = new Map<Request, Arrival>()
  /** The loads that have ended since they were last taken. */
  private ended: Array<Load> = []
  private idle: { readonly at: number; readonly timers: ReadonlyArray<Work> } | undefined

  constructor(context: BrowserContext) {
    context.on("request", (request) => {
      if (FOLLOWED_IN_PAGE.test(request.resourceType()) || !isWebAddress(request.url())) return
      // A page that a service worker loads something for is waiting for that itself.
      if (request.serviceWorker()) return
      this.loads.set(request, { request, since: Date.now(), frame: frameOf(request) })
    })
    context.on("response", (response) => {
      const request = response.request()
      if (request.isNavigationRequest())
        this.arrive(request, { status: response.status(), retryAfter: retryAfterOf(response.headers()) })
    })
    context.on("requestfinished", (request) => this.end(request))
    context.on("requestfailed", (request) => {
      const error = request.failure()?.errorText ?? ""
      // A download, an empty reply and a navigation that gave way to another are all "aborted".
      if (request.isNavigationRequest() && !error.includes("ERR_ABORTED") && !this.documents.get(request)?.status)
        this.arrive(request, { error })
      this.end(request)
    })
  }

  private arrive(request: Request, how: Omit<Arrival, "url">): void {
    const frame = frameOf(request)
    if (frame?.parentFrame()) return
    for (const earlier of this.documents.keys()) if (frameOf(earlier) === frame) this.documents.delete(earlier)
    this.documents.set(request, { url: request.url(), ...how })
    // The browser does not always say that the loads of a document that was left have ended.
    const since = this.loads.get(request)?.since ?? 0
    for (const load of this.loads.values())
      if (frame && load.frame?.page() === frame.page() && load.since < since) this.loads.delete(load.request)
  }

  private end(request: Request): void {
    const load = this.loads.get(request)
    if (load) this.ended.push(load)
    this.loads.delete(request)
  }

  get inFlight(): ReadonlyArray<Load> {
    for (const { request, frame } of this.loads.values())
      if (frame && (frame.isDetached() || frame.page().isClosed())) this.loads.delete(request)
    return [...this.loads.values()]
  }

  get navigations(): ReadonlyArray<Load> {
    return this.inFlight.filter(({ request }) => request.isNavigationRequest())
  }

  /** Those that have no reply yet. Meanwhile, the page that is being left does not answer. */
  get arriving(): ReadonlyArray<Load> {
    return this.navigations.filter(({ request }) => !request.existingResponse())
  }

  /** For the loads whose end the browser never tells of. */
  forget(urls: ReadonlyArray<string>): void {
    for (const request of this.loads.keys()) if (urls.includes(request.url())) this.loads.delete(request)
  }

  /** An action has ended on a page that had nothing under way but these long timers. */
  noteIdle(timers: ReadonlyArray<Work>): void {
    this.idle = { at: Date.now(), timers }
  }

  /** Gives those timers if that was just now, and only once. */
  takeIdle(): ReadonlyArray<Work> | undefined {
    const { at = 0, timers } = this.idle ?? {}
    this.idle = undefined
    return Date.now() - at < FRESH_MS && this.inFlight.length === 0 ? timers : undefined
  }

  takeEnded(): ReadonlyArray<Load> {
    return this.ended.splice(0)
  }

  /** The page's latest document, where that has not been taken before. */
  takeArrival(page: Page): Arrival | undefined {
    const found = [...this.documents].findLast(([request]) => frameOf(request) === page.mainFrame())
    if (found) this.documents.delete(found[0])
    return found?.[1]
  }
}
