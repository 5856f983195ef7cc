import { type NetReply, retryAfterOf } from "../../../core/capability/Net.js"
import { Diagnostic } from "../../../core/domain/Diagnostic.js"
import { receive } from "../Reply.js"
import { type Hop, send } from "../Request.js"
import { Refusal, type Sending } from "./Channel.js"

const TOO_MANY_REQUESTS = 429

/** These say that the request was not acted on. After a 5xx, a 408 or any other redirect, it may have been. */
const isRejection = (status: number): boolean =>
  (status >= 400 && status < 500 && status !== 408) || status === 307 || status === 308

const hintFor = (status: number): string => {
  if (status === TOO_MANY_REQUESTS) return "Give the step a retry, which waits as long as the server asks."
  return status >= 500 ? "The server has a fault of its own." : "Check the address: it may be mistyped, or revoked."
}

/** Throws unless the status is a success. */
export const judge = ({ status, headers, body }: NetReply, quote: Sending["quote"]): void => {
  if (status >= 200 && status < 300) return
  const said = body.trim() && !/html/i.test(headers["content-type"] ?? "") ? `: ${quote(body)}` : ""
  throw new Refusal(isRejection(status) ? "rejected" : "not_confirmed", `it was answered with ${status}${said}`, {
    retryAfter: status === TOO_MANY_REQUESTS ? (retryAfterOf(headers) ?? 0) : undefined,
    hint: hintFor(status),
  })
}

/** No redirect is followed, since the address is the password. */
export const post = async (
  { url, outbound, signal, commit, quote }: Sending,
  headers: Hop["headers"],
  body: Hop["body"],
): Promise<NetReply> => {
  const incoming = await send({ method: "POST", url, headers, body }, outbound, signal, commit)
  // The status is the verdict, whatever becomes of the words after it.
  const reply = await receive(incoming, (code, message) => new Diagnostic({ code, message })).catch(() => ({
    status: incoming.statusCode ?? 0,
    headers: {},
    body: "",
  }))
  judge(reply, quote)
  return reply
}

export const postJson = (sending: Sending, value: object): Promise<NetReply> =>
  post(sending, { "content-type": "application/json" }, JSON.stringify(value))

export const withQuery = (url: URL, name: string, value: string): URL => {
  const copy = new URL(url)
  copy.searchParams.set(name, value)
  return copy
}
