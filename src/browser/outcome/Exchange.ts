import type { Frame, Request } from "playwright-core"
import { isSafeMethod } from "../../core/capability/Net.js"
import { decodePercent } from "../../core/domain/Address.js"
import { isRecord } from "../../core/domain/Json.js"
import { hasWords } from "../../core/domain/Text.js"
import type { Sending } from "../../page/Protocol.js"

/** A request or a socket's message, and what became of it. */
export interface Exchange {
  readonly kind: "document" | "script" | "data" | "beacon" | "message"
  readonly method: string
  readonly url: string
  readonly key: string
  readonly body: string
  readonly frame: Frame | undefined
  /** The number of the action that it followed. */
  readonly action: number
  readonly isOwn: boolean
  /** Another site's frame sent it, which is none of our business. */
  readonly isAlien: boolean
  /** It may change something: it is no GET and no GraphQL query. */
  readonly isWrite: boolean
  /** It holds an input, or something that had been entered. */
  readonly carries: boolean
  /** The latest of its redirects, or the request by which a service worker has passed that on. */
  request?: Request | undefined
  /** Absent where the page's own code did not send it, as a form or a worker does. */
  sending?: Sending | undefined
  isHeeded?: boolean
  /** Of its first reply, before any redirect, and of its last. 0 is no reply. */
  firstStatus?: number
  status?: number
  contentType?: string | undefined
  retryAfter?: number | undefined
  /** The page called it off, or was left. */
  isAborted?: boolean
  /** A message came on its socket after it. */
  isAnswered?: boolean
  /** The browser sent it a second time. */
  isResent?: boolean
  /** What its reply says is wrong, whatever the status. */
  complaint?: () => Promise<string | undefined>
}

export const addressOf = (method: string, url: string): string =>
  `${method} ${url.replace(/#.*/, "").replace(/\/\/[^/]*@/, "//")}`

const isQuery = (operation: unknown): boolean => {
  const text = isRecord(operation) && typeof operation.query === "string" ? operation.query.replace(/#.*/g, "") : ""
  return /^\s*(query\b|fragment\b|\{)[\s\S]*\}\s*$/.test(text) && !/(^|\})\s*mutation\b/.test(text)
}

const isGraphQlQuery = (body: string, type: string): boolean => {
  try {
    const operations = [type.startsWith("application/graphql") ? { query: body } : JSON.parse(body)].flat()
    return operations.length > 0 && operations.every(isQuery)
  } catch {
    // It is not JSON.
    return false
  }
}

export const isWrite = (method: string, body: string, type = ""): boolean =>
  !isSafeMethod(method) && !isGraphQlQuery(body, type)

export const isWriteRequest = (request: Request): boolean =>
  isWrite(request.method(), request.postData() ?? "", request.headers()["content-type"])

const MOST_SEARCHED = 200_000

export const carries = (url: string, body: string, entered: Iterable<string>): boolean => {
  const text = `${url.replace(/^\w+:\/\/[^/]*/, "")} ${body.slice(0, MOST_SEARCHED)}`
  const decoded = `${text} ${decodePercent(text.replaceAll("+", " "))}`
  return [...entered].some(
    (value) => hasWords(decoded, value) || (value.length >= 4 && decoded.includes(JSON.stringify(value).slice(1, -1))),
  )
}

export const isOver = ({ status, isAborted, kind }: Exchange): boolean =>
  status !== undefined || isAborted === true || kind === "message"

export const isFailure = ({ status = 200 }: Exchange): boolean => status === 0 || status >= 400

export const isJson = ({ contentType = "" }: Exchange): boolean => contentType.includes("json")

export const isUnread = ({ kind, sending, isHeeded }: Exchange): boolean =>
  kind === "beacon" || (sending !== undefined && kind === "data" && !isHeeded)

/** No action can have asked for it. */
export const isUnprompted = ({ sending }: Exchange): boolean =>
  sending !== undefined && (sending.isBackground || !sending.isPrompted)

/** Sites count the links that are followed. A beacon that no script has sent is a link's own `ping`. */
const countsVisit = ({ kind, carries, sending, isOwn }: Exchange): boolean =>
  kind === "beacon" && !carries && (!isOwn || (sending?.isForLink ?? true))

/**
 * The writes that one action made, without its telemetry. Telemetry is known by how it behaves: its reply is never read,
 * and either its address is written to with no action, or it goes beside another write and carries nothing that was entered.
 */
export const withoutTelemetry = (
  exchanges: ReadonlyArray<Exchange>,
  isCounter: (key: string) => boolean,
): ReadonlyArray<Exchange> => {
  const writes = exchanges.filter(
    (each) => each.isWrite && !each.isAlien && !isUnprompted(each) && !(isUnread(each) && isCounter(each.key)),
  )
  const telling = writes.filter((each) => !isUnread(each) || each.carries)
  const isVisit = exchanges.some(({ kind, isWrite }) => kind === "document" && !isWrite)
  if (isVisit && writes.every(countsVisit)) return []
  if (telling.length > 0) return telling
  // None says that it is the one that counts. A beacon, or another site's, is the less likely.
  const likely = writes.filter(({ isOwn, sending }) => isOwn && !sending?.isBeacon)
  return likely.length > 0 ? likely : writes
}

const messageIn = (value: unknown): string | undefined => {
  if (typeof value === "string") return value || undefined
  if (Array.isArray(value)) return value.map(messageIn).find(Boolean)
  return isRecord(value)
    ? [value.message, value.detail, ...Object.values(value)].map(messageIn).find(Boolean)
    : undefined
}

/** A reply in JSON may say that nothing was done, with a status of 200. This is a guess, so it only ever stops a Run. */
export const complaintIn = (reply: unknown, isRefused: boolean): string | undefined => {
  if (!isRecord(reply)) return undefined
  const said = messageIn(reply.errors) ?? messageIn(reply.error)
  const isNo =
    isRefused || reply.ok === false || reply.success === false || /^(error|fail(ed|ure)?)$/i.test(`${reply.status}`)
  if (said !== undefined || !isNo) return said
  return messageIn(reply.message) ?? messageIn(reply.detail) ?? (isRefused ? undefined : "it did not succeed")
}

/** A script's request that was sent on, as to a sign-in page. */
export const isDiverted = ({ kind, firstStatus = 0 }: Exchange): boolean =>
  kind === "data" && firstStatus >= 300 && firstStatus < 400
