export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

/** Waits while `doubt` gives a reason to, and fails with that reason when time is up. */
export async function until(doubt) {
  const deadline = Date.now() + TIMEOUT
  for (let reason = await doubt(); reason; reason = await doubt()) {
    if (Date.now() > deadline) throw new Error(`After ${TIMEOUT} ms, ${reason}.`)
    await sleep(20)
  }
}

/** What has happened so far. Each request notes the number of the action that it followed. */
export const seen = { action: 0, requests: new Map(), commits: new Set(), guards: [], problem: undefined }

/** The answer to this action's confirm or prompt (true, false or a text), and the alerts that it has brought. */
export const dialogs = { answer: undefined, alerts: [] }

/** A request is known by its method and address, where `*` is any part of the path and the origin may be left out. */
export function matches({ method, url }, key) {
  const wanted = key.split("/")
  const parts = `${method} ${key.includes("://") ? url.origin : ""}${url.pathname}`.split("/")
  return parts.length === wanted.length && wanted.every((part, at) => part === "*" || part === parts[at])
}

export const isAmong = (keys, request) => keys.some((key) => matches(request, key))

export const showRequest = ({ method, url }) => `${method} ${url.origin}${url.pathname}`

export function refuse(request) {
  throw new Error(`${showRequest(request)} ${request.status ? `was answered with ${request.status}` : "got no reply"}.`)
}

export async function watch(context) {
  await context.addInitScript(trackTimers)
  const siteOf = ({ host, hostname }) => (/[a-z]$/.test(hostname) && /[^.]+\.[^.]+$/.exec(hostname)?.[0]) || host
  const note = (request, news) => Object.assign(seen.requests.get(request) ?? {}, news)
  context.on("request", (request) => {
    const [method, url, type] = [request.method(), new URL(request.url()), request.resourceType()]
    if (!/^(document|script|xhr|fetch|eventsource|ping)$/.test(type)) return
    // A page waits for what a service worker reads for it. The worker's own script may never be said to have ended.
    const isByWorker = request.serviceWorker() !== null
    if (isByWorker && method === "GET" && type !== "script") return
    const entry = { isByWorker, method, url, type, body: request.postData(), action: seen.action, sentAt: Date.now() }
    entry.isPage = type === "document" && !isInFrame(request)
    entry.isRedirected = request.redirectedFrom() !== null
    const isOwn = context.pages().some((page) => siteOf(new URL(page.url() || "about:blank")) === siteOf(url))
    entry.isNeeded = entry.isPage || isOwn || isAmong(REQUESTS.awaited, entry)
    entry.isBackground = type === "eventsource" || type === "ping" || isAmong(REQUESTS.background, entry)
    seen.requests.set(request, entry)
  })
  context.on("response", (response) => {
    const entry = note(response.request(), { status: response.status() })
    entry.isOver ||= entry.isByWorker
    // Only the site's answer to the worker says what became of a write.
    if (response.fromServiceWorker() && entry.method !== "GET") seen.requests.delete(response.request())
  })
  context.on("requestfinished", (request) => note(request, { isOver: true }))
  // One that the page has called off keeps its status, if it has one.
  context.on("requestfailed", (request) =>
    note(request, { isOver: true, ...(!request.failure().errorText.includes("ABORTED") && { status: 0 }) }),
  )
  context.on("dialog", async (dialog) => {
    const answer = /confirm|prompt/.test(dialog.type()) ? dialogs.answer : true
    if (dialog.type() === "alert") dialogs.alerts.push(dialog.message())
    if (answer === undefined) seen.problem = `No op expects this dialog: ${dialog.message()}`
    const text = answer === true ? dialog.defaultValue() : answer
    await (typeof text === "string" ? dialog.accept(text) : dialog.dismiss()).catch(ifPageHasGone)
  })
}

export function isInFrame(request) {
  try {
    return request.frame().parentFrame() !== null
  } catch {
    return false // A pop-up's first request has no frame yet.
  }
}

/** A page may close or navigate at any moment, and what was asked of it then no longer matters. */
export const ifPageHasGone = () => undefined

/** Runs in each page. A timer that has come round twice since the last action is a clock or a poll, and is not counted. */
export function trackTimers() {
  const { setTimeout, clearTimeout } = window
  const [pending, rounds] = [new Map(), new Map()]
  for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, () => rounds.clear(), true)
  window.setTimeout = (handler, delay = 0, ...rest) => {
    const { stack } = new Error()
    if (typeof handler !== "function" || rounds.get(stack) >= 2) return setTimeout(handler, delay, ...rest)
    const id = setTimeout(() => {
      pending.delete(id)
      rounds.set(stack, (rounds.get(stack) ?? 0) + 1)
      handler(...rest)
    }, delay)
    pending.set(id, delay)
    return id
  }
  window.clearTimeout = window.clearInterval = (id) => {
    pending.delete(id)
    clearTimeout(id)
  }
  const isStarting = async () => {
    const { installing, active } = (await navigator.serviceWorker?.getRegistration()) ?? {}
    return Boolean(installing) || active?.state === "activating"
  }
  window.isAtWork = async (longest) => {
    if (await isStarting().catch(() => false)) return true
    await new Promise((resolve) => setTimeout(resolve, 20))
    return document.readyState === "loading" || [...pending.values()].some((delay) => delay <= longest)
  }
}

/** Every frame of every page. One that has no address yet would never answer. */
export function framesOf(page) {
  const pages = page.context().pages()
  return pages.flatMap((each) => each.frames()).filter((frame) => frame.url())
}

/** What the pages are still busy with: a request or a short timer. Other sites' requests get three seconds. */
export async function unfinished(page, longestTimer = 1000) {
  const isOpen = ({ method, status, isOver, isNeeded, isBackground, sentAt }) =>
    !isOver && !isBackground && (method === "GET" || !status) && (isNeeded || Date.now() < sentAt + 3000)
  const since = Date.now()
  for (const guard of seen.guards) await guard().catch(ifPageHasGone)
  if (seen.problem) throw new Error(seen.problem)
  const open = [...seen.requests.values()].find(isOpen)
  if (open) return `${showRequest(open)} has not been answered`
  const ask = (frame) => frame.evaluate((ms) => window.isAtWork?.(ms), longestTimer).catch(() => !frame.isDetached())
  const answers = await Promise.race([Promise.all(framesOf(page).map(ask)), sleep(1000).then(() => [true])])
  const hasSentMore = [...seen.requests.values()].some((each) => each.sentAt >= since && !each.isBackground)
  return answers.includes(true) || hasSentMore ? "the page is still at work" : undefined
}

/** Sites ask for what is not there all the time, so a 404 matters only for a page. */
export function isTrouble(request) {
  const { status, isPage, isNeeded, isBackground } = request
  const isSevere = status === 0 || status === 429 || status >= 500
  return isPage || (isSevere && isNeeded && !isBackground && !isAmong(REQUESTS.mayFail, request))
}

/** Waits until the pages have come to rest. Fails at an error that `matters`, unless a second try has made it good. */
export async function idle(page, { allow = [], matters = isTrouble } = {}) {
  await until(() => unfinished(page))
  for (const guard of seen.guards) await guard().catch(ifPageHasGone)
  if (seen.problem) throw new Error(seen.problem)
  const requests = [...seen.requests.values()].filter(({ status, isJudged }) => status !== undefined && !isJudged)
  for (const [index, request] of requests.entries()) {
    const { url, body, status } = request
    const isRetried = requests.slice(index + 1).some((later) => later.url.href === url.href && later.body === body)
    request.isJudged = true
    request.hasFailed = (status === 0 || status >= 400) && !allow.includes(status) && !isRetried
    if (request.hasFailed && matters(request)) refuse(request)
  }
}

/** Ends an action: what it has set going must finish, so that nothing stale is clicked or read. */
export async function settle(page, options) {
  await idle(page, options)
  seen.action++
  Object.assign(dialogs, { answer: undefined, alerts: [] })
}

/** A page may wait for a value to come into view. */
export const reveal = (locator) => locator.evaluateAll(([first]) => first?.scrollIntoView({ block: "nearest" }))

/** Waits for the request that a value comes from. With `anew`, the last action must have sent it. */
export async function waitForSource(locator, key, { anew = false } = {}) {
  const counts = (request) => request.isOver && matches(request, key) && (!anew || request.action >= seen.action - 1)
  const latest = () => [...seen.requests.values()].findLast(counts)
  if (!latest()) await reveal(locator)
  await until(() => !latest() && `${key}, which the value comes from, has not been answered`)
  await idle(locator.page())
  if (latest().hasFailed) refuse(latest())
}

/** For a value that a timer, a poll or an animation brings: waits until it has not changed for a second and a half. */
export async function waitForRest(locator) {
  let [last, since] = []
  await reveal(locator)
  await until(async () => {
    const now = JSON.stringify(await locator.allTextContents())
    if (now !== last) [last, since] = [now, Date.now()]
    return Date.now() < since + 1500 ? `${locator} keeps changing` : unfinished(locator.page(), 6000)
  })
}
