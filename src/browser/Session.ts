import type { BrowserContext, Dialog, Download, Frame, Page } from "playwright-core"
import type { ActionOf, ActionOptions } from "../core/capability/Browser.js"
import { isWebAddress, originOf } from "../core/domain/Address.js"
import type { Target } from "../core/domain/Target.js"
import { quote } from "../core/domain/Text.js"
import type { Scrubber } from "../host/secrets/Scrubber.js"
import { REPORT, type Report, RUNTIME, type Settings } from "../page/Protocol.js"
import { failure } from "./Failures.js"
import { Answers } from "./outcome/Answers.js"
import { type Credentials, Gate } from "./outcome/Gate.js"
import { routeOf } from "./outcome/Keys.js"
import { Ledger } from "./outcome/Ledger.js"
import { Requests } from "./outcome/Requests.js"
import type { Setting } from "./outcome/Signs.js"
import { siteOf } from "./outcome/Site.js"
import { noteUse } from "./outcome/Sources.js"
import { Traffic } from "./outcome/Traffic.js"
import { Writes } from "./outcome/Writes.js"
import { pageScript } from "./PageScript.js"

export type Configuration = Pick<ActionOf<"configure">, "page" | "requests" | "observe" | "known">

export type Alarm = Pick<ActionOf<"failIf">, "target" | "rejected">

/** The browser context of one attempt at a step, and all that outlasts a single op in it. */
export class Session {
  readonly traffic: Traffic
  readonly ledger: Ledger
  readonly answers: Answers
  readonly requests: Requests
  readonly writes = new Writes(this)
  readonly gate: Gate
  /** It is being recorded. */
  readonly isLearning: boolean
  /** The pages that ops have made active. The last one still open is the active one. */
  readonly stack: Array<Page> = []
  /** What has appeared since the current op began. */
  opened: Array<Page> = []
  downloads: Array<Download> = []
  pageErrors: Array<string> = []
  dialog: ActionOptions["dialog"]
  /** A person is at the browser, and answers its dialogs. */
  isAttended = false
  hasCommitted = false
  hasEntered = false
  hasGlimpses = false
  /** When an op last ended on a page that had nothing at all under way. */
  idleAt = 0
  /** Of the list that is being read. */
  isOnFirstPage = true
  /** When the latest action began, and when the first read after it did. */
  actedAt = 0
  readAt: number | undefined
  /** The numbers of the latest action that a value can be an answer to, and of the latest commit that was confirmed. */
  lastStep = 0
  confirmedUpTo = 0
  readonly banners: Array<Target> = []
  readonly alarms: Array<Alarm> = []
  /** The origin of the latest `url`, which is where secrets go unless an op says otherwise. */
  latestOrigin: string | undefined
  /** The sites of frames that ops have worked in, which count as the page's own. */
  readonly framedSites = new Set<string>()
  readonly framesWithEntries = new Set<Frame>()
  private fault: unknown
  private readonly crashed = new WeakSet<Page>()

  private constructor(
    readonly context: BrowserContext,
    readonly scrubber: Scrubber,
    private readonly configuration: Configuration,
    proxy: Credentials | undefined,
  ) {
    const { requests, observe = false, known } = configuration
    this.isLearning = observe
    this.traffic = new Traffic(context)
    this.requests = new Requests(requests)
    this.answers = new Answers(observe)
    this.ledger = new Ledger(context, this, {
      keepsAll: observe,
      inputs: known?.inputs ?? [],
      counters: requests?.background ?? [],
    })
    this.gate = new Gate(context, this.writes, proxy)
    context.on("dialog", (dialog) => {
      if (dialog.type() === "alert") this.answers.noteAlert(this.ledger.action, dialog.message())
      // A dialog goes with its page.
      if (!this.isAttended) this.answer(dialog).catch(() => undefined)
    })
    context.on("weberror", (error) => this.pageErrors.push(error.error().message))
    context.on("page", (page) => {
      this.opened.push(page)
      page.on("crash", () => this.crashed.add(page))
      page.on("download", (download) => this.downloads.push(download))
      void this.gate.guard(page)
    })
  }

  static async open(
    context: BrowserContext,
    scrubber: Scrubber,
    configuration: Configuration,
    proxy?: Credentials,
  ): Promise<Session> {
    const session = new Session(context, scrubber, configuration, proxy)
    const { observe = false, known } = configuration
    const settings: Settings = { learns: observe, traces: observe || known?.hasSources === true }
    await context.exposeBinding(REPORT, ({ frame }, report: Report) => session.hear(report, frame))
    await context.addInitScript({
      content: `${pageScript()};window[Symbol.for("${RUNTIME}")].start(${JSON.stringify(settings)})`,
    })
    // The browser sends a request again where a connection that it has kept open breaks. So it keeps none.
    if (known?.hasCommits !== false) await context.setExtraHTTPHeaders({ connection: "close" })
    const page = await context.newPage()
    session.stack.push(page)
    await session.gate.guard(page)
    return session
  }

  /** The answer to a socket's message is whether it may leave. */
  private hear(report: Report, frame: Frame): Promise<boolean> | undefined {
    const { ledger } = this
    if (report.kind === "message") {
      const exchange = ledger.addMessage(report, frame)
      return this.writes.admitExchange(async () => exchange)
    }
    if (!this.isOwnFrame(frame)) return undefined
    if (report.kind === "request" || report.kind === "heeded") ledger.hear(report)
    else if (report.kind === "reply") ledger.hearReply(report)
    else if (report.kind === "used") noteUse(this, report.links)
    else this.answers.hear(ledger.action, report, frame)
    return undefined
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
    this.pageErrors = []
    this.dialog = undefined
  }

  /** For what goes wrong behind an op's back. */
  fail(fault: unknown): void {
    this.fault ??= fault
  }

  /** Throws that. */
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

  /** What is needed to put blanks into an address or a text. */
  get setting(): Setting {
    const { scrubber, ledger, configuration } = this
    return {
      origin: originOf(this.url),
      values: [...ledger.entered],
      locale: configuration.page.locale,
      scrub: (text) => scrubber.text(text),
    }
  }

  keyOf(method: string, url: string): string {
    return `${method} ${routeOf(url, this.setting)}`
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
