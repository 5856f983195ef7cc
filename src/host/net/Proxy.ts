import { EventEmitter, once } from "node:events"
import type { Agent, ClientRequest } from "node:http"
import { connect, Socket } from "node:net"
import type { ConnectionOptions } from "node:tls"
import type { HttpsProxyAgent } from "https-proxy-agent"
import type { BrowserContextOptions } from "playwright-core"
import type { SocksProxyAgent } from "socks-proxy-agent"
import { decodePercent } from "../../core/domain/Address.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { type Exception, exceptionsIn, isAmong } from "./NoProxy.js"

/** By the scheme of the addresses that go through each. */
export interface Proxies {
  readonly http: URL | undefined
  readonly https: URL | undefined
  readonly exceptions: ReadonlyArray<Exception>
  /** They were named for this command, and are not just the machine's. */
  readonly isGiven: boolean
}

/** A proxy's address, as its provider prints it. No message shows it, since it may hold a password. */
const parseProxy = (text: string, what: string): URL => {
  const address = text.includes("://") ? text.trim().replace(/^socks:/i, "socks5:") : `http://${text.trim()}`
  const url = URL.canParse(address) ? new URL(address) : undefined
  const refuse = (reason: string, hint: string): Diagnostic =>
    new Diagnostic({ code: "proxy.invalid", message: `${what} ${reason}.`, hint })
  if (!url || !/^(https?|socks5h?):$/.test(url.protocol) || url.pathname.length > 1 || url.search || url.hash) {
    throw refuse(
      "is no http, https or socks5 address",
      "Write it as http://USER:PASSWORD@HOST:PORT, with any /, ? or # in the password percent-encoded.",
    )
  }
  if (url.protocol.startsWith("socks") && (url.username || url.password))
    throw refuse("has a user and a password, which Chromium cannot give to a SOCKS proxy", "Use its http address.")
  return url
}

export const proxyForAll = (address: string): Proxies => {
  const proxy = parseProxy(address, "the proxy")
  return { http: proxy, https: proxy, exceptions: [], isGiven: true }
}

/** The machine's own. A variable in lower case comes before its twin in capitals. */
export const proxiesIn = (env: NodeJS.ProcessEnv): Proxies | undefined => {
  const firstSet = (...names: ReadonlyArray<string>): string =>
    names.flatMap((name) => [name, name.toUpperCase()]).find((name) => env[name]?.trim()) ?? ""
  const [http, https] = ["http_proxy", "https_proxy"].map((own) => {
    const name = firstSet(own, "all_proxy")
    return name ? parseProxy(env[name] ?? "", `the proxy in ${name}`) : undefined
  })
  return (http ?? https) && { http, https, exceptions: exceptionsIn(env[firstSet("no_proxy")] ?? ""), isGiven: false }
}

export const proxyFor = (proxies: Proxies | undefined, url: URL): URL | undefined =>
  proxies && !isAmong(proxies.exceptions, url) ? proxies[url.protocol === "https:" ? "https" : "http"] : undefined

/** A browser's context takes only one proxy. */
export const areTwo = ({ http, https }: Proxies): boolean => Boolean(http && https && http.href !== https.href)

export const forBrowser = ({ http, https, exceptions }: Proxies): BrowserContextOptions["proxy"] => {
  const { protocol = "", host, username = "", password = "" } = https ?? http ?? {}
  const schemes = [...(http ? [] : ["http://*", "ws://*"]), ...(https ? [] : ["https://*", "wss://*"])]
  return {
    server: `${protocol.replace("5h", "5")}//${host}`,
    bypass: [...exceptions.flatMap(({ rules }) => rules), ...schemes].join(",") || undefined,
    ...((username || password) && { username: decodePercent(username), password: decodePercent(password) }),
  }
}

/** `trust` is for the proxy's own certificate. Chromium lets the proxy look up names, and so does this. */
const tunnelAgentFor = async (
  proxy: URL,
  trust: ConnectionOptions,
): Promise<HttpsProxyAgent<string> | SocksProxyAgent> =>
  proxy.protocol.startsWith("socks")
    ? new (await import("socks-proxy-agent")).SocksProxyAgent(`socks5h://${proxy.host}`)
    : new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, trust)

/** A plain connection, through a proxy if there is one. */
export const connectTo = async (
  place: { readonly host: string; readonly port: number; readonly signal?: AbortSignal },
  proxy: URL | undefined,
  trust: ConnectionOptions,
): Promise<Socket> => {
  if (!proxy) {
    const socket = connect({ ...place, noDelay: true })
    await once(socket, "connect")
    return socket
  }
  // An agent wants a request only to tell it how the proxy answered.
  const asker = new EventEmitter() as ClientRequest
  const socket = await (await tunnelAgentFor(proxy, trust)).connect(asker, { ...place, secureEndpoint: false })
  if (socket instanceof Socket && socket.writable) return socket
  throw Object.assign(new Error(), { code: "ERR_TUNNEL_CONNECTION_FAILED" })
}

export const agentFor = async (proxy: URL, isSecure: boolean, trust: ConnectionOptions): Promise<Agent> =>
  isSecure || proxy.protocol.startsWith("socks")
    ? tunnelAgentFor(proxy, trust)
    : new (await import("http-proxy-agent")).HttpProxyAgent(proxy, trust)
