import { cpSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Effect, Layer, Redacted } from "effect"
import { expect, it, onTestFinished, vi } from "vitest"
import { loadFlow } from "../../../src/app/Flows.js"
import * as Home from "../../../src/app/Home.js"
import { ride } from "../../../src/app/rider/Rider.js"
import { makeDue } from "../../../src/app/rider/Ticks.js"
import * as World from "../../../src/app/World.js"
import { choicesFor } from "../../../src/app/watch/Choices.js"
import { createWatch, tryAddress } from "../../../src/app/watch/Create.js"
import { listWatches, pauseWatch, removeWatch, resumeWatch } from "../../../src/app/watch/Watches.js"
import { execute } from "../../../src/core/engine/Execution.js"
import { resolveInputs } from "../../../src/core/flow/Inputs.js"
import { newRunId } from "../../../src/core/journal/RunId.js"
import { Store } from "../../../src/core/journal/Store.js"
import { serve } from "../../support/site.js"
import { ROOT, workspace } from "../../support/workspace.js"

const until = (condition) => vi.waitUntil(condition, { timeout: 60_000 })

/** A site whose JSON the test sets, an ntfy that it can take down, and a workspace to watch it from. */
const setUp = async (files = {}) => {
  const state = { value: null, isDown: false, refuses: 0, told: [], keyring: {} }
  const site = await serve({
    "/": () => (state.isDown ? { status: 500 } : { json: state.value }),
    "/topic": ({ headers, body }) => {
      if (!state.refuses) state.told.push(`${headers.title}: ${body.replace(/ \(\d+ \w+, \d\d:\d\d\)/g, "")}`)
      return { status: state.refuses || 200, json: {} }
    },
  })
  const address = Redacted.make(`${site.origin.replace("http", "ntfy")}/topic`)
  state.keyring.alerts = address
  const space = workspace(files)
  const layer = Layer.provideMerge(
    World.layer({ keyring: (name) => state.keyring[name] }),
    Home.layer({ workspace: space.folder }),
  )
  const call = (work) =>
    Effect.runPromise(
      Effect.provide(
        Effect.catchAll(work, (fault) => Effect.succeed(fault.toJSON())),
        layer,
      ),
    )
  const subject = { target: "http:get", input: { url: site.origin } }
  const create = (condition, more) =>
    call(createWatch({ ...subject, title: "Shop", cron: "0 8 1 1 *", to: "alerts", condition, ...more }))
  const run = ({ file }) =>
    Effect.gen(function* () {
      const compiled = yield* loadFlow(file)
      const job = { runId: newRunId(), compiled, input: resolveInputs(compiled.spec, {}) }
      return yield* execute(job, { store: yield* Store, world: yield* World.World })
    }).pipe(call)
  /** Gives what was told at each look. */
  const looks = async (watch, ...changes) => {
    const told = []
    for (const change of changes) {
      Object.assign(state, change)
      await run(watch)
      told.push(state.told.splice(0).join(" | "))
    }
    return told
  }
  return { state, site, space, address, subject, call, create, run, looks }
}

const values = (...list) => list.map((value) => ({ value }))
const BELOW = { kind: "below", path: ["body"], limit: 50 }

it("a number is told when it crosses its limit, and again only after it has been back", async () => {
  const { create, looks } = await setUp()
  expect(await looks(await create(BELOW), ...values(59, 50, 49.5, 40, 60, 30, null, 30))).toEqual([
    ...["", "", "Shop: body went from 50 to 49.5, which is below 50.", "", ""],
    ...["Shop: body went from 60 to 30, which is below 50.", "", "Shop: body is 30, which is below 50."],
  ])
  expect(await looks(await create({ ...BELOW, kind: "above", limit: -0.5 }), ...values(0, 1))).toEqual([
    "Shop: body is 0, which is above -0.5.",
    "",
  ])
})

it("any change is told from what to what", async () => {
  const { create, looks } = await setUp()
  const lamp = { stock: "few", tags: ["a"] }
  expect(
    await looks(
      await create({ kind: "change", path: ["body"] }),
      ...values(null, 1, 1, lamp, { stock: "none", tags: ["b", "a"] }),
    ),
  ).toEqual([
    ...["", "Shop: body: (nothing) → 1", "", "Shop: body: 1 → stock: few, tags: a"],
    "Shop: body.stock: few → none\nbody.tags: added b",
  ])
})

it("rows are told as a table, of the kinds that were chosen", async () => {
  const { create, looks } = await setUp()
  const rows = { kind: "rows", path: ["body"], key: "id" }
  const [first, second] = [
    [
      { id: 1, n: 5 },
      { id: 2, n: 5 },
    ],
    [
      { id: 3, n: 1 },
      { id: 1, n: 6 },
    ],
  ]
  expect(await looks(await create(rows), ...values(first, first.toReversed(), second))).toEqual([
    ...["", ""],
    "Shop: Rows: 1 added, 1 removed, 1 changed.\n\n• added – id: 3, n: 1\n• removed – id: 2, n: 5\n• changed – id: 1, n: 5 → 6",
  ])
  expect(await looks(await create({ ...rows, changes: ["removed"] }), ...values([], first, second))).toEqual([
    ...["", ""],
    "Shop: Rows: 1 removed.\n\n• removed – id: 2, n: 5",
  ])
})

it("a failure is told once, at the first tick at which it can be, and so is the recovery", async () => {
  const { create, looks } = await setUp()
  const watch = await create(BELOW)
  const ticks = [
    { value: 60 },
    { isDown: true, refuses: 503 },
    { refuses: 0 },
    {},
    { isDown: false, value: 40, refuses: 403 },
    { refuses: 0 },
    {},
  ]
  expect(await looks(watch, ...ticks)).toEqual([
    ...["", "", expect.stringMatching(/^Shop is failing: tool.http.status: GET to .* 500/), "", ""],
    "Shop works again: The latest Run has succeeded. | Shop: body went from 60 to 40, which is below 50.",
    "",
  ])
})

it.each([403, 503])("a message that meets a %i loses no change, even one that is undone by then", async (refuses) => {
  const { create, looks } = await setUp()
  expect(
    await looks(await create(BELOW), { value: 60 }, { value: 40, refuses }, { value: 70 }, { refuses: 0 }, {}),
  ).toEqual([...["", "", "", "Shop: body went from 60 to 40, which is below 50.", ""]])
})

it("while a great deal is untold, later changes wait at the site and are told afterwards", async () => {
  const { create, looks } = await setUp()
  const many = Array.from({ length: 10_000 }, (_, id) => ({ id }))
  const watch = await create({ kind: "rows", path: ["body"], key: "id" })
  const ticks = [{ value: [] }, { value: many, refuses: 403 }, { value: many.slice(1), refuses: 0 }, {}]
  expect((await looks(watch, ...ticks)).map((told) => told.split("\n")[0])).toEqual([
    ...["", "", "Shop: Rows: 10000 added.", "Shop: Rows: 1 removed."],
  ])
})

it("a look by hand during a tick tells nothing twice", async () => {
  const { create, run, state } = await setUp()
  const watch = await create(BELOW)
  state.value = 40
  await Promise.all([run(watch), run(watch)])
  expect(state.told).toEqual(["Shop: body is 40, which is below 50."])
})

it("a watch that was stored in format 2 goes on from its memory", async () => {
  const { space, looks } = await setUp()
  const fixture = join(ROOT, "test/fixtures/release-2/customers")
  cpSync(join(fixture, "workspace"), space.folder, { recursive: true })
  cpSync(join(fixture, "state"), space.path(".browserflow"), { recursive: true })
  expect(await looks({ file: "watches/watch-stock.yaml" }, {}, {})).toEqual([
    "Stock: Rows: 1 added, 1 changed.\n\n• added – left: 1, sku: B2\n• changed – left: 3 → 2, sku: A1",
    "",
  ])
})

it("the secrets of what is watched are passed on by name", async () => {
  const { create, run, state, site } = await setUp()
  state.keyring.bearer = Redacted.make("a-long-token")
  const watch = await create({ kind: "failure" }, { secrets: ["bearer"] })
  await run(watch)
  expect([watch.secrets, site.requests[0].headers.authorization]).toEqual([["bearer", "alerts"], "Bearer a-long-token"])
})

it("what a person typed stays text", async () => {
  const odd = "${{ 1 + 1 }} \"\\ }} ' #: {a}"
  const flow = {
    name: "echo",
    inputs: { a: { type: "string" }, b: { type: "string" }, c: { type: "object" } },
    steps: [],
    output: "${{ [input.a, input.b, input.c] }}",
  }
  const { create, looks, run } = await setUp({ "my flows/echo.yaml": flow })
  const rows = await create({ kind: "rows", path: ["body", odd], key: odd }, { title: odd })
  expect(await looks(rows, ...values({ [odd]: [] }, { [odd]: [{ [odd]: odd }] }))).toEqual([
    "",
    `${odd}: Rows: 1 added.\n\n• added – ${odd}: ${odd}`,
  ])
  const object = { "<<": { x: 1 }, no: "007", [odd]: " \n\ttrue\n" }
  const input = { a: `${odd}\n- x\u2028\u0085\0`, b: "1e3", c: JSON.stringify(object) }
  const echo = await create({ kind: "failure" }, { target: "my flows/echo.yaml", input, title: "" })
  expect((await run(echo)).output).toEqual([input.a, input.b, object])
})

it("a request that cannot work is refused, with nothing written and no address shown", async () => {
  const looksBack = { name: "back", steps: [], output: "${{ previous }}" }
  const { create, space, call } = await setUp({ "back.yaml": looksBack })
  for (const [condition, more, message] of [
    [BELOW, { to: "ntfy://host/private" }, "never the address itself"],
    [BELOW, { to: "url" }, '"url" is an input of get'],
    [BELOW, { cron: "hourly" }, "five fields"],
    [BELOW, { input: {} }, 'needs the input "url"'],
    [BELOW, { target: "http:post" }, "can commit"],
    [{ ...BELOW, path: ["bdy"] }, {}, 'the output has no "bdy"'],
    [{ ...BELOW, limit: "5) || (true" }, {}, "limit"],
    [{ kind: "rows", path: ["status"], key: "id" }, {}, '"status" is no list'],
    [{ kind: "change" }, { target: "back.yaml", input: {} }, '"previous"'],
  ]) {
    const refusal = await create(condition, more)
    expect(refusal.message).toContain(message)
    expect(JSON.stringify(refusal)).not.toContain("private")
  }
  expect((await call(removeWatch("../back"))).code).toBe("watch.unknown")
  expect(space.list()).toEqual(["back.yaml"])
})

it("watches are listed, paused with their comments kept, and removed; a new one of that name starts afresh", async () => {
  const { create, call, space, looks } = await setUp({ "watches/bad.yaml": "steps: [" })
  const [first, second] = [await create(BELOW), await create({ kind: "failure" })]
  space.write("watches/copy.yaml", space.read(first.file))
  space.write(first.file, `${space.read(first.file)}\n# Mine\n`)
  const text = space.read(first.file)
  expect(await call(pauseWatch(first.name))).toMatchObject({ isPaused: true, next: undefined })
  expect(await call(listWatches)).toMatchObject([
    { name: "bad", problem: { code: "flow.invalid", file: "watches/bad.yaml", line: 1 } },
    { name: "copy", problem: { code: "watch.invalid" } },
    { name: "watch-shop", description: "Shop: tells when body goes below 50, and when it fails", isPaused: true },
    { name: "watch-shop-2", target: "http:get@^1", secrets: ["alerts"], next: expect.any(Number) },
  ])
  await call(resumeWatch(first.name))
  expect(space.read(first.file)).toBe(text)
  expect(await looks(first, { value: 1 }, {})).toEqual([expect.stringContaining("is 1"), ""])
  await call(Effect.all([removeWatch(first.name), removeWatch(second.name)]))
  expect(await looks(await create(BELOW), {})).toEqual([expect.stringContaining("is 1")])
})

it("the choices come from the contract and from an example, and an address can be tried", async () => {
  const { call, subject, state } = await setUp()
  const body = {
    price: { amount: 5, currency: null, text: "5" },
    rows: [
      { id: 1, kind: "a" },
      { id: 2, kind: "a" },
    ],
  }
  expect(await call(choicesFor(subject, { status: 200, body }))).toEqual({
    numbers: [
      { path: ["status"], label: "status", value: 200 },
      { path: ["body", "price", "amount"], label: "body.price", value: 5 },
    ],
    lists: [{ path: ["body", "rows"], label: "body.rows", keys: ["id"] }],
    fields: ["status", "body"].map((label) => ({ path: [label], label })),
    canCommit: false,
  })
  expect([await call(tryAddress("alerts")), state.told.length]).toEqual(["ntfy", 1])
})

it("a Rider in the same process takes up a watch, waits for its secret, and follows a pause and a removal", async () => {
  const { create, call, state, address, site } = await setUp({ "plain.yaml": { name: "plain", steps: [] } })
  const [stop, seen] = [new AbortController(), { standings: [], ended: 0 }]
  const riding = call(
    ride({
      flows: ["plain.yaml"],
      isTolerant: true,
      finish: Effect.succeed(stop.signal),
      onSchedules: (standings) => Object.assign(seen, { standings }),
      onEnd: () => seen.ended++,
      warn: (warning) => expect.unreachable(warning.message),
    }),
  )
  onTestFinished(() => stop.abort())
  const stands = (...states) => until(() => `${seen.standings.map(({ state }) => state)}` === `${states}`)
  await stands("unscheduled")
  Object.assign(state, { value: 40, keyring: {} })
  const { name, next } = await create(BELOW)
  await stands("unscheduled", "waiting")
  expect([seen.standings[1].secrets, site.requests]).toEqual([["alerts"], []])
  state.keyring.alerts = address
  await until(() => seen.ended === 1)
  expect([state.told, seen.standings[1]]).toMatchObject([
    ["Shop: body is 40, which is below 50."],
    { flow: name, state: "on", next },
  ])
  await call(pauseWatch(name))
  await stands("unscheduled", "paused")
  await call(resumeWatch(name))
  await stands("unscheduled", "on")
  await call(removeWatch(name))
  await stands("unscheduled")
  stop.abort()
  expect(await riding).toEqual({ succeeded: 1, failed: 0 })
})

it("a watch that no longer compiles is told as failing, once, and so is its recovery", async () => {
  const flow = { name: "stock", steps: [], output: 1 }
  const { create, call, state, space } = await setUp({ "stock.yaml": flow })
  const { file } = await create({ kind: "change" }, { target: "stock.yaml", input: {} })
  const [text, compiled] = [space.read(file), await call(loadFlow(file))]
  const [stop, seen] = [new AbortController(), { standing: undefined, ended: 0 }]
  /** Gives what is told at a tick with this in the watch's file. */
  const tickWith = async (content) => {
    const { ended, standing } = seen
    space.write(file, content)
    await until(() => seen.standing !== standing)
    await call(Effect.flatMap(Store, (store) => makeDue({ compiled, schedule: compiled.spec.schedule }, store)))
    // So that the Rider asks the store again.
    space.write(file, `${content}\n`)
    await until(() => seen.ended > ended)
    return state.told.splice(0)
  }
  rmSync(space.path("stock.yaml"))
  const riding = call(
    ride({
      flows: [],
      finish: Effect.succeed(stop.signal),
      onSchedules: ([standing]) => Object.assign(seen, { standing }),
      onEnd: () => seen.ended++,
      warn: (warning) => expect.unreachable(warning.message),
    }),
  )
  onTestFinished(() => stop.abort())
  await until(() => seen.ended === 1)
  expect([seen.standing.state, ...state.told.splice(0)]).toEqual([
    "broken",
    expect.stringMatching(/^Shop is failing: flow.failed: the watch cannot be run: .*stock.yaml/),
  ])
  space.write("stock.yaml", flow)
  await until(() => seen.standing.state === "on")
  const unpaused = text.replace("schedule: {", "schedule: { paused: false,")
  expect(await tickWith(unpaused)).toEqual(["Shop works again: The latest Run has succeeded."])
  expect(await tickWith("steps: [")).toEqual([expect.stringContaining("Shop is failing")])
  expect(await tickWith("steps: 1")).toEqual([])
  stop.abort()
  await riding
})
