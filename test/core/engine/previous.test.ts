import { Effect } from "effect"
import { expect, it, vi } from "vitest"
import { prune } from "../../../src/core/engine/Prune.js"
import { engine, get, post } from "../../support/runs.js"
import { serve } from "../../support/site.js"

const watch = async () => {
  const shop = { price: 50 }
  const site = await serve({ "/": () => (shop.price ? { json: shop.price } : { status: 500 }) })
  const flow = {
    inputs: { item: { type: "string", default: "lamp" } },
    steps: [get("look", site.origin)],
    onFailure: [post("alert", `${site.origin}/alert`, "${{ error.consecutive }} after ${{ previous.now }}")],
    output: { now: "${{ steps.look.body }}", before: "${{ previous == null ? null : previous.now }}" },
  }
  const runs = engine()
  const at = (price, input) => {
    shop.price = price
    return runs.run(flow, input)
  }
  return { ...runs, site, shop, at }
}

it("previous is the last success with the same inputs, outlives prune, and is replayed as it was", async () => {
  const { at, replay, store } = await watch()
  expect((await at(50)).output).toEqual({ now: 50, before: null })
  expect((await at(70, { item: "desk" })).output.before).toBeNull()
  await at(0)
  const second = await at(40)
  expect(second.output).toEqual({ now: 40, before: 50 })
  await at(30)
  expect((await replay(second)).output).toEqual(second.output)
  await Effect.runPromise(prune(store, { before: new Date(), keep: 0, dryRun: false }))
  expect(await Effect.runPromise(store.ids)).toEqual([])
  expect((await at(20)).output.before).toBe(30)
})

it("error.consecutive counts failed Runs since the last success, and a resumed one once", async () => {
  const { at, resume, site } = await watch()
  await at(50)
  await resume(await at(0))
  await at(0)
  await at(45)
  await at(0)
  expect(site.posts).toEqual(["/alert 1 after 50", "/alert 2 after 50", "/alert 1 after 45"])
})

it("an old Run that is resumed sees what it saw at first, and does not undo a newer one", async () => {
  const { at, resume, shop } = await watch()
  await at(50)
  const old = await at(0)
  await at(40)
  shop.price = 99
  expect((await resume(old)).output).toEqual({ now: 99, before: 50 })
  expect((await at(30)).output.before).toBe(40)
})

it("a Run with the clock a day ahead does not stay the previous one", async () => {
  const { at } = await watch()
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 86_400_000 })
  await at(50).finally(vi.useRealTimers)
  await at(40)
  expect((await at(30)).output.before).toBe(40)
})

it.each([
  [false, "the previous page", "${{ error.code }}"],
  [false, "${{ [1].map(previous, previous + 1) }}", 0],
  [true, "${{ previous }}", 0],
  [true, 0, "${{ error.consecutive }}"],
  [true, 0, { all: ["${{ error }}"] }],
])("whether Runs are remembered is %s for %j with the handler %j", async (wanted, value, handled) => {
  const { run, space } = engine()
  await run({ steps: [{ id: "a", transform: value }], onFailure: [{ id: "b", transform: handled }] })
  expect(space.list().some((file) => file.includes("/previous/"))).toBe(wanted)
})
