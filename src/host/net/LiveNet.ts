import type { IncomingMessage } from "node:http"
import type { Socket } from "node:net"
import * as Effect from "effect/Effect"
import { isSafeMethod, type NetReply, type NetRequest, type NetService } from "../../core/capability/Net.js"
import { isWebAddress } from "../../core/domain/Address.js"
import type { Code } from "../../core/domain/Codes.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { mapValues } from "../../core/domain/Json.js"
import * as Secret from "../../core/domain/Secret.js"
import { duration } from "../../core/domain/Text.js"
import { codeOf } from "../Files.js"
import { commitHook, promised } from "../Promises.js"
import { type Reveal, revealUrl, type Vault } from "../secrets/Vault.js"
import type { Outbound } from "./Outbound.js"
import { agentFor, proxyFor } from "./Proxy.js"
import { receive } from "./Reply.js"
import { tlsFaultOf } from "./TlsFaults.js"

const DEFAULT_TIMEOUT_MS = 30_000
const MAX_REDIRECTS = 10

interface Hop {
  readonly method: string
  readonly url: URL
  readonly headers: Readonly<Record<string, string>>
  readonly body: string | undefined
}

/** On Node's own client rather than `fetch`, which cannot say whether a request that failed was ever sent. */
const send = async (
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

/** Node gives a header's bytes as Latin-1 characters, which a URL would encode once more. */
const locationOf = (header: string): string =>
  header.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`)

const REASONS: Readonly<Record<string, string>> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was closed before the reply was whole",
  ENOTFOUND: "the host's name is unknown",
  EAI_AGAIN: "the host's name could not be looked up",
  ERR_INVALID_CHAR: "a header's value holds a line break or another character that HTTP forbids",
  ERR_INVALID_HTTP_TOKEN: "the method or a header's name is not valid",
}

const exchange = async (
  request: NetRequest,
  outbound: Outbound,
  reveal: Reveal,
  commit: () => Promise<void>,
  interrupted: AbortSignal,
): Promise<NetReply> => {
  const { timeout = DEFAULT_TIMEOUT_MS, headers = {}, body } = request
  const method = request.method.toUpperCase()
  const isCommit = request.commit ?? !isSafeMethod(method)
  const address = revealUrl(reveal, request.url)
  const proxy = isWebAddress(address) && proxyFor(outbound.proxies, new URL(address))
  const fail = (code: Code, reason: string, hint?: string): Diagnostic =>
    new Diagnostic({
      code,
      hint,
      message: `${method} to ${Secret.show(request.url)}${proxy ? ", through the proxy," : ""} failed: ${reason}.`,
    })
  if (!isWebAddress(address)) throw fail("net.url_invalid", "that is not an http or https address")
  const deadline = AbortSignal.timeout(timeout)
  const signal = AbortSignal.any([interrupted, deadline])
  let hop: Hop = {
    method,
    url: new URL(address),
    headers: mapValues(headers, (value) => reveal(value)),
    body: body === undefined ? undefined : reveal(body),
  }

  const follow = (location: string, status: number): Hop => {
    const url = URL.parse(locationOf(location), hop.url.href)
    if (!url || !isWebAddress(url.href))
      throw fail("net.url_invalid", "it was redirected to an address that is not http or https")
    const isForeign = url.origin !== hop.url.origin
    // After these two, a write may have been done or not: a GET could lose it, and a second one could double it.
    if (status <= 302 && !isSafeMethod(hop.method)) {
      const place = Secret.namesIn(request.url).length > 0 ? "another address" : url.href
      throw fail(
        "net.redirected",
        `it was answered with ${status}, to ${place}, which does not say whether it was taken`,
        "If the address has moved, as from http to https, send it to the new one.",
      )
    }
    const keepsBody = status !== 303
    if (isForeign && keepsBody && hop.body !== undefined && Secret.namesIn(body).length > 0) {
      throw fail(
        "secret.origin_denied",
        `it was redirected to ${url.origin}, which must not get the secret in its body`,
      )
    }
    const isDropped = (name: string): boolean =>
      (isForeign && (/^(authorization|cookie|host)$/i.test(name) || Secret.namesIn(headers[name]).length > 0)) ||
      (!keepsBody && /^content-/i.test(name))
    const kept = Object.fromEntries(Object.entries(hop.headers).filter(([name]) => !isDropped(name)))
    if (!isForeign && !url.username) Object.assign(url, { username: hop.url.username, password: hop.url.password })
    return {
      url,
      headers: kept,
      method: keepsBody || hop.method === "HEAD" ? hop.method : "GET",
      body: keepsBody ? hop.body : undefined,
    }
  }

  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const reply = await send(hop, outbound, signal, redirects === 0 && isCommit ? commit : undefined)
      const { location } = reply.headers
      const { statusCode = 0 } = reply
      if (location === undefined || ![301, 302, 303, 307, 308].includes(statusCode)) return await receive(reply, fail)
      reply.destroy()
      hop = follow(location, statusCode)
    }
    throw fail("net.redirect_loop", `it was redirected more than ${MAX_REDIRECTS} times`)
  } catch (error) {
    if (Diagnostic.is(error)) throw error
    if (deadline.aborted) throw fail("net.timeout", `there was no whole reply within ${duration(timeout)}`)
    // Node's own message names the host and the port, which may be part of a secret.
    const code = codeOf(error) ?? "an unknown error"
    const { reason = REASONS[code] ?? code, hint } = tlsFaultOf(code) ?? {}
    throw fail("net.request_failed", reason, hint)
  }
}

export const liveNet = (vault: Vault, outbound: Outbound = {}): NetService => ({
  request: (request) =>
    Effect.gen(function* () {
      const reveal = yield* vault.open(request)
      const commit = yield* commitHook
      const { status, headers, body } = yield* promised((signal) => exchange(request, outbound, reveal, commit, signal))
      const { text } = vault.scrubber
      return {
        status,
        body,
        headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [text(name), text(value)])),
      }
    }).pipe(vault.guard),
})
