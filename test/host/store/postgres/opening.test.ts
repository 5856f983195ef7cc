import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { http } from "../../../../packages-std/http/index.js"
import { Tool } from "../../../../src/index.js"
import { Live } from "../../../../src/node.js"
import {
  background,
  database,
  failureOf,
  hasPostgres,
  listen,
  openStore,
  run,
  storeAt,
} from "../../../support/postgres.js"
import { post } from "../../../support/runs.js"
import { deadOrigin, serve } from "../../../support/site.js"
import { ROOT, workspace } from "../../../support/workspace.js"

const PASSWORD = "s3cret p@ss/wörd"
const LEAK = /s3cret|p@ss|p%40ss|wörd|w%C3%B6rd/i

const urlWith = (host, name = "runs", user = "me") =>
  `postgres://${user}:${encodeURIComponent(PASSWORD)}@${host}/${name}`

/** Every row of ours and of the queue's, as text. */
const everything = async (sql) => {
  const tables = await sql(
    "select schemaname || '.' || tablename as name from pg_tables where schemaname like 'browserflow%' order by 1",
  )
  return JSON.stringify(await Promise.all(tables.map(({ name }) => sql(`select row::text from ${name} as row`))))
}

describe.skipIf(!hasPostgres)("a database", () => {
  it.each([
    "",
    "s3cret",
    "mysql://me:s3cret@127.0.0.1:1/runs",
    "postgres://me:s3cret/runs",
    "postgres://me:1/s3cret@127.0.0.1:1/runs",
    "postgres://me:1?s3cret@127.0.0.1:1/runs",
    "postgres://me:1#s3cret@127.0.0.1:1/runs",
    "postgres://me:a@s3cret/b@127.0.0.1:1/runs",
    "postgres://me:s3cret%ff@127.0.0.1:1/runs",
    "postgres://me:s3cret@127.0.0.1:1/runs?sslrootcert=no-such-file",
  ])("is not named by %j, which is not repeated", async (url) => {
    const failure = await failureOf(openStore(".", url))
    expect(failure.code).toBe("usage.invalid")
    expect(JSON.stringify(failure)).not.toMatch(LEAK)
  })

  const echo = (socket) => {
    const fields = `SFATAL\0C28P01\0M${PASSWORD} is wrong\0\0`
    const head = Buffer.from([69, 0, 0, 0, Buffer.byteLength(fields) + 4])
    socket.once("data", () => socket.write(Buffer.concat([head, Buffer.from(fields)])))
  }
  it.for([
    ["is not there", "store.unreachable", "nothing listens", async () => urlWith(new URL(await deadOrigin()).host)],
    [
      "never answers",
      "store.unreachable",
      "does not answer",
      async () => urlWith(`127.0.0.1:${await listen(() => undefined)}`),
    ],
    [
      "hangs up",
      "store.unreachable",
      "closed the connection",
      async () => urlWith(`127.0.0.1:${await listen((socket) => socket.end())}`),
    ],
    ["repeats the password", "store.refused", "is wrong", async () => urlWith(`127.0.0.1:${await listen(echo)}`)],
    [
      "has another password",
      "store.refused",
      "password authentication failed",
      ({ host, username }) => urlWith(host, username, username),
    ],
    [
      "has another password than the query's",
      "store.refused",
      "password authentication failed",
      ({ host, username }) =>
        `postgres://${host}/${username}?user=${username}&password=${encodeURIComponent(PASSWORD)}`,
    ],
    [
      "wants a password",
      "store.refused",
      "wants a password",
      ({ host, username }) => `postgres://${username}@${host}/${username}`,
    ],
    ["does not exist", "store.refused", "does not exist", ({ href }) => `${href}_2`],
    ["is another role's", "store.refused", "permission denied", ({ href }) => href.replace(/\w+$/, "postgres")],
    ["has no TLS", "store.refused", "does not support SSL", ({ href }) => `${href}?sslmode=require`],
    [
      "is in Latin-1",
      "store.refused",
      "LATIN1",
      async () => (await database("encoding latin1 template template0")).url,
    ],
  ])("that %s is said to, without a password", async ([, code, reason, urlFor]) => {
    const failure = await failureOf((await storeAt(".", await urlFor(new URL((await database()).url)))).ids)
    expect(failure).toMatchObject({ code, message: expect.stringContaining(reason) })
    expect(JSON.stringify(failure)).not.toMatch(LEAK)
  })

  it("that is not there fails a command with status 1, and DEBUG shows no password", async () => {
    const env = { BROWSERFLOW_STORE: urlWith(new URL(await deadOrigin()).host), DEBUG: "*" }
    for (const command of ["rider", "run http:get --input url=x"]) {
      const { exit, diagnostic, stdout, stderr } = await workspace().json(command, { env })
      expect([exit, diagnostic.code]).toEqual([1, "store.unreachable"])
      expect(stdout + stderr).not.toMatch(LEAK)
    }
  })

  it("is migrated once by many that start together", async () => {
    const { url, sql } = await database()
    const stores = await Promise.all(Array.from({ length: 8 }, () => storeAt(".", url)))
    expect(await Promise.all(stores.map(({ ids }) => run(ids)))).toEqual(Array(8).fill([]))
    expect(await sql("select format from browserflow.migrations")).toEqual([{ format: 1 }])
  })

  it("of a newer release is left alone, also by a Rider that is running", async () => {
    const { url, sql } = await database()
    const space = workspace()
    const rider = background(space, ["rider", "--store", url])
    await expect.poll(() => rider.said).toContain("ready")
    await sql("insert into browserflow.migrations values (1000)")
    expect((await rider.ended).stderr).toContain("format.too_new")
    const before = await everything(sql)
    expect((await failureOf((await storeAt(space.folder, url)).saveSpec({}))).code).toBe("format.too_new")
    expect(await everything(sql)).toBe(before)
  })

  it("serves every command from any workspace, and is told no secret", async () => {
    const { url, sql } = await database()
    const site = await serve({ "/order": ({ headers }) => ({ json: headers.authorization }) })
    const step = { id: "order", use: "http:post", with: { url: `${site.origin}/order`, bearer: "${{ input.token }}" } }
    const here = workspace({
      "flow.json": { name: "f", inputs: { token: { type: "string", secret: true } }, steps: [step] },
    })
    const there = workspace()
    const env = { BROWSERFLOW_SECRET_TOKEN: PASSWORD.replace("ö", "o") }
    const command = (space, line) => space.json(`${line} --store ${url}`, { env })
    const { runId } = await command(here, "run flow.json --queue")
    const rider = background(there, ["rider", "--store", url], env)
    await expect.poll(() => rider.said).toContain(`f  ${runId}`)
    rider.child.kill("SIGTERM")
    const { host, pathname, password } = new URL(url)
    const journal = `postgres://${host}${pathname}/runs/${runId}`
    expect(await command(there, `replay ${journal}`)).toMatchObject({ status: "succeeded", journal })
    expect((await command(there, "runs")).runs).toMatchObject([{ runId, status: "succeeded" }])
    await command(there, "inspect last --out run.html")
    expect(there.read("run.html")).toContain(runId)
    expect(there.read("run.html") + (await everything(sql))).not.toMatch(new RegExp(`${LEAK.source}|${password}`))
    expect((await command(there, "prune --keep 0")).removed).toEqual([runId])
    expect([await sql("select from browserflow.entries"), here.list(), there.list()]).toEqual([
      [],
      [".browserflow/.gitignore", "flow.json"],
      [".browserflow/.gitignore", "run.html"],
    ])
  })

  it("lets a batch be resumed elsewhere, but not over a stranger's file of the same name", async () => {
    const { url } = await database()
    const flow = { name: "f", inputs: { n: { type: "number" } }, steps: [] }
    const [here, there] = [workspace({ "flow.json": flow, "rows.csv": "n\n1" }), workspace({ "out.csv": "mine" })]
    await here.json(`run flow.json --rows rows.csv --out out.csv --store ${url}`)
    const resume = async (space, more = "") => (await space.json(`resume last --store ${url}${more}`)).exit
    expect([await resume(here), await resume(there), await resume(there, " --out new.csv")]).toEqual([0, 2, 0])
    expect([there.read("out.csv"), there.read("new.csv")]).toEqual(["mine", here.read("out.csv")])
  })

  it("fires a schedule once a tick for two Riders", async () => {
    const { url, sql } = await database()
    const site = await serve({})
    const space = workspace({
      "flow.json": { name: "f", schedule: { cron: "0 0 1 1 *" }, steps: [post("tell", `${site.origin}/tell`, "")] },
    })
    const riders = async () => {
      const both = [1, 2].map(() => background(space, ["rider", "flow.json", "--store", url]))
      await expect.poll(() => both.every(({ said }) => said.includes("ready"))).toBe(true)
      return () => Promise.all(both.map(({ child, ended }) => child.kill("SIGTERM") && ended))
    }
    const stopFirst = await riders()
    await expect.poll(() => sql("select from browserflow.state")).toHaveLength(1)
    await stopFirst()
    await sql(`update browserflow.state set value = '{"format":1,"until":0}'`)
    const stop = await riders()
    await expect.poll(() => site.posts).toEqual(["/tell"])
    await stop()
    expect(await sql("select from browserflow.runs")).toHaveLength(1)
  })

  it("takes a program's Run, and gives a copy of its Journal", async () => {
    const { url, sql } = await database()
    const [site, space] = [await serve({ "/": { json: 7 } }), workspace()]
    const layer = Live.layer({ workspace: space.folder, store: url, journal: space.path("copy.jsonl") })
    await run(Effect.provide(Tool.call(http.get, { url: site.origin }), layer))
    const store = await storeAt(space.folder, url)
    const [{ runId, status }] = await run(store.list())
    const lines = await sql("select text from browserflow.journals where run_id = $1 order by line", [runId])
    expect([status, space.read("copy.jsonl")]).toEqual(["succeeded", lines.map(({ text }) => `${text}\n`).join("")])
  })

  it("of the first release still opens: its Runs replay, its once key holds and its queue is served", async () => {
    const { url, sql } = await database()
    await sql(readFileSync(join(ROOT, "test/fixtures/release-1/database.sql"), "utf8"))
    const space = workspace()
    const env = { BROWSERFLOW_STORE: url }
    const store = await storeAt(space.folder, url)
    const [queued, failed, succeeded] = await run(store.list())
    expect([queued.status, failed.code, succeeded.status]).toEqual(["queued", "flow.failed", "succeeded"])
    expect((await space.json(`replay ${succeeded.runId}`, { env })).output).toEqual({ price: 24.99, before: null })
    const rider = background(space, ["rider"], env)
    await expect.poll(() => rider.said).toContain(queued.runId)
    // Its shop is gone, so only a step that is skipped can succeed.
    expect((await space.json(`replay ${queued.runId}`, { env })).output).toEqual({ price: null, before: 24.99 })
  })
})
