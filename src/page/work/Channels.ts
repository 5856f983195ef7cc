import { isRecord } from "../../core/domain/Json.js"
import { isCommitting, noteWrite, takeBefore } from "../outcome/Answer.js"
import type { Link, Provenance } from "../Protocol.js"
import { currentCause, enter, latest, lentPorts, noteQuestion } from "./Cause.js"
import { intercept, now, watchInstances } from "./Intercept.js"
import { isBackground } from "./Loops.js"
import { hold } from "./Pending.js"
import { report, settings } from "./Report.js"

/* Sockets, workers and event streams: work whose messages come when they will. */

const MOST_OUTLINED = 100_000
/** An answer may come behind some news. */
const MOST_REPLIES = 3
const HELD_MS = 60_000

const streams = new Set<Link>()
const heard = new Map<string, { readonly link: Link; readonly at: number }>()
let askedAt: number | undefined

export const sharedWorkers: Array<string> = []

/** Gives the function that closes it. */
export const openStream = (link: Link): (() => void) => {
  streams.add(link)
  askedAt = now()
  return () => void streams.delete(link)
}

export const noteHeard = (link: Link): void => void heard.set(JSON.stringify(link), { link, at: now() })

export const channelsNow = (): Pick<Provenance, "open" | "heard" | "askedAgo"> => ({
  open: [...streams],
  heard: [...heard.values()].flatMap(({ link, at }) => (at > latest.question ? link : [])),
  askedAgo: askedAt === undefined ? undefined : now() - Math.max(askedAt, latest.question),
})

const parsed = (text: string): unknown => {
  try {
    // Some protocols put a number before the JSON.
    return text.length > MOST_OUTLINED ? text : JSON.parse(text.replace(/^\d+(?=[[{])/, ""))
  } catch {
    // A message need not be JSON.
    return text
  }
}

/** What tells an answer from a heartbeat, and holds none of its data: the names of its fields. */
const shapeOf = (message: unknown): string => {
  const data = typeof message === "string" ? parsed(message) : message
  if (isRecord(data))
    return `{${Object.keys(data)
      .filter((key) => /^[a-z_]{1,30}$/i.test(key))
      .sort()
      .slice(0, 6)}}`
  return Array.isArray(data) ? "list" : /\d/.test(`${data}`) ? "figure" : "text"
}

const hear = (link: Link): void => {
  noteHeard(link)
  takeBefore()
  enter({ links: [link], actedAt: latest.question || undefined })
}

const absolute = (address: unknown): string => new URL(`${address}`, document.baseURI).href

export const hearFrom = (url: string, data: unknown, method = "WORKER"): void =>
  hear({ by: "channel", method, url, shape: settings.traces ? shapeOf(data) : "" })

const listen = (channel: EventTarget, method: string, url: string): void => {
  askedAt = now()
  channel.addEventListener("message", (event) => hearFrom(url, Reflect.get(event, "data"), method))
}

const ask = (call: () => unknown): unknown => {
  const cause = currentCause()
  if (!isBackground(cause.loop)) askedAt = now()
  noteQuestion(cause)
  return call()
}

export const askWorker = (call: () => unknown, [, options]: ReadonlyArray<unknown>, url: string): unknown => {
  for (const port of [isRecord(options) ? options.transfer : options].flat())
    if (port instanceof MessagePort) lentPorts.set(port, (data) => hearFrom(url, data))
  return ask(call)
}

const watchStreams = (): void => {
  const links = new WeakMap<object, Link>()
  watchInstances<EventSource>("EventSource", (stream) => {
    const link: Link = { by: "stream", method: "GET", url: stream.url }
    const close = openStream(link)
    noteQuestion(currentCause())
    stream.addEventListener("message", () => hear(link))
    stream.addEventListener("error", () => stream.readyState === EventSource.CLOSED && close())
    links.set(stream, link)
  })
  // A stream's events have names of the site's choosing.
  intercept(EventTarget.prototype, "addEventListener", (call, [type], self) => {
    const link = self && links.get(self)
    if (link && type !== "open" && type !== "error") call([type, () => hear(link)])
    return call()
  })
  intercept(EventSource.prototype, "close", (call, _, stream) => {
    const link = links.get(stream)
    if (link) streams.delete(link)
    return call()
  })
}

const copyOf = (data: unknown): unknown =>
  data instanceof ArrayBuffer || ArrayBuffer.isView(data) ? structuredClone(data) : data

/** A message that follows an action waits until the process has seen it, as a request does. Later ones queue behind it. */
const watchSockets = (): void => {
  const queues = new WeakMap<object, Promise<unknown>>()
  const inTurn = (socket: WebSocket, task: () => unknown, leave?: Promise<unknown>): unknown => {
    if (!leave && !queues.has(socket)) return task()
    const end = hold("navigation", HELD_MS)
    const turn = Promise.all([leave ?? true, queues.get(socket)]).then(([mayLeave]) => {
      end()
      if (queues.get(socket) === turn) queues.delete(socket)
      if (mayLeave) task()
    })
    queues.set(socket, turn)
    return undefined
  }
  const owed = new WeakMap<WebSocket, number>()
  watchInstances<WebSocket>("WebSocket", (socket) => {
    listen(socket, "SEND", socket.url)
    socket.addEventListener("message", ({ data }) => {
      const left = owed.get(socket) ?? 0
      owed.set(socket, left - 1)
      if (left > 0)
        report({
          kind: "reply",
          url: socket.url,
          text: JSON.stringify(typeof data === "string" ? parsed(data.slice(0, MOST_OUTLINED)) : null),
        })
    })
  })
  intercept(WebSocket.prototype, "send", (call, [data], socket) =>
    ask(() => {
      if (latest.action === 0 || isBackground(currentCause().loop)) return inTurn(socket, call)
      const text = typeof data === "string" ? data.slice(0, MOST_OUTLINED) : ""
      const sending = { method: "SEND", url: socket.url, isBackground: false, isBeacon: false, isPrompted: true }
      const leave = report({ kind: "message", ...sending, text })
      owed.set(socket, MOST_REPLIES)
      noteWrite()
      if (isCommitting() || socket.readyState !== WebSocket.OPEN) return inTurn(socket, call)
      const copy = copyOf(data)
      return inTurn(socket, () => call([copy]), leave)
    }),
  )
  intercept(WebSocket.prototype, "close", (call, _, socket) => inTurn(socket, call))
}

export const watchChannels = (): void => {
  watchStreams()
  watchSockets()
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== window && settings.traces)
      hear({ by: "channel", method: "FRAME", url: `${origin}/`, shape: shapeOf(data) })
  })
  watchInstances<Worker>("Worker", (worker, [url]) => listen(worker, "WORKER", absolute(url)))
  watchInstances<SharedWorker>("SharedWorker", ({ port }, [url]) => {
    sharedWorkers.push(absolute(url))
    report({ kind: "sharing" })
    listen(port, "WORKER", absolute(url))
    intercept(port, "postMessage", ask)
  })
  intercept(Worker.prototype, "postMessage", ask)
}
