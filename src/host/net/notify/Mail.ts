import { once } from "node:events"
import { Readable } from "node:stream"
import type { NodemailerError } from "nodemailer"
import SmtpConnection, { type SMTPConnectionSendInfo } from "nodemailer/lib/smtp-connection"
import { decodePercent } from "../../../core/domain/Address.js"
import { messageOf } from "../../../core/domain/Diagnostic.js"
import { MIB } from "../../Files.js"
import { hostOf, isLoopback } from "../NoProxy.js"
import { connectTo } from "../Proxy.js"
import { type Channel, Refusal, type Sending } from "./Channel.js"
import { compose, type Envelope, envelopeOf } from "./Letter.js"

const TLS_HINT =
  "Port 465 takes smtps://, and 587 takes smtp:// with STARTTLS. Name an authority of your own with --ca FILE."

/** In SMTP, every answer of 4xx or 5xx means that the server has not taken the mail. */
const explain = (error: NodemailerError, quote: Sending["quote"]): Refusal => {
  const { code, responseCode: status = 0, response } = error
  const said = quote(response ?? messageOf(error))
  if (code === "ETLS" || (code === "ESOCKET" && /certificate|ssl|tls/i.test(error.message)))
    return new Refusal("not_confirmed", `the connection could not be secured: ${said}`, { hint: TLS_HINT })
  if (status < 400) return new Refusal("not_confirmed", `the exchange with the server broke off: ${said}`)
  return new Refusal("rejected", `the server answered ${said}`, {
    retryAfter: status < 500 ? 0 : undefined,
    ...(code === "EAUTH" && { hint: "Check the user and the password. Many providers want a password made for apps." }),
  })
}

/** On nodemailer's connection rather than its transport, which cannot say whether a mail that failed had left. */
const transmit = async (sending: Sending, { from, to }: Envelope, bytes: Buffer): Promise<SMTPConnectionSendInfo> => {
  const { url, outbound, signal, commit, quote } = sending
  const secure = url.protocol === "smtps:"
  const place = { host: hostOf(url), port: Number(url.port || (secure ? 465 : 587)) }
  // The machine's own proxies are for the web.
  const proxy = outbound.proxies?.isGiven ? outbound.proxies.https : undefined
  const needsTls = secure || proxy !== undefined || !isLoopback(url)
  const trust = { secureContext: outbound.certificates?.contextFor() }
  const aborted = once(signal, "abort").then(() => Promise.reject(signal.reason))
  const socket = await Promise.race([connectTo({ ...place, signal }, proxy, trust), aborted])
  // The signal may still end it after nodemailer has let go of it.
  socket.on("error", () => {})
  const tls = { ...trust, rejectUnauthorized: needsTls }
  const connection = new SmtpConnection({ ...place, connection: socket, secure, requireTLS: needsTls, tls })
  const exchange = new Promise<SMTPConnectionSendInfo>((resolve, reject) => {
    const fail = (error: NodemailerError): void => reject(explain(error, quote))
    // It is read only once the server has agreed to the sender and a recipient.
    const letter = async function* (): AsyncIterable<Buffer> {
      await commit().catch((fault: unknown) => {
        reject(fault)
        throw new Error("the commit was not journaled")
      })
      yield bytes
    }
    const envelope = { from: from.address, to: to.map(({ address }) => address), size: bytes.length }
    const send = (): void =>
      connection.send(envelope, Readable.from(letter()), (error, info) => (error ? fail(error) : resolve(info)))
    const credentials = { user: decodePercent(url.username), pass: decodePercent(url.password) }
    connection.on("error", fail).connect((error) => {
      if (error) fail(error)
      else if (credentials.user) connection.login(credentials, (refusal) => (refusal ? fail(refusal) : send()))
      else send()
    })
    // A proxy's agent hands it over paused.
    socket.resume()
  })
  try {
    const info = await Promise.race([exchange, aborted])
    connection.quit()
    return info
  } finally {
    connection.close()
  }
}

export const mail: Channel = {
  name: "mail",
  // As base64 that is 25 MB, which most providers take.
  fileBytes: 17 * MIB,
  send: async (sending, files) => {
    const envelope = envelopeOf(sending.url)
    const { bytes, isShortened } = await compose(sending.content, envelope, files)
    const { rejectedErrors = [] } = await transmit(sending, envelope, bytes)
    const leftOut = rejectedErrors.map(({ recipient, response = "" }) => {
      const number = envelope.to.findIndex(({ address }) => address === recipient) + 1
      return `recipient ${number} of ${envelope.to.length} was refused: ${sending.quote(response)}`
    })
    return { isShortened, leftOut }
  },
}
