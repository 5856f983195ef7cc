import type { BrowserContext, CDPSession, Frame, Page } from "playwright-core"
import { originOf } from "../../core/domain/Address.js"
import { ignoreGone } from "../Failures.js"
import type { Route } from "../launch/Route.js"
import { Passwords } from "../session/Passwords.js"
import { isWrite } from "./Exchange.js"
import type { Writes } from "./Writes.js"

const RESOURCE_TYPES = ["Document", "XHR", "Fetch", "Ping"] as const

/** A CDP session of a page, a frame or a service worker. */
export type Post = Pick<CDPSession, "send" | "on">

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

/** `pages` is for those that have no screen of their own. */
interface CommonScreens {
  readonly pages?: Screen | undefined
  readonly workers?: Screen
}

const REPLIES = { requestStage: "Response" } as const
export const DOCUMENT_REPLIES = { ...REPLIES, resourceType: "Document" } as const

interface Paused {
  readonly requestId: string
  readonly request: { readonly url: string }
  readonly responseStatusCode?: number
  readonly responseHeaders?: Reply["headers"]
}

export const passReply = (cdp: Post, paused: Paused, screen: Screen | undefined): Promise<unknown> => {
  const { requestId, request, responseStatusCode: status, responseHeaders = [] } = paused
  const headers = screen && status !== undefined ? screen({ url: request.url, status, headers: responseHeaders }) : true
  const sent =
    headers === true
      ? cdp.send("Fetch.continueRequest", { requestId })
      : headers === false
        ? cdp.send("Fetch.failRequest", { requestId, errorReason: "Aborted" })
        : cdp.send("Fetch.continueResponse", { requestId, responseCode: status, responseHeaders: [...headers] })
  return sent.catch(ignoreGone)
}

/**
 * Holds each write before it leaves the browser, and adds the headers that belong to an origin. It is CDP's Fetch domain,
 * which sees every hop of a redirect. Playwright's routes would switch the cache off, and its headers go to every origin.
 */
export class Gate {
  /** By origin, and then by lower-case name. */
  readonly headers = new Map<string, ReadonlyMap<string, string>>()
  readonly passwords: Passwords
  /** Where this is set, a route holds the pages' writes in the Gate's stead, and the Gate asks it about each redirect. */
  mayFollow: ((url: string, isPage: boolean) => boolean) | undefined
  /** Whether the cache may hold another step's reply to this address. */
  isSecondHand: (url: string) => boolean = () => false
  private readonly attached = new Set<CDPSession>()
  private readonly posts = new Map<Page | Frame | Post, Promise<Post | undefined>>()
  private readonly screens = new Map<Post | undefined, Screen>()
  private common: CommonScreens = {}
  private readonly workers = new Set<Post | undefined>()
  private ofBrowser: Promise<CDPSession> | undefined

  constructor(
    private readonly context: BrowserContext,
    private readonly writes: Writes,
    private readonly proxy: Route["proxy"],
  ) {
    this.passwords = new Passwords(() => this.renew())
  }

  /** Whether it has given the context a password or a session of the browser's, which both last as long as that. */
  get hasLastingEffects(): boolean {
    return this.passwords.all.length > 0 || this.ofBrowser !== undefined
  }

  /** It lasts as long as the context. */
  browserSession(): Promise<CDPSession> {
    const open = async (): Promise<CDPSession> => {
      const cdp = await this.context.browser()?.newBrowserCDPSession()
      if (!cdp) throw new Error("the browser has gone")
      this.context.once("close", () => cdp.detach().catch(ignoreGone))
      return cdp
    }
    this.ofBrowser ??= open()
    return this.ofBrowser
  }

  /** Says whether it could. It cannot for a page that has gone, or for a frame in its page's process, which that page covers. */
  async guard(owner: Page | Frame): Promise<boolean> {
    const post =
      this.posts.get(owner) ??
      this.context
        .newCDPSession(owner)
        .then((cdp) => this.attached.add(cdp) && this.open(cdp))
        .catch(ignoreGone)
    this.posts.set(owner, post)
    return (await post) !== undefined
  }

  /** For a context that goes on to another step, with a Gate of its own. A request that is still held would be let go. */
  async leave(): Promise<void> {
    await Promise.allSettled([...this.attached].map((cdp) => cdp.detach()))
  }

  async guardWorker(cdp: Post): Promise<void> {
    this.workers.add(cdp)
    this.posts.set(cdp, Promise.resolve(cdp))
    await this.open(cdp)
  }

  async setHeader(origin: string, name: string, value: string): Promise<void> {
    this.headers.set(origin, new Map(this.headers.get(origin)).set(name.toLowerCase(), value))
    await this.renew()
  }

  screenAll(screens: CommonScreens): Promise<void> {
    this.common = screens
    return this.renew()
  }

  private screenAt(cdp: Post | undefined): Screen | undefined {
    return this.workers.has(cdp) ? this.common.workers : (this.screens.get(cdp) ?? this.common.pages)
  }

  private async renew(): Promise<void> {
    // A page may have closed since.
    await Promise.allSettled([...this.posts.values()].map(async (post) => this.enable(await post)))
  }

  async screen(page: Page, screen: Screen): Promise<void> {
    await this.guard(page)
    const cdp = await this.posts.get(page)
    this.screens.set(cdp, screen)
    await this.enable(cdp)
  }

  private async enable(cdp: Post | undefined): Promise<void> {
    // A picture may ask for a password too, and a prompt that is left open would swallow every click.
    const seesAll = this.headers.size > 0 || this.passwords.all.length > 0
    const patterns = seesAll ? [{}] : RESOURCE_TYPES.map((resourceType) => ({ resourceType }))
    // To a worker, a document is a fetch like any other.
    const replies = this.screenAt(cdp) ? [this.workers.has(cdp) ? REPLIES : DOCUMENT_REPLIES] : []
    await cdp?.send("Fetch.enable", {
      patterns: [...patterns, ...replies],
      handleAuthRequests: Boolean(this.proxy?.username) || this.passwords.all.length > 0,
    })
  }

  /**
   * The browser asks only one of its listeners, which is no longer Playwright's. A second asking means a wrong password.
   * Gives who has asked, for each request.
   */
  private answerChallenges(cdp: Post): ReadonlyMap<string, unknown> {
    const answered = new Map<string, ReadonlyArray<string | undefined>>()
    cdp.on("Fetch.authRequired", ({ requestId, request, authChallenge: { source, scheme } }) => {
      const { username, password = "" } =
        (source === "Proxy" ? this.proxy : this.passwords.for(originOf(request.url))) ?? {}
      if (source !== "Proxy" && scheme === "basic") this.passwords.noteBasic(originOf(request.url))
      const response =
        username !== undefined && !answered.get(requestId)?.includes(source) ? "ProvideCredentials" : "CancelAuth"
      answered.set(requestId, [...(answered.get(requestId) ?? []), source])
      cdp
        .send("Fetch.continueWithAuth", { requestId, authChallengeResponse: { response, username, password } })
        .catch(ignoreGone)
    })
    return answered
  }

  /** A write takes its password along. Else the browser would repeat it unasked, which looks like one that arrived twice. */
  private headersFor(
    { url, headers }: { readonly url: string; readonly headers: object },
    writes: boolean,
  ): ReadonlyMap<string, string> | undefined {
    const added = new Map(this.headers.get(originOf(url)))
    const basic = writes ? this.passwords.basicHeaderFor(originOf(url)) : undefined
    const isAuthorized = [...Object.keys(headers), ...added.keys()].some(
      (name) => name.toLowerCase() === "authorization",
    )
    if (basic && !isAuthorized) added.set("authorization", basic)
    if (this.isSecondHand(url)) added.set("cache-control", "no-cache")
    return added.size > 0 ? added : undefined
  }

  private async open(cdp: Post): Promise<Post> {
    /** By the Network domain's id. */
    const released = new Map<string | undefined, Write & { readonly at: number; readonly id: string }>()
    const answered = this.answerChallenges(cdp)
    let isListening = false
    cdp.on("Network.requestWillBeSentExtraInfo", ({ requestId }) => {
      const write = released.get(requestId)
      if (write) this.writes.noteSent(write, performance.now() - write.at, () => answered.has(write.id))
      if (!released.delete(requestId) || released.size > 0) return
      // Playwright is told of each request already, and hearing it all twice is dear.
      isListening = false
      cdp.send("Network.disable").catch(ignoreGone)
    })
    cdp.on("Fetch.requestPaused", async (paused) => {
      const { requestId, request, responseStatusCode: status } = paused
      const { method, url, postData = "" } = request
      if (status !== undefined || paused.responseErrorReason) return passReply(cdp, paused, this.screenAt(cdp))
      const type = Object.entries(request.headers).find(([name]) => name.toLowerCase() === "content-type")?.[1]
      const writes = isWrite(method, postData, type)
      const added = this.headersFor(request, writes)
      const kept = Object.entries(request.headers).filter(([name]) => !added?.has(name.toLowerCase()))
      const headers = added && [...kept, ...added].map(([name, value]) => ({ name, value }))
      const abort = (): Promise<unknown> => cdp.send("Fetch.failRequest", { requestId, errorReason: "Aborted" })
      try {
        if (this.mayFollow && paused.redirectedRequestId && paused.resourceType === "Document") {
          const { type: kind, targetId } = (await cdp.send("Target.getTargetInfo")).targetInfo
          if (!this.mayFollow(url, kind === "page" && targetId === paused.frameId)) return await abort()
        }
        if (!paused.redirectedRequestId && writes) {
          const isRouted = this.mayFollow !== undefined && !this.workers.has(cdp)
          if (!isRouted && !(await this.writes.admit({ method, url }))) return await abort()
          // Not awaited: a page that is being left does not answer until this request has.
          if (!isListening) cdp.send("Network.enable", { maxTotalBufferSize: 0 }).catch(ignoreGone)
          isListening = true
          released.set(paused.networkId, { method, url, at: performance.now(), id: requestId })
        }
        return await cdp.send("Fetch.continueRequest", { requestId, headers })
      } catch {
        return ignoreGone()
      }
    })
    await this.enable(cdp)
    return cdp
  }
}
