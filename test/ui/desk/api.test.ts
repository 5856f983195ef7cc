import { request } from "node:http"
import { expect, it } from "vitest"
import { NEVER, serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"
import { writeRun } from "../support.js"
import { allIn, orderDesk, sheet, startUi } from "./support.js"

const posting = (origin, more = {}) => ({
  name: "post",
  inputs: { item: { type: "string" }, count: { type: "number", default: 1 }, ...more.inputs },
  steps: [
    {
      id: "post",
      use: "http:post",
      with: { url: `${origin}/order`, json: { item: "${{ input.item }}", count: "${{ input.count }}" }, ...more.with },
    },
  ],
  output: "${{ steps.post.body }}",
})

/** A Flow that posts, so that these tests need no browser. */
const postDesk = async (answer = () => ({ json: "ok" }), more = {}, args = []) => {
  const site = await serve({ "/order": answer })
  const space = workspace({ "post.json": posting(site.origin, more) })
  const start = () => startUi(space, ["post.json", ...args])
  const items = () => site.requests.map(({ body }) => JSON.parse(body).item)
  return { site, space, start, items, ui: await start() }
}

const WITH_TOKEN = { inputs: { token: { type: "string", secret: true } }, with: { bearer: "${{ input.token }}" } }

const statusOf = (url, { chunks = [], ...options }) =>
  new Promise((resolve, reject) => {
    const sent = request(url, options, (response) => resolve(response.resume().statusCode)).on("error", reject)
    for (const chunk of chunks) sent.write(chunk)
    sent.end()
  })

it("does a Run once for each key, also after a restart, and refuses the key for other inputs", async () => {
  const { ui, start, items } = await postDesk()
  const run = ({ call }, input, key) => call("POST tasks/post/runs?wait=60", { input }, key)
  expect(await run(ui, { item: "a" })).toMatchObject({ http: 400, failure: { message: /Idempotency-Key/ } })

  const [first, twin] = await Promise.all([run(ui, { item: "a" }, "k"), run(ui, { item: "a", count: "1" }, "k")])
  expect(first).toMatchObject({ http: 200, status: "succeeded", output: "ok" })
  expect(twin).toEqual(first)
  expect((await run(ui, { item: "b" }, "k")).failure.message).toContain("other inputs")
  expect(await ui.stop()).toBe(0)

  const next = await start()
  expect(await run(next, { item: "a" }, "k")).toMatchObject({ status: "succeeded", runId: first.runId, output: "ok" })
  expect((await run(next, { item: "b" }, "k")).http).toBe(400)
  expect(items()).toEqual(["a"])
})

it("finishes the same batch for the same key after a crash, and settles a doubt once for each key", async () => {
  let fate = NEVER
  const { ui, start, items } = await postDesk(({ body }) => (body.includes('"b"') ? fate : { json: "ok" }), {}, [
    "--concurrency",
    "1",
  ])
  const rows = () => sheet("item\na\nb\nc\n")
  const { batchId, http } = await ui.call("POST tasks/post/batches", rows(), "k")
  expect(http).toBe(202)
  await expect.poll(items).toEqual(["a", "b"])
  expect(await ui.call(`POST runs/${batchId}/resume`)).toMatchObject({ http: 409, failure: { code: "run.busy" } })
  await ui.stop("SIGKILL")

  const second = await start()
  expect(await second.call("POST tasks/post/batches?wait=60", rows(), "k")).toMatchObject({
    batchId,
    status: "failed",
    rows: { total: 3, succeeded: 2, failed: 1 },
  })
  expect(items()).toEqual(["a", "b", "c"])
  const { open } = await second.call(`GET leftovers/${batchId}`)
  expect(open).toMatchObject([{ kind: "doubt", row: 2, input: { item: "b" } }])

  // It ends in doubt again. The same request, sent once more, is not a word on that.
  fate = { status: 502 }
  const settle = ({ call }, key) => call(`POST runs/${open[0].runId}/resume?wait=60`, { assume: "not-done" }, key)
  expect((await settle(second)).http).toBe(400)
  expect((await settle(second, "word")).status).toBe("failed")
  await expect.poll(async () => (await second.call(`GET leftovers/${batchId}`)).open[0].said).toContain("attempt 2")
  const late = { assume: "not-done", doubt: open[0].doubt }
  expect((await second.call(`POST runs/${open[0].runId}/resume?wait=60`, late, "of another tab")).http).toBe(400)
  await second.stop()
  expect((await settle(await start(), "word")).diagnostic.code).toBe("run.step.in_doubt")
  expect(items()).toEqual(["a", "b", "c", "b"])
})

it("puts a corrected row in the old one's place, for the page and for resume, however often it is corrected", async () => {
  const { space, refused, lost, orders } = await orderDesk()
  refused.add("lmap").add("lapm")
  space.write("rows.csv", "item\nlmap\n")
  const { batchId } = await space.json(["run", "browser:order", "--rows", "rows.csv", "--out", "out.csv"])
  const [one, other] = await Promise.all([startUi(space), startUi(space)])
  const waiting = async () => (await one.call(`GET leftovers/${batchId}`)).open.filter((run) => !run.correctedBy)
  const correct = ({ call }, runId, item) => call("POST reruns?wait=60", { runs: [{ runId, input: { item } }] })

  const [first] = await waiting()
  await correct(one, first.runId, "lapm")
  await expect.poll(waiting).toMatchObject([{ kind: "rejected", row: 1, input: { item: "lapm" } }])
  const [second] = await waiting()
  lost.add("lamp")
  await Promise.all([one, other].map((ui) => correct(ui, second.runId, "lamp")))
  await expect.poll(waiting).toMatchObject([{ kind: "doubt", row: 1, input: { item: "lamp" } }])

  refused.clear()
  expect((await space.json(["resume", first.runId])).diagnostic.message).toContain(`anew as the Run ${second.runId}`)
  expect((await space.json(["resume", "last"])).diagnostic.hint).toContain(
    `resume ${(await waiting())[0].runId} --assume`,
  )
  expect(await space.json(["resume", batchId, "--assume", "done"])).toMatchObject({ succeeded: 1, failed: 0 })
  expect(space.read("out.csv")).toMatch(/1,.*lamp.*succeeded/)
  await expect.poll(async () => (await one.call(`GET batches/${batchId}`)).counts).toEqual({ succeeded: 1 })
  expect(orders).toEqual(["1 lamp"])
})

it("refuses what is wrong before there is a job, and starts nothing but its tasks", async () => {
  const { ui, space, items } = await postDesk()
  space.write("other.json", posting("http://127.0.0.1:1"))
  const refusals = [
    ["POST tasks/post/runs", { input: {} }, 400, /needs the input "item"/],
    ["POST tasks/post/runs", { input: { item: "a", count: "many" } }, 400, /"count" must be a number/],
    ["POST tasks/post/runs", { inputs: {} }, 400, /unknown key "inputs"/],
    ["POST tasks/post/runs", "{", 400, /not JSON/],
    ["POST tasks/post/runs", `{"input":{"item":${"[".repeat(5000)}${"]".repeat(5000)}}}`, 400, /nested/],
    ["POST tasks/post/runs?wait=soon", { input: { item: "a" } }, 400, /"wait"/],
    ["POST tasks/other.json/runs", {}, 404, /no task/],
    ["POST tasks/http:get/runs", {}, 404, /no task/],
    [
      "POST watches",
      { task: "other.json", cron: "* * * * *", to: "a", condition: { kind: "failure" } },
      404,
      /no task/,
    ],
    ["POST tasks/post/batches", {}, 400, /multipart/],
    ["POST tasks/post/batches", sheet("name\na\n"), 400, /no column is named/],
    ["POST runs/last/resume", {}, 404, /no Run or batch/],
    ["POST repairs", { name: "post", run: "post.json" }, 404, /no Run or batch/],
    ["POST jobs/none/stop", {}, 404, /no job/],
    ["DELETE watches/..%2Fpost", {}, 404, /no watch/],
  ]
  for (const [line, body, http, message] of refusals)
    expect(await ui.call(line, body, "k"), line).toMatchObject({
      http,
      failure: { message: expect.stringMatching(message) },
    })
  expect(await ui.call("GET jobs")).toEqual([])
  expect(items()).toEqual([])
})

it("needs the token and its own origin for everything, and limits a body", async () => {
  const { ui, items } = await postDesk()
  const address = `${ui.url}api/tasks/post/runs`
  const post = (url, headers, chunks = ['{"input":{"item":"a"}}']) =>
    statusOf(url, { method: "POST", headers: { "idempotency-key": "k", ...headers }, chunks })
  expect(ui.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\w{32}\/$/)
  expect(await post(new URL("/api/tasks/post/runs", ui.url))).toBe(403)
  expect(await post(address.replace(/\w{32}/, "0".repeat(32)))).toBe(403)
  for (const headers of [
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { host: "shop.test" },
    { "sec-fetch-site": "same-site" },
  ])
    expect(await post(address, headers), JSON.stringify(headers)).toBe(403)
  expect(await post(address, {}, [Buffer.alloc(2 ** 21, " "), " "])).toBe(413)
  expect(await post(address.replace("runs", "batches"), { "content-length": 2 ** 30 }, [""])).toBe(413)
  expect(items()).toEqual([])
})

it("keeps its address with BROWSERFLOW_UI_TOKEN, unless that is weak", async () => {
  const space = workspace()
  const token = "0123456789abcdef0123456789"
  expect((await startUi(space, [], { BROWSERFLOW_UI_TOKEN: token })).url).toContain(`/${token}/`)
  const { exit, stderr } = await space.cli("ui --port 0", { env: { BROWSERFLOW_UI_TOKEN: "hunter2" } })
  expect([exit, stderr.includes("hunter2")]).toEqual([2, false])
})

it("uses a secret that is entered or named, gives none back, and takes no source that was not set aside", async () => {
  const { ui, site, space } = await postDesk(({ headers }) => ({ json: headers.authorization }), WITH_TOKEN, [
    "--secret",
    "other=cmd:echo from-a-command",
  ])
  const run = (key) => ui.call("POST tasks/post/runs?wait=60", { input: { item: "a" } }, key)
  const give = (secret) => ui.call("PUT secrets/token", secret)
  expect((await run("1")).failure.code).toBe("secret.missing")

  expect(await give({ value: "entered-token-1" })).toMatchObject({ from: "value" })
  expect((await run("1")).output).toBe("Bearer [secret:token]")
  const replies = [await ui.call("GET secrets"), await ui.call("GET overview"), await give({ value: 123456789 })]
  expect(JSON.stringify([replies, ui.said, allIn(space)])).not.toMatch(/entered-token|from-a-command|123456789/)

  space.write("secrets/token.txt", "token-in-a-file\n")
  await give({ source: "file:secrets/token.txt" })
  await run("2")
  expect(site.requests.map(({ headers }) => headers.authorization)).toEqual([
    "Bearer entered-token-1",
    "Bearer token-in-a-file",
  ])

  for (const source of [
    "cmd:echo hello",
    "env:OTHER",
    "file:post.json",
    "file:secrets/../post.json",
    `file:${space.folder}`,
  ])
    expect(await give({ source }), source).toMatchObject({ http: 403, failure: { code: "ui.source_denied" } })
  expect(JSON.stringify(await give({ source: "a-slip-of-the-hand" }))).not.toContain("slip")
  expect(await give({ source: "env:BROWSERFLOW_SECRET_OTHER" })).toMatchObject({ from: "env:BROWSERFLOW_SECRET_OTHER" })
  expect((await ui.call("DELETE secrets/token")).from).toBeUndefined()
})

it("previews a spreadsheet without writing it down, and refuses a column of secrets", async () => {
  const { ui, space, items } = await postDesk(undefined, WITH_TOKEN)
  const preview = (...form) => ui.call("POST tasks/post/preview", sheet(...form))
  const file = "Orders of May\n\nArticle;Count\nlamp;2\ndesk;\n"
  expect(await preview(file)).toMatchObject({
    headers: ["Article", "Count"],
    columns: { count: "Count" },
    diagnostic: { code: "input.missing" },
  })
  expect(await preview(file, { column: { item: "Article" } })).toMatchObject({
    rows: 2,
    first: [
      { item: "lamp", count: 2 },
      { item: "desk", count: 1 },
    ],
  })
  const refused = await preview("item,token\na,in-a-column\n")
  expect(refused.diagnostic.code).toBe("secret.literal")
  expect(JSON.stringify([refused, allIn(space)])).not.toContain("in-a-column")
  expect(items()).toEqual([])
})

it("lets a commit that has begun end when its Run is stopped, and does no later one", async () => {
  const site = await serve({ "/first": () => undefined })
  const step = (id) => ({ id, use: "http:post", with: { url: `${site.origin}/${id}` } })
  const ui = await startUi(workspace({ "two.json": { name: "two", steps: [step("first"), step("second")] } }), [
    "two.json",
  ])
  const { id } = await ui.call("POST tasks/two/runs", {}, "k")
  await expect.poll(() => site.requests.length).toBe(1)
  const stopping = ui.call(`POST jobs/${id}/stop`)
  await expect.poll(async () => (await ui.call(`GET jobs/${id}`)).doing).toBe("stopping")
  site.requests[0].response.end("ok")
  const { status, runId } = await stopping
  expect(status).toBe("stopped")
  expect(await ui.call(`GET leftovers/${runId}`)).toMatchObject({ inDoubt: 0, unfinished: 1 })
  expect(site.posts).toEqual(["/first"])
})

it("finds an old doubt among thousands of Runs", async () => {
  const space = workspace()
  const call = { step: "a", attempt: 1, call: 1 }
  const between = [
    { kind: "step.start", step: "a", attempt: 1, input: {} },
    { kind: "intent", ...call, effect: "net.request", request: {}, digest: "" },
    { kind: "commit", ...call },
  ]
  const diagnostic = { code: "net.timeout", message: "no reply" }
  const { runId } = writeRun(space, { between, diagnostic })
  for (let count = 0; count < 2000; count++) writeRun(space, count % 2 ? { diagnostic } : {})
  const ui = await startUi(space)
  await expect
    .poll(() => ui.call("GET overview"))
    .toMatchObject({ isPartial: false, attention: [{ kind: "doubt", runId }] })
})
