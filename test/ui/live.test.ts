import { once } from "node:events"
import { expect, it } from "vitest"
import { useBrowser } from "../support/browser.js"
import { NEVER, serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"
import { inspect, openPage, writeRun } from "./support.js"

const { launcher } = useBrowser()
const open = (url, options) => openPage(launcher, url, options)

it("a page that is left open follows a Run, its death, its resume and a restart of the server", async () => {
  const site = await serve({ "/": NEVER })
  const flow = {
    name: "stock",
    steps: [{ id: "get", use: "http:get@1", with: { url: site.origin } }],
    output: { count: "${{ steps.get.body.count }}" },
  }
  const space = workspace({ "flow.json": flow })
  const server = await inspect(space)
  const list = await open(server.url)
  await list.shows(".empty h2", [/No Runs yet/])

  const first = space.start(["run", "flow.json"])
  await list.shows("tbody tr", [/running\s+stock/])
  await expect.poll(() => site.requests.length, { timeout: 30_000 }).toBe(1)
  const address = server.url + (await list.page.locator("tbody a").getAttribute("href"))
  const journal = await open(`${address}/journal?find=run.`)
  await journal.shows(".summary .badge, .entry b", [/running/, /run.start/])
  first.child.kill("SIGKILL")
  await list.shows("tbody tr", [/interrupted/])
  await journal.shows(".summary .badge", [/interrupted/])

  site.pages = { "/": { json: { count: 7 } } }
  await space.cli("resume last")
  await journal.shows(".summary .badge, .entry b", [/succeeded/, /run.start/, /run.resume/, /run.end/])
  await list.shows(".legend b, tbody tr", [/^7$/, /succeeded/])
  site.pages = { "/": { json: { count: 8 } } }
  await space.cli("run flow.json")
  await list.shows(".legend b, tbody tr", [/^8$/, /succeeded/, /succeeded/])

  await list.page.route("**/api/**", (route) => route.abort())
  await list.shows("[role=alert]", [/does not answer/])
  await list.page.unrouteAll()
  await list.shows("[role=alert]", [])
  server.child.kill()
  await once(server.child, "exit")
  await list.shows("[role=alert], tbody tr", [/does not answer/, /succeeded/, /succeeded/])
  await inspect(space, "--port", new URL(server.url).port)
  for (const { shows } of [list, journal]) await shows("[role=alert]", [/started again.*new address/])
})

it("Back returns to the same line of a long list, though newer Runs have come", async () => {
  const space = workspace()
  const runs = Array.from({ length: 250 }, (_, number) => writeRun(space, { input: { number } }))
  const { page, shows } = await open((await inspect(space)).url)
  await page.getByRole("button", { name: "Show more (150 left)" }).click()
  const link = page.locator(`a[href$="${runs[40].runId}"]`)
  await link.focus()
  const { y } = await link.boundingBox()
  await link.press("Enter")
  await shows(".inputs", [/number 40/])
  for (let count = 0; count < 5; count++) writeRun(space, {})
  for (const comeBack of [() => page.goBack(), () => page.reload()]) {
    await comeBack()
    await shows("tr:has(:focus)", [/number=40\s/])
    await expect.poll(async () => Math.abs((await link.boundingBox()).y - y)).toBeLessThan(2)
  }
  await page.getByRole("link", { name: "Recordings" }).click()
  await page.getByRole("link", { name: "Runs", exact: true }).click()
  await shows(".more", [/155 left/])
  expect(await page.evaluate("scrollY")).toBe(0)
})

it("the list keeps a Flow's name on one line, and fits the window, at any width", async () => {
  const space = workspace()
  writeRun(space, { input: { query: "a rather long text to search for" } })
  const { page } = await open((await inspect(space)).url)
  for (const width of [400, 770, 900, 1050, 1280]) {
    await page.setViewportSize({ width, height: 700 })
    const lines = await page.locator("a.whole").evaluate((link) => link.getClientRects().length)
    expect([width, lines, await page.evaluate("document.documentElement.scrollWidth")]).toEqual([width, 1, width])
  }
})

it("charts any of 30 products with its dates, and a tap opens that point's Run", async () => {
  const space = workspace()
  const runs = [1, 2, 3].map((day) =>
    Array.from({ length: 30 }, (_, sku) =>
      writeRun(space, { input: { sku }, output: { price: sku + day }, at: `2030-03-0${day}T12:00:00.000Z` }),
    ),
  )
  const { page, shows } = await open((await inspect(space)).url, { viewport: { width: 400, height: 800 } })
  await shows("figcaption > span", [/for 6 of 30 sets/])
  for (const sku of ["sku=3", "=17"]) {
    await page.getByPlaceholder("a line").pressSequentially(sku)
    await page.keyboard.press("Enter")
  }
  await shows(".legend li", [/sku=3\s+6/, /sku=17\s+20/])
  await page.getByRole("button", { name: "Remove sku=3" }).click()
  await shows(".legend li", [/sku=17/])
  expect(await page.locator(".plot svg > text").allTextContents()).toEqual([
    expect.stringMatching(/^Mar 1, 12:00/),
    expect.stringMatching(/^Mar 3, 12:00/),
  ])
  const { x, y } = await page.locator(".plot circle").first().boundingBox()
  const touch = await page.context().newCDPSession(page)
  await touch.send("Emulation.setTouchEmulationEnabled", { enabled: true })
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] })
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] })
  await shows(".meta .mono", [runs[0][17].runId])
})

it("finds in a Journal what JSON escapes, and what is too far into an entry to be shown", async () => {
  const space = workspace()
  const output = [...Array(2000).fill("filler"), 'the "last" one']
  const { runId } = writeRun(space, { input: { path: 'C:\\a "b"' }, output })
  const { page, shows } = await open(`${(await inspect(space)).url}#/runs/${runId}/journal`)
  for (const [wanted, kind] of [
    ['c:\\a "b"', /flow.start/],
    ['"last" one', /flow.end/],
    ['"flow":"f"', /run.start/],
  ]) {
    await page.getByRole("searchbox").fill(wanted)
    await shows(".entry b", [kind])
  }
})
