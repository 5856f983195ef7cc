import { cpSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { database, hasPostgres } from "../support/postgres.js"
import { post } from "../support/runs.js"
import { serve } from "../support/site.js"
import { ROOT, workspace } from "../support/workspace.js"

for (const kind of ["files", "PostgreSQL"]) {
  describe.skipIf(kind === "PostgreSQL" && !hasPostgres)(`once, with a store in ${kind},`, () => {
    const open = async () => {
      const site = await serve({ "/": ({ body }) => (body === "lost" ? { status: 500 } : "Done") })
      const inputs = { refs: { type: "list" }, token: { type: "string", secret: true } }
      const steps = [post("order", site.origin, "${{ item }}", { each: "${{ input.refs }}", once: "${{ item }}" })]
      const space = workspace({ "a.json": { name: "a", inputs, steps }, "b.json": { name: "b", inputs, steps } })
      const store = kind === "files" ? "" : (await database()).url
      const env = { BROWSERFLOW_STORE: store, BROWSERFLOW_SECRET_TOKEN: "a-long-token" }
      return { site, json: (line) => space.json(line, { env }), cli: (line) => space.cli(line, { env }) }
    }

    it("lists keys by their values, also after prune, and shows no secret", async () => {
      const { json, cli } = await open()
      const first = await json('run a.json --input refs=[7,"a-long-token"]')
      const second = await json('run b.json --input refs=["lost"]')
      await json("prune --older-than 0s")
      const { keys } = await json("once")
      expect(keys.map(({ flow, step, key, state, runId }) => [flow, step, key, state, runId]).sort()).toEqual([
        ["a", "order", 7, "done", first.runId],
        ["a", "order", "[secret:token]", "done", first.runId],
        ["b", "order", "lost", "begun", second.runId],
      ])
      expect((await cli("once --flow b")).stdout).toMatch(/^KEY .*\nlost +b +order +in doubt +\w{26} +\w{12}\n$/)
    })

    it("frees just the keys that are named, and none where a name is unknown or fits several", async () => {
      const { json, site } = await open()
      await json("run a.json --input refs=[1,2,3]")
      await json("run b.json --input refs=[1]")
      for (const [line, code] of [
        ["once --free", "usage.invalid"],
        ["once --free 2 9", "once.unknown"],
        ["once --free 2 1", "usage.invalid"],
        ["once --free 2 --flow b", "once.unknown"],
      ])
        expect(await json(line)).toMatchObject({ exit: 2, diagnostic: { code } })
      const [{ id }] = (await json("once 3")).keys
      expect((await json(`once --free 1 ${id.slice(0, 12)} --flow a`)).freed).toMatchObject([{ key: 1 }, { key: 3 }])
      await json("run a.json --input refs=[1,2,3]")
      await json("run b.json --input refs=[1]")
      expect(site.posts.slice(4)).toEqual(["/ 1", "/ 3"])
    })
  })
}

it("a key of release 1 is named by its Run's Journal, and without that is found by its Flow, step and value", async () => {
  const { json, path } = workspace()
  cpSync(join(ROOT, "test/fixtures/release-1/state"), path(".browserflow"), { recursive: true })
  const [known] = (await json("once")).keys
  expect(known).toMatchObject({ flow: "watch", key: "mouse", state: "done" })
  await json("prune --older-than 0s")
  expect((await json("once")).keys).toEqual([{ id: known.id, state: "done", runId: known.runId }])
  expect((await json(`once --free mouse --flow watch --step ${known.step}`)).freed).toEqual([known])
  expect((await json("once")).keys).toEqual([])
})
