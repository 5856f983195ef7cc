import type { BrowserContext, Disposable, Frame, Page } from "playwright-core"
import type { ActionOf } from "../core/capability/Browser.js"
import { originOf } from "../core/domain/Address.js"
import type { Diagnostic } from "../core/domain/Diagnostic.js"
import { quote } from "../core/domain/Text.js"
import type { Scrubber } from "../host/secrets/Scrubber.js"
import { REPORT, type Report, RUNTIME, type Settings } from "../page/Protocol.js"
import { navigationFailure } from "./Failures.js"
import type { Route } from "./launch/Route.js"
import { learning } from "./mode/Learning.js"
import type { Mode } from "./mode/Mode.js"
import { proving } from "./mode/Proving.js"
import { type Answer, Answers } from "./outcome/Answers.js"
import { Gate } from "./outcome/Gate.js"
import { routeOf } from "./outcome/Keys.js"
import { Ledger } from "./outcome/Ledger.js"
import { Requests } from "./outcome/Requests.js"
import type { Setting } from "./outcome/Signs.js"
import { noteUse } from "./outcome/Sources.js"
import { Traffic } from "./outcome/Traffic.js"
import { Writes } from "./outcome/Writes.js"
import { pageScript } from "./PageScript.js"
import { Dialogs } from "./session/Dialogs.js"
import { Entered } from "./session/Entered.js"
import { Lookouts } from "./session/Lookouts.js"
import { ServiceWorkers } from "./session/ServiceWorkers.js"
import { Tabs } from "./session/Tabs.js"

export type Configuration = Pick<ActionOf<"configure">, "page" | "requests" | "observe" | "known">

/** All that the parts of a Session listen to in its context. */
const EVENTS = ["page", "dialog", "weberror", "request", "response", "requestfinished", "requestfailed"]

/** The latest Session of each context. */
const tenants = new WeakMap<BrowserContext, Session>()

/** What a context keeps from one Session to the next. */
const equip = async (context: BrowserContext, { known }: Configuration): Promise<void> => {
  await context.exposeBinding(REPORT, ({ frame }, report: Report) => tenants.get(context)?.hear(report, frame))
  await context.addInitScript({ content: pageScript() })
  // The browser sends a request again where a connection that it has kept open breaks. So it keeps none.
  if (known?.hasCommits !== false) await context.setExtraHTTPHeaders({ connection: "close" })
}

/** The browser context of one attempt at a step. Each of its parts keeps its own state. */
export class Session {
  /** A Draft changes it between the ops that it plays and those that it records. */
  mode: Mode
  readonly tabs: Tabs
  readonly dialogs: Dialogs
  readonly entered: Entered
  readonly traffic: Traffic
  readonly ledger: Ledger
  readonly answers: Answers
  readonly requests: Requests
  readonly writes = new Writes(this)
  readonly gate: Gate
  private readonly serviceWorkers: ServiceWorkers
  readonly guards = new Lookouts()
  hasSharedWorkers = false
  private fault: unknown
  /** The script that gives pages this Session's settings. */
  private start: Disposable | undefined

  private constructor(
    readonly context: BrowserContext,
    readonly scrubber: Scrubber,
    readonly configuration: Configuration,
    private readonly route: Route,
  ) {
    const { requests, observe, known } = configuration
    this.mode = observe ? learning() : proving
    this.tabs = new Tabs(context)
    this.dialogs = new Dialogs(context, this)
    this.entered = new Entered(known?.inputs ?? [])
    this.traffic = new Traffic(context)
    this.requests = new Requests(requests)
    this.answers = new Answers(this.mode.seesAll)
    this.ledger = new Ledger(context, this, requests?.background ?? [])
    this.gate = new Gate(context, this.writes, route.proxy)
    this.serviceWorkers = new ServiceWorkers(context, this.gate)
    context.on("page", (page) => void this.gate.guard(page))
  }

  static async open(
    context: BrowserContext,
    scrubber: Scrubber,
    configuration: Configuration,
    route: Route = {},
  ): Promise<Session> {
    const session = new Session(context, scrubber, configuration, route)
    const { known, requests } = configuration
    const { seesAll } = session.mode
    // A new op may read what a clock shows, so a recording looks at each afresh.
    const clocks = (!seesAll && requests?.clocks) || []
    const settings: Settings = { learns: seesAll, traces: seesAll || known?.hasSources === true, clocks }
    if (!tenants.has(context)) await equip(context, configuration)
    tenants.set(context, session)
    const content = `window[Symbol.for("${RUNTIME}")].start(${JSON.stringify(settings)})`
    session.start = await context.addInitScript({ content })
    const page = context.pages()[0] ?? (await context.newPage())
    session.tabs.activate(page)
    if (!(await session.gate.guard(page))) throw new Error("its requests cannot be watched")
    return session
  }

  /** Makes way for another Session in the context. */
  async leave(): Promise<void> {
    for (const event of EVENTS) this.context.removeAllListeners(event)
    await Promise.all([this.start?.dispose(), this.gate.leave()])
  }

  /** The answer to a socket's message is whether it may leave, and to a service worker whether it may start. */
  hear(report: Report, frame: Frame): Promise<boolean> | undefined {
    const { ledger } = this
    if (report.kind === "message") {
      const exchange = ledger.addMessage(report, frame)
      return this.writes.admitExchange(async () => exchange)
    }
    if (report.kind === "registering") return this.serviceWorkers.expect(frame.page())
    if (report.kind === "sharing") this.hasSharedWorkers = true
    else if (!this.tabs.isOwnFrame(frame)) return undefined
    else if (report.kind === "request" || report.kind === "heeded") ledger.hear(report)
    else if (report.kind === "reply") ledger.hearReply(report)
    else if (report.kind === "registered") ledger.hearOfWorker(report, frame)
    else if (report.kind === "clock") this.requests.noteClock(report.places, report.isIdle)
    else if (report.kind === "used") noteUse(this, report.links)
    else this.answers.hear(ledger.action, report, frame)
    return undefined
  }

  get page(): Page {
    return this.tabs.usable
  }

  get url(): string {
    return this.tabs.url
  }

  get latestAnswer(): Answer {
    return this.answers.to([this.ledger.action])
  }

  /** For what goes wrong behind a call's back. */
  fail(fault: unknown): void {
    this.fault ??= fault
  }

  forgetFault(): void {
    this.fault = undefined
  }

  /** Throws that. */
  check(): Page {
    const { fault } = this
    this.forgetFault()
    if (fault) throw fault
    return this.page
  }

  /** What is needed to put blanks into an address or a text. */
  get setting(): Setting {
    return {
      origin: originOf(this.url),
      values: [...this.entered.texts],
      locale: this.configuration.page.locale,
      scrub: (text) => this.scrubber.text(text),
    }
  }

  keyOf(method: string, url: string): string {
    return `${method} ${routeOf(url, this.setting)}`
  }

  /** For a document that the browser could not get. `shown` is its address without the secrets. */
  unopened(url: string, error: string, shown = url): Diagnostic {
    return navigationFailure(shown, error, this.route.faultAt?.(url))
  }

  /** A site's text for a message: scrubbed first, and only then cut. */
  quote(text: string, length?: number): string {
    return quote(this.scrubber.text(text), length)
  }
}
