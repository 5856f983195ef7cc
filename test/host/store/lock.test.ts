import { execFile, spawnSync } from "node:child_process"
import { readdirSync, rmSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { Effect } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { stamp } from "../../../src/core/journal/Entry.js"
import { isLocked, tryLock } from "../../../src/host/store/Lock.js"
import { machine } from "../../support/faults.js"
import { failureOf, keep, run, SUCCEEDED, storeAt, writeRun } from "../../support/postgres.js"
import { post } from "../../support/runs.js"
import { serve } from "../../support/site.js"
import { CLI, workspace } from "../../support/workspace.js"

const A_DAY_AGO = new Date(Date.now() - 86_400_000)

/** Makes the claims in a folder look like those of another container, untouched for a day. */
const estrange = (space, folder) => {
  for (const name of readdirSync(space.path(folder)).filter((file) => file.startsWith("lock."))) {
    space.write(join(folder, name), "elsewhere 7 1234")
    utimesSync(space.path(join(folder, name)), A_DAY_AGO, A_DAY_AGO)
  }
}

const lockIn = (folder) => keep(Effect.map(tryLock(folder, "it"), (lock) => ({ lock })))

it("of many that want a lock one gets it, and nothing is left of it afterwards", async () => {
  const { folder, list } = workspace({ "lock.1": "", "lock.2": "half" })
  const locks = (await Promise.all(Array.from({ length: 8 }, () => lockIn(folder)))).filter(({ lock }) => lock)
  expect([locks.length, isLocked(folder)]).toEqual([1, true])
  await locks[0].release()
  expect([list(), isLocked(folder)]).toEqual([[], false])
})

it("a holder that cannot be asked keeps its lock while it beats, however old the clock makes it look", async () => {
  const space = workspace()
  const { lock } = await lockIn(space.folder)
  estrange(space, ".")
  expect([await run(tryLock(space.folder, "it")), lock.isHeld()]).toEqual([undefined, true])
})

it("a silent holder is given up", async () => {
  const space = workspace({ "lock.1": "elsewhere 7 1234" })
  expect(await run(tryLock(space.folder, "it"))).toBeUndefined()
  estrange(space, ".")
  const { lock, release } = await lockIn(space.folder)
  await release()
  expect([lock.wasSeized, space.list()]).toEqual([true, []])
})

it("a holder that was given up writes no entry and no state, even once its successor is gone", async () => {
  const space = workspace()
  const store = await storeAt(space.folder)
  const runId = await writeRun(store)
  const [writer, state] = [await keep(store.take(runId)), await keep(store.holdState("shelf", "key"))]
  for (const file of space.list().filter((name) => /lock\.\d+$/.test(name))) rmSync(space.path(file))
  for (const write of [writer.append(stamp(SUCCEEDED), false), state.set(1)])
    expect((await failureOf(write)).code).toBe("store.hold_lost")
  expect([(await run(store.read(runId))).entries.length, space.list(".browserflow/shelf")]).toEqual([1, []])
})

it("a frozen process whose Run was taken over does not place its order when it wakes", async () => {
  let isFrozen = false
  const look = () => {
    isFrozen ||= first.child.kill("SIGSTOP")
    return "In stock"
  }
  const site = await serve({ "/look": look })
  const steps = [{ id: "look", use: "http:get", with: { url: `${site.origin}/look` } }]
  const space = workspace({ "f.json": { name: "f", steps: [...steps, post("order", `${site.origin}/order`, "")] } })
  const first = space.start(["run", "f.json", "--json"])
  onTestFinished(() => first.child.kill("SIGKILL"))
  await expect.poll(() => isFrozen).toBe(true)
  const [runId] = readdirSync(space.path(".browserflow/runs"))
  estrange(space, `.browserflow/runs/${runId}`)
  expect((await space.json("resume last")).status).toBe("succeeded")
  first.child.kill("SIGCONT")
  expect(JSON.parse((await first.ended).stdout).diagnostic.code).toBe("store.hold_lost")
  expect([site.posts, (await space.json("replay last")).status]).toEqual([["/order"], "succeeded"])
})

it("a disk without hard links will do", async () => {
  const site = await serve({})
  const { json } = workspace({ "f.json": { name: "f", steps: [post("order", site.origin, "", { once: "k" })] } })
  expect((await json("run f.json", machine({ NO_LINKS: "1" }))).status).toBe("succeeded")
})

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0

it.skipIf(!canMount)("a workspace that is read-only is said to be", async () => {
  const { folder } = workspace()
  const script = 'mount -t tmpfs -o ro none "$1" && "$2" "$3" run http:get --input url=x --workspace "$1"'
  const failure = await promisify(execFile)("unshare", [
    "-rm",
    "sh",
    "-c",
    script,
    "-",
    folder,
    process.execPath,
    CLI,
  ]).catch((error) => error)
  expect(failure.stderr).toContain("cannot be written: the file system is read-only.")
})
