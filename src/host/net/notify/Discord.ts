import { MIB } from "../../Files.js"
import type { Channel } from "./Channel.js"
import { type Content, fit, gridOf } from "./Content.js"
import { codeBlock, markdownOf } from "./Markdown.js"
import { post, postJson, withQuery } from "./Post.js"

const MAX_LENGTH = 2000
const SUPPRESS_EMBEDS = 4

const formOf = (content: Content): string => markdownOf(content, codeBlock(gridOf(content)))

export const discord: Channel = {
  name: "discord",
  fileBytes: 10 * MIB,
  send: async (given, files) => {
    // Without it, Discord answers before it has stored the message.
    const sending = { ...given, url: withQuery(given.url, "wait", "true") }
    const { form, isShortened } = fit(sending.content, formOf, ({ length }) => length <= MAX_LENGTH)
    const message = { content: form, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS }
    if (files.length === 0) await postJson(sending, message)
    else {
      const parts = new FormData()
      parts.set("payload_json", JSON.stringify(message))
      for (const [index, { name, bytes }] of files.entries())
        parts.set(`files[${index}]`, new Blob([new Uint8Array(bytes)]), name)
      const encoded = new Response(parts)
      await post(sending, Object.fromEntries(encoded.headers), new Uint8Array(await encoded.arrayBuffer()))
    }
    return { isShortened }
  },
}
