import type { IncomingMessage } from "node:http"
import type { Socket } from "node:net"
import { codeOf } from "../Files.js"
import type { Outbound } from "./Outbound.js"
import { agentFor, proxyFor } from "./Proxy.js"
import { tlsFaultOf } from "./TlsFaults.js"

/** One HTTP request, with its secrets in place. */
export interface Hop {
  readonly method: string
  readonly url: URL
  readonly headers: Readonly<Record<string, string>>
  readonly body: string | Uint8Array | undefined
}

/** On Node's own client rather than `fetch`, which cannot say whether a request that failed was ever sent. */
export const send = async (
  { method, url, headers, body }: Hop,
  { proxies, certificates }: Outbound,
  signal: AbortSignal,
  beforeSending?: () => Promise<void>,
): Promise<IncomingMessage> => {
  const isSecure = url.protocol === "https:"
  const proxy = proxyFor(proxies, url)
  const { request } = isSecure ? await import("node:https") : await import("node:http")
  const outgoing = request(url, {
    method,
    headers: { "user-agent": "browserflow", accept: "*/*", ...headers },
    signal,
    agent: proxy ? await agentFor(proxy, isSecure, { secureContext: certificates?.contextFor() }) : false,
    ...(certificates && { secureContext: certificates.contextFor(url.origin) }),
  })
  const reply = new Promise<IncomingMessage>((resolve, reject) => outgoing.on("response", resolve).on("error", reject))
  // A proxy's agent hands over a socket that has connected already or, where the proxy refused, one that cannot be written.
  const connected = new Promise<true>((resolve) =>
    outgoing.on("socket", (socket: Socket) => {
      if (isSecure) socket.once("secureConnect", () => resolve(true))
      else if (socket.connecting) socket.once("connect", () => resolve(true))
      else resolve(true)
    }),
  )
  try {
    const first = await Promise.race([connected, reply])
    if (first !== true)
      throw Object.assign(new Error(), { code: `the proxy refused with the status ${first.statusCode}` })
    await beforeSending?.()
  } catch (error) {
    outgoing.destroy()
    throw error
  }
  outgoing.end(body)
  return reply
}

const REASONS: Readonly<Record<string, string>> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was closed before the reply was whole",
  ERR_SSL_WRONG_VERSION_NUMBER: "no secure connection could be made, as when the server has only plain HTTP there",
  ENOTFOUND: "the host's name is unknown",
  EAI_AGAIN: "the host's name could not be looked up",
  ERR_INVALID_CHAR: "a header's value holds a line break or another character that HTTP forbids",
  ERR_INVALID_HTTP_TOKEN: "the method or a header's name is not valid",
}

/** Why a connection failed. Node's own message names the host and the port, which may be part of a secret. */
export const faultOf = (error: unknown): { readonly reason: string; readonly hint?: string } => {
  const code = codeOf(error) ?? "an unknown error"
  return tlsFaultOf(code) ?? { reason: REASONS[code] ?? code }
}
