// A job of tasks.mjs as a script: node playwright-app.mjs BROWSER APP URL USER fresh|kept CONCURRENCY TITLE…
import { chromium } from "playwright-core"
import { TASKS } from "./tasks.mjs"

const [executablePath, app, url, user, manner, concurrency, ...titles] = process.argv.slice(2)
const { logIn, work } = TASKS[app](url)
const browser = await chromium.launch({ executablePath })
const first = await browser.newPage()
await logIn(first, user, process.env.BROWSERFLOW_SECRET_PASSWORD)

if (titles.length === 1) console.log(await work(first, titles[0]))
else {
  const storageState = await first.context().storageState()
  await first.close()
  const worker = async () => {
    const kept = manner === "kept" ? await browser.newPage({ storageState }) : undefined
    for (let title = titles.shift(); title; title = titles.shift()) {
      const page = kept ?? (await browser.newPage({ storageState }))
      console.log(await work(page, title))
      if (!kept) await page.close()
    }
  }
  await Promise.all(Array.from({ length: Number(concurrency) }, worker))
}
await browser.close()
