import { describe, expect, it } from "vitest"
import { button, click, fill, NOW, open, useBrowser } from "../../support/browser.js"

const { on, task } = useBrowser()

const CORS = { json: 1, headers: { "access-control-allow-origin": "*" } }
const post = (url, more = "") => `fetch('${url}', { method: 'POST', ${more} })`
const graphQl = (query) => post("/graphql", `body: JSON.stringify({ query: '${query}' })`)

describe("recording marks a click", () => {
  const mark = async (html, more) =>
    (await task({ before: { "/": html, "/api": CORS }, ops: [open, click(button("Go"), more)] })).recording.ops[1]
      .commit
  const does = (code) => `<button onclick="${code}">Go</button>`

  it.each([
    ["posts a form to another site", `<form method="post" action="OTHER/order"><button>Go</button></form>`],
    ["posts to its own site", does(post("/api"))],
    ["deletes after a pause", does("setTimeout(() => fetch('/api', { method: 'DELETE' }), 300)")],
    ["reads the reply to a post to another site", does(`${post("OTHER/api")}.then((reply) => reply.json())`)],
    ["posts, and then leaves for another site", does(`${post("/api")}.then(() => { location = 'OTHER/' })`)],
    ["sends only a beacon", does("navigator.sendBeacon('/api', 'x')")],
    ["posts to another site and reads nothing", does(post("OTHER/api"))],
    ["posts an empty list", does(post("/api", "body: '[]'"))],
    ["sends a GraphQL mutation", does(graphQl("mutation { pay }"))],
    ["sends on a WebSocket", does("try { new WebSocket(location.origin.replace('http', 'ws')).send('buy') } catch {}")],
  ])("that %s", async (_, html) => expect(await mark(html)).toBe(true))

  it.each([
    ["gets", does("fetch('/api')")],
    [
      "sends a beacon to where the page sends one by itself",
      `${does("navigator.sendBeacon('/api', 'x')")}<script>navigator.sendBeacon("/api", "view")</script>`,
    ],
    ["sends a GraphQL query", does(graphQl("query Q { items }"))],
    [
      "happens beside a heartbeat",
      `${does("setTimeout(() => {}, 300)")}<script>setInterval(() => ${post("/api")}, 40); setTimeout(() => {}, 300)</script>`,
    ],
  ])("not where it %s", async (_, html) => expect(await mark(html)).toBeUndefined())

  it("as its author says", async () => {
    expect(await mark(does(post("/api")), { commit: false })).toBe(false)
    expect(await mark(does(""), { commit: true })).toBe(true)
  })
})

it("a dry run gathers the evidence of the first commit, and performs nothing from there on", async () => {
  const before = `<form method="post"><input name="n" aria-label="Count"><button>Order</button></form>`
  const { recording, posts } = await task({
    before,
    dryRun: true,
    ops: [open, fill({ label: "Count" }, "1"), click(button("Order"), { commit: true }), click(button("Again"))],
  })
  expect(posts).toEqual([])
  expect(recording.ops.map(({ recorded }) => recorded?.target?.finder.locators[0].value)).toEqual([
    undefined,
    "Count",
    "Order",
    undefined,
  ])
})

it("without evidence, every click is a commit; but one whose element is missing has not begun", async () => {
  expect((await on("<button>Go</button>", click(button("Go")))).commits).toBe(1)
  expect((await on("<button>Go</button>", click(button("Order"), NOW))).commits).toBe(0)
})

it("a request that comes while a later op waits is put down to the click", async () => {
  const before = `<button onclick="setTimeout(() => ${post("/api")}.then(() => document.body.innerHTML += '<p>Thanks</p>'), 1300)">Go</button>`
  const { recording } = await task({
    before,
    ops: [open, click(button("Go")), { op: "extract", as: "thanks", target: { css: "p" } }],
  })
  expect(recording.ops.map(({ commit }) => commit)).toEqual([undefined, true, undefined])
})

it("what another site's frame does marks nothing, and is not learned", async () => {
  const ad = `<script>onmessage = () => ${post("/api")}.then((reply) => reply.json())</script>`
  const before = {
    "/": `<iframe src="OTHER/ad"></iframe><button onclick="frames[0].postMessage(1, '*'); setTimeout(() => {}, 500)">Go</button>`,
    "/ad": ad,
    "/api": CORS,
  }
  const { recording, posts } = await task({ before, ops: [open, click(button("Go"))] })
  expect([posts, recording.ops[1].commit, recording.requests.awaited]).toEqual([["/api"], undefined, []])
})
