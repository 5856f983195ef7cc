// The example's price search, beside a Playwright script and puppeteer/replay.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { PORT, startShop } from "../../examples/shop.mjs"
import { connect } from "../mcp.mjs"
import { CLI, runNode } from "../process.mjs"
import { alternate, ratio, report, seconds, warmUp } from "./rounds.mjs"

const here = (path) => fileURLToPath(new URL(path, import.meta.url))
const PRICES = { keyboard: "$42.50", mouse: "$24.99", lamp: "$61.00", monitor: "$1,249.00" }

export const measureShop = async ({ browser, workspace, env, parts, rounds }) => {
  const shop = await startShop(0)
  /** Runs a process to its end, and checks that it printed the price of every query. */
  const measure = async (args, queries, watchesMemory) => {
    const { stdout, ...figures } = await runNode(args, { cwd: workspace, env, watchesMemory })
    const wanted = queries.map((query) => PRICES[query]).sort()
    if (`${(stdout.match(/\$[\d,.]+/g) ?? []).sort()}` !== `${wanted}`)
      throw new Error(`${args[0]} printed other prices`)
    return figures
  }

  const queriesFor = (count) => Array.from({ length: count }, (_, index) => Object.keys(PRICES)[index % 4])
  const peer = (name, queries, concurrency) => () =>
    measure([here(`${name}.mjs`), browser, shop.origin, `${concurrency}`, ...queries], queries)
  const batch = (queries, watchesMemory) => {
    writeFileSync(join(workspace, "rows.csv"), ["query", ...queries].join("\n"))
    return measure([CLI, "run", "search-price", "--rows", "rows.csv", "--concurrency", "4"], queries, watchesMemory)
  }

  console.log("The shop, at 40 ms a request")
  const ops = readFileSync(here("../../examples/ops/search-price.ops.json"), "utf8")
  writeFileSync(join(workspace, "ops.json"), ops.replace(PORT, new URL(shop.origin).port))
  const record = () => measure([CLI, "record", "search-price", "--ops", "ops.json", "--input", "query=mouse"], [])
  await record()

  if (parts.includes("cold")) {
    const one = ["keyboard"]
    const contenders = {
      browserflow: () => measure([CLI, "run", "search-price", "--input", "query=keyboard"], one),
      replay: () => measure([CLI, "replay", "last"], one),
      record,
      script: peer("playwright", one, 1),
      puppeteer: peer("puppeteer", one, 1),
    }
    await warmUp(contenders)
    const { browserflow, replay, record: recording, script, puppeteer } = await alternate(contenders, rounds ?? 11)
    console.log("One task, in a new process")
    report("Playwright script", seconds(script), "")
    report("puppeteer/replay", seconds(puppeteer), `${ratio(puppeteer, script)} the script's time`)
    report("browserflow run", seconds(browserflow), `${ratio(browserflow, script)} the script's time`)
    report("its replay", seconds(replay), `${ratio(replay, browserflow)} the Run's time`)
    report("recording it", seconds(recording), `${ratio(recording, browserflow)} the Run's time`)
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
    await warmUp(contenders)
    const { browserflow, script } = await alternate(contenders, rounds ?? 11).finally(() => client.close())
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
    const { browserflow, script, puppeteer } = await alternate(contenders, rounds ?? 5)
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
  await shop.close()
}
