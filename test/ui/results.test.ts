import { readFileSync, rmSync, symlinkSync } from "node:fs"
import { strFromU8, unzipSync } from "fflate"
import { describe, expect, it } from "vitest"
import { select } from "../../src/app/runs/results/Select.js"
import { tableOf } from "../../src/app/runs/results/Table.js"
import { sha256 } from "../../src/core/domain/Digest.js"
import { useBrowser } from "../support/browser.js"
import { serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"
import { HOSTILE, inspect, openPage, writeRun } from "./support.js"

const { launcher } = useBrowser()
const open = (url, options) => openPage(launcher, url, options)

const saved = async (page, name) => {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name }).press("Enter"),
  ])
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) }
}

it("a Run's list is a table with its changes, which is searched, sorted and saved, and whose text stays text", async () => {
  const space = workspace()
  const run = (shop, ...items) =>
    writeRun(space, { input: { shop }, output: { items: items.map(([price, sku, name]) => ({ price, sku, name })) } })
  run("a", [9, "007", "Lamp"], [10, "A2", "Café table"], [30, "A3", "Rug"])
  run("b", [1, "B1", "Of another shop"])
  const { runId } = run("a", [9, "007", "Lamp"], [100, "A2", "Café table"], [20, "A4", `=1+1${HOSTILE}`])
  const { page, shows } = await open(`${(await inspect(space)).url}#/runs/${runId}`, {
    viewport: { width: 400, height: 800 },
  })
  await page.getByRole("link", { name: "Results" }).press("Enter")
  await shows("tbody tr", [/^\s*9\s+007\s+Lamp\s*$/, /changed\s+10 100\s+A2/, /added\s+20\s+A4\s+=1\+1<\/script>/])
  expect(await page.evaluate("[window.ran, document.documentElement.scrollWidth]")).toEqual([undefined, 400])

  for (const order of [
    [/007/, /A4/, /A2/],
    [/A2/, /A4/, /007/],
  ]) {
    await page.getByRole("button", { name: "price" }).press("Enter")
    await shows("tbody tr", order)
  }
  const csv = await saved(page, "Save as CSV")
  expect([csv.name, `${csv.bytes}`.split("\r\n")]).toEqual([
    "f.csv",
    ["\ufeffprice,sku,name", "100,A2,Café table", expect.stringMatching(/^20,A4,"'=1\+1/), "9,007,Lamp", ""],
  ])
  const workbook = unzipSync((await saved(page, "Save as xlsx")).bytes)
  expect(strFromU8(workbook["xl/sharedStrings.xml"])).toMatch(/<t>=1\+1&lt;.*<t>007</s)
  expect(strFromU8(workbook["xl/worksheets/sheet1.xml"])).not.toContain("<f>")

  await page.getByRole("searchbox").fill("TABLE cafe")
  await shows("[role=status], tbody tr", [/1 of 3 lines/, /A2/])
  await page.getByRole("searchbox").fill("")
  await shows("[role=status]", [/^3 lines/])
  await page.getByRole("link", { name: "changes 3" }).press("Enter")
  await shows("tbody tr", [/changed/, /removed\s+30\s+A3/, /added/])
  expect(`${(await saved(page, "Save as CSV")).bytes}`).toContain("removed,30,A3,Rug")
  await page.getByLabel("Lines are matched by").selectOption("price")
  await shows("tbody tr", [/added\s+100/, /removed\s+30/, /added\s+20/, /removed\s+10/])
})

it("a batch is one line of the list, and a table of its rows with their downloads, as --out has them", async () => {
  const stock = { a: 1, b: 2 }
  const site = await serve({
    "/": ({ query }) =>
      query.get("sku") in stock
        ? `<b>${stock[query.get("sku")]}</b><a href="/sheet?${query}">Sheet</a>`
        : { status: 404 },
    "/sheet": ({ query }) => ({
      headers: { "content-disposition": `attachment; filename=${query.get("sku")}.html` },
      body: `Sheet of ${query.get("sku")}`,
    }),
  })
  const ops = [
    { op: "navigate", url: `${site.origin}/?sku=\${{ input.sku }}` },
    { op: "extract", as: "stock", type: "number", target: { css: "b" } },
    { op: "download", as: "sheet", target: { role: "link", name: "Sheet" } },
  ]
  const space = workspace({ "ops.json": ops, "rows.csv": "sku\na\nb\nc\n" })
  await space.cli("record stock --ops ops.json --input sku=a")
  await space.cli("run stock --rows rows.csv --out first.csv")
  stock.b = 5
  const { batchId } = await space.json("run stock --rows rows.csv --out out.csv")
  const { url } = await inspect(space, batchId)
  expect((await inspect(space, "last")).url).toContain(`#/batches/${batchId}`)
  const { page, shows } = await open(url)
  await shows("tr", [
    /change\s+row\s+sku\s+status\s+stock\s+sheet\s+note/,
    /^\s*1\s+a\s+succeeded\s+1\s+a.html\s+10 B/,
    /changed\s+2\s+b\s+succeeded\s+2 5\s+b.html/,
    /3\s+c\s+failed\s+tool.browser.http_status/,
  ])
  expect(`${(await saved(page, "Save as CSV")).bytes}`).toBe(space.read("out.csv"))
  expect(await saved(page, "b.html")).toEqual({ name: "b.html", bytes: Buffer.from("Sheet of b") })

  const [, path] = /,([^,]*\/a\.html),/.exec(space.read("out.csv"))
  space.write(path, "Something else")
  await page.getByRole("button", { name: "a.html" }).click()
  await shows("[role=alert]", [/no longer at/])
  rmSync(space.path(path))
  await shows("td .tag:not(.changed)", [/no longer there/])

  await page.getByRole("link", { name: "failed 1" }).press("Enter")
  await shows("tbody tr", [/http_status/])
  stock.c = 3
  await space.cli(`resume ${batchId}`)
  await shows(".summary .badge, .empty", [/succeeded/, /Nothing matches/])
  await page.getByRole("link", { name: "Runs", exact: true }).click()
  await shows(".runs tbody tr", [/succeeded\s+stock batch of 3 rows\s+3 succeeded/, /failed.*2 succeeded, 1 failed/s])
  await page.getByRole("link", { name: "failed 1" }).click()
  await shows(".runs tbody tr", [/row 3.*http_status.*sku=c/s])
  await page.locator("tbody a").click()
  await page.getByRole("link", { name: "a batch" }).click()
  await shows("tbody .badge", [/succeeded/, /succeeded/, /failed/])
})

it("shows a table of 100,000 lines a page at a time", async () => {
  const space = workspace()
  const { runId } = writeRun(space, {
    output: Array.from({ length: 100_000 }, (_, id) => ({ id, name: `item-${id}` })),
  })
  const { page, shows } = await open(`${(await inspect(space)).url}#/runs/${runId}/results`)
  await page.getByRole("button", { name: "Last" }).press("Enter")
  await shows("tbody tr:last-child, .pager span", [/item-99999/, /99,901–100,000 of 100,000/])
  expect(await page.locator("*").count()).toBeLessThan(1000)
  await page.getByRole("searchbox").pressSequentially("item-54321")
  await shows("tbody tr", [/54321/])
})

it("gives out no file that a site's JSON merely names", async () => {
  const [space, outside] = [workspace({ ".env": "private" }), workspace({ "a.txt": "private" })]
  symlinkSync(outside.path("a.txt"), space.path("link.txt"))
  const { url } = await inspect(space)
  for (const [path, digest] of [
    [".env", sha256("a guess")],
    [outside.path("a.txt"), sha256("private")],
    ["link.txt", sha256("private")],
    [".", sha256("")],
    ["a\0b", sha256("")],
  ])
    expect((await fetch(`${url}api/files/${digest}?${new URLSearchParams({ path })}`)).status).toBe(404)
})

describe("a table", () => {
  const table = (output, before, more = {}) =>
    tableOf({ outcomes: [{ status: "succeeded", output, before: before && { output: before }, ...more }] }, {})
  const marks = (...outputs) => table(...outputs).lines.map(({ mark = "same" }) => mark)
  const [one, two] = [{ a: 1 }, { a: 2 }]

  it.each([
    ["a first Run", [one], undefined, ["same"]],
    ["no list before", { list: [one] }, { list: null }, ["same"]],
    ["a list that has become empty", { list: [] }, { list: [one] }, ["removed"]],
    ["another order", [one, two], [two, one], ["same", "same"]],
    ["lines with no key", [one, one, one], [one, one, two], ["same", "same", "added", "removed"]],
    ["a value beside the list", { at: 2, list: [one] }, { at: 1, list: [one] }, ["same"]],
    ["an output that is no list", two, one, ["changed"]],
    ["a null for a field that was absent", { a: 1, b: null }, one, ["same"]],
  ])("marks %s", (_, output, before, expected) => expect(marks(output, before)).toEqual(expected))

  it("does not say that nothing has changed where there was no list to compare with", () =>
    expect(table({ list: [one] }, { list: null }).comparison).toBeUndefined())

  it("gives each column a name of its own, and shows no secret input", () => {
    const input = { row: 1, name: "a", key: { $secret: "key" } }
    const { columns } = table({ status: 1, name: "b", "a.b": 1, a: { b: 2 }, constructor: 3 }, undefined, {
      row: 1,
      input,
    })
    expect(`${columns.map(({ name }) => name)}`).toBe(
      "row,input.row,name,status,output.status,output.name,a.b,output.a.b,constructor",
    )
  })

  it("keeps files and money whole where they are a list's own elements, beside the rest of the output", () => {
    const file = { name: "a.pdf", path: "a.pdf", size: 1, sha256: "0" }
    const { columns, lines } = table({ name: "Invoices", files: [file] })
    expect([columns.map(({ name }) => name), lines[0].cells]).toEqual([
      ["name", "files"],
      ["Invoices", file],
    ])
  })

  it("sorts money by its amount and texts by their numbers, with empty cells last either way", () => {
    const money = (amount) => ({ amount, currency: "USD", text: `$${amount}` })
    const made = table([null, "A10", money(10), "a9", money(9.5)].map((value, id) => ({ id, value })))
    const order = (isDescending) => select(made, { sort: "value", isDescending }).map(({ id }) => id)
    expect([order(false), order(true)]).toEqual([
      [4, 2, 3, 1, 0],
      [1, 3, 2, 4, 0],
    ])
  })
})
