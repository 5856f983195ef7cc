// Makes a fresh clone ready: its packages, its build, and a browser. Installing the package itself never runs this.
import { spawnSync } from "node:child_process"
import { existsSync, statSync } from "node:fs"
import { fileURLToPath } from "node:url"

process.chdir(fileURLToPath(new URL("..", import.meta.url)))

const succeeds = (command, options) =>
  spawnSync(command, { shell: true, stdio: ["ignore", 2, 2], ...options }).status === 0

const must = (command, options) => {
  if (succeeds(command, options)) return
  console.error(`Set-up failed at: ${command}`)
  process.exit(1)
}

const installed = "node_modules/.package-lock.json"
if (!existsSync(installed) || statSync(installed).mtimeMs < statSync("package-lock.json").mtimeMs) {
  console.error("Installing the npm packages.")
  must("npm ci --include=dev --ignore-scripts")
}
must("node scripts/build.mjs")

const { stdout } = spawnSync(process.execPath, ["dist/cli.js", "doctor", "--json"], { encoding: "utf8" })
const browser = JSON.parse(stdout).checks.find(({ name }) => name === "browser")
if (!browser.ok && !browser.detail.startsWith("no Chromium")) {
  console.error(`The browser does not work: ${browser.detail}`)
  process.exit(1)
}
if (!browser.ok && process.getuid?.() === 0 && succeeds("grep -qx ID=debian /etc/os-release")) {
  console.error(
    "No Chromium or Chrome was found. Installing Debian's chromium and chromium-headless-shell with apt-get.",
  )
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" }
  must(
    "apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium chromium-headless-shell fonts-liberation",
    { env },
  )
} else if (!browser.ok) {
  console.error(
    "No Chromium or Chrome was found. Downloading Playwright's Chromium into its cache in your home folder.",
  )
  must(`npx playwright-core install ${process.getuid?.() === 0 ? "--with-deps " : ""}chromium`)
}
