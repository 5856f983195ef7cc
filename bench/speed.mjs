// The price search beside a hand-written Playwright script and puppeteer/replay, in alternating rounds on one browser binary.
// node bench/speed.mjs [cold] [warm] [batch] [memory] [--rounds N]
import { execFileSync } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { cpus, tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"
import { PORT, startShop } from "../examples/shop.mjs"
import { connect } from "./mcp.mjs"
import { CLI, runNode } from "./process.mjs"

const here = (path) => fileURLToPath(new URL(path, import.meta.url))
const PRICES = { keyboard: "$42.50", mouse: "$24.99", lamp: "$61.00", monitor: "$1,249.00" }

const { values, positionals } = parseArgs({ allowPositionals: true, options: { rounds: { type: "string" } } })
const parts = positionals.length > 0 ? positionals : ["cold", "warm", "batch", "memory"]

const { checks } = JSON.parse(execFileSync(process.execPath, [CLI, "doctor", "--json"]))
const [, version, browser] = /^(.*) at (.*?)(;|$)/.exec(checks.find(({ name }) => name === "browser").detail)
const shop = await startShop(0)
const workspace = mkdtempSync(join(tmpdir(), "browserflow-bench-"))

/** Runs a process to its end, and checks that it printed the price of every query. */
const measure = async (args, queries, watchesMemory) => {
  const env = { ...process.env, BROWSERFLOW_BROWSER: browser }
  const { stdout, ...figures } = await runNode(args, { cwd: workspace, env, watchesMemory })
  const wanted = queries.map((query) => PRICES[query]).sort()
  if (`${(stdout.match(/\$[\d,.]+/g) ?? []).sort()}` !== `${wanted}`) throw new Error(`${args[0]} printed other prices`)
  return figures
}

const queriesFor = (count) => Array.from({ length: count }, (_, index) => Object.keys(PRICES)[index % 4])
const peer = (name, queries, concurrency) => () =>
  measure([here(`speed/${name}.mjs`), browser, shop.origin, `${concurrency}`, ...queries], queries)
const batch = (queries, watchesMemory) => {
  writeFileSync(join(workspace, "rows.csv"), ["query", ...queries].join("\n"))
  return measure([CLI, "run", "search-price", "--rows", "rows.csv", "--concurrency", "4"], queries, watchesMemory)
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)]

/** Each contender's times, by round. The order turns round from one round to the next. */
const alternate = async (contenders, rounds) => {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]))
  for (let round = 0; round < Number(values.rounds ?? rounds); round++) {
    const entries = Object.entries(contenders)
    for (const [name, run] of round % 2 === 0 ? entries : entries.reverse()) times[name].push((await run()).seconds)
  }
  return times
}

const ratio = (over, under) => {
  const ratios = over.map((value, round) => value / under[round])
  return `${median(ratios).toFixed(2)}× (${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)})`
}
const report = (name, figure, note) => console.log(`  ${name.padEnd(18)}${figure.padStart(8)}  ${note}`)
const seconds = (times) => `${median(times).toFixed(2)} s`

try {
  console.log(`${version} (${browser}), Node ${process.version}, ${cpus().length} cores, 40 ms a request`)
  const ops = readFileSync(here("../examples/ops/search-price.ops.json"), "utf8")
  writeFileSync(join(workspace, "ops.json"), ops.replace(PORT, new URL(shop.origin).port))
  await measure([CLI, "record", "search-price", "--ops", "ops.json", "--input", "query=mouse"], [])

  if (parts.includes("cold")) {
    const one = ["keyboard"]
    const contenders = {
      browserflow: () => measure([CLI, "run", "search-price", "--input", "query=keyboard"], one),
      replay: () => measure([CLI, "replay", "last"], one),
      script: peer("playwright", one, 1),
      puppeteer: peer("puppeteer", one, 1),
    }
    for (const run of Object.values(contenders)) await run()
    const { browserflow, replay, script, puppeteer } = await alternate(contenders, 11)
    console.log("One task, in a new process")
    report("Playwright script", seconds(script), "")
    report("puppeteer/replay", seconds(puppeteer), `${ratio(puppeteer, script)} the script's time`)
    report("browserflow run", seconds(browserflow), `${ratio(browserflow, script)} the script's time`)
    report("its replay", seconds(replay), `${ratio(replay, browserflow)} the Run's time`)
  }
  if (parts.includes("warm")) {
    const client = await connect(workspace, ["--browser", browser])
    const call = async () => {
      const began = performance.now()
      const { structuredContent } = await client.callTool({ name: "search-price", arguments: { query: "keyboard" } })
      if (structuredContent?.price.text !== PRICES.keyboard) throw new Error("the call gave another price")
      return { seconds: (performance.now() - began) / 1000 }
    }
    const contenders = { browserflow: call, script: peer("playwright", ["keyboard"], 1) }
    for (const run of Object.values(contenders)) await run()
    const { browserflow, script } = await alternate(contenders, 11).finally(() => client.close())
    console.log("One task, called over MCP while the browser is open")
    report("Playwright script", seconds(script), "in a new process")
    report("browserflow mcp", seconds(browserflow), `${ratio(browserflow, script)} the script's time`)
  }
  if (parts.includes("batch")) {
    const queries = queriesFor(60)
    const contenders = {
      browserflow: () => batch(queries),
      script: peer("playwright", queries, 4),
      puppeteer: peer("puppeteer", queries, 4),
    }
    const { browserflow, script, puppeteer } = await alternate(contenders, 5)
    console.log("60 rows, 4 at a time")
    report("Playwright script", seconds(script), "")
    report("puppeteer/replay", seconds(puppeteer), `${ratio(script, puppeteer)} the script's throughput`)
    report("browserflow run", seconds(browserflow), `${ratio(script, browserflow)} the script's throughput`)
  }
  if (parts.includes("memory") && process.platform === "linux") {
    const [few, many] = [await batch(queriesFor(200), true), await batch(queriesFor(2000), true)]
    const perRow = [few.seconds / 200, many.seconds / 2000]
    console.log("Peak memory, browser included")
    report("200 rows", `${few.peak.toFixed(0)} MiB`, `${(perRow[0] * 1000).toFixed(0)} ms a row`)
    report(
      "2,000 rows",
      `${many.peak.toFixed(0)} MiB`,
      `${(many.peak / few.peak).toFixed(2)}× the memory, ${(perRow[1] / perRow[0]).toFixed(2)}× the time a row`,
    )
  }
} finally {
  await shop.close()
  rmSync(workspace, { recursive: true })
}
