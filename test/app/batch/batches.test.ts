import { expect, it, vi } from "vitest"
import { machine } from "../../support/faults.js"
import { NEVER, serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

/** A Flow that looks its row up and then posts it, on a site where `look` and `save` may misbehave. */
const orders = async (count, { look, save } = {}) => {
  const faults = { look, save }
  const site = await serve({
    "/look": ({ query }) => faults.look?.(Number(query.get("n"))) ?? { json: Number(query.get("n")) * 10 },
    "/save": ({ body }) => faults.save?.(Number(body)) ?? "Saved",
  })
  const numbers = Array.from({ length: count }, (_, index) => index + 1)
  const space = workspace({
    "rows.csv": ["n", ...numbers].join("\n"),
    "flow.json": {
      name: "order",
      inputs: { n: { type: "number" }, token: { type: "string", secret: true } },
      steps: [
        {
          id: "look",
          use: "http:get",
          with: { url: `${site.origin}/look?n=\${{ input.n }}`, bearer: "${{ input.token }}" },
        },
        { id: "save", use: "http:post", with: { url: `${site.origin}/save`, body: "${{ input.n }}" } },
      ],
      output: { tenfold: "${{ steps.look.body }}" },
    },
  })
  const env = { BROWSERFLOW_SECRET_TOKEN: "a-long-token" }
  return {
    site,
    space,
    faults,
    numbers,
    json: (line) => space.json(line, { env }),
    start: (line) => space.start(line.split(" "), { env }),
    saved: () => site.posts.map((post) => Number(post.split(" ")[1])).sort((a, b) => a - b),
    lines: () => space.read("out.jsonl").trim().split("\n").map(JSON.parse),
  }
}

const until = (condition) => vi.waitUntil(condition, { timeout: 60_000 })

it("a failed row stops no other, the results keep their order, and resume does only what is left", async () => {
  const look = (n) => (n === 1 ? { json: 10, delay: 300 } : n === 3 ? { status: 500 } : undefined)
  const { json, lines, saved, faults, numbers } = await orders(6, { look })
  const first = await json("run flow.json --rows rows.csv --out out.jsonl")
  expect(first).toMatchObject({ exit: 1, rows: 6, succeeded: 5, failed: 1, diagnostic: { code: "batch.failed" } })
  expect(first.stderr).toMatch(/✗ row 3 of 6 \(\w{26}\), look/)
  expect(lines().map(({ row }) => row)).toEqual(numbers)
  expect(lines()[1]).toMatchObject({ status: "succeeded", input: { n: 2 }, output: { tenfold: 20 }, warnings: [] })
  expect(lines()[1].input).toEqual({ n: 2 })

  faults.look = undefined
  expect(await json("resume last")).toMatchObject({ exit: 0, batchId: first.batchId, succeeded: 6 })
  expect(lines().map(({ output }) => output.tenfold)).toEqual([10, 20, 30, 40, 50, 60])
  expect(saved()).toEqual(numbers)
  expect(await json(`replay ${lines()[2].runId}`)).toMatchObject({ exit: 0, output: { tenfold: 30 } })
})

it("a killed batch is finished without its rows file, is not pruned meanwhile, and repeats no commit", async () => {
  const { json, start, site, space, lines, saved, faults, numbers } = await orders(8, {
    save: (n) => (n === 3 || n === 4 ? NEVER : undefined),
  })
  const { child, ended } = start("run flow.json --rows rows.csv --out out.jsonl --concurrency 2")
  await until(() => site.posts.length === 4)
  expect((await json("resume last")).diagnostic.code).toBe("run.busy")
  child.kill("SIGKILL")
  await ended
  space.write("rows.csv", "")
  faults.save = undefined
  expect((await json("prune --older-than 0s")).removed).toEqual([])

  const refused = await json("resume last --assume done")
  expect(refused).toMatchObject({ exit: 2, diagnostic: { message: expect.stringContaining("2 rows are in doubt") } })
  expect(await json("resume last")).toMatchObject({
    exit: 1,
    succeeded: 6,
    failed: 2,
    warnings: [],
    diagnostic: { hint: expect.stringMatching(/Row 3, .*--assume done\n.*not-done\n.*Row 4, /) },
  })
  expect(lines()[2].diagnostic.code).toBe("run.step.in_doubt")
  expect((await json(`resume ${lines()[2].runId} --assume done`)).exit).toBe(0)
  expect(await json("resume last --assume done")).toMatchObject({ exit: 0, succeeded: 8 })
  expect(lines().map(({ row, status }) => [row, status])).toEqual(numbers.map((row) => [row, "succeeded"]))
  expect(saved()).toEqual(numbers)
  expect((await json("prune --older-than 0s")).removed).toHaveLength(8)
})

it("Ctrl-C lets the rows under way finish, and starts no other", async () => {
  const { start, json, site, saved, numbers } = await orders(6, { save: () => ({ delay: 700 }) })
  const { child, ended } = start("run flow.json --rows rows.csv --concurrency 2")
  await until(() => site.posts.length === 2)
  // Under npx it comes twice: from the terminal, and from npm.
  child.kill("SIGINT")
  setTimeout(() => child.kill("SIGINT"), 20)
  const { exit, stdout, stderr } = await ended
  expect({ exit, saved: saved(), printed: stdout.trim().split("\n").length }).toEqual({
    exit: 130,
    saved: [1, 2],
    printed: 2,
  })
  expect(stderr).toContain("browserflow resume")
  expect((await json("resume last --concurrency 4")).results.map(({ row }) => row)).toEqual(numbers)
  expect(saved()).toEqual(numbers)
})

it("--rate spaces the starts, and --concurrency bounds them", async () => {
  let [open, most] = [0, 0]
  const look = async () => {
    most = Math.max(most, ++open)
    await new Promise((resolve) => setTimeout(resolve, 150))
    open--
    return { json: 0 }
  }
  const { json } = await orders(5, { look })
  await json("run flow.json --rows rows.csv --concurrency 2")
  expect(most).toBe(2)
  await json("run flow.json --rows rows.csv --rate 300/min")
  const starts = (await json("runs --limit 5")).runs.map(({ startedAt }) => Date.parse(startedAt))
  expect(starts[0] - starts[4]).toBeGreaterThan(700)
})

it.each([
  ["--rows rows.csv --rate fast", "such as 30/min"],
  ["--rows rows.csv --concurrency 0", "from 1 to"],
  ["--rows rows.csv --out rows.csv", "overwrite the file"],
  ["--rows rows.csv --out .browserflow/runs/X/journal.jsonl", "which browserflow keeps"],
  ["--input n=1 --rate 1/s", "goes with --rows"],
  ["--rows rows.csv --queue --rate 1/s", "browserflow rider"],
])("run %s is refused before any Run", async (flags, words) => {
  const { json, site } = await orders(2)
  const { exit, stderr } = await json(`run flow.json ${flags}`)
  expect({ exit, requests: site.requests }).toEqual({ exit: 2, requests: [] })
  expect(stderr).toContain(words)
})

it("--row settles several rows in doubt at once, and none where one of them is not", async () => {
  const { json, faults, saved } = await orders(6, { save: (n) => (n > 1 ? { status: 500 } : undefined) })
  const { batchId, diagnostic } = await json("run flow.json --rows rows.csv")
  expect(diagnostic.hint).toContain(`resume ${batchId} --row 2-6 --assume not-done`)
  faults.save = undefined
  for (const [flags, words] of [
    ["--assume done --row 1,2", "row 1 is not in doubt"],
    ["--assume done --row 2,7", "which are 1 to 6"],
    ["--assume done --row 2,,3", "such as 3,7"],
    ["--row 2", "goes with --assume"],
  ])
    expect(await json(`resume last ${flags}`)).toMatchObject({ exit: 2, stderr: expect.stringContaining(words) })
  expect(await json("resume last --assume done --row 2,3 --row 6")).toMatchObject({ succeeded: 4, failed: 2 })
  expect(await json("resume last --assume not-done --row 4-5")).toMatchObject({ exit: 0, succeeded: 6 })
  expect(saved()).toEqual([1, 2, 3, 4, 4, 5, 5, 6])
})

it.each([
  ["before its first row", '"row":1[,}]', 0],
  ["as a row starts", '"row":4,"sum"', 3],
  ["as its results are written", '^\\{"row":3', 3],
])("a full disk %s stops the batch, which names itself and is found as last", async (_, FULL_AT, count) => {
  const { json, saved, numbers, lines, space } = await orders(8)
  const disk = machine({ FULL_AT, BROWSERFLOW_SECRET_TOKEN: "a-long-token" })
  const full = await space.json("run flow.json --rows rows.csv --out out.jsonl --concurrency 1", disk)
  expect(full).toMatchObject({ exit: 1, diagnostic: { code: "file.unwritable" } })
  expect(full.stderr).toMatch(new RegExp(`the disk is full.*\n.*browserflow resume ${full.batchId}`))
  const { runs } = await json("runs")
  expect([saved().length, runs.length <= count + 1]).toEqual([count, true])
  if (runs[0].status === "interrupted") expect((await json(`resume ${runs[0].runId}`)).stderr).toContain(full.batchId)
  expect(await json("resume last")).toMatchObject({ exit: 0, batchId: full.batchId })
  expect([saved(), lines().length]).toEqual([numbers, 8])
})

it("a batch that stopped before it had any Run is the last", async () => {
  const { json, space, saved } = await orders(2)
  await json("run flow.json --input n=9")
  space.write("out.csv/in-the-way", "")
  const { batchId } = await json("run flow.json --rows rows.csv --out out.csv")
  expect(await json("resume last --out out.jsonl")).toMatchObject({ exit: 0, batchId })
  expect(saved()).toEqual([1, 2, 9])
})

it("a second batch is refused the file that one is writing, from any workspace, and leaves nothing to resume", async () => {
  let open = null
  const gate = new Promise((resolve) => (open = resolve))
  const { start, space, site, lines, numbers } = await orders(3, { save: (n) => (n === 2 ? gate : undefined) })
  const other = await orders(2)
  const { ended } = start("run flow.json --rows rows.csv --out out.jsonl --concurrency 1")
  await until(() => site.posts.length === 2)
  const refused = await other.json(`run flow.json --rows rows.csv --out ${space.path("out.jsonl")}`)
  open("Saved")
  expect([refused.diagnostic.code, (await other.json("resume last")).diagnostic.code]).toEqual([
    "run.busy",
    "run.unknown",
  ])
  expect([(await ended).exit, lines().map(({ row }) => row)]).toEqual([0, numbers])
  expect(space.list().filter((file) => file.includes("lock"))).toEqual([])
})

it("last is what was started last, though an earlier start had its clock a day ahead", async () => {
  const { json, space } = await orders(2)
  const ahead = machine({ CLOCK_AHEAD_MS: "86400000", BROWSERFLOW_SECRET_TOKEN: "a-long-token" })
  const early = await space.json("run flow.json --input n=1", ahead)
  const { batchId } = await json("run flow.json --rows rows.csv")
  expect((await json("resume last")).batchId).toBe(batchId)
  const { runId } = await json("run flow.json --input n=2")
  expect([(await json("resume last")).runId, (await json("runs")).runs.at(-1).runId]).toEqual([runId, early.runId])
  expect((await json("prune --older-than 0s")).removed).toHaveLength(3)
})

it("a default stands in beside an unread column only where no Tool can commit, or an option says so", async () => {
  const site = await serve({ "/": "ok" })
  const flow = (use, more) => ({
    name: "order",
    inputs: { item: { type: "string" }, quantity: { type: "number", default: 1 } },
    steps: [{ id: "a", use, with: { url: site.origin, ...more } }],
  })
  const { json } = workspace({
    "rows.csv": "item,Menge\nlamp,50",
    "look.json": flow("http:get"),
    "order.json": flow("http:post", { body: "${{ input.quantity }}" }),
  })
  expect((await json("run look.json --rows rows.csv --out out.csv")).exit).toBe(0)
  expect((await json("run order.json --rows rows.csv --out out.csv")).diagnostic.code).toBe("rows.column_unused")
  await json("run order.json --rows rows.csv --out out.csv --column quantity=Menge")
  await json("run order.json --rows rows.csv --out out.csv --input quantity=2")
  expect(site.posts).toEqual(["/ 50", "/ 2"])
})
