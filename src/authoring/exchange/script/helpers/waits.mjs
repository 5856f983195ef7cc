export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

/** Documents and scripts on their way, each with the time after which it is no longer waited for. */
export const loading = new Map()

/** What is looked after whenever the page has settled. */
export const guards = []

/** What has gone wrong since then. */
export const problems = []

/** The answer to a confirm or a prompt: true, false or a text. */
export const dialogs = { answer: undefined }

/** Waits until what the last action set going has finished, so that nothing stale is read. */
export async function settle(page) {
  const deadline = Date.now() + TIMEOUT
  const isBusy = (frame) => frame.evaluate(() => window.isBusy?.()).catch(() => !frame.isDetached())
  for (const guard of guards) await guard().catch(() => {})
  while (!page.isClosed()) {
    const frames = page.frames().filter((frame) => frame.url())
    const busy = await Promise.all(frames.map((frame) => Promise.race([isBusy(frame), sleep(1000).then(() => true)])))
    if (!busy.includes(true) && ![...loading.values()].some((until) => until > Date.now())) break
    if (Date.now() > deadline) throw new Error(`${page.url()} was still busy after ${TIMEOUT} ms.`)
    await sleep(10)
  }
  for (const guard of guards) await guard().catch(() => {})
  if (problems.length > 0) throw new Error(problems[0])
}

export async function watch(context) {
  await context.exposeFunction("reportProblem", (problem) => problems.push(problem))
  await context.addInitScript(watchInPage, { ...REQUESTS, allowed: ALLOWED_STATUSES })
  const isOwn = (request) => context.pages().some((page) => page.url().startsWith(new URL(request.url()).origin))
  // A pop-up's first request has no frame yet.
  const isForPage = (request) => {
    try {
      return request.isNavigationRequest() && !request.frame().parentFrame()
    } catch {
      return true
    }
  }
  context.on("request", (request) => {
    if (/document|script/.test(request.resourceType()))
      loading.set(request, Date.now() + (isForPage(request) || isOwn(request) ? 2 * TIMEOUT : 3000))
  })
  context.on("requestfinished", (request) => loading.delete(request))
  context.on("requestfailed", (request) => loading.delete(request))
  context.on("response", (response) => {
    const status = response.status()
    if (status >= 400 && isForPage(response.request()) && !ALLOWED_STATUSES.includes(status))
      problems.push(`${response.url()} answered ${status}.`)
  })
  context.on("dialog", (dialog) => {
    const answer = /confirm|prompt/.test(dialog.type()) ? dialogs.answer : true
    if (answer === undefined) problems.push(`No step expects this dialog: ${dialog.message()}`)
    const text = answer === true ? dialog.defaultValue() : answer
    ;(answer === undefined || answer === false ? dialog.dismiss() : dialog.accept(text)).catch(() => {})
  })
}

/** Runs in each page, and follows its requests and its timers of up to a second. */
export function watchInPage({ awaited, background, failing, allowed }) {
  const { fetch, setTimeout, clearTimeout } = window
  const { open, send } = XMLHttpRequest.prototype
  const pending = new Map()
  const siteOf = (url) => (/[a-z]\.[a-z]/.test(url.hostname) ? url.hostname.split(".").slice(-2).join(".") : url.host)
  const site = siteOf(new URL([...location.ancestorOrigins].findLast((origin) => origin !== "null") ?? location.href))
  const begin = (method, address) => {
    const url = new URL(address, document.baseURI)
    const parts = `${method.toUpperCase()} ${url.origin === location.origin ? "" : url.origin}${url.pathname}`.split(
      "/",
    )
    const isIn = (keys) =>
      keys.some(
        (key) =>
          key
            .split("/")
            .map((part, at) => (part === "*" ? parts[at] : part))
            .join() === parts.join(),
      )
    const isNeeded = siteOf(url) === site || isIn(awaited)
    if (!isIn(background)) pending.set(url, isNeeded ? Infinity : Date.now() + 3000)
    return async (status) => {
      if (isNeeded && (status >= 500 || status === 429) && !isIn(failing) && !allowed.includes(status))
        await window.reportProblem(`${url} answered ${status}.`)
      setTimeout(() => pending.delete(url))
    }
  }
  window.fetch = async (resource, options) => {
    const end = begin(options?.method ?? resource.method ?? "GET", resource.url ?? resource)
    const response = await fetch(resource, options).catch((error) => end().then(() => Promise.reject(error)))
    const isStream = response.headers.get("content-type")?.includes("event-stream")
    Promise.allSettled([isStream || response.clone().blob()]).then(() => end(response.status))
    return response
  }
  const calls = new WeakMap()
  XMLHttpRequest.prototype.open = function (...call) {
    calls.set(this, call)
    return open.apply(this, call)
  }
  XMLHttpRequest.prototype.send = function (body) {
    const end = begin(...calls.get(this))
    this.addEventListener("loadend", () => end(this.status))
    return send.call(this, body)
  }

  // A timer that has come round twice since the last action is a clock or a poll.
  const rounds = new Map()
  for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, () => rounds.clear(), true)
  window.setTimeout = (handler, delay = 0, ...rest) => {
    const { stack } = new Error()
    if (typeof handler !== "function" || delay > 1000 || rounds.get(stack) >= 2)
      return setTimeout(handler, delay, ...rest)
    const id = setTimeout(() => {
      pending.delete(id)
      rounds.set(stack, (rounds.get(stack) ?? 0) + 1)
      handler(...rest)
    }, delay)
    pending.set(id, Infinity)
    return id
  }
  window.clearTimeout = window.clearInterval = (id) => {
    pending.delete(id)
    clearTimeout(id)
  }
  window.isBusy = async () => {
    await new Promise((resolve) => setTimeout(resolve, 20))
    return document.readyState === "loading" || [...pending.values()].some((until) => until > Date.now())
  }
}
