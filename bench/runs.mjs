// Listing 10,000 Runs from a fresh process, beside a script that only reads the same Journals, in alternating rounds.
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { importSource, launchPeer, median } from "./support.mjs"

const RUNS = 10_000
const ROUNDS = 5
const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url))
const PEER = `for (const id of fs.readdirSync(".browserflow/runs")) {
  const lines = fs.readFileSync(".browserflow/runs/" + id + "/journal.jsonl", "utf8").split("\\n")
  JSON.parse(lines[0]), JSON.parse(lines.at(-2))
}`

const { decodeLines, encodeLine } = await importSource("src/core/journal/Lines.ts")
const { newRunId } = await importSource("src/core/journal/RunId.ts")
const [start, ...rest] = decodeLines(
  readFileSync(new URL("../examples/cheapest.journal.jsonl", import.meta.url), "utf8"),
  "",
)
const tail = rest.map((entry, index) => encodeLine(entry, index + 2)).join("")
const cwd = mkdtempSync(join(tmpdir(), "browserflow-bench-"))
for (let count = 0; count < RUNS; count++) {
  const runId = newRunId()
  const folder = join(cwd, ".browserflow", "runs", runId)
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, "journal.jsonl"), encodeLine({ ...start, runId, flow: `flow-${count % 5}` }, 1) + tail)
}

const timed = async (body) => {
  const began = performance.now()
  await body()
  return performance.now() - began
}
const node = (...args) => timed(() => execFileSync(process.execPath, args, { cwd, maxBuffer: 2 ** 26, stdio: "pipe" }))

const browser = await launchPeer()
/** From asking a server that has just started for its page, until the first rows show. */
const inspector = async () => {
  const server = spawn(process.execPath, [CLI, "inspect", "--port", "0", "--json"], { cwd })
  const [[line], page] = await Promise.all([once(server.stdout, "data"), browser.newPage()])
  try {
    return await timed(() =>
      page.goto(JSON.parse(line).url).then(() => page.waitForFunction(() => document.querySelector("tbody tr"))),
    )
  } finally {
    server.kill()
    await page.close()
  }
}

const ways = {
  "a script that reads each Journal": () => node("-e", PEER),
  runs: () => node(CLI, "runs"),
  "runs --json": () => node(CLI, "runs", "--json"),
  "the inspector's list": inspector,
}
try {
  const times = Object.fromEntries(Object.keys(ways).map((name) => [name, []]))
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, way] of Object.entries(ways)) times[name].push(await way())
  const [peer] = Object.values(times).map(median)
  console.table(
    Object.entries(times).map(([way, ms]) => ({
      way,
      ms: Math.round(median(ms)),
      ratio: +(median(ms) / peer).toFixed(2),
    })),
  )
} finally {
  await browser.close()
  rmSync(cwd, { recursive: true, force: true })
}
