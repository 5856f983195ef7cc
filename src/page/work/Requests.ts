import { noteWrite, takeBefore } from "../outcome/Answer.js"
import type { Sending } from "../Protocol.js"
import { type Cause, currentCause, enter, extend, latest, noteQuestion } from "./Cause.js"
import { noteHeard, openStream } from "./Channels.js"
import { intercept, now, watchProperty } from "./Intercept.js"
import { isBackground } from "./Loops.js"
import { begin } from "./Pending.js"
import { report, settings } from "./Report.js"

interface Exchange extends Sending {
  readonly since: number
  /** Of the code that gets the reply. */
  cause: Cause
  /** Set for an event stream, which may never end. */
  close?: () => void
  isHeeded?: boolean
}

const startedByTimers = new Set<string>()

/** Each report costs a round trip, and a Run has nothing to ask about a plain GET. */
const isNews = ({ method, isBackground, isBeacon }: Sending): boolean =>
  settings.learns || method !== "GET" || isBackground || isBeacon

const heed = (exchange: Exchange): void => {
  if (!exchange.isHeeded && isNews(exchange)) report({ kind: "heeded", method: exchange.method, url: exchange.url })
  exchange.isHeeded = true
}

const open = (verb: unknown, address: unknown, isBeacon = false): Exchange | undefined => {
  if (!URL.canParse(`${address}`, document.baseURI)) return undefined
  const { protocol, origin, pathname, search } = new URL(`${address}`, document.baseURI)
  if (!protocol.startsWith("http")) return undefined
  const [method, url, parent] = [`${verb}`.toUpperCase(), origin + pathname + search, currentCause()]
  const { loop } = parent
  if (loop && !isBeacon) loop.polls = true
  const key = `${method} ${origin}${pathname.replace(/\d+/g, "")}`
  // An old interval's first call to some address is news. Only its repeats are background.
  const isRepeat = isBackground(loop) && startedByTimers.has(key)
  const sending: Sending = {
    method,
    url,
    isBeacon,
    isBackground: isRepeat,
    isPrompted: latest.action > 0,
    isForLink: latest.isOnLink,
  }
  if (loop) startedByTimers.add(key)
  noteQuestion(parent)
  if (isNews(sending)) report({ kind: "request", ...sending })
  if (!isRepeat && method !== "GET") noteWrite()
  const exchange: Exchange = {
    ...sending,
    since: now(),
    cause: { ...extend(parent, { by: "request", method, url }), onEffect: () => heed(exchange) },
  }
  return exchange
}

/** Gives the function that ends this part of the exchange. */
const proceed = (exchange: Exchange): (() => void) => {
  const { method, url, since, cause, isBeacon } = exchange
  const isAwaited = !exchange.isBackground && !exchange.close
  const end = isAwaited ? begin({ kind: isBeacon ? "beacon" : "request", method, url, since, cause }) : undefined
  if (cause.loop) cause.loop.alive++
  return () => {
    end?.()
    if (cause.loop) cause.loop.alive--
    if (cause.links.some(({ by }) => by === "timer")) noteHeard({ by: "timer" })
    takeBefore()
    enter(exchange.cause)
  }
}

const during = (exchange: Exchange | undefined, promise: unknown): unknown =>
  exchange && promise instanceof Promise ? promise.finally(proceed(exchange)) : promise

const watchFetch = (): void => {
  /** Replies, their streams and their readers. */
  const exchanges = new WeakMap<object, Exchange>()
  const inherit = (from: object, to: unknown): unknown => {
    const exchange = exchanges.get(from)
    if (exchange && typeof to === "object" && to !== null) exchanges.set(to, exchange)
    return to
  }
  const look = (self: object): Exchange | undefined => {
    const exchange = exchanges.get(self)
    if (exchange) heed(exchange)
    return exchange
  }
  const read = (call: () => unknown, _: unknown, self: object): unknown => {
    const exchange = look(self)
    const part = during(exchange, call())
    if (!exchange?.close || !(part instanceof Promise)) return part
    return part.then((chunk: { readonly done?: boolean } | undefined) => {
      if (chunk?.done !== false) exchange.close?.()
      return chunk
    })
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
    return reply.then((response: Response) => {
      exchanges.set(response, exchange)
      if (/^text\/event-stream/i.test(response.headers.get("content-type") ?? "")) {
        const link = { by: "stream", method: exchange.method, url: exchange.url } as const
        exchange.cause = extend(exchange.cause, link)
        exchange.close = openStream(link)
      }
      return response
    })
  })
  for (const method of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"] as const)
    intercept(Response.prototype, method, read)
  for (const key of ["ok", "status"]) watchProperty(Response.prototype, key, "get", look)
  intercept(Response.prototype, "clone", (call, _, self) => inherit(self, call()))
  watchProperty(Response.prototype, "body", "get", inherit)
  for (const method of ["getReader", "pipeThrough"] as const)
    intercept(ReadableStream.prototype, method, (call, _, self) => inherit(self, call()))
  intercept(ReadableStream.prototype, "pipeTo", read)
  intercept(ReadableStreamDefaultReader.prototype, "read", read)
  for (const owner of [ReadableStream.prototype, ReadableStreamDefaultReader.prototype]) {
    intercept(owner, "cancel", (call, _, self) => {
      exchanges.get(self)?.close?.()
      return call()
    })
  }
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
    ends.set(xhr, proceed(exchange))
    // In the capturing phase, so that it comes before the page's own handlers.
    xhr.addEventListener("readystatechange", () => xhr.readyState === XMLHttpRequest.DONE && end(xhr), true)
    return result
  })
  for (const key of ["response", "responseText", "responseXML", "status"]) {
    watchProperty(XMLHttpRequest.prototype, key, "get", (xhr, value) => {
      const exchange = exchanges.get(xhr)
      if (exchange && value) heed(exchange)
    })
  }
}

export const watchRequests = (): void => {
  watchFetch()
  watchXhr()
  intercept(Navigator.prototype, "sendBeacon", (call, [url]) => {
    open("POST", url, true)
    return call()
  })
}
