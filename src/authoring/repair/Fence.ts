import { isWriteRequest } from "../../browser/outcome/Exchange.js"
import { showRequest } from "../../browser/outcome/Keys.js"
import { mayBeMeant } from "../../browser/outcome/Writes.js"
import type { Session } from "../../browser/Session.js"

/** Keeps in the browser all that recording would take for a commit, unless the op under way is known to send it. */
export class Fence {
  /** The first thing that was meant for the site itself, and kept back. */
  stopped: string | undefined
  private holdsRequests = false
  private holdsMessages = false

  /** Sockets carry heartbeats too, so their messages are held only while a new element is tried. */
  set({ isOpen, isNew }: { readonly isOpen: boolean; readonly isNew: boolean }): void {
    this.holdsRequests = !isOpen
    this.holdsMessages = !isOpen && isNew
  }

  async raise(session: Session): Promise<void> {
    const { context } = session
    await context.route("**", async (route, request) => {
      const [method, url] = [request.method(), request.url()]
      if (!this.holdsRequests || !isWriteRequest(request)) return route.fallback()
      const exchange = await session.ledger.leaving(method, url)
      const isCount = exchange?.kind === "beacon" && !exchange.carries && !mayBeMeant(exchange, session)
      if (exchange?.sending?.isBackground || isCount) return route.fallback()
      // Whether the page reads another site's reply shows too late, so what goes there is kept back too, in silence.
      const isMeant =
        request.isNavigationRequest() ||
        session.tabs.isOwn(url) ||
        session.requests.isAwaited(session.keyOf(method, url))
      if (isMeant && !(exchange && session.ledger.isCounter(exchange.key) && !exchange.carries))
        this.stopped ??= session.scrubber.text(showRequest({ method, url }))
      return route.abort("aborted")
    })
    await context.routeWebSocket(/./, (socket) => {
      const server = socket.connectToServer()
      socket.onMessage((message) => {
        if (this.holdsMessages) this.stopped ??= "a WebSocket message"
        else server.send(message)
      })
    })
  }
}
