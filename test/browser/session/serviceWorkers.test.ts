import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { Gate } from "../../../src/browser/outcome/Gate.js"
import { button, click, fill, open, read, useBrowser } from "../../support/browser.js"

const { task, on, across } = useBrowser()

const worker = (code) => ({
  headers: { "content-type": "text/javascript" },
  body: `oninstall = (event) => event.waitUntil(new Promise((go) => setTimeout(go, 300)))
    onactivate = (event) => event.waitUntil(clients.claim())
    ${code}`,
})
const REGISTER = `<script>navigator.serviceWorker.register("/worker.js")</script>`
const PASS_ON = "onfetch = (event) => event.respondWith(fetch(event.request))"

describe("a value", () => {
  const showing = (script) => `<b id=unread>0</b>${REGISTER}<script>
    const show = (count) => (unread.textContent = count)
    const load = async () => show(await (await fetch("/unread")).text())
    const { serviceWorker } = navigator
    ${script}</script>`
  const site = (script, code, count, more) => ({
    "/": showing(script),
    "/worker.js": worker(code),
    "/unread": count,
    "/v2": count,
    ...more,
  })
  const LATE = `async () => { await new Promise((go) => setTimeout(go, 400)); return (await fetch("/unread")).text() }`

  it.each([
    ["is loaded once the worker is ready", "serviceWorker.ready.then(load)", ""],
    [
      "comes from an address that only the worker knows",
      `serviceWorker.oncontrollerchange = async () => show(await (await fetch("/virtual")).text())`,
      `onfetch = (event) => event.respondWith(fetch("/v2"))`,
    ],
    [
      "comes in the worker's message",
      `serviceWorker.onmessage = ({ data }) => show(data); serviceWorker.ready.then(({ active }) => active.postMessage(1))`,
      `onmessage = async ({ source }) => source.postMessage(await (${LATE})())`,
    ],
    [
      "comes through a port that the worker was given",
      `const { port1, port2 } = new MessageChannel(); port1.onmessage = ({ data }) => show(data)
       serviceWorker.ready.then(({ active }) => active.postMessage(1, [port2]))`,
      `onmessage = async ({ ports }) => ports[0].postMessage(await (${LATE})())`,
    ],
  ])("that %s is waited for", async (_, script, code) => {
    const ran = await across(site(script, code, { body: "4" }), site(script, code, { body: "9" }), read("#unread"))
    expect(ran.value, ran.message).toBe("9")
  })

  it.each([
    ["its script is gone", { status: 404 }],
    ["it fails to install", worker("oninstall = (event) => event.waitUntil(Promise.reject())")],
  ])("is not read where the worker does not start, because %s", async (_, script) => {
    const pages = site("serviceWorker.ready.then(load)", "", { body: "4" })
    const ran = await across(pages, { ...pages, "/worker.js": script }, read("#unread"))
    expect(ran).toMatchObject({ code: "http_status", message: expect.stringContaining("/worker.js") })
  })

  it("is not read where the worker makes up for the site's error", async () => {
    const code = `onfetch = (event) => event.respondWith(fetch(event.request).then((reply) => reply.ok ? reply : new Response("1")))`
    const pages = site("serviceWorker.oncontrollerchange = load", code, { body: "4" })
    expect(await across(pages, { ...pages, "/unread": { status: 500 } }, read("#unread"))).toMatchObject({
      code: "http_status",
      status: 500,
    })
  })

  it("that does not need the worker is read though that never starts", async () => {
    const pages = site("load()", "", { body: "4" })
    const stuck = worker("oninstall = (event) => event.waitUntil(new Promise(() => {}))")
    const ops = [{ ...open, timeout: 3000 }, read("#unread")]
    expect((await task({ before: pages, after: { ...pages, "/worker.js": stuck }, ops })).value).toBe("4")
  })
})

describe("a write", () => {
  const SCRIPTED = `<label>Item <input id=item></label> <button>Order</button><p id=said></p>${REGISTER}<script>
    document.querySelector("button").onclick = async () => {
      if ((await fetch("/orders", { method: "POST", body: item.value })).ok) said.textContent = "Your order was placed"
    }</script>`
  const FORM = `<form method=post action=/orders><label>Item <input name=item></label> <button>Order</button></form>${REGISTER}`
  const QUEUE = `onfetch = (event) => {
    if (event.request.method !== "POST") return
    event.waitUntil(event.request.text().then(async (body) => {
      await new Promise((go) => setTimeout(go, 200))
      if (body !== "never") await fetch("/orders", { method: "POST", body })
    }))
    event.respondWith(new Response("", { status: 202 }))
  }`
  const site = (page, code, orders = "<p>Your order was placed</p>") => ({
    "/": page,
    "/worker.js": worker(code),
    "/orders": orders,
    "/thanks": "<p>Your order was placed</p>",
  })
  const order = (before, after, item = "ink") =>
    task({
      before,
      after,
      inputs: { item: ["pen", item] },
      ops: [open, fill({ label: "Item" }, "${{ input.item }}"), click(button("Order"), { timeout: 4000 })],
    })

  it.each([
    ["a script's, which it passes on", site(SCRIPTED, PASS_ON)],
    ["a script's, which it leaves alone", site(SCRIPTED, "onfetch = () => {}")],
    ["a script's, which it answers first and sends later", site(SCRIPTED, QUEUE)],
    ["a form's, which it passes on", site(FORM, PASS_ON)],
    ["a form's that is redirected", site(FORM, PASS_ON, { status: 303, headers: { location: "/thanks" } })],
  ])("is confirmed, once, through a worker: %s", async (_, pages) => {
    const ran = await order(pages, pages)
    expect(ran, ran.message).toMatchObject({ code: undefined, commits: 1, postsAtCommit: 0 })
    expect(ran.posts).toEqual([expect.stringMatching(/^\/orders (item=)?ink$/)])
    expect(ran.recording.ops[2].recorded.proof.confirmation.writes).toEqual(["POST /orders"])
  })

  it("that the worker sends to another address is confirmed by the answer from there", async () => {
    const pages = site(SCRIPTED, QUEUE.replace('"/orders"', '"/sync"'))
    expect(await order(pages, pages)).toMatchObject({ code: undefined, commits: 1, posts: ["/sync ink"] })
    expect((await order(pages, { ...pages, "/sync": { status: 500 } })).code).toBe("not_confirmed")
  })

  it.each([
    [500, "not_confirmed"],
    [422, "rejected"],
  ])("that the site answers with %i is %s, whatever the worker tells the page", async (status, code) => {
    const soothing = `onfetch = (event) => event.respondWith(fetch(event.request).then(() => new Response("")))`
    expect(await order(site(SCRIPTED, soothing), site(SCRIPTED, soothing, { status }))).toMatchObject({ code, status })
  })

  it("that the worker keeps to itself is not confirmed", async () =>
    expect(await order(site(SCRIPTED, QUEUE), site(SCRIPTED, QUEUE), "never")).toMatchObject({
      code: "not_confirmed",
      posts: [],
    }))

  it("that the worker is meant to keep needs commit: false", async () => {
    const ops = [open, fill({ label: "Item" }, "never"), click(button("Order"), { commit: false }), read("#said")]
    const pages = site(SCRIPTED, QUEUE)
    expect(await task({ before: pages, after: pages, ops })).toMatchObject({
      value: "Your order was placed",
      commits: 0,
    })
  })

  it("of the worker's own, which recording did not see, is journaled before it leaves", async () => {
    // As on a busy machine: the worker must wait for its guard.
    const { guardWorker } = Gate.prototype
    const slowed = vi.spyOn(Gate.prototype, "guardWorker").mockImplementation(async function (cdp) {
      await sleep(300)
      return guardWorker.call(this, cdp)
    })
    onTestFinished(() => slowed.mockRestore())
    const pages = (code) => ({ "/": `<p>Hello</p>${REGISTER}`, "/worker.js": worker(code) })
    const writing = `oninstall = (event) => event.waitUntil(fetch("/enrol", { method: "POST", body: "me" }))`
    expect(await across(pages(""), pages(writing), read("p"))).toMatchObject({
      commits: 1,
      postsAtCommit: 0,
      posts: ["/enrol me"],
    })
  })
})

it("a worker's requests get the headers and the password of their origin", async () => {
  const guarded = (reply) => (request) =>
    request.headers.authorization === `Basic ${btoa("ada:open-sesame")}`
      ? reply(request)
      : { status: 401, headers: { "www-authenticate": "Basic" } }
  const after = {
    "/": guarded(() => `<a href=/next>Next</a>${REGISTER}`),
    "/worker.js": guarded(() => worker(PASS_ON)),
    "/next": guarded(({ headers }) => `<p>${headers["x-team"]}</p>`),
  }
  const ops = [
    { op: "setHeader", url: "/", name: "X-Team", value: "north" },
    { op: "navigate", url: "http://ada:${{ input.password }}@HOST/" },
    click({ text: "Next" }),
    read("p"),
  ]
  const ran = await task({ after, ops, secrets: { password: "open-sesame" } })
  expect(ran.value, ran.message).toBe("north")
})

it("the worker of another site's frame starts, and its writes are held", async () => {
  const pages = {
    "/": ({ url }) => `<iframe src="http://localhost:${url.port}/app"></iframe>`,
    "/app": `${REGISTER}<script>navigator.serviceWorker.ready.then(({ active }) => {
      document.body.innerHTML = "<input aria-label=Note>"
      oninput = () => fetch("/notes", { method: "POST" })
    })</script>`,
    "/worker.js": worker(PASS_ON),
  }
  const ran = await on(pages, fill({ label: "Note", frame: { css: "iframe" } }, "a"))
  expect(ran, ran.message).toMatchObject({ code: undefined, commits: 1, postsAtCommit: 0, posts: ["/notes"] })
})
