// The price search as a Recorder flow, run by @puppeteer/replay: node puppeteer.mjs BROWSER ORIGIN CONCURRENCY QUERY…
import { createRunner, PuppeteerRunnerExtension } from "@puppeteer/replay"
import puppeteer from "puppeteer-core"

const [executablePath, origin, concurrency, ...queries] = process.argv.slice(2)
const headless = /shell/.test(executablePath) ? "shell" : true
// Playwright, too, leaves the sandbox off unless it is told otherwise.
const browser = await puppeteer.launch({ executablePath, headless, args: ["--no-sandbox"] })

const stepsFor = (query) => [
  { type: "navigate", url: origin },
  { type: "change", selectors: [['aria/Search[role="textbox"]']], value: query },
  { type: "click", selectors: [['aria/Search[role="button"]']], offsetX: 5, offsetY: 5 },
  { type: "waitForElement", selectors: [[".result .price"]], operator: ">=", count: 1 },
]

const work = async () => {
  for (let query = queries.shift(); query; query = queries.shift()) {
    const context = await browser.createBrowserContext()
    const page = await context.newPage()
    const flow = { title: "Search", steps: stepsFor(query) }
    await (await createRunner(flow, new PuppeteerRunnerExtension(browser, page))).run()
    console.log(await page.$eval(".result .price", (price) => price.textContent))
    await context.close()
  }
}

await Promise.all(Array.from({ length: Number(concurrency) }, work))
await browser.close()
