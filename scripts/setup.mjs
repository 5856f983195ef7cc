// Makes a fresh clone ready: its packages, its build, and a browser; for `npm test`, PostgreSQL too.
// Installing the package itself never runs this.
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs"
import { fileURLToPath } from "node:url"

process.chdir(fileURLToPath(new URL("..", import.meta.url)))

const succeeds = (command, options) =>
  spawnSync(command, { shell: true, stdio: ["ignore", 2, 2], ...options }).status === 0

const must = (command, options) => {
  if (succeeds(command, options)) return
  console.error(`Set-up failed at: ${command}`)
  process.exit(1)
}

const canUseApt = () => process.getuid?.() === 0 && succeeds("grep -qx ID=debian /etc/os-release")
const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" }
const INSTALL = "apt-get install -y -qq --no-install-recommends"

const installed = "node_modules/.package-lock.json"
if (!existsSync(installed) || statSync(installed).mtimeMs < statSync("package-lock.json").mtimeMs) {
  console.error("Installing the npm packages.")
  must("npm ci --include=dev --ignore-scripts")
}
must("node scripts/build.mjs")

const { stdout } = spawnSync(process.execPath, ["dist/cli.js", "doctor", "--json"], {
  encoding: "utf8",
  env: { ...env, BROWSERFLOW_STORE: "" },
})
const browser = JSON.parse(stdout).checks.find(({ name }) => name === "browser")
if (!browser.ok && !browser.detail.startsWith("no Chromium")) {
  console.error(`The browser does not work: ${browser.detail}`)
  process.exit(1)
}
if (!browser.ok && canUseApt()) {
  console.error(
    "No Chromium or Chrome was found. Installing Debian's chromium and chromium-headless-shell with apt-get.",
  )
  must(`apt-get update -qq && ${INSTALL} chromium chromium-headless-shell fonts-liberation`, { env })
} else if (!browser.ok) {
  console.error(
    "No Chromium or Chrome was found. Downloading Playwright's Chromium into its cache in your home folder.",
  )
  must(`npx playwright-core install ${process.getuid?.() === 0 ? "--with-deps " : ""}chromium`)
}

// Where this fails, the tests say which of them they skip.
if (process.env.npm_lifecycle_event === "test" && !(await import("./postgres.mjs")).findPostgres() && canUseApt()) {
  console.error("No PostgreSQL was found. Installing Debian's postgresql with apt-get, without a cluster of its own.")
  const settings = "/etc/postgresql-common/createcluster.d"
  mkdirSync(settings, { recursive: true })
  writeFileSync(`${settings}/browserflow.conf`, "create_main_cluster = false\n")
  succeeds(`apt-get update -qq && ${INSTALL} postgresql`, { env })
  rmSync(`${settings}/browserflow.conf`)
}
