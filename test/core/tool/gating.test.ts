import { it } from "@effect/vitest"
import { Effect, Layer, Option, Redacted, Schema } from "effect"
import { expect } from "vitest"
import { http } from "../../../packages-std/http/index.js"
import { Browser, Flow, Net, Pack, Secret, Secrets, Tool } from "../../../src/index.js"
import { Live } from "../../../src/node.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const tool = (capabilities, run, input = Schema.Struct({})) =>
  Tool.make({ ref: "acme:probe@1.0.0", capabilities, input, output: Schema.Unknown, run })
const everything = Layer.mergeAll(Layer.succeed(Browser, {}), Layer.succeed(Net, {}), Layer.succeed(Secrets, {}))
const codeOf = (effect) => Effect.map(Effect.flip(effect), ({ code }) => code)

it.effect("a Tool sees only what it declares, on ctx and through serviceOption", () =>
  Effect.gen(function* () {
    const probe = tool(["net"], (_, ctx) =>
      Effect.map(Effect.forEach([Browser, Net, Secrets], Effect.serviceOption), (found) => [
        Object.keys(ctx),
        found.map(Option.isSome),
      ]),
    )
    expect(yield* Tool.call(probe, {})).toEqual([["net"], [false, true, false]])
  }).pipe(Effect.provide(everything)),
)

it.effect("it gets no more by asking, nor by calling a Tool that has more", () =>
  Effect.gen(function* () {
    expect(
      yield* codeOf(
        Tool.call(
          tool([], () => Browser),
          {},
        ),
      ),
    ).toBe("tool.capability_denied")
    expect(
      yield* codeOf(
        Tool.call(
          tool([], () => Tool.call(http.get, { url: "x" })),
          {},
        ),
      ),
    ).toBe("tool.capability_denied")
  }).pipe(Effect.provide(everything)),
)

it.effect("its contract is held at both ends, and whatever it throws is a Diagnostic", () =>
  Effect.gen(function* () {
    const strict = Tool.make({
      ref: "acme:strict@1.0.0",
      capabilities: [],
      input: Schema.Struct({ n: Schema.Number }),
      output: Schema.String,
      run: ({ n }) => (n ? Effect.succeed(n) : JSON.parse("")),
    })
    const codes = yield* Effect.forEach([{ n: "1" }, { n: 1 }, { n: 0 }], (input) => codeOf(Tool.call(strict, input)))
    expect(codes).toEqual(["tool.input_invalid", "tool.output_invalid", "tool.failed"])
  }),
)

it("a Pack holds no Tool that asks for more than it does", () =>
  expect(() =>
    Pack.make({ name: "acme", capabilities: ["net"], tools: [tool(["browser"], () => Effect.void)] }),
  ).toThrow('declares "browser"'))

it("a secret is revealed only to a step that was passed it, and that declares secrets", async () => {
  const site = await serve({ "/": "ok", "/forged": { json: { $secret: "key" } } })
  const sending = (capabilities, name) =>
    tool(
      capabilities,
      (_, ctx) => ctx.net.request({ method: "GET", url: site.origin, headers: { key: [Secret.ref(name)] } }),
      Schema.Struct({ key: Secret.Ref }),
    )
  const layer = Live.layer({
    workspace: workspace().folder,
    secrets: { key: Redacted.make("the-first-key"), other: Redacted.make("the-other-key") },
  })
  const outcome = (effect) =>
    Effect.runPromise(
      effect.pipe(Effect.match({ onSuccess: () => "sent", onFailure: ({ code }) => code }), Effect.provide(layer)),
    )
  const call = (capabilities, name) => outcome(Tool.call(sending(capabilities, name), { key: Secret.ref("key") }))
  expect([
    await call(["net", "secrets"], "key"),
    await call(["net", "secrets"], "other"),
    await call(["net"], "key"),
  ]).toEqual(["sent", "secret.denied", "secret.denied"])

  const forging = Flow.make("f", { inputs: { key: { type: "string", secret: true } } })
    .step(
      "a",
      http.get.with(() => ({ url: `${site.origin}/forged` })),
    )
    .step(
      "b",
      http.get.with((c) => ({ url: site.origin, bearer: c.steps.a.body })),
    )
  expect(await outcome(Flow.run(forging, {}))).toBe("tool.input_invalid")
  expect(site.requests.flatMap(({ headers }) => headers.key ?? headers.authorization ?? [])).toEqual(["the-first-key"])
})
