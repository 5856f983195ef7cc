import * as Effect from "effect/Effect"
import type { Home } from "../app/Home.js"
import { Attachment, answer } from "../app/runs/Answers.js"
import { oncePer } from "../app/runs/Recent.js"
import type { Reading } from "../app/runs/RunView.js"
import { sha256 } from "../core/domain/Digest.js"
import { type Asked, json, type Reply, type Routes } from "./Routes.js"

/** A large answer that has not changed is the same object, and is not written out again. */
const tagged = oncePer((value: object): Reply => {
  const reply = json(200, value)
  return { ...reply, headers: { etag: `"${sha256(reply.body)}"` } }
})

const replyWith = (value: object, { headers }: Asked): Reply => {
  if (value instanceof Attachment) {
    // A site has made a download, so it is never shown as a page of this origin.
    const disposition = `attachment; filename="${value.name}"`
    return {
      status: 200,
      type: "application/octet-stream",
      body: value.content,
      headers: { "content-disposition": disposition },
    }
  }
  const reply = tagged(value)
  return headers["if-none-match"] === reply.headers?.etag ? { ...reply, status: 304, body: "" } : reply
}

/** The routes that only read. `file` is the Journal file from the command line. */
export const inspecting =
  (file: Reading | undefined): Routes<Home> =>
  (asked) =>
    asked.method === "GET"
      ? Effect.map(answer(asked.path, asked.query, file), (value) => replyWith(value, asked))
      : undefined
