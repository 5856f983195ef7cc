import { setTimeout as sleep } from "node:timers/promises"
import { Effect } from "effect"
import { expect, it } from "vitest"
import { enqueue, takeUp } from "../../../src/core/engine/Queue.js"
import { newRunId } from "../../../src/core/journal/RunId.js"
import { engine, get } from "../../support/runs.js"
import { serve } from "../../support/site.js"

it("now() is one time for the whole Run, also in a used Flow, a resume and a replay", async () => {
  const site = await serve({ "/": { status: 503 } })
  const flows = { "clock.yaml": { name: "clock", steps: [], output: "${{ now() }}" } }
  const steps = [{ id: "a", transform: "${{ now() }}" }, get("b", site.origin), { id: "c", use: "clock.yaml" }]
  const { run, resume, replay } = engine({ flows })
  const before = new Date().toISOString()
  const report = await run({ steps, output: ["${{ steps.a }}", "${{ steps.c }}", "${{ now() }}"] })
  const after = new Date().toISOString()
  await sleep(5)
  site.pages["/"] = "ok"
  const { output } = await resume(report)
  expect([output, (await replay(report)).output]).toEqual(Array(2).fill(Array(3).fill(output[0])))
  expect([before <= output[0], output[0] <= after]).toEqual([true, true])
})

it("for a queued Run it is when a Rider takes it up", async () => {
  const { compile, store, live, toolbox, replay } = engine()
  const job = { runId: newRunId(), compiled: compile({ steps: [], output: "${{ now() }}" }), input: {} }
  await Effect.runPromise(enqueue(job, store))
  await sleep(5)
  const before = new Date().toISOString()
  const { output } = await live((setting) => takeUp(job.runId, { ...setting, ...toolbox, prepare: () => Effect.void }))
  expect([output >= before, (await replay(job)).output]).toEqual([true, output])
})
