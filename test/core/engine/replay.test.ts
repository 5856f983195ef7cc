import { Clock, Effect, Random, Schema } from "effect"
import { describe, expect, it } from "vitest"
import { http } from "../../../packages-std/http/index.js"
import { Net, Pack, Tool } from "../../../src/index.js"
import { Live } from "../../../src/node.js"
import { Replay } from "../../../src/testing.js"
import { engine, get, post } from "../../support/runs.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const packOf = (run, output = Schema.Unknown) => [
  Pack.make({
    name: "acme",
    capabilities: ["net", "secrets"],
    tools: [
      Tool.make({ ref: "acme:work@1.0.0", capabilities: ["net", "secrets"], input: Schema.Struct({}), output, run }),
    ],
  }),
]
const WORK = { steps: [{ id: "work", use: "acme:work" }], output: "${{ steps.work }}" }
const fetching = (ctx, url) => Effect.map(ctx.net.request({ method: "GET", url }), ({ body }) => body)

describe("a changed Tool diverges", () => {
  it.each([
    [
      "where it asks for something else",
      (at) => (_, ctx) => fetching(ctx, `${at}/b`),
      /call 1 .* differs at url\.\nJournal: +".*\/a"\nNow: +".*\/b"/,
    ],
    [
      "where it asks for more",
      (at) => (_, ctx) => Effect.andThen(fetching(ctx, `${at}/a`), fetching(ctx, `${at}/b`)),
      /now does this.*GET .*\/b/,
    ],
    ["where it asks for less", () => () => Effect.succeed("A"), /no longer does this: GET/],
    [
      "where it gives another output",
      (at) => (_, ctx) => Effect.as(fetching(ctx, `${at}/a`), "B"),
      /its output differs/,
    ],
    [
      "even where it catches that",
      (at) => (_, ctx) => Effect.orElseSucceed(fetching(ctx, `${at}/b`), () => "A"),
      /differs at url/,
    ],
  ])("%s", async (_, changed, message) => {
    const site = await serve({ "/a": { body: "A" } })
    const { run, replay } = engine({ packs: packOf((_, ctx) => fetching(ctx, `${site.origin}/a`)) })
    const { diagnostic } = await replay(await run(WORK), { packs: packOf(changed(site.origin)) })
    expect(diagnostic).toMatchObject({ code: "replay.diverged", step: "work", message: expect.stringMatching(message) })
    expect(site.requests).toHaveLength(1)
  })

  it("where its contract has changed", async () => {
    const { run, replay } = engine({ packs: packOf(() => Effect.succeed(1)) })
    expect(
      (await replay(await run(WORK), { packs: packOf(() => Effect.succeed(1), Schema.Number) })).diagnostic.code,
    ).toBe("replay.diverged")
  })
})

it("time, chance, races and Tools inside Tools replay as they were", async () => {
  const site = await serve({
    "/slow": { body: "slow", delay: 150 },
    "/quick": { body: "quick" },
    "/never": { delay: Number.POSITIVE_INFINITY },
  })
  const chain = (ctx, path) =>
    Effect.andThen(fetching(ctx, site.origin + path), fetching(ctx, `${site.origin}/quick?after=${path}`))
  const work = (_, ctx) =>
    Effect.all([
      Clock.currentTimeMillis,
      Random.next,
      Effect.all([chain(ctx, "/slow"), chain(ctx, "/quick")], { concurrency: 2 }),
      Effect.race(fetching(ctx, `${site.origin}/never`), fetching(ctx, `${site.origin}/slow`)),
      Tool.call(http.get, { url: `${site.origin}/quick` }),
    ])
  const { run, replay } = engine({ packs: packOf(work) })
  const report = await run(WORK)
  site.close()
  expect(report.output[3]).toBe("slow")
  expect(await replay(report)).toEqual(report)
})

it("a failed Run replays its failure", async () => {
  const { run, replay } = engine()
  const report = await run({ steps: [get("a", (await serve({})).origin)] })
  expect([report.status, await replay(report)]).toEqual(["failed", report])
})

describe("an edited Flow", () => {
  const attempt = async (edit) => {
    const site = await serve({ "/": { json: 40 } })
    const flowWith = ({ limit = 50, text = "cheap", output = "${{ steps.a.body }}" }) => ({
      steps: [
        get("a", site.origin),
        post("tell", `${site.origin}/hook`, text, { when: `\${{ steps.a.body < ${limit} }}` }),
      ],
      output,
    })
    const { run, replay } = engine()
    const report = await replay(await run(flowWith({})), { flow: flowWith(edit) })
    expect(site.requests).toHaveLength(2)
    return report
  }
  it("computes anew on the same reads", async () =>
    expect(await attempt({ output: "${{ steps.a.body * 2 }}" })).toMatchObject({ output: 80, warnings: [] }))
  it("may leave an effect out, with a warning", async () =>
    expect(await attempt({ limit: 10 })).toMatchObject({
      output: 40,
      warnings: [{ code: "replay.left_out", step: "tell" }],
    }))
  it("diverges where it would send something else", async () =>
    expect((await attempt({ text: "dear" })).diagnostic).toMatchObject({
      code: "replay.diverged",
      step: "tell",
      message: expect.stringContaining("at body"),
    }))
})

describe("a program", () => {
  const journaled = async () => {
    const site = await serve({ "/a": { body: "A", delay: 50 }, "/b": { body: "B" } })
    const space = workspace()
    const call = (path) => Effect.map(Tool.call(http.get, { url: site.origin + path }), ({ body }) => body)
    const program = Effect.all(
      [call("/a"), call("/b"), Effect.flatMap(Net, (net) => fetching({ net }, `${site.origin}/b`))],
      { concurrency: 3 },
    )
    const output = await Effect.runPromise(
      Effect.provide(program, Live.layer({ workspace: space.folder, journal: space.path("kept.jsonl") })),
    )
    site.close()
    return {
      call,
      program,
      output,
      space,
      replay: (other) => Effect.runPromise(Effect.provide(other, Replay.layer(space.path("kept.jsonl")))),
    }
  }

  it("is one Run under Live.layer, and is answered by Replay.layer", async () => {
    const { program, output, replay, space } = await journaled()
    expect([output, await replay(program)]).toEqual([["A", "B", "B"], output])
    expect((await space.json("runs")).runs).toMatchObject([{ flow: "program", status: "succeeded" }])
  })

  it("diverges where it makes another call, or leaves one out", async () => {
    const { call, replay } = await journaled()
    expect((await replay(Effect.flip(call("/c")))).code).toBe("replay.diverged")
    await expect(replay(call("/a"))).rejects.toThrow("ran in the Journal, and does not now")
  })
})

it("a custom Tool that names its source is replayed from its Pack", async () => {
  const tool = Tool.make({
    ref: "acme:table@1.0.0",
    capabilities: [],
    input: Schema.Struct({}),
    output: Schema.Number,
    source: { rate: 2 },
    run: () => Effect.succeed(2),
  })
  const { run, replay } = engine({ packs: [Pack.make({ name: "acme", capabilities: [], tools: [tool] })] })
  expect((await replay(await run({ steps: [{ id: "a", use: "acme:table" }], output: "${{ steps.a }}" }))).output).toBe(
    2,
  )
})
