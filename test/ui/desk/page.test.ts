import { expect, it } from "vitest"
import { useBrowser } from "../../support/browser.js"
import { NEVER, serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"
import { HOSTILE, openPage } from "../support.js"
import { allIn, follow, orderDesk, press, recordOps, sees, startUi } from "./support.js"

const { launcher } = useBrowser()

const openUi = async (space, args, options) => {
  const ui = await startUi(space, args)
  const { page } = await openPage(launcher, ui.url, options)
  page.setDefaultTimeout(90_000)
  return { ui, page }
}

const upload = (page, content) =>
  page.getByLabel("Spreadsheet").setInputFiles({ name: "rows.csv", mimeType: "text/csv", buffer: Buffer.from(content) })

const isWithinWindow = (page) => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)

it("runs a task from its form by keyboard alone, at 400 px and in the dark, with a secret that is never shown or written", async () => {
  const site = await serve({
    "/": `<label>Name <input id=a></label><label>Key <input id=b type=password></label><label><input id=c type=checkbox> Loud</label>
      <button onclick="out.textContent = [a.value, b.value.length, c.checked].join(' ')">Greet</button><p id=out>Nobody</p>`,
  })
  const space = workspace()
  space.write("secrets/key", "an-example-key")
  const inputs = {
    name: { type: "string" },
    loud: { type: "boolean", default: false },
    key: { type: "string", secret: true },
  }
  const ops = [
    { op: "navigate", url: site.origin },
    { op: "fill", target: { label: "Name" }, value: "${{ input.name }}" },
    { op: "fill", target: { label: "Key" }, value: "${{ input.key }}" },
    { op: "check", target: { label: "Loud" }, checked: "${{ input.loud }}" },
    { op: "click", target: { role: "button", name: "Greet" }, commit: false },
    { op: "extract", as: "greeting", target: { css: "#out" } },
  ]
  await recordOps(
    space,
    "greet",
    { inputs, ops },
    "--task",
    HOSTILE,
    "--input",
    "name=Ada",
    "--secret",
    "key=file:secrets/key",
  )
  const { page, ui } = await openUi(space, [], { viewport: { width: 400, height: 700 } })
  await page.emulateMedia({ colorScheme: "dark" })
  const tabTo = async (locator) => {
    await locator.waitFor()
    for (let presses = 0; !(await locator.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(30)
      await page.keyboard.press("Tab")
    }
  }
  await tabTo(page.getByRole("link", { name: "Run greet" }))
  await page.keyboard.press("Enter")
  await tabTo(page.getByLabel("name", { exact: true }))
  await page.keyboard.type(HOSTILE)
  await tabTo(page.getByLabel("loud"))
  await page.keyboard.press("Space")
  await tabTo(page.getByLabel("key", { exact: true }))
  await page.keyboard.type("typed-on-the-page\n")
  await sees(page.getByRole("region", { name: "Result" }), `${HOSTILE} 17 true`)
  expect(await isWithinWindow(page)).toBe(true)
  for (const part of [page.getByLabel("name", { exact: true }), page.getByRole("region", { name: "Result" })]) {
    const [text, ground] = await part.evaluate((element) => {
      const { color, backgroundColor } = getComputedStyle(element)
      return [color, backgroundColor].map((rgb) => rgb.match(/\d+/g).map(Number))
    })
    expect(Math.min(...text) - Math.max(...ground)).toBeGreaterThan(128)
  }

  await follow(page, "Home")
  await sees(page.getByRole("region", { name: "Tasks" }), `greeting: ${HOSTILE} 17 true`)
  expect(await isWithinWindow(page)).toBe(true)
  await follow(page, "Secrets")
  await sees(page, "Entered, until browserflow stops")
  expect(`${await page.content()} ${allIn(space)} ${ui.said}`).not.toContain("typed-on-the-page")
  await press(page, "Forget key")
  await sees(page, "Missing")
  await page.getByLabel("How to give key").selectOption("A file")
  await page.getByRole("textbox", { name: "key" }).fill("secrets/key")
  await press(page, "Use it")
  await sees(page, "Read from file:secrets/key")
  expect(await page.evaluate(() => window.ran)).toBeUndefined()
})

it("shows a spreadsheet's rows before any runs, settles those in doubt, and runs a corrected one once", async () => {
  const book = await orderDesk()
  book.refused.add("lmap").add("vase")
  book.lost.add("desk").add("sofa")
  const { page, ui } = await openUi(book.space, ["--concurrency", "2"])
  await follow(page, "Run order")
  await follow(page, "From a spreadsheet")
  await upload(page, "Article,Count\nchair,2\nlmap,3\ndesk,4\nsofa,5\nvase,6\n")
  await sees(page, 'no column is named "item"')
  await page.getByLabel("Column for item").selectOption("Article")
  await page.getByRole("row", { name: "2 lmap 3" }).waitFor()
  expect(book.orders).toEqual([])
  await press(page, "Run 5 rows")
  await sees(page, "2 rows in doubt")
  const batch = page.url()

  await follow(page, "Home")
  await follow(page, "Settle: 2 rows of order in doubt")
  book.lost.clear()
  await press(page, "It happened, row 3")
  await press(page, "It did not: do it now, row 4")
  await page.getByRole("region", { name: "In doubt" }).waitFor({ state: "hidden" })

  const correction = page.getByRole("form", { name: "Correct row 2" })
  await correction.getByLabel("item").fill("lamp")
  const other = page.getByRole("form", { name: "Correct row 5" })
  await other.getByLabel("count").fill("60")
  await press(correction, "Run it again")
  await sees(page, /Row 2 was corrected.*succeeded/)
  book.refused.clear()
  expect(await other.getByLabel("count").inputValue()).toBe("60")
  await other.getByLabel("count").fill("")
  await press(other, "Run it again")
  await expect.poll(() => book.orders.length).toBe(6)

  // The site would take the old row now, but it has had its turn.
  const batchId = batch.split("/").at(-1)
  await expect.poll(async () => (await ui.call(`GET leftovers/${batchId}`)).job).toBeUndefined()
  const [{ runId }] = (await ui.call(`GET leftovers/${batchId}`)).open
  expect((await ui.call(`POST runs/${batchId}/resume?wait=60`)).status).toBe("succeeded")
  expect((await ui.call("POST reruns?wait=60", { runs: [{ runId }] })).failure.message).toContain("was corrected")
  expect((await ui.call(`POST runs/${runId}/resume`)).http).toBe(400)
  const row = () => page.getByRole("row").filter({ hasText: "lamp" }).allTextContents()
  await expect.poll(row).toEqual([expect.stringMatching(/^2.*succeeded/)])
  expect((await ui.call(`GET batches/${batchId}`)).counts).toEqual({ succeeded: 5 })
  expect((await ui.call("GET overview")).attention).toEqual([])
  expect(book.orders.toSorted()).toEqual(["1 vase", "2 chair", "3 lamp", "4 desk", "5 sofa", "5 sofa"])
})

it("shows a batch's progress, stops it, and finishes it", async () => {
  let isSlow = true
  const site = await serve({
    "/": ({ query }) => (isSlow && query.get("n") === "2" ? NEVER : { json: query.get("n") }),
  })
  const steps = [{ id: "get", use: "http:get", with: { url: `${site.origin}/?n=\${{ input.n }}` } }]
  const space = workspace({ "get.json": { name: "get", inputs: { n: { type: "string" } }, steps } })
  const { page } = await openUi(space, ["get.json", "--concurrency", "1"])
  await follow(page, "Run get")
  await follow(page, "From a spreadsheet")
  await upload(page, "n\n1\n2\n3\n")
  await press(page, "Run 3 rows")
  await sees(page, "1 of 3 rows done")
  await follow(page, "Home")
  await press(page.getByRole("region", { name: "Under way" }), "Stop")
  await follow(page, "See why: 2 of 3 rows of get not done")
  isSlow = false
  await press(page, "Run the 2 unfinished rows")
  await follow(page, "Home")
  await sees(page, "3 succeeded")
  expect(site.requests.map(({ query }) => query.get("n"))).toEqual(["1", "2", "2", "3"])
})

it("does nothing twice where the reply to a press was lost, or for presses that are impatient", async () => {
  const book = await orderDesk()
  const { page, ui } = await openUi(book.space)
  await follow(page, "Run order")
  await page.route("**/runs", (route) => route.fetch().then(() => route.abort()), { times: 1 })
  await page.getByLabel("item").fill("lamp")
  await press(page, "Run")
  await sees(page, "does not answer")
  // A refusal of the second try says nothing of the first.
  const busy = { status: 409, json: { failure: { code: "run.busy", message: "it is too busy." } } }
  await page.route("**/runs", (route) => route.fulfill(busy), { times: 1 })
  await press(page, "Run")
  await sees(page, "too busy")
  await page.getByLabel("item").focus()
  await page.keyboard.down("Enter")
  await sees(page.getByRole("region", { name: "Result" }), "succeeded")
  await page.locator("form[aria-busy=false]").waitFor()
  // The key is still held, and repeats.
  await page.keyboard.down("Enter")
  await page.keyboard.up("Enter")
  expect(book.orders).toEqual(["1 lamp"])

  book.held.add("desk")
  await page.locator("form[aria-busy=false]").waitFor()
  await page.getByLabel("item").fill("desk")
  await page.getByRole("button", { name: "Run", exact: true }).dblclick({ delay: 100 })
  await expect.poll(() => book.orders).toContain("1 desk")
  await page.getByLabel("item").press("Enter")
  await press(page, "Stop")
  await follow(page, "See what to do")
  await press(page, "It happened")
  await page.getByRole("region", { name: "In doubt" }).waitFor({ state: "hidden" })
  expect(await ui.call("GET jobs")).toMatchObject([{ kind: "resume" }, { kind: "run" }, { kind: "run" }])
  expect(book.orders).toEqual(["1 lamp", "1 desk"])
})

it("repairs a Recording by a proposal that is chosen on the snapshot", async () => {
  const shop = (buttons) => ({
    "/": `<link rel=stylesheet href=/a.css><label>Product <input></label>${buttons}<p id=out>Nothing</p>
      <script>onclick = ({ target }) => { if (target.matches("button")) out.textContent = "By " + target.textContent }</script>`,
    "/a.css": { headers: { "content-type": "text/css" }, body: "button { margin: 40px; color: rgb(1, 2, 3) }" },
  })
  const site = await serve(shop("<button>Search</button>"))
  const space = workspace()
  await recordOps(space, "find", [
    { op: "navigate", url: site.origin },
    { op: "click", target: { role: "button", name: "Search" }, timeout: 500, commit: false },
    { op: "extract", as: "said", target: { css: "#out" } },
  ])
  site.pages = shop("<button>Search here</button><button>Search everywhere</button>")
  expect((await space.json("run find")).exit).toBe(1)

  const { page } = await openUi(space)
  await follow(page, "See why: find failed")
  await press(page, "Repair find")
  const wanted = page.locator(".sheet iframe").contentFrame().getByText("Search everywhere")
  await page.locator(".proposals .outline").first().waitFor()
  expect(await wanted.evaluate((button) => getComputedStyle(button).color)).toBe("rgb(1, 2, 3)")
  const { x, y, width, height } = await wanted.boundingBox()
  await page.mouse.click(x + width / 2, y + height / 2)
  expect(await page.getByRole("radio", { name: /Search everywhere/ }).isChecked()).toBe(true)
  await press(page, "Use this one")
  await sees(page, "Saved as find@1.")
  await follow(page, "Run it")
  await press(page, "Run")
  await sees(page, "By Search everywhere")
})

it("watches a number, has the watch wait for its address after a restart, and pauses and removes it", async () => {
  let price = 30
  const site = await serve({ "/": () => `<b>$${price}.00</b>` })
  const space = workspace()
  await recordOps(space, "price", [
    { op: "navigate", url: site.origin },
    { op: "extract", as: "price", type: "money", target: { css: "b" } },
  ])
  const address = `${site.origin}/hooks/key-12345678`
  const { page, ui } = await openUi(space)
  await follow(page, "Watch price")
  await page.getByLabel("A number passes a limit").check()
  await page.getByLabel("Limit", { exact: true }).fill("25")
  await page.getByLabel("How often").selectOption("Every Monday at 08:00")
  await page.getByLabel("Address").fill("no address")
  await press(page, "Send a test")
  await sees(page.getByRole("alert"), /address/)
  await page.getByLabel("Address").fill(address)
  await page.getByLabel("Title").fill("Lamp")
  await page.keyboard.press("Enter")
  const watches = page.getByRole("region", { name: "Watches" })
  await sees(watches, "price: $30.00")
  await sees(watches, "Next:")
  expect(site.posts).toEqual([])
  expect(allIn(space)).not.toContain("key-12345678")

  await ui.stop()
  await page.goto((await startUi(space)).url)
  await follow(page, "Enter it: watch-lamp waits for the secret alerts")
  await page.getByLabel("alerts", { exact: true }).fill(address)
  await press(page, "Use it")
  await sees(page, "Entered")
  await follow(page, "Home")
  price = 20
  await press(watches, "Check now: Lamp")
  await expect.poll(() => site.posts).toEqual([expect.stringMatching(/Lamp.*20/s)])

  await press(watches, "Pause: Lamp")
  await sees(watches, "Paused")
  expect(space.read("watches/watch-lamp.yaml")).toContain("paused: true")
  await press(watches, "Resume: Lamp")
  await sees(watches, "Next:")
  await press(watches, "Remove: Lamp")
  await press(watches, "Remove it for good: Lamp")
  await watches.waitFor({ state: "hidden" })
  expect(space.list("watches")).toEqual([])
})

it("asks before a repair does a commit, and does none without a yes", async () => {
  const { space, orders } = await orderDesk()
  const { page, ui } = await openUi(space)
  const { runId } = await ui.call("POST tasks/order/runs?wait=90", { input: { item: "lamp" } }, "k")
  for (const answer of ["No, end here", "Yes, really do it"]) {
    const { id } = await ui.call("POST repairs", { name: "order", run: runId })
    await page.goto(`${ui.url}#/jobs/${id}`)
    await sees(page, "has begun a commit already")
    expect(orders).toEqual(["1 lamp"])
    await press(page, answer)
    await sees(page, "It has nothing to repair")
  }
  expect(orders).toEqual(["1 lamp", "1 lamp"])
})
