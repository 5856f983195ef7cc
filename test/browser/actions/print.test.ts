import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { fill, open, read, useBrowser } from "../../support/browser.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const { task, on, across } = useBrowser()

const print = (more = {}) => ({ op: "print", as: "value", to: "pdf", ...more })
const KEY = "tulip-garden-42"
/** The secret goes into a password field, and `html` is what else the page has. */
const printed = (html, { pages = {}, field = "type=password", start = open, later = [] } = {}) =>
  task({
    after: { "/": `<input aria-label=Key ${field}>${html}`, ...pages },
    secrets: { key: KEY },
    ops: [start, fill({ label: "Key" }, "${{ input.key }}"), print(), ...later],
  })

it("gives the page as a PDF under its title, and leaves the page as it was", async () => {
  const html = `<title>Invoice 7/8</title><style>@media print { p { display: none } }</style><p>0</p>
    <script>onbeforeprint = () => document.querySelector("p").textContent++</script>`
  const { value, output, space, commits } = await across(html, html, print(), read("p", { as: "times" }))
  const bytes = readFileSync(space.path(value.path))
  expect(bytes.toString("latin1", 0, 5)).toBe("%PDF-")
  const sha256 = createHash("sha256").update(bytes).digest("hex")
  expect(value).toMatchObject({ name: "Invoice 7_8.pdf", size: bytes.length, sha256 })
  expect([output.times, commits]).toEqual(["1", 0])
})

it("stays inside the workspace", async () => expect((await on("<p>a", print({ to: ".." }))).code).toBe("path_denied"))

it("does not print a page whose content has failed to come", async () => {
  const pages = (reply) => ({
    "/": `<p></p><script>fetch("/lines").then(async (r) => { if (r.ok) document.querySelector("p").textContent = await r.text() })</script>`,
    "/lines": reply,
  })
  expect((await across(pages("3 lamps"), pages({ status: 500 }), print())).code).toBe("http_status")
})

const frameAt = (host) =>
  `<iframe></iframe><script>document.querySelector("iframe").src = "//${host}:" + location.port + "/in"</script>`

it.each([
  ["its text, in pieces", "<p><b>tulip-</b>garden-42"],
  ["a field", `<input value=${KEY}>`],
  ["a text area", `<textarea>${KEY}</textarea>`],
  ["a chosen option", `<select><optgroup><option>${KEY}</select>`],
  ["its title", `<title>${KEY}</title>`],
  ["what is there only on paper", `<style>@media screen { p { display: none } }</style><p>${KEY}`],
  ["what it adds for paper", `<script>onbeforeprint = () => document.body.append("${KEY}")</script>`],
  ["generated text", `<style>p::after { content: "${KEY}" }</style><p>`],
  ["a closed shadow root", `<p id=p></p><script>p.attachShadow({ mode: "closed" }).append("${KEY}")</script>`],
  ["a frame", frameAt("127.0.0.1")],
  ["another site's frame", frameAt("localhost")],
])("refuses a page with a secret in %s", async (_, html) => {
  const { code, message, space } = await printed(html, { pages: { "/in": `<p>${KEY}` } })
  expect([code, space.list().filter((file) => file.includes("pdf"))]).toEqual(["secret.shown", []])
  expect(message).toContain("[secret:key] shows on")
})

it("refuses a field that has respelt its secret, and an address that would be the title", async () => {
  expect((await printed("", { field: `oninput="value = value.replaceAll('-', ' ')"` })).code).toBe("secret.shown")
  const start = { op: "navigate", url: "/?key=${{ input.key }}" }
  expect((await printed("", { start })).code).toBe("secret.shown")
})

it("prints a page whose secret does not show, without it", async () => {
  const html = `<title>Fine</title><input type=hidden value=${KEY}><p hidden>${KEY}</p><script>"${KEY}"</script>
    <a href="/out?key=${KEY}">Sign out</a> <a href="/help">Help</a>`
  const { value, output, space, message } = await printed(html, {
    later: [read({ text: "Sign out" }, { as: "link", attribute: "href" })],
  })
  expect(message).toBeUndefined()
  expect(space.read(value.path)).toContain("/help")
  expect(space.read(value.path)).not.toContain(KEY)
  expect(output.link).toBe("/out?key=[secret:key]")
})

it("replays offline, and writes nothing then", async () => {
  const site = await serve("<p>Hello")
  const space = workspace({ "ops.json": [{ op: "navigate", url: site.origin }, print({ to: undefined })] })
  await space.json("record paper --ops ops.json --offline")
  const { output } = await space.json("run paper")
  expect(output.value.path).toMatch(/^\.browserflow\/.*\/value\.pdf$/)
  const [files, requests] = [space.list(), site.requests.length]
  expect(await space.json("replay last --browser /none")).toMatchObject({ exit: 0, output })
  expect([space.list(), site.requests.length]).toEqual([files, requests])
})
