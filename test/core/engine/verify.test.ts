import { Effect, Schema } from "effect"
import { describe, expect, it } from "vitest"
import { runView } from "../../../src/app/runs/RunView.js"
import { listKeys } from "../../../src/core/engine/OnceKeys.js"
import { enqueue, takeUp } from "../../../src/core/engine/Queue.js"
import { newRunId } from "../../../src/core/journal/RunId.js"
import { earlierRounds, round } from "../../../src/core/tool/Rounds.js"
import { Pack, Tool } from "../../../src/index.js"
import { orderBook } from "../../support/orders.js"
import { dyingAt, engine } from "../../support/runs.js"

const open = async (verify = {}, step = {}) => {
  const site = await orderBook()
  const flow = {
    inputs: { ref: { type: "string", default: "A" }, item: { type: "string", default: "lamp" } },
    steps: [{ ...site.step(verify), ...step }],
    output: "${{ steps.order == null ? null : steps.order.body.number }}",
  }
  const tools = engine()
  const keys = async () => (await Effect.runPromise(listKeys(tools.store))).map(({ state }) => state)
  /** Gives the Run, which has died at the first entry that fits. */
  const killed = async (isFatal, input) => {
    await expect(engine({ store: dyingAt(tools.store, isFatal) }).run(flow, input)).rejects.toThrow("killed")
    return { runId: (await Effect.runPromise(tools.store.ids))[0] }
  }
  return { ...tools, site, flow, keys, killed }
}

const absent = { absentAfter: "50ms" }
const once = { once: "${{ input.ref }}" }
const isOutcome = ({ kind, step }) => kind === "outcome" && step === "order"

describe("after a success", () => {
  it("it looks once, and the step keeps its own output", async () => {
    const { site, flow, run, replay, keys } = await open({ output: { body: { number: -1 } } }, once)
    const report = await run(flow)
    expect([report.output, (await replay(report)).output, site.looks(), await keys()]).toEqual([1, 1, 1, ["done"]])
  })

  it("what it does not find is unverified, keeps its key in doubt, and is never sent again", async () => {
    const { site, flow, run, resume, replay, keys } = await open(absent, { ...once, retry: { attempts: 2 } })
    site.isBlind = true
    const report = await run(flow)
    for (const { diagnostic } of [report, await replay(report), await resume(report)])
      expect(diagnostic).toMatchObject({ code: "run.step.unverified", step: "order" })
    const later = await run(flow)
    expect([later.diagnostic.code, await keys()]).toEqual(["run.step.in_doubt", ["begun"]])
    site.isBlind = false
    expect([(await resume(report)).output, (await replay(report)).output]).toEqual([1, 1])
    expect([(await resume(later)).status, await keys(), site.posts.length]).toEqual(["succeeded", ["done"], 1])
  })

  it.each([
    ["done", 1],
    ["not-done", 2],
  ])("a person can still say that an unverified step is %s", async (assume, number) => {
    const { site, flow, run, resume, replay, keys } = await open({}, once)
    site.isBlind = true
    const report = await run(flow)
    site.isBlind = assume === "done"
    expect([(await resume(report, assume)).output, (await replay(report)).output]).toEqual([number, number])
    expect([site.orders.length, await keys()]).toEqual([number, ["done"]])
  })

  it("a site whose search lags is given absentAfter", async () => {
    const { site, flow, run, replay } = await open({ absentAfter: "2s" })
    site.lag = 1
    const report = await run(flow)
    expect([report.output, (await replay(report)).output, site.posts.length]).toEqual([1, 1, 1])
  })
})

describe("in doubt", () => {
  it.each([
    [{}, null],
    [{ output: { body: "${{ result.body[0] }}" } }, 1],
  ])("what it finds is done; with %j the step gives %j", async (verify, output) => {
    const { site, flow, run, replay, keys } = await open(verify, once)
    site.fates = ["stored, with an error"]
    const report = await run(flow)
    const wanted = { status: "succeeded", output }
    expect([report, await replay(report)]).toMatchObject([wanted, wanted])
    expect([site.posts.length, await keys()]).toEqual([1, ["done"]])
  })

  it("a mistake in its output is a warning, since the step is done", async () => {
    const { site, flow, run } = await open({ output: "${{ result.body[7] }}" })
    site.fates = ["stored, with an error"]
    expect(await run(flow)).toMatchObject({ output: null, warnings: [{ code: "flow.expression_failed" }] })
  })

  it("what it does not find stays in doubt without absentAfter, until it shows", async () => {
    const { site, flow, run, resume, replay } = await open()
    site.fates = ["dropped"]
    const report = await run(flow)
    for (const { diagnostic } of [report, await replay(report), await resume(report)])
      expect(diagnostic).toMatchObject({
        code: "run.step.in_doubt",
        message: expect.stringMatching(/did not find/),
        hint: expect.stringMatching(/--assume done/),
      })
    site.orders.push({ ref: "A" })
    expect([(await resume(report)).status, site.posts.length]).toEqual(["succeeded", 1])
  })

  it("with absentAfter it looks again once that has passed, and does the step anew", async () => {
    const { site, flow, run, replay, keys, store } = await open({ absentAfter: "300ms" }, once)
    site.fates = ["dropped"]
    const report = await run(flow)
    expect([report.output, (await replay(report)).output, site.posts.length, await keys()]).toEqual([1, 1, 2, ["done"]])
    const { entries } = await Effect.runPromise(store.read(report.runId))
    const timeOf = (entry) => Date.parse(entry.at)
    const before = entries.slice(
      0,
      entries.findIndex(({ verdict }) => verdict === "absent"),
    )
    const lastLook = before.findLast(({ kind }) => kind === "step.start")
    expect(timeOf(lastLook)).toBeGreaterThanOrEqual(timeOf(entries.find(({ kind }) => kind === "commit")) + 300)
  })

  it("a commit that arrives late is not doubled", async () => {
    const { site, flow, run } = await open({ absentAfter: "2s" })
    Object.assign(site, { fates: ["stored, with an error"], lag: 1 })
    expect([(await run(flow)).status, site.posts.length]).toEqual(["succeeded", 1])
  })

  it("a site that never takes it is asked twice, and the step is then not done and not in doubt", async () => {
    const { site, flow, run, resume, replay, keys } = await open(absent, once)
    site.fates = ["dropped", "dropped"]
    const report = await run(flow)
    for (const { diagnostic } of [report, await replay(report)])
      expect(diagnostic).toMatchObject({
        code: "run.step.not_done",
        message: expect.stringMatching(/answered with 502/),
      })
    expect([site.posts.length, await keys(), (await resume(report, "done")).refused.code]).toEqual([
      2,
      [],
      "usage.invalid",
    ])
    expect((await resume(report)).output).toBe(1)
  })

  it.each([
    ["dropped", "run.step.in_doubt"],
    ["stored", "run.step.unverified"],
  ])("a look that fails proves nothing of a commit that was %s", async (fate, code) => {
    const { site, flow, run, resume, replay } = await open(absent)
    Object.assign(site, { fates: [fate], isDown: true })
    const report = await run(flow)
    for (const { diagnostic } of [report, await replay(report)])
      expect(diagnostic).toMatchObject({ code, message: expect.stringMatching(/could not tell: tool.http.status/) })
    expect(site.posts).toHaveLength(1)
    site.isDown = false
    expect([(await resume(report)).output, site.orders.length]).toEqual([1, 1])
  })

  it("a step that fails before its commit is not looked for", async () => {
    const { site, flow, run } = await open(absent, { with: { url: "http://", json: 1 } })
    expect([(await run(flow)).diagnostic.code, site.looks()]).toEqual(["net.url_invalid", 0])
  })

  it("a mistake in its input stops the step before the commit", async () => {
    const { site, flow, run } = await open({ with: { url: "${{ [1][3] }}" } })
    expect([(await run(flow)).diagnostic.code, site.posts]).toEqual(["flow.expression_failed", []])
  })
})

describe("a later Run that meets the key", () => {
  it.each([
    ["stored", null],
    ["dropped", 1],
  ])("settles a commit that was %s, and the first Run then finishes too", async (fate, output) => {
    const { site, flow, run, resume, replay, killed } = await open(absent, once)
    site.fates = [fate]
    const first = await killed(isOutcome)
    const later = await run(flow)
    expect([later, await replay(later)]).toMatchObject([{ output }, { output }])
    expect([(await resume(first)).status, site.orders.length]).toEqual(["succeeded", 1])
  })

  it("does not take absence as proof where its own input is another", async () => {
    const { site, flow, run, killed } = await open(absent, once)
    site.fates = ["dropped"]
    await killed(isOutcome)
    expect([(await run(flow, { item: "desk" })).diagnostic.code, site.posts.length]).toEqual(["run.step.in_doubt", 1])
  })

  it("of several at once, one does the step anew", async () => {
    const { site, flow, run, resume, killed } = await open(absent, once)
    site.fates = ["dropped"]
    const first = await killed(isOutcome)
    const reports = await Promise.all([run(flow), resume(first), run(flow)])
    expect([reports.map(({ status }) => status), site.orders.length]).toEqual([Array(3).fill("succeeded"), 1])
  })
})

describe("a step whose rounds commit one by one", () => {
  const openLoop = async (lookedFor = "'b'") => {
    const site = await orderBook()
    const place = (net, ref) =>
      Effect.filterOrFail(
        net.request({ method: "POST", url: `${site.origin}/order`, body: JSON.stringify({ ref }) }),
        ({ status }) => status === 200,
      )
    const loop = Tool.make({
      ref: "acme:loop@1.0.0",
      capabilities: ["net"],
      input: Schema.Struct({}),
      output: Schema.Unknown,
      run: (_, { net }) =>
        Effect.flatMap(earlierRounds, (ended) =>
          Effect.forEach(
            ["a", "b"].filter((key) => !ended.has(key)),
            (key) => round({ key, name: key, assumed: null }, Effect.as(place(net, key), null)),
          ),
        ),
    })
    const { verify } = site.step(absent, lookedFor)
    const packs = [Pack.make({ name: "acme", capabilities: ["net"], tools: [loop] })]
    return { site, flow: { steps: [{ id: "all", use: "acme:loop", verify }] }, ...engine({ packs }) }
  }

  it("is not done anew because its last is absent, since the round that was cut off may be there", async () => {
    const { site, flow, run, resume } = await openLoop()
    site.fates = ["stored, with an error"]
    const report = await run(flow)
    expect((await resume(report)).diagnostic.code).toBe("run.step.in_doubt")
    expect((await resume(report, "done")).status).toBe("succeeded")
    expect(site.orders.map(({ ref }) => ref)).toEqual(["a", "b"])
  })

  it("is not taken for done because one round's work is found", async () => {
    const { site, flow, run } = await openLoop("'a'")
    site.fates = ["stored, with an error"]
    expect((await run(flow)).status).toBe("failed")
  })

  it("can be assumed done where it is unverified", async () => {
    const { site, flow, run, resume } = await openLoop()
    site.isBlind = true
    const report = await run(flow)
    expect([(await resume(report)).diagnostic.code, (await resume(report, "done")).status]).toEqual([
      "run.step.unverified",
      "succeeded",
    ])
    expect(site.posts).toHaveLength(2)
  })
})

it("a Rider settles what a dead one left", async () => {
  const { site, flow, compile, store, live, toolbox } = await open(absent)
  site.fates = ["dropped"]
  const job = { runId: newRunId(), compiled: compile(flow), input: { ref: "A", item: "lamp" } }
  await Effect.runPromise(enqueue(job, store))
  const ride = (kept) =>
    live((setting) => takeUp(job.runId, { ...setting, ...toolbox, store: kept, prepare: () => Effect.void }))
  await expect(ride(dyingAt(store, isOutcome))).rejects.toThrow("killed")
  expect([(await ride(store)).output, site.orders.length]).toEqual([1, 1])
})

describe.each(["stored", "dropped"])("with a first commit that is %s", (fate) => {
  it("a Run that dies at any entry, and again as it is resumed, ends with its commit done once", async () => {
    for (let line = 3, hasDied = true; hasDied; line++) {
      const site = await orderBook()
      site.fates = [fate]
      const step = site.step({ absentAfter: "1ms" }, "item")
      const flow = { steps: [{ ...step, each: ["a"], once: "${{ item }}" }] }
      const { store, resume, replay } = engine()
      const after = (lines) => engine({ store: dyingAt(store, () => --lines <= 0) })
      hasDied = await after(line)
        .run(flow)
        .then(
          () => false,
          () => true,
        )
      const report = { runId: (await Effect.runPromise(store.ids))[0] }
      await after(2 + (line % 9))
        .resume(report)
        .catch(() => {})
      expect([(await resume(report)).status, (await replay(report)).status], `line ${line}`).toEqual([
        "succeeded",
        "succeeded",
      ])
      expect(
        site.orders.map(({ ref }) => ref),
        `line ${line}`,
      ).toEqual(["a"])
    }
  })
})

it("the inspector shows each look under its attempt, and what was made of it", async () => {
  const { site, killed, resume, store } = await open({ absentAfter: "0s" })
  site.fates = ["dropped"]
  const { runId } = await resume(await killed(isOutcome))
  const { steps } = runView(await Effect.runPromise(store.read(runId)))
  expect(steps.map(({ path, status, verdict }) => [path, status, verdict])).toEqual([
    ["order", "interrupted", "It was in doubt, and its verify found it not done."],
    ["order/verify", "succeeded", undefined],
    ["order", "succeeded", "Its verify found it done."],
    ["order/verify", "succeeded", undefined],
  ])
})

it.each([
  [{ use: "http:post" }, "http:post@1.0.0 can commit"],
  [{ done: "${{ true }}" }, "done must look at result"],
  [{ done: "yes" }, "done must be boolean"],
  [{ done: "${{ result.bdy }}" }, 'result has no field "bdy"'],
  [{ done: "${{ steps.order }}" }, "has not run at this point"],
  [{ with: { url: "${{ result.body }}" } }, 'no variable "result"'],
  [{ absentAfter: "soon" }, "write it as 500ms"],
])("%j is refused when the Flow is compiled", async (verify, message) => {
  const { flow, compile } = await open(verify)
  expect(() => compile(flow)).toThrow(message)
})
