// How many characters an agent gets for its first look at each page in a folder, beside Playwright's outline for agents.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { connect } from "./mcp.mjs"
import { launchPeer, pathArgument, serve } from "./support.mjs"

const folder = pathArgument("node bench/looks.mjs FOLDER")
const site = await serve()
const peer = await launchPeer()
const page = await peer.newPage({ viewport: { width: 1280, height: 720 } })
const workspace = mkdtempSync(join(tmpdir(), "browserflow-bench-"))
const client = await connect(workspace, ["--author", new URL(site.url).origin])
const call = (verb, given) => client.callTool({ name: `draft_${verb}`, arguments: given })

const table = {}
for (const file of readdirSync(folder).filter((name) => name.endsWith(".html"))) {
  site.html = readFileSync(join(folder, file), "utf8")
  const { content, structuredContent } = await call("open", { name: "look", url: site.url })
  if (!structuredContent) throw new Error(`${file}: ${content[0].text}`)
  await call("discard", { draft: structuredContent.draft })
  await page.goto(site.url)
  table[file] = {
    browserflow: content[0].text.length,
    "lines shown": structuredContent.page.match(/\[ref=e\d+\]$/gm).length,
    "left out": Number(/^Left out: (\d+)/m.exec(structuredContent.page)?.[1] ?? 0),
    Playwright: (await page.ariaSnapshot({ mode: "ai" })).length,
  }
}
console.table(table)
console.log(`The six tools take ${JSON.stringify((await client.listTools()).tools).length} characters.`)
await Promise.all([client.close(), peer.close()])
rmSync(workspace, { recursive: true })
