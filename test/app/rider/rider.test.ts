import { rmSync } from "node:fs"
import { Effect } from "effect"
import { expect, it, onTestFinished, vi } from "vitest"
import { answerTick } from "../../../src/app/rider/Ticks.js"
import { World } from "../../../src/app/World.js"
import { takeUp } from "../../../src/core/engine/Queue.js"
import { draftOf, fromYaml } from "../../../src/core/flow/Builder.js"
import { compile } from "../../../src/core/flow/Compile.js"
import { fileStore } from "../../../src/host/store/FileStore.js"
import { toolboxOf } from "../../../src/host/workspace/Toolbox.js"
import { worldIn } from "../../support/layers.js"
import { post } from "../../support/runs.js"
import { NEVER, serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const until = (condition) => vi.waitUntil(condition, { timeout: 60_000 })

const startRider = (space, ...args) => {
  const rider = space.start(["rider", "--json", ...args])
  onTestFinished(() => rider.child.kill("SIGKILL"))
  return rider
}

/** A daily schedule, on a clock that the test sets. */
const daily = (schedule, files) => {
  const space = workspace(files)
  const [store, toolbox, warnings] = [fileStore(space.folder), toolboxOf([]), []]
  const flow = { name: "f", schedule: { cron: "0 8 * * *", ...schedule }, inputs: { n: { type: "number" } }, steps: [] }
  const compiled = compile(draftOf(fromYaml(JSON.stringify(flow))), [])
  const options = { store, toolbox, workspace: space.folder, warn: ({ code }) => warnings.push(code) }
  const count = async () => (await Effect.runPromise(store.ids)).length
  const at = async (time, through = store, own = {}) => {
    const answer = answerTick(
      { compiled, schedule: compiled.spec.schedule },
      { ...options, store: through },
      Date.parse(`2026-05-${time}Z`),
      own,
    )
    await Effect.runPromise(Effect.ignore(answer))
    return count()
  }
  const work = Effect.gen(function* () {
    const world = yield* World
    for (const id of yield* store.ids) yield* takeUp(id, { ...toolbox, store, world, prepare: () => Effect.void })
  })
  return {
    space,
    store,
    warnings,
    at,
    work: () => Effect.runPromise(Effect.provide(Effect.scoped(work), worldIn(space.folder))),
  }
}

it("a tick fires once, waits for a slow Run, and is made up once however many were missed", async () => {
  const { at, work } = daily({ input: { n: 1 } })
  expect(await at("01T09:00")).toBe(0)
  expect(await at("02T07:59")).toBe(0)
  expect(await Promise.all([at("02T08:00"), at("02T08:00"), at("02T08:01")])).toEqual([1, 1, 1])
  expect(await at("03T08:00")).toBe(1)
  await work()
  expect(await at("03T08:30")).toBe(2)
  await work()
  expect(await at("09T12:00")).toBe(3)
  await work()
  expect(await at("09T12:01")).toBe(3)
})

it("a Run that a resume has left unfinished goes back to the queue, and holds up no tick for ever", async () => {
  const { at, space } = daily({ input: { n: 1 } })
  await at("01T09:00")
  await at("02T08:00")
  const [queued] = space.list().filter((file) => file.includes("/queue/"))
  const journal = queued.replace("queue", "runs").concat("/journal.jsonl")
  space.write(journal, space.read(journal).replace(/.*run\.queue.*\n/, ""))
  rmSync(space.path(queued))
  await at("03T08:00")
  expect(space.list()).toContain(queued)
})

it("rows are read at each tick, and a Rider that dies while it queues them neither loses nor doubles one", async () => {
  const { at, work, space, store, warnings } = daily({ rows: "rows.csv" }, { "rows.csv": "n\n1\n2\n3" })
  await at("01T09:00")
  expect(await at("02T08:00", { ...store, enqueue: () => Effect.fail("died") })).toBe(1)
  expect(await at("02T08:01")).toBe(3)
  await work()
  space.write("rows.csv", "n\nmany")
  expect(await at("03T08:00")).toBe(3)
  expect(warnings).toEqual(["input.invalid"])
  space.write("rows.csv", "n\n1\n2")
  expect([await at("03T09:00"), await at("04T08:00")]).toEqual([3, 5])
})

it("a schedule reads its rows by the keys that are options of run", async () => {
  const files = { "rows.csv": "Menge\n1\n2" }
  const [plain, told] = [daily({ rows: "rows.csv" }, files), daily({ rows: "rows.csv", column: { n: "Menge" } }, files)]
  for (const { at } of [plain, told]) await at("01T09:00")
  expect([await plain.at("02T08:00"), await told.at("02T08:00")]).toEqual([0, 2])
  expect(() => daily({ input: { n: 1 }, hiddenRows: "skip" })).toThrow("hiddenRows goes with rows")
})

it("SIGTERM lets the scheduled Run under way finish, and each Run reads its secrets afresh", async () => {
  const site = await serve({ "/hook": { delay: 1200 } })
  const space = workspace({
    key: "first-secret",
    "f.json": {
      name: "f",
      schedule: { cron: "* * * * * *" },
      inputs: { key: { type: "string", secret: true } },
      steps: [
        { id: "a", use: "http:post", with: { url: `${site.origin}/hook`, bearer: "${{ input.key }}", body: "" } },
      ],
    },
  })
  const { child, ended } = startRider(space, "f.json", "--secret", "key=file:key")
  await until(() => site.posts.length === 1)
  space.write("key", "second-secret")
  await until(() => site.posts.length === 2)
  child.kill("SIGTERM")
  const { exit, stdout } = await ended
  expect({ exit, ...JSON.parse(stdout) }).toEqual({ exit: 0, status: "succeeded", succeeded: 2, failed: 0 })
  expect(site.requests.map(({ headers }) => headers.authorization)).toEqual([
    "Bearer first-secret",
    "Bearer second-secret",
  ])
})

it("queued Runs need nothing but the store, and a dead Rider's are taken over without repeating a commit", async () => {
  const site = await serve({ "/order": ({ body }) => (body === "2" ? NEVER : "Thanks") })
  const inputs = { n: { type: "number" } }
  const space = workspace({
    "rows.csv": "n\n1\n2\n3",
    "f.json": { name: "f", inputs, steps: [post("order", `${site.origin}/order`, "${{ input.n }}")] },
    "g.json": { name: "g", inputs: { key: { type: "string", secret: true } }, steps: [] },
  })
  const { batchId, runIds } = await space.json("run f.json --rows rows.csv --queue")
  expect((await space.json("run g.json --queue")).exit).toBe(0)
  space.write("f.json", "")
  const states = async () => (await space.json("runs")).runs.map(({ status, code }) => code ?? status).reverse()
  expect(await states()).toEqual(["queued", "queued", "queued", "queued"])

  const first = startRider(space, "--concurrency", "1")
  await until(() => site.posts.length === 2)
  first.child.kill("SIGKILL")
  startRider(space)
  await until(() => space.list(".browserflow/queue").length === 0)
  expect(await states()).toEqual(["succeeded", "run.step.in_doubt", "succeeded", "secret.missing"])
  expect((await space.json(`replay ${runIds[1]}`)).diagnostic.code).toBe("replay.incomplete")
  expect(await space.json(`resume ${batchId} --assume done --out out.csv`)).toMatchObject({ exit: 0, succeeded: 3 })
  expect(site.posts).toEqual(["/order 1", "/order 2", "/order 3"])
})

it("a Rider refuses at once what would fail at the first tick", async () => {
  const flow = { name: "f", inputs: { key: { type: "string", secret: true } }, steps: [] }
  const { json } = workspace({ "plain.json": flow, "timed.json": { ...flow, schedule: { cron: "0 8 * * *" } } })
  expect(await json("rider plain.json")).toMatchObject({ exit: 2, diagnostic: { code: "flow.invalid" } })
  expect(await json("rider timed.json")).toMatchObject({ exit: 2, diagnostic: { code: "secret.missing" } })
})

it("a start with the clock a day ahead silences no tick", async () => {
  const { at, work, warnings } = daily({ input: { n: 1 } })
  await at("01T06:00")
  expect(await at("02T07:00")).toBe(1)
  await work()
  expect([await at("01T07:05"), await at("01T08:00"), warnings]).toEqual([1, 2, ["schedule.clock_ahead"]])
})

it("Riders whose clocks differ a little fire a tick once, and those a day apart do not fire without end", async () => {
  const { at, work, store } = daily({ input: { n: 1 } })
  const [ours, theirs] = [{}, {}]
  const turn = async (time, own) => {
    await work()
    return at(time, store, own)
  }
  await turn("01T07:00", ours)
  expect([await turn("01T08:00", theirs), await turn("01T07:57", ours), await turn("01T08:00", ours)]).toEqual([
    1, 1, 1,
  ])
  for (const minute of ["01", "02", "03"]) {
    await turn(`02T09:${minute}`, theirs)
    expect(await turn(`01T09:${minute}`, ours)).toBe(2)
  }
})
