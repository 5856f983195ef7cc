import type { Channel } from "./Channel.js"
import { type Content, fit, GAP, shorten } from "./Content.js"
import { judge, postJson } from "./Post.js"

/** It takes about 28 KB with what it adds itself, and is known to refuse cards from 21 KB on. */
const MAX_BYTES = 20_000
const MAX_TITLE = 250

/** Unlike a TextBlock, this has no Markdown. What is left to break up is `{{DATE(…)}}`, and the tag of a mention. */
const block = (text: string, style?: object): object => ({
  type: "RichTextBlock",
  inlines: [{ type: "TextRun", text: text.replace(/\{(?=\{)|<(?=\/?at>)/gi, `$&${GAP}`) || " ", ...style }],
})

const row = (cells: ReadonlyArray<string>, style?: object): object => ({
  type: "TableRow",
  cells: cells.map((cell) => ({ type: "TableCell", items: [block(cell, style)] })),
})

const tableOf = ({ columns, rows }: Content): object => ({
  type: "Table",
  columns: columns.map(() => ({ width: 1 })),
  rows: [row(columns, { weight: "Bolder" }), ...rows.map((cells) => row(cells))],
})

const formOf = (content: Content): object => ({
  type: "message",
  attachments: [
    {
      contentType: "application/vnd.microsoft.card.adaptive",
      content: {
        type: "AdaptiveCard",
        version: "1.5",
        msteams: { width: "Full" },
        body: [
          block(shorten(content.title, MAX_TITLE), { weight: "Bolder", size: "Medium" }),
          ...content.text.split("\n").flatMap((line) => (line ? block(line) : [])),
          ...(content.rows.length > 0 ? [tableOf(content)] : []),
          ...content.notes.map((note) => block(note, { isSubtle: true })),
        ],
      },
    },
  ],
})

export const teams: Channel = {
  name: "teams",
  fileBytes: 0,
  send: async (sending) => {
    const { form, isShortened } = fit(
      sending.content,
      formOf,
      (card) => Buffer.byteLength(JSON.stringify(card)) <= MAX_BYTES,
    )
    const reply = await postJson(sending, form)
    // A connector's webhook answers with 200, and has the real status in its text.
    const [, status] = /returned HTTP error (\d{3})/.exec(reply.body) ?? []
    if (status) judge({ ...reply, status: Number(status) }, sending.quote)
    return { isShortened }
  },
}
