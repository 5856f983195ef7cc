import * as Effect from "effect/Effect"
import { isSafeMethod, type NetReply, type NetRequest, type NetService } from "../../core/capability/Net.js"
import { isWebAddress } from "../../core/domain/Address.js"
import type { Code } from "../../core/domain/Codes.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { mapValues } from "../../core/domain/Json.js"
import * as Secret from "../../core/domain/Secret.js"
import { duration } from "../../core/domain/Text.js"
import { commitHook, promised } from "../Promises.js"
import { type Reveal, revealUrl, type Vault } from "../secrets/Vault.js"
import type { Outbound } from "./Outbound.js"
import { proxyFor } from "./Proxy.js"
import { receive } from "./Reply.js"
import { faultOf, type Hop, send } from "./Request.js"

const DEFAULT_TIMEOUT_MS = 30_000
const MAX_REDIRECTS = 10

/** Node gives a header's bytes as Latin-1 characters, which a URL would encode once more. */
const locationOf = (header: string): string =>
  header.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`)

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
    const { reason, hint } = faultOf(error)
    throw fail("net.request_failed", reason, hint)
  }
}

export const liveNet = (vault: Vault, outbound: Outbound, workspace: string): NetService => ({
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
  send: (message) =>
    Effect.gen(function* () {
      const address = revealUrl(yield* vault.open(message.to), [message.to])
      const means = { outbound, workspace, commit: yield* commitHook, scrub: vault.scrubber.text }
      return yield* promised(async (signal) =>
        (await import("./notify/Deliver.js")).deliver(message, address, { ...means, signal }),
      )
    }).pipe(vault.guard),
})
