import type { BrowserContext, CDPSession, Frame, Page } from "playwright-core"
import { originOf } from "../../domain/Address.js"
import { isWrite } from "./Exchange.js"

const RESOURCE_TYPES = ["Document", "XHR", "Fetch", "Ping"] as const

export interface Write {
  readonly method: string
  readonly url: string
}

export interface Keeper {
  /** Says whether a write may leave. It is held until then. */
  readonly admit: (write: Write) => Promise<boolean>
  /** The browser has put a write on the wire, this many milliseconds after it was let go. */
  readonly noteSent: (write: Write, delay: number) => void
}

/**
 * Holds each write before it leaves the browser, and adds the headers that belong to an origin. It is CDP's Fetch domain,
 * which sees every hop of a redirect. Playwright's routes would switch the cache off, and its headers go to every origin.
 */
export class Gate {
  /** By origin, and then by lower-case name. */
  readonly headers = new Map<string, ReadonlyMap<string, string>>()
  private readonly posts = new Map<Page | Frame, Promise<CDPSession | undefined>>()

  constructor(
    private readonly context: BrowserContext,
    private readonly keeper: Keeper,
  ) {}

  /** A page, or a frame that has a process of its own. Any other frame is covered by its page. */
  async guard(place: Page | Frame): Promise<void> {
    const post = this.posts.get(place) ?? this.open(place).catch(() => undefined)
    this.posts.set(place, post)
    await post
  }

  async setHeader(origin: string, name: string, value: string): Promise<void> {
    this.headers.set(origin, new Map(this.headers.get(origin)).set(name.toLowerCase(), value))
    // A page may have closed since.
    await Promise.allSettled([...this.posts.values()].map(async (post) => this.enable(await post)))
  }

  private async enable(cdp: CDPSession | undefined): Promise<void> {
    const patterns = this.headers.size > 0 ? [{}] : RESOURCE_TYPES.map((resourceType) => ({ resourceType }))
    await cdp?.send("Fetch.enable", { patterns })
  }

  private async open(place: Page | Frame): Promise<CDPSession> {
    const cdp = await this.context.newCDPSession(place)
    const released = new Map<string | undefined, Write & { readonly at: number }>()
    let isListening = false
    cdp.on("Network.requestWillBeSentExtraInfo", ({ requestId }) => {
      const write = released.get(requestId)
      if (write) this.keeper.noteSent(write, performance.now() - write.at)
      released.delete(requestId)
    })
    cdp.on("Fetch.requestPaused", async ({ requestId, networkId, redirectedRequestId, request }) => {
      const { method, url, postData = "" } = request
      const type = Object.entries(request.headers).find(([name]) => name.toLowerCase() === "content-type")?.[1]
      const isHeld = !redirectedRequestId && isWrite(method, postData, type)
      const added = this.headers.get(originOf(url))
      const kept = Object.entries(request.headers).filter(([name]) => !added?.has(name.toLowerCase()))
      const headers = added && [...kept, ...added].map(([name, value]) => ({ name, value }))
      try {
        if (isHeld && !(await this.keeper.admit({ method, url })))
          return void (await cdp.send("Fetch.failRequest", { requestId, errorReason: "Aborted" }))
        // Not awaited: a page that is being left does not answer until this request has.
        if (isHeld && !isListening) cdp.send("Network.enable", { maxTotalBufferSize: 0 }).catch(() => undefined)
        isListening ||= isHeld
        if (isHeld) released.set(networkId, { method, url, at: performance.now() })
        await cdp.send("Fetch.continueRequest", { requestId, headers })
      } catch {
        // The request was called off meanwhile, or its page has closed.
      }
    })
    await this.enable(cdp)
    return cdp
  }
}
