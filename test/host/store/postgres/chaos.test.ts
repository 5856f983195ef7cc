import { setTimeout as sleep } from "node:timers/promises"
import { expect, it, onTestFailed, onTestFinished } from "vitest"
import { createDatabase, sql, startPostgres } from "../../../../scripts/postgres.mjs"
import { History } from "../../../../src/core/journal/History.js"
import { isUnderWay } from "../../../../src/core/journal/Store.js"
import { background, hasPostgres, run, storeAt } from "../../../support/postgres.js"
import { post } from "../../../support/runs.js"
import { serve } from "../../../support/site.js"
import { workspace } from "../../../support/workspace.js"

/* With CHAOS=full it has 200 orders, every fourth of them in a browser, and its mishaps come in a random order. */
const IS_FULL = process.env.CHAOS === "full"
const ORDERS = IS_FULL ? 200 : 48
const CONCURRENCY = 3
const LIMIT_MS = IS_FULL ? 600_000 : 120_000

const shop = async () => {
  const site = await serve({
    "/": `<form method="post" action="/order"><label>Number <input name="n"></label><button>Place order</button></form>`,
    "/order": () => ({ body: "<p>Thank you</p>", delay: 300 * Math.random() }),
  })
  const steps = [
    post("post", `${site.origin}/order`, "n=${{ input.n }}", { when: "${{ !input.click }}", once: "${{ input.n }}" }),
    { id: "click", when: "${{ input.click }}", use: "browser:order", with: { n: "${{ input.n }}" } },
  ]
  const space = workspace({
    "ops.json": [
      { op: "navigate", url: site.origin },
      { op: "fill", target: { label: "Number" }, value: "${{ input.n }}" },
      { op: "click", target: { role: "button", name: "Place order" } },
    ].map((op) => ({ ...op, timeout: 60_000 })),
    "flow.json": { name: "f", inputs: { n: { type: "string" }, click: { type: "boolean", default: false } }, steps },
    "rows.csv": ["n,click", ...Array.from({ length: ORDERS }, (_, n) => `${n},${IS_FULL && n % 4 === 0}`)].join("\n"),
  })
  await space.cli("record order --ops ops.json --input n --offline")
  return { site, space }
}

it.skipIf(!hasPostgres)(
  `three Riders place ${ORDERS} orders, none twice, while one is killed, one is stopped and PostgreSQL restarts`,
  async () => {
    const [{ site, space }, server] = await Promise.all([shop(), startPostgres()])
    onTestFinished(server.remove)
    const url = await createDatabase(server.adminUrl)
    const env = { BROWSERFLOW_STORE: url }
    const store = await storeAt(space.folder, url)
    const until = (isSo) => expect.poll(isSo, { timeout: LIMIT_MS, interval: 20 }).toBe(true)
    const allEnded = async () => {
      while ((await run(store.list())).some(({ status }) => isUnderWay(status))) await sleep(300)
    }

    // They start together on an empty database, each in a workspace with nothing in it.
    const riders = [1, 2, 3].map(() => background(workspace(), ["rider", "--concurrency", `${CONCURRENCY}`], env))
    const [killed, stopped, spared] = riders
    await until(() => riders.every(({ said }) => said.includes("ready")))
    for (const { child } of riders) child.kill("SIGSTOP")
    const { runIds } = await space.json("run flow.json --rows rows.csv --queue", { env })
    for (const { child } of riders) child.kill("SIGCONT")
    expect(runIds).toHaveLength(ORDERS)

    const mode = IS_FULL && Math.random() < 0.5 ? "fast" : "immediate"
    const mishaps = [
      ["stop", () => stopped.child.kill("SIGSTOP")],
      ["kill", () => killed.child.kill("SIGKILL")],
      [`${mode} restart`, () => server.stop(mode).then(() => sleep(IS_FULL ? 5000 : 500).then(server.start))],
    ].sort(() => (IS_FULL ? Math.random() - 0.5 : 0))
    const story = mishaps.map(([name]) => name).join(", ")
    onTestFailed(() => console.error(story, ...riders.map(({ said }) => `\n\n${said.replace(/^✓.*\n/gm, "")}`)))
    for (const [index, [, happen]] of mishaps.entries()) {
      await until(() => site.posts.length >= (ORDERS * (index + 1)) / 5)
      await happen()
    }
    await allEnded()
    expect((await killed.ended).signal).toBe("SIGKILL")

    // The one that wakes writes nothing more of its old Runs, and is then the only one to do a new one.
    const written = () =>
      sql(
        url,
        `select count(*) from browserflow.entries where run_id = any($1) union all
        select count(*) from browserflow.state where value ~ array_to_string($1, '|')`,
        [runIds],
      )
    const before = await written()
    spared.child.kill("SIGTERM")
    expect((await spared.ended).exit, spared.said).toBe(0)
    stopped.child.kill("SIGCONT")
    const { runId } = await space.json("run flow.json --input n=last --queue", { env })
    await expect.poll(async () => (await run(store.summarize(runId))).status).toBe("succeeded")
    stopped.child.kill("SIGTERM")
    expect((await stopped.ended).exit, stopped.said).toBe(0)
    expect(await written()).toEqual(before)

    const inDoubt = []
    for (const [n, id] of runIds.entries()) {
      const history = new History((await run(store.read(id))).entries)
      const arrived = site.posts.filter((sent) => sent === `/order n=${n}`).length
      if (history.end.status === "succeeded") expect(arrived, `order ${n}`).toBe(1)
      else {
        expect([history.end.diagnostic, history.inDoubt.length]).toMatchObject([{ code: "run.step.in_doubt" }, 1])
        expect(arrived, `order ${n}`).toBeLessThanOrEqual(1)
        inDoubt.push(id)
      }
    }
    // The restart leaves none in doubt: only the two lost Riders' Runs can be.
    expect(inDoubt.length).toBeLessThanOrEqual(2 * CONCURRENCY)
    if (IS_FULL) console.log(`${story}: ${inDoubt.length} of ${ORDERS} in doubt`)
  },
  LIMIT_MS,
)
