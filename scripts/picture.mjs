// Makes docs/home.png, of two tasks on a shop and their watches. Then redesigns the shop, and makes docs/inspector.png of
// the Run that fails. Build first.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { launchPeer, serve } from "../bench/support.mjs"

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url))

const PRODUCTS = [
  ["Compact keyboard", "$42.50", "#c7d2fe"],
  ["Mechanical keyboard", "$89.00", "#fde68a"],
  ["Folding keyboard", "$57.00", "#bbf7d0"],
]

const shop = (button) => `<!doctype html><html lang="en-US"><style>
  body { margin: 0; font: 20px "Liberation Sans", sans-serif; color: #1c1917; background: #fafaf9 }
  header { display: flex; gap: 36px; align-items: center; padding: 22px 60px; color: #fff; background: #134e4a }
  header b { margin-right: auto; font-size: 28px }
  main { padding: 24px 60px }
  form, label { display: flex; flex: 1; gap: 16px; align-items: center }
  input, button { padding: 14px 26px; font: inherit; border: 1px solid #d6d3d1; border-radius: 10px }
  input { flex: 1 }
  button { color: #fff; background: #0f766e }
  ul { display: flex; gap: 28px; padding: 0; margin-top: 36px; list-style: none }
  li { flex: 1; padding: 18px; background: #fff; border: 1px solid #e7e5e4; border-radius: 14px }
  svg { margin-bottom: 12px; border-radius: 8px }
  .price { float: right }
</style>
<header><b>Corner Shop</b><span>Offers</span><span>Account</span><span>Basket</span></header>
<main><h1>What are you looking for?</h1>
<form onsubmit="return false"><label>Product <input name="q"></label><button>${button}</button></form>
<ul>${PRODUCTS.map(
  ([name, price, colour]) => `<li class="result"><svg viewBox="0 0 100 60" style="background: ${colour}">
    <rect x="16" y="17" width="68" height="27" rx="3" fill="#292524"/>
    <path d="M21 24h59M21 30.5h59" stroke="#fff" stroke-width="4" stroke-dasharray="4.5 1.5"/>
    <path d="M33 37h34" stroke="#fff" stroke-width="4"/></svg><span>${name}</span><b class="price">${price}</b>`,
).join("")}</ul></main>`

const site = await serve()
const workspace = mkdtempSync(join(tmpdir(), "browserflow-picture-"))
const env = { ...process.env, BROWSERFLOW_SECRET_WEBHOOK: `${site.url}hooks/key-12345678` }
const start = (args, output = "inherit") =>
  spawn(process.execPath, [inRepository("dist/cli.js"), ...args], {
    cwd: workspace,
    env,
    stdio: ["ignore", output, "inherit"],
  })
const browserflow = async (line, expected = 0, ...more) => {
  const [status] = await once(start([...line.split(" "), ...more]), "close")
  if (status !== expected) throw new Error(`browserflow ${line} ended with ${status}`)
}
const ops = [
  { op: "navigate", url: site.url },
  { op: "fill", target: { label: "Product" }, value: "${{ input.query }}" },
  { op: "click", target: { role: "button", name: "Search" }, timeout: 1000 },
  { op: "extract", as: "price", type: "money", target: { css: ".result .price", nth: 0 } },
]

const list = {
  op: "extract",
  as: "products",
  each: { css: ".result" },
  fields: { name: { target: { css: "span" } }, price: { target: { css: ".price" }, type: "money" } },
}
const WATCHES = [
  {
    task: "search-price",
    input: { query: "keyboard" },
    title: "A cheap keyboard",
    cron: "0 * * * *",
    condition: { kind: "below", path: ["price", "amount"], limit: 40 },
  },
  {
    task: "catalogue",
    title: "New in the shop",
    cron: "0 8 * * *",
    condition: { kind: "rows", path: ["products"], key: "name" },
  },
]

const pictureHome = async (page) => {
  const ui = start(["ui", "--port", "0", "--json"], "pipe")
  try {
    const { url } = JSON.parse((await once(ui.stdout, "data"))[0])
    const post = (path, body) => fetch(`${url}api/${path}`, { method: "POST", body: JSON.stringify(body) })
    for (const watch of WATCHES) {
      await post(`tasks/${watch.task}/runs?wait=60`, { input: watch.input })
      await post("watches", { ...watch, to: "webhook" })
    }
    await page.goto(url)
    await page.locator(".badge.succeeded").nth(3).waitFor()
    await page.screenshot({ path: inRepository("docs/home.png") })
  } finally {
    ui.kill()
    await once(ui, "close")
  }
}

const browser = await launchPeer()
try {
  writeFileSync(join(workspace, "list.json"), JSON.stringify([ops[0], list]))
  writeFileSync(join(workspace, "ops.json"), JSON.stringify(ops))
  cpSync(inRepository("examples/daily-price-watch.yaml"), join(workspace, "flow.yaml"))
  site.html = shop("Search")
  await browserflow(
    "record search-price --ops ops.json --input query=keyboard --task",
    0,
    "Search for a product and read its price",
  )
  await browserflow("record catalogue --ops list.json --task", 0, "Read every product with its price")
  await pictureHome(await browser.newPage({ viewport: { width: 1080, height: 570 }, deviceScaleFactor: 1.5 }))

  site.html = shop("Search the shop")
  await browserflow("run flow.yaml --input query=keyboard", 1)
  await browserflow("inspect last --out run.html")

  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } })
  await page.goto(pathToFileURL(join(workspace, "run.html")).href)
  await page.locator(".outline").waitFor()
  await page.screenshot({ path: inRepository("docs/inspector.png") })
} finally {
  await browser.close()
  rmSync(workspace, { recursive: true, force: true })
}
