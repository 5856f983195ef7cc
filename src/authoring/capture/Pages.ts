import type { Download, Frame, Page, Request } from "playwright-core"
import { kindOfFile, SNIFFED_BYTES } from "../../browser/actions/FileKind.js"
import { ignoreGone } from "../../browser/Failures.js"
import { frameOf } from "../../browser/outcome/Traffic.js"
import type { Session } from "../../browser/Session.js"
import { revealRoots } from "../../browser/session/DeclaredRoots.js"
import { DEFAULT_TIMEOUT_MS } from "../../core/capability/Browser.js"
import { isWebAddress } from "../../core/domain/Address.js"
import type { Message } from "../../page/capture/Protocol.js"
import type { Move, Whereabouts } from "./Move.js"
import type { RowList } from "./Round.js"
import type { Timeline } from "./Timeline.js"

const SLOWEST_MS = 600_000

interface State {
  readonly number: number
  /** The latest request for a document, before any redirect. */
  request?: { readonly url: string; readonly cause: Move | undefined; readonly since: number } | undefined
  status?: number
  /** The page, its opener or the driver has asked for the document that comes next. */
  isLeaving: boolean
  isClosing?: boolean
  openedBy: Move | undefined
  isUsed?: boolean
}

/** A download that fails, or is cut short by the end of the capture, teaches nothing. */
const learnKind = async (download: Download, move: Move): Promise<void> => {
  const stream = await download.createReadStream().catch(() => undefined)
  if (!stream) return
  const [start = Buffer.alloc(0)] = await stream.take(1).toArray()
  move.proof = { file: kindOfFile(start.subarray(0, SNIFFED_BYTES)) }
}

/** Follows the person from page to page, and tells what they ask of the browser from what a page does. */
export class Pages {
  private readonly states = new Map<Page, State>()
  /** By the address that each led to. */
  private readonly causes = new Map<string, Move | undefined>()

  constructor(
    private readonly session: Session,
    private readonly timeline: Timeline,
    private readonly onChange: () => void,
    private readonly onEnd: () => void,
  ) {
    const { context } = session
    for (const page of session.tabs.open) this.adopt(page)
    context.on("page", (page) => this.watch(page))
    context.on("request", (request) => {
      const { latest, cause } = timeline
      if (latest && /^(fetch|xhr|document)$/.test(request.resourceType())) latest.hasSentRequest = true
      const state = this.stateOfDocument(request)
      if (state && !request.redirectedFrom()) state.request = { url: request.url(), cause, since: Date.now() }
    })
    context.on("response", (response) => {
      const state = this.stateOfDocument(response.request())
      if (state) state.status = response.status()
      // With no content, the page stays.
      if (state?.status === 204) state.isLeaving = false
    })
  }

  private stateOfDocument(request: Request): State | undefined {
    const frame = request.isNavigationRequest() ? frameOf(request) : undefined
    return frame && !frame.parentFrame() ? this.stateOf(frame.page()) : undefined
  }

  private stateOf(page: Page): State {
    const state = this.states.get(page) ?? { number: this.states.size, isLeaving: true, openedBy: this.timeline.cause }
    this.states.set(page, state)
    return state
  }

  private follow(page: Page): State {
    const state = this.stateOf(page)
    page.on("download", (download) => this.downloaded(download, state))
    page.on("domcontentloaded", () => revealRoots(page.mainFrame()).catch(ignoreGone))
    page.on("close", () => this.closed(page, state))
    return state
  }

  /** A page that was open before the person came. A blank one has yet to be led to the first address. */
  private adopt(page: Page): void {
    Object.assign(this.follow(page), { isLeaving: page.url() === "about:blank", isUsed: true })
    revealRoots(page.mainFrame()).catch(ignoreGone)
  }

  private async watch(page: Page): Promise<void> {
    const state = this.follow(page)
    const { openedBy, number } = state
    this.session.tabs.activate(page)
    const { intent } = openedBy ?? {}
    const isInNewTab = intent?.op === "click" && Boolean(intent.button ?? intent.modifiers) && isWebAddress(page.url())
    // A page that has closed again is taken to have had no opener.
    const opener = await page.opener().catch(() => undefined)
    if (openedBy && (opener || isInNewTab)) openedBy.opens ??= number
    // The person has opened a tab.
    else Object.assign(state, { openedBy: undefined, isLeaving: false })
  }

  numbered(number: number): Page | undefined {
    return [...this.states].find(([page, state]) => state.number === number && !page.isClosed())?.[0]
  }

  /** The pages that are open because of what was done for a row. */
  openedAfter({ where, readAt }: RowList): ReadonlyArray<Page> {
    return [...this.states].flatMap(([page, { number, openedBy }]) =>
      number > where.page && openedBy && openedBy.at >= readAt ? page : [],
    )
  }

  /** Notes that the person does something in a frame, and says where that is. */
  workIn(frame: Frame): Whereabouts {
    const page = frame.page()
    const state = this.stateOf(page)
    state.isUsed = true
    this.session.tabs.activate(page)
    for (let inner: Frame | null = frame; inner?.parentFrame(); inner = inner.parentFrame())
      this.session.tabs.adopt(inner)
    return { page: state.number, pageUrl: page.url() }
  }

  hear(message: Message & { readonly kind: "leaving" | "closing" | "arrived" }, frame: Frame): void {
    const state = this.stateOf(frame.page())
    if (message.kind === "closing") state.isClosing = true
    else if (message.kind === "leaving") {
      state.isLeaving ||= !frame.parentFrame()
      this.causes.set(message.url, this.timeline.cause)
    } else {
      const { isDirect, isNewDocument, url } = message
      if (isDirect && !state.isLeaving)
        this.timeline.add({ op: "navigate", url: (isNewDocument && state.request?.url) || url }, this.workIn(frame))
      const { cause } = this.timeline
      if (cause && isNewDocument && (state.status ?? 0) >= 400) cause.status = state.status
      const took = Date.now() - (state.request?.since ?? Date.now())
      if (cause && took > DEFAULT_TIMEOUT_MS)
        cause.timeout = 2 * DEFAULT_TIMEOUT_MS * Math.ceil(Math.min(took, SLOWEST_MS) / DEFAULT_TIMEOUT_MS)
      state.isLeaving = false
      state.request = undefined
    }
  }

  private downloaded(download: Download, state: State): void {
    const { request, isLeaving, number } = state
    const isTyped = request && !isLeaving && !this.causes.has(request.url)
    const move = isTyped
      ? this.timeline.add({ op: "navigate", url: request.url }, { page: number })
      : (this.causes.get(download.url()) ?? request?.cause ?? this.timeline.cause)
    if (move) move.file = download.suggestedFilename()
    if (move) void learnKind(download, move)
    state.isLeaving = false
    state.request = undefined
    this.onChange()
  }

  private closed(page: Page, { number, openedBy, isClosing = false, isUsed }: State): void {
    const { tabs, context } = this.session
    if (context.pages().length === 0 || (number === 0 && tabs.wasActive(page))) this.onEnd()
    // It came and went by itself, as for a download or a sign-in that needed no word.
    else if (openedBy && !isUsed && (isClosing || openedBy.file)) openedBy.opens = undefined
    else this.timeline.add({ op: "close", isByItself: isClosing }, { page: number })
    this.onChange()
  }
}
