import { setTimeout as sleep } from "node:timers/promises"
import type { CDPSession, Page, Request, Response } from "playwright-core"
import { isWebAddress, originOf } from "../../core/domain/Address.js"
import { ignoreGone } from "../Failures.js"
import type { LoginState } from "../logins/LoginState.js"
import { Cache } from "./Cache.js"

/** These may outlive their page, and then leave unseen or set a cookie. */
const MAY_OUTLIVE = /^(fetch|ping|other)$/

/** A shared worker ends a moment after its last page. */
const WORKER_LOOKS = 100
const WORKER_LOOK_MS = 10

/** What a step leaves in a context and its page, and the wiping of it. */
export class Traces {
  readonly cache = new Cache()
  /** How many the context has had. */
  steps = 0
  /** Of the step's documents. Storage is by origin, and that of a second one cannot all be reached from here. */
  private origin: string | undefined
  private readonly unanswered = new Set<Request>()
  private leaving: Promise<true | undefined> | undefined
  private isIndelible = false

  private constructor(
    readonly page: Page,
    private readonly cdp: CDPSession,
    private readonly target: { readonly targetId: string; readonly browserContextId?: string },
  ) {}

  static async of(page: Page): Promise<Traces> {
    const cdp = await page.context().newCDPSession(page)
    const { targetInfo } = await cdp.send("Target.getTargetInfo")
    return new Traces(page, cdp, targetInfo)
  }

  /** For each step, before its page goes anywhere. Its Session ends the listening. */
  begin(): void {
    const context = this.page.context()
    this.steps++
    this.origin = undefined
    context.on("request", (request) => this.noteRequest(request))
    context.on("response", (response) => this.noteReply(response))
    context.on("requestfailed", (request) => {
      // Playwright says the same of one that has gone on without its page.
      if (!request.failure()?.errorText.includes("ERR_ABORTED")) this.unanswered.delete(request)
    })
  }

  private noteRequest(request: Request): void {
    const url = request.url()
    if (!isWebAddress(url)) return
    this.unanswered.add(request)
    // The browser remembers a password, and cannot be told to forget it.
    if (new URL(url).username !== "") this.isIndelible = true
    if (!request.isNavigationRequest()) return
    this.origin ??= originOf(url)
    if (this.origin !== originOf(url)) this.isIndelible = true
  }

  private noteReply(response: Response): void {
    const [request, url] = [response.request(), response.url()]
    this.unanswered.delete(request)
    if (!isWebAddress(url)) return
    const [method, type] = [request.method(), request.resourceType()]
    const setsCookie = async (): Promise<boolean> => (await response.headerValue("set-cookie")) !== null
    const reply = { method, url, type, status: response.status(), headers: response.headers(), setsCookie }
    this.cache.note(reply, originOf(url) === this.origin)
  }

  private get mayGoOn(): boolean {
    return [...this.unanswered].some((request) => MAY_OUTLIVE.test(request.resourceType()))
  }

  private get areErasable(): boolean {
    const context = this.page.context()
    const isAlone = context.pages().length === 1 && context.serviceWorkers().length === 0
    return isAlone && !this.isIndelible && !this.mayGoOn && originOf(this.page.url()) === this.origin
  }

  /** Leaves the site as closing the context would, with no last word from its scripts. Says whether the rest can be wiped. */
  async park(): Promise<boolean> {
    const { cdp, page, origin } = this
    if (!this.areErasable) return false
    await cdp.send("Emulation.setScriptExecutionDisabled", { value: true })
    await cdp.send("DOMStorage.clear", { storageId: { securityOrigin: origin, isLocalStorage: false } })
    if (!this.areErasable) return false
    // Scripts run again while a document is being left. So its streams end now, and opening it anew removes its listeners.
    await cdp.send("Page.stopLoading")
    await cdp.send("Page.setDocumentContent", { frameId: this.target.targetId, html: "" })
    this.leaving = page.goto("about:blank", { waitUntil: "commit" }).then(() => true, ignoreGone)
    return true
  }

  private async haveWorkersEnded(): Promise<boolean> {
    for (let looks = 0; looks < WORKER_LOOKS; looks++, await sleep(WORKER_LOOK_MS)) {
      const { targetInfos } = await this.cdp.send("Target.getTargets")
      if (targetInfos.filter(({ browserContextId }) => browserContextId === this.target.browserContextId).length === 1)
        return true
    }
    return false
  }

  /** Says whether the parked context now holds this login and nothing else. */
  async wipe({ storage }: LoginState): Promise<boolean> {
    const { cdp, page, cache, origin = "" } = this
    const context = page.context()
    if (!(await this.leaving) || !(await this.haveWorkersEnded()) || this.isIndelible || this.mayGoOn) return false
    if (this.unanswered.size > 0) cache.spoil()
    this.unanswered.clear()
    await Promise.all([
      context.clearCookies(),
      cdp.send("Storage.clearDataForOrigin", { origin, storageTypes: "all" }),
      cache.handOver(() => cdp.send("Network.clearBrowserCache")),
      cdp.send("Emulation.setScriptExecutionDisabled", { value: false }),
      // The browser holds this back until it has finished with the navigation, and only then can the history be reset.
      cdp
        .send("Runtime.evaluate", { expression: "window.name = ''" })
        .then(() => cdp.send("Page.resetNavigationHistory")),
    ])
    // That opens a page at each origin, which cookies alone do not need.
    await (storage.origins.length > 0 ? context.setStorageState(storage) : context.addCookies(storage.cookies))
    return true
  }
}
