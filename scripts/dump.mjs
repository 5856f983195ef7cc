// Prints a small database of this release as plain SQL, for later releases to open:
// node scripts/dump.mjs > test/fixtures/release-N/database.sql
import { execFile } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { PORT, startShop } from "../examples/shop.mjs"
import { createDatabase, findPostgres, startPostgres } from "./postgres.mjs"

const FLOW = `name: price
inputs: { query: { type: string } }
steps:
  - { id: check, when: "\${{ input.query == '' }}", fail: The query is empty. }
  - { id: lookup, use: browser:search-price, with: { query: "\${{ input.query }}" }, once: "\${{ input.query }}" }
output:
  price: "\${{ steps.lookup == null ? null : steps.lookup.price.amount }}"
  before: "\${{ previous == null ? null : previous.price }}"
`

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url))
const cwd = mkdtempSync(join(tmpdir(), "browserflow-dump-"))
const [server, shop] = await Promise.all([startPostgres(), startShop(0)])
const url = await createDatabase(server.adminUrl)
const run = (program, ...args) =>
  promisify(execFile)(program, args, { cwd, env: { ...process.env, BROWSERFLOW_STORE: url } })
const browserflow = (line) => run(process.execPath, inProject("dist/cli.js"), ...line.split(" "))

const ops = readFileSync(inProject("examples/ops/search-price.ops.json"), "utf8")
writeFileSync(join(cwd, "ops.json"), ops.replace(PORT, new URL(shop.origin).port))
writeFileSync(join(cwd, "flow.yaml"), FLOW)
await browserflow("record search-price --ops ops.json --input query=lamp")
await browserflow("run flow.yaml --input query=mouse")
await browserflow("run flow.yaml --input query=").catch(() => "It is meant to fail.")
await browserflow("run flow.yaml --input query=mouse --queue")

const { stdout } = await run(join(findPostgres(), "pg_dump"), "--no-owner", "--inserts", url)
// Without comments and the commands that only psql knows.
process.stdout.write(stdout.replace(/^(--|\\(un)?restrict ).*\n/gm, "").replace(/\n{2,}/g, "\n"))
await shop.close()
await server.remove()
rmSync(cwd, { recursive: true })
