import { describe, expect, it } from "vitest"
import { button, click, open, read, useBrowser } from "../../support/browser.js"
import { deadOrigin, NEVER } from "../../support/site.js"

const { on, across, task, launcher } = useBrowser()

const page = (script) =>
  `<p id="p">old</p><button>Go</button><script>const show = (text) => { p.textContent = text }; ${script}</script>`
const SLOW = { json: "new", delay: 400 }
const FETCH = `fetch("/data").then((reply) => reply.json()).then(show)`
const script = (body, delay = 400) => ({ headers: { "content-type": "text/javascript" }, body, delay })
const dribble = ({ response }) => {
  response.writeHead(200, { "content-type": "text/plain" }).write("n")
  setTimeout(() => response.end("ew"), 400)
}

describe("a read waits for", () => {
  it.each([
    ["a fetch", FETCH],
    [
      "an XHR",
      `const x = new XMLHttpRequest(); x.onload = () => show(JSON.parse(x.response)); x.open("GET", "/data"); x.send()`,
    ],
    ["a body that comes late", `fetch("/dribble").then((reply) => reply.text()).then(show)`],
    [
      "a body read as a stream",
      `fetch("/dribble").then(async (reply) => { let text = ""; const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader(); for (let part; !(part = await reader.read()).done; ) text += part.value; show(text) })`,
    ],
    ["a timer, and the request that it starts", `setTimeout(() => ${FETCH}, 500)`],
    [
      "three calls in a row to one address",
      `(async () => { for (const _ of [1, 2]) await (await fetch("/data")).json(); await ${FETCH} })()`,
    ],
    [
      "three different pauses",
      `const nap = () => new Promise((wake) => setTimeout(wake, 100)); (async () => { await nap(); await nap(); await nap(); await ${FETCH} })()`,
    ],
    [
      "a module that the load event asks for",
      `onload = () => import("/module.js").then((module) => show(module.default))`,
    ],
    ["a redirect by script", `setTimeout(() => { location = "/next" }, 300)`],
    ["a redirect by meta tag", `document.head.innerHTML = '<meta http-equiv="refresh" content="1;url=/next">'`],
  ])("%s", async (_, code) => {
    const pages = {
      "/": page(code),
      "/data": SLOW,
      "/dribble": dribble,
      "/module.js": script(`export default "new"`),
      "/next": { body: "<p id=p>new</p>", delay: 300 },
    }
    expect((await on(pages, read("#p"))).value).toBe("new")
  })

  it("work in a frame", async () => {
    const pages = { "/": `<iframe src="OTHER/in"></iframe>`, "/in": page(FETCH), "/data": SLOW }
    expect((await on(pages, read({ css: "#p", frame: { css: "iframe" } }))).value).toBe("new")
  })

  it("a debounce that each of several ops sets again", async () => {
    const code = `let timer; oninput = () => { clearTimeout(timer); timer = setTimeout(() => show(q.value), 200) }`
    const fills = ["a", "b", "c", "new"].map((value) => ({ op: "fill", target: { css: "#q" }, value }))
    expect((await on(`<input id="q">${page(code)}`, ...fills, read("#p"))).value).toBe("new")
  })

  it("another site's reply that the page read while recording, however slow it is now", async () => {
    const site = (delay) => ({
      "/": page(FETCH.replace("/data", "OTHER/data")),
      "/data": { json: "new", delay, headers: { "access-control-allow-origin": "*" } },
    })
    const { value, recording } = await across(site(0), site(3600), read("#p"))
    expect(value).toBe("new")
    expect(recording.requests.awaited).toEqual([expect.stringMatching(/^GET http:.*\/data$/)])
  })
})

it("the last op's requests are made before the Tool ends", async () => {
  const pages = {
    "/": page(`onclick = () => fetch("/data").then(() => fetch("/save", { method: "POST" }))`),
    "/data": SLOW,
  }
  expect((await on(pages, click(button("Go")))).posts).toEqual(["/save"])
})

describe("a read does not wait for", () => {
  it.each([
    ["an interval and its requests", `setInterval(() => fetch("/data"), 100)`],
    ["a heartbeat", `const beat = () => fetch("/data").then(() => setTimeout(beat, 50)); beat()`],
    [
      "a polling loop",
      `(async () => { for (;;) { await fetch("/data"); await new Promise((wake) => setTimeout(wake, 50)) } })()`,
    ],
    [
      "a watchdog that is always set anew",
      `let timer; setInterval(() => { clearTimeout(timer); timer = setTimeout(() => {}, 500) }, 150)`,
    ],
    ["an animation", `const draw = () => requestAnimationFrame(draw); draw()`],
    ["an event stream", `new EventSource("/events"); fetch("/events").then((reply) => reply.body.getReader().read())`],
    ["a long timer", `setTimeout(() => show("late"), 60000)`],
    [
      "a frame that waits to be scrolled to",
      `document.body.insertAdjacentHTML("beforeend", '<div style="height:20000px"></div><iframe loading="lazy" src="/data"></iframe>')`,
    ],
  ])("%s", async (_, code) => {
    const events = ({ response }) =>
      void response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders()
    expect(
      await on({ "/": page(code), "/data": SLOW, "/events": events }, click(button("Go")), read("#p")),
    ).toMatchObject({ value: "old", warnings: [] })
  })

  it("a request that never ended while recording", async () => {
    const pages = { "/": page(`fetch("/poll/" + Date.now()); ${FETCH}`), "/data": SLOW }
    const hanging = new Proxy(pages, { get: (known, path) => (`${path}`.startsWith("/poll/") ? NEVER : known[path]) })
    const { value, recording } = await task({
      before: hanging,
      after: hanging,
      ops: [{ ...open, timeout: 2500 }, read("#p")],
    })
    expect({ value, ...recording.requests }).toEqual({
      value: "new",
      awaited: ["GET /data"],
      aside: [],
      background: ["GET /poll/*"],
    })
  })

  it("another site that hangs, and changed nothing while recording", async () => {
    const pages = {
      "/": `<img src="OTHER/hang"><iframe src="OTHER/hang"></iframe>${page(`onclick = () => fetch("OTHER/hang", { mode: "no-cors" })`)}`,
      "/hang": NEVER,
    }
    const ops = [click(button("Go")), click(button("Go")), read("#p")]
    expect(await across({ ...pages, "/hang": "" }, pages, ...ops)).toMatchObject({ value: "old", warnings: [] })
  })
})

describe("an op ends with a code of its own for", () => {
  const soon = { timeout: 1500 }
  it("a request that the page needs and does not get, which it names", async () => {
    const result = await task({ after: { "/": page(FETCH), "/data": NEVER }, ops: [{ ...open, ...soon }, read("#p")] })
    expect(result).toMatchObject({
      code: "not_settled",
      op: 1,
      message: expect.stringMatching(/Pending: +GET http:.*\/data/),
    })
  })

  it.each([
    ["a page that never comes", { "/": NEVER }, "not_settled"],
    ["a script that never comes", { "/": `<script src="/app.js"></script>`, "/app.js": NEVER }, "not_settled"],
    ["a script that never ends", page("setTimeout(() => { for (;;); })"), "page_unresponsive"],
    ["a redirect loop", { "/": { status: 302, headers: { location: "/" } } }, "redirect_loop"],
    ["an error status", { "/": { status: 503, body: "Down" } }, "http_status"],
    ["an error status with no body", { "/": { status: 404 } }, "http_status"],
  ])("%s", async (_, after, code) => expect((await task({ after, ops: [{ ...open, ...soon }] })).code).toBe(code))

  it("a refused connection", async () =>
    expect((await task({ after: "", ops: [{ op: "navigate", url: await deadOrigin() }] })).code).toBe("unreachable"))

  it.each([
    ["an error page", { status: 500, body: "Oops" }, "http_status"],
    ["a page that never comes", NEVER, "not_settled"],
    ["a broken connection", ({ response }) => void response.destroy(), "unreachable"],
  ])("a click that leads to %s", async (_, next, code) =>
    expect((await on({ "/": `<a href="/next">Go</a>`, "/next": next }, click({ text: "Go" }, soon))).code).toBe(code),
  )

  it("a key whose handler never ends", async () =>
    expect((await on(page("onkeydown = () => { for (;;); }"), { op: "press", key: "a", ...soon })).code).toBe(
      "page_unresponsive",
    ))

  it("a click whose handler never ends", async () =>
    expect((await on(page("onclick = () => { for (;;); }"), click(button("Go"), soon))).code).toBe("page_unresponsive"))

  it.each([
    [
      "a crashed page",
      async (page) => void (await page.context().newCDPSession(page)).send("Page.crash").catch(() => {}),
      "page_crashed",
    ],
    ["a closed page", (page) => page.close(), "page_closed"],
    [
      "a browser that has ended",
      async (page) =>
        void (await page.context().browser().newBrowserCDPSession()).send("Browser.crash").catch(() => {}),
      "browser_lost",
    ],
  ])("%s", async (_, harm, code) => {
    const strike = async () => {
      await harm((await launcher.start()).browser.contexts()[0].pages()[0])
      return NEVER
    }
    expect(
      (
        await on(
          { "/": page(`onclick = () => setTimeout(() => fetch("/strike"), 100)`), "/strike": strike },
          click(button("Go")),
        )
      ).code,
    ).toBe(code)
  })
})

it("an error status may be allowed", async () =>
  expect(
    (
      await task({
        after: { "/": { status: 404, body: "<p>Gone</p>" } },
        ops: [{ ...open, allowStatus: [404] }, read("p")],
      })
    ).value,
  ).toBe("Gone"))

it.each([
  ["a debounce by an interval", `const timer = setInterval(() => { clearInterval(timer); show("new") }, 300)`],
  [
    "a job that is polled",
    `let polls = 0; const poll = () => fetch("/data").then(() => (++polls < 6 ? setTimeout(poll, 50) : show("new"))); poll()`,
  ],
  [
    "a figure that counts up",
    `let count = 0; const draw = () => (++count < 30 ? (show(count), requestAnimationFrame(draw)) : show("new")); draw()`,
  ],
  ["an element that is marked busy", `p.ariaBusy = true; setTimeout(() => { show("new"); p.ariaBusy = false }, 1300)`],
])("after a click, a read waits for %s", async (_, code) =>
  expect(
    (await on({ "/": page(`onclick = () => { ${code} }`), "/data": { json: 1 } }, click(button("Go")), read("#p")))
      .value,
  ).toBe("new"),
)

describe("a request that fails", () => {
  const site = (status, code = FETCH) => ({ "/": page(code), "/data": { status, json: "new" } })
  it("stops the Run, so that a placeholder is not read", async () =>
    expect((await across(site(200), site(500), read("#p"))).code).toBe("http_status"))
  it("is allowed where it failed while recording", async () =>
    expect((await across(site(500), site(500), read("#p"))).value).toBe("new"))
  it("says when to try again", async () => {
    const busy = { status: 429, headers: { "retry-after": "7" } }
    expect((await across(site(200), { ...site(200), "/data": busy }, read("#p"))).retryAfter).toBe(7000)
    expect((await on({ "/": busy })).retryAfter).toBe(7000)
    expect((await on({ "/": "", "/file": busy }, { op: "download", as: "file", url: "/file" })).retryAfter).toBe(7000)
  })
  it("stops the Run where it is a read sent by POST", async () => {
    const searching = `onclick = () => fetch("/data", { method: "POST" }).then((reply) => reply.json()).then(show)`
    expect(
      (await across(site(200, searching), site(500, searching), click(button("Go"), { commit: false }), read("#p")))
        .code,
    ).toBe("http_status")
  })
  it("is no excuse for another that fails", async () => {
    const both = (status) => ({ ...site(status, `fetch("/side"); ${FETCH}`), "/side": { status: 500 } })
    expect((await across(both(200), both(500), read("#p"))).code).toBe("http_status")
  })
  it.each([
    [422, { code: "rejected" }],
    [500, { code: "not_confirmed" }],
  ])("stops the Run where a commit is only named like telemetry, and gets %i", async (status, result) => {
    const pages = { "/": page(`onclick = () => fetch("/logs", { method: "POST" })`), "/logs": { status } }
    expect(await on(pages, click(button("Go")))).toMatchObject(result)
  })
  it("stops the Run where it is a commit that was refused", async () => {
    const saving = `onclick = () => fetch("/data", { method: "POST" })`
    expect((await across(site(200, saving), site(403, saving), click(button("Go")))).code).toBe("not_confirmed")
  })
})
