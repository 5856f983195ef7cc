import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http"
import { type AddressInfo, isIP } from "node:net"
import { type Duplex, pipeline } from "node:stream"
import { connect as connectSecurely, createSecureContext, TLSSocket } from "node:tls"
import { codeOf } from "../Files.js"
import { hostOf, portOf } from "./NoProxy.js"
import type { Outbound } from "./Outbound.js"
import { agentFor, connectTo, proxyFor } from "./Proxy.js"
import { selfSigned } from "./SelfSigned.js"

/**
 * A proxy on loopback, for what Chromium cannot be told: an authority, a client certificate, a proxy for each scheme.
 * With certificates, it makes each secure connection itself, and checks it before a byte of the browser's goes on.
 */
export interface Relay {
  readonly proxy: Readonly<Record<"server" | "bypass" | "username" | "password", string>>
  /** Set where it answers the browser with a certificate of its own. */
  readonly pin: string | undefined
  /** Node's code for why the latest connection to an address failed. The browser sees only that it did. */
  readonly faultAt: (url: string) => string | undefined
  readonly close: () => void
}

const TLS_HANDSHAKE = 22
const ALPNProtocols = ["http/1.1"]
const CHALLENGE = 'Basic realm="browserflow"'

export const startRelay = async ({ proxies, certificates }: Outbound): Promise<Relay> => {
  const password = randomUUID()
  const own = selfSigned()
  const secureContext = createSecureContext(own)
  const trust = { secureContext: certificates?.contextFor() }
  const faults = new Map<string, string | undefined>()
  const sockets = new Set<Duplex>()

  /** Any other user of the machine could otherwise use the client certificates. */
  const isOurs = ({ headers }: IncomingMessage): boolean =>
    headers["proxy-authorization"] === `Basic ${btoa(`browserflow:${password}`)}`

  const tunnel = async (url: URL, browser: Duplex, fail: (error: unknown) => void): Promise<void> => {
    const site = (await connectTo({ host: hostOf(url), port: Number(portOf(url)) }, proxyFor(proxies, url), trust)).on(
      "error",
      fail,
    )
    if (browser.destroyed) return void site.destroy()
    browser.on("close", () => site.destroy()).write("HTTP/1.1 200 OK\r\n\r\n")
    await once(browser, "readable")
    const start: Buffer | null = browser.read()
    if (start) browser.unshift(start)
    if (!certificates || start?.[0] !== TLS_HANDSHAKE) return void browser.pipe(site).pipe(browser)
    const host = hostOf(url)
    const checked = connectSecurely({
      socket: site,
      host,
      servername: isIP(host) ? undefined : host,
      ALPNProtocols,
      secureContext: certificates.contextFor(url.origin),
      rejectUnauthorized: true,
    }).on("error", fail)
    await once(checked, "secureConnect")
    const inner = new TLSSocket(browser, { isServer: true, secureContext, ALPNProtocols })
    inner.on("error", () => browser.destroy()).on("close", () => site.destroy())
    inner.pipe(checked).pipe(inner)
    checked.once("data", () => faults.delete(url.origin))
  }

  const forward = async (asked: IncomingMessage, answer: ServerResponse, url: URL): Promise<void> => {
    const proxy = proxyFor(proxies, url)
    const headers = Object.fromEntries(Object.entries(asked.headers).filter(([name]) => !name.startsWith("proxy-")))
    const sent = request(url, {
      method: asked.method,
      headers,
      agent: proxy ? await agentFor(proxy, false, trust) : false,
    })
    answer.on("close", () => sent.destroy())
    const [reply] = await once(
      asked.pipe(sent).on("error", () => undefined),
      "response",
    )
    faults.delete(url.origin)
    pipeline(reply, answer.writeHead(reply.statusCode, reply.rawHeaders), () => undefined)
  }

  const failing =
    (url: URL, browser: Duplex) =>
    (error: unknown): void => {
      if (!browser.destroyed) faults.set(url.origin, codeOf(error))
      browser.destroy()
    }

  const server = createServer({ requestTimeout: 0, maxHeaderSize: 256 * 1024 }, (asked, answer) => {
    const url = URL.parse(asked.url ?? "")
    if (!url || !isOurs(asked)) answer.writeHead(407, { "proxy-authenticate": CHALLENGE }).end()
    else forward(asked, answer, url).catch(failing(url, asked.socket))
  })
  server.on("connect", (asked, browser) => {
    const url = URL.parse(`https://${asked.url}`)
    browser.on("error", () => undefined)
    if (!url || !isOurs(asked))
      browser.end(`HTTP/1.1 407 Unknown\r\nProxy-Authenticate: ${CHALLENGE}\r\nConnection: close\r\n\r\n`)
    else tunnel(url, browser, failing(url, browser)).catch(failing(url, browser))
  })
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))))
  await once(server.listen(0, "127.0.0.1"), "listening")
  return {
    proxy: {
      server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      bypass: "<-loopback>",
      username: "browserflow",
      password,
    },
    pin: certificates && own.pin,
    faultAt: (url) => faults.get(URL.parse(url)?.origin ?? ""),
    close: () => {
      server.close()
      for (const socket of sockets) socket.destroy()
    },
  }
}
