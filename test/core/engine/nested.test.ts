import { Effect, Redacted } from "effect"
import { describe, expect, it } from "vitest"
import { wouldRepeat } from "../../../src/app/advice/Remedies.js"
import { runView } from "../../../src/app/runs/RunView.js"
import { listKeys } from "../../../src/core/engine/OnceKeys.js"
import { historyOf } from "../../../src/core/journal/History.js"
import { desk, ordering } from "../../support/desk.js"
import { orderBook } from "../../support/orders.js"
import { dyingAt, engine, get, post } from "../../support/runs.js"
import { serve } from "../../support/site.js"

/** A Flow that sends its text to two addresses, and one that uses it. */
const pair = (origin, step = {}, inner = {}) => ({
  flows: {
    "two.yaml": {
      name: "two",
      inputs: { text: { type: "string" }, mark: { type: "string", default: "!" } },
      steps: ["a", "b"].map((id) => post(id, `${origin}/${id}`, "${{ input.text }}${{ input.mark }}")),
      output: { status: "${{ steps.b.status }}" },
      ...inner,
    },
  },
  flow: { steps: [{ id: "send", use: "two.yaml", with: { text: 7 }, ...step }], output: "${{ steps.send }}" },
})

it("a step gives a Flow its inputs and gets its output, and the Run replays without the file", async () => {
  const site = await serve({})
  const { flows, flow } = pair(site.origin, { each: ["x", "y"], with: { text: "${{ index }}${{ item }}" } })
  const { run, store } = engine({ flows })
  const report = await run(flow)
  expect([report.output, site.posts]).toEqual([
    Array(2).fill({ status: 200 }),
    ["/a 0x!", "/b 0x!", "/a 1y!", "/b 1y!"],
  ])
  expect((await engine({ store }).replay(report)).output).toEqual(report.output)
  const { steps } = runView(await Effect.runPromise(store.read(report.runId)))
  expect(steps.slice(0, 2).map(({ path, tool }) => `${path} ${tool}`)).toEqual([
    "send[0] flow:two",
    "send[0]/a http:post@1.0.0",
  ])
})

it("a replay notices an inner step that is left out", async () => {
  const site = await serve({})
  const { flows, flow } = pair(site.origin)
  const { run, store } = engine({ flows })
  const report = await run(flow)
  const shorter = { "two.yaml": { ...flows["two.yaml"], steps: flows["two.yaml"].steps.slice(1) } }
  const { warnings } = await engine({ store, flows: shorter }).replay(report, { flow })
  expect(warnings).toMatchObject([{ code: "replay.left_out", step: "send/a" }])
})

it("an input of the wrong type stops the step before it begins", async () => {
  const site = await serve({})
  const { flows, flow } = pair(site.origin, { with: { text: "${{ [1] }}" } })
  const { diagnostic } = await engine({ flows }).run(flow)
  expect([diagnostic, site.posts]).toMatchObject([{ code: "tool.input_invalid", step: "send" }, []])
})

it("only the inner step that was cut off is in doubt, and --assume is about that one", async () => {
  const site = await serve({ "/b": { status: 500 } })
  const { flows, flow } = pair(site.origin, { retry: { attempts: 2 } })
  const { run, resume, replay } = engine({ flows })
  const report = await run(flow)
  expect(
    [report, await replay(report), await resume(report)].map(({ diagnostic: { code, step } }) => [code, step]),
  ).toEqual([
    ["tool.http.status", "send/b"],
    ["tool.http.status", "send/b"],
    ["run.step.in_doubt", "send/b"],
  ])
  site.pages["/b"] = "ok"
  expect([(await resume(report, "not-done")).output, (await replay(report)).output]).toEqual(
    Array(2).fill({ status: 200 }),
  )
  expect(site.posts).toEqual(["/a 7!", "/b 7!", "/b 7!"])
})

describe("once on a step that uses a Flow", () => {
  const open = async () => {
    const site = await serve({ "/read": { status: 503 } })
    const steps = [post("a", `${site.origin}/a`, "", { once: "inner" }), get("b", `${site.origin}/read`)]
    const { flows, flow } = pair(site.origin, { once: "outer" }, { steps })
    const tools = engine({ flows })
    const keys = async () =>
      (await Effect.runPromise(listKeys(tools.store))).map(({ key, state }) => `${key} ${state}`).sort()
    return { ...tools, site, flow, keys }
  }

  it("stops other Runs while it is half done, and lets its own go on", async () => {
    const { site, flow, run, resume, keys } = await open()
    const report = await run(flow)
    expect([await keys(), (await run(flow)).diagnostic.code]).toEqual([
      ["inner done", "outer begun"],
      "run.step.in_doubt",
    ])
    site.pages["/read"] = "ok"
    expect([(await resume(report)).output, (await run(flow)).output]).toEqual([{ status: 200 }, null])
    expect([await keys(), site.posts]).toEqual([["inner done", "outer done"], ["/a"]])
  })

  it("is free again where the only commit was rejected", async () => {
    const site = desk()
    const { run, store } = engine({
      ...site,
      flows: { "order.yaml": { name: "order", ...ordering({ once: undefined }) } },
    })
    const flow = { ...ordering(), steps: [{ id: "order", use: "order.yaml", with: "${{ input }}", once: "k" }] }
    const { runId } = await run(flow, { items: "bad" })
    expect((await Effect.runPromise(historyOf(store, runId))).isRejected).toBe(true)
    const second = await run(flow, { items: "lamp" })
    expect([second.output, wouldRepeat(await Effect.runPromise(historyOf(store, second.runId)))]).toEqual([
      "/orders/2",
      false,
    ])
  })
})

it("the handlers run from the inside out, and an inner one in doubt does not hold up a resume", async () => {
  const site = await serve({ "/read": { status: 503 }, "/inner": { status: 500 } })
  const handler = (id) => [post(id, `${site.origin}/${id}`, "${{ error.step }} ${{ error.consecutive }}")]
  const { flows, flow } = pair(
    site.origin,
    {},
    { steps: [get("b", `${site.origin}/read`)], onFailure: handler("inner") },
  )
  const { run, resume, replay } = engine({ flows })
  await run({ ...flow, onFailure: handler("outer") })
  const report = await run({ ...flow, onFailure: handler("outer") })
  expect(site.posts).toEqual(["/inner send/b 1", "/outer send/b 1", "/inner send/b 2", "/outer send/b 2"])
  site.pages["/read"] = "ok"
  expect([(await resume(report)).status, (await replay(report)).status]).toEqual(["succeeded", "succeeded"])
})

it("a Flow has only the secrets that it is passed, whatever it calls them", async () => {
  const site = await serve({ "/": { json: 1 } })
  const secret = { type: "string", secret: true }
  const step = { id: "get", use: "http:get", with: { url: site.origin, bearer: "${{ input.token }}" } }
  const flows = { "inner.yaml": { name: "inner", inputs: { token: secret }, steps: [step] } }
  const secrets = { token: Redacted.make("the-outer-token"), other: Redacted.make("the-other-token") }
  const { run, compile, space } = engine({ flows, secrets })
  const giving = (given) => ({
    inputs: { token: secret, other: secret },
    steps: [{ id: "a", use: "inner.yaml", with: given }],
  })
  await run(giving({ token: "${{ input.other }}" }))
  expect(site.requests[0].headers.authorization).toBe("Bearer the-other-token")
  expect(space.list().map(space.read).join()).not.toContain("-token")
  expect(() => compile(giving({}))).toThrow('flow:inner needs the input "token"')
  expect(() => compile(giving({ token: "plain" }))).toThrow("takes only a secret")
})

it("a Run that dies at any entry ends with each inner commit done once", async () => {
  for (let line = 3, hasDied = true; hasDied; line++) {
    const site = await orderBook()
    const each = { ...site.step({ absentAfter: "1ms" }, "item"), each: "${{ input.refs }}" }
    const flows = { "inner.yaml": { name: "inner", inputs: { refs: { type: "list" } }, steps: [each] } }
    const flow = { steps: [{ id: "all", use: "inner.yaml", with: { refs: ["a", "b"] }, once: "k" }] }
    const { store, resume, replay } = engine()
    let left = line
    hasDied = await engine({ flows, store: dyingAt(store, () => --left <= 0) })
      .run(flow)
      .then(
        () => false,
        () => true,
      )
    const report = { runId: (await Effect.runPromise(store.ids))[0] }
    expect([(await resume(report)).status, (await replay(report)).status], `line ${line}`).toEqual([
      "succeeded",
      "succeeded",
    ])
    expect(
      site.orders.map(({ ref }) => ref),
      `line ${line}`,
    ).toEqual(["a", "b"])
  }
})

it("a verify may be a Flow that only looks", async () => {
  const site = await orderBook()
  site.fates = ["stored, with an error"]
  const flows = {
    "find.yaml": { name: "find", steps: [get("a", `${site.origin}/find?ref=a`)], output: "${{ steps.a }}" },
  }
  const { run, replay } = engine({ flows })
  const report = await run({ steps: [{ ...site.step({ use: "find.yaml", with: {} }, "item"), each: ["a"] }] })
  expect([report.status, (await replay(report)).status, site.posts.length]).toEqual(["succeeded", "succeeded", 1])
})
