import { expect, it } from "vitest"
import { button, cell, nameIt, useCapture } from "../../support/capture.js"

const { captured } = useCapture()

const toolbar = (page) => page.getByRole("toolbar", { name: "browserflow" })
const previews = (page, text) => page.getByLabel("Preview").filter({ hasText: text }).waitFor()

const icon = (label) => `<img alt="${label}" width=12 height=12>`
const TABLE = `<html lang=en><table id=all><thead><tr><th><input type=checkbox><th>No.<th>Customer name ▲<th>Due<th>Total<th>Items<th>Paid<th>
  <tbody>${[
    [101, "Ada", "2026-01-31", "€12.50", "3", "Yes"],
    [102, "Bo", "2026-02-01", "€8.00", "", "No"],
  ]
    .map(
      ([no, name, due, total, items, paid]) =>
        `<tr><td><input type=checkbox><td><a href=/invoice/${no}>${no}</a><td>${name}<td>${due}<td>${total}<td>${items}<td>${icon(paid)}<td><button>Pay</button>`,
    )
    .join(
      "",
    )}<tr><td><input type=checkbox><td><a href=/invoice/103>103</a><td>Cy<td>2026-03-01<td>€1.00<td>12<td>${icon("No")}<td><button>Pay</button></table>`

it("one click on a row proposes its fields by their headers, with names and types, and shows all rows", async () => {
  const { ops, warnings, runWith } = await captured(TABLE, async (page) => {
    await button(page, "Read a list").click()
    await cell(page, "Ada").click()
    await page.getByLabel("Take link").uncheck()
    await page.getByLabel("Field 2").fill("due")
    await button(page, "Done").click()
    await page.getByText('The name "due" is taken').waitFor()
    await page.getByLabel("Field 2").fill("who")
    await page.getByLabel("Read who as").selectOption("number")
    await button(page, "Done").click()
    await toolbar(page).getByRole("status").getByText('who: Row 1 is "Ada"').waitFor()
    await page.getByLabel("Read who as").selectOption("text")
    await button(page, "Show the rows").click()
    await expect
      .poll(() => toolbar(page).getByRole("row").nth(2).getByRole("cell").allTextContents())
      .toEqual(['"102"', '"Bo"', '"2026-02-01"', "8 EUR", "null", '"No"'])
    await button(page, "Done").click()
  })
  expect(warnings).toEqual([])
  expect(ops[0].fields).toEqual({
    no: { target: { column: "No." } },
    who: { target: { column: "Customer name ▲" } },
    due: { target: { column: "Due" }, type: "date" },
    total: { target: { column: "Total" }, type: "money" },
    items: { target: { column: "Items" }, type: "number", optional: true },
    paid: { target: { css: "img[alt]", within: { column: "Paid" } }, attribute: "alt" },
  })
  expect((await runWith()).output.items[2]).toMatchObject({ no: "103", who: "Cy", items: 12, paid: "No" })
})

const card = (name, tags, state) =>
  `<div class=card><h3><a href=/${name}>${name}</a></h3><span class=caption>Tags</span> <span class=tags>${tags
    .map((tag) => `<i class=tag>${tag}</i>`)
    .join(
      " ",
    )}</span><p class=by>Added by ${name} (${tags.length})</p><svg width=12 height=12><title>${state}</title><rect width=12 height=12 /></svg></div>`
const CARDS = card("Ada", ["red", "new"], "Open") + card("Bo", ["old"], "Shut") + card("Cy", [], "Open")

it("cards: a field of the person's own joins those that they have kept, as every match, a part or an icon's label", async () => {
  const { runWith } = await captured(CARDS, async (page) => {
    await button(page, "Read a list").click()
    await page.getByRole("heading", { name: "Ada" }).click()
    await page.getByLabel("Take by").uncheck()
    expect(await page.getByLabel("Take caption").count()).toBe(0)
    await page.locator(".tag").first().click()
    await page.getByLabel("Every match (2)").check()
    await previews(page, '["red", "new"]')
    await nameIt(page, "tags")
    await page.locator(".by").first().click()
    await page.getByLabel("Only this part").fill("2")
    await nameIt(page, "count", "number")
    await page.locator("rect").first().click()
    await previews(page, "Open")
    await nameIt(page, "state")
    await button(page, "Done").click()
  })
  expect((await runWith()).output.items).toEqual([
    { title: "Ada", link: expect.stringMatching(/Ada$/), tags: ["red", "new"], count: 2, state: "Open" },
    { title: "Bo", link: expect.stringMatching(/Bo$/), tags: ["old"], count: 1, state: "Shut" },
    { title: "Cy", link: expect.stringMatching(/Cy$/), tags: [], count: 0, state: "Open" },
  ])
})

it("a row's line is proposed in its parts, with a time as a date, and with what only another row has", async () => {
  const issue = (no, badge = "") =>
    `<li><a class=title href=/${no}>Bug ${no}</a> ${badge}<p><a class=author href=/ada>ada</a> opened it <time datetime=2026-01-0${no}>lately</time></p>`
  const { runWith } = await captured(
    `<ul id=all>${issue(1)}${issue(2, "<b class=label>new</b>")}${issue(3)}</ul>`,
    async (page) => {
      await button(page, "Read a list").click()
      await page.getByText("Bug 1").click()
      await button(page, "Done").click()
    },
  )
  expect((await runWith()).output.items.slice(0, 2)).toMatchObject([
    { title: "Bug 1", author: "ada", date: "2026-01-01", label: null },
    { title: "Bug 2", author: "ada", date: "2026-01-02", label: "new" },
  ])
})

it("a value: an attribute, a part, an icon's label, every match, and one that may be missing", async () => {
  let order = "4711"
  const { ops, runWith } = await captured(
    {
      "/": () => `<h1>Shop</h1><p id=said data-ref=r${order}>Order ${order} was placed</p><p><b>Stock:</b> ${icon("Low")}</p>
      ${order === "4711" ? "<p id=note>Gift</p>" : ""}<table><tr><th>Name<th>Price<tr><td>A<td>5<tr><td>B<td>7</table>`,
    },
    async (page) => {
      const read = async (locator, choose, name, type) => {
        await button(page, "Read a value").click()
        await locator.click()
        await choose()
        await nameIt(page, name, type)
      }
      const part = async () => {
        await page.getByLabel("Only this part").fill("4712")
        await previews(page, "Type a part of")
        await page.getByLabel("Only this part").fill("(4[)")
        await previews(page, "Invalid regular expression")
        await page.getByLabel("Only this part").fill("4711")
      }
      await read(page.locator("#said"), part, "order", "number")
      await read(page.locator("#said"), () => page.getByLabel("What to read").selectOption("Attribute data-ref"), "ref")
      await read(page.locator("img"), () => previews(page, "Low"), "stock")
      await read(cell(page, "5"), () => page.getByLabel("Every match (2)").check(), "prices", "number")
      await read(page.locator("#note"), () => page.getByLabel("May be missing").check(), "note")
    },
  )
  expect(ops[0].pattern).toBe("Order (.+?) was")
  order = "815"
  expect((await runWith()).output).toEqual({ order: 815, ref: "r815", stock: "Low", prices: [5, 7], note: null })
})
