// The inspector's page with 10,000 Runs and tables of 100,000 lines, from a server that has just started.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { importSource, launchPeer, median } from "./support.mjs"

const [ROWS, LINES, ROUNDS] = [10_000, 100_000, 3]
const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url))

const { encodeLine } = await importSource("src/core/journal/Lines.ts")
const { idAfter, newRunId } = await importSource("src/core/journal/RunId.ts")
const cwd = mkdtempSync(join(tmpdir(), "browserflow-bench-"))

const write = (file, text) => {
  const path = join(cwd, ".browserflow", file)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
}
const writeRun = (start, input, output) => {
  const events = [
    { kind: "run.start", ...start },
    { kind: "flow.start", spec: {}, input },
    { kind: "flow.end", output },
    { kind: "run.end", status: "succeeded" },
  ]
  const at = new Date().toISOString()
  write(
    `runs/${start.runId}/journal.jsonl`,
    events.map((event, line) => encodeLine({ at, ...event }, line + 1)).join(""),
  )
  return start.runId
}
const items = (from, count, rise = 0) =>
  Array.from({ length: count }, (_, index) => {
    const number = from + index
    const amount = ((number * 7919) % 9973) + (number % 100 === 0 ? rise : 0)
    const price = { amount, currency: "USD", text: `$${amount}.00` }
    return {
      sku: `S${number}`,
      name: `Item ${(number * 104_729) % 99_991}`,
      price,
      stock: number % 50,
      url: `/p/${number}`,
    }
  })

const batch = newRunId(ROWS)
const inputs = Array.from({ length: ROWS }, (_, page) => ({ page }))
write(`batches/${batch}/state.json`, JSON.stringify({ format: 1, spec: { name: "pages" }, sources: {}, inputs }))
for (const [at, input] of inputs.entries())
  writeRun({ runId: idAfter(batch, at + 1), flow: "pages", batch, row: at + 1 }, input, {
    items: items((at * LINES) / ROWS, LINES / ROWS),
  })
const [, run] = [0, 1].map((rise) => writeRun({ runId: newRunId(), flow: "all" }, {}, { items: items(0, LINES, rise) }))

const browser = await launchPeer()
const times = new Map()
const round = async () => {
  const server = spawn(process.execPath, [CLI, "inspect", "--port", "0", "--json"], { cwd })
  const [[line], page] = await Promise.all([once(server.stdout, "data"), browser.newPage({ locale: "en-US" })])
  const { url } = JSON.parse(line)
  page.setDefaultTimeout(120_000)
  const shows = (selector, text) =>
    page.waitForFunction(
      ([selector, text]) => new RegExp(text).test(document.querySelector(selector)?.textContent),
      [selector, text],
    )
  const timed = async (name, ...steps) => {
    const began = performance.now()
    for (const step of steps) await step()
    times.set(name, [...(times.get(name) ?? []), performance.now() - began])
  }
  const press = (name) => () => page.getByRole("button", { name, exact: true }).click()
  const save = (name) => () => Promise.all([page.waitForEvent("download"), press(name)()])
  try {
    await timed(
      "the list of Runs, whole",
      () => page.goto(url),
      () => shows(".segments", "all 10,002"),
    )
    await timed(
      "a Run's table: its first page",
      () => page.goto(`${url}#/runs/${run}/results`),
      () => shows(".grid tbody", "S0"),
    )
    await timed("its changes, after that", () => shows("[aria-label=Changes]", "changes 1,000"))
    await timed("the next page", press("Next"), () => shows(".pager", "^101"))
    await timed("sorting by a text", press("name"), () => shows(".pager", "^1–"))
    await timed(
      "the first search",
      () => page.getByRole("searchbox").fill("S5432"),
      () => shows("[role=status]", "^11 of"),
    )
    await timed(
      "another search",
      () => page.getByRole("searchbox").fill("S54321"),
      () => shows("[role=status]", "^1 of"),
    )
    await page.getByRole("searchbox").fill("")
    await shows("[role=status]", "^100,000")
    await timed("saving as CSV", save("Save as CSV"))
    await timed("saving as xlsx", save("Save as xlsx"))
    await timed(
      "a batch's table: its first page",
      () => page.goto(`${url}#/batches/${batch}`),
      () => shows(".grid th", "row"),
    )
    await timed("all its rows, after that", () => shows("[role=status]", "^100,000 lines$"))
    await timed("asking again, with nothing new", () => fetch(`${url}api/batches/${batch}/results`))
    await page.goto(url)
    await shows(".segments", "all 10,002")
    const runId = writeRun({ runId: newRunId(), flow: "new" }, {}, {})
    await timed("a new Run shows in the list", () => shows(".runs", runId))
    rmSync(join(cwd, ".browserflow", "runs", runId), { recursive: true })
  } finally {
    server.kill()
    await page.close()
  }
}
try {
  for (let count = 0; count < ROUNDS; count++) await round()
  console.table([...times].map(([what, ms]) => ({ what, ms: Math.round(median(ms)) })))
} finally {
  await browser.close()
  rmSync(cwd, { recursive: true, force: true })
}
