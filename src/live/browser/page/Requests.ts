import { REPORT, type Report } from "./Protocol.js"
import {
  currentLoop,
  enter,
  intercept,
  isBackground,
  type Loop,
  mishapId,
  mishaps,
  now,
  pending,
  type Work,
} from "./Work.js"

interface Exchange {
  readonly method: string
  readonly url: string
  readonly loop: Loop | undefined
  readonly since: number
  /** It is sent in a way that says that nobody waits for the reply. */
  readonly isBeacon: boolean
  isBackground: boolean
}

/** The origins whose replies this document has read. */
export const heeded = new Set<string>()

/** The binding exists only while recording. */
const report = (kind: Report["kind"], { method, url }: Pick<Exchange, "method" | "url">): void => {
  const binding: unknown = Reflect.get(window, REPORT)
  if (typeof binding === "function") binding({ kind, method, url } satisfies Report)
}

const startedByTimers = new Set<string>()

const open = (method: unknown, address: unknown, isBeacon = false): Exchange | undefined => {
  if (!URL.canParse(`${address}`, document.baseURI)) return undefined
  const { href: url, protocol, origin, pathname } = new URL(`${address}`, document.baseURI)
  if (!protocol.startsWith("http")) return undefined
  const loop = currentLoop()
  if (loop && !isBeacon) loop.polls = true
  const key = `${method} ${origin}${pathname.replace(/\d+/g, "")}`
  // An old interval's first call to some address is news. Only its repeats are background.
  const exchange = {
    method: `${method}`.toUpperCase(),
    url,
    loop,
    since: now(),
    isBeacon,
    isBackground: isBackground(loop) && startedByTimers.has(key),
  }
  if (loop) startedByTimers.add(key)
  if (exchange.isBackground) report("background", exchange)
  return exchange
}

/** Gives the function that ends this part of the exchange. */
const begin = (exchange: Exchange): (() => void) => {
  const { method, url, loop, since } = exchange
  const work: Work = { kind: exchange.isBeacon ? "beacon" : "request", method, url, since }
  if (!exchange.isBackground) pending.add(work)
  if (loop) loop.alive++
  return () => {
    pending.delete(work)
    if (loop) loop.alive--
    enter(loop)
  }
}

const noteStatus = ({ method, url, isBackground, isBeacon }: Exchange, status: number): void => {
  const key = `${method} ${url.replace(/[?#].*/, "")}`
  if (status > 0 && status < 400) mishaps.delete(key)
  else if (!isBackground && !isBeacon) mishaps.set(key, { id: mishapId(), kind: "request", method, url, status })
}

const noteRead = (exchange: Exchange): void => {
  heeded.add(new URL(exchange.url).origin)
  if (!exchange.isBackground) report("read", exchange)
}

const during = (exchange: Exchange | undefined, promise: unknown): unknown =>
  exchange && promise instanceof Promise ? promise.finally(begin(exchange)) : promise

const watchFetch = (): void => {
  /** Replies, their streams and their readers. */
  const exchanges = new WeakMap<object, Exchange>()
  const inherit = (from: object, to: unknown): unknown => {
    const exchange = exchanges.get(from)
    if (exchange && typeof to === "object" && to !== null) exchanges.set(to, exchange)
    return to
  }
  const read = (call: () => unknown, _: unknown, self: object): unknown => {
    const exchange = exchanges.get(self)
    if (exchange) noteRead(exchange)
    return during(exchange, call())
  }

  intercept(window, "fetch", (call, [input, init]) => {
    const request = input instanceof Request ? input : undefined
    const {
      method = request?.method ?? "GET",
      keepalive = request?.keepalive,
      mode = request?.mode,
    }: RequestInit = Object(init)
    const exchange = open(method, request?.url ?? input, keepalive === true || mode === "no-cors")
    const reply = during(exchange, call())
    if (!exchange || !(reply instanceof Promise)) return reply
    return reply.then(
      (response: Response) => {
        exchange.isBackground ||= /^text\/event-stream/i.test(response.headers.get("content-type") ?? "")
        exchanges.set(response, exchange)
        noteStatus(exchange, response.status || 200)
        return response
      },
      (error: unknown) => {
        // Anything else is the page's own calling it off.
        if (error instanceof TypeError) noteStatus(exchange, 0)
        throw error
      },
    )
  })
  for (const method of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"] as const)
    intercept(Response.prototype, method, read)
  intercept(Response.prototype, "clone", (call, _, self) => inherit(self, call()))
  interceptGetter(Response.prototype, "body", inherit)
  for (const method of ["getReader", "pipeThrough"] as const)
    intercept(ReadableStream.prototype, method, (call, _, self) => inherit(self, call()))
  intercept(ReadableStream.prototype, "pipeTo", read)
  intercept(ReadableStreamDefaultReader.prototype, "read", read)
}

const interceptGetter = (owner: object, key: string, after: (self: object, value: unknown) => unknown): void => {
  const descriptor = Object.getOwnPropertyDescriptor(owner, key)
  if (!descriptor) return
  intercept(descriptor, "get", (call, _, self) => after(self, call()))
  Object.defineProperty(owner, key, descriptor)
}

const watchXhr = (): void => {
  const opened = new WeakMap<object, readonly [method: unknown, url: unknown]>()
  const exchanges = new WeakMap<object, Exchange>()
  const ends = new WeakMap<object, () => void>()
  const end = (xhr: object): void => {
    ends.get(xhr)?.()
    ends.delete(xhr)
  }
  intercept(XMLHttpRequest.prototype, "open", (call, [method, url], xhr) => {
    // Opening it again ends the earlier request with no event.
    end(xhr)
    opened.set(xhr, [method, url])
    return call()
  })
  intercept(XMLHttpRequest.prototype, "send", (call, _, xhr) => {
    const [method, url] = opened.get(xhr) ?? []
    const exchange = open(method, url)
    if (exchange) exchanges.set(xhr, exchange)
    const result = call()
    if (!exchange || xhr.readyState === XMLHttpRequest.DONE) return result
    ends.set(xhr, begin(exchange))
    for (const type of ["load", "error"])
      xhr.addEventListener(type, () => exchanges.get(xhr) === exchange && noteStatus(exchange, xhr.status), {
        once: true,
      })
    // In the capturing phase, so that it comes before the page's own handlers.
    xhr.addEventListener("readystatechange", () => xhr.readyState === XMLHttpRequest.DONE && end(xhr), true)
    return result
  })
  for (const key of ["response", "responseText", "responseXML"]) {
    interceptGetter(XMLHttpRequest.prototype, key, (xhr, value) => {
      const exchange = exchanges.get(xhr)
      if (exchange && value) noteRead(exchange)
      return value
    })
  }
}

export const watchRequests = (): void => {
  watchFetch()
  watchXhr()
  intercept(WebSocket.prototype, "send", (call, _, socket) => {
    if (!isBackground(currentLoop())) report("socket", { method: "SEND", url: socket.url })
    return call()
  })
}
