// The price search as a person would write it: node playwright.mjs BROWSER ORIGIN CONCURRENCY QUERY…
import { chromium } from "playwright-core"

const [executablePath, origin, concurrency, ...queries] = process.argv.slice(2)
const browser = await chromium.launch({ executablePath })

const work = async () => {
  for (let query = queries.shift(); query; query = queries.shift()) {
    const context = await browser.newContext()
    const page = await context.newPage()
    await page.goto(origin)
    await page.getByLabel("Search").fill(query)
    await page.getByRole("button", { name: "Search" }).click()
    console.log(await page.locator(".result .price").first().textContent())
    await context.close()
  }
}

await Promise.all(Array.from({ length: Number(concurrency) }, work))
await browser.close()
