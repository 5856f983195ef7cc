import { EventEmitter, once } from "node:events"
import type { BrowserContext, Frame, Request, Response } from "playwright-core"
import { retryAfterOf } from "../../core/capability/Net.js"
import { isWebAddress } from "../../core/domain/Address.js"
import type { Report, Sending } from "../../page/Protocol.js"
import { ifInTime } from "../Failures.js"
import type { Session } from "../Session.js"
import {
  addressOf,
  carries,
  complaintIn,
  type Exchange,
  isOver,
  isUnprompted,
  isUnread,
  isWrite,
  isWriteRequest,
  withoutTelemetry,
} from "./Exchange.js"
import { isAmong } from "./Keys.js"
import { Relayed } from "./Relayed.js"
import { frameOf } from "./Traffic.js"

const KINDS: Readonly<Record<string, Exchange["kind"]>> = {
  document: "document",
  script: "script",
  fetch: "data",
  xhr: "data",
  eventsource: "data",
  ping: "beacon",
}

/** A Run needs only its latest ones. */
const MOST_KEPT = 2000
const MAX_REPLY_BYTES = 1_000_000
/** The page's word on a request and the request itself come by different ways. */
const PAIRING_MS = 250
const REPLY_MS = 1000

const complaintOf = async (response: Response): Promise<string | undefined> => {
  const { "content-type": type = "", "content-length": length = 0 } = response.headers()
  if (!/json/.test(type) || Number(length) > MAX_REPLY_BYTES) return undefined
  // The browser has no body to give where the page has moved on, or has never read it.
  return complaintIn(await ifInTime(REPLY_MS, response.json()), response.status() >= 400)
}

/** All that a context's pages have sent, by the action that it followed. */
export class Ledger {
  /** The number of the latest action. */
  action = 0
  /** The numbers of the latest action that a value can be an answer to, and of the latest commit that was confirmed. */
  lastQuestion = 0
  confirmedUpTo = 0
  /** When the latest action began. */
  actedAt = 0
  exchanges: Array<Exchange> = []
  readonly relayed = new Relayed()
  private readonly marked = new Set<number>()
  private readonly byRequest = new WeakMap<Request, Exchange>()
  private readonly unpaired = new Map<string, Array<Sending>>()
  private readonly news = new EventEmitter().setMaxListeners(0)

  constructor(
    context: BrowserContext,
    private readonly session: Session,
    /** The keys that a Recording knows to change nothing. */
    private readonly counters: ReadonlyArray<string>,
  ) {
    context.on("request", (request) => this.open(request))
    context.on("response", (response) => {
      const exchange = this.byRequest.get(response.request())
      if (exchange) this.answer(exchange, response)
      this.relayed.shareAnswers()
    })
    context.on("requestfailed", (request) => {
      const exchange = this.byRequest.get(request)
      if (exchange?.request !== request) return
      // The browser calls off a script that has an error status.
      if ((exchange.status ?? 0) >= 400) return
      if (request.failure()?.errorText.includes("ERR_ABORTED")) exchange.isAborted = true
      else exchange.status = 0
    })
  }

  /** From here on, what the pages send is put down to a new action. Gives its number. */
  begin(isQuestion: boolean, isMarkedAsCommit = false): number {
    this.action++
    if (isMarkedAsCommit) this.marked.add(this.action)
    if (isQuestion) this.lastQuestion = this.action
    return this.action
  }

  /** Whether an action is a commit by its author's word alone, as following a link may be. */
  isDeclaredCommit(action: number): boolean {
    return this.marked.has(action) && this.writesOf([action]).length === 0
  }

  noteActing(): void {
    this.actedAt = Date.now()
  }

  noteConfirmed(): void {
    this.confirmedUpTo = this.action
  }

  private answer(exchange: Exchange, response: Response): void {
    const status = response.fromServiceWorker() ? this.relayed.statusOf(exchange, response) : response.status()
    if (status === undefined) return
    exchange.firstStatus ??= status
    if (status >= 300 && status < 400 && response.headers().location) return
    exchange.status = status
    exchange.contentType = response.headers()["content-type"]
    exchange.retryAfter = retryAfterOf(response.headers())
    if (exchange.kind !== "data") return
    // A write's reply is read at once, since its page may be about to go.
    let complaint = exchange.isWrite ? complaintOf(response) : undefined
    exchange.complaint = () => {
      complaint ??= complaintOf(response)
      return complaint
    }
  }

  private open(request: Request): void {
    const worker = request.serviceWorker()
    const earlier = request.redirectedFrom()
    const redirected = earlier && this.byRequest.get(earlier)
    const kind = KINDS[request.resourceType()]
    const [method, url, frame] = [request.method(), request.url(), frameOf(request)]
    const twin = redirected ? undefined : this.relayed.twinOf(request, this.exchanges, this.action)
    const known = redirected ?? twin
    if (known) {
      if (redirected || worker) known.request = request
      else Object.assign(known, { kind, frame })
      this.byRequest.set(request, known)
    } else if (worker && !isWriteRequest(request)) this.relayed.noteRead(request)
    else if (kind && isWebAddress(url)) {
      const body = request.postData() ?? ""
      const sender = request.isNavigationRequest() ? frame?.parentFrame() : frame
      const exchange = this.add(
        { kind, method, url, body, frame },
        worker?.url() ?? sender,
        request.headers()["content-type"],
      )
      if (worker) this.relayed.noteWrite(exchange)
      exchange.request = request
      this.byRequest.set(request, exchange)
      this.pair(exchange, this.unpaired.get(addressOf(method, url))?.shift())
    }
  }

  private add(
    sent: Pick<Exchange, "kind" | "method" | "url" | "body" | "frame">,
    /** A frame, or a service worker's address. */
    sender: Frame | string | null | undefined,
    type?: string,
  ): Exchange {
    const { method, url, body } = sent
    const { session } = this
    const writes = isWrite(method, body, type)
    const exchange: Exchange = {
      ...sent,
      key: session.keyOf(method, url),
      action: this.action,
      isOwn: session.tabs.isOwn(url.replace(/^ws/, "http")),
      isAlien:
        typeof sender === "string" ? !session.tabs.isOwn(sender) : Boolean(sender && !session.tabs.isOwnFrame(sender)),
      isWrite: writes,
      carries: writes && carries(url, body, session.entered.texts),
    }
    if (this.exchanges.push(exchange) > 2 * MOST_KEPT && !session.mode.seesAll) {
      this.exchanges = this.exchanges.slice(-MOST_KEPT)
      this.unpaired.clear()
    }
    return exchange
  }

  private pair(exchange: Exchange, sending: Sending | undefined): void {
    exchange.sending = sending
    this.news.emit("news")
  }

  private at(method: string, url: string): ReadonlyArray<Exchange> {
    const address = addressOf(method, url)
    return this.exchanges
      .slice(-200)
      .filter((each) => each.method === method && addressOf(each.method, each.url) === address)
  }

  hear(report: Report & { readonly kind: "request" | "heeded" }): void {
    const known = this.at(report.method, report.url)
    if (report.kind === "heeded") {
      for (const exchange of known) exchange.isHeeded = true
      return
    }
    const exchange = known.findLast((each) => !each.sending && !isOver(each))
    const address = addressOf(report.method, report.url)
    if (exchange) this.pair(exchange, report)
    else this.unpaired.set(address, [...(this.unpaired.get(address) ?? []), report])
  }

  addMessage(report: Report & { readonly kind: "message" }, frame: Frame): Exchange {
    const { method, url, text } = report
    return Object.assign(this.add({ kind: "message", method, url, body: text, frame }, frame), { sending: report })
  }

  /** A service worker that does not become active counts as a script that has not come. */
  hearOfWorker({ url, isActive }: Report & { readonly kind: "registered" }, frame: Frame): void {
    this.add({ kind: "script", method: "GET", url, body: "", frame }, frame).status = isActive ? 200 : 0
  }

  hearReply({ url, text }: Report & { readonly kind: "reply" }): void {
    const asked = this.exchanges.findLast((each) => each.kind === "message" && each.url === url)
    if (!asked) return
    asked.isAnswered = true
    const complaint = complaintIn(JSON.parse(text), false)
    if (complaint) asked.complaint = async () => complaint
  }

  /** The request that is about to leave for an address, with the page's word on it if that comes. */
  async leaving(method: string, url: string): Promise<Exchange | undefined> {
    const signal = AbortSignal.timeout(PAIRING_MS)
    for (;;) {
      const exchange = this.at(method, url).findLast((each) => each.firstStatus === undefined)
      if (exchange?.sending || exchange?.kind === "document" || exchange?.isAlien || signal.aborted) return exchange
      // Time is up where this fails.
      await once(this.news, "news", { signal }).catch(() => undefined)
    }
  }

  after(actions: ReadonlyArray<number>): ReadonlyArray<Exchange> {
    return this.exchanges.filter(({ action, isAlien }) => actions.includes(action) && !isAlien)
  }

  /** Whether an address is written to with no action, and with no look at the reply. */
  isCounter(key: string): boolean {
    const isCount = (each: Exchange): boolean =>
      each.isWrite && each.key === key && isUnprompted(each) && !each.isHeeded
    return isAmong(this.counters, key) || this.exchanges.some(isCount)
  }

  /** Without telemetry. An address that is telemetry beside one action's write is so for every other action. */
  writesOf(actions: ReadonlyArray<number>): ReadonlyArray<Exchange> {
    const plainly = (action: ReadonlyArray<number>): ReadonlyArray<Exchange> =>
      withoutTelemetry(this.after(action), (key) => this.isCounter(key))
    const isBeside = (key: string): boolean =>
      this.exchanges.some(
        (each) =>
          each.key === key && !actions.includes(each.action) && !each.isAlien && !plainly([each.action]).includes(each),
      )
    return plainly(actions).filter((write) => write.carries || !isUnread(write) || !isBeside(write.key))
  }

  /** Those of the latest action. */
  get latestWrites(): ReadonlyArray<Exchange> {
    return this.writesOf([this.action])
  }

  /** The numbers of the actions that changed something outside, or led to a page that did so by itself. */
  get commits(): ReadonlyArray<number> {
    const writes = this.exchanges.filter(
      ({ isWrite, isAlien, sending }) => isWrite && !isAlien && !sending?.isBackground,
    )
    return [...new Set(writes.map(({ action }) => action))].filter(
      (action) => this.writesOf([action]).length > 0 || writes.some((each) => each.action === action && each.isHeeded),
    )
  }
}
