import { describe, expect, test } from "vitest"
import { button, click, NOW, read } from "../../support/browser.js"
import { APPROVE_IN_ROW, claims, eachClaim, OPEN_CLAIM, READ_OWNER } from "../../support/claims.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const quick = (op) => ({ ...op, timeout: 1500 })

/** Records on some pages. `redesign` then rewrites the HTML that they give. */
const recorded = async (pages, ops, { inputs, flags = [] } = {}) => {
  const site = await serve(pages)
  const all = [{ op: "navigate", url: `${site.origin}/${inputs ? "?q=${{ input.code }}" : ""}` }, ...ops]
  const space = workspace({ "ops.json": inputs ? { inputs, ops: all } : all })
  expect((await space.json(["record", "task", "--ops", "ops.json", ...flags])).diagnostic).toBeUndefined()
  const redesign = (change) => {
    const changed = (page) => (request) => {
      const reply = typeof page === "function" ? page(request) : page
      return typeof reply === "string" ? change(reply) : reply
    }
    site.pages = Object.fromEntries(Object.entries(pages).map(([path, page]) => [path, changed(page)]))
    site.posts = []
  }
  return { site, space, redesign, saved: () => JSON.parse(space.read("recordings/task.json")) }
}

const changesIn = ({ changes, diagnostic }) =>
  diagnostic ?? changes.map(({ op, nested, part, after }) => [nested ?? op, part, after])

describe("in a list's do", () => {
  test("the list's parts and the ops of a row are mended, and keep nothing of one row", async () => {
    const open = click({ css: "a.details", within: "row" })
    const { pages } = claims({ count: 3 })
    const classed = {
      "/claim": (request) => pages["/claim"](request).replace("<dt>Owner</dt>", ""),
      "/": (request) => pages["/"](request).replaceAll('<a href="/claim', '<a class=details href="/claim'),
    }
    const { space, redesign, saved } = await recorded(classed, [quick(eachClaim([open, READ_OWNER].map(quick)))])
    redesign((html) =>
      html
        .replaceAll("class=details", "class=details-link")
        .replaceAll("class=state", "class=claim-state")
        .replace(/class=owner>Owner of (\w+)/, "id=owner-$1 class=claim-owner>Owner of $1"),
    )
    const repaired = await space.json("repair task --yes")
    expect(changesIn(repaired)).toEqual([
      [2, "fields.state", { css: ".claim-state" }],
      ["2.1", "target", { css: ".details-link", within: { row: true } }],
      ["2.2", "target", { css: ".claim-owner" }],
    ])
    expect(repaired.breaks[1]).toMatchObject({ op: 2, nested: "2.1", round: "row M1" })
    expect(JSON.stringify(saved())).not.toMatch(/M\d|cells/)
    expect(saved().ops[1].do[1].recorded.target.finder).toBeUndefined()
    expect((await space.json("run task")).output.value.map(({ owner }) => owner)).toEqual(
      ["M1", "M2", "M3"].map((id) => `Owner of ${id}`),
    )
  })

  test("a commit is mended and not done, but never to words that only its own row has", async () => {
    const book = claims({ count: 2 })
    const { space, site, redesign } = await recorded(book.pages, [eachClaim([quick(APPROVE_IN_ROW)])])
    const names = ["Acme", "Birch"]
    redesign((html) => html.replace(/value=M(\d)>Approve/g, (_, at) => `value=M${at}>Approve ${names[at - 1]}`))
    expect(JSON.stringify((await space.json("repair task --yes")).changes ?? [])).not.toContain("Acme")
    redesign((html) => html.replaceAll(">Approve<", ">Approve now<"))
    const { stdout, stderr } = await space.cli("repair task@1.0.0 --yes")
    expect(stderr).toContain('! op 2.1, row M1: click button "Approve" in the row')
    expect(stdout).toContain('op 2.1  button "Approve" in the row → button "Approve now" in the row')
    expect(site.posts).toEqual([])
  })

  test("what breaks in a later row alone is not mended at the cost of the others", async () => {
    const { space, redesign } = await recorded(claims({ count: 3 }).pages, [eachClaim([OPEN_CLAIM, quick(READ_OWNER)])])
    redesign((html) =>
      html
        .replace("class=owner>Owner of M3", "class=claim-owner>Owner of M3")
        .replace(/Owner(?=<\/dt><dd class=claim)/, "Held by"),
    )
    expect((await space.json("run task")).diagnostic).toMatchObject({ nested: "2.2", round: "row M3" })
    expect((await space.json("repair task --yes")).diagnostic).toMatchObject({
      nested: "2.2",
      round: "row M3",
      hint: expect.stringContaining("Op 2.2 finds its element for row M1"),
    })
  })
})

describe("in a branch", () => {
  const pages = {
    "/": ({ query }) =>
      `<h1>Customers</h1>${query.get("q") === "C1" ? "<a href=/c>C1</a>" : "<p>No customers found.</p><a href=/new>Add</a>"}`,
    "/c": "<h1>Edit</h1><button>Tag red</button><button>Tag blue</button><p class=city>Oslo</p>",
    "/new": "<h1>New</h1>",
  }
  const inputs = { code: { type: "string" }, tags: { type: "list", separator: ";", default: [] } }
  const tag = { op: "hover", target: button("Tag ${{ item }}"), ...NOW }
  const branch = quick({
    op: "branch",
    as: "way",
    cases: [
      {
        name: "update",
        shows: { role: "link", name: "${{ input.code }}" },
        do: [
          click({ role: "link", name: "${{ input.code }}" }),
          { op: "forEach", items: "${{ input.tags }}", do: [tag] },
        ],
      },
      {
        name: "create",
        shows: { text: "No customers found." },
        do: [click({ role: "link", name: "Add" }), read("h1")],
      },
    ],
  })
  const setting = { inputs, flags: ["--input", "code=C1", "--input", "tags=red;blue"] }

  test("an op keeps its ${{ }}, typed inputs come from the failed Run, and the other case is told of", async () => {
    const { space, redesign } = await recorded(pages, [branch], setting)
    redesign((html) => html.replace(/Tag (\w+)/g, "Tag as $1"))
    expect((await space.json("run task --input code=C1 --input tags=blue;red")).diagnostic.nested).toBe("2.2.1")
    const repaired = await space.json("repair task --yes")
    expect(changesIn(repaired)).toEqual([["2.2.1", "target", button("Tag as ${{ item }}")]])
    expect(repaired.warnings).toMatchObject([{ message: "these inputs do not come to ops 2.3, 2.4." }])
  })

  test("a case's shows is mended unasked only where it says the same", async () => {
    const { space, redesign } = await recorded(pages, [branch], setting)
    redesign((html) => html.replace("No customers found.", "Customers found"))
    const refused = await space.json("repair task --yes --input code=C2")
    expect(refused.diagnostic).toMatchObject({
      code: "tool.browser.case_missing",
      hint: expect.stringContaining("Only a person"),
    })
    expect(refused.breaks).toMatchObject([{ part: "cases.create.shows", clear: false }])
    redesign((html) => html.replace("No customers found.", "No Customers Found"))
    expect(changesIn(await space.json("repair task --yes --input code=C2"))).toEqual([
      [2, "cases.create.shows", { text: "No Customers Found" }],
    ])
  })
})
