import { expect, it } from "vitest"
import { button, cell, nameIt, readValue, useCapture } from "../../support/capture.js"
import { claims } from "../../support/claims.js"

const { captured } = useCapture()

const ROW = { row: true }
const once = { isRepeatable: false }

const link = (page, name) => page.getByRole("link", { name, exact: true })
const toolbar = (page) => page.getByRole("toolbar", { name: "browserflow" })
const says = (page, text) => toolbar(page).getByRole("status").filter({ hasText: text }).waitFor()
const lines = (page) =>
  toolbar(page)
    .locator("li")
    .evaluateAll((all) => all.map((line) => `${line.dataset.number} ${line.textContent}`))
const numbers = (page) =>
  expect.poll(async () => `${(await lines(page)).map((line) => line.split(" ")[0])}`, { timeout: 20_000 })

/** Reads a list, and begins to show a row. */
const forEachRow = async (page, fields, next) => {
  await button(page, "Read a list").click()
  await Object.values(fields)[0].click()
  for (const [name, locator] of Object.entries(fields)) {
    await locator.click()
    await nameIt(page, name)
  }
  if (next) {
    await button(page, "Point at Next").click()
    await next.click()
  }
  await button(page, "For each row…").click()
  await says(page, "Show it on one row")
}

const forEachClaim = (page) =>
  forEachRow(page, { id: link(page, "M1"), state: cell(page, "open").first() }, link(page, "Next"))

const finishRow = async (page) => {
  await button(page, "Row finished").click()
  await says(page, "Recording")
}

const others = (...ids) => ids.map((id) => ({ id, state: "open" }))

it("goes into each row, and leaves out the way to the row's page and the way back", async () => {
  const desk = claims()
  const { ops, recording, runWith, warnings } = await captured(
    desk.pages,
    async (page) => {
      await forEachClaim(page)
      await link(page, "Next").click()
      await link(page, "M4").click()
      await readValue(page, page.getByText("Owner of M4"), "owner")
      await page.goBack()
      await finishRow(page)
      await numbers(page).toBe("1,2,2.1,2.2")
      await readValue(page, page.getByRole("heading", { name: "Claims" }), "title")
    },
    once,
  )
  expect(ops).toMatchObject([
    { as: "items", do: [{ op: "click", target: { within: ROW } }, { as: "owner" }] },
    { as: "title" },
  ])
  expect(ops[0].key).toBeUndefined()
  expect(JSON.stringify(recording)).not.toMatch(/M\d/)
  expect(warnings).toEqual([])
  desk.all = others("X7", "X8", "X9")
  expect((await runWith()).output).toEqual({
    items: desk.all.map((row) => ({ ...row, owner: `Owner of ${row.id}` })),
    title: "Claims",
  })
})

it.each(["in the row", "on its page"])("commits %s, with a key, and is confirmed for other rows", async (where) => {
  const desk = claims({ move: "leaves" })
  const { ops, recording, runWith } = await captured(
    desk.pages,
    async (page) => {
      await forEachClaim(page)
      if (where === "on its page") await link(page, "M2").click()
      if (where === "on its page") await page.getByText("Owner of M2").waitFor()
      await button(page, "Approve").last().click()
      await page.getByText("Claim M2 was approved.").waitFor()
      expect(await toolbar(page).getByLabel("Key").locator("option").allTextContents()).toEqual(["id"])
      await finishRow(page)
      expect(new URL(page.url()).search).toBe("")
    },
    once,
  )
  expect(ops).toHaveLength(1)
  expect(ops[0].key).toBe("id")
  expect(ops[0].do.at(-1)).toMatchObject({ commit: true, target: { role: "button", name: "Approve" } })
  expect(JSON.stringify(recording)).not.toMatch(/M\d/)
  Object.assign(desk, { all: others("alpha", "beta", "gamma"), approved: [] })
  await runWith()
  expect(desk.approved).toEqual(["alpha", "beta", "gamma"])
})

/** Each row has its own id in its attributes, and an address with a part that is in no field. */
const staff = () => {
  const office = {
    people: [
      { login: "ada", name: "Ada King", team: "Sales", slug: "kestrel" },
      { login: "bob", name: "Bob Ross", team: "Sales", slug: "heron" },
      { login: "cyd", name: "Cyd Hall", team: "Legal", slug: "plover" },
    ],
    saved: [],
  }
  const pagesOf = ({ login, name, slug }) => ({
    [`/staff/${slug}`]: `<a href="/">Staff</a><h1>${name}</h1><form method=post action="/staff/${slug}/save">
      <label>Note <input name=note></label><label>Desk <select name=desk><option>None<option>Sales<option>Legal</select></label>
      <button id="save-${slug}">Save ${login}</button></form>`,
    [`/staff/${slug}/save`]: ({ body }) => {
      office.saved.push(`${login} ${body}`)
      return `<a href="/">Staff</a><p role=status>The note on ${login} was saved.</p>`
    },
  })
  const rowOf = ({ login, name, team, slug }) =>
    `<tr id="row-${slug}"><td>${login}<td><a id="open-${slug}" href="/staff/${slug}" ${office.target ?? ""}>${name}</a><td><a href="/team">${team}</a>
    <td><input type=checkbox aria-label="Pick ${name}">`
  office.pages = Object.assign(
    {
      "/": () =>
        `<table><thead><tr><th>Login<th>Name<th>Team<th></thead><tbody>${office.people.map(rowOf).join("")}</table>`,
    },
    ...office.people.map(pagesOf),
  )
  return office
}

const forEachPerson = (page) =>
  forEachRow(page, { login: cell(page, "ada"), name: link(page, "Ada King"), team: link(page, "Legal") })

it("a text of the row becomes its field, wherever it is entered or clicked, and the key can be chosen", async () => {
  const office = staff()
  const { ops, recording, runWith } = await captured(
    office.pages,
    async (page) => {
      await forEachPerson(page)
      await page.getByLabel("Pick Bob Ross").check()
      await link(page, "Bob Ross").click()
      await page.getByLabel("Note").fill("Sales call with Bob Ross")
      await page.getByLabel("Desk").selectOption("Sales")
      await button(page, "Save bob").click()
      await page.getByText("was saved").waitFor()
      await link(page, "Staff").click()
      await cell(page, "cyd").waitFor()
      await toolbar(page).getByLabel("Key").selectOption("name")
      await finishRow(page)
    },
    once,
  )
  expect(ops[0].key).toBe("name")
  expect(ops[0].do).toMatchObject([
    { op: "check", target: { label: "Pick ${{ row.name }}", within: ROW } },
    { op: "click", target: { role: "link", within: { column: "Name", within: ROW } } },
    { op: "fill", value: "Sales call with ${{ row.name }}" },
    { op: "select", value: "${{ row.team }}" },
    { op: "click", target: { name: "Save ${{ row.login }}" }, commit: true },
  ])
  expect(JSON.stringify(recording)).not.toMatch(/\b(bob|ross|heron)\b/i)
  office.saved.length = 0
  await runWith()
  expect(office.saved).toEqual([
    "ada note=Sales+call+with+Ada+King&desk=Sales",
    "bob note=Sales+call+with+Bob+Ross&desk=Sales",
    "cyd note=Sales+call+with+Cyd+Hall&desk=Legal",
  ])
})

it("closes a tab that the row opened", async () => {
  const office = Object.assign(staff(), { target: "target=_blank" })
  const { runWith, ops } = await captured(
    office.pages,
    async (page) => {
      await forEachPerson(page)
      const [tab] = await Promise.all([page.waitForEvent("popup"), link(page, "Cyd Hall").click()])
      await readValue(tab, tab.getByRole("heading"), "heading")
      await Promise.all([
        tab.waitForEvent("close"),
        button(tab, "Row finished")
          .click()
          .catch(() => undefined),
      ])
      await says(page, "Recording")
    },
    once,
  )
  expect(ops.map(({ op }) => op)).toEqual(["extract"])
  expect((await runWith()).output.items.map(({ heading }) => heading)).toEqual(["Ada King", "Bob Ross", "Cyd Hall"])
})

it("Undo, Cancel and Finish work in the middle of a row, and what would not hold for other rows is refused", async () => {
  const desk = claims({ count: 3 })
  const { ops, runWith } = await captured(
    desk.pages,
    async (page) => {
      await forEachClaim(page)
      await button(page, "Row finished").click()
      await says(page, "Nothing was done with a row")
      await link(page, "M1").click()
      await numbers(page).toBe("1,2,2.1")
      await button(page, "Cancel").click()
      await cell(page, "M2").waitFor()
      await says(page, "Recording")
      await numbers(page).toBe("1,2")
      await button(page, "Undo").click()
      await numbers(page).toBe("1")

      await forEachClaim(page)
      await link(page, "M1").click()
      await readValue(page, page.getByText("Owner of M1"), "owner")
      await finishRow(page)
      await button(page, "Undo").click()
      await says(page, "Show the rest")
      await link(page, "M2").click()
      await says(page, "That was another row")
      await button(page, "Undo").click()
      await says(page, "Show the rest")
      await button(page, "Read a value").click()
      await page.getByRole("heading").click()
      await nameIt(page, "title")
      await button(page, "Finish").click()
    },
    once,
  )
  expect(ops).toHaveLength(1)
  expect((await runWith()).output.items.map(({ owner, title }) => `${owner}, ${title}`)).toEqual(
    ["M1", "M2", "M3"].map((id) => `Owner of ${id}, Claim ${id}`),
  )
})

it("makes no Recording with an address that only the one row has", async () => {
  const taking = captured(
    staff().pages,
    async (page) => {
      await forEachPerson(page)
      await link(page, "Ada King").click()
      await page.getByLabel("Note").waitFor()
      await page.reload()
      await says(page, "That address is this row's alone")
    },
    once,
  )
  await expect(taking).rejects.toThrow(/would not hold for the others/)
})

it("knows the row by a field that is typed, and keeps as it was done what depends on no row", async () => {
  const desk = claims({ count: 2 })
  const { ops, runWith } = await captured(
    desk.pages,
    async (page, { site }) => {
      await forEachRow(page, { id: link(page, "M1") })
      await page.goto(`${site.origin}/claim?id=M2`)
      await readValue(page, page.getByText("Owner of M2"), "owner")
      await finishRow(page)
      await forEachRow(page, { state: cell(page, "open").first() })
      await toolbar(page).getByText("No field tells the rows apart").waitFor()
      await readValue(page, page.getByRole("heading"), "title")
    },
    once,
  )
  expect(ops[0].do[0]).toMatchObject({ op: "navigate", url: "/claim?id=${{ row.id }}" })
  expect((await runWith()).output).toMatchObject({
    items: [{ owner: "Owner of M1" }, { owner: "Owner of M2" }],
    items2: [{ state: "open" }, { state: "open" }],
    title: "Claims",
  })
})

/** Cards that open a dialog, which asks before it sends. */
const board = () => {
  const state = { cards: { fern: ["red", "tall"], moss: ["soft"], reed: ["wet", "thin", "long"] }, filed: [] }
  const cardOf = ([name, tags]) =>
    `<div class=card onclick="current = '${name}'; sheet.showModal()"><b class=name>${name}</b>
    <ul>${tags.map((tag) => `<li>${tag}`).join("")}</ul></div>`
  state.pages = {
    "/": () => `<main>${Object.entries(state.cards).map(cardOf).join("")}</main><p role=status id=news></p>
      <dialog id=sheet><button onclick="file()">File</button></dialog><script>
      async function file() {
        if (!confirm("Put " + current + " away?")) return
        await fetch("/file/" + current, { method: "POST", body: current })
        sheet.close()
        news.textContent = "The card " + current + " was stored."
      }</script>`,
  }
  for (const name of [...Object.keys(state.cards), "sage", "vine"])
    state.pages[`/file/${name}`] = () => `${state.filed.push(name)}`
  return state
}

it("reads a list inside the row, clicks the row itself, and knows the question and the answer for other rows", async () => {
  const state = board()
  const { ops, recording, runWith } = await captured(
    state.pages,
    async (page) => {
      page.on("dialog", (dialog) => dialog.accept())
      await forEachRow(page, { name: page.getByText("moss") })
      await button(page, "Read a list").click()
      await page.getByText("thin").click()
      await toolbar(page).getByLabel("List name").fill("tags")
      await button(page, "Done").click()
      await says(page, "Show the rest")
      await page.getByText("reed").click()
      await button(page, "File").click()
      await page.getByText("was stored").waitFor()
      await toolbar(page).getByLabel("Key").waitFor()
      await finishRow(page)
    },
    once,
  )
  expect(ops[0].do.map(({ op }) => op)).toEqual(["extract", "click", "click"])
  expect(JSON.stringify(recording)).not.toMatch(/\b(reed|thin)\b/)
  Object.assign(state, { cards: { sage: ["grey"], vine: ["green", "wild"] }, filed: [] })
  expect((await runWith()).output.items).toEqual([
    { name: "sage", tags: [{ text: "grey" }] },
    { name: "vine", tags: [{ text: "green" }, { text: "wild" }] },
  ])
  expect(state.filed).toEqual(["sage", "vine"])
})

it("goes by a button's name where another row has another in its place, and warns of that row", async () => {
  const rows = ["A1 Pay", "A2 Refund", "A3 Void"].map((row) =>
    row.replace(/(.*) (.*)/, "<tr><td>$1<td><button>$2</button>"),
  )
  const { ops, warnings } = await captured(
    { "/": `<table><tr><th>No.<th>Action${rows.join("")}</table>` },
    async (page) => {
      await forEachRow(page, { id: cell(page, "A1") })
      await button(page, "Pay").click()
      await finishRow(page)
    },
    once,
  )
  expect(ops[0].do).toMatchObject([{ op: "click", target: { role: "button", name: "Pay", within: ROW } }])
  expect(warnings).toEqual(["record.row_unlike"])
})

const FORM = {
  "/": `<form method=post action=/save><label>Name <input name=name></label><label>Email <input name=email value=old></label>
    <input type=hidden name=tier value=none><button type=button aria-haspopup=menu onclick="menu.hidden = false">Tier</button>
    <div id=menu role=menu hidden onclick="tier.value = event.target.textContent; hidden = true">
    <div role=menuitem>Gold</div><div role=menuitem>Silver</div></div><button>Save</button></form>`.replace(
    "name=tier",
    "id=tier name=tier",
  ),
  "/save": "<p role=status>Saved.</p>",
}

it("skips an op, and the click that opened its menu, where the input is empty", async () => {
  const onlyIf = (page, name) => toolbar(page).getByRole("switch", { name: `Only if ${name} is not empty` })
  const set = async (page, name, checked) => {
    await onlyIf(page, name).press("Space")
    await onlyIf(page, name).and(page.getByRole("switch", { checked })).waitFor()
  }
  const { ops, recording, runWith } = await captured(
    FORM,
    async (page) => {
      await page.getByLabel("Name").fill("Ada")
      await set(page, "name", true)
      await set(page, "name", false)
      await page.getByLabel("Email").fill("ada@example.com")
      await set(page, "e-mail", true)
      expect((await lines(page)).at(-1)).toMatch(/^3 if e-mail: fill/)
      await button(page, "Tier").click()
      await page.getByRole("menuitem", { name: "Gold" }).click()
      await set(page, "tier", true)
      await button(page, "Save").click()
      await page.getByText("Saved.").waitFor()
      await numbers(page).toBe("3,4,5,6")
      expect(await toolbar(page).getByRole("switch").count()).toBe(0)
    },
    { inputs: { name: "Ada", "e-mail": "ada@example.com", tier: "Gold" }, ...once },
  )
  const hasTier = "${{ input.tier != '' }}"
  expect(ops.map(({ when }) => when)).toEqual([undefined, "${{ input['e-mail'] != '' }}", hasTier, hasTier, undefined])
  expect(recording.inputs).toEqual({ name: {}, "e-mail": { default: "" }, tier: { default: "" } })
  expect(JSON.stringify((await runWith({ name: "Bob" })).posts)).toContain("name=Bob&email=old&tier=none")
  const { posts } = await runWith({ name: "Cy", "e-mail": "cy", tier: "Silver" })
  expect(JSON.stringify(posts)).toContain("name=Cy&email=cy&tier=Silver")
})
