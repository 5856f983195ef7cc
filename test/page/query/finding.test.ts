import { describe, expect, it } from "vitest"
import { button, click, fill, NOW, open, POST, read, useBrowser } from "../../support/browser.js"

const { across, on, task } = useBrowser()

/** It rests on position, so it is never a locator. */
const IT = { css: "body:nth-child(2) [data-is=it]" }
const marked = (target) => read(target, { attribute: "data-is", ...NOW })
const link = (name, href, is = "it") => `<a href="${href}" data-is="${is}">${name}</a> `
const press = (name, is = "it", more = "") => `<button data-is="${is}" onclick="post('${is}')" ${more}>${name}</button>`

/** What a Run reads from the element that it takes for the recorded one, or why it stops. */
const found = async (before, after, target = IT) => {
  const { value, code } = await across(before, after, marked(target))
  return value ?? code
}

const clicked = async (before, after, target, more = {}) => {
  const { posts, code } = await across(POST + before, POST + after, click(target, { ...NOW, ...more }))
  return code ?? posts.join().replace("/log ", "")
}

describe("the words of a target are kept:", () => {
  const all = { role: "button", hasText: "Select all" }

  it("hasText, without the rest of the text", async () => {
    const result = await across(POST + press("Select all 68 customers"), POST + press("Select all of them"), click(all))
    expect(result).toMatchObject({ posts: ["/log it"], warnings: [] })
    expect(JSON.stringify(result.recording.ops[1].recorded.target)).not.toContain("68")
  })

  it("hasText, where its selector does not last", async () => {
    const page = (count, name) =>
      press("Clear", "no", `class="${name}"`) + press(`Select all ${count}`, "it", `class="${name}"`)
    const target = { css: ".css-1x9fh3", hasText: "Select all" }
    expect(await clicked(page(68, "css-1x9fh3"), page(70, "css-k27zq4"), target)).toBe("it")
  })

  it("hasText, against any other locator", async () => {
    const page = (name) => press(name, "it", `data-testid="bulk"`)
    expect(await clicked(page("Select all 68"), page("Delete all 68"), all)).toBe("locator_missing")
  })

  it("both names of an anyOf", async () => {
    const target = { anyOf: [button("Save"), button("Update")] }
    const after = POST + press("Cancel", "no", `id="save"`) + press("Update")
    expect(await across(POST + press("Save", "it", `id="save"`), after, click(target))).toMatchObject({
      posts: ["/log it"],
      warnings: [],
    })
  })

  it("but a name with its selectors still gives locators", async () => {
    const target = { anyOf: [{ css: "button:first-of-type" }, button("Save")] }
    expect(await clicked(press("Save"), press("Cancel", "no") + press("Save"), target)).toBe("it")
  })
})

describe("what release 1 recorded is still found:", () => {
  const STYLED = `<svg width="9" height="9"><style>.a{fill:red}</style></svg>Save`
  const stored = (clue, locator = clue) => ({
    evidence: { tag: "button", role: "button", byRole: true, clues: [{ ...clue, unique: "page" }] },
    finder: { locators: [{ role: "button", ...locator }] },
  })

  it.each([
    ["Save<span> draft</span>", "Savedraft"],
    ["Save<br>draft", "Savedraft"],
    [STYLED, ".a{fill:red}Save"],
    [`<style>i::before{content:"s" / ""}</style><i></i>Save`, `s" / "Save`],
  ])("%s by %j", async (content, value) => {
    const page = POST + press(content, "it", `id="go"`) + press("Cancel", "no")
    const clue = { by: "name", value }
    for (const target of [stored(clue), stored(clue, { by: "id", value: "go", whileNamed: value }), undefined]) {
      const op = click(button(value), { commit: true, ...NOW })
      const edit = (recording) => ({
        ...recording,
        format: 1,
        ops: [recording.ops[0], { ...op, recorded: { target } }],
      })
      expect(await task({ after: page, ops: [open, op], edit })).toMatchObject({ posts: ["/log it"], warnings: [] })
    }
  })
})

describe("no rival is", () => {
  const BACKDROP = `<div style="position:fixed;inset:0;background:#0008"></div>`
  const box = (content, more = "") => `<div role="dialog" ${more} style="position:fixed;top:90px">${content}</div>`
  const modal = (content) =>
    `<dialog>${content}</dialog><script>document.currentScript.previousSibling.showModal()</script>`
  const twin = press("Delete", "behind")
  const own = press("Delete")
  const DIALOGS = [
    ["behind a modal dialog", twin + modal(own)],
    ["under a backdrop", twin + BACKDROP + box(own)],
    ["under a backdrop, and out of view", `<p style="height:3000px"></p>${twin}${BACKDROP}${box(own)}`],
    ["on a page that a dialog has made inert", `<main inert>${twin}</main>${box(own)}`],
  ]

  it.each([
    ...DIALOGS,
    ["inert", `<aside inert>${twin}</aside>${own}`],
    ["in a lower dialog", modal(twin) + modal(own)],
  ])("what is %s", async (_, page) => {
    expect((await on(POST + page, click(button("Delete"), NOW))).posts).toEqual(["/log it"])
    expect(await clicked(page, page, button("Delete"))).toBe("it")
  })

  it.each(DIALOGS)("nor is what was %s taken once the dialog is gone", async (_, page) =>
    expect(await clicked(page, twin, button("Delete"))).toBe("locator_missing"),
  )

  it("but a dialog that blocks nothing leaves both", async () =>
    expect((await on(twin + box(own, `aria-modal="true"`), marked(button("Delete")))).code).toBe("locator_ambiguous"))

  it("and a dialog that recording never saw does not get the page's click", async () =>
    expect(await clicked(own, own + modal(press("Delete", "other")), button("Delete"))).toBe("locator_ambiguous"))

  it("and what is behind a dialog can still be read", async () =>
    expect(await found(own, own + modal("Hello"), button("Delete"))).toBe("it"))
})

describe("a caption", () => {
  it.each([
    "position:absolute;width:1px;height:1px;overflow:hidden",
    "position:absolute;clip:rect(0 0 0 0)",
    "position:absolute;left:-9999px",
    "opacity:0",
  ])("does not count with %s", async (style) => {
    const row = (caption, unseen, is) =>
      `<div><b>${caption}</b><div><span style="display:block;${style}">${unseen}</span><input data-is="${is}"></div></div>`
    const before = row("City", "No choice yet", "it") + row("Land", "Ready", "no")
    const result = await across(before, row("Land", "No choice yet", "no") + row("City", "Ready", "it"), marked(IT))
    expect(result).toMatchObject({ value: "it", warnings: [] })
    expect(JSON.stringify(result.recording)).not.toContain("No choice")
  })
})

describe("a name whose figure has changed", () => {
  const others = (query) => ["help", "news", "shop"].map((name) => link(name, `/${name}?${query}`, "no")).join("")
  const tallies = (count, href) =>
    `<p>${link(`Tools <b>${count}</b>`, href)}${link("Toys <b>9</b>", "/toys", "no")}${link("Hats <b>2</b>", "/hats", "no")}`
  const badge = (count) => `Cart <span class="cart-count">${count}</span>`

  it.each([
    ["a count in brackets", link("Inbox (3)", "/mail"), link("Inbox (12)", "/post")],
    ["a count that has gone", press("Inbox (3)"), press("Inbox")],
    ["a count of things", press("1 new message"), press("14 new messages")],
    ["a badge", link(badge(0), "/cart?via=a"), link(badge(2), "/cart?via=b")],
    ["thousands", link("Nursing 12,400+", "/jobs/nursing?o=a"), link("Nursing 9,100+", "/jobs/nursing?o=b")],
    ["a counting word", link("7个活动", "/a"), link("15个活动", "/b")],
    ["a column of tallies", tallies(4, "/a"), tallies(17, "/b")],
    ["any figure, with one more parameter", link("Gold 1203.5 +0.2%", "/gold"), link("Gold 1190 -1%", "/gold?o=top")],
    [
      "any figure, with a parameter that all links carry",
      link("Save 20%", "/deals?o=a8f3k2x9") + others("o=a8f3k2x9"),
      link("Save 35%", "/deals?o=z1q7m4b6") + others("o=z1q7m4b6"),
    ],
  ])("is found by %s", async (_, before, after) =>
    expect(await across(before, after, marked(IT))).toMatchObject({ value: "it", warnings: [] }),
  )

  it("is found in its own row, though another now has its figure", async () => {
    const posts = (ash, oak) => `<li>Ash ${press(`${ash} comments`)}<li>Oak ${press(`${oak} comments`, "no")}`
    expect(await found(posts(12, 7), posts(15, 12))).toBe("it")
  })

  it.each([
    ["it says which", press("Invoice 1001"), press("Invoice 1002")],
    ["it is bold", link("Order <b>7</b>", "/seven"), link("Order <b>8</b>", "/eight")],
    ["a code differs under a count", link("3 items", "/box?code=ab"), link("5 items", "/box?code=cd")],
    ["it is a model", link("Phone 7 cases", "/seven"), link("Phone 11 cases", "/eleven")],
    ["it is a year", link("Dune (1984)", "/old"), link("Dune (2021)", "/new")],
    ["it is a price", link("Under $1,000", "/cheap"), link("Under $2,000", "/dear")],
    ["it is a term", press("12 months"), press("24 months")],
    ["it told two apart", press("Copy (1)") + press("Copy (2)", "no"), press("Copy (2)", "no")],
    ["two now fit", press("Copy (1)"), press("Copy (2)") + press("Copy (3)")],
    ["the id differs", link("Order 1", "/order?id=1"), link("Order 2", "/order?id=2")],
    ["the id differs under a count", link("3 items", "/order?id=1"), link("5 items", "/order?id=2")],
    [
      "an id that all links carry differs",
      link("Due $30", "/bill?customerId=a1") + others("customerId=a1"),
      link("Due $45", "/bill?customerId=b2") + others("customerId=b2"),
    ],
    ["a parameter of its own differs", link("Room 12", "/room?of=ann"), link("Room 14", "/room?of=bob")],
    ["the address is a sibling's", link("3 comments", "/post/ash"), link("5 comments", "/post/oak")],
  ])("is not found where %s", async (_, before, after) =>
    expect(await found(before, after)).toMatch(/^locator_(missing|ambiguous)$/),
  )

  it.each([
    ["Delete 3", "Delete 30", "", "locator_missing"],
    ["Delete (3)", "Delete (30)", "", "locator_missing"],
    ["Delete 3", "Delete 30", `id="delete"`, "locator_missing"],
    ["Order 3", "Order <b class=badge>4</b>", `id="order"`, "it"],
    ["Pay $3", "Pay $30", `id="pay"`, "it"],
    ["Send 1 entry", "Send 30 entries", `id="send"`, "it"],
  ])("in a commit: %j, now %j, with %j gives %s", async (before, after, id, wanted) =>
    expect(await clicked(press(before, "it", id), press(after, "it", id), button(before))).toBe(wanted),
  )

  it("is ticked where it is a filter's count", async () => {
    const page = (count) => `<label><input type="checkbox">Acme <span class="count">${count}</span></label>`
    expect((await across(page(12), page(9), { op: "check", target: { css: "input" }, ...NOW })).code).toBeUndefined()
  })
})

describe("a code in an address", () => {
  const picture = (href, is = "it") => link(`<img width="9" height="9">`, href, is)

  it.each(["/dp/B07XJ8C8F5", "/title/tt0111161/", "/browse?node=2238192011", "/news/20190412.html"])(
    "finds a link to %s, and its twins are one",
    async (href) => {
      const after = `<h1>New</h1>${link("Other", "/dp/B01N5IB20Q", "no")}<p>${picture(href)}${link("Renamed", href)}`
      expect(await found(link("Lamp", href), after)).toBe("it")
    },
  )

  it("tells a link from others that now have its name", async () =>
    expect(await found(link("More", "/c/48213"), link("More", "/c/48214", "no") + link("More", "/c/48213"))).toBe("it"))

  it("makes one of the twins in a table's row, but not of a link that each row has", async () => {
    const row = (...cells) => `<tr>${cells.map((cell) => `<td>${cell}`).join("")}`
    const twins = `<table>${row(picture("/p/48213"), link("Renamed", "/p/48213"))}</table>`
    expect(await found(link("Lamp", "/p/48213"), twins)).toBe("it")
    const each = `<table>${["Ash", "Oak"].map((name) => row(name, link("Drop", "/p/48213", name))).join("")}</table>`
    expect(await found(link("Drop", "/p/48213"), each)).toBe("locator_ambiguous")
  })

  it("does not outvote a name", async () => {
    const after = link("Latest", "/r/20240229.pdf") + link("January", "/r/20240131.pdf", "no")
    expect(await found(link("Latest", "/r/20240131.pdf"), after)).toBe("it")
  })

  it("is no other code", async () =>
    expect(await found(link("Lamp", "/p?id=48213"), link("Desk", "/p?id=48214"))).toBe("locator_missing"))

  it.each([
    "/next?sid=48213977",
    "/next?x=48213977",
    "/next;jsessionid=48213977",
    "/share/48213977-1c2d-4e5f-8a9b-0c1d2e3f4a5b",
    "/reset/48213977f3a9c1d2e4b5a6",
  ])("is not kept from %s", async (href) => {
    const { recording } = await task({ before: link("Inbox (3)", href), ops: [open, marked(IT)] })
    expect(JSON.stringify(recording)).not.toContain("48213977")
  })

  it("is not kept once an input has led to the page", async () => {
    const ops = [open, fill({ css: "input" }, "${{ input.q }}"), marked(IT)]
    const { recording } = await task({ before: `<input>${link("Details", "/p/48213977")}`, ops, inputs: { q: "lamp" } })
    expect(JSON.stringify(recording)).not.toContain("48213977")
  })
})
