import { Effect } from "effect"
import Papa from "papaparse"
import { expect, it, onTestFinished, vi } from "vitest"
import { startBatch } from "../../../src/app/batch/Batching.js"
import { World } from "../../../src/app/World.js"
import { followBatch } from "../../../src/cli/BatchProgress.js"
import { desk, ordering } from "../../support/desk.js"
import { engine, get, post } from "../../support/runs.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

/** A Flow that reads the stock, orders once for each ref, and then fetches the receipt. */
const shop = async (output) => {
  const site = await serve({
    "/stock": () => ({ json: site.requests.length }),
    "/order": () => ({ json: { id: `order-${site.posts.length}` } }),
    "/receipt": ({ query }) => ({ json: `receipt of ${query.get("id")}` }),
  })
  const steps = [
    get("stock", `${site.origin}/stock`),
    post("order", `${site.origin}/order`, "${{ input.ref }}", { once: "${{ input.ref }}" }),
    { id: "id", transform: "${{ steps.order == null ? 'none' : steps.order.body.id }}" },
    get("receipt", `${site.origin}/receipt?id=\${{ steps.id }}`, { when: "${{ steps.order != null }}" }),
  ]
  const space = workspace({ "f.json": { name: "f", inputs: { ref: { type: "string" } }, steps, output } })
  const batch = async (refs, out) => {
    space.write("rows.csv", ["ref", ...refs].join("\n"))
    const result = await space.json(`run f.json --rows rows.csv --concurrency 1 --out ${out}`)
    const text = space.read(out).trim()
    const lines = out.endsWith(".csv") ? Papa.parse(text, { header: true }).data : text.split("\n").map(JSON.parse)
    return { ...result, lines }
  }
  return { site, space, batch }
}

it("a row that is skipped says so, and has what its first Run gave beside what was read now", async () => {
  const { site, space, batch } = await shop({
    id: "${{ steps.id }}",
    receipt: "${{ steps.receipt == null ? null : steps.receipt.body }}",
    stock: "${{ steps.stock.body }}",
  })
  const [first] = (await batch(["a"], "out.jsonl")).lines
  const [again, fresh] = (await batch(["a", "b"], "out.jsonl")).lines
  expect(again).toMatchObject({
    status: "succeeded",
    output: { id: "order-1", receipt: "receipt of order-1", stock: 4 },
    skipped: [{ step: "order", runId: first.runId, output: { body: { id: "order-1" } } }],
  })
  expect([first.skipped, fresh.skipped, fresh.output.id]).toEqual([undefined, undefined, "order-2"])
  expect((await space.json(`replay ${again.runId}`)).output.id).toBe("none")

  await space.json("prune --older-than 0s")
  const { lines } = await batch(["c", "a", "c"], "out.csv")
  expect(lines.map(({ id, skipped }) => [id, skipped])).toEqual([
    ["order-3", ""],
    ["order-1", `skipped order, done by the Run ${first.runId}`],
    ["order-3", `skipped order, done by the Run ${lines[0].runId}`],
  ])
  expect(site.posts).toEqual(["/order a", "/order b", "/order c"])
})

it("a Flow that does not expect a skipped step's null keeps its ids in the results all the same", async () => {
  const { batch } = await shop({ id: "${{ steps.order.body.id }}" })
  await batch(["a"], "out.csv")
  expect((await batch(["a"], "out.csv")).lines).toMatchObject([
    { id: "order-1", "error.code": "flow.expression_failed" },
  ])
})

it("a key of format 1 gives what its Run's Journal has", async () => {
  const { space, batch } = await shop("${{ steps.id }}")
  const [{ runId }] = (await batch(["a"], "out.jsonl")).lines
  const [file] = space.list().filter((name) => name.includes("/once/"))
  space.write(file, { format: 1, state: "done", runId })
  expect((await batch(["a"], "out.jsonl")).lines).toMatchObject([{ output: "order-1", skipped: [{ runId }] }])
})

const atDesk = () => {
  const site = desk()
  const { live, compile } = engine(site)
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true)
  onTestFinished(() => stderr.mockRestore())
  const batch = async (flow, items) => {
    const inputs = items.map((each, index) => ({ ref: `R${index}`, items: each }))
    const start = (listener) =>
      startBatch({ compiled: compile(flow), inputs }, { secrets: {}, pace: { concurrency: 1 } }, listener)
    return (await live(({ world }) => Effect.provideService(followBatch(start, true), World, world))).document
  }
  return { ...site, batch, said: () => stderr.mock.calls.join("") }
}

it("a rejected row shows the site's words, is not in doubt, and runs again once it is corrected", async () => {
  const { batch, sent, said } = atDesk()
  const { diagnostic, results } = await batch(ordering(), ["lamp", "bad-1", "bad-2", "bad-1"])
  expect(diagnostic.hint).toContain("The site rejected rows 2-4. Correct them, and run the file again.")
  expect(diagnostic.hint).not.toMatch(/resume|repair|assume/)
  expect(results[1].diagnostic.message).toBe("No such product: bad-1")
  expect(said()).toMatch(/No such product: bad-2\n✗ row 4 .* as for row 2\n/)
  expect((await batch(ordering(), ["lamp", "desk", "pen", "ink"])).status).toBe("succeeded")
  expect(sent.slice(4)).toEqual(["desk", "pen", "ink"])
})

it("rejected rows are kept apart from those in doubt, and without once the whole file is not to be run again", async () => {
  const { diagnostic } = await atDesk().batch(ordering({ once: undefined }), ["lamp", "bad", "lost", "pen bad"])
  expect(diagnostic.hint).toMatch(
    /rejected row 2\. Correct it, and run only that row again.*\n2 rows had.*--row 3,4 --assume done\n/s,
  )
})
