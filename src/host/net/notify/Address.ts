import { decodePercent } from "../../../core/domain/Address.js"
import { hostOf, isLoopback } from "../NoProxy.js"
import { BadAddress, type Channel } from "./Channel.js"
import { discord } from "./Discord.js"
import { mail } from "./Mail.js"
import { mattermost } from "./Mattermost.js"
import { ntfy } from "./Ntfy.js"
import { slack } from "./Slack.js"
import { teams } from "./Teams.js"

/** A webhook goes by its path and not by its host, so that a gateway or a compatible server works too. */
const WEBHOOKS: ReadonlyArray<readonly [path: RegExp, Channel]> = [
  [/\/api(\/v\d+)?\/webhooks\/[^/]+\/[^/]+\/?$/, discord],
  [/\/webhookb2\/.|\/IncomingWebhook\/.|\/workflows\/[^/]+\/triggers\/./, teams],
  [/\/services\/[^/]+\/[^/]+\/[^/]+\/?$/, slack],
  [/\/hooks\/./, mattermost],
]

/** The channel that an address picks, and where to reach it. Only loopback is ever reached without TLS. */
export const routeOf = (address: string): { readonly channel: Channel; readonly url: URL } => {
  const url = URL.parse(address)
  if (!url?.hostname) throw new BadAddress("it is not of the form SCHEME://HOST…")
  const { protocol, pathname } = url
  if (/^smtps?:$/.test(protocol)) {
    // Such a sign in a password ends the host early, and the user's name would be looked up as a server.
    if (pathname.length > 1 || url.hash) throw new BadAddress("it has a / or a # after the host")
    return { channel: mail, url }
  }
  if (/^ntfys?:$/.test(protocol)) {
    const web = URL.parse(address.replace(/^\w+/, protocol === "ntfy:" && isLoopback(url) ? "http" : "https"))
    if (!web || !/\/[\w-]{1,64}$/.test(pathname))
      throw new BadAddress("it does not end in a topic of up to 64 letters, digits, - and _")
    return { channel: ntfy, url: web }
  }
  const [, channel] = (/^https?:$/.test(protocol) && WEBHOOKS.find(([path]) => path.test(pathname))) || []
  if (!channel) throw new BadAddress("it is of no channel that is known")
  if (protocol === "http:" && !isLoopback(url)) throw new BadAddress("it is http, which would show its key on the way")
  return { channel, url }
}

/** All in it that a server might say back. */
export const partsOf = (url: URL): ReadonlyArray<string> => {
  const values = url.search.split("&").map((pair) => decodePercent(pair.replace(/^[^=]*=/, "")))
  const mailboxes = values.flatMap((value) => value.match(/[^\s,<>]+@[^\s,<>]+/g) ?? [])
  const parts = [hostOf(url), url.username, url.password, ...url.pathname.split("/")].map(decodePercent)
  return [...parts, ...values, ...mailboxes].filter(Boolean)
}
