import { describe, expect, it } from "vitest"
import { engine, get, post } from "../../support/runs.js"
import { deadOrigin, serve } from "../../support/site.js"

const failing = (times, reply = { status: 503 }) => {
  let calls = 0
  return () => (calls++ < times ? reply : { json: "ok" })
}

it("a skipped step is null, and fail ends the Flow with its message", async () => {
  const flow = {
    inputs: { n: { type: "number", default: 1 } },
    steps: [
      { id: "a", transform: "x", when: "${{ input.n > 1 }}" },
      { id: "b", fail: "${{ input.n }} is too many", when: "${{ input.n > 2 }}" },
    ],
    output: ["${{ steps.a }}"],
  }
  const { run } = engine()
  expect([(await run(flow)).output, (await run(flow, { n: 2 })).output]).toEqual([[null], ["x"]])
  expect((await run(flow, { n: 3 })).diagnostic).toEqual({ code: "flow.failed", message: "3 is too many", step: "b" })
})

it("each gives a list, with null for an item that is skipped; a number is written out where text is wanted", async () => {
  const site = await serve({})
  const { output } = await engine().run({
    steps: [post("a", site.origin, "${{ item }}", { each: [1, 2, 3], when: "${{ item != 2 }}" })],
    output: "${{ steps.a.map(r, r == null) }}",
  })
  expect([output, site.posts]).toEqual([
    [false, true, false],
    ["/ 1", "/ 3"],
  ])
})

it("onFailure sees the error, and its own failure is only a warning", async () => {
  const site = await serve({})
  const onFailure = [
    post("tell", site.origin, "${{ error.step }} ${{ error.code }} ${{ steps.later }}"),
    { id: "worse", fail: "x" },
  ]
  const report = await engine().run({ steps: [get("a", site.origin), { id: "later", transform: 1 }], onFailure })
  expect(report).toMatchObject({ diagnostic: { code: "tool.http.status" }, warnings: [{ step: "worse" }] })
  expect(site.posts).toEqual(["/ a tool.http.status null"])
})

describe("retry", () => {
  const retry = { attempts: 3, delay: "1ms" }
  it.each([
    [2, "succeeded"],
    [3, "failed"],
  ])("after %i failures the Run has %s, and so has its replay", async (times, status) => {
    const site = await serve({ "/": failing(times) })
    const { run, replay } = engine()
    const report = await run({ steps: [get("a", site.origin, { retry })] })
    expect([report.status, (await replay(report)).status, site.requests.length]).toEqual([status, status, 3])
  })

  it("honours Retry-After", async () => {
    let allowedAt = 0
    const limited = () => {
      allowedAt ||= Date.now() + 950
      return Date.now() < allowedAt ? { status: 429, headers: { "retry-after": "1" } } : { json: "ok" }
    }
    const site = await serve({ "/": limited })
    expect((await engine().run({ steps: [get("a", site.origin, { retry })] })).status).toBe("succeeded")
    expect(site.requests).toHaveLength(2)
  })

  it("stops once a commit has begun, and says so", async () => {
    const site = await serve({ "/": failing(1) })
    expect(await engine().run({ steps: [post("a", site.origin, "x", { retry })] })).toMatchObject({
      status: "failed",
      warnings: [{ code: "run.retry_stopped" }],
    })
    expect(site.posts).toHaveLength(1)
  })

  it("goes on where a POST never reached the site", async () => {
    const { run, space } = engine()
    const { journal } = await run({ steps: [post("a", await deadOrigin(), "x", { retry })] })
    expect(space.read(journal).match(/"step.start"/g)).toHaveLength(3)
  })
})

describe("resume", () => {
  it("takes finished steps and items from the Journal", async () => {
    const site = await serve({ "/a": "A", "/1": "one", "/2": failing(1) })
    const { run, resume, replay } = engine()
    const failed = await run({
      steps: [get("a", `${site.origin}/a`), get("b", `${site.origin}/\${{ item }}`, { each: [1, 2] })],
      onFailure: [post("tell", site.origin, "x")],
      output: "${{ steps.b[1].body }}",
    })
    expect(await resume(failed)).toMatchObject({ runId: failed.runId, output: "ok" })
    expect(await resume(failed)).toMatchObject({ output: "ok" })
    expect(await replay(failed)).toMatchObject({ output: "ok" })
    expect(site.requests.map(({ path }) => path)).toEqual(["/a", "/1", "/2", "/", "/2"])
  })

  it.each([
    ["done", null, 1],
    ["not-done", { status: 200, body: "ok" }, 2],
  ])("leaves a step in doubt until told that it was %s", async (assume, output, count) => {
    const site = await serve({ "/": failing(1) })
    const { run, resume, replay } = engine()
    const failed = await run({ steps: [post("order", site.origin, "x")], output: "${{ steps.order }}" })
    const { diagnostic } = await resume(failed)
    expect(diagnostic).toMatchObject({
      code: "run.step.in_doubt",
      step: "order",
      message: expect.stringContaining(`POST ${site.origin}`),
      hint: expect.stringContaining("--assume done"),
    })
    expect([(await resume(failed, assume)).output, (await replay(failed)).output, site.posts.length]).toEqual([
      output,
      output,
      count,
    ])
    expect(new Set(site.requests.map(({ headers }) => headers["idempotency-key"])).size).toBe(1)
  })

  it("refuses an assumption where nothing is in doubt", async () => {
    const { run, resume } = engine()
    expect((await resume(await run({ steps: [{ id: "a", fail: "x" }] }), "done")).refused.code).toBe("usage.invalid")
  })
})

describe("once", () => {
  const flowOn = (site, each = ["k"]) => ({
    steps: [post("order", site.origin, "${{ item }}", { each, once: "${{ item }}" })],
  })

  it("skips a key that has succeeded in any Run, and replays so", async () => {
    const site = await serve({})
    const { run, replay } = engine()
    await run(flowOn(site, [1, "b", 1]))
    expect((await replay(await run(flowOn(site, ["1", "c"])))).status).toBe("succeeded")
    expect(site.posts).toEqual(["/ 1", "/ b", "/ c"])
    expect(new Set(site.requests.map(({ headers }) => headers["idempotency-key"])).size).toBe(3)
  })

  it("lets one of several racing Runs do it", async () => {
    const site = await serve({ "/": { json: "ok", delay: 200 } })
    const { run } = engine()
    const reports = await Promise.all([1, 2, 3, 4].map(() => run(flowOn(site))))
    expect([reports.map(({ status }) => status), site.posts]).toEqual([Array(4).fill("succeeded"), ["/ k"]])
  })

  it.each([
    ["done", 1],
    ["not-done", 2],
  ])("is in doubt where an earlier Run is, until that is settled as %s", async (assume, count) => {
    const site = await serve({ "/": failing(1) })
    const { run, resume } = engine()
    const first = await run(flowOn(site))
    const second = await run(flowOn(site))
    expect(second.diagnostic).toMatchObject({
      code: "run.step.in_doubt",
      message: expect.stringContaining(first.runId),
      hint: expect.stringContaining(`resume ${second.runId} --assume not-done`),
    })
    await resume(first, assume)
    expect([(await resume(second)).status, site.posts.length]).toEqual(["succeeded", count])
  })

  it("refuses an empty key, which would make all such items one", async () =>
    expect((await engine().run(flowOn(await serve({}), [""]))).diagnostic.code).toBe("flow.expression_failed"))
})

it("a when that does not look at item guards the list of each", async () => {
  const steps = [
    { id: "a", transform: [1], when: false },
    { id: "b", transform: "${{ item }}", each: "${{ steps.a }}", when: "${{ steps.a != null }}" },
  ]
  expect((await engine().run({ steps, output: ["${{ steps.b }}"] })).output).toEqual([null])
})

it("ids too long for a number stay whole, and so stay apart", async () => {
  const site = await serve({
    "/": {
      body: '[{"id":1234567890123456781},{"id":1234567890123456782}]',
      headers: { "content-type": "application/json" },
    },
  })
  await engine().run({
    steps: [
      get("a", site.origin),
      post("pay", `${site.origin}/pay`, "${{ item.id }}", { each: "${{ steps.a.body }}", once: "${{ item.id }}" }),
    ],
  })
  expect(site.posts).toEqual(["/pay 1234567890123456781", "/pay 1234567890123456782"])
})

it("settling one Run's doubt does not clear a key that another has begun with since", async () => {
  const site = await serve({ "/": failing(2) })
  const { run, resume } = engine()
  const flow = { steps: [post("order", site.origin, "x", { once: "k" })] }
  const first = await run(flow)
  await resume(await run(flow), "not-done")
  expect([(await resume(first, "not-done")).diagnostic.code, site.posts.length]).toEqual(["run.step.in_doubt", 2])
})

it("a handler in doubt is not repeated, and offers no assumption that would settle another step", async () => {
  const site = await serve({ "/order": { status: 500 }, "/tell": { status: 500 } })
  const { run, resume } = engine()
  const failed = await run({
    steps: [post("order", `${site.origin}/order`, "")],
    onFailure: [post("tell", `${site.origin}/tell`, "")],
  })
  expect(JSON.stringify((await resume(failed, "not-done")).warnings)).not.toContain("--assume")
  expect(site.posts).toEqual(["/order", "/tell", "/order"])
})
