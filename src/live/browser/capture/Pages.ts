import type { Download, Frame, Page, Request } from "playwright-core"
import { isWebAddress } from "../../../domain/Address.js"
import type { Message } from "../page/capture/Protocol.js"
import type { Session } from "../Session.js"
import { siteOf } from "../Site.js"
import { frameOf } from "../Traffic.js"
import type { Step } from "./Step.js"
import type { Timeline } from "./Timeline.js"

interface State {
  /** The latest request for a document, before any redirect. */
  request?: { readonly url: string; readonly cause: Step | undefined }
  status?: number
  /** The page, or the driver, has asked for the document that comes next. */
  isLeaving?: boolean
  isClosing?: boolean
  openedBy?: Step | undefined
  isUsed?: boolean
}

const firstOf = (request: Request): Request => {
  const earlier = request.redirectedFrom()
  return earlier ? firstOf(earlier) : request
}

/** Follows the person from page to page, and keeps the Session's stack as a Run will have it. */
export class Pages {
  private readonly states = new Map<Page, State>()
  /** By the address that each led to. */
  private readonly causes = new Map<string, Step | undefined>()

  constructor(
    private readonly session: Session,
    private readonly timeline: Timeline,
    private readonly onChange: () => void,
    private readonly onAllClosed: () => void,
  ) {
    const { context } = session
    this.watch(session.page)
    context.on("page", (page) => this.watch(page))
    context.on("request", (request) => {
      const { latest, cause } = timeline
      if (latest && /^(fetch|xhr|document)$/.test(request.resourceType())) latest.hasSentRequest = true
      const state = this.stateOfDocument(request)
      if (state && !request.redirectedFrom()) state.request = { url: request.url(), cause }
    })
    context.on("response", (response) => {
      const state = this.stateOfDocument(response.request())
      if (state) state.status = response.status()
      if (state && /^20[45]$/.test(`${state.status}`)) state.isLeaving = false
      const first = firstOf(response.request()).url()
      if (this.causes.has(first)) this.causes.set(response.url(), this.causes.get(first))
    })
  }

  private stateOfDocument(request: Request): State | undefined {
    const frame = request.isNavigationRequest() ? frameOf(request) : undefined
    return frame && !frame.parentFrame() ? this.stateOf(frame.page()) : undefined
  }

  private stateOf(page: Page): State {
    const known = this.states.get(page)
    if (known) return known
    const cause = this.states.size === 0 ? undefined : this.timeline.cause
    const state = { isLeaving: true, openedBy: cause }
    this.states.set(page, state)
    return state
  }

  private watch(page: Page): void {
    const state = this.stateOf(page)
    page.on("download", (download) => this.downloaded(download, state))
    page.on("close", () => this.closed(page, state))
    page.opener().then(
      (opener) => {
        const { deed } = state.openedBy ?? {}
        const isInNewTab = deed?.op === "click" && Boolean(deed.button ?? deed.modifiers) && isWebAddress(page.url())
        if (state.openedBy && (opener || isInNewTab) && !state.openedBy.opensPage) {
          state.openedBy.opensPage = true
          if (!this.session.stack.includes(page)) this.session.stack.push(page)
        } else if (state.openedBy) {
          // The person has opened a tab. A Run goes to its address in the page that it has.
          state.openedBy = undefined
          state.isLeaving = false
        }
      },
      () => undefined,
    )
  }

  /** Before each thing that the person does. A Run can leave a page only by closing it. */
  workIn(frame: Frame): void {
    const page = frame.page()
    const { stack, framedSites } = this.session
    const state = this.stateOf(page)
    state.isUsed = true
    if (stack.includes(page)) {
      while (stack.at(-1) !== page) if (!stack.pop()?.isClosed()) this.timeline.add({ op: "close" })
    } else if (!page.isClosed()) {
      stack.splice(-1, 1, page)
      this.timeline.add({ op: "navigate", url: state.request?.url ?? page.url() })
    }
    for (let inner: Frame | null = frame; inner?.parentFrame(); inner = inner.parentFrame())
      if (isWebAddress(inner.url())) framedSites.add(siteOf(inner.url()))
  }

  hear(message: Message & { readonly kind: "leaving" | "closing" | "arrived" }, frame: Frame): void {
    const page = frame.page()
    const state = this.stateOf(page)
    if (message.kind === "closing") state.isClosing = true
    else if (message.kind === "leaving") {
      state.isLeaving ||= !frame.parentFrame()
      this.causes.set(message.url, this.timeline.cause)
    } else {
      const { isDirect, isNewDocument, url } = message
      if (isDirect && !state.isLeaving) {
        const isKnown = this.session.stack.includes(page)
        if (!isKnown && !isNewDocument) return
        this.workIn(frame)
        if (isKnown) this.timeline.add({ op: "navigate", url: (isNewDocument && state.request?.url) || url })
      }
      const { cause } = this.timeline
      if (cause && isNewDocument && (state.status ?? 0) >= 400) cause.status = state.status
      state.isLeaving = false
      state.request = undefined
    }
  }

  private downloaded(download: Download, state: State): void {
    const { request, isLeaving } = state
    const isTyped = request && !isLeaving && !this.causes.has(download.url()) && !state.openedBy
    const step = isTyped
      ? this.timeline.add({ op: "navigate", url: request.url })
      : (this.causes.get(download.url()) ?? request?.cause ?? this.timeline.cause)
    if (step) step.file = download.suggestedFilename()
    Object.assign(state, { isLeaving: false, request: undefined })
    this.onChange()
  }

  private closed(page: Page, { openedBy, isClosing, isUsed }: State): void {
    const { stack, context } = this.session
    const index = stack.indexOf(page)
    if (context.pages().length === 0 || (index === 0 && stack.length === 1)) this.onAllClosed()
    // It came and went by itself, as for a download or a sign-in that needed no word.
    else if (openedBy && !isUsed && (isClosing || openedBy.file)) openedBy.opensPage = false
    else if (index === stack.length - 1 && !isClosing) this.timeline.add({ op: "close" })
    if (index >= 0) stack.splice(index, 1)
    this.onChange()
  }
}
