// browserflow beside hand-written scripts, in alternating rounds on one browser binary. docs/benchmarks.md has the options.
import { execFileSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { cpus, tmpdir } from "node:os"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { CLI } from "./process.mjs"
import { measureApp } from "./speed/app.mjs"
import { measureShop } from "./speed/shop.mjs"
import { TASKS } from "./speed/tasks.mjs"

const text = { type: "string" }
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: text, concurrency: text, gitea: text, django: text, login: text },
})
const [app, other] = Object.keys(TASKS).filter((name) => values[name])
if (other || Boolean(app) !== Boolean(values.login?.includes(":"))) {
  console.error("Give one of --gitea URL and --django URL, with --login USER:PASSWORD, or none of these.")
  process.exit(2)
}

const { checks } = JSON.parse(execFileSync(process.execPath, [CLI, "doctor", "--json"]))
const [, version, browser] = /^(.*) at (.*?)(;|$)/.exec(checks.find(({ name }) => name === "browser").detail)
const setting = {
  browser,
  workspace: mkdtempSync(join(tmpdir(), "browserflow-bench-")),
  env: { ...process.env, BROWSERFLOW_BROWSER: browser },
  parts: positionals.length > 0 ? positionals : ["cold", "warm", "batch", "memory"],
  concurrency: values.concurrency ?? "4",
  rounds: values.rounds && Number(values.rounds),
}

try {
  console.log(`${version} (${browser}), Node ${process.version}, ${cpus().length} cores`)
  await (app ? measureApp(setting, app, values[app], values.login) : measureShop(setting))
} finally {
  rmSync(setting.workspace, { recursive: true })
}
