import { Effect, Either } from "effect"
import { describe, expect, test } from "vitest"
import { browser, RecordDriver, record } from "../../../packages-std/browser/index.js"
import { repair } from "../../../src/authoring/repair/Repair.js"
import { CurrentRun } from "../../../src/core/tool/Run.js"
import { Browser, Diagnostic, Secret, Tool } from "../../../src/index.js"
import { button, click, fill, NOW, open, POST, read, useBrowser } from "../../support/browser.js"
import { redacted, worldIn } from "../../support/layers.js"

const { launcher, task } = useBrowser()

/** Records on `before`, and repairs on `after` as --yes does. Without `before`, the ops have no evidence. */
const mend = async (before, after, written, { inputs = {}, secrets = {} } = {}) => {
  const ops = [open, ...written.map((op) => ({ ...NOW, ...op }))]
  const { site, space, recording } = await task({ before, after: before ? undefined : {}, ops, inputs, secrets })
  Object.assign(site, { pages: after, posts: [], requests: [] })
  const plain = Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, [value].flat().at(-1)]))
  const input = { ...plain, ...Object.fromEntries(Object.keys(secrets).map((name) => [name, Secret.ref(name)])) }
  const live = (use) =>
    Effect.flatMap(Browser, use).pipe(
      Effect.provideService(CurrentRun, { ...CurrentRun.defaultValue(), warn: () => Effect.void }),
      Effect.provide(worldIn(space.folder, { launcher, secrets: redacted(secrets) })),
      Effect.runPromise,
    )
  const choose = ({ isClear, proposals, obstacle }) =>
    isClear ? Effect.succeed(proposals[0]) : new Diagnostic({ code: "unclear", message: obstacle })
  const result = await live((browser) => Effect.either(repair({ browser, recording, input, choose })))
  if (Either.isLeft(result)) return { site, refusal: `${result.left.code}: ${result.left.message}` }
  const mended = result.right.recording
  return {
    ...result.right,
    site,
    targets: result.right.changes.map(({ after }) => after),
    run: (other) => live(() => Tool.call(browser.tool(mended), { ...input, ...other })),
    recordAgain: () =>
      live(() =>
        record(
          { name: "task", ops: mended.ops.map(({ recorded, ...op }) => op), inputs: plain },
          RecordDriver.chromium,
        ),
      ),
  }
}

const QUERY = { inputs: { query: ["keyboard", "lamp"] } }
const SEARCH = [
  fill({ label: "Search" }, "${{ input.query }}"),
  click(button("Search")),
  read({ css: ".result .price", nth: 0 }, { type: "money" }),
]
const cards = (query, row, price) =>
  [12, 30].map((amount) => `<li class=${row}><a href=/p/${amount}>${query} ${amount}</a> ${price(amount)}`).join("")
const shop = ({
  form = `<label>Search <input id=q name=q></label><button id=go class=go>Search</button>`,
  row = "result",
  price = (amount) => `<span class=price>$${amount}</span>`,
  results = (query) => `<ul>${cards(query, row, price)}</ul>`,
} = {}) => ({
  "/": `<nav><a href=/help>Help</a></nav><form action=/s>${form}</form>`,
  "/s": ({ query }) => `<header>Cart: <b class=sum>$0.00</b></header>${results([...query.values()][0])}`,
})

describe("a redesign", () => {
  test("that changes every name is mended op by op, into what recording again would give", async () => {
    const form = `<label>What are you looking for? <input id=term name=term></label><button class=cta>Find</button>`
    const price = (amount) => `<s class=price>$99</s> <b class=cost>$${amount}</b> <i class=shipping>$4</i>`
    const mended = await mend(shop(), shop({ form, row: "hit", price }), SEARCH, QUERY)
    expect(mended.refusal).toBeUndefined()
    expect(mended.targets).toEqual([
      { label: "What are you looking for?" },
      button("Find"),
      { css: ".hit .cost", nth: 0 },
    ])
    expect((await mended.run({ query: "desk" })).value.amount).toBe(12)
    expect(JSON.stringify(mended.recording)).not.toMatch(/lamp|\$12/)
    expect(await mended.recordAgain()).toEqual(mended.recording)
  })

  test("is mended beside a link with the old words, and where the price's class says nothing", async () => {
    const form = `<label>Search <input name=q></label><button>Search the shop</button> <a href=/tips>Search</a>`
    const price = (amount) => `<span class=zq>$<b>${amount}</b><sup>50</sup></span>`
    const mended = await mend(shop(), shop({ form, price }), SEARCH, QUERY)
    expect(mended.refusal ?? mended.targets).toEqual([button("Search the shop"), { css: ".result .zq", nth: 0 }])
    expect((await mended.run()).value.amount).toBe(12.5)
  })

  test("that breaks nothing changes nothing, and nor does an optional op that is absent", async () => {
    const before = `<button>Accept</button><p>Total: <b>5</b>`
    const ops = [click(button("Accept"), { optional: true }), read("b")]
    expect((await mend(before, "<button>Accept all</button><p>Total: <b class=x>6</b>", ops)).changes).toEqual([])
  })

  test("that only makes a locator drift is refreshed", async () => {
    const form = `<label>Products <input id=q name=q></label><button id=go class=go>Search</button>`
    expect((await mend(shop(), shop({ form }), SEARCH, QUERY)).targets).toEqual([{ label: "Products" }])
  })

  test("of what is read with all is mended, and a field with all is no break", async () => {
    const page = (row) =>
      `<ul>${["a", "b", "c"].map((name) => `<li class=${row}><b>${name}</b> <i>x</i> <i>y</i>`).join("")}</ul>`
    const fields = { name: { target: { css: "b" } }, tags: { target: { css: "i" }, all: true } }
    const ops = [read(".item", { all: true }), { op: "extract", as: "rows", each: { css: ".item" }, fields }]
    expect((await mend(page("item"), page("item"), ops)).changes).toEqual([])
    const mended = await mend(page("item"), page("entry"), ops)
    expect(mended.refusal ?? mended.changes.map(({ part }) => part)).toEqual(["target", "each"])
    const { value, rows } = await mended.run()
    expect([value, rows[2]]).toEqual([["a x y", "b x y", "c x y"], { name: "c", tags: ["x", "y"] }])
  })

  test("of a field with all is mended, though some rows have none", async () => {
    const tags = (kind, count) => `<i class=${kind}>x</i> `.repeat(count)
    const page = (kind) =>
      `<ul>${[2, 0, 3].map((count) => `<li class=item><b>Lamp</b> ${tags(kind, count)}`).join("")}</ul>`
    const fields = { name: { target: { css: "b" } }, tags: { target: { css: ".tag" }, all: true } }
    const mended = await mend(page("tag"), page("tag-chip"), [
      { op: "extract", as: "rows", each: { css: ".item" }, fields },
    ])
    expect(mended.refusal ?? mended.targets).toEqual([{ css: ".tag-chip" }])
    expect((await mended.run()).rows.map(({ tags }) => tags.length)).toEqual([2, 0, 3])
  })

  test("is not waited for where the page is at rest, and is where a timer may yet bring the element", async () => {
    const ops = [click(button("Search"), { timeout: 600_000 })]
    expect((await mend("<button>Search</button>", "<button>Search now</button>", ops)).targets).toEqual([
      button("Search now"),
    ])
    const late = `<button>Search now</button><script>setTimeout(() => document.body.innerHTML = "<button>Search</button>", 2500)</script>`
    expect((await mend("<button>Search</button>", late, ops)).changes).toEqual([])
  })

  test("of a frame and of what is in it is mended", async () => {
    const pages = (title, name) => ({
      "/": `<iframe title="${title}" src=/${name}></iframe>`,
      [`/${name}`]: `<button>${name}</button>`,
    })
    const ops = [click({ ...button("Next"), frame: { css: "iframe[title=Booking]" } })]
    const mended = await mend(pages("Booking", "Next"), pages("Booking form", "Continue"), ops)
    expect(mended.refusal ?? mended.targets).toEqual([{ ...button("Continue"), frame: { css: "iframe" } }])
    await mended.run()
  })

  test("of a drag's destination is mended", async () => {
    const board = (id) => `<p draggable=true>Card</p><div id=${id} style="height:50px"></div>`
    const ops = [{ op: "drag", target: { text: "Card" }, to: { css: "#done" } }]
    const { changes, refusal } = await mend(board("done"), board("done-column"), ops)
    expect(refusal ?? changes).toMatchObject([{ part: "to", after: { css: "#done-column" } }])
  })
})

const invoices = (names, action) =>
  `<table>${names.map((name) => `<tr><td>${name}<td>${action(name)}`).join("")}</table>`
const link = (words) => (name) => `<button onclick="location='/${name}'">${words}</button>`
const INVOICES = { "/": invoices(["INV-1", "INV-2", "INV-3"], link("Delete")), "/INV-2": "ok", "/INV-3": "ok" }
const DELETE = [click({ css: "tr:nth-child(2) button" })]
const paths = ({ requests }) => requests.map(({ path }) => path).filter((path) => path.startsWith("/INV"))

describe("what the author meant", () => {
  test("the same row, wherever it now stands", async () => {
    const after = { ...INVOICES, "/": invoices(["INV-2", "INV-3", "INV-1"], link("Remove")) }
    const mended = await mend(INVOICES, after, DELETE)
    expect(mended.refusal ?? paths(mended.site)).toEqual(["/INV-2"])
    expect(await mended.recordAgain()).toEqual(mended.recording)
  })

  test("the row of an input, in a table that has become cards", async () => {
    const cards = ["INV-2", "INV-3"].map((name) => `<div class=bill><h3>${name}</h3>${link("Remove")(name)}</div>`)
    const ops = [click({ ...button("Delete"), within: { role: "row", hasText: "${{ input.id }}" } })]
    const mended = await mend(INVOICES, { ...INVOICES, "/": cards.join("") }, ops, { inputs: { id: "INV-2" } })
    expect(mended.refusal ?? mended.targets).toEqual([
      { ...button("Remove"), within: { css: ".bill", hasText: "${{ input.id }}" } },
    ])
    await mended.run({ id: "INV-3" })
    expect(paths(mended.site)).toEqual(["/INV-2", "/INV-3"])
  })

  test("a list's rows, fields and Next, and what is waited for", async () => {
    const pages = (row, price, next) => {
      const rows = (query) => `<ul>${cards(query, row, (amount) => `<span class=${price}>$${amount}</span>`)}</ul>`
      return {
        "/": `<ul><li><a href=/a>A</a><li><a href=/b>B</a></ul>${rows("x")}<a href=/2>${next}</a>`,
        "/2": rows("y"),
      }
    }
    const fields = { name: { target: { role: "link" } }, price: { target: { css: ".price" }, type: "money" } }
    const list = { op: "extract", as: "all", each: { css: ".result" }, fields, next: { role: "link", name: "Next" } }
    const ops = [{ op: "waitFor", target: { css: ".result" } }, list]
    const mended = await mend(pages("result", "price", "Next"), pages("product", "amount", "Next page"), ops)
    expect(mended.refusal ?? mended.targets).toEqual([
      { css: ".product" },
      { css: ".product" },
      { css: ".amount" },
      { role: "link", name: "Next page" },
    ])
    expect((await mended.run()).all).toHaveLength(4)
  })
})

describe("nothing doubtful is taken", () => {
  const total = (caption) => `<dl><dt>Items<dd>2<dt>${caption}<dd>$5</dl>`
  test.each([
    ["another row", INVOICES, invoices(["INV-3"], link("Delete")), DELETE, /not beside "INV-2"/],
    ["another deed in the row", INVOICES, invoices(["INV-1", "INV-2"], link("Edit")), DELETE, /does another thing/],
    [
      "the opposite, with the old test id",
      `<button data-testid=b>Place order</button>`,
      `<button data-testid=b>Cancel order</button>`,
      [click(button("Place order"))],
      /does another thing/,
    ],
    [
      "more than before",
      `<button>Delete</button>`,
      `<button>Delete all</button>`,
      [click(button("Delete"))],
      /may mean another/,
    ],
    [
      "one of two",
      `<button>Save</button>`,
      `<button>Save card</button><button>Save address</button>`,
      [click(button("Save"))],
      /several/,
    ],
    [
      "another kind of control",
      `<button>Export</button>`,
      `<label><input type=checkbox>Export</label>`,
      [click(button("Export"))],
      /not a button/,
    ],
    [
      "what the locators disagree on",
      `<button id=s>Save</button>`,
      `<button>Save</button><button id=s>Save it</button>`,
      [click(button("Save"))],
      /disagree/,
    ],
    [
      "the only field",
      `<label>Search <input></label>`,
      `<label>Email <input></label>`,
      [fill({ label: "Search" }, "x")],
      /asks for another/,
    ],
    [
      "another caption",
      total("Total"),
      total("Subtotal"),
      [read("dd:last-child", { type: "money" })],
      /another caption/,
    ],
  ])("%s", async (_, before, after, ops, why) => {
    const { refusal, site } = await mend(before, after, ops)
    expect(refusal).toMatch(why)
    expect(paths(site)).toEqual([])
  })

  test.each([
    [
      "what a shop shows for no results",
      { results: () => `<h2>Popular</h2><ul>${cards("mug", "card", (n) => `<b class=price>$${n}</b>`)}</ul>` },
    ],
    ["the postage", { price: () => `<i class=delivery>$4</i>` }],
    ["the second result", { price: (n) => (n === 12 ? "Sold out" : `<b class=cost>$${n}</b>`) }],
  ])("%s for the first price", async (_, design) => {
    expect((await mend(shop(), shop(design), SEARCH, QUERY)).refusal).toMatch(/^unclear/)
  })

  test("another sum, where the price is there and says that it is sold out", async () => {
    const price = () => `<span class=price>Sold out</span> <b class=cost>$3</b>`
    expect((await mend(shop(), shop({ price }), SEARCH, QUERY)).refusal).toMatch(/says "Sold out"/)
  })

  test("a longer name for an input's value", async () => {
    const ops = [click({ role: "link", name: "${{ input.query }}" })]
    const { refusal } = await mend(`<a href=#a>keyboard</a>`, `<a href=#a>lamp shade</a>`, ops, QUERY)
    expect(refusal).toMatch(/^unclear/)
  })
})

describe("commits", () => {
  const order = (name) => `<form method=post action=/order><button>${name}</button></form>`

  test("one that broke is mended and not done", async () => {
    const mended = await mend(order("Place order"), order("Place your order now"), [
      click(button("Place order")),
      read("p"),
    ])
    expect(mended).toMatchObject({ stoppedAt: "2", targets: [button("Place your order now")], site: { posts: [] } })
    expect(mended.recording.ops[1].commit).toBe(true)
  })

  test("a click without evidence is mended, not done, and gets none", async () => {
    const mended = await mend(undefined, order("Log in"), [click(button("Sign in"))])
    expect(mended).toMatchObject({ stoppedAt: "2", targets: [button("Log in")], site: { posts: [] } })
    expect(mended.recording.ops[1].recorded).toBeUndefined()
  })

  test.each([
    ["a form", order("Continue")],
    ["a request", `${POST}<button onclick="post('x')">Continue</button>`],
    ["a beacon", `<button onclick="navigator.sendBeacon('/delete')">Continue</button>`],
    ["a late request", `${POST}<button onclick="setTimeout(post, 300, 'x')">Continue</button>`],
  ])("a new element cannot send %s", async (_, after) => {
    const { refusal, site } = await mend("<button>Next</button>", after, [click(button("Next"))])
    expect(refusal).toMatch(/repair.commit_blocked.*POST/)
    expect(site.posts).toEqual([])
  })

  test("a POST that the author calls harmless is sent, and so is a GraphQL query", async () => {
    const query = `<button onclick="fetch('/graphql', { method: 'POST', body: JSON.stringify({ query: '{ a }' }) })">Show</button>`
    const ops = [click(button("Show")), click(button("Search"), { commit: false })]
    const { site } = await mend(query + order("Search"), query + order("Find"), ops)
    expect(site.posts).toEqual(['/graphql {"query":"{ a }"}', "/order"])
  })
})

describe("a secret", () => {
  const secrets = { secrets: { key: "hunter2-hunter2" } }
  const field = (label, type) => `<label>${label} <input type=${type} oninput="fetch('/typed')"></label>`
  const ops = (label) => [fill({ label }, "${{ input.key }}")]
  const wasTyped = ({ requests }) => requests.some(({ path }) => path === "/typed")

  test("goes into the one password field", async () => {
    const mended = await mend(
      field("Password", "password"),
      field("Your passphrase", "password"),
      ops("Password"),
      secrets,
    )
    expect(wasTyped(mended.site)).toBe(true)
  })

  test.each([
    ["that shows it", field("Password", "password"), field("Password hint", "text"), "Password"],
    ["that may be another", field("Token", "text"), field("Token label", "text"), "Token"],
  ])("goes into no field %s", async (_, before, after, label) => {
    const { refusal, site } = await mend(before, after, ops(label), secrets)
    expect([refusal, wasTyped(site)]).toEqual([expect.stringMatching(/^unclear/), false])
  })

  test("goes to no other origin", async () => {
    const after = { "/": `<script>location = "OTHER/in"</script>`, "/in": field("Your password", "password") }
    const { refusal, site } = await mend(field("Password", "password"), after, ops("Password"), secrets)
    expect([refusal, wasTyped(site)]).toEqual([expect.stringMatching(/^secret.origin_denied/), false])
  })
})
