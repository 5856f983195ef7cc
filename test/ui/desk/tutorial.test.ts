import { expect, it, onTestFinished } from "vitest"
import { startShop } from "../../../examples/shop.mjs"
import { useBrowser } from "../../support/browser.js"
import { button, useCapture } from "../../support/capture.js"
import { workspace } from "../../support/workspace.js"
import { openPage } from "../support.js"
import { follow, press, sees, startUi } from "./support.js"

const { launcher } = useBrowser()
const { shared } = useCapture()

const begin = async () => {
  const shop = await startShop(0)
  onTestFinished(shop.close)
  const space = workspace()
  const ui = await startUi(space, ["--browser", shared.endpoint])
  const { page } = await openPage(launcher, ui.url)
  page.setDefaultTimeout(90_000)
  await follow(page, "Record your first task")
  await page.getByLabel("Address").fill(new URL(shop.origin).host)
  await page.getByLabel("Name", { exact: true }).fill("prices")
  await page.getByLabel("Name of input 1").fill("query")
  await page.getByLabel("Example of input 1").fill("keyboard")
  await press(page, "Open the window")
  await sees(page, "Do the task in the window")
  const window = await shared.pageAt(shop.origin)
  await window.getByLabel("Search").fill("keyboard")
  await button(window, "Search").click()
  await window.getByText("Compact keyboard").waitFor()
  return { shop, space, ui, page, window }
}

it("leads from an address to a watch that tells of changed rows, as the tutorial says", async () => {
  const { shop, page, window } = await begin()
  await button(window, "Read a list").click()
  await window.getByText("Compact keyboard").click()
  await button(window, "Done").click()
  await press(page, "Finish")
  await sees(page, "and works")
  await sees(page, "Saved as prices@1.0.0")

  await follow(page, "Run it")
  await page.getByLabel("query").fill("cable")
  await press(page, "Run")
  await sees(page, "30 rows")
  await follow(page.getByRole("region", { name: "Result" }), "Watch this")
  await page.getByLabel("How often").selectOption("Every minute")
  await page.getByLabel("Address").fill(`${shop.origin}/hooks/my-key-1234`)
  await press(page, "Send a test")
  await sees(page, "Sent.")
  await press(page, "Start watching")
  await sees(page.getByRole("region", { name: "Watches" }), "succeeded")

  const checked = async () => {
    await press(page, "Check now: prices (cable)")
    return shop.messages
  }
  await expect
    .poll(checked, { interval: 5000, timeout: 100_000 })
    .toContainEqual(expect.stringMatching(/Cable, \d+ m.*\.90.*\.90/s))
}, 300_000)

it("saves what has been recorded when the process is told to end", async () => {
  const { space, ui } = await begin()
  expect(await ui.stop("SIGINT")).toBe(0)
  expect(JSON.parse(space.read("recordings/prices.json")).ops.map(({ op }) => op)).toEqual([
    "navigate",
    "fill",
    "click",
  ])
})
