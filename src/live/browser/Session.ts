import type { BrowserContext, Dialog, Download, Frame, Page } from "playwright-core"
import type { ActionOf, ActionOptions, KnownRequests } from "../../capability/Browser.js"
import { isWebAddress, originOf, requestKey } from "../../domain/Address.js"
import type { Diagnostic } from "../../domain/Diagnostic.js"
import type { Target } from "../../domain/Target.js"
import { quote } from "../../domain/Text.js"
import type { Scrubber } from "../secrets/Scrubber.js"
import { failure } from "./Failures.js"
import { Observer } from "./Observer.js"
import { pageScript } from "./PageScript.js"
import { siteOf } from "./Site.js"
import { Traffic } from "./Traffic.js"

export type Configuration = Pick<ActionOf<"configure">, "page" | "requests" | "observe">

/** The browser context of one attempt at a step, and all that outlasts a single op in it. */
export class Session {
  readonly traffic: Traffic
  observer: Observer | undefined
  /** The pages that ops have made active. The last one still open is the active one. */
  readonly stack: Array<Page> = []
  /** What has appeared since the current op began. */
  opened: Array<Page> = []
  downloads: Array<Download> = []
  dialog: ActionOptions["dialog"]
  /** A person is at the browser, and answers its dialogs. */
  isAttended = false
  hasCommitted = false
  readonly banners: Array<Target> = []
  readonly alarms: Array<Target> = []
  /** The origin of the latest `url`, which is where secrets go unless an op says otherwise. */
  latestOrigin: string | undefined
  /** The sites of frames that ops have worked in, which count as the page's own. */
  readonly framedSites = new Set<string>()
  /** By origin, and then by lower-case name. */
  readonly headers = new Map<string, ReadonlyMap<string, string>>()
  readonly awaited: Set<string>
  readonly background: Set<string>
  readonly failing: Set<string>
  /** How long each other origin has kept the Run waiting. */
  readonly waitedFor = new Map<string, number>()
  /** Those that an earlier op has answered for. */
  readonly knownMishaps = new Set<string>()
  /** The targets that have turned the page of a list. */
  readonly turnedWith = new Set<string>()
  private fault: Diagnostic | undefined
  private readonly crashed = new WeakSet<Page>()

  private constructor(
    readonly context: BrowserContext,
    readonly scrubber: Scrubber,
    requests: KnownRequests | undefined,
  ) {
    this.traffic = new Traffic(context)
    this.awaited = new Set(requests?.awaited)
    this.background = new Set(requests?.background)
    this.failing = new Set(requests?.failing)
    context.on("dialog", (dialog) => this.isAttended || this.answer(dialog).catch(() => undefined))
    context.on("page", (page) => {
      this.opened.push(page)
      page.on("crash", () => this.crashed.add(page))
      page.on("download", (download) => this.downloads.push(download))
    })
  }

  static async open(
    context: BrowserContext,
    scrubber: Scrubber,
    { requests, observe }: Configuration,
  ): Promise<Session> {
    const session = new Session(context, scrubber, requests)
    await context.addInitScript({ content: pageScript() })
    if (observe) {
      session.observer = await Observer.watch(context, {
        isOwn: (url) => session.isOwn(url),
        isOwnFrame: (frame) => session.isOwnFrame(frame),
        noteRead: (method, url) => session.isOwn(url) || session.awaited.add(session.keyOf(method, url)),
      })
    }
    session.stack.push(await context.newPage())
    return session
  }

  /** A pop-up that has closed itself hands back to its opener. */
  get active(): Page | undefined {
    return this.stack.findLast((page) => !page.isClosed())
  }

  /** The active page, provided that it can be used. */
  get page(): Page {
    const page = this.active
    if (!page && this.context.browser()?.isConnected() === false)
      throw failure("browser_lost", "the browser has ended, or the connection to it was lost.")
    if (!page) throw failure("page_closed", "the page has been closed.")
    if (this.crashed.has(page))
      throw failure("page_crashed", `the page ${page.url()} has crashed.`, "It may have run out of memory.")
    return page
  }

  get url(): string {
    return this.active?.url() ?? ""
  }

  get hasPage(): boolean {
    return this.active !== undefined
  }

  beginOp(): void {
    this.opened = []
    this.downloads = []
    this.dialog = undefined
  }

  /** Throws what has gone wrong behind an op's back. */
  check(): Page {
    const { fault } = this
    this.fault = undefined
    if (fault) throw fault
    return this.page
  }

  isOwn(url: string): boolean {
    const site = siteOf(url)
    return site === siteOf(this.url) || this.framedSites.has(site)
  }

  /** A frame with no address of its own is its parent's. */
  isOwnFrame(frame: Frame): boolean {
    const parent = frame.parentFrame()
    return isWebAddress(frame.url())
      ? this.isOwn(frame.url())
      : parent
        ? this.isOwnFrame(parent)
        : this.stack.includes(frame.page())
  }

  keyOf(method: string, url: string): string {
    // Scrubbed first, or the key would keep those segments of a secret that do not look like ids.
    const { origin, pathname } = new URL(url)
    return requestKey(method, origin + this.scrubber.text(pathname), originOf(this.url))
  }

  /** A site's text for a message: scrubbed first, and only then cut. */
  quote(text: string, length?: number): string {
    return quote(this.scrubber.text(text), length)
  }

  private async answer(dialog: Dialog): Promise<void> {
    const type = dialog.type()
    const wish = type === "alert" || type === "beforeunload" ? "accept" : this.dialog
    if (wish === undefined) {
      const hint = `Say what to answer: give the op dialog: accept or dismiss${type === "prompt" ? ", or { text: … }" : ""}.`
      this.fault = failure(
        "dialog_unexpected",
        `the page asked ${this.quote(dialog.message(), 200)}, which no op expects. It was declined.`,
        hint,
      )
    }
    if (wish === undefined || wish === "dismiss") return dialog.dismiss()
    return dialog.accept(wish === "accept" ? dialog.defaultValue() : wish.text)
  }
}
