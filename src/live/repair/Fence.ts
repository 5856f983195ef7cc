import type { Request } from "playwright-core"
import { isSafeMethod } from "../../capability/Net.js"
import { Observer } from "../browser/Observer.js"
import type { Session } from "../browser/Session.js"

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
    // Whether the page reads another site's reply shows too late, so here every site counts as its own.
    const observer = await Observer.watch(context, { isOwn: () => true, isOwnFrame: () => true, noteRead: () => {} })
    const harmless = new WeakSet<Request>()
    context.on("request", (request) => {
      if (isSafeMethod(request.method())) return
      // The observer judges actions, so each request that it objects to ends one.
      if (observer.commits.includes(observer.action)) observer.action++
      else harmless.add(request)
    })
    await context.route("**", (route, request) => {
      const [method, url] = [request.method(), request.url()]
      if (!this.holdsRequests || isSafeMethod(method) || harmless.has(request)) return route.fallback()
      if (request.isNavigationRequest() || session.isOwn(url) || session.awaited.has(session.keyOf(method, url)))
        this.stopped ??= session.scrubber.text(`${method} ${url.replace(/[?#].*/, "")}`)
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
