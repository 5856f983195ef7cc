// Going into each row of a list: 100 rows beside 1,000, each in a process of its own.
import { once } from "node:events"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { CLI, runNode } from "../process.mjs"

const PER_PAGE = 25
const rowsOf = (count) => Array.from({ length: count }, (_, id) => `<li><a href="/item?id=${id}">Item ${id}</a></li>`)

const LISTS = {
  "pages with addresses": (count, page) =>
    `<ul>${rowsOf(count)
      .slice(page * PER_PAGE, (page + 1) * PER_PAGE)
      .join("")}</ul>${count > (page + 1) * PER_PAGE ? `<a href="/?count=${count}&page=${page + 1}">Next</a>` : ""}`,
  "pages by script": (count) => `<ul></ul><a href="#" id="next">Next</a><script>
    const rows = ${JSON.stringify(rowsOf(count))}
    const turn = () => {
      document.querySelector("ul").innerHTML = rows.splice(0, ${PER_PAGE}).join("")
      next.hidden = rows.length === 0
      return false
    }
    turn()
    next.onclick = turn</script>`,
}

let list
const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://site")
  const [id, count, page] = ["id", "count", "page"].map((name) => Number(searchParams.get(name)))
  const body = pathname === "/item" ? `<h1>Item ${id}</h1><p class="code">Code ${id}</p>` : list(count, page)
  response.writeHead(200, { "content-type": "text/html" }).end(`<!doctype html>${body}`)
})
await once(server.listen(0, "127.0.0.1").unref(), "listening")

const ops = [
  { op: "navigate", url: `http://127.0.0.1:${server.address().port}/?count=\${{ input.count }}` },
  {
    op: "extract",
    as: "items",
    each: { css: "li" },
    fields: { name: {} },
    key: "name",
    next: { role: "link", name: "Next" },
    do: [
      { op: "click", target: { role: "link", within: "row" } },
      { op: "extract", as: "code", target: { css: ".code" } },
    ],
  },
]

const cwd = mkdtempSync(join(tmpdir(), "browserflow-bench-"))
writeFileSync(join(cwd, "ops.json"), JSON.stringify(ops))

const run = async (count) => {
  const args = [CLI, "run", "items", "--input", `count=${count}`, "--json"]
  const { stdout, seconds, peak } = await runNode(args, { cwd, watchesMemory: true })
  const { items } = JSON.parse(stdout).output
  if (items.length !== count || items.some(({ code }, id) => code !== `Code ${id}`)) throw new Error("wrong rows")
  return { perRow: (1000 * seconds) / count, peak }
}

const table = {}
for (const [kind, draw] of Object.entries(LISTS)) {
  list = draw
  await runNode([CLI, "record", "items", "--ops", "ops.json", "--input", `count=${PER_PAGE + 3}`], { cwd })
  const [few, many] = [await run(100), await run(1000)]
  table[kind] = {
    "ms a row, of 100": Math.round(few.perRow),
    "of 1,000": Math.round(many.perRow),
    time: +(many.perRow / few.perRow).toFixed(2),
    "MiB, at 100": Math.round(few.peak),
    "at 1,000": Math.round(many.peak),
    memory: +(many.peak / few.peak).toFixed(2),
  }
}
rmSync(cwd, { recursive: true })
console.table(table)
