import type { Browser, CDPSession } from "playwright-core"
import { ignoreGone } from "../Failures.js"
import { attach } from "../session/Workers.js"

/* Playwright tells nothing of what a shared worker loads, though that goes into its context's cache. */

interface Watcher {
  readonly onLoad: () => void
  readonly targets: Set<string>
}

interface Watch {
  readonly cdp: CDPSession
  /** By the id of each context. */
  readonly watchers: Map<string | undefined, Watcher>
}

const listenTo = async (cdp: CDPSession, targetId: string, { onLoad, targets }: Watcher): Promise<void> => {
  targets.add(targetId)
  const worker = await attach(cdp, targetId)
  // The browser caches no stream of events.
  worker.on("Network.requestWillBeSent", ({ type }) => type === "EventSource" || onLoad())
  // One that starts again is the same target, and waits for whoever is still attached.
  worker.on("Inspector.targetReloadedAfterCrash", () =>
    worker.send("Runtime.runIfWaitingForDebugger").catch(ignoreGone),
  )
  await worker.send("Network.enable", { maxTotalBufferSize: 0 })
}

const watch = async (browser: Browser): Promise<Watch> => {
  const [cdp, watchers] = [await browser.newBrowserCDPSession(), new Map<string | undefined, Watcher>()]
  cdp.on("Target.attachedToTarget", async ({ sessionId, targetInfo, waitingForDebugger }) => {
    const watcher = watchers.get(targetInfo.browserContextId)
    // It tells of our own attaching too.
    if (watcher?.targets.has(targetInfo.targetId)) return
    if (watcher && !waitingForDebugger) watcher.onLoad()
    if (watcher) await listenTo(cdp, targetInfo.targetId, watcher).catch(watcher.onLoad)
    // Ending this session lets it go on.
    await cdp.send("Target.detachFromTarget", { sessionId }).catch(ignoreGone)
  })
  const filter = [{ type: "shared_worker" }]
  await cdp.send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter })
  return { cdp, watchers }
}

const watches = new WeakMap<Browser, Promise<Watch>>()

/** Calls `onLoad` where a shared worker of the context may have put something into the cache. Gives the way to stop. */
export const watchSharedWorkers = async (
  browser: Browser,
  contextId: string | undefined,
  onLoad: () => void,
): Promise<() => void> => {
  const watching = watches.get(browser) ?? watch(browser)
  watches.set(browser, watching)
  const { cdp, watchers } = await watching
  const targets = new Set<string>()
  watchers.set(contextId, { onLoad, targets })
  return () => {
    watchers.delete(contextId)
    for (const targetId of targets) cdp.send("Target.detachFromTarget", { targetId }).catch(ignoreGone)
  }
}
