import type { Agent } from "node:http"
import type { BrowserContextOptions } from "playwright-core"
import { decodePercent } from "../../core/domain/Address.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"

/** A proxy's address, as its provider prints it. No message shows it, since it may hold a password. */
export const parseProxy = (text: string): URL => {
  const address = text.includes("://") ? text.trim() : `http://${text.trim()}`
  const url = URL.canParse(address) ? new URL(address) : undefined
  const refuse = (reason: string, hint: string): Diagnostic =>
    new Diagnostic({ code: "proxy.invalid", message: `the proxy ${reason}.`, hint })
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

export const forBrowser = ({ protocol, host, username, password }: URL): BrowserContextOptions["proxy"] => ({
  server: `${protocol.replace("5h", "5")}//${host}`,
  ...((username || password) && { username: decodePercent(username), password: decodePercent(password) }),
})

export const agentFor = async (proxy: URL, isSecure: boolean): Promise<Agent> => {
  // Chromium lets the proxy look up names, and so does this.
  if (proxy.protocol.startsWith("socks"))
    return new (await import("socks-proxy-agent")).SocksProxyAgent(`socks5h://${proxy.host}`)
  return isSecure
    ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy)
    : new (await import("http-proxy-agent")).HttpProxyAgent(proxy)
}
