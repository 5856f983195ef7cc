import { setTimeout as sleep } from "node:timers/promises"
import { Effect, Option } from "effect"
import { describe, expect, it } from "vitest"
import { stamp } from "../../../src/core/journal/Entry.js"
import { newRunId } from "../../../src/core/journal/RunId.js"
import { verbose } from "../../support/layers.js"
import {
  database,
  failureOf,
  hasPostgres,
  keep,
  QUEUED,
  run,
  START,
  SUCCEEDED,
  serveQueue,
  storeAt,
  writeRun,
} from "../../support/postgres.js"
import { engine, post } from "../../support/runs.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

/** Each gives a place for stores, and ways to do it harm. */
const KINDS = {
  files: async (space) => {
    const journal = (runId) => `.browserflow/runs/${runId}/journal.jsonl`
    return {
      url: undefined,
      editLine: (runId, line, edit) => {
        const lines = space.read(journal(runId)).split("\n")
        space.write(journal(runId), lines.toSpliced(line - 1, 1, ...edit(lines[line - 1])).join("\n"))
      },
      spoilState: () => space.write(".browserflow/shelf/key/state.json", "{"),
    }
  },
  PostgreSQL: async () => {
    const { url, sql } = await database()
    return {
      url,
      editLine: async (runId, line, edit) => {
        const where = "where run_id = $1 and line = $2"
        const [{ text }] = await sql(`delete from browserflow.entries ${where} returning text`, [runId, line])
        for (const edited of edit(text))
          await sql("insert into browserflow.entries values ($1, $2, $3)", [runId, line, edited])
      },
      spoilState: () => sql("update browserflow.state set value = '{'"),
    }
  },
}

for (const [kind, prepare] of Object.entries(KINDS)) {
  const open = async () => {
    const space = workspace()
    const place = await prepare(space)
    return { ...place, store: await storeAt(space.folder, place.url), other: await storeAt(space.folder, place.url) }
  }

  describe.skipIf(kind === "PostgreSQL" && !hasPostgres)(`a store in ${kind}`, () => {
    it("gives back a Journal to the byte, and goes on from it", async () => {
      const { store, other } = await open()
      const awkward = { z: "\0 \x1a \ud800 😀 \u2028 \\ ' \" {NULL} $& $1\n", a: 1e21, m: { b: null, a: [0.1] } }
      const events = [
        { kind: "source", ref: "browser:a@1.0.0", source: awkward },
        { kind: "source", ref: "browser:b@1.0.0", source: 1 },
        { kind: "flow.start", spec: awkward, input: awkward },
        { kind: "flow.end", output: "ü".repeat(3_000_000) },
        { kind: "flow.end", output: awkward },
      ]
      const runId = await writeRun(store, ...events)
      const writer = await keep(other.take(runId))
      await run(writer.append(stamp(SUCCEEDED), true))
      const { entries, location } = await run(store.read(runId))
      expect(
        JSON.stringify(entries.slice(1).map(({ at, ...event }) => event)) === JSON.stringify([...events, SUCCEEDED]),
      ).toBe(true)
      expect([writer.entries.length, writer.location]).toEqual([6, location])
    })

    it("lists Runs newest first, each with its status", async () => {
      const { store, other } = await open()
      expect(await run(Effect.all([store.list(), store.ids, store.has(newRunId())]))).toEqual([[], [], false])
      const failed = { kind: "run.end", status: "failed", diagnostic: { code: "flow.failed", message: "No." } }
      const ids = []
      for (const events of [[SUCCEEDED], [failed], [QUEUED], [], [failed, { kind: "run.resume" }]])
        ids.unshift(await writeRun(store, ...events))
      await keep(store.take(ids[0]))
      const runs = await run(other.list())
      expect(runs.map(({ status, code }) => code ?? status)).toEqual([
        "running",
        "interrupted",
        "queued",
        "flow.failed",
        "succeeded",
      ])
      expect(runs[1]).toEqual({
        runId: ids[1],
        flow: "f",
        status: "interrupted",
        startedAt: expect.stringMatching(/Z$/),
      })
      expect(
        await run(Effect.all([other.ids, other.list(2), other.list(0), other.summarize(ids[3]), other.has(ids[3])])),
      ).toEqual([ids, runs.slice(0, 2), [], runs[3], true])
    })

    it("shows an entry that needs no sync to others all the same", async () => {
      const { store, other } = await open()
      const runId = newRunId()
      await run((await keep(store.take(runId))).append(START(runId), false))
      await expect.poll(() => run(other.list())).toMatchObject([{ flow: "f", status: "running" }])
    })

    it("lets a Run have one writer", async () => {
      const { store, other } = await open()
      const runId = await writeRun(store)
      const { release } = await keep(store.take(runId))
      for (const attempt of [store.take(runId), other.take(runId), other.remove(runId)])
        expect((await failureOf(attempt)).code).toBe("run.busy")
      await release()
      expect((await run(other.take(runId))).entries).toHaveLength(1)
    })

    it.each([
      ["a changed line", 3, (line) => [line.replace("succeeded", "failed")], "journal.damaged"],
      ["a lost line", 2, () => [], "journal.damaged"],
      ["a newer format", 1, (line) => [line.replace('"format":1', '"format":99')], "format.too_new"],
    ])("refuses a Journal with %s, which hides no other", async (_, line, edit, code) => {
      const { store, editLine } = await open()
      const sound = await writeRun(store, SUCCEEDED)
      const runId = await writeRun(store, { kind: "run.resume" }, SUCCEEDED)
      await editLine(runId, line, edit)
      for (const attempt of [store.read(runId), store.take(runId)])
        expect(await failureOf(attempt)).toMatchObject({ code, file: expect.stringContaining(runId) })
      expect(await run(store.list())).toMatchObject([
        line === 2 ? { runId } : { status: "damaged", code },
        { runId: sound, status: "succeeded" },
      ])
    })

    it("keeps snapshots with their Run, and removes both", async () => {
      const { store, other } = await open()
      const runId = newRunId()
      const writer = await keep(store.take(runId))
      await run(writer.append(START(runId), false))
      await run(Effect.repeatN(writer.saveSnapshot("ab12", "<p>\0é</p>"), 1))
      await writer.release()
      expect(await run(other.readSnapshot(runId, "ab12"))).toBe("<p>\0é</p>")
      await run(other.remove(runId))
      expect(await run(store.has(runId))).toBe(false)
      for (const attempt of [store.read(runId), store.readSnapshot(runId, "ab12")])
        expect((await failureOf(attempt)).message).toContain(runId)
    })

    it("keeps a FlowSpec under its digest", async () => {
      const { store, other } = await open()
      const place = await run(store.saveSpec({ b: 1, a: 2 }))
      expect(place).toMatch(/[0-9a-f]{64}/)
      expect(await run(other.saveSpec({ a: 2, b: 1 }))).toBe(place)
    })

    it("keeps state, removes it, and reports it damaged", async () => {
      const { store, other, spoilState } = await open()
      const set = (value) => run(Effect.flatMap(store.holdState("shelf", "key"), (held) => held.set(value)))
      const read = async (shelf = "shelf") => JSON.stringify((await run(other.readState(shelf, "key"))).value)
      await set({ z: "\0", a: 1 })
      expect([await read(), await read("another")]).toEqual(['{"z":"\\u0000","a":1}', undefined])
      await set(undefined)
      expect(await read()).toBeUndefined()
      await set({})
      await spoilState()
      expect((await failureOf(other.holdState("shelf", "key"))).code).toBe("state.damaged")
    })

    it("gives a Run another revision with each entry", async () => {
      const { store, other } = await open()
      const [first, second] = [await writeRun(store), await writeRun(store)]
      const before = await run(other.revisions())
      await run(Effect.flatMap(store.take(first), ({ append }) => append(stamp({ kind: "run.resume" }), false)))
      const after = await run(other.revisions())
      expect([...after].map(([runId, revision]) => [runId, revision === before.get(runId)])).toEqual([
        [second, true],
        [first, false],
      ])
      expect([...(await run(other.revisions(first)))]).toEqual([[first, after.get(first)]])
      expect((await run(other.revisions(newRunId()))).size).toBe(0)
    })

    it("lists the keys of a shelf, and knows the newest id of a Run or a batch", async () => {
      const { store, other } = await open()
      const set = (shelf, key) => run(Effect.flatMap(store.holdState(shelf, key), (held) => held.set({})))
      expect(await run(Effect.all([other.newestId, other.stateKeys("batches")]))).toEqual([undefined, []])
      const [runId, batchId] = [await writeRun(store), newRunId()]
      await Promise.all([set("batches-2", newRunId()), set("codes", newRunId())])
      expect(await run(other.newestId)).toBe(runId)
      await set("batches", batchId)
      expect(await run(Effect.all([other.newestId, other.stateKeys("batches")]))).toEqual([batchId, [batchId]])
    })

    it("lets the holders of a piece of state take turns", async () => {
      const { store, other } = await open()
      const add = (each) =>
        run(Effect.flatMap(each.holdState("shelf", "key"), ({ value = 0, set }) => Effect.delay(set(value + 1), 2)))
      await Promise.all(Array.from({ length: 20 }, (_, index) => add(index % 2 ? store : other)))
      expect((await run(store.readState("shelf", "key"))).value).toBe(20)
    })

    it("leaves nothing held by one that gave up waiting", async () => {
      const { store, other } = await open()
      const { release } = await keep(store.holdState("shelf", "key"))
      expect(await run(Effect.timeoutOption(other.holdState("shelf", "key"), 200))).toEqual(Option.none())
      await release()
      for (const each of [store, other]) expect((await run(each.holdState("shelf", "key"))).value).toBeUndefined()
    })

    it("says once that it waits for state that another holds", async () => {
      const { store, other } = await open()
      const lines = []
      const { release } = await keep(verbose(lines)(store.holdState("shelf", "key")))
      expect(lines).toEqual([])
      const waiting = run(verbose(lines)(other.holdState("shelf", "key")))
      await expect.poll(() => lines).not.toEqual([])
      await release()
      await waiting
      expect(lines).toEqual([expect.stringMatching(/^waiting for the (lock of|hold on) \S+\/shelf\/key$/)])
    })

    it("hands out queued Runs oldest first and once, and one that is not done with again", async () => {
      const { store, other } = await open()
      const ids = [await writeRun(store, QUEUED), await writeRun(store, QUEUED), await writeRun(store, QUEUED)]
      for (const runId of [...ids, ids[0]]) await run(store.enqueue(runId))
      const seen = []
      const { stop, complaints } = serveQueue(other, (runId) => seen.push(runId) !== 2)
      await expect.poll(() => seen.length).toBe(4)
      await stop()
      expect([seen, complaints]).toEqual([[...ids, ids[1]], []])
    })

    it("hands out a queued Run whose enqueue never came", async () => {
      const { store, other } = await open()
      const runId = await writeRun(store, QUEUED)
      expect(await new Promise((done) => serveQueue(other, (id) => done(id) ?? true))).toBe(runId)
    })

    it("works on no more Runs at a time than it is told, and finishes those when it is stopped", async () => {
      const { store } = await open()
      for (let count = 0; count < 5; count++) await run(store.enqueue(await writeRun(store, QUEUED)))
      const counts = { begun: 0, ended: 0 }
      let finish = null
      const finished = new Promise((done) => (finish = done))
      const work = async () => ++counts.begun && (await finished) && ++counts.ended > 0
      const { stop } = serveQueue(store, work, 3)
      await expect.poll(() => counts.begun).toBe(3)
      void sleep(200).then(() => finish(true))
      await stop()
      expect(counts).toEqual({ begun: 3, ended: 3 })
    })

    it("carries a Flow through once, previous, a doubt, resume and replay", async () => {
      const site = await serve({ "/order": { status: 500 } })
      const { run: start, resume, replay } = engine({ store: (await open()).store })
      const flow = {
        steps: [post("order", `${site.origin}/order`, "", { once: "k" })],
        output: { count: "${{ previous == null ? 1 : previous.count + 1 }}" },
      }
      const first = await start(flow)
      expect((await start(flow)).diagnostic.code).toBe("run.step.in_doubt")
      expect((await resume(first, "done")).output).toEqual({ count: 1 })
      const last = await start(flow)
      expect([last.output, await replay(last), site.posts]).toEqual([{ count: 2 }, last, ["/order"]])
    })
  })
}
