// A job on a real application, beside a Playwright script.
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { CLI, runNode } from "../process.mjs"
import { alternate, ratio, report, seconds, warmUp } from "./rounds.mjs"
import { TASKS } from "./tasks.mjs"

const PEER = fileURLToPath(new URL("playwright-app.mjs", import.meta.url))
const ROWS = 24

export const measureApp = async ({ browser, workspace, env: common, parts, rounds, concurrency }, app, url, login) => {
  const { about, loginOps, ops } = TASKS[app](url)
  const [user, password] = login.split(/:(.*)/)
  const env = { ...common, BROWSERFLOW_SECRET_PASSWORD: password }
  const write = (file, content) => writeFileSync(join(workspace, file), content)
  let made = 0

  /** Each record gets a new title, which the process must print as the site has shown it. */
  const measure = (count, argsFor) => async () => {
    const titles = Array.from({ length: count }, () => `Bench ${Date.now().toString(36)}x${made++}x`)
    const { stdout, stderr, ...figures } = await runNode(argsFor(titles), { cwd: workspace, env })
    const shown = `${stdout}${stderr}`.replace(/"input":\{.*?\}/g, "")
    if (!titles.every((title) => shown.includes(title))) throw new Error(`not every record was made:\n${shown}`)
    return figures
  }
  const inputs = (title) => ["--input", `user=${user}`, "--input", `title=${title}`]
  const script = (count, manner) =>
    measure(count, (titles) => [PEER, browser, app, url, user, manner, concurrency, ...titles])
  const record = measure(1, ([title]) => [CLI, "record", "job", "--ops", "job.json", "--login", "in", ...inputs(title)])

  console.log(about)
  write("in.json", JSON.stringify(loginOps))
  write("job.json", JSON.stringify(ops))
  await measure(0, () => [CLI, ..."record in --ops in.json --secret password --input".split(" "), `user=${user}`])()
  await record()

  if (parts.includes("cold")) {
    const contenders = {
      script: script(1, "kept"),
      browserflow: measure(1, ([title]) => [CLI, "run", "job", ...inputs(title)]),
      record,
    }
    await warmUp(contenders)
    const times = await alternate(contenders, rounds ?? 7)
    console.log("One task with its login, in a new process")
    report("Playwright script", seconds(times.script), "")
    report("browserflow run", seconds(times.browserflow), `${ratio(times.browserflow, times.script)} the script's time`)
    report("recording it", seconds(times.record), `${ratio(times.record, times.browserflow)} the Run's time`)
  }
  if (parts.includes("batch")) {
    const batch = measure(ROWS, (titles) => {
      write("rows.csv", ["title", ...titles].join("\n"))
      return [CLI, ..."run job --rows rows.csv --concurrency".split(" "), concurrency, "--input", `user=${user}`]
    })
    const contenders = { fresh: script(ROWS, "fresh"), browserflow: batch, kept: script(ROWS, "kept") }
    const { fresh, browserflow, kept } = await alternate(contenders, rounds ?? 5)
    console.log(`${ROWS} rows, ${concurrency} at a time`)
    report("browserflow run", seconds(browserflow), "")
    report("script, fresh contexts", seconds(fresh), `${ratio(fresh, browserflow)} its throughput is browserflow's`)
    report("script, kept pages", seconds(kept), `${ratio(kept, browserflow)} its throughput is browserflow's`)
  }
}
