import { gzipSync } from "node:zlib"
import { Redacted } from "effect"
import { expect, it } from "vitest"
import { engine } from "../support/runs.js"
import { deadOrigin, NEVER, serve } from "../support/site.js"

const TOKEN = "a-very-secret-token"

const send = (use, input, secret = TOKEN) =>
  engine({ secrets: { token: Redacted.make(secret) } }).run({
    inputs: { token: { type: "string", secret: true } },
    steps: [{ id: "a", use, with: input }],
    output: "${{ steps.a }}",
  })

it("post sends JSON with its secrets in place, and a JSON reply is parsed", async () => {
  const site = await serve({ "/": { status: 201, json: { id: 7 } } })
  const { output } = await send("http:post", {
    url: site.origin,
    bearer: "${{ input.token }}",
    headers: { "X-Key": "${{ input.token }}" },
    json: { n: 1 },
  })
  expect(output).toEqual({ status: 201, body: { id: 7 } })
  expect(site.requests[0]).toMatchObject({
    body: '{"n":1}',
    headers: { authorization: `Bearer ${TOKEN}`, "x-key": TOKEN, "content-type": "application/json" },
  })
})

it("a reply is unpacked, and decoded by its charset", async () => {
  const site = await serve({
    "/": {
      body: gzipSync(Buffer.from("café", "latin1")),
      headers: { "content-encoding": "gzip", "content-type": "text/plain; charset=iso-8859-1" },
    },
  })
  expect((await send("http:get", { url: site.origin })).output.body).toBe("café")
})

it("a secret header follows a redirect within its origin, and no further", async () => {
  const site = await serve({
    "/": { status: 302, headers: { location: "/next" } },
    "/next": () => ({ status: 307, headers: { location: `${site.other}/far` } }),
    "/far": "ok",
  })
  await send("http:get", { url: site.origin, headers: { "X-Key": "${{ input.token }}", "X-Plain": "p" } })
  expect(site.requests.map(({ headers }) => [headers["x-key"], headers["x-plain"]])).toEqual([
    [TOKEN, "p"],
    [TOKEN, "p"],
    [undefined, "p"],
  ])
})

it.each([
  ["an error status", { status: 500, body: "Boom" }, "tool.http.status"],
  ["no reply in time", NEVER, "net.timeout"],
  ["a reply that is too large", { body: Buffer.alloc(17 * 1024 * 1024) }, "net.reply_too_large"],
  ["a redirect loop", { status: 302, headers: { location: "/" } }, "net.redirect_loop"],
  ["a redirect to a file", { status: 302, headers: { location: "file:///etc/hostname" } }, "net.url_invalid"],
])("%s fails the step", async (_, reply, code) => {
  const site = await serve({ "/": reply })
  expect((await send("http:get", { url: site.origin, ...(reply === NEVER && { timeout: 200 }) })).diagnostic.code).toBe(
    code,
  )
})

it("a secret address is not shown when it fails", async () => {
  const { diagnostic } = await send("http:post", { url: "${{ input.token }}" }, `${await deadOrigin()}/hook`)
  expect(diagnostic.message).toBe("POST to [secret:token] failed: the connection was refused.")
})
