import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { browser, RecordDriver, record } from "../../../packages-std/browser/index.js"
import { Tool } from "../../../src/index.js"
import { useBrowser } from "../../support/browser.js"
import { worldIn } from "../../support/layers.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const { launcher } = useBrowser()

const file = (body, cacheControl, type = "text/javascript", more = {}) => ({
  body,
  headers: { "content-type": type, ...(cacheControl && { "cache-control": cacheControl }), ...more },
})

/** Shows what `look` gives, once `leave` has run too. Both are the bodies of async functions. */
const pageOf = ({ look = "return 'nothing'", leave = "", markup = "" }) => `<body><script src=/app.js></script>${markup}
  <script>const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) })
  const text = (url, init) => fetch(url, init).then((reply) => reply.text())
  ;(async () => {
    const seen = await (async () => { ${look} })()
    await (async () => { ${leave} })()
    document.body.insertAdjacentHTML("beforeend", "<output>" + (seen || "nothing") + "</output>")
  })()</script>`

/** Runs a task once for each of `users` in one process, and gives what each Run saw. */
const runs = async ({ pages = {}, users = ["ann", "ann", "ann"], keeps = "", ops = [], hasLogin = true, ...page }) => {
  const site = await serve({
    "/login": ({ method, body }) =>
      method === "GET"
        ? "<form method=post><label>User <input name=user></label><button>Sign in</button></form>"
        : { headers: { "set-cookie": body }, body: `<script src=/app.js></script><script>${keeps}</script>Welcome` },
    "/app.js": file("", "public, max-age=3600"),
    "/": pageOf(page),
    ...pages,
  })
  const recordOffline = (request) => record({ inputs: {}, secrets: [], ...request }, RecordDriver.scripted)
  const program = Effect.gen(function* () {
    const login = yield* recordOffline({
      name: "login",
      inputs: { user: "ann" },
      ops: [
        { op: "navigate", url: `${site.origin}/login` },
        { op: "fill", target: { label: "User" }, value: "${{ input.user }}" },
        { op: "click", target: { role: "button", name: "Sign in" } },
      ],
    })
    const task = yield* recordOffline({
      name: "task",
      ops: [{ op: "navigate", url: site.origin }, { op: "extract", as: "seen", target: { css: "output" } }, ...ops],
    })
    const loggedIn = { ...task, inputs: login.inputs, login: { name: "login", version: "1.0.0", recording: login } }
    const tool = browser.tool(hasLogin ? loggedIn : task)
    return yield* Effect.forEach(users, (user) => Tool.call(tool, hasLogin ? { user } : {}))
  })
  const outputs = await Effect.runPromise(Effect.provide(program, worldIn(workspace().folder, { launcher })))
  const asked = (path) => site.requests.filter((request) => request.path === path)
  expect(asked("/login").length > 0).toBe(hasLogin)
  return { seen: outputs.map(({ seen }) => seen), asked, loads: asked("/app.js").length }
}

const NOTHING = ["nothing", "nothing", "nothing"]

describe("a step that takes over a context finds nothing of the step before", () => {
  const WORKER = file("let count = 0; onconnect = ({ ports }) => ports[0].postMessage(count++)", "public, max-age=60")
  it.each([
    ["a cookie", "return /cart/.test(document.cookie)", "document.cookie = 'cart=1; max-age=60'"],
    ["a partitioned cookie", "return /cart/.test(document.cookie)", "document.cookie = 'cart=1; Secure; Partitioned'"],
    ["a change to the login's cookie", "return document.cookie !== 'user=ann'", "document.cookie = 'user=bob'"],
    ["localStorage", "return localStorage.cart", "localStorage.cart = 1"],
    ["sessionStorage", "return sessionStorage.cart", "sessionStorage.cart = 1"],
    ["IndexedDB", "return (await indexedDB.databases()).length", "await done(indexedDB.open('cart'))"],
    [
      "Cache Storage",
      "return (await caches.keys()).length",
      "await (await caches.open('a')).put('/a', new Response(1))",
    ],
    [
      "the private file system",
      "return (await Array.fromAsync((await navigator.storage.getDirectory()).keys())).length",
      "await (await navigator.storage.getDirectory()).getFileHandle('cart', { create: true })",
    ],
    [
      "a storage bucket",
      "return (await navigator.storageBuckets.keys()).length",
      "await done((await navigator.storageBuckets.open('cart')).indexedDB.open('cart'))",
    ],
    [
      "a lock",
      "return (await navigator.locks.query()).held.length",
      "navigator.locks.request('a', () => new Promise(() => {}))",
    ],
    ["the window's name", "return window.name", "window.name = 'cart'"],
    ["the history", "return history.length !== 2 || history.state", "history.pushState(1, '', '#a')"],
    ["a referrer or an opener", "return document.referrer || window.opener", ""],
    [
      "what a page stores as it goes",
      "return localStorage.cart || sessionStorage.cart || /cart/.test(document.cookie)",
      "onpagehide = document.onvisibilitychange = () => { localStorage.cart = sessionStorage.cart = document.cookie = 'cart=1' }",
    ],
  ])("%s", async (_, look, leave) => {
    expect(await runs({ look, leave })).toMatchObject({ seen: NOTHING, loads: 1 })
  })

  it("a shared worker's memory", async () => {
    const look =
      "return new Promise((resolve) => { new SharedWorker('/worker.js').port.onmessage = ({ data }) => resolve(data) })"
    expect((await runs({ look, pages: { "/worker.js": WORKER } })).seen).toEqual(NOTHING)
  })

  it("an HttpOnly cookie", async () => {
    const pages = { "/cart": { headers: { "set-cookie": "cart=1; HttpOnly" }, body: "" } }
    const { asked, loads } = await runs({ leave: "await text('/cart')", pages })
    expect([loads, ...asked("/cart").map(({ headers }) => headers.cookie)]).toEqual([1, ...Array(3).fill("user=ann")])
  })

  it("the pointer's place", async () => {
    const markup = "<h1 style='height:300px'>Menu</h1>"
    const look = "await new Promise((resolve) => setTimeout(resolve, 200)); return !!document.querySelector('h1:hover')"
    const ops = [{ op: "hover", target: { css: "h1" } }]
    expect(await runs({ markup, look, ops })).toMatchObject({ seen: NOTHING, loads: 1 })
  })

  it("but all that the login has stored", async () => {
    const { seen } = await runs({
      keeps: "localStorage.token = sessionStorage.token = 'a'",
      look: "return JSON.stringify([localStorage, sessionStorage])",
      leave: "localStorage.token = sessionStorage.token = localStorage.cart = sessionStorage.cart = 'b'",
    })
    expect(seen).toEqual(Array(3).fill('[{"token":"a"},{"token":"a"}]'))
  })
})

describe("a step gets no reply that was meant for another", () => {
  const counting = (cacheControl, type, more) => {
    let count = 0
    return () => file(`window.count = ${++count}`, cacheControl, type, more)
  }
  const FETCH = { look: "return (await text('/count')).at(-1)" }
  const SCRIPT = { markup: "<script src=/count></script>", look: "return window.count" }
  const YEAR_OLD = { "last-modified": "Wed, 01 Jan 2020 00:00:00 GMT" }

  it.each([
    ["private data", FETCH, counting("private, max-age=3600")],
    ["public data", FETCH, counting("public, max-age=3600")],
    ["data that may be stale for a while", FETCH, counting("max-age=0, stale-while-revalidate=3600")],
    [
      "stale data, on demand",
      { look: "return (await text('/count', { cache: 'force-cache' })).at(-1)" },
      counting("no-cache"),
    ],
    [
      "another origin's data",
      { look: "return (await text('OTHER/count', { cache: 'force-cache' })).at(-1)" },
      counting("no-cache", "text/plain", { "access-control-allow-origin": "*" }),
    ],
    ["a private script", SCRIPT, counting("private, max-age=3600")],
    ["a script that does not say that it is public", SCRIPT, counting("max-age=3600")],
    ["a script whose cookie alone is not cached", SCRIPT, counting('private, max-age=3600, no-cache="set-cookie"')],
    ["a script that says nothing", SCRIPT, counting(undefined, undefined, YEAR_OLD)],
    ["a script that depends on the cookie", SCRIPT, counting("public, max-age=3600", undefined, { vary: "Cookie" })],
  ])("%s", async (_, page, count) => {
    expect((await runs({ ...page, pages: { "/count": count } })).seen).toEqual(["1", "2", "3"])
  })

  it.each([
    ["Worker", "fetch('/count').then((reply) => reply.text()).then(postMessage)", "worker"],
    [
      "SharedWorker",
      "onconnect = async ({ ports }) => ports[0].postMessage(await (await fetch('/count')).text())",
      "worker.port",
    ],
  ])("what a %s has loaded", async (kind, code, port) => {
    const look = `window.worker = new ${kind}('/worker.js'); return new Promise((resolve) => { ${port}.onmessage = ({ data }) => resolve(data.at(-1)) })`
    const pages = { "/worker.js": file(code, "public, max-age=3600"), "/count": counting("private, max-age=3600") }
    expect((await runs({ look, pages })).seen).toEqual(["1", "2", "3"])
  })

  it("a shared worker's own private script", async () => {
    let count = 0
    const worker = () => file(`onconnect = ({ ports }) => ports[0].postMessage(${++count})`, "private, max-age=3600")
    const look =
      "return new Promise((resolve) => { new SharedWorker('/worker.js').port.onmessage = ({ data }) => resolve(data) })"
    expect((await runs({ look, pages: { "/worker.js": worker } })).seen).toEqual(["1", "2", "3"])
  })

  it("and a public file sets its cookie in each", async () => {
    const pages = { "/mark.js": file("", "public, max-age=60", undefined, { "set-cookie": "mark=1" }) }
    const { seen } = await runs({
      markup: "<script src=/mark.js></script>",
      look: "return /mark/.test(document.cookie)",
      pages,
    })
    expect(seen).toEqual(["true", "true", "true"])
  })

  it("a permanent redirect", async () => {
    const pages = { "/old": { status: 301, headers: { location: "/new" } }, "/new": "" }
    expect((await runs({ leave: "await text('/old')", pages })).asked("/old")).toHaveLength(3)
  })

  it.each([
    ["data", { leave: "await text('/tagged')" }],
    ["a picture", { markup: "<img src=/tagged>", leave: "await new Promise((resolve) => setTimeout(resolve, 100))" }],
  ])("and the site is not shown the tag of %s that it gave to another", async (_, page) => {
    const pixel = file("<svg xmlns='http://www.w3.org/2000/svg'/>", "no-cache", "image/svg+xml", { etag: '"ann"' })
    const { asked } = await runs({ ...page, pages: { "/tagged": pixel } })
    expect(asked("/tagged").map(({ headers }) => headers["if-none-match"])).toEqual([undefined, undefined, undefined])
  })
})

describe("a context is closed, and not handed over,", () => {
  const STORED = "const was = localStorage.cart; localStorage.cart = 1"

  it("between two logins", async () => {
    const { seen, loads } = await runs({ look: "return document.cookie", users: ["ann", "bob", "ann", "bob"] })
    expect({ seen, loads }).toEqual({ seen: ["user=ann", "user=bob", "user=ann", "user=bob"], loads: 2 })
  })

  it("where there is no login", async () => {
    expect(await runs({ hasLogin: false })).toMatchObject({ seen: NOTHING, loads: 3 })
  })

  it("after a frame of another origin", async () => {
    const pages = { "/frame": `<script>${STORED}; parent.postMessage(was, "*")</script>` }
    const look = "return new Promise((resolve) => { onmessage = ({ data }) => resolve(data) })"
    const markup =
      "<script>addEventListener('load', () => document.body.insertAdjacentHTML('beforeend', '<iframe src=OTHER/frame></iframe>'))</script>"
    expect(await runs({ look, markup, pages })).toMatchObject({ seen: NOTHING, loads: 3 })
  })

  it("after a service worker", async () => {
    const look = "return (await navigator.serviceWorker.getRegistrations()).length"
    const leave = "await navigator.serviceWorker.register('/worker.js')"
    expect(await runs({ look, leave, pages: { "/worker.js": file("") } })).toMatchObject({ seen: NOTHING, loads: 3 })
  })

  it("after a password that a script has given", async () => {
    const guarded = ({ headers }) =>
      headers.authorization ? { body: "in" } : { status: 401, headers: { "www-authenticate": "Basic realm=a" } }
    const leave = `const request = new XMLHttpRequest(); request.open("GET", "/guarded", true, "a", "b")
      await new Promise((resolve) => { request.onloadend = resolve; request.send() })`
    const { asked } = await runs({ leave, pages: { "/guarded": guarded } })
    expect(asked("/guarded").filter(({ headers }) => !headers.authorization)).toHaveLength(3)
  })

  it("while a request may yet set a cookie", async () => {
    const pages = { "/late": { delay: 400, headers: { "set-cookie": "cart=1" } } }
    const look = "await new Promise((resolve) => setTimeout(resolve, 700)); return /cart/.test(document.cookie)"
    const leave = "navigator.sendBeacon('/late')"
    expect(await runs({ look, leave, pages })).toMatchObject({ seen: NOTHING, loads: 3 })
  })
})

it.each([
  [
    "as it goes",
    "onpagehide = onbeforeunload = document.onvisibilitychange = () => navigator.sendBeacon('/save', 'draft')",
  ],
  [
    "from a frame as that goes",
    "document.body.appendChild(document.createElement('iframe')).contentWindow.onpagehide = () => navigator.sendBeacon('/save', 'draft')",
  ],
  [
    "as its stream of events breaks",
    `const stream = new EventSource('/events'); await new Promise((resolve) => { stream.onopen = resolve })
     stream.onerror = () => navigator.sendBeacon('/save', 'draft')`,
  ],
  ["for when it has gone", "fetchLater('/save', { method: 'POST', body: 'draft' })"],
])("nothing leaves that a page sends %s", async (_, leave) => {
  const events = ({ response }) => void response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n")
  expect((await runs({ leave, pages: { "/events": events } })).asked("/save")).toEqual([])
})

it("few contexts wait at a time, however many logins there are", async () => {
  const { browser: running } = await launcher.start()
  await runs({ users: [..."abcdefgh"] })
  await expect.poll(() => running.contexts().length).toBeLessThanOrEqual(4)
})
