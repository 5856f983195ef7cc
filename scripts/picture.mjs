// Makes docs/inspector.png: records a task on a shop, redesigns the shop, and shows the Run that fails. Build first.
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
    <path d="M33 37h34" stroke="#fff" stroke-width="4"/></svg>${name}<b class="price">${price}</b>`,
).join("")}</ul></main>`

const site = await serve()
const workspace = mkdtempSync(join(tmpdir(), "browserflow-picture-"))
const env = { ...process.env, BROWSERFLOW_SECRET_WEBHOOK: `${site.url}hooks/key-12345678` }
const browserflow = async (line, expected = 0) => {
  const child = spawn(process.execPath, [inRepository("dist/cli.js"), ...line.split(" ")], {
    cwd: workspace,
    env,
    stdio: "inherit",
  })
  const [status] = await once(child, "close")
  if (status !== expected) throw new Error(`browserflow ${line} ended with ${status}`)
}
const ops = [
  { op: "navigate", url: site.url },
  { op: "fill", target: { label: "Product" }, value: "${{ input.query }}" },
  { op: "click", target: { role: "button", name: "Search" }, timeout: 1000 },
  { op: "extract", as: "price", type: "money", target: { css: ".result .price", nth: 0 } },
]

const browser = await launchPeer()
try {
  writeFileSync(join(workspace, "ops.json"), JSON.stringify(ops))
  cpSync(inRepository("examples/daily-price-watch.yaml"), join(workspace, "flow.yaml"))
  site.html = shop("Search")
  await browserflow("record search-price --ops ops.json --input query=keyboard")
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
