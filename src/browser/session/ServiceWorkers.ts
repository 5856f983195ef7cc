import { EventEmitter, once } from "node:events"
import type { BrowserContext, CDPSession, Page } from "playwright-core"
import { ignoreGone } from "../Failures.js"
import type { Gate, Post } from "../outcome/Gate.js"

/** Playwright gives no session for a worker, so messages to one travel inside those of another session. */
const inside = (outer: CDPSession, sessionId: string): Post => {
  const events = new EventEmitter()
  let count = 0
  outer.on("Target.receivedMessageFromTarget", (received) => {
    if (received.sessionId !== sessionId) return
    const { id, method = `${id}`, params, ...reply } = JSON.parse(received.message)
    events.emit(method, params ?? reply)
  })
  const send = async (method: string, params: object = {}): Promise<unknown> => {
    const id = ++count
    const message = JSON.stringify({ id, method, params })
    const [[{ result, error }]] = await Promise.all([
      once(events, `${id}`),
      outer.send("Target.sendMessageToTarget", { sessionId, message }),
    ])
    if (error) throw new Error(error.message)
    return result
  }
  // The protocol's types hold for a worker as they do for a page.
  return { send, on: events.on.bind(events) } as unknown as Post
}

/** Puts each service worker behind the Gate before it runs. A context pays for this only once a page registers one. */
export class ServiceWorkers {
  private readonly watched = new Map<Page, Promise<void>>()
  private readonly guarded = new Map<string, Promise<void>>()

  constructor(
    private readonly context: BrowserContext,
    private readonly gate: Gate,
  ) {}

  /** Says whether a page may go on to register one. */
  expect(page: Page): Promise<boolean> {
    // Any page that it serves may bring a new version of it.
    if (this.watched.size === 0) this.context.on("page", (opened) => this.expect(opened))
    const watching = this.watched.get(page) ?? this.watch(page)
    this.watched.set(page, watching)
    return watching.then(
      () => true,
      () => false,
    )
  }

  /** A page's session can make a new worker wait, but loses it on leaving its site. The browser's keeps it. */
  private async guard(targetId: string): Promise<void> {
    const outer = await this.gate.browserSession()
    const { sessionId } = await outer.send("Target.attachToTarget", { targetId, flatten: false })
    await this.gate.guardWorker(inside(outer, sessionId))
  }

  private async watch(page: Page): Promise<void> {
    const cdp = await this.context.newCDPSession(page)
    cdp.on("Target.attachedToTarget", ({ sessionId, targetInfo: { targetId } }) => {
      const guarding = this.guarded.get(targetId) ?? this.guard(targetId)
      this.guarded.set(targetId, guarding)
      // It waits only for a flat session, to which Playwright lets us send nothing. Ending the session lets it go.
      guarding.then(() => cdp.send("Target.detachFromTarget", { sessionId })).catch(ignoreGone)
    })
    await cdp.send("Target.setAutoAttach", {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: "service_worker" }],
    })
  }
}
