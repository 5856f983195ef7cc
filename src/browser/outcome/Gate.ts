import type { BrowserContext, CDPSession, Frame, Page } from "playwright-core"
import { originOf } from "../../core/domain/Address.js"
import { ignoreGone } from "../Failures.js"
import type { Launcher } from "../launch/Launcher.js"
import { isWrite } from "./Exchange.js"
import type { Writes } from "./Writes.js"

const RESOURCE_TYPES = ["Document", "XHR", "Fetch", "Ping"] as const

export interface Write {
  readonly method: string
  readonly url: string
}

export interface Reply {
  readonly url: string
  readonly status: number
  readonly headers: ReadonlyArray<{ readonly name: string; readonly value: string }>
}

/** Gives other headers for a document's reply, or says whether it may go on as it is. */
export type Screen = (reply: Reply) => Reply["headers"] | boolean

/**
 * Holds each write before it leaves the browser, and adds the headers that belong to an origin. It is CDP's Fetch domain,
 * which sees every hop of a redirect. Playwright's routes would switch the cache off, and its headers go to every origin.
 */
export class Gate {
  /** By origin, and then by lower-case name. */
  readonly headers = new Map<string, ReadonlyMap<string, string>>()
  private readonly posts = new Map<Page | Frame, Promise<CDPSession | undefined>>()
  private readonly screens = new Map<CDPSession | undefined, Screen>()

  constructor(
    private readonly context: BrowserContext,
    private readonly writes: Writes,
    private readonly proxy: Launcher["proxy"],
  ) {}

  /** Says whether it could. It cannot for a page that has gone, or for a frame in its page's process, which that page covers. */
  async guard(owner: Page | Frame): Promise<boolean> {
    const post = this.posts.get(owner) ?? this.open(owner).catch(ignoreGone)
    this.posts.set(owner, post)
    return (await post) !== undefined
  }

  async setHeader(origin: string, name: string, value: string): Promise<void> {
    this.headers.set(origin, new Map(this.headers.get(origin)).set(name.toLowerCase(), value))
    // A page may have closed since.
    await Promise.allSettled([...this.posts.values()].map(async (post) => this.enable(await post)))
  }

  async screen(page: Page, screen: Screen): Promise<void> {
    await this.guard(page)
    const cdp = await this.posts.get(page)
    this.screens.set(cdp, screen)
    await this.enable(cdp)
  }

  private async enable(cdp: CDPSession | undefined): Promise<void> {
    const patterns = this.headers.size > 0 ? [{}] : RESOURCE_TYPES.map((resourceType) => ({ resourceType }))
    const replies = this.screens.has(cdp) ? [{ resourceType: "Document", requestStage: "Response" } as const] : []
    await cdp?.send("Fetch.enable", {
      patterns: [...patterns, ...replies],
      handleAuthRequests: Boolean(this.proxy?.username),
    })
  }

  /** The browser asks only one of its listeners, which is no longer Playwright's. A second asking means a wrong password. */
  private answerProxy(cdp: CDPSession): void {
    const { username = "", password = "" } = this.proxy ?? {}
    const answered = new Set<string>()
    cdp.on("Fetch.authRequired", ({ requestId, authChallenge: { source } }) => {
      const response = source === "Proxy" && !answered.has(requestId) ? "ProvideCredentials" : "CancelAuth"
      answered.add(requestId)
      cdp
        .send("Fetch.continueWithAuth", { requestId, authChallengeResponse: { response, username, password } })
        .catch(ignoreGone)
    })
  }

  private passReply(cdp: CDPSession, requestId: string, reply: Reply): Promise<unknown> {
    const headers = this.screens.get(cdp)?.(reply) ?? true
    if (headers === true) return cdp.send("Fetch.continueRequest", { requestId })
    if (headers === false) return cdp.send("Fetch.failRequest", { requestId, errorReason: "Aborted" })
    return cdp.send("Fetch.continueResponse", { requestId, responseCode: reply.status, responseHeaders: [...headers] })
  }

  private async open(owner: Page | Frame): Promise<CDPSession> {
    const cdp = await this.context.newCDPSession(owner)
    const released = new Map<string | undefined, Write & { readonly at: number }>()
    let isListening = false
    cdp.on("Network.requestWillBeSentExtraInfo", ({ requestId }) => {
      const write = released.get(requestId)
      if (write) this.writes.noteSent(write, performance.now() - write.at)
      released.delete(requestId)
    })
    cdp.on("Fetch.requestPaused", async (paused) => {
      const { requestId, request, responseStatusCode: status, responseHeaders = [] } = paused
      const { method, url, postData = "" } = request
      if (status !== undefined)
        return this.passReply(cdp, requestId, { url, status, headers: responseHeaders }).catch(ignoreGone)
      const type = Object.entries(request.headers).find(([name]) => name.toLowerCase() === "content-type")?.[1]
      const added = this.headers.get(originOf(url))
      const kept = Object.entries(request.headers).filter(([name]) => !added?.has(name.toLowerCase()))
      const headers = added && [...kept, ...added].map(([name, value]) => ({ name, value }))
      try {
        if (!paused.redirectedRequestId && isWrite(method, postData, type)) {
          if (!(await this.writes.admit({ method, url })))
            return await cdp.send("Fetch.failRequest", { requestId, errorReason: "Aborted" })
          // Not awaited: a page that is being left does not answer until this request has.
          if (!isListening) cdp.send("Network.enable", { maxTotalBufferSize: 0 }).catch(ignoreGone)
          isListening = true
          released.set(paused.networkId, { method, url, at: performance.now() })
        }
        return await cdp.send("Fetch.continueRequest", { requestId, headers })
      } catch {
        return ignoreGone()
      }
    })
    this.answerProxy(cdp)
    await this.enable(cdp)
    return cdp
  }
}
