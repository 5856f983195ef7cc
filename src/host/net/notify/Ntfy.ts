import { quote } from "../../../core/domain/Text.js"
import { MIB } from "../../Files.js"
import { faultOf } from "../Request.js"
import { type Channel, Refusal } from "./Channel.js"
import { bodyOf, fit, shorten } from "./Content.js"
import { post, withQuery } from "./Post.js"

/** From 4,096 bytes on, ntfy makes a file of the message. */
const MAX_BYTES = 4000
/** It takes 1 KB. */
const MAX_TITLE = 250

/** ntfy reads RFC 2047, so a title that only looks like it is encoded too. */
const headerOf = (text: string): string =>
  /^[ -~]*$/.test(text) && !text.includes("=?") ? text : `=?UTF-8?B?${Buffer.from(text).toString("base64")}?=`

export const ntfy: Channel = {
  name: "ntfy",
  fileBytes: 15 * MIB,
  send: async (sending, files) => {
    const title = shorten(sending.content.title, MAX_TITLE)
    const { form, isShortened } = fit(sending.content, bodyOf, (body) => Buffer.byteLength(body) <= MAX_BYTES)
    const headers = { title: headerOf(title) }
    // In place of an empty message, ntfy would say "triggered".
    await post(sending, { ...headers, "content-type": "text/plain; charset=utf-8" }, form || title)
    // A message holds one file at most, so each follows by itself. The message has arrived, whatever becomes of them.
    const leftOut: Array<string> = []
    for (const { name, bytes } of files) {
      const url = withQuery(sending.url, "filename", name)
      await post({ ...sending, url, commit: async () => {} }, headers, bytes).catch((error: unknown) => {
        const reason = error instanceof Refusal ? error.message : faultOf(error).reason
        leftOut.push(`the file ${quote(name)} did not follow the message: ${reason}`)
      })
    }
    return { isShortened, leftOut }
  },
}
