import { expect, it } from "vitest"
import { POST } from "../../support/browser.js"
import { button, cell, readValue, useCapture } from "../../support/capture.js"

const { captured } = useCapture()

const toolbar = (page) => page.getByRole("toolbar", { name: "browserflow" })
const says = (page, text) => toolbar(page).getByRole("status").filter({ hasText: text }).waitFor()
const line = (page, number, text) => toolbar(page).locator(`li[data-number="${number}"]`, { hasText: text })

const toggle = async (page, number, name) => {
  await button(page, `Options of op ${number}`).click()
  await toolbar(page).getByRole("switch", { name }).click()
}

const nameInput = async (page, name) => {
  await page.getByLabel("Input name").fill(name)
  await button(page, "Add").click()
  await page.getByLabel("Input name").waitFor({ state: "detached" })
}

/** Gives the words that were offered. */
const mark = async (page, meaning, locator, before = () => undefined) => {
  await button(page, "Mark…").click()
  await button(page, meaning).click()
  await locator.click()
  const words = await page.getByLabel("Words").inputValue()
  await before()
  await button(page, "Add").click()
  await button(page, "Add").waitFor({ state: "detached" })
  return words
}

it("any op is deleted, a commit only when asked twice, and the first never", async () => {
  const { ops, posts, runWith } = await captured(
    `${POST}<input aria-label=Name><input aria-label=Note><button onclick="post('wrong')">Wrong</button>
    <button onclick="this.remove()">Got it</button><button onclick="post('right')">Right</button>`,
    async (page, { site }) => {
      await page.getByLabel("Name").click()
      await page.keyboard.type("Ada")
      await page.getByLabel("Note").fill("Hello")
      await button(page, "Wrong").click()
      await button(page, "Got it").click()
      await button(page, "Right").click()
      await expect.poll(() => site.posts).toHaveLength(2)
      await button(page, "All ops").click()
      await button(page, "Delete op 1").click()
      await says(page, "Op 1 opens the page")
      await button(page, "Delete op 4").dblclick({ delay: 100 })
      await says(page, "takes back nothing")
      await button(page, "Delete op 4 anyway").click()
      await line(page, 4, "Got it").waitFor()
      await button(page, "Delete op 2").click()
      await line(page, 3, "Got it").waitFor()
      await toggle(page, 3, "Optional")
      await line(page, 3, "optional:").waitFor()
    },
    { isRepeatable: false },
  )
  expect(ops).toEqual([
    { op: "fill", target: { label: "Note" }, value: "Hello" },
    { op: "click", target: { role: "button", name: "Got it" }, optional: true },
    { op: "click", target: { role: "button", name: "Right" }, commit: true },
  ])
  expect(posts).toEqual(["/log wrong", "/log right"])
  expect((await runWith()).posts).toEqual(["/log right"])
})

it("a list goes with all that is done in its rows, and the op that goes into a row stays while others need it", async () => {
  const { ops } = await captured(
    {
      "/": `<h1>Staff</h1><ul id=all><li><a href=/one>Ada</a><li><a href=/one>Bo</a></ul>`,
      "/one": "<p id=room>12</p>",
    },
    async (page) => {
      await button(page, "Read a list").click()
      await page.getByRole("link", { name: "Ada" }).click()
      await button(page, "For each row…").click()
      await says(page, "Show it on one row")
      await page.getByRole("link", { name: "Ada" }).click()
      await readValue(page, page.locator("#room"), "room")
      await button(page, "Row finished").click()
      await page.locator("h1").waitFor()
      await says(page, "Recording")
      await readValue(page, page.locator("h1"), "title")
      await button(page, "All ops").click()
      await button(page, "Delete op 2.1").click()
      await says(page, "goes into the row")
      await button(page, "Delete op 2").click()
      await line(page, 2, "title").waitFor()
    },
    { isRepeatable: false },
  )
  expect(ops).toMatchObject([{ op: "extract", as: "title" }])
})

const ITEMS = { "Desk lamp": 30, "Lamp shade": 8, "Mouse pad": 5, "Wireless mouse": 25 }
const found = (query) => Object.keys(ITEMS).filter((name) => name.toLowerCase().includes(query.get("q")))
const SEARCH = `<form action=/find><input type=search name=q aria-label="Search for"><button>Go</button></form>`
const SHOP = {
  "/": SEARCH,
  "/find": ({ query }) =>
    SEARCH +
    (found(query)
      .map((name) => `<div class=result><a href="/item?q=${name.toLowerCase()}">${name}</a></div>`)
      .join("") || `<p>Nothing was found for <b>${query.get("q")}</b></p>`),
  "/item": ({ query }) => `<dl><dt>Price<dd>${ITEMS[found(query)[0]]}</dl>`,
}

const search = async (page, text) => {
  await page.getByLabel("Search for").fill(text)
  await button(page, "Go").click()
  await page.waitForURL(`**/find?q=${text}`)
}

it("a value becomes an input after the fact, also for what was clicked because of it", async () => {
  const { recording, runWith } = await captured(
    SHOP,
    async (page) => {
      await search(page, "lamp")
      await line(page, 3, "Go").waitFor()
      await page.getByText("Desk lamp").click()
      await readValue(page, page.locator("dd"), "price", "number")
      await button(page, "All ops").click()
      await toggle(page, 2, "This value is an input")
      expect(await page.getByLabel("Input name").inputValue()).toBe("searchFor")
      await page.getByLabel("Input name").fill("1st")
      await button(page, "Add").click()
      await says(page, "starts with a letter")
      await nameInput(page, "query")
    },
    { isRepeatable: false },
  )
  expect(recording.inputs).toEqual({ query: {} })
  expect(JSON.stringify(recording)).not.toMatch(/lamp/i)
  expect((await runWith({ query: "mouse" })).output).toEqual({ price: 5 })
})

it("a row, an option and a choice follow their inputs, one can be taken back, and a password is offered as none", async () => {
  const rows = ["INV-1", "INV-2"].map(
    (id) => `<tr><td>${id}<td><button onclick="post('${id} ' + tier.value + way + note.value)">Pay</button>`,
  )
  const { recording, runWith } = await captured(
    `${POST}<input aria-label=Invoice><input id=note aria-label=Note><input type=password aria-label=Password>
    <select id=tier aria-label=Tier><option>-<option>Gold<option>Iron</select><script>let way = ""</script>
    ${["Card", "Cash"].map((name) => `<div role=option onclick="way = ' ${name} '">${name}</div>`).join("")}<table>${rows.join("")}</table>`,
    async (page) => {
      await page.getByLabel("Invoice").fill("INV-1")
      await button(page, "This value is an input").click()
      await nameInput(page, "invoice")
      await page.getByLabel("Note").fill("thanks")
      await button(page, "This value is an input").click()
      await nameInput(page, "note")
      await page.getByLabel("Password").fill("hunter22")
      await line(page, 4, "password").waitFor()
      expect(await button(page, "This value is an input").count()).toBe(0)
      await page.getByLabel("Tier").selectOption("Gold")
      await button(page, "This value is an input").click()
      await nameInput(page, "tier")
      await page.getByRole("option", { name: "Card" }).click()
      await button(page, "Pay").first().click()
      await button(page, "All ops").click()
      await toggle(page, 6, "This value is an input")
      await nameInput(page, "way")
      await toggle(page, 3, "note is an input")
      await line(page, 3, "input.note").waitFor({ state: "detached" })
    },
    { isRepeatable: false, typed: { password: "hunter22" } },
  )
  expect(Object.keys(recording.inputs)).toEqual(["invoice", "tier", "way", "password"])
  expect((await runWith({ invoice: "INV-2", tier: "Iron", way: "Cash" })).posts).toEqual([
    "/log INV-2 Iron Cash thanks",
  ])
})

it("a text means no rows, and the search that led to it is no part of the task", async () => {
  const { ops, runWith } = await captured(
    SHOP,
    async (page) => {
      await button(page, "Mark…").click()
      expect(await button(page, "This means no rows").isDisabled()).toBe(true)
      await search(page, "lamp")
      await button(page, "Read a list").click()
      await page.getByText("Desk lamp").click()
      await button(page, "Done").click()
      await search(page, "zzz")
      await mark(page, "This means no rows", page.locator("b"), () => page.getByLabel("Delete ops 5 to 6").waitFor())
    },
    { inputs: { query: "lamp" } },
  )
  expect(ops.map(({ op }) => op)).toEqual(["fill", "click", "extract"])
  expect(ops[2].empty).toEqual({ css: "p", hasText: "Nothing was found for" })
  expect((await runWith({ query: "chair" })).output).toEqual({ items: [] })
})

it("a count of 0 means no rows, and a count of 10 does not", async () => {
  const { runWith } = await captured(
    {
      "/": SEARCH,
      "/find": ({ query }) => {
        const { lamp: rows = "" } = { [query.get("q")]: "<ul id=all><li>Desk lamp</ul>" }
        return `${SEARCH}<p>${{ lamp: 1, redesigned: 10 }[query.get("q")] ?? 0} results (45 in all)</p>${rows}`
      },
    },
    async (page) => {
      await search(page, "lamp")
      await button(page, "Read a list").click()
      await page.getByText("Desk lamp").click()
      await button(page, "Done").click()
      await search(page, "zzz")
      expect(await mark(page, "This means no rows", page.getByText("45 in all"))).toBe("0 results … in all")
    },
    { inputs: { query: "lamp" }, isRepeatable: false },
  )
  expect((await runWith({ query: "chair" })).output).toEqual({ items: [] })
  await expect(runWith({ query: "redesigned" })).rejects.toThrow("#all > li")
})

it("a refusal fails a Run, a success is expected, and a text that was there before proves no commit", async () => {
  const { ops, runWith } = await captured(
    `<h1>New customer</h1><input aria-label=Code><button>Save</button><p id=said></p>
    <script>document.querySelector("button").onclick = async () => {
      const { value } = document.querySelector("input")
      await fetch("/log", { method: "POST", body: value })
      said.innerHTML = value.startsWith("old") ? "<span role=alert>This code is taken.</span>" : "The customer <b>" + value + "</b> was added as no. 17."
    }</script>`,
    async (page) => {
      await page.getByLabel("Code").fill("old1")
      await button(page, "Save").click()
      await mark(page, "Fail if this", page.getByRole("alert"), async () => {
        await page.getByLabel("Words").fill("Other words")
        await button(page, "Add").click()
        await says(page, "does not have those words")
        await page.getByLabel("Words").fill("")
        await page.getByLabel("has saved nothing").check()
      })
      await page.getByLabel("Code").fill("new1")
      await button(page, "Save").click()
      await page.locator("b").waitFor()
      await mark(page, "Expect this", page.locator("h1"))
      await line(page, 6, "waitFor").waitFor()
      await button(page, "Undo").click()
      expect(await mark(page, "Expect this", page.locator("b"))).toBe("The customer … was added as no.")
      await button(page, "All ops").click()
      await button(page, "Delete op 2").click()
      await line(page, 2, "failIf").waitFor()
    },
    { inputs: { code: "new1" } },
  )
  expect(ops).toEqual([
    { op: "failIf", target: { role: "alert" }, rejected: true },
    { op: "fill", target: { label: "Code" }, value: "${{ input.code }}" },
    {
      op: "click",
      target: { role: "button", name: "Save" },
      commit: true,
      expect: { css: "#said", hasText: "The customer", has: { xpath: ".", hasText: "was added as no." } },
    },
  ])
  expect((await runWith({ code: "new2" })).posts).toEqual(["/log new2"])
  await expect(runWith({ code: "old2" })).rejects.toThrow("This code is taken.")
})

it("a refusal that begins like the success is not taken for it", async () => {
  const { runWith } = await captured(
    `<input aria-label=Name><button>Save</button><p id=said></p>
    <script>document.querySelector("button").onclick = async () => {
      const { value } = document.querySelector("input")
      await fetch("/log", { method: "POST", body: value })
      said.textContent = "The customer “" + value + (value === "Bo" ? "” awaits review." : "” was saved.")
    }</script>`,
    async (page) => {
      await page.getByLabel("Name").fill("Ada")
      await button(page, "Save").click()
      await mark(page, "Expect this", page.getByText("was saved"))
    },
    { inputs: { name: "Ada" }, isRepeatable: false },
  )
  expect((await runWith({ name: "Cy" })).posts).toEqual(["/log Cy"])
  await expect(runWith({ name: "Bo" })).rejects.toThrow("not confirmed")
})

it("a 1 or a Yes becomes an input only where it was named", async () => {
  const select = (id) => `<select id=${id} aria-label=${id}><option>No<option>Yes</select>`
  const { runWith } = await captured(
    `${POST}<input id=adults aria-label=Adults><input id=rooms aria-label=Rooms><input id=floor aria-label=Floor>
    ${select("pets")}${select("cot")}<a href=# onclick="this.after('Page')">1</a>
    <button onclick="post([adults, rooms, floor, pets, cot].map(({ value }) => value).join())">Book</button>`,
    async (page) => {
      for (const label of ["Adults", "Rooms", "Floor"]) await page.getByLabel(label).fill("1")
      for (const label of ["pets", "cot"]) await page.getByLabel(label).selectOption("Yes")
      await page.getByRole("link").click()
      await button(page, "Book").click()
      await button(page, "All ops").click()
      for (const [name, number] of Object.entries({ rooms: 3, adults: 2, cot: 6 })) {
        await toggle(page, number, "This value is an input")
        await nameInput(page, name)
      }
    },
    { isRepeatable: false },
  )
  expect((await runWith({ adults: "4", rooms: "2", cot: "No" })).posts).toEqual(["/log 4,2,1,Yes,No"])
})

it("the keys alone do it all, and none of them is recorded", async () => {
  const { ops, runWith } = await captured(
    `<input aria-label=Name autofocus><table><tr><td>One<td>Two<tr><td>Three<td id=four>Four</table>`,
    async (page) => {
      const press = async (...keys) => {
        for (const key of keys) await page.keyboard.press(key)
      }
      await cell(page, "Four").waitFor()
      await says(page, "Recording")
      await press("F9", "Enter")
      await says(page, "Click the value")
      await press("ArrowDown", "ArrowRight", "ArrowRight", "ArrowDown", "Enter")
      await page.getByLabel("Preview").getByText("Four").waitFor()
      await page.keyboard.type("last")
      await press("Enter")
      await line(page, 2, "last").waitFor()
      await press("F9", "A")
      await line(page, 3, "fill").waitFor()
    },
    { isRepeatable: false },
  )
  expect(ops).toMatchObject([{ op: "extract" }, { op: "fill", value: "A" }])
  expect((await runWith()).output).toEqual({ last: "Four" })
})
