import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { prune } from "../../../src/core/engine/Prune.js"
import { offered } from "../../support/advice.js"
import { desk, ordering } from "../../support/desk.js"
import { database, hasPostgres, run, storeAt } from "../../support/postgres.js"
import { engine } from "../../support/runs.js"
import { workspace } from "../../support/workspace.js"

for (const kind of ["files", "PostgreSQL"]) {
  const open = async () => {
    const site = desk()
    const store = await storeAt(workspace().folder, kind === "files" ? undefined : (await database()).url)
    const commandsFor = ({ runId }) => offered(store, ".", runId)
    const pruned = async () => (await run(prune(store, { before: new Date(), keep: 0, dryRun: false }))).removed
    return { ...site, ...engine({ ...site, store }), site, commandsFor, pruned }
  }

  describe.skipIf(kind === "PostgreSQL" && !hasPostgres)(`a rejected commit, with a store in ${kind}`, () => {
    it.each(["desk:order", "desk:agent"])("of %s is not in doubt, not retried, and frees its key", async (use) => {
      const { run, replay, sent, commandsFor, pruned } = await open()
      const flow = ordering({ use, retry: { attempts: 3, delay: "1ms" } })
      const first = await run(flow, { items: "bad" })
      const diagnostic = { code: "tool.browser.rejected", message: "No such product: bad" }
      expect([first, await replay(first)]).toMatchObject([{ diagnostic, warnings: [] }, { diagnostic }])
      expect([await commandsFor(first), await pruned()]).toEqual([[], [first.runId]])
      expect([(await run(flow, { items: "lamp" })).output, sent]).toEqual(["/orders/2", ["bad", "lamp"]])
    })

    it.each([
      ["desk:order", "lamp bad"],
      ["desk:agent", "lamp bad"],
      ["desk:order", "lost"],
    ])("leaves %s in doubt about %j", async (use, items) => {
      const { run, resume, sent, commandsFor, pruned } = await open()
      const first = await run(ordering({ use }), { items })
      expect([await pruned(), (await commandsFor(first))[0]]).toEqual([[], expect.stringContaining("--assume done")])
      for (const later of [await resume(first), await run(ordering({ use }), { items: "lamp" })])
        expect(later.diagnostic.code).toBe("run.step.in_doubt")
      expect(sent).toEqual(items.split(" "))
    })

    it("is sent again by resume, with nothing to assume", async () => {
      const { run, resume, sent } = await open()
      const first = await run(ordering(), { items: "bad" })
      expect((await resume(first, "done")).refused.code).toBe("usage.invalid")
      expect([(await resume(first)).diagnostic.code, sent]).toEqual(["tool.browser.rejected", ["bad", "bad"]])
    })

    it.each([
      ["after", "step.end", "succeeded"],
      ["before", "outcome", "failed"],
    ])("whose Run dies %s its outcome is written", async (_, fatal, status) => {
      const { run, store, site } = await open()
      const death = Effect.die("killed")
      const dying = {
        ...store,
        take: (runId) => {
          let isDead = false
          return Effect.map(store.take(runId), (writer) => ({
            ...writer,
            append: (entry, sync) => {
              isDead ||= entry.kind === fatal
              return isDead ? death : writer.append(entry, sync)
            },
          }))
        },
        holdState: (shelf, key) =>
          Effect.map(store.holdState(shelf, key), (held) => ({
            ...held,
            set: (value) => (value === undefined ? death : held.set(value)),
          })),
      }
      await expect(engine({ ...site, store: dying }).run(ordering(), { items: "bad" })).rejects.toThrow("killed")
      expect((await run(ordering(), { items: "lamp" })).status).toBe(status)
    })
  })
}
