import { describe, expect, it } from "vitest"
import { button, click, open, POST, read, useBrowser } from "../../support/browser.js"
import { grid } from "../../support/grids.js"

const { task, on } = useBrowser()

const cell = (column, code = "${{ input.code }}") => ({ column, within: { role: "row", has: { text: code } } })

/** Records a click on a cell with one code, and runs it with another. */
const clicked = async (page, code, more = {}) => {
  const ops = [open, click(cell("Note"), more)]
  const result = await task({ before: page, after: page, ops, inputs: { code } })
  return result.code ? `${result.code}: ${result.message}` : `${result.posts}`
}

describe("a target that is not drawn yet is looked for", () => {
  it.each([
    ["further down", {}],
    ["in a list that the window scrolls", { rows: 120, inWindow: true }],
    ["in a list that draws late", { delay: 60 }],
    ["in a far column, where the row no longer shows its code", { columns: 9 }],
    ["in a far column of rows that have no numbers", { columns: 9, isNumbered: false }],
    ["in a row whose pinned column is an element of its own", { columns: 9, isPinned: true }],
    ["on later pages", { perPage: 20 }],
  ])("%s", async (_, kind) => expect(await clicked(grid(kind), ["R1", "R57"])).toBe("/log R57 Note"))

  it("while recording too, and on earlier pages", async () => {
    const page = grid({ perPage: 20 })
    const ops = [open, click(cell("Note")), click(cell("Code", "${{ input.other }}"))]
    const { posts } = await task({
      before: page,
      after: page,
      ops,
      inputs: { code: ["R38", "R59"], other: ["R39", "R2"] },
    })
    expect(posts).toEqual(["/log R59 Note", "/log R2 Code"])
  })

  it("for a value, and by recorded locators", async () => {
    const ops = [open, read(cell("Note", "R5"))]
    const after = grid({ columns: 9 }).replace("    draw()\n", "draw(); box.scrollTop = 900\n")
    expect((await task({ before: grid({ columns: 9 }), after, ops })).value).toBe("n5")
  })

  it("and is waited for on the first page again, where a new row shows late", async () => {
    const before = grid({ rows: 20, perPage: 10 })
    // Its first row becomes another once the last page has been seen.
    const after = before
      .replace(`"R" + number :`, `"R" + (number || (window.hasTurned ? 99 : 0)) :`)
      .replace("page += target", "window.hasTurned = true; page += target")
    const ops = [open, click(cell("Note"))]
    expect((await task({ before, after, ops, inputs: { code: ["R1", "R99"] } })).posts).toEqual(["/log R0 Note"])
  })

  it("and is missing once all pages have been seen", async () =>
    expect(await clicked(grid({ perPage: 20 }), ["R1", "R99"], { timeout: 1000 })).toMatch(
      /^locator_missing: nothing on the 3 pages/,
    ))

  it("on pages that are documents, with only their numbers as links", async () => {
    const numbers = (page) => [1, 2, 3].map((at) => (at === page ? `<b>${at}</b>` : `<a href="/?p=${at}">${at}</a>`))
    const rows = (page) =>
      [..."ab"].map((row) => `<li>${row}${page} <button onclick="post('${row}${page}')">Pay</button>`)
    const draw = (page) => `${POST}<ul>${rows(page).join("")}</ul><p class=paginator>${numbers(page).join(" ")}</p>`
    const site = { "/": ({ query }) => draw(Number(query.get("p") ?? 1)) }
    const pay = click({ ...button("Pay"), within: { role: "listitem", has: { text: "${{ input.code }}" } } })
    const { posts } = await task({ before: site, after: site, ops: [open, pay], inputs: { code: ["a1", "b3"] } })
    expect(posts).toEqual(["/log b3"])
  })

  it("but never by a Next that is not about pages", async () => {
    const page = `${grid({ rows: 3 })}<p><button>Back</button><button onclick="post('next')">Next</button></p>`
    expect(await clicked(page, ["R1", "R7"], { timeout: 300 })).toMatch(/^locator_missing: nothing on http/)
  })
})

describe("a list that draws only what is in view is read whole", () => {
  const fields = { code: { target: { column: "Code" } }, note: { target: { column: "Note" } } }
  const list = (more) => ({ op: "extract", as: "value", each: { css: "#track [role=row]" }, fields, ...more })
  const rows = (length) => Array.from({ length }, (_, at) => ({ code: `R${at}`, note: `n${at}` }))
  const next = button("Next")

  it.each([
    ["with no next", {}, {}],
    ["across pages that keep their scroll position", { perPage: 25 }, { next }],
    ["where rows have no numbers", { perPage: 25, isNumbered: false }, { next }],
    ["where the window scrolls", { inWindow: true, isNumbered: false }, {}],
    ["where it draws late", { delay: 60 }, { next: "scroll" }],
    ["with its far columns", { columns: 7 }, {}],
    ["with its pinned columns", { columns: 7, isPinned: true }, {}],
  ])("%s", async (_, kind, more) => {
    const { value, message } = await on(grid(kind), list(more))
    expect(value ?? message).toEqual(rows(60))
  })

  it("from its start, wherever an earlier op has left it", async () =>
    expect((await on(grid({}), click(cell("Note", "R50")), list())).value).toEqual(rows(60)))

  it("where each takes only a few of its rows", async () => {
    const each = { css: "#track [role=row]", hasText: "R5" }
    const { value } = await on(grid({}), list({ each, next: "scroll" }))
    expect(value).toEqual(rows(60).filter(({ code }) => code.startsWith("R5")))
  })

  it("and its ops are done in each of its rows", async () => {
    const more = { key: "code", next, do: [click({ column: "Note", within: "row" })] }
    const { posts, message } = await on(grid({ rows: 18, perPage: 15 }), list(more))
    expect(message ?? posts).toEqual(rows(18).map(({ code }) => `/log ${code} Note`))
  })

  it("with rows that are all alike", async () => {
    const page = grid({ isNumbered: false }).replace(
      `"R" + number : name === "Note" ? "n" + number`,
      `"R" : name ? "n"`,
    )
    expect((await on(page, list())).value).toHaveLength(60)
  })

  it("or as far as its limit", async () =>
    expect((await on(grid({ rows: 90_000 }), list({ limit: 30, key: "code" }))).value).toEqual(rows(30)))

  it.each([undefined, "scroll"])("or else not at all, with next: %s", async (next) =>
    expect((await on(grid({ drawsUpTo: 40, isNumbered: false }), list({ next, timeout: 500 }))).code).toBe(
      "list_incomplete",
    ),
  )
})
