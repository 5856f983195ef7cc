import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { chromium } from "playwright-core"
import { onTestFinished } from "vitest"
import { findExecutable } from "../../src/browser/launch/Executable.js"

/** Where the system lets us, a browser gets a temporary folder of its own, as one on another machine has. */
const APART = ["unshare", "-rm", "sh", "-c", `mount -t tmpfs none ${tmpdir()} && exec "$@"`, "sh"]
const canBeApart = () => spawnSync(APART[0], [...APART.slice(1), "true"]).status === 0

/** A browser that listens for CDP until the test ends. Its user agent is its name. */
export const cdpBrowser = async ({ name = "cdp", port = 0, apart = false } = {}) => {
  const profile = mkdtempSync(join(tmpdir(), "browserflow-profile-"))
  const [command, ...args] = [
    ...(apart && canBeApart() ? APART : []),
    findExecutable(false),
    ...[
      "--headless",
      "--no-sandbox",
      "--disable-background-networking",
      "--disable-component-update",
      "--no-first-run",
    ],
    ...[`--remote-debugging-port=${port}`, `--user-data-dir=${profile}`, `--user-agent=${name}`],
  ]
  const child = spawn(command, args, { detached: true, stdio: ["ignore", "ignore", "pipe"] })
  const ended = once(child, "close")
  const kill = async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL")
    await ended
  }
  onTestFinished(async () => {
    await kill()
    rmSync(profile, { recursive: true, force: true, maxRetries: 3 })
  })
  const ws = await new Promise((resolve) =>
    createInterface({ input: child.stderr }).on(
      "line",
      (line) => /ws:\/\//.test(line) && resolve(/ws:\/\/\S+/.exec(line)[0]),
    ),
  )
  return { ws, port: new URL(ws).port, http: `http://${new URL(ws).host}`, kill }
}

export const playwrightServer = async (name = "playwright") => {
  const args = [`--user-agent=${name}`]
  const server = await chromium.launchServer({ executablePath: findExecutable(false), host: "127.0.0.1", args })
  onTestFinished(() => server.kill())
  return { ws: server.wsEndpoint(), kill: () => server.kill() }
}
