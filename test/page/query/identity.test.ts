import { describe, expect, it } from "vitest"
import { button, click, fill, NOW, open, POST, read, useBrowser } from "../../support/browser.js"

const { across, task } = useBrowser()

const press = (label, id = label, attributes = "") => `<button ${attributes} onclick="post('${id}')">${label}</button>`
const rows = (...names) =>
  `${POST}<table>${names.map((name, index) => `<tr><td>${index + 1}<td>${name}<td>${press("Delete", name, `id="del-${index}"`)}`).join("")}</table>`
const cards = (...names) =>
  `${POST}<main>${names.map((name) => `<div class="card"><div><h3>${name}</h3></div><div>${press("Buy", name)}</div></div>`).join("")}</main>`
const clicked = async (before, after, target, more = { commit: false }) => {
  const { posts, code, warnings } = await across(
    POST + before.replace(POST, ""),
    POST + after.replace(POST, ""),
    // A commit would have to keep its name too.
    click(target, { ...NOW, ...more }),
  )
  return { got: code ?? posts.join().replace("/log ", ""), posts, warnings }
}

describe("after a redesign, a click", () => {
  it.each([
    [
      "outlasts generated ids",
      press("Save", "it", 'id="mui-48213"'),
      press("Cancel") + press("Save", "it", 'id="mui-90001"'),
      { css: "#mui-48213" },
      "it",
    ],
    ["outlasts case and punctuation", press("Log in", "it"), press("LOG-IN!", "it"), button("Log in"), "it"],
    [
      "outlasts a longer name, by its id",
      press("Pay", "it", 'id="pay"'),
      press("Pay now", "it", 'id="pay"'),
      button("Pay"),
      "it",
    ],
    [
      "outlasts a count in its name",
      press("Cart (2)", "it", 'id="cart"'),
      press("Cart (5)", "it", 'id="cart"'),
      { css: "#cart" },
      "it",
    ],
    [
      "follows its row",
      rows("Ash", "Birch", "Cedar"),
      rows("Cedar", "Ash", "Birch"),
      { css: "tr:nth-child(2) button" },
      "Birch",
    ],
    [
      "follows its card",
      cards("Ash", "Birch"),
      cards("Elm", "Oak", "Birch"),
      { css: ".card:nth-child(2) button" },
      "Birch",
    ],
    [
      "follows its heading",
      `<h2>A</h2>${press("More", "A")}<h2>B</h2>${press("More", "B")}`,
      `<h2>B</h2>${press("More", "B")}<h2>A</h2>${press("More", "A")}`,
      { css: "button:last-of-type" },
      "B",
    ],
    [
      "keeps nth as the author's meaning",
      rows("Ash", "Birch"),
      rows("Elm", "Ash"),
      { ...button("Delete"), nth: 0 },
      "Elm",
    ],
  ])("%s", async (_, before, after, target, wanted) => expect((await clicked(before, after, target)).got).toBe(wanted))

  it.each([
    [
      "its row is gone, though its id is still there",
      rows("Ash", "Birch", "Cedar"),
      rows("Ash", "Cedar"),
      { css: "#del-1" },
    ],
    [
      "its row is gone, and a message names it",
      rows("Ash", "Birch"),
      `<p>Birch</p>${rows("Ash")}`,
      { css: "tr:nth-child(2) button" },
    ],
    ["the only row is another one", rows("Ash"), rows("Birch"), { css: "tr:nth-child(1) button" }],
    [
      "its card is gone, and a message names it",
      cards("Ash", "Birch"),
      cards("Ash").replace("<main>", "<main><p>Birch</p>"),
      { css: ".card:nth-child(2) button" },
    ],
    [
      "its id now names something else",
      press("Save", "x", 'id="main"'),
      press("Delete all", "x", 'id="main"'),
      { css: "#main" },
    ],
    [
      "its words have moved to another button",
      press("Keep", "a", 'id="a"'),
      press("Hide", "a", 'id="a"') + press("Keep", "b"),
      { css: "#a" },
    ],
    ["only a link has its words", press("Sign in"), `<a href="#" onclick="post('x')">Sign in</a>`, button("Sign in")],
    ["a sign has changed", press("+"), press("−"), button("+")],
    ["C has become C++", press("C"), press("C++", "x"), button("C")],
    ["it now has a twin", press("Send"), press("Send", "a") + press("Send", "b"), button("Send")],
  ])("stops where %s", async (_, before, after, target) => {
    expect(await clicked(before, after, target)).toMatchObject({
      got: expect.stringMatching(/^locator_(missing|ambiguous)$/),
      posts: [],
    })
  })

  it("warns where its best locator abstained", async () => {
    const after = press("Store", "it", 'data-testid="save"')
    expect(await clicked(press("Save", "it", 'data-testid="save"'), after, button("Save"))).toMatchObject({
      got: "it",
      warnings: ["locator_drifted"],
    })
  })

  it("stops, even where it is optional, when its locators disagree", async () => {
    const after = POST + press("Hide", "a", 'id="a"') + press("Keep", "b")
    const result = await across(
      POST + press("Keep", "a", 'id="a"'),
      after,
      click({ css: "#a" }, { optional: true, ...NOW }),
    )
    expect(result).toMatchObject({ code: "locator_ambiguous", posts: [] })
  })
})

describe("a link", () => {
  const found = async (before, after) => {
    const { value, code } = await across(
      before,
      after,
      read({ css: "a:first-child" }, { attribute: "data-is", ...NOW }),
    )
    return value ?? code
  }
  it.each([
    [
      "is known by its destination",
      `<a href="http://www.shop.test/help/?utm_source=a" data-is="x">Help</a>`,
      `<a href="/">Home</a><a href="https://shop.test/help" data-is="it">Support</a>`,
      "it",
    ],
    [
      "is one with its twins",
      `<a href="/help" data-is="x">Help</a>`,
      `<a href="/help" data-is="it">Help</a><a href="/help" data-is="it">Help</a>`,
      "it",
    ],
    [
      "may become a button",
      `<a id="menu" href="#" data-is="x">Menu</a>`,
      `<button id="menu" data-is="it">Menu</button>`,
      "it",
    ],
    [
      "is not one with another query",
      `<a href="/p?size=s" data-is="x">Small</a>`,
      `<a href="/p?size=l" data-is="x">Large</a>`,
      "locator_missing",
    ],
  ])("%s", async (_, before, after, wanted) => expect(await found(before, after)).toBe(wanted))
})

describe("a field", () => {
  const filled = async (before, after, target) => {
    const form = (fields) => `<form method="post" action="/f">${fields}<button>Go</button></form>`
    const { posts, code } = await across(form(before), form(after), fill(target, "x", NOW), click(button("Go")))
    return code ?? posts.join()
  }
  it("outlasts a new label and a new role", async () =>
    expect(
      await filled(`<input name="q" aria-label="Search">`, `<input name="q" type="search" aria-label="Find">`, {
        label: "Search",
      }),
    ).toBe("/f q=x"))

  it("with a numbered id is not filled once it asks for something else", async () =>
    expect(
      await filled(`<label>Note <input id="f1" name="f1"></label>`, `<label>Amount <input id="f1" name="f1"></label>`, {
        css: "#f1",
      }),
    ).toBe("locator_missing"))

  it("with no label is known by the text before it", async () =>
    expect(
      await filled(
        `<p>City: <input class="css-1x9fh3"></p>`,
        `<p>Zip: <input name="z"></p><p>City: <input name="c"></p>`,
        { css: ".css-1x9fh3" },
      ),
    ).toBe("/f z=&c=x"))
})

describe("a value is known", () => {
  const table = (head, ...body) =>
    `<table><tr>${head.map((cell) => `<th>${cell}`).join("")}${body.map((row) => `<tr>${row.map((cell) => `<td>${cell}`).join("")}`).join("")}</table>`
  const grid = (...lines) =>
    `<div role="table">${lines.map((cells, line) => `<div role="row">${cells.map((cell) => `<span role="${line ? "cell" : "columnheader"}">${cell}</span> `).join("")}</div>`).join("")}</div>`
  const stats = (...pairs) =>
    pairs.map(([count, name]) => `<div class="stat"><b>${count}</b><span>${name}</span></div>`).join("")
  it.each([
    [
      "by its term",
      "<dl><dt>Tax<dd>2<dt>Total<dd>12</dl>",
      "<dl><dt>Total<dd>30<dt>Tax<dd>5</dl>",
      "dd:last-child",
      "30",
    ],
    [
      "by a caption with a colon",
      "<p>Tax: <b>2</b><p>Total: <b>12</b>",
      "<p>Total: <b>30</b><p>Tax: <b>5</b>",
      "p:nth-child(2) b",
      "30",
    ],
    [
      "by the caption after it",
      stats([3, "Closed"], [7, "Open"]),
      stats([9, "Open"], [4, "Closed"], [1, "Late"]),
      ".stat:nth-child(2) b",
      "9",
    ],
    [
      "by its column and its row",
      table(["Item", "Stock", "Price"], ["Pen", 4, 2], ["Ink", 6, 9]),
      table(["Item", "Price", "Stock"], ["Ink", 11, 7], ["Pen", 3, 5]),
      "tr:nth-child(3) td:nth-child(3)",
      "11",
    ],
    [
      "by its column, where it is its row's header",
      "<table><tr><th>Code<th>Owner<tr><td>Pen<th>Ada<tr><td>Ink<th>Bo</table>",
      "<table><tr><th>Code<th>Maker<th>Owner<tr><td>Ink<th>Cy<th>Di<tr><td>Pen<th>Ed<th>Flo</table>",
      "tr:nth-child(3) th",
      "Di",
    ],
    [
      "by its column in a grid of spans",
      grid(["Name", "Stock", "Sold"], ["Axle", 5, 9], ["Bolt", 6, 8]),
      grid(["Name", "Sold", "Stock"], ["Bolt", 18, 16], ["Axle", 19, 15]),
      "div:nth-child(3) > span:nth-child(2)",
      "16",
    ],
    [
      "not by its own text",
      "<h1>Desk lamp</h1>",
      "<h1>Floor lamp</h1><h2>Desk lamp</h2>",
      { text: "Desk lamp" },
      "Floor lamp",
    ],
  ])("%s", async (_, before, after, target, wanted) =>
    expect(await across(before, after, read(target, NOW))).toMatchObject({ value: wanted, warnings: [] }),
  )

  it.each([
    ["an id", `<h1 id="ueber_uns1">Über uns</h1>`, /uns/],
    ["a test id that is cut short", `<h1 data-testid="how-to-peel-a-pe">How to peel a pear</h1>`, /peel/],
    ["a class", `<h1 class="state state-paid">Paid</h1>`, /paid/],
  ])("not by %s that is made from its text", async (_, before, slug) => {
    const { recording } = await task({ before, ops: [open, read(":nth-child(1 of h1)")] })
    expect(JSON.stringify(recording)).not.toMatch(slug)
  })

  it("by its place alone only where nothing else will do, with a warning", async () => {
    const { recording, recordWarnings } = await task({
      before: "<div><b>1</b><b>2</b></div>",
      ops: [open, read("b:last-child")],
    })
    expect(recording.ops[1].recorded.target.finder.locators.map(({ by }) => by)).toEqual(["path"])
    expect(recordWarnings).toEqual(["record.locator_structural"])
  })
})

describe("a Recording", () => {
  it("puts role and text before structure, and says why", async () => {
    const { recording } = await task({
      before: `<form><button type="button" id="go" name="go" data-testid="go" class="cta">Go</button></form>`,
      ops: [open, click({ css: "form .cta" })],
    })
    const { locators } = recording.ops[1].recorded.target.finder
    expect(locators.map(({ by }) => by)).toEqual(["name", "testId", "id", "nameAttribute", "target"])
    expect(locators.every(({ role, why }) => role === "button" && why.length > 10)).toBe(true)
  })

  it("holds nothing that differs between visits, and no value", async () => {
    const page = () => {
      const noise = () => `${Math.random()}`.slice(2, 10)
      return `${"<div>Ad</div>".repeat(Math.random() * 4)}<input type="hidden" value="${noise()}"><label>Query <input id="f-${noise()}" value="old-text"></label>
        <a href="/next?session=${noise()}" class="css-${noise()}">Next</a><p>Total: <b class="total">${noise()}</b></p><script>fetch("OTHER/ad/${noise()}", { mode: "no-cors" })</script>`
    }
    const { recording, recordAgain } = await task({
      before: { "/": page, "/next": page },
      ops: [open, fill({ label: "Query" }, "${{ input.q }}"), read(".total"), click({ text: "Next" })],
      inputs: { q: "teapot" },
    })
    expect((await recordAgain()).output).toEqual(recording)
    expect(JSON.stringify(recording).replace(/127.0.0.1:\d+/g, "")).not.toMatch(/teapot|old-text|\d{6}/)
  })

  it("does not know an element by an input's example", async () => {
    const pages = { "/": ({ query }) => `<a class="hit" href="/item" data-is="it">Steel ${query.get("q")}</a>` }
    const ops = [{ op: "navigate", url: "/?q=${{ input.q }}" }, read(".hit", { attribute: "data-is", ...NOW })]
    expect(await task({ before: pages, after: pages, ops, inputs: { q: ["kettle", "whisk"] } })).toMatchObject({
      value: "it",
      warnings: [],
    })
  })
})

describe("a row", () => {
  const invoices = (...pairs) =>
    `<table>${pairs.map(([status, id]) => `<tr><td>${status}<td>${id}<td>${press("Pay", id)}`).join("")}</table>`
  const before = invoices(["Overdue", "INV-1001"], ["Open", "INV-1002"])
  const after = invoices(["Open", "INV-1001"], ["Overdue", "INV-1002"])

  it.each([
    { css: "tr:first-child button" },
    { ...button("Pay"), within: { role: "row", hasText: "INV-1001" } },
    { xpath: "//tr[td='INV-1001']//button" },
  ])("is not known by its status, for %j", async (target) =>
    expect((await clicked(before, after, target)).got).toBe("INV-1001"),
  )

  it("or a dialog that the author named is not left for a twin elsewhere", async () => {
    const target = { ...button("Delete"), within: { role: "dialog" } }
    expect(
      (await clicked(`<div role="dialog">${press("Delete", "draft")}</div>`, press("Delete", "account"), target)).got,
    ).toBe("locator_missing")
  })

  it("with a toggle is not clicked once its name says the opposite", async () =>
    expect(
      (await clicked(press("Subscribe", "on", 'id="s"'), press("Do not subscribe", "off", 'id="s"'), { css: "#s" }, {}))
        .got,
    ).toBe("locator_missing"))
})
