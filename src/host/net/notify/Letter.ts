import addressparser, { type MailboxAddress } from "nodemailer/lib/addressparser"
import MailComposer from "nodemailer/lib/mail-composer"
import { decodePercent } from "../../../core/domain/Address.js"
import type { Attachment } from "./Attachments.js"
import { BadAddress } from "./Channel.js"
import { bodyOf, type Content, fit, GAP, shorten } from "./Content.js"

/* The mail itself: who it is from and to, and its text, HTML and files. */

const MAX_SUBJECT = 250
const MAX_HTML = 1_000_000

export interface Envelope {
  readonly from: MailboxAddress
  readonly to: ReadonlyArray<MailboxAddress>
}

export const envelopeOf = ({ search, username }: URL): Envelope => {
  // In a mail address, a plus is a plus.
  const query = new URLSearchParams(search.replaceAll("+", "%2B"))
  if ([...query.keys()].some((key) => key !== "from" && key !== "to"))
    throw new BadAddress("it has a parameter other than from and to")
  const mailboxes = (key: string, otherwise: string): readonly [MailboxAddress, ...Array<MailboxAddress>] => {
    const [first, ...others] = addressparser(query.getAll(key).join(",") || otherwise, { flatten: true })
    if (first && [first, ...others].every(({ address }) => /^[^\s@<>]+@[^\s@<>]+$/.test(address)))
      return [first, ...others]
    throw new BadAddress(query.has(key) ? `its ${key} is no mail address` : `it lacks ${key}=ADDRESS`)
  }
  const [from] = mailboxes("from", decodePercent(username))
  return { from, to: mailboxes("to", from.address) }
}

const escaped = (text: string): string => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`)

const htmlOf = ({ text, columns, rows, notes }: Content): string => {
  const paragraph = (lines: string): string => lines && `<p>${escaped(lines).replaceAll("\n", "<br>\n")}</p>`
  const row = (tag: string, cells: ReadonlyArray<string>): string =>
    `<tr align="left" valign="top">${cells.map((cell) => `<${tag}>${escaped(cell)}</${tag}>`).join("")}</tr>`
  const table = [
    '<table border="1" cellpadding="6" style="border-collapse:collapse;border-color:#ccc">',
    row("th", columns),
    ...rows.map((cells) => row("td", cells)),
    "</table>",
  ]
  const parts = [paragraph(text), ...(rows.length > 0 ? table : []), paragraph(notes.join("\n"))]
  return `<!doctype html>\n<body style="font-family:sans-serif">\n${parts.join("\n")}\n</body>`
}

export const compose = async (
  content: Content,
  { from, to }: Envelope,
  files: ReadonlyArray<Attachment>,
): Promise<{ readonly bytes: Buffer; readonly isShortened: boolean }> => {
  const bodies = (part: Content): Record<"text" | "html", string> => ({ text: bodyOf(part), html: htmlOf(part) })
  const { form, isShortened } = fit(content, bodies, ({ html }) => html.length <= MAX_HTML)
  const mail = new MailComposer({
    ...form,
    from,
    to: [...to],
    // A mail program would decode what looks like RFC 2047, line breaks and all.
    subject: shorten(content.title, MAX_SUBJECT).replaceAll("=?", `=${GAP}?`),
    // So that no out-of-office reply answers it.
    headers: { "Auto-Submitted": "auto-generated" },
    attachments: files.map(({ name, bytes }) => ({ filename: name, content: bytes })),
  })
  return { bytes: await mail.compile().build(), isShortened }
}
