import { once } from "node:events"
import { mkdirSync } from "node:fs"
import { request } from "node:http"
import { text } from "node:stream/consumers"
import { expect, it } from "vitest"
import { newRunId } from "../../src/core/journal/RunId.js"
import { listRuns } from "../../src/host/store/Summaries.js"
import { workspace } from "../support/workspace.js"
import { inspect, writeRun } from "./support.js"

const ask = async (url, path, options = {}) => {
  const [response] = await once(
    request(url, { path: new URL(url).pathname + path.slice(1), ...options }).end(),
    "response",
  )
  return { status: response.statusCode, headers: response.headers, body: await text(response) }
}

it("serves on loopback, only reads, answers only its own page, and ends with 0", async () => {
  const space = workspace({ "private.json": "{}" })
  const { runId } = writeRun(space, {})
  const files = space.list()
  const { url, child } = await inspect(space, "last")
  expect(url).toMatch(new RegExp(`^http://127\\.0\\.0\\.1:\\d+/[0-9a-f]{32}/#/runs/${runId}$`))
  const { host, port } = new URL(url)
  const statusOf = async (path, options) => (await ask(url, path, options)).status

  for (const headers of [{}, { host: `localhost:${port}` }, { origin: `http://${host}` }])
    expect(await statusOf("/api/runs", { headers })).toBe(200)
  for (const headers of [
    { host: "shop.example" },
    { host: `localhost.shop.example:${port}` },
    { origin: "https://shop.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "cross-site" },
  ])
    expect(await statusOf("/api/runs", { headers })).toBe(403)
  for (const method of ["POST", "PUT", "DELETE", "OPTIONS"])
    expect(await statusOf(`/api/runs/${runId}`, { method })).toBe(405)
  for (const path of [
    "/../private.json",
    "/api/runs/..%2F..%2Fprivate.json",
    `/api/runs/${newRunId()}`,
    `/api/runs/${runId}/snapshots/..%2Fjournal.jsonl`,
    `/api/runs/${runId}/entries/99`,
    "/api/recordings/..%2Fprivate/versions/1.0.0",
    "/api/recordings/constructor/versions/name",
    "/api/%zz",
  ])
    expect([path, await statusOf(path)]).toEqual([path, 404])
  expect(await ask(url, "/", { method: "HEAD" })).toMatchObject({
    status: 200,
    body: "",
    headers: { "content-security-policy": expect.stringContaining("default-src 'none'") },
  })

  expect(await space.json(`inspect --port ${port}`)).toMatchObject({
    diagnostic: { code: "inspect.port_unavailable", message: expect.stringContaining("another program") },
  })
  child.kill("SIGINT")
  expect([await once(child, "exit"), space.list()]).toEqual([[0, null], files])
})

it("shows nothing without the token of its address, which is new at each start", async () => {
  const space = workspace()
  writeRun(space, { flow: "private" })
  const [url, other] = [new URL((await inspect(space)).url), new URL((await inspect(space)).url)]
  expect((await ask(url, "/api/runs")).body).toContain("private")
  for (const path of ["/", "/api/runs", "//api/runs", `${other.pathname}api/runs`, `${url.pathname.slice(0, -2)}/`])
    expect(await ask(url.origin, path)).toMatchObject({ status: 403, body: expect.stringContaining("whole address") })
})

it.each([
  ["inspect --out a.html", "usage.invalid"],
  ["inspect last --out flow.yaml", "usage.invalid"],
  ["inspect --port 70000", "usage.invalid"],
  ["inspect last", "run.unknown"],
  ["inspect flow.yaml", "journal.invalid"],
])("refuses %s", async (line, code) => {
  const space = workspace({ "flow.yaml": "name: f\n" })
  expect([await space.json(line), space.list()]).toMatchObject([{ exit: 2, diagnostic: { code } }, ["flow.yaml"]])
})

it("lists Runs whatever their size or damage, old and new alike", () => {
  const space = workspace()
  const long = "x".repeat(40_000)
  const write = (change, run = {}) => {
    const { journal } = writeRun(space, run)
    space.write(journal, change(space.read(journal)))
  }
  const kinds = () => {
    write((text) => text, { output: long })
    write((text) => text, { diagnostic: { code: "a.b", message: long } })
    write((text) => text.slice(0, -9), { output: long })
    write((text) => text.replace("succeeded", "succeedex"))
    write(() => "no Journal\n")
    write(() => "")
    mkdirSync(space.path(`.browserflow/runs/${newRunId()}`))
  }
  const expected = [" interrupted", " damaged", "f damaged", "f interrupted", "f failed", "f succeeded"]
  kinds()
  for (let count = 0; count < 50; count++) writeRun(space, {})
  kinds()
  write((text) => text.replace("flow.end", "flow.enX"))
  const listed = listRuns(space.folder).map(({ flow, status }) => `${flow} ${status}`)
  expect([listed.slice(0, 7), listed.slice(57), listRuns(space.folder, 2).length]).toEqual([
    ["f damaged", ...expected],
    expected,
    2,
  ])
})
