import { describe, expect, it } from "vitest"
import { open, useBrowser } from "../../support/browser.js"

const { across, task } = useBrowser()

const list = (more = {}) => ({
  op: "extract",
  as: "value",
  each: { css: "li" },
  fields: { name: { target: { css: "b" } } },
  next: { role: "link", name: "Next" },
  timeout: 500,
  ...more,
})
const rows = (names) => `<ul>${[...names].map((name) => `<li><b>${name}</b></li>`).join("")}</ul>`
const link = (page, name = "Next") => `<a href="/?page=${page}">${name}</a>`
const site = (draw) => ({ "/": ({ query }) => draw(Number(query.get("page"))) })
const PAGES = ["ab", "cd", "e"]
const plain = (page) => rows(PAGES[page]) + (page < 2 ? link(page + 1) : "")
const names = ({ value, code }) => value?.map(({ name }) => name).join("") ?? code

describe("a list without proof of its end is incomplete", () => {
  it.each([
    ["Next is renamed", (page) => rows(PAGES[page]) + link(page + 1, "Onward")],
    ["Next is dead", (page) => rows(PAGES[page]) + link(Math.min(1, page + 1))],
    ["a page is blank", (page) => (page === 1 ? "<ul></ul>" : plain(page))],
    ["the page states more pages", (page) => `${rows(PAGES[page])}<p>Page 1 of 3</p>`],
    ["the page states more rows", (page) => `${rows(PAGES[page])}<p>1–2 of 1,005</p>`],
  ])("where %s", async (_, draw) =>
    expect(names(await across(site(plain), site(draw), list()))).toBe("list_incomplete"),
  )

  it("where only another count on the page fits the rows that were read", async () => {
    const page = (names) => `<a href="/cart">2 items in cart</a><p>3 results</p>${rows(names)}`
    expect(names(await across(page("abc"), page("ab"), list()))).toBe("list_incomplete")
  })

  it("where Next is dead, and only another list's caption says that it is the last page", async () => {
    const dead = site((page) => `${rows(PAGES[page])}${link(Math.min(1, page + 1))}<p>Reviews 1–3 of 3</p>`)
    expect(names(await across(site(plain), dead, list()))).toBe("list_incomplete")
  })

  it("where another button stands in the place of Next, and not where there is just one page", async () => {
    const page = (name) =>
      `${rows("ab")}<p><button>Print</button>${name && `<button onclick="document.querySelector('b').innerText = 'c'; this.remove()">${name}</button>`}</p>`
    const byButton = list({ next: { role: "button", name: "Next" } })
    expect(names(await across(page("Next"), page("Dalej"), byButton))).toBe("list_incomplete")
    expect(names(await across(page("Next"), page(""), byButton))).toBe("ab")
  })

  it("where it has fewer rows than the figure that was their number", async () => {
    const counted = (count) => site((page) => `<p>${count} results</p>${plain(page)}`)
    expect(names(await across(counted(5), counted(5), list()))).toBe("abcde")
    expect(names(await across(counted(5), counted(8), list()))).toBe("list_incomplete")
  })

  it("where a row has slid onto the next page, unless a key tells it", async () => {
    const counted = (pages) => site((page) => `<p>5 results</p>${rows(pages[page])}${page < 2 ? link(page + 1) : ""}`)
    const slid = counted(["ab", "bc", "de"])
    expect(names(await across(counted(PAGES), slid, list()))).toBe("list_incomplete")
    expect(names(await across(counted(PAGES), slid, list({ key: "name" })))).toBe("abcde")
  })

  it("where it draws only the rows in view", async () => {
    const after = `<div style="height: 60px; overflow: auto"><div style="height: 900px">${rows("abc")}</div></div>`
    expect(names(await task({ after, ops: [open, list({ next: undefined })] }))).toBe("list_incomplete")
  })
})

describe("a list ends", () => {
  it.each([
    ["a last page that repeats", (page) => rows(PAGES[page]) + link(Math.min(2, page + 1))],
    ["a page without rows", (page) => rows(PAGES[page] ?? "") + link(page + 1)],
  ])("at %s, only as it did while recording", async (_, draw) => {
    expect(names(await across(site(draw), site(draw), list()))).toBe("abcde")
    expect(names(await across(undefined, site(draw), list()))).toBe("list_incomplete")
  })

  it("where the page states that it is the last, with no evidence", async () => {
    const draw = (page) => `${rows(PAGES[page])}<p>Page ${page + 1} of 3</p>${link(Math.min(2, page + 1))}`
    expect(names(await across(undefined, site(draw), list()))).toBe("abcde")
  })

  it("whichever of its counted tabs is chosen", async () => {
    const tabs = (names) => `<p><a href="/">3 open</a></p><p><a href="/">2 closed</a></p>${rows(names)}`
    expect(names(await across(tabs("abc"), tabs("de"), list()))).toBe("de")
  })

  it("with each row once, where its pager ends on Show all", async () => {
    const all = site((page) => (page === 3 ? rows("abcde") : rows(PAGES[page]) + link(page + 1)))
    expect(names(await across(all, all, list()))).toBe("abcde")
  })

  it("not at a page that is equal only in the fields that are read", async () => {
    const dated = site((page) => `<li><b>a</b> on day ${page}</li>${page < 2 ? link(page + 1) : ""}`)
    expect(names(await across(dated, dated, list()))).toBe("aaa")
  })
})

describe("a field", () => {
  const table = (heads, ...lines) =>
    `<table><thead><tr><th>${heads.join("<th>")}<tbody>${lines.map((line) => `<tr>${line}`).join("")}</table>`
  const cells = (fields) => list({ each: { css: "tbody tr" }, fields, next: undefined, timeout: 0 })
  const stock = cells({ name: { target: { css: "td:nth-child(2)" } } })
  const before = table(["Part", "Stock", "Due"], "<td>Hinge<td>8<td>1", "<td>Latch<td>9<td>2")

  it("keeps to its header through moved columns and rowspan", async () => {
    const after = table(["Part", "Due", "Stock"], "<td rowspan=2>Hinge<td>1<td>6", "<td>2<td>7")
    expect(names(await across(before, after, stock))).toBe("67")
    expect(names(await across(undefined, after, cells({ name: { target: { column: "Stock" } } })))).toBe("67")
  })

  it("stops under another heading, in a grid of plain boxes", async () => {
    const grid = (...heads) =>
      `<div><i>${heads.join("</i><i>")}</i></div><div class="line"><i>Hinge</i><i>8</i><i>1</i></div>`
    const second = list({
      each: { css: ".line" },
      fields: { name: { target: { css: "i:nth-child(2)" } } },
      next: undefined,
    })
    expect(names(await across(grid("Part", "Stock", "Due"), grid("Part", "Stock ▲", "Due"), second))).toBe("8")
    expect(names(await across(grid("Part", "Stock", "Due"), grid("Part", "Due", "Stock"), second))).toBe(
      "locator_ambiguous",
    )
  })

  it("keeps to its group of headers", async () => {
    const grouped = (...groups) =>
      `<table><thead><tr>${groups.map(([name]) => `<th colspan=2>${name}`).join("")}<tr>${"<th>Count<th>Sum".repeat(2)}<tbody><tr>${groups.map(([, sum]) => `<td>1<td>${sum}`).join("")}</table>`
    expect(names(await across(grouped(["In", 1], ["Out", 2]), grouped(["Out", 3], ["In", 4]), stock))).toBe("4")
  })

  it("stops once its header is gone", async () =>
    expect(names(await across(before, before.replace("Stock", "Sold"), stock))).toBe("locator_missing"))

  it("that is optional takes neither a neighbour's link nor the first of several", async () => {
    const manual = `<a class="manual" href="/manuals/1">Manual</a>`
    const shop = `<a class="shop" href="/shops/1">Shop</a>`
    const first = list({ fields: { name: { target: { css: "a:nth-of-type(1)" }, optional: true } }, next: undefined })
    expect(names(await across(`<li>${manual}${shop}</li>`, `<li>${shop}</li>`, first))).toBe("locator_ambiguous")
    const any = list({ fields: { name: { target: { css: "a" }, optional: true } }, next: undefined })
    expect(names(await across(undefined, `<li>${manual}${shop}</li>`, any))).toBe("locator_ambiguous")
  })
})
