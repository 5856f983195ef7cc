import type { NetMessage, NetReceipt } from "../../../core/capability/Net.js"
import { Diagnostic } from "../../../core/domain/Diagnostic.js"
import { collapse, duration, quote } from "../../../core/domain/Text.js"
import { MIB } from "../../Files.js"
import { Scrubber } from "../../secrets/Scrubber.js"
import { faultOf } from "../Request.js"
import { partsOf, routeOf } from "./Address.js"
import { attach } from "./Attachments.js"
import { BadAddress, type Channel, Refusal, type Sending } from "./Channel.js"
import { contentOf } from "./Content.js"

const TIMEOUT_MS = 60_000
const TIMEOUT_WITH_FILES_MS = 300_000
/** Of a server's answer, so much is searched for the address. Far less is shown. */
const MAX_SAID = 40_000

const FORMS = [
  "Write smtp://USER:PASSWORD@HOST:PORT?from=ADDRESS&to=ADDRESS or smtps://…, with any /, ? or # in the password percent-encoded;",
  "ntfy://HOST/TOPIC; or the https address of a webhook of Slack, Discord, Teams or Mattermost.",
].join("\n")

interface Means extends Pick<Sending, "outbound" | "signal" | "commit"> {
  readonly workspace: string
  readonly scrub: (text: string) => string
}

/** The Vault scrubs only the parts of an address that look like keys. A server may also name its host, user or topic. */
const quoting =
  (name: string, url: URL, scrub: Means["scrub"]): Sending["quote"] =>
  (said) => {
    const parts = new Scrubber()
    for (const part of partsOf(url)) parts.add(name, part)
    return quote(collapse(parts.text(scrub(said.slice(0, MAX_SAID)))), 200)
  }

const whyNotAttached = ({ name, fileBytes }: Channel): string =>
  fileBytes > 0 ? `${name} takes ${fileBytes / MIB} MiB of files` : `a webhook of ${name} takes no files`

/** Sends a message by the channel that its address picks. No error has any part of that address. */
export const deliver = async (message: NetMessage, address: string, means: Means): Promise<NetReceipt> => {
  const { to, files = [] } = message
  const secret = `the secret "${to.$secret}"`
  const timeout = files.length > 0 ? TIMEOUT_WITH_FILES_MS : TIMEOUT_MS
  const deadline = AbortSignal.timeout(timeout)
  let hasLeft = false
  try {
    const { channel, url } = routeOf(address)
    const { attached, others } = attach(means.workspace, files, channel.fileBytes)
    const sending: Sending = {
      url,
      content: contentOf(message, others),
      outbound: means.outbound,
      signal: AbortSignal.any([means.signal, deadline]),
      quote: quoting(to.$secret, url, means.scrub),
      commit: async () => {
        await means.commit()
        hasLeft = true
      },
    }
    const { isShortened, leftOut = [] } = await channel.send(sending, attached)
    const lacking = [...others.map((name) => `${quote(name)} was not attached: ${whyNotAttached(channel)}`), ...leftOut]
    const warnings = lacking.map((what) => ({ code: "tool.notify.left_out" as const, message: `${what}.` }))
    return { channel: channel.name, isShortened, warnings }
  } catch (error) {
    if (Diagnostic.is(error)) throw error
    if (error instanceof BadAddress) {
      const message = `${secret} is no address for a message: ${error.message}.`
      throw new Diagnostic({ code: "tool.notify.address_invalid", message, hint: FORMS })
    }
    const late = { reason: `there was no answer within ${duration(timeout)}` }
    const { reason, ...details } =
      error instanceof Refusal ? { reason: error.message, ...error.details } : deadline.aborted ? late : faultOf(error)
    const [code, outcome] =
      error instanceof Refusal && error.verdict === "rejected"
        ? (["tool.notify.rejected", "was refused"] as const)
        : hasLeft
          ? (["tool.notify.not_confirmed", "may or may not have arrived"] as const)
          : ([deadline.aborted ? "net.timeout" : "net.request_failed", "was not sent"] as const)
    throw new Diagnostic({ ...details, code, message: `the message to ${secret} ${outcome}: ${reason}.` })
  }
}
