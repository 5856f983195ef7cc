import type { BrowserContext, Page } from "playwright-core"
import { ignoreGone } from "../Failures.js"
import type { Gate } from "../outcome/Gate.js"
import { attach } from "./Workers.js"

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
    await this.gate.guardWorker(await attach(await this.gate.browserSession(), targetId))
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
