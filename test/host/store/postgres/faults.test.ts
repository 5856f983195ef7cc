import { setTimeout as sleep } from "node:timers/promises"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { stamp } from "../../../../src/core/journal/Entry.js"
import { newRunId } from "../../../../src/core/journal/RunId.js"
import { verbose } from "../../../support/layers.js"
import {
  background,
  database,
  failureOf,
  hasPostgres,
  keep,
  openStore,
  QUEUED,
  relay,
  run,
  START,
  SUCCEEDED,
  serveQueue,
  storeAt,
  writeRun,
} from "../../../support/postgres.js"
import { engine, post } from "../../../support/runs.js"
import { NEVER, serve } from "../../../support/site.js"
import { workspace } from "../../../support/workspace.js"

/** `store` goes through a relay, and `other` straight to the database. */
const open = async () => {
  const space = workspace()
  const { url, sql } = await database()
  const way = await relay(url)
  const [store, other] = [await storeAt(space.folder, way.url), await storeAt(space.folder, url)]
  await run(other.ids)
  return { space, env: { BROWSERFLOW_STORE: url }, sql, meddle: way.meddle, store, other }
}

describe.skipIf(!hasPostgres)("an answer that is lost", () => {
  it("is said to be waited for, without the user or the password", async () => {
    const { url, meddle } = await relay((await database()).url)
    const lines = []
    const store = await keep(verbose(lines)(openStore(workspace().folder, url)))
    await run(store.ids)
    await Promise.all([meddle(/browserflow.runs where id/, (hand) => hand.cut()), run(store.has("none"))])
    const { host, pathname } = new URL(url)
    expect(lines).toEqual([`waiting for the store postgres://${host}${pathname}, which is away`])
  })

  it.each([
    ["its first word", /insert into browserflow.owners/],
    ["the hold of the Run", /insert into browserflow.holds/],
    ["the sync of a commit", /"kind\\":\\"commit/],
    ["a once key", /"state":"begun"/],
    ["the end of the Run", /run\.end/],
    ["a release", /delete from browserflow.holds/],
  ])("to %s changes nothing", async (_, pattern) => {
    const { store, other, sql, meddle } = await open()
    const site = await serve({})
    const cut = meddle(pattern, (hand) => hand.cut())
    const { run: start, replay } = engine({ store })
    const report = await start({ steps: [post("order", `${site.origin}/order`, "", { once: "k" })] })
    await cut
    expect([report.status, site.posts, await replay(report)]).toEqual(["succeeded", ["/order"], report])
    expect((await run(other.read(report.runId))).entries.filter(({ kind }) => kind === "commit")).toHaveLength(1)
    expect(await sql("select from browserflow.holds")).toEqual([])
  })

  it.each([
    ["fetching a job", /attempts = jobs.attempts \+ 1/],
    ["completing a job", /delete from "browserflow_queue"._private_jobs/],
    ["looking up the tasks", /_private_tasks/],
  ])("to %s loses no Run", async (_, pattern) => {
    const { store, other, sql, meddle } = await open()
    const runId = await writeRun(other, QUEUED)
    await run(other.enqueue(runId))
    const cut = meddle(pattern, (hand) => hand.cut())
    const seen = []
    const { complaints } = serveQueue(store, (id) => seen.push(id) > 0)
    await cut
    await expect.poll(() => sql("select from browserflow_queue.jobs")).toEqual([])
    await expect.poll(() => [seen, complaints]).toEqual([[runId], ["store.unreachable"]])
  })
})

describe.skipIf(!hasPostgres)("a process that the others have given up", () => {
  it("writes nothing more for its Run, not even state that it had not held, and then starts afresh", async () => {
    const { store, other, sql } = await open()
    const runId = await writeRun(store)
    const attempts = Effect.gen(function* () {
      const [writer, key] = [yield* store.take(runId), yield* store.holdState("shelf", "held")]
      yield* Effect.promise(() => sql("delete from browserflow.owners"))
      const writes = [
        key.set(1),
        writer.append(stamp(SUCCEEDED), true),
        writer.append(stamp(SUCCEEDED), false),
        writer.saveSnapshot("ab", ""),
        store.holdState("shelf", "new"),
      ]
      return yield* Effect.forEach(writes, Effect.flip)
    })
    expect((await run(attempts)).map(({ code }) => code)).toEqual(Array(5).fill("store.hold_lost"))
    expect((await run(other.take(runId))).entries).toHaveLength(1)
    expect((await run(store.holdState("shelf", "held"))).value).toBeUndefined()
  })

  it("begins no commit on an answer that it reads only afterwards", async () => {
    const { store, sql, meddle } = await open()
    const site = await serve({})
    void meddle(/"kind\\":\\"commit/, async ({ pass }) => {
      await Promise.all([sql("delete from browserflow.owners"), sleep(2100)])
      pass()
    })
    const report = await engine({ store }).run({ steps: [post("order", `${site.origin}/order`, "")] })
    expect([report.diagnostic.code, site.posts]).toEqual(["store.hold_lost", []])
  })
})

describe.skipIf(!hasPostgres)("with real processes", () => {
  /** A `run` that holds a once key, and waits for the site before it commits. */
  const stuck = async () => {
    const place = await open()
    const site = await serve({ "/stock": NEVER })
    place.space.write("flow.json", {
      name: "f",
      steps: [
        { id: "stock", use: "http:get", with: { url: `${site.origin}/stock` }, once: "k" },
        post("order", `${site.origin}/order`, "", { once: "k" }),
      ],
    })
    const first = background(place.space, ["run", "flow.json"], place.env)
    await expect.poll(() => site.requests.length).toBe(1)
    await expect.poll(() => run(place.other.list())).toMatchObject([{ status: "running" }])
    site.pages["/stock"] = { json: 1 }
    return { ...place, site, first }
  }

  it("a Run that is killed is interrupted whatever its heartbeat says, and another machine resumes it", async () => {
    const { first, other, env, site, sql } = await stuck()
    first.child.kill("SIGKILL")
    await first.ended
    await sql("update browserflow.owners set beat_at = now() + interval '1 hour'")
    // The server sees a connection end a moment after its process has.
    await expect.poll(() => run(other.list())).toMatchObject([{ status: "interrupted" }])
    expect([(await workspace().json("resume last", { env })).status, site.posts]).toEqual(["succeeded", ["/order"]])
  })

  it("a Run that is frozen loses its once key with its heartbeat, and commits nothing when it wakes", async () => {
    const { first, space, env, site, sql } = await stuck()
    first.child.kill("SIGSTOP")
    await sql("update browserflow.owners set beat_at = beat_at - interval '31 seconds'")
    expect((await space.json("run flow.json", { env })).status).toBe("succeeded")
    site.requests[0].response.end()
    first.child.kill("SIGCONT")
    expect([(await first.ended).exit, site.posts]).toEqual([1, ["/order"]])
    expect(first.said).toContain("store.hold_lost")
  })
})

describe.skipIf(!hasPostgres)("a store", () => {
  it("keeps what it holds when its connections are cut", async () => {
    const { store, other, sql } = await open()
    const runId = newRunId()
    const writer = await keep(store.take(runId))
    // With a time limit, it waits until each connection is gone, and its lock with it.
    await sql(
      "select pg_terminate_backend(pid, 60000) from pg_stat_activity where usename = user and pid <> pg_backend_pid()",
    )
    await run(writer.append(START(runId), true))
    await expect.poll(() => run(other.list())).toMatchObject([{ status: "running" }])
    expect((await failureOf(other.take(runId))).code).toBe("run.busy")
  })

  it("has 200 Runs and their keys at once on six connections", async () => {
    const { url, sql } = await database()
    const store = await storeAt(workspace().folder, url)
    const hold = (runId) => Effect.all([store.take(runId), store.holdState("shelf", runId)])
    const ids = Array.from({ length: 200 }, () => newRunId())
    const held = await Promise.all(ids.map((runId) => keep(hold(runId))))
    await Promise.all(
      held.map(({ 0: writer, 1: key }, index) => run(Effect.all([writer.append(START(ids[index]), true), key.set(1)]))),
    )
    const connections = await sql(
      "select from pg_stat_activity where usename = user and application_name = 'browserflow'",
    )
    expect(connections.length).toBeLessThanOrEqual(6)
    expect((await run(store.list())).filter(({ status }) => status === "running")).toHaveLength(200)
  })

  it("finds that the last line of a Journal is gone, since that may have been a commit", async () => {
    const { store, sql } = await open()
    const runId = await writeRun(store, { kind: "commit", step: "order", attempt: 1, call: 1 })
    await sql("delete from browserflow.entries where line = 2")
    expect((await failureOf(store.take(runId))).code).toBe("journal.damaged")
    expect(await run(store.list())).toMatchObject([{ status: "damaged" }])
  })

  it("stores a Recording once", async () => {
    const { store, other, sql } = await open()
    for (const each of [store, store, other])
      await writeRun(each, { kind: "source", ref: "browser:a@1.0.0", source: { ops: "unmistakable" } })
    const copies = (table) => sql(`select from browserflow.${table} where text like '%unmistakable%'`)
    expect((await Promise.all(["documents", "entries", "journals"].map(copies))).map(({ length }) => length)).toEqual([
      1, 0, 3,
    ])
  })

  it.each([
    ["was deleted", "delete from browserflow_queue._private_jobs"],
    [
      "has used up its attempts",
      "update browserflow_queue._private_jobs set attempts = max_attempts, run_at = now() + '6 hours'",
    ],
    [
      "is locked by a Rider that is gone",
      "update browserflow_queue._private_jobs set locked_by = 'pool-1', locked_at = now()",
    ],
  ])("hands out a Run whose job %s", async (_, harm) => {
    const { store, sql } = await open()
    const runId = await writeRun(store, QUEUED)
    await run(store.enqueue(runId))
    await sql(harm)
    expect(await new Promise((done) => serveQueue(store, (id) => done(id) ?? true))).toBe(runId)
  })
})
