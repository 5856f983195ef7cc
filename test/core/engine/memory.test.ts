import { expect, it } from "vitest"
import { draftOf, make } from "../../../src/core/flow/Builder.js"
import { compile } from "../../../src/core/flow/Compile.js"
import { expr } from "../../../src/index.js"
import { engine, get } from "../../support/runs.js"
import { serve } from "../../support/site.js"

const counting = async () => {
  const state = { isUp: true }
  const site = await serve({ "/": () => ({ status: state.isUp ? 200 : 500 }) })
  const flow = {
    memory: { runs: 0, faults: [], never: "as it was" },
    steps: [
      { id: "count", each: [1, 2], transform: "${{ item }}", remember: { runs: "${{ memory.runs + result }}" } },
      { id: "skipped", when: false, transform: 1, remember: { never: "changed" } },
      get("look", site.origin),
    ],
    onFailure: [
      { id: "note", transform: "${{ error.step }}", remember: { faults: "${{ memory.faults + [result] }}" } },
    ],
    output: "${{ memory }}",
  }
  const runs = engine()
  const at = (isUp) => {
    state.isUp = isUp
    return runs.run(flow)
  }
  return { ...runs, at, state }
}

it("what a step remembers is seen by later steps and Runs, also where its own Run fails, and is replayed as it was", async () => {
  const { at, replay } = await counting()
  expect((await at(true)).output).toEqual({ runs: 3, faults: [], never: "as it was" })
  await at(false)
  const third = await at(true)
  expect(third.output).toMatchObject({ runs: 9, faults: ["look"] })
  await at(true)
  expect((await replay(third)).output).toEqual(third.output)
})

it("a resumed Run counts once, and does not undo what a newer one has remembered", async () => {
  const { at, resume, state } = await counting()
  const [old, latest] = [await at(false), await at(false)]
  state.isUp = true
  expect([(await resume(latest)).output.runs, (await resume(old)).output.runs]).toEqual([6, 3])
  expect((await at(true)).output.runs).toBe(9)
})

it.each([
  [{ steps: [], output: "${{ memory.a }}" }, 'no variable "memory"'],
  [{ memory: { a: 1 }, steps: [], output: "${{ memory.b }}" }, 'memory has no field "b"'],
  [{ memory: { a: 1 }, steps: [{ id: "s", transform: 1, remember: { b: 1 } }] }, 'memory has no "b"'],
  [{ steps: [{ id: "s", use: "inner.yaml" }] }, "no memory"],
  [
    {
      inputs: { key: { type: "string", secret: true } },
      memory: { a: 1 },
      steps: [{ id: "s", transform: 1, remember: { a: "${{ input.key }}" } }],
    },
    "secret",
  ],
])("a mistake with memory is found before anything runs (%#)", (flow, message) => {
  const { compile } = engine({ flows: { "inner.yaml": { name: "inner", memory: {}, steps: [] } } })
  expect(() => compile(flow)).toThrow(message)
})

it("TypeScript says the same, in a format that older releases refuse", () => {
  const built = make("flow", { memory: { n: 0 } }).transform(
    "s",
    () => 1,
    (c) => ({ remember: { n: expr`${c.memory.n} + ${c.result}` } }),
  )
  const { spec } = engine().compile({
    memory: { n: 0 },
    steps: [{ id: "s", transform: 1, remember: { n: "${{ memory.n + result }}" } }],
  })
  expect(compile(draftOf(built), []).spec).toEqual({ ...spec, format: 2 })
})
