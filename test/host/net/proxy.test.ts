import { once } from "node:events"
import { createServer } from "node:http"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, it, onTestFinished } from "vitest"
import { background } from "../../support/postgres.js"
import { post } from "../../support/runs.js"
import { deadOrigin, serve } from "../../support/site.js"
import { ROOT, workspace } from "../../support/workspace.js"

const PASSWORD = "p@ss word/1234"

/** It answers for every host itself, to those who know its password, and opens no tunnel. */
const startProxy = async () => {
  const seen = []
  const server = createServer(async (request, response) => {
    if (request.headers["proxy-authorization"] !== `Basic ${btoa(`me:${PASSWORD}`)}`)
      return response.writeHead(407, { "proxy-authenticate": "Basic" }).end()
    seen.push(`${request.method} ${request.url} ${await text(request)}`.trim())
    response
      .writeHead(200, { "content-type": "text/html" })
      .end(`<p>Hello, ${request.headers["proxy-authorization"]} ${PASSWORD}</p>`)
  }).on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"))
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return { seen, env: { PROXY: `http://me:${encodeURIComponent(PASSWORD)}@127.0.0.1:${server.address().port}` } }
}

it("the browser and HTTP go through the proxy, whose password is kept nowhere", async () => {
  const [{ seen, env }, site] = [await startProxy(), await deadOrigin()]
  const space = workspace({
    "ops.json": [
      { op: "navigate", url: site },
      { op: "extract", as: "said", target: { css: "p" } },
    ],
    "flow.json": {
      name: "f",
      steps: [
        { id: "page", use: "browser:task" },
        { id: "hook", use: "http:post", with: { url: `${site}/hook`, body: "hi" } },
      ],
      output: "${{ steps.page.said }}",
    },
  })
  await space.json("record task --ops ops.json --offline")
  const { stderr, output, journal } = await space.json("run flow.json --proxy env:PROXY", { env })
  expect(`${output}`, stderr).toMatch(/^Hello, Basic \w*\[secret:proxy\] \[secret:proxy\]$/)
  expect(seen).toEqual(expect.arrayContaining([`GET ${site}/`, `POST ${site}/hook hi`]))
  expect(space.read(journal)).not.toContain("word/1234")
})

it("a tunnel that the proxy refuses has begun no commit", async () => {
  const { env } = await startProxy()
  const space = workspace()
  const { diagnostic, journal } = await space.json(
    `run http:post --input url=${(await deadOrigin()).replace("http", "https")} --proxy env:PROXY`,
    { env },
  )
  expect(diagnostic.message).toContain("the proxy refused with the status 403")
  expect(space.read(journal)).not.toContain('"kind":"commit"')
})

it.each([
  ["http://me:hunter2hunter2@proxy.example", "secret.literal"],
  ["env:UNSET", "secret.missing"],
  ["env:FTP", "proxy.invalid"],
])("--proxy %s is %s", async (source, code) => {
  const env = { FTP: "ftp://me:hunter2hunter2@proxy.example" }
  const { exit, diagnostic, stdout, stderr } = await workspace().json(
    `run http:get --input url=${await deadOrigin()} --proxy ${source}`,
    { env },
  )
  expect({ exit, code: diagnostic.code }).toEqual({ exit: 2, code })
  expect(stdout + stderr).not.toContain("hunter2")
})

it("what began behind a proxy does not go on without one: a Run, a rerun, a batch, and a Rider's", async () => {
  const [{ env, seen }, site] = [await startProxy(), await serve({})]
  const steps = [post("a", site.origin, "${{ input.n }}"), { id: "b", fail: "not yet" }]
  const space = workspace({ "rows.csv": "n\n1\n2", "f.json": { name: "f", inputs: { n: { type: "number" } }, steps } })
  const killed = {
    node: ["--import", join(ROOT, "test/support/kill.mjs")],
    env: { ...env, KILL_AT: "step.start", KILL_AFTER: "1" },
  }
  const refusal = { exit: 2, diagnostic: { code: "proxy.missing" } }

  await space.cli("run f.json --input n=1 --proxy env:PROXY", killed)
  for (const line of ["resume last", "replay last --rerun"]) expect(await space.json(line)).toMatchObject(refusal)
  await space.cli("run f.json --rows rows.csv --concurrency 1 --proxy env:PROXY", killed)
  expect(await space.json("resume last")).toMatchObject(refusal)

  await space.cli("run f.json --input n=3 --queue")
  await space.cli("rider --proxy env:PROXY", killed)
  const rider = background(space, ["rider"])
  await expect.poll(() => rider.said).toContain("proxy.missing")
  await expect.poll(async () => (await space.json("runs")).runs[0].status).toBe("failed")
  expect((await space.json("resume last --proxy env:PROXY", { env })).diagnostic.code).toBe("flow.failed")
  expect([site.requests, seen]).toEqual([[], [`POST ${site.origin}/ 3`]])
})
