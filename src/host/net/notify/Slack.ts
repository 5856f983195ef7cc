import type { Channel } from "./Channel.js"
import { type Content, fit, gridOf, shorten, withoutMentions } from "./Content.js"
import { postJson } from "./Post.js"

const MAX_HEADER = 150
/** Of the text in one block. */
const MAX_TEXT = 3000

const plainText = (text: string): object => ({ type: "plain_text", text, emoji: false })

const preformatted = (text: string): object => ({ type: "rich_text_preformatted", elements: [{ type: "text", text }] })

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")

const partsOf = (content: Content): ReadonlyArray<string> =>
  [content.text, gridOf(content), content.notes.join("\n")].map(withoutMentions)

/** Every text is in a kind of block that has no markup. */
export const slack: Channel = {
  name: "slack",
  fileBytes: 0,
  send: async (sending) => {
    const title = shorten(withoutMentions(sending.content.title), MAX_HEADER)
    const { form, isShortened } = fit(sending.content, partsOf, (parts) =>
      parts.every((part) => part.length <= MAX_TEXT),
    )
    const [text = "", table, notes] = form
    const blocks = [
      { type: "header", text: plainText(title) },
      text && { type: "section", text: plainText(text) },
      table && { type: "rich_text", elements: [preformatted(table)] },
      notes && { type: "context", elements: [plainText(notes)] },
    ]
    await postJson(sending, {
      // What a phone's notification shows.
      text: escaped(shorten(`${title}\n${text}`.trim(), 300)),
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
      blocks: blocks.filter(Boolean),
    })
    return { isShortened }
  },
}
