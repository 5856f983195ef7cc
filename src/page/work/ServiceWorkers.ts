import { type Cause, currentCause, enter, extend } from "./Cause.js"
import { askWorker, hearFrom } from "./Channels.js"
import { intercept, now, watchProperty } from "./Intercept.js"
import { begin } from "./Pending.js"
import { report } from "./Report.js"

/* A service worker is work from its registration until it is active, and a channel from then on. */

/** Of the code that goes on once the latest one is active. */
let started: Cause | undefined

const resume = (): void => started && enter(started)

/** Says whether there is an active worker by then. */
const activation = (registration: ServiceWorkerRegistration): Promise<boolean> =>
  new Promise((resolve) => {
    const worker = registration.installing ?? registration.waiting ?? registration.active
    const look = (): void => {
      resume()
      const { state = "redundant" } = worker ?? {}
      // A new version waits until the old one has no page left.
      if (state === "activated" || state === "redundant" || (state === "installed" && registration.active))
        resolve(registration.active !== null)
    }
    worker?.addEventListener("statechange", look)
    look()
  })

const register = async (call: () => unknown, url: string): Promise<unknown> => {
  const cause = extend(currentCause(), { by: "script", method: "GET", url })
  const end = begin({ kind: "worker", method: "GET", url, cause, since: now() })
  const finish = (isActive: boolean): Promise<void> => report({ kind: "registered", url, isActive }).then(end)
  started = cause
  try {
    if (!(await report({ kind: "registering", url }))) throw new DOMException("It cannot be watched.", "SecurityError")
    const registration = await call()
    if (registration instanceof ServiceWorkerRegistration) void activation(registration).then(finish)
    return registration
  } catch (error) {
    void finish(false)
    throw error
  }
}

export const watchServiceWorkers = (): void => {
  // Only a secure page has them.
  if (!("ServiceWorkerContainer" in window)) return
  const { prototype } = ServiceWorkerContainer
  intercept(prototype, "register", (call, [address]) => {
    const url = URL.parse(`${address}`, document.baseURI)
    return url ? register(call, url.href) : call()
  })
  let isListening = false
  watchProperty(Navigator.prototype, "serviceWorker", "get", (_, container) => {
    if (isListening || !(container instanceof ServiceWorkerContainer)) return
    isListening = true
    container.addEventListener("controllerchange", resume)
    container.addEventListener("message", ({ source, data }) => {
      if (source instanceof ServiceWorker) hearFrom(source.scriptURL, data)
    })
  })
  const awaited = new WeakSet<object>()
  watchProperty(prototype, "ready", "get", (_, ready) => {
    if (!(ready instanceof Promise) || awaited.has(ready)) return
    awaited.add(ready)
    void ready.then(resume)
  })
  intercept(ServiceWorker.prototype, "postMessage", (call, args, worker) => askWorker(call, args, worker.scriptURL))
}
