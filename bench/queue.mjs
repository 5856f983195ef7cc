// What the store and the queue carry: real Riders on a PostgreSQL with its default settings, beside the same on files.
// CPU times come from /proc, so it needs Linux.
import { execFile, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { loadavg, tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { PORT, startShop } from "../examples/shop.mjs"
import { createDatabase, sql, startPostgres } from "../scripts/postgres.mjs"

const RUNS = Number(process.argv[2] ?? 3500)
const BROWSER_RUNS = Math.ceil(RUNS / 30)
/** The share of the Runs that is left out, while the Riders start and warm up. */
const WARM_UP = 0.2
const IDLE_MS = 20_000
const TICK_MS = 10

const CONFIG = `import { Pack, Tool } from "browserflow"
import { Effect, Schema } from "effect"
const nothing = Tool.make({
  ref: "bench:nothing@1.0.0",
  capabilities: [],
  input: Schema.Struct({ query: Schema.String }),
  output: Schema.Struct({}),
  run: () => Effect.succeed({}),
})
export default { packs: [Pack.make({ name: "bench", capabilities: [], tools: [nothing] })] }`

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url))
const CLI = inProject("dist/cli.js")
const cwd = mkdtempSync(join(tmpdir(), "browserflow-bench-"))
const write = (file, text) => writeFileSync(join(cwd, file), text)
const [server, shop] = await Promise.all([startPostgres(), startShop(0)])
const url = await createDatabase(server.adminUrl)
const optionsFor = (store) => ({ cwd, env: { ...process.env, BROWSERFLOW_STORE: store }, maxBuffer: 2 ** 28 })

/** Gives the seconds that a command takes. */
const timed = async (store, line) => {
  const start = performance.now()
  await promisify(execFile)(process.execPath, [CLI, ...line.split(" ")], optionsFor(store))
  return (performance.now() - start) / 1000
}

/** In milliseconds, with that of the children that have ended. */
const cpuOf = (pid) => {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /s, "")
    .split(" ")
  return fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * TICK_MS, 0)
}

const databaseCpu = () => {
  const pid = server.pid()
  try {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ")
    return [pid, ...children].reduce((sum, each) => sum + cpuOf(each), 0)
  } catch {
    // A connection ended meanwhile.
    return databaseCpu()
  }
}

const databaseSize = async () => Number((await sql(url, "select pg_database_size(current_database()) as size"))[0].size)

const startRiders = (store, count) =>
  Array.from({ length: count }, () =>
    spawn(process.execPath, [CLI, "rider"], { ...optionsFor(store), stdio: ["ignore", "ignore", "pipe"] }),
  )

const stop = (riders) => Promise.all(riders.map((rider) => rider.kill() && once(rider, "exit")))

/** Queues a Flow of one step, and then has the Riders work it off. */
const measure = async (store, count, use, runs) => {
  const step = { id: "work", use, with: { query: "${{ input.query }}" } }
  const inputs = { query: { type: "string" }, n: { type: "number" } }
  write("flow.json", JSON.stringify({ name: `bench-${count}`, inputs, steps: [step] }))
  write("rows.csv", ["query,n", ...Array.from({ length: runs }, (_, n) => `mouse,${n}`)].join("\n"))
  const sizeBefore = await databaseSize()
  const queueing = await timed(store, "run flow.json --rows rows.csv --queue")

  const riders = startRiders(store, count)
  const sample = () => [performance.now(), databaseCpu(), riders.reduce((sum, { pid }) => sum + cpuOf(pid), 0)]
  const skipped = Math.ceil(runs * WARM_UP)
  const [ms, database, rider] = await new Promise((resolve, reject) => {
    let [ended, first] = [0, []]
    const onLine = (line) => {
      if (line.startsWith("✗")) reject(new Error(`A Run failed: ${line}`))
      if (!line.startsWith("✓")) return
      if (++ended === skipped) first = sample()
      if (ended === runs) resolve(sample().map((value, index) => (value - first[index]) / (runs - skipped)))
    }
    for (const { stderr } of riders) createInterface(stderr).on("line", onLine)
  }).finally(() => stop(riders))
  const round = (value) => +value.toPrecision(3)
  return {
    "Runs/s": round(1000 / ms),
    "queued/s": round(runs / queueing),
    "Rider CPU, ms": round(rider),
    ...(store && {
      "database CPU, ms": round(database),
      kB: round(((await databaseSize()) - sizeBefore) / runs / 1000),
    }),
    load: round(loadavg()[0]),
  }
}

write(
  "ops.json",
  readFileSync(inProject("examples/ops/search-price.ops.json"), "utf8").replace(PORT, new URL(shop.origin).port),
)
await timed("", "record search-price --ops ops.json --input query=lamp")
write("browserflow.config.ts", CONFIG)
await timed(url, "runs")

const table = {}
const add = async (name, ...round) => {
  table[name] = await measure(...round)
  console.error(name, JSON.stringify(table[name]))
}
for (const count of [1, 2, 4]) await add(`nothing, ${count} on PostgreSQL`, url, count, "bench:nothing", RUNS)
const listing = await timed(url, "runs --json")
await add("nothing, 1 on files", "", 1, "bench:nothing", Math.ceil(RUNS / 4))
await add("price search, 1 on PostgreSQL", url, 1, "browser:search-price", BROWSER_RUNS)
await add("price search, 1 on files", "", 1, "browser:search-price", BROWSER_RUNS)
console.table(table)
console.log(`Listing ${3 * RUNS} Runs: ${listing.toFixed(2)} s.`)

const idle = startRiders(url, 4)
await Promise.all(idle.map(({ stderr }) => once(stderr, "data")))
await sleep(IDLE_MS / 4)
const before = databaseCpu()
await sleep(IDLE_MS)
console.log(
  `An idle Rider: ${(((databaseCpu() - before) / idle.length / IDLE_MS) * 1000).toFixed(1)} ms of the database's CPU a second.`,
)
await stop(idle)

await shop.close()
await server.remove()
rmSync(cwd, { recursive: true })
