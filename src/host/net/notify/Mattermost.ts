import type { Channel } from "./Channel.js"
import { type Content, fit, linesOf } from "./Content.js"
import { escaped, markdownOf } from "./Markdown.js"
import { postJson } from "./Post.js"

/** What its oldest servers take in one post. */
const MAX_LENGTH = 4000

/** It makes a link of Slack's `<URL|TEXT>` even in a code block or after a backslash, so there is neither. */
const formOf = (content: Content): string => markdownOf(content, escaped(linesOf(content))).replaceAll("\\<", "&lt;")

/** Also any other server that takes Markdown as `{ text }`. */
export const mattermost: Channel = {
  name: "mattermost",
  fileBytes: 0,
  send: async (sending) => {
    const { form: text, isShortened } = fit(sending.content, formOf, ({ length }) => length <= MAX_LENGTH)
    await postJson(sending, { text })
    return { isShortened }
  },
}
