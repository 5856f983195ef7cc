import { describe, expect, it } from "vitest"
import { button, click, open, read, useBrowser } from "../../support/browser.js"
import { NEVER } from "../../support/site.js"

const { across, task } = useBrowser()

describe("a value is read once the work that it came from has ended", () => {
  const page = (script) =>
    `<p id="price">9.00</p><script>const show = (text) => { price.textContent = text }; ${script}</script>`
  const worker = (ms, text) =>
    page(
      `new Worker(URL.createObjectURL(new Blob(["setTimeout(() => postMessage('${text}'), ${ms})"]))).onmessage = ({ data }) => show(data)`,
    )
  const timer = (ms, text) => page(`setTimeout(() => show("${text}"), ${ms + 1100})`)
  const animation = (ms, text) =>
    `<style>@keyframes in { from { opacity: 0.5 } } p { animation: in ${ms}ms }</style>${page(`price.onanimationend = () => show("${text}")`)}`
  const script = (delay, text) => ({
    "/": page(`document.head.append(Object.assign(document.createElement("script"), { src: "OTHER/price.js" }))`),
    "/price.js": { delay, headers: { "content-type": "text/javascript" }, body: `show("${text}")` },
  })

  it.each([
    ["a worker", worker],
    ["a longer timer", timer],
    ["an animation", animation],
    ["another site's script", script],
    [
      "another site's frame",
      (ms, text) => ({
        "/": `${page(`onmessage = ({ data }) => show(data); setTimeout(() => {}, 900)`)}<iframe src="OTHER/frame"></iframe>`,
        "/frame": `<script>setTimeout(() => parent.postMessage("${text}", "*"), ${ms - 400})</script>`,
      }),
    ],
  ])("%s", async (_, site) =>
    expect((await across(site(400, "5.00"), site(3500, "7.00"), read("#price"))).value).toBe("7.00"),
  )

  const fetched = (reply) => ({
    "/": page(`fetch("/price").then((reply) => reply.json()).then(show); fetch("/advert")`),
    "/price": reply,
    "/advert": { json: 1 },
  })

  it.each([403, 404, 500])("and not where its request got a %i", async (status) =>
    expect((await across(fetched({ json: "5.00" }), fetched({ status }), read("#price"))).code).toBe("http_status"),
  )

  it("nor where its reply holds an error, or says not yet", async () => {
    const asking = (replies) => ({
      "/": `<button onclick="ask()">Go</button>${page(`const ask = () => { show("…"); again() }
        const again = () => fetch("/price").then((reply) => reply.json()).then(({ price, wait }) => price ? show(price) : wait && setTimeout(again, 1100))`)}`,
      "/price": () => ({ json: replies.shift() }),
    })
    const after = (...replies) =>
      across(asking([{ price: "5.00" }]), asking(replies), click(button("Go")), read("#price"))
    expect((await after({ error: "No stock data" })).message).toContain("No stock data")
    expect((await after({ wait: true }, { wait: true }, { price: "7.00" })).value).toBe("7.00")
  })

  it("nor where its script fails, or its data has become a page", async () => {
    expect(
      (await across(script(0, "5.00"), { ...script(0, ""), "/price.js": { status: 404 } }, read("#price"))).code,
    ).toBe("http_status")
    expect((await across(fetched({ json: "5.00" }), fetched("<h1>Sign in</h1>"), read("#price"))).code).toBe(
      "page_error",
    )
  })

  it("from the first answer of a long poll", async () => {
    const polling = (price) => ({
      "/": page(
        `const poll = (n) => fetch("/poll?n=" + n).then((reply) => reply.json()).then(show).then(() => poll(1)); poll(0)`,
      ),
      "/poll": ({ query }) => (query.get("n") === "0" ? { json: price } : NEVER),
    })
    const ops = [{ ...open, timeout: 2500 }, read("#price")]
    expect((await task({ before: polling("5.00"), after: polling("7.00"), ops })).value).toBe("7.00")
  })

  it("but does not depend on a request that changed nothing", async () => {
    const after = { ...fetched({ json: "7.00" }), "/advert": { status: 500 } }
    expect((await across(fetched({ json: "5.00" }), after, read("#price"))).value).toBe("7.00")
  })

  it("or while it shows, where it goes by itself", async () => {
    const toast = (text) =>
      `<button onclick="out.textContent = '${text}'; setTimeout(() => out.textContent = '', 300)">Go</button><p id="out"></p>`
    expect((await across(toast("No. 1"), toast("No. 2"), click(button("Go")), read("#out"))).value).toBe("No. 2")
  })
})

describe("another page in place of the recorded one", () => {
  const product = `<nav><a href="/">Home</a></nav><main><h1>Desk lamp</h1><button>Buy</button></main>`
  const heading = read({ css: "h1", nth: 0 }, { timeout: 500 })

  it.each([
    ["robot check", "<h1>Are you a robot?</h1>"],
    ["waiting room", "<h1>You are now in line</h1>"],
    ["sign-in page", `<h1>Sign in</h1><input type="password">`],
  ])("is a stop that says so: a %s", async (kind, after) => {
    expect(await across(product, after, heading)).toMatchObject({
      code: "wrong_page",
      message: expect.stringContaining(kind),
    })
  })

  it("is not taken for the lack of an optional value", async () => {
    const offer = read("#offer", { optional: true, timeout: 200 })
    expect((await across(`${product}<p id="offer">2 for 1</p>`, "<h1>Are you a robot?</h1>", offer)).code).toBe(
      "wrong_page",
    )
    expect((await across(`${product}<p id="offer">2 for 1</p>`, product, offer)).output).toEqual({ value: null })
  })

  it("is not a product that is named like one", async () =>
    expect((await across(product, product.replace("Desk lamp", "Waiting room chair"), heading)).value).toBe(
      "Waiting room chair",
    ))

  it("keeps the code of an op that fails there", async () => {
    const { code, message } = await across(product, "<h1>Are you a robot?</h1>", click(button("Buy"), { timeout: 0 }))
    expect([code, message]).toEqual(["locator_missing", expect.stringContaining("a robot check stands in place")])
  })

  it.each([
    ["a web page", "<!doctype html><h1>Sign in</h1>"],
    ["empty", ""],
    ["other markup", "<Error>Expired</Error>"],
    ["JSON", `{"error":"Busy"}`],
  ])("is a stop where a download is %s", async (_, body) => {
    const site = (body) => ({
      "/": "",
      "/file": { headers: { "content-disposition": "attachment; filename=a.xls" }, body },
    })
    const ops = [open, { op: "download", as: "file", url: "/file" }]
    expect((await task({ before: site("a,b"), after: site(body), ops })).code).toBe("download_failed")
  })

  it("is a stop where a spreadsheet is a web page, unless recording saw that", async () => {
    const file = { headers: { "content-disposition": "attachment; filename=a.xls" }, body: "<html><table></table>" }
    const [site, ops] = [{ "/": "", "/file": file }, [open, { op: "download", as: "file", url: "/file" }]]
    expect(await task({ after: site, ops })).toMatchObject({ code: "download_failed", received: "page" })
    expect((await task({ before: site, after: site, ops })).code).toBeUndefined()
  })
})

it("text that a style sheet draws counts", async () => {
  const page = `<style>.loss::before { content: "-" }</style><p class="loss">12.50</p>`
  expect((await across(page, page, read("p", { type: "number" }))).value).toBe(-12.5)
})

it("an element that is known only by its place is a stop once its surroundings have changed", async () => {
  const page = (...parts) => `<div>${parts.map((part) => `<div><span>${part}</span></div>`).join("")}</div>`
  const total = read("div div:nth-child(2) span", { timeout: 0 })
  expect((await across(page("$99", "$120"), page("$80", "$95"), total)).value).toBe("$95")
  expect((await across(page("$99", "$120"), page("$99", "$4.90", "$120"), total)).code).toBe("locator_missing")
})
