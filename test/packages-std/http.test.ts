import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib"
import { Redacted } from "effect"
import { expect, it } from "vitest"
import { engine, post } from "../support/runs.js"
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

it.each([
  ["GZIP", gzipSync],
  ["x-gzip", gzipSync],
  ["deflate", deflateSync],
  ["deflate", deflateRawSync],
  ["gzip, br", (bytes) => brotliCompressSync(gzipSync(bytes))],
  ["identity", (bytes) => bytes],
])("the coding %s is unpacked (%#), and windows-1252 has its euro", async (coding, pack) => {
  const headers = { "content-encoding": coding, "content-type": 'text/plain; charset="Windows-1252"' }
  const site = await serve({ "/": { body: pack(Buffer.from([0x80, 0x35])), headers } })
  expect((await send("http:get", { url: site.origin })).output.body).toBe("€5")
})

it("a reply without a body may name a coding", async () => {
  const site = await serve({ "/": { status: 204, headers: { "content-encoding": "gzip" } } })
  expect((await send("http:post", { url: site.origin })).output).toEqual({ status: 204, body: "" })
})

it("a Location in UTF-8 is encoded once", async () => {
  const location = Buffer.from("/café").toString("latin1")
  const site = await serve({
    "/": { status: 302, body: Buffer.alloc(0), headers: { location } },
    "/caf%C3%A9": { json: 1 },
  })
  expect((await send("http:get", { url: site.origin })).output.body).toBe(1)
})

it.each([
  [301, "net.redirected", []],
  [302, "net.redirected", []],
  [303, undefined, ["GET "]],
  [307, undefined, ["POST hello"]],
])("a POST that is answered with %i ends in %s", async (status, code, further) => {
  const site = await serve({ "/": { status, headers: { location: "/new" } }, "/new": "ok" })
  expect((await send("http:post", { url: site.origin, body: "hello" })).diagnostic?.code).toBe(code)
  expect(site.requests.slice(1).map(({ method, body }) => `${method} ${body}`)).toEqual(further)
})

it("scrubbed text is not sent on, but for a handler's message", async () => {
  const site = await serve({ "/": { json: { voucher: `${TOKEN}-10` } } })
  const { diagnostic } = await engine({ secrets: { token: Redacted.make(TOKEN) } }).run({
    inputs: { token: { type: "string", secret: true } },
    steps: [
      { id: "a", use: "http:get", with: { url: site.origin, bearer: "${{ input.token }}" } },
      post("b", `${site.origin}/redeem`, "${{ steps.a.body.voucher }}"),
    ],
    onFailure: [post("alert", `${site.origin}/alert`, "${{ error.message }}")],
  })
  expect(diagnostic).toMatchObject({ code: "secret.scrubbed", step: "b" })
  expect(site.posts).toEqual([expect.stringMatching(/^\/alert .*\[secret:token\]/)])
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
  [
    "one that unpacks to too much",
    { body: gzipSync(Buffer.alloc(17 * 1024 * 1024)), headers: { "content-encoding": "gzip" } },
    "net.reply_too_large",
  ],
  ["an unknown coding", { body: "x", headers: { "content-encoding": "compress" } }, "net.reply_unreadable"],
  [
    "a coding that is cut short",
    { body: gzipSync("hello").subarray(0, 14), headers: { "content-encoding": "gzip" } },
    "net.reply_unreadable",
  ],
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

it("an error's status is a field of its diagnostic", async () => {
  const site = await serve({})
  expect((await send("http:get", { url: site.origin })).diagnostic).toMatchObject({
    code: "tool.http.status",
    status: 404,
  })
})
