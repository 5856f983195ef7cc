// Batches whose step has `verify`, under faults at seeded moments. Each row must end up on the site exactly once, with
// nothing but `resume`. docs/benchmarks.md has the options. It needs Linux.
import { createHash } from "node:crypto"
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { parseArgs } from "node:util"
import { start } from "./faults/command.mjs"
import { enterNamespace, mountDisk } from "./faults/disk.mjs"
import { djangoSite, portalSite } from "./faults/sites.mjs"

const text = (fallback) => ({ type: "string", default: fallback })
const { values: given } = parseArgs({
  options: {
    long: { type: "boolean" },
    rows: text("200"),
    faults: text(),
    seed: text("1"),
    django: text(),
    user: text("admin"),
    model: text("auth/group"),
    field: text("name"),
  },
})
const [ROWS, FAULTS] = [given.rows, given.faults ?? (given.long ? 1000 : 60)].map(Number)
if (
  ![ROWS, FAULTS].every((count) => Number.isInteger(count) && count > 0) ||
  (given.django && !process.env.DJANGO_PASSWORD)
) {
  console.error("--rows and --faults take whole numbers, and --django needs its password in DJANGO_PASSWORD.")
  process.exit(2)
}
const MOST_FAULTS_A_BATCH = Math.ceil(ROWS / 2)
const KINDS = given.long ? ["command", "command", "browser", "disk"] : ["command"]
/** How often a batch is resumed once its faults are over. */
const LAST_TRIES = 2
const MOST_REPLAYS = 5

if (given.long) enterNamespace()

let draws = 0
const random = () => createHash("sha256").update(`${given.seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32

const home = mkdtempSync(join(tmpdir(), "browserflow-faults-"))
const [cwd, scratch] = ["workspace", "tmp"].map((name) => join(home, name))
for (const folder of [cwd, scratch]) mkdirSync(folder)
const disk = given.long ? mountDisk(cwd) : undefined
const site = await (given.django ? djangoSite(given, process.env.DJANGO_PASSWORD) : portalSite())
// A browser that is killed leaves its profile behind.
const env = {
  ...process.env,
  ...site.env,
  TMPDIR: scratch,
  BROWSERFLOW_STORE: "",
  BROWSERFLOW_SECRET_LOGIN_KEY: `key of ${home}`,
}
const tag = Date.now().toString(36)
const write = (file, content) => writeFileSync(join(cwd, file), content)
const linesOf = (file) =>
  readFileSync(join(cwd, file), "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line))

const figures = { rows: 0, faults: 0, doubled: 0, lost: 0, "in doubt": 0, "failed otherwise": 0, "failed replays": 0 }
const seen = {}
const count = (what) => Object.assign(seen, { [what]: (seen[what] ?? 0) + 1 })

/** How long each process took to end its first row. */
const startUps = []
const untilFirstRow = () => startUps.toSorted((a, b) => a - b)[startUps.length >> 1] ?? 0

/** Each says whether it was dealt. */
const DEAL = {
  command: async (command) => command.kill() && (await command.ended) === null,
  browser: async (command) => {
    const pid = (await command.until(command.browser)) && command.browser()
    try {
      return Boolean(pid) && process.kill(-pid, "SIGKILL")
    } catch {
      // It has just ended, or does not lead its group yet.
      return false
    }
  },
  disk: async (command, share) => {
    disk.fill()
    await Promise.race([command.ended, sleep(200 + share * 2000)])
    disk.free()
    return true
  },
}

/** Runs one batch to its end. A fault is due once the batch has come to a seeded row, and falls a seeded time after. */
const runBatch = async (faults) => {
  const marks = Array.from({ length: faults }, () => random() * ROWS * 0.8).sort((a, b) => a - b)
  let [command, batchId, reached] = [undefined, undefined, 0]
  const rowsSaid = () => [...command.said.matchAll(/^✓ row (\d+)/gm)].map(([, row]) => Number(row))
  const progress = () => (reached = Math.max(reached, ...rowsSaid()))
  const takeLeave = async () => {
    const exit = await command.ended
    progress()
    batchId ??= /^Batch (\w+) has/m.exec(command.said)?.[1]
    for (const [, code] of command.said.matchAll(/^(?:✗ [^\n:]*: |[✗ ] )([a-z]+(?:\.[a-z_]+)+)[:,]/gm))
      count(`met ${code}`)
    writeFileSync(join(home, "said.log"), command.said, { flag: "a" })
    return exit
  }
  const goOn = () => {
    command = start(batchId ? `resume ${batchId}` : "run flow.yaml --rows rows.jsonl --out out.jsonl", { cwd, env })
    const began = Date.now()
    command.until(() => rowsSaid().length > 0).then((hasOne) => hasOne && startUps.push(Date.now() - began))
  }

  goOn()
  for (const mark of marks) {
    const [kind, delay, share] = [KINDS[Math.floor(random() * KINDS.length)], random(), random()]
    if (command.isOver) {
      if ((await takeLeave()) === 0) return
      goOn()
    }
    // One that is overdue falls between the start of a process and its first row. No delay lets the batch run away.
    // A browser is mostly killed among its rows, since at its start it has nothing to lose.
    const waitsForRow = kind === "browser" && share < 0.8
    const isOverdue = progress() > mark && !waitsForRow
    await command.until(() => progress() > mark && (!waitsForRow || rowsSaid().length > 0))
    const [rowsBefore, dueAt] = [rowsSaid().length, Date.now() + delay * untilFirstRow() * (isOverdue ? 1.2 : 0.3)]
    await command.until(() => Date.now() > dueAt || rowsSaid().length > rowsBefore + (isOverdue ? 0 : 2))
    const moment = rowsSaid().length > 0 ? "among rows" : "before a first row"
    if (command.isOver || !(await DEAL[kind](command, share))) continue
    figures.faults++
    count(`fault: ${kind}, ${moment}`)
  }
  for (let tries = 0; (await takeLeave()) !== 0 && tries < LAST_TRIES; tries++) goOn()
}

const judge = async (keys) => {
  const stored = await site.stored()
  const times = keys.map((key) => stored.filter((each) => each === key).length)
  const results = linesOf("out.jsonl")
  const inDoubt = results.filter(({ diagnostic }) => /^run\.step\.(in_doubt|unverified)/.test(diagnostic?.code)).length
  figures.rows += keys.length
  figures.doubled += times.filter((n) => n > 1).length
  figures.lost += times.filter((n) => n === 0).length
  figures["in doubt"] += inDoubt
  figures["failed otherwise"] += keys.length - inDoubt - results.filter(({ status }) => status === "succeeded").length
  const settled = results.filter(({ journal }) => {
    const ways = linesOf(journal).flatMap(({ unrun, verdict }) =>
      unrun === "verified" ? "doubt: found done" : verdict === "absent" ? "doubt: found not done" : [],
    )
    ways.forEach(count)
    return ways.length > 0
  })
  for (const { runId } of settled.slice(0, MOST_REPLAYS))
    if ((await start(`replay ${runId}`, { cwd, env }).ended) !== 0) figures["failed replays"]++
}

for (const [name, ops, flags] of site.recordings(`${tag}-0`)) {
  write("ops.yaml", ops)
  const recording = start(`record ${name} --ops ops.yaml ${flags}`, { cwd, env })
  if ((await recording.ended) === 0) continue
  console.error(`${recording.said}${name} could not be recorded in ${home}.`)
  process.exit(1)
}
write("flow.yaml", site.flow)

const began = Date.now()
const isRight = () => Object.entries(figures).every(([name, n]) => n === 0 || name === "rows" || name === "faults")
while (figures.faults < FAULTS && isRight()) {
  rmSync(join(cwd, ".browserflow/runs"), { recursive: true, force: true })
  const keys = Array.from({ length: ROWS }, (_, index) => `${tag}-${figures.rows + index + 1}`)
  write("rows.jsonl", keys.map((key) => `${JSON.stringify(site.rowOf(key))}\n`).join(""))
  await runBatch(Math.min(MOST_FAULTS_A_BATCH, FAULTS - figures.faults))
  await judge(keys)
  console.table({
    ...figures,
    ...Object.fromEntries(Object.entries(seen).sort()),
    minutes: Math.round((Date.now() - began) / 6000) / 10,
  })
}

if (isRight()) {
  disk?.unmount()
  rmSync(home, { recursive: true, force: true })
} else {
  if (disk) cpSync(cwd, join(home, "copy"), { recursive: true })
  console.error(`The workspace, and all that the command said, are kept in ${home}.`)
}
process.exit(isRight() ? 0 : 1)
