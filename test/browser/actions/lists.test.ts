import { expect, it } from "vitest"
import { button, NOW, useBrowser } from "../../support/browser.js"

const { on, across } = useBrowser()

const list = (more = {}) => ({
  op: "extract",
  as: "value",
  each: { css: "li" },
  fields: { name: { target: { css: "b" } } },
  ...more,
})
const names = async (pages, more) => {
  const { value, code } = await on(pages, list(more))
  return code ?? value.map(({ name }) => name).join("")
}
const items = (letters) => [...letters].map((letter) => `<li><b>${letter}</b>`).join("")
const DRAW = `const items = (letters) => [...letters].map((letter) => "<li><b>" + letter + "</b>").join("")`
const paged = (pages, last = "") => ({
  "/": ({ query }) => {
    const page = Number(query.get("p"))
    return `<ul>${items(pages[page])}</ul>${page + 1 < pages.length ? `<a href="/?p=${page + 1}">Next</a>` : last}`
  },
})
const NEXT = { next: { text: "Next" } }

it.each([
  ["is missing", ""],
  ["is disabled", `<button disabled>Next</button>`],
  ["is disabled by its class", `<div class="page-item disabled"><a href="/?p=0">Next</a></div>`],
])("a list ends where next %s", async (_, last) =>
  expect(await names(paged(["ab", "bc", "d"], last), NEXT)).toBe("abbcd"),
)

it("a list ends at its limit, and turns no further", async () => {
  const { value, site } = await on(paged(["ab", "cd", "ef"]), list({ ...NEXT, limit: 3 }))
  expect(value).toHaveLength(3)
  expect(site.requests.map(({ query }) => query.get("p"))).not.toContain("2")
})

it("a key tells repeats", async () => expect(await names(paged(["ab", "bc"]), { ...NEXT, key: "name" })).toBe("abc"))

it.each([
  ["adds rows", `u.insertAdjacentHTML("beforeend", items(more))`],
  ["draws them all anew", `u.innerHTML = items(all += more)`],
  ["adds them after a long pause", `setTimeout(() => u.insertAdjacentHTML("beforeend", items(more)), 1200)`],
])("each row is read once where load-more %s", async (_, code) => {
  const html = `<ul id="u">${items("ab")}</ul><button id="go">More</button><script>${DRAW}
    let all = "ab"; const batches = ["ba", "c"]; go.onclick = () => { const more = batches.shift(); ${code}; go.hidden = !batches.length }</script>`
  expect(await names(html, { next: button("More") })).toBe("abbac")
})

it("an endless scroll is read to its end", async () => {
  const html = `<style>li { height: 500px }</style><ul id="u">${items("ab")}</ul><script>${DRAW}
    const batches = ["cd", "e"]; onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && u.insertAdjacentHTML("beforeend", items(batches.shift() ?? ""))</script>`
  expect(await names(html, { next: "scroll" })).toBe("abcde")
})

it("a list that draws only what shows loses no row", async () => {
  const all = "abcdefghijklmnopqrstuvwxyz"
  const html = `<style>li { height: 50px } ul { margin: 0; position: absolute }</style>
    <div id="box" style="height:200px;overflow:auto;position:relative"><div style="height:1300px"><ul id="u"></ul></div></div><script>${DRAW}
    box.onscroll = () => { const first = Math.floor(box.scrollTop / 50); u.style.top = first * 50 + "px"; u.innerHTML = items("${all}".slice(first, first + 5)) }; box.onscroll()</script>`
  expect(await names(html, { next: "scroll" })).toBe(all)
})

it.each([
  ["no rows, and nothing says so", "<p>Redesigned</p>", { empty: { text: "No results" } }, "locator_missing"],
  ["no rows, and the page says so", "<p>No results</p>", { empty: { text: "No results" } }, ""],
  ["a row without its field", "<li><b>a</b><li>b", {}, "locator_missing"],
  ["a row with its field twice", "<li><b>a</b><b>b</b>", {}, "locator_ambiguous"],
])("%s", async (_, html, more, wanted) => expect(await names(html, { ...more, ...NOW })).toBe(wanted))

it("fields are typed, optional, or the row itself", async () => {
  const fields = {
    id: { attribute: "data-id", type: "number" },
    cost: { target: { css: "i" }, type: "money", optional: true },
  }
  expect((await on(`<li data-id="1"><i>2,50 €</i><li data-id="2">-`, list({ fields }))).value).toEqual([
    { id: 1, cost: { amount: 2.5, currency: "EUR", text: "2,50 €" } },
    { id: 2, cost: null },
  ])
})

it("a value that does not parse is named with its row", async () => {
  const result = await on(items("1x"), list({ fields: { count: { target: { css: "b" }, type: "number" } } }))
  expect(result).toMatchObject({ code: "extract_invalid", message: expect.stringContaining('"count" in row 2') })
})

it("5,000 rows are read whole", async () => {
  const { value } = await on(items(Array.from({ length: 5000 }, (_, index) => index)), list())
  expect([value.length, value.at(-1)]).toEqual([5000, { name: "4999" }])
})

it("rows that are added above the old ones are read once", async () => {
  const html = `<ul id="u">${items("ab")}</ul><button onclick="u.insertAdjacentHTML('afterbegin', '<li><b>c</b>'); this.remove()">Older</button>`
  expect(await names(html, { next: button("Older") })).toBe("abc")
})

it("a Next above and below the list is one", async () => {
  const next = `<a href="/2">Next</a>`
  expect(await names({ "/": `${next}<ul>${items("a")}</ul>${next}`, "/2": items("b") }, NEXT)).toBe("ab")
})

it.each([
  ["Next has another name", paged(["a"], `<a href="/2">Next page</a>`)],
  ["Next is translated", paged(["a"], `<button name="fn[next]">Volgende</button>`)],
  ["Next is an arrow", paged(["a"], `<a href="/2">»</a>`)],
  ["Next leads back to the first page", paged(["a", "b"], `<a href="/?p=0">Next</a>`)],
])("a list is incomplete where %s", async (_, pages) => expect(await names(pages, NEXT)).toBe("list_incomplete"))

it("a list's last page is its end, whatever else leads onward from it", async () => {
  const pages = { "/": `${items("a")}<a href="/2">Next</a>`, "/2": `${items("b")}<button>Next slide</button>` }
  expect(await names(pages, NEXT)).toBe("ab")
})

it("rows that a chain of timers adds one by one are all read", async () => {
  const html = `<ul id="u"></ul><script>${DRAW}; const rest = [..."abcdefghijklmnopqrstuvwxyz"]
    const add = () => { u.insertAdjacentHTML("beforeend", items(rest.shift())); if (rest.length) setTimeout(add, 10) }; add()</script>`
  expect(await names(html)).toBe("abcdefghijklmnopqrstuvwxyz")
})

it("a longer page that reuses the old elements is read whole", async () => {
  const html = `<ul id="u">${items("ab")}</ul><button onclick="[...u.querySelectorAll('b')].forEach((b, i) => b.textContent = 'cd'[i]); u.insertAdjacentHTML('beforeend', '<li><b>e</b>'); this.remove()">Next</button>`
  expect(await names(html, NEXT)).toBe("abcde")
})

const TAGGED = `<ul><li><b>a</b><i>1</i><i>2</i><i hidden>9</i><li><b>b</b><li><b>c</b><i>2</i></ul>`
const tags = (more = {}) => list({ fields: { tags: { target: { css: "i" }, type: "number", all: true, ...more } } })
const every = (css, more = {}) => ({ op: "extract", as: "value", target: { css }, all: true, ...more })

it("a field with all has every match of its row, and may have none", async () =>
  expect((await across(TAGGED, TAGGED, tags())).value).toEqual([{ tags: [1, 2] }, { tags: [] }, { tags: [2] }]))

it("a field with all that no row has is a stop, unless it is optional", async () => {
  expect((await on(items("ab"), tags())).message).toContain('nothing in any row matched css "i"')
  expect((await on(items("a"), tags({ optional: true }))).value).toEqual([{ tags: [] }])
})

it("a match that cannot be read is named, or left out where that is allowed", async () => {
  expect((await on(TAGGED, tags({ pattern: "1" }))).message).toContain('match 2 of "tags" in row 1')
  expect((await on(TAGGED, tags({ pattern: "1", optional: true }))).value[0]).toEqual({ tags: [1] })
})

it("a field with all follows its column, and takes no more and no fewer for that", async () => {
  const table = (...columns) => `<table><thead><tr>${columns.map(([head]) => `<th>${head}`).join("")}
    <tbody><tr>${columns.map(([, cell]) => `<td>${cell}`).join("")}</table>`
  const [name, labels] = [
    ["Name", "<i>n</i>"],
    ["Labels", "<i>x</i><i>y</i>"],
  ]
  const field = (css) => ({ target: { css }, all: true })
  const fields = { labels: field("td:nth-child(2) i"), cells: field("td:nth-child(n+1)") }
  const { value } = await across(table(name, labels), table(labels, name), list({ each: { css: "tbody tr" }, fields }))
  expect(value).toEqual([{ labels: ["x", "y"], cells: ["xy", "n"] }])
})

it("an extract with all gives every match, equal ones too, and across pages", async () => {
  expect((await across("<i>7</i>", TAGGED, every("i", { type: "number" }))).value).toEqual([1, 2, 2])
  expect((await on(paged(["ab", "c"]), every("b", NEXT))).value).toEqual(["a", "b", "c"])
})

it("an extract with all and no match is a stop, unless the page says that there is none", async () => {
  expect((await on("<p>None</p>", every("i", NOW))).code).toBe("locator_missing")
  expect((await on("<p>None</p>", every("i", { empty: { text: "None" } }))).value).toEqual([])
  expect((await on("<p>None</p>", every("i", { ...NOW, optional: true }))).value).toBeNull()
})

it.each([
  [list({ all: true }), "all belongs on a field"],
  [list({ fields: { name: { all: true } } }), "all needs a target"],
  [{ ...tags(), key: "tags" }, "a key is one value"],
])("all is refused where it means nothing: %#", (op, words) => expect(on("", op)).rejects.toThrow(words))
