import { expect, it } from "vitest"
import { POST } from "../../support/browser.js"
import { button, readValue, useCapture } from "../../support/capture.js"

const { captured } = useCapture()

const FOUND = { pear: ["p2", "p3"], plum: ["p7"], figs: ["p4", "p5"] }
const WIKI = {
  "/": `<form action=/find><input name=q aria-label=Search></form>`,
  "/find": ({ query }) =>
    `<dl>${FOUND[query.get("q")]
      .map(
        (
          id,
        ) => `<div class=search_result><dt><a class="page ${id}" href="/page?id=${id}">${id}</a> <a href=/>@fruit</a></dt>
          <dd>A ${query.get("q").replace(/s$/, "")} a day</dd></div>`,
      )
      .join("")}</dl>`,
  "/page": ({ query }) => {
    const id = query.get("id")
    return `<section id=fruit-${id}><h1 class=top id=fruit_${id}>Fruit ${id}</h1><div><b>Fruit ${id}</b><b>x</b></div></section>`
  },
}

it.each([
  ["among several", "pear"],
  ["that is the only one", "plum"],
  ["that does not show the example", "figs"],
])("the first result %s is not known by its title, nor a heading by its slug", async (_, query) => {
  const { recording, runWith } = await captured(
    WIKI,
    async (page) => {
      await page.getByLabel("Search").fill(query)
      await page.keyboard.press("Enter")
      await page.locator(".page").first().click()
      await readValue(page, page.locator("h1"), "title")
      await readValue(page, page.locator("b").first(), "bold")
    },
    { inputs: { query } },
  )
  const finders = recording.ops.map(({ target, recorded }) => [target, recorded.target?.finder])
  expect(JSON.stringify(finders)).not.toContain(FOUND[query][0])
  for (const [other, [id]] of Object.entries(FOUND))
    expect((await runWith({ query: other })).output.title).toBe(`Fruit ${id}`)
})

it("an example scopes a target in a list of records, and not in the page's own parts", async () => {
  const { ops } = await captured(
    `${POST}<div><div class="logo group">Wiki</div><div class="tools group">Logged in as admin <input id=q placeholder=Search> <button>Help</button></div></div>
    <nav><ul><li>Home<li>Hello admin <a href=#out>Log out</a></ul></nav>
    <div><div class=bill>For admin <button>Pay</button></div><div class=bill>For guest <button>Refund</button></div></div>`,
    async (page) => {
      await page.getByPlaceholder("Search").fill("pear")
      await button(page, "Help").click()
      await page.getByText("Log out").click()
      await button(page, "Pay").click()
    },
    { inputs: { user: "admin" } },
  )
  expect(ops.map(({ target }) => target)).toEqual([
    { placeholder: "Search" },
    { role: "button", name: "Help" },
    { role: "link", name: "Log out" },
    { role: "button", name: "Pay", within: { css: "div.bill", hasText: "${{ input.user }}" } },
  ])
})
