import { expect, it } from "vitest"
import { POST } from "../../support/browser.js"
import { button, cell, nameIt, readValue, useCapture } from "../../support/capture.js"

const { captured } = useCapture()

const PRICES = { "Desk lamp": 30, "Lamp shade": 8, "Mouse pad": 5, "Wireless mouse": 25 }
const found = (query) => Object.entries(PRICES).filter(([name]) => name.toLowerCase().includes(query.get("q")))
const SHOP = {
  "/": `<form action=/find><input type=search name=q aria-label=Search><button>Go</button></form>`,
  "/find": ({ query }) =>
    found(query)
      .map(
        ([name, price]) =>
          `<div class=result><a href="/item?q=${name.toLowerCase()}">${name}</a> <span class=price>$${price}.00</span></div>`,
      )
      .join(""),
  "/item": ({ query }) => `<dl><dt>Stock<dd>${query.get("q").length}<dt>Price<dd>€${found(query)[0][1]},50</dl>`,
}

it("a search's result is another with another input, and what is read is no part of an element", async () => {
  const { ops, recording, runWith } = await captured(
    SHOP,
    async (page) => {
      await page.getByLabel("Search").fill("lamp")
      await button(page, "Go").click()
      await button(page, "Read a value").click()
      await page.getByText("$30.00").click()
      await expect.poll(() => page.getByLabel("Preview").innerText()).toMatch(/^30\b/)
      await page.getByLabel("Type").selectOption("date")
      expect(await button(page, "Add").isDisabled()).toBe(true)
      await nameIt(page, "listed", "money")
      await readValue(page, page.getByText("Lamp shade"), "second", "url")
      await page.getByText("Desk lamp").click()
      await readValue(page, page.getByText("€30,50"), "price")
    },
    { inputs: { query: "lamp" } },
  )
  expect(ops.map(({ op }) => op).join(" ")).toBe("fill click extract extract click extract")
  expect(JSON.stringify(recording)).not.toMatch(/lamp|30[.,]/i)
  expect((await runWith({ query: "mouse" })).output).toMatchObject({
    listed: { amount: 5 },
    second: expect.stringMatching(/wireless%20mouse$/),
    price: { amount: 5.5, currency: "EUR" },
  })
})

it("the row that an example names is the row of the input", async () => {
  const { runWith } = await captured(
    `${POST}<table><tr><th>No.<th>Due<th>${["INV-1", "INV-2", "INV-21"]
      .map(
        (id, index) => `<tr><td>${id}<td>${index + 7}<td><button id=pay${index} onclick="post('${id}')">Pay</button>`,
      )
      .join("")}</table>`,
    async (page) => {
      await readValue(page, cell(page, "7"), "due", "number")
      await button(page, "Pay").first().click()
    },
    { inputs: { invoice: "INV-1" } },
  )
  expect(await runWith({ invoice: "INV-2" })).toEqual({ output: { due: 8 }, posts: ["/log INV-2"] })
})

it("a list: a row, its fields and Next, with pointing that does nothing to the page", async () => {
  const rows = (names) =>
    names
      .map((name) => `<li onclick="post('hit')"><h3>${name}</h3>${name === "B" ? "" : "<i class=stock>4</i>"}`)
      .join("")
  const { ops, posts, runWith } = await captured(
    {
      "/": `${POST}<ul><li>Home<li>Help</ul><ul id=items>${rows(["A", "B"])}</ul><a href=/2>Next</a>`,
      "/2": `<ul id=items>${rows(["C"])}</ul>`,
    },
    async (page) => {
      await button(page, "Read a list").click()
      await page.getByRole("heading", { name: "A" }).click()
      await page.getByRole("heading", { name: "B" }).click()
      await nameIt(page, "title")
      await page.locator(".stock").click()
      await nameIt(page, "stock", "number")
      await button(page, "Point at Next").click()
      await page.getByRole("link", { name: "Next" }).click()
      await page.getByLabel("List name").fill("parts")
      await button(page, "Done").click()
    },
  )
  expect(posts).toEqual([])
  expect(ops).toEqual([
    {
      op: "extract",
      as: "parts",
      each: { css: "#items > li" },
      fields: {
        title: { target: { css: "h3" } },
        stock: { target: { css: "i.stock" }, type: "number", optional: true },
      },
      next: { role: "link", name: "Next" },
    },
  ])
  expect((await runWith()).output.parts).toEqual([
    { title: "A", stock: 4 },
    { title: "B", stock: null },
    { title: "C", stock: 4 },
  ])
})

it("the toolbar works under a strict policy and over a modal dialog, gives way, and is in no evidence", async () => {
  const policy = "default-src 'none'; script-src 'nonce-a'; style-src 'nonce-a'; require-trusted-types-for 'script'"
  const body = `<!doctype html><style nonce=a>* { font-size: 30px !important } browserflow-toolbar { display: none !important }
    #corner { position: fixed; right: 20px; bottom: 20px }</style>
    <button>Oops</button><button id=corner>Open</button><dialog><p>Code <b>77</b></p><form method=dialog><button>Undo</button></form></dialog>
    <script nonce=a>corner.onclick = () => document.querySelector("dialog").showModal()</script>`
  const { ops } = await captured({ "/": { headers: { "content-security-policy": policy }, body } }, async (page) => {
    const toolbar = page.getByRole("toolbar")
    await button(page, "Oops").click()
    await button(toolbar, "Undo").click()
    await button(page, "Open").click()
    await readValue(page, page.locator("b"), "code")
    await button(page.locator("form"), "Undo").click()
    expect((await button(toolbar, "Finish").boundingBox()).height).toBeLessThan(30)
    await button(toolbar, "Finish").click()
  })
  expect(ops.map(({ op, target }) => [op, target])).toEqual([
    ["click", { role: "button", name: "Open" }],
    ["extract", { css: expect.stringMatching(/ b:nth/) }],
    ["click", { role: "button", name: "Undo" }],
  ])
})
