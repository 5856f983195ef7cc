import { once } from "node:events"
import { buffer } from "node:stream/consumers"
import PostalMime from "postal-mime"
import { SMTPServer } from "smtp-server"
import { onTestFinished } from "vitest"
import { selfSigned } from "../../src/host/net/SelfSigned.js"

export const smtpError = (responseCode, message) => Object.assign(new Error(message), { responseCode })

/**
 * A real SMTP server on loopback until the test ends. It takes the user `ada@shop.test` with the password `p@ss/word`.
 * `onMail` may throw an `smtpError`, which refuses the mail.
 */
export const mailServer = async ({ onMail, ...options } = {}) => {
  const mails = []
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    ...selfSigned(),
    onAuth: ({ username, password }, _, done) =>
      username === "ada@shop.test" && password === "p@ss/word"
        ? done(null, { user: username })
        : done(smtpError(535, `No ${username} with ${password} at 127.0.0.1`)),
    onData: (stream, { envelope, user, secure }, done) =>
      buffer(stream)
        .then(async (bytes) => {
          const recipients = envelope.rcptTo.map(({ address }) => address)
          const mail = { ...(await PostalMime.parse(bytes)), recipients, user, secure }
          await onMail?.(mail, server)
          mails.push(mail)
        })
        .then(() => done(), done),
    ...options,
  }).on("error", () => {})
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close())
  const host = `127.0.0.1:${server.server.address().port}`
  return { mails, host, address: `smtp://${host}?from=bot@shop.test&to=me@home.test` }
}
