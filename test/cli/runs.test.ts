import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, readFileSync } from "node:fs"
import { text } from "node:stream/consumers"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { findExecutable } from "../../src/browser/launch/Executable.js"
import { get, post } from "../support/runs.js"
import { NEVER, serve } from "../support/site.js"
import { CLI, workspace } from "../support/workspace.js"

const withTool = async (site) => {
  const space = workspace({
    "ops.json": [
      { op: "navigate", url: site.origin },
      { op: "extract", as: "text", target: { css: "p" }, timeout: 0 },
    ],
  })
  await space.cli("record look --ops ops.json --offline")
  return space
}

it("a Journal replays in another workspace, with no browser and no site; --rerun goes live", async () => {
  const site = await serve("<p>first</p>")
  const space = await withTool(site)
  const { runId, journal } = await space.json("run browser:look")
  site.pages = "<p>second</p>"
  const elsewhere = workspace({ "kept.jsonl": space.read(journal) })
  expect(await elsewhere.json("replay kept.jsonl --browser /no/such")).toMatchObject({
    exit: 0,
    runId,
    output: { text: "first" },
  })
  expect([site.requests.length, elsewhere.list()]).toEqual([1, ["kept.jsonl"]])

  const again = await elsewhere.json(`replay ${runId.slice(0, 12).toLowerCase()} --rerun --workspace ${space.folder}`)
  expect(again.output).toEqual({ text: "second" })
  expect((await space.json("runs")).runs).toMatchObject([
    { runId: again.runId, flow: "look", status: "succeeded" },
    { runId },
  ])
})

it("a failed Run gives status 1 with its step and op, and replays that", async () => {
  const space = await withTool(await serve("<b>nothing</b>"))
  const failed = await space.json("run browser:look")
  expect(failed).toMatchObject({ exit: 1, diagnostic: { code: "tool.browser.locator_missing", step: "look", op: 2 } })
  expect(await space.json("replay last")).toMatchObject({
    exit: 1,
    diagnostic: failed.diagnostic,
    journal: failed.journal,
  })
})

it("--browser takes a CDP endpoint, and leaves that browser running", async () => {
  const space = await withTool(await serve("<p>remote</p>"))
  const flags = [
    "--headless",
    "--no-sandbox",
    "--disable-background-networking",
    "--disable-component-update",
    "--remote-debugging-port=0",
    `--user-data-dir=${space.path("profile")}`,
  ]
  const browser = spawn(findExecutable(false), flags, { detached: true, stdio: ["ignore", "ignore", "pipe"] })
  onTestFinished(async () => {
    process.kill(-browser.pid, "SIGKILL")
    await once(browser, "close")
  })
  let log = ""
  browser.stderr.on("data", (chunk) => {
    log += chunk
  })
  const endpoint = await vi.waitUntil(() => /ws:\/\/\S+(?=\s)/.exec(log)?.[0], { timeout: 60_000 })
  for (const _ of [1, 2])
    expect((await space.json("run browser:look", { env: { BROWSERFLOW_BROWSER: endpoint } })).output).toEqual({
      text: "remote",
    })
})

describe.runIf(process.platform === "linux")("a signal", () => {
  const descendantsOf = (pid) => {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean)
    return children.flatMap((child) => [child, ...descendantsOf(child)])
  }
  const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))

  it.each([
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ])("%s gives status %i, leaves no browser, and a Run to resume", async (signal, status) => {
    const site = await serve({ "/": NEVER })
    const space = await withTool(site)
    const { child, ended } = space.start(["run", "browser:look", "--json"])
    await vi.waitUntil(() => site.requests.length > 0, { timeout: 60_000 })
    const browsers = descendantsOf(child.pid)
    expect((await space.json("runs")).runs[0].status).toBe("running")
    expect(await space.json("resume last")).toMatchObject({ exit: 1, diagnostic: { code: "run.busy" } })
    child.kill(signal)
    const { exit, stdout } = await ended
    const { runId, journal, ...rest } = JSON.parse(stdout)
    expect([exit, rest.status, browsers.length > 0]).toEqual([status, "failed", true])
    expect(space.read(journal)).toContain(runId)
    await expect.poll(() => browsers.filter(isAlive)).toEqual([])
    expect((await space.json("runs")).runs[0].status).toBe("interrupted")
    expect((await space.json("replay last")).diagnostic.code).toBe("replay.incomplete")
    site.pages = "<p>back</p>"
    expect((await space.json("resume last")).output).toEqual({ text: "back" })
  })
})

it("a damaged Journal is an error that changes nothing, and hides no other Run", async () => {
  const space = workspace({ "f.json": { name: "f", steps: [{ id: "a", transform: 1 }] } })
  const { journal, runId } = await space.json("run f.json")
  await space.cli("run f.json")
  const damaged = space.read(journal).replace('"succeeded"', '"succeedex"')
  space.write(journal, damaged)
  for (const command of ["replay", "resume"])
    expect(await space.json([command, runId])).toMatchObject({
      exit: 2,
      diagnostic: { code: "journal.damaged", file: journal, line: 6 },
    })
  expect([(await space.json("runs")).runs.map(({ status }) => status), space.read(journal)]).toEqual([
    ["succeeded", "damaged"],
    damaged,
  ])
})

it.skipIf(process.platform === "win32")(
  "a Journal that cannot grow stops the Run before its next commit, and the Run resumes",
  async () => {
    const site = await serve({ "/big": { body: "x".repeat(100_000) } })
    const space = workspace({
      "f.json": {
        name: "f",
        steps: [
          post("first", `${site.origin}/1`, ""),
          get("big", `${site.origin}/big`),
          post("second", `${site.origin}/2`, ""),
        ],
      },
    })
    // The kernel's limit on a file's size stands in for a full disk: the write is cut short, and then fails.
    const limited = spawn(
      "sh",
      ["-c", `trap '' XFSZ; ulimit -f 64; exec "$0" "$1" run f.json --json`, process.execPath, CLI],
      { cwd: space.folder },
    )
    expect(JSON.parse(await text(limited.stdout)).diagnostic).toMatchObject({ code: "file.unwritable" })
    expect(site.posts).toEqual(["/1"])
    expect([(await space.json("resume last")).status, site.posts]).toEqual(["succeeded", ["/1", "/2"]])
  },
)

it("prune deletes finished Runs alone, and keeps once keys", async () => {
  const site = await serve({})
  const order = post("order", site.origin, "", { once: "k" })
  const space = workspace({
    "done.json": { name: "done", steps: [order] },
    "failed.json": { name: "failed", steps: [{ id: "a", fail: "x" }] },
    "half.json": { name: "half", steps: [order, { id: "a", fail: "x" }] },
  })
  for (const name of ["done", "failed", "half", "done"]) await space.cli(`run ${name}.json`)
  expect((await space.json("prune")).removed).toEqual([])
  expect((await space.json("prune --keep 1 --dry-run")).removed).toHaveLength(2)
  await space.cli("prune --older-than 0s")
  expect((await space.json("runs")).runs.map(({ flow }) => flow)).toEqual(["half"])
  await space.cli("run done.json")
  expect(site.posts).toHaveLength(2)
})

it.each([
  ["logs", 'Effect.sync(() => { console.log("noise"); return 1 })', 0],
  [
    "throws outside any Effect",
    'Effect.promise(() => new Promise((done) => { setTimeout(() => { throw new Error("stray") }); setTimeout(done, 60000) }))',
    1,
  ],
  ["waits for nothing", "Effect.promise(() => new Promise(() => {}))", 1],
])("with a custom Tool that %s, standard output is still one document", async (_, body, exit) => {
  const config = `import { Pack, Tool } from "browserflow"; import * as Effect from "effect/Effect"; import { Schema } from "effect"
    export default { packs: [Pack.make({ name: "a", capabilities: [], tools: [Tool.make({ ref: "a:b@1.0.0", capabilities: [], input: Schema.Struct({}), output: Schema.Unknown, run: () => ${body} })] })] }`
  expect(await workspace({ "browserflow.config.ts": config }).json("run a:b")).toMatchObject({
    exit,
    status: exit ? "failed" : "succeeded",
  })
})
