import { describe, expect, it } from "vitest"
import { browser } from "../../../packages-std/browser/index.js"
import { showShape } from "../../../src/core/tool/Shape.js"
import { button, click, fill, open, POST, read, useBrowser } from "../../support/browser.js"
import { APPROVE, APPROVE_IN_ROW, claims, eachClaim, OPEN_CLAIM, READ_OWNER } from "../../support/claims.js"

const { across, on, task } = useBrowser()

const IDS = ["M1", "M2", "M3", "M4", "M5"]
const listLoads = ({ site }) => site.requests.filter(({ path }) => path === "/").length

describe("a list's do reads each row's own page", () => {
  const owners = IDS.map((id) => ({ id, state: "open", owner: `Owner of ${id}` }))

  it.each([
    ["links", 11],
    ["script", 4],
    ["more", 1],
  ])("where the list is paged by %s, and loads it %i times", async (pager, loads) => {
    const [before, after] = [claims({ pager, count: 3 }), claims({ pager })]
    const ran = await across(before.pages, after.pages, eachClaim([OPEN_CLAIM, READ_OWNER]))
    expect(ran.value ?? ran).toEqual(owners)
    expect(listLoads(ran)).toBe(loads)
  })

  it("by an address that it has read, and with no key", async () => {
    const fields = { link: { target: { css: "a" }, attribute: "href", type: "url" } }
    const list = eachClaim([{ op: "navigate", url: "${{ row.link }}" }, READ_OWNER], { fields, key: undefined })
    const { value } = await on(claims({ pager: "script" }).pages, list)
    expect(value.map(({ owner }) => owner)).toEqual(owners.map(({ owner }) => owner))
  })

  it("in an application that changes its view and forgets its search", async () => {
    const app = `<main></main><script>
      const main = document.querySelector("main")
      const draw = (ids) => (main.innerHTML = '<input aria-label=Search oninput="draw([7, 8])"><ul>' +
        ids.map((id, at) => '<li onclick="show(' + id + ')">Line ' + at + "</li>").join("") + "</ul>")
      const show = (id) => (history.pushState(0, "", "/line/" + id), (main.innerHTML = "<p>Part " + id + "</p>"))
      onpopstate = () => draw([1, 2, 3])
      onpopstate()</script>`
    const inner = [click("row"), read("p", { as: "part" })]
    const list = { op: "extract", as: "value", each: { css: "li" }, fields: { line: {} }, do: inner }
    const { value } = await across(app, app, fill({ label: "Search" }, "x"), list)
    expect(value).toEqual([
      { line: "Line 0", part: "Part 7" },
      { line: "Line 1", part: "Part 8" },
    ])
  })

  it("in a tab that the row opens, and is back at the list for the ops after it", async () => {
    const pages = {
      "/": `<h1>All</h1>${[1, 2].map((id) => `<p><b>Same</b> <a target=_blank href="/one?${id}">Open</a></p>`).join("")}`,
      "/one": ({ url }) => `<h1>One${url.search}</h1>`,
    }
    const inner = [OPEN_CLAIM, read("h1", { as: "title" })]
    const list = {
      op: "extract",
      as: "rows",
      each: { css: "p" },
      fields: { name: { target: { css: "b" } } },
      do: inner,
    }
    const { output } = await across(pages, pages, list, read("h1"))
    expect(output).toEqual({
      rows: [
        { name: "Same", title: "One?1" },
        { name: "Same", title: "One?2" },
      ],
      value: "All",
    })
  })

  it("where two rows differ only in a field that one of them lacks", async () => {
    const pages = {
      "/": `<p><b>Smith</b><i>VIP</i><a href="/one?1">Open</a></p><p><b>Smith</b><a href="/one?2">Open</a></p>`,
      "/one": ({ url }) => `<h1>${url.search}</h1>`,
    }
    const fields = { name: { target: { css: "b" } }, badge: { target: { css: "i" }, optional: true } }
    const list = { op: "extract", as: "value", each: { css: "p" }, fields, do: [OPEN_CLAIM, read("h1", { as: "id" })] }
    expect((await across(pages, pages, list)).value.map(({ id }) => id)).toEqual(["?1", "?2"])
  })

  it("behind a banner that is clicked away only once", async () => {
    const { pages } = claims({ count: 3 })
    const banner = `<button onclick="document.cookie = 'seen=1'; this.remove()">Accept</button>`
    const site = { ...pages, "/": (request) => (request.headers.cookie ? "" : banner) + pages["/"](request) }
    const ran = await across(site, site, click(button("Accept"), { timeout: 500 }), eachClaim([OPEN_CLAIM, READ_OWNER]))
    expect(ran.value).toEqual(owners.slice(0, 3))
  })

  it("and a list on that page", async () => {
    const items = (names) => names.map((name) => `<li><a href="/${name.length}?${name}">${name}</a></li>`).join("")
    const pages = {
      "/": items(["a", "b"]),
      "/1": ({ url }) => items([`${url.search[1]}x`, `${url.search[1]}y`]),
      "/2": ({ url }) => `<p>${url.search.slice(1).toUpperCase()}</p>`,
    }
    const list = (as, inner) => ({
      op: "extract",
      as,
      each: { css: "li" },
      fields: { name: {} },
      do: [OPEN_CLAIM, inner],
    })
    const { value } = await across(pages, pages, list("value", list("parts", read("p", { as: "text" }))))
    expect(value.flatMap(({ parts }) => parts.map(({ text }) => text))).toEqual(["AX", "AY", "BX", "BY"])
  })

  it("and a failure names the op and the row", async () => {
    const { pages } = claims()
    const lacking = {
      ...pages,
      "/claim": (request) => (request.query.get("id") === "M3" ? "<h1>Claim</h1>" : pages["/claim"](request)),
    }
    const ran = await across(
      pages,
      lacking,
      eachClaim([OPEN_CLAIM, { ...READ_OWNER, timeout: 200 }], { optional: true }),
    )
    expect(ran).toMatchObject({ code: "locator_missing", op: 2, nested: "2.2", round: "row M3" })
    expect(ran.at).toBe('op 2.2, row M3: extract owner from css ".owner"')
  })
})

describe("a list's do commits once for each row", () => {
  it.each([
    ["stays", "links"],
    ["leaves", "links"],
    ["goes last", "links"],
    ["turns the order round", "links"],
    ["gets a copy", "links"],
    ["stays", "script"],
    ["leaves", "more"],
  ])("where a row then %s, in pages by %s", async (move, pager) => {
    const [before, after] = [claims({ move, pager, count: 3 }), claims({ move, pager })]
    const ran = await across(before.pages, after.pages, eachClaim([APPROVE_IN_ROW]))
    expect(ran.value?.map(({ id }) => id) ?? ran).toEqual(IDS)
    expect([before.approved, after.approved]).toEqual([IDS.slice(0, 3), IDS])
  })

  it("on the row's own page, where its when holds", async () => {
    const [before, after] = [claims({ count: 2 }), claims()]
    after.all[2].state = "closed"
    const when = "${{ row.state == 'open' }}"
    const inner = [OPEN_CLAIM, READ_OWNER, { ...APPROVE, when }]
    const { recording } = await across(before.pages, after.pages, eachClaim(inner))
    expect(after.approved).toEqual(["M1", "M2", "M4", "M5"])
    expect(recording.ops[1].do[2].recorded.proof.confirmation.shows).toEqual(["… was approved"])
    expect(JSON.stringify(recording)).not.toMatch(/M\d/)
    expect(showShape(browser.tool(recording).contract.output)).toBe(
      "{ value: Array<{ id: string; state: string; owner: string | null }> }",
    )
  })

  it("and stops at a row that has left before its turn", async () => {
    const after = claims({ answer: () => void after.all.splice(1, 1) })
    const ran = await across(claims({ count: 2 }).pages, after.pages, eachClaim([APPROVE_IN_ROW]))
    expect([ran.code, after.approved]).toEqual(["row_gone", ["M1"]])
  })

  it("and does none where two rows have one key", async () => {
    const after = claims()
    after.all[4] = { id: "M1", state: "late" }
    const ran = await on(after.pages, eachClaim([APPROVE_IN_ROW]))
    expect([ran.code, after.approved]).toEqual(["locator_ambiguous", []])
  })

  it("and does not repeat, on its way back, an entry that turned out to write", async () => {
    const { pages } = claims({ count: 3 })
    const box = `${POST}<input type=checkbox aria-label=Seen onchange="post('seen')">`
    const site = { ...pages, "/": (request) => box + pages["/"](request) }
    const ran = await on(site, { op: "check", target: { label: "Seen" } }, eachClaim([APPROVE_IN_ROW]))
    expect(ran.posts).toEqual(["/log seen", "/approve id=M1", "/approve id=M2", "/approve id=M3"])
  })

  it("and recording stops after the first, where the list has no key", async () => {
    const desk = claims()
    await expect(across(desk.pages, undefined, eachClaim([APPROVE_IN_ROW], { key: undefined }))).rejects.toThrow(
      'the list "value" needs a key',
    )
    expect(desk.approved).toEqual(["M1"])
  })

  it("and never opens again a list that a commit has answered with", async () => {
    const { pages } = claims({ count: 2 })
    const site = {
      ...pages,
      "/": "<form method=post action=/report><button>Make</button></form>",
      "/report": pages["/"],
    }
    const ran = await on(
      site,
      click(button("Make")),
      eachClaim([{ ...OPEN_CLAIM, commit: false }, READ_OWNER], { do: [APPROVE_IN_ROW] }),
    )
    expect([ran.code, ran.site.requests.filter(({ path }) => path === "/report").length]).toEqual([
      "navigation_failed",
      1,
    ])
  })
})

describe("forEach", () => {
  const ORDER = `${POST}<div id=lines></div>
    <button onclick="lines.insertAdjacentHTML('beforeend', '<p><input aria-label=Item><input aria-label=Count><b>Line ' + (lines.children.length + 1) + '</b>')">Add a line</button>
    <button onclick="post([...lines.querySelectorAll('input')].map(({ value }) => value).join()).then(() => this.after('Saved'))">Save</button>`
  const ops = {
    inputs: { lines: { type: "list" } },
    ops: [
      open,
      {
        op: "forEach",
        as: "value",
        items: "${{ input.lines }}",
        do: [
          click(button("Add a line")),
          fill({ label: "Item", nth: -1 }, "${{ item.name }}"),
          fill({ label: "Count", nth: -1 }, "${{ item.count * 2 }}"),
          read({ css: "b", nth: -1 }, { as: "line" }),
        ],
      },
      click(button("Save")),
    ],
  }
  const lines = (...names) => ({ lines: names.map((name, count) => ({ name, count })) })

  it("enters as many lines as there are, and gives what each round read", async () => {
    const ran = await task({ before: ORDER, after: ORDER, ops, typed: [lines("a"), lines("x", "${{ y }}", "z")] })
    expect([ran.posts, ran.commits]).toEqual([["/log x,0,${{ y }},2,z,4"], 1])
    expect(ran.value).toEqual([{ line: "Line 1" }, { line: "Line 2" }, { line: "Line 3" }])
  })

  it("names the item that lacks a field, and sends nothing", async () => {
    const ran = await task({
      before: ORDER,
      after: ORDER,
      ops,
      typed: [lines("a"), { lines: [{ name: "a", count: 1 }, { count: 1 }] }],
    })
    expect(ran).toMatchObject({ code: "value_missing", nested: "2.2", round: "item 2", posts: [] })
  })

  it("has a failIf hold only for its round", async () => {
    const page = `<p>Start</p><button onclick="this.before(Object.assign(document.createElement('p'), { innerText: 'b' }))">Go</button>`
    const loop = (items) => ({
      op: "forEach",
      items,
      do: [{ op: "failIf", target: { text: "${{ item }}" } }, click(button("Go"), { when: "${{ item != 'b' }}" })],
    })
    expect((await on(page, loop(["b", "a"]), read({ text: "Start" }))).value).toBe("Start")
    expect(await on(page, loop(["a", "b"]))).toMatchObject({ code: "page_error", round: "item 2" })
  })

  it("refuses too many rounds before the first", async () => {
    const ran = await task({ before: ORDER, after: ORDER, ops, typed: [lines("a"), lines(...Array(20_001).fill("a"))] })
    expect([ran.code, ran.posts]).toEqual(["list_too_long", []])
  })
})
