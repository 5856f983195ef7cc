import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Effect } from "effect"
import { chromium } from "playwright-core"
import { afterAll, beforeAll, expect, vi } from "vitest"
import { browser, RecordDriver, record } from "../../packages-std/browser/index.js"
import { findExecutable } from "../../src/browser/launch/Executable.js"
import { CurrentRun } from "../../src/core/tool/Run.js"
import { Secret, Tool } from "../../src/index.js"
import { capture } from "../../src/node.js"
import { redacted, worldIn } from "./layers.js"
import { serve } from "./site.js"
import { workspace } from "./workspace.js"

/** A browser that someone else has started, and a connection of the person's own to it. */
export const startBrowser = async (executable = findExecutable(false)) => {
  const profile = mkdtempSync(join(tmpdir(), "browserflow-profile-"))
  const flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", "--disable-background-networking"]
  const child = spawn(executable, [...flags, `--user-data-dir=${profile}`, "about:blank"], {
    stdio: ["ignore", "ignore", "pipe"],
  })
  const exited = once(child, "exit")
  const endpoint = await new Promise((resolve) =>
    child.stderr.on("data", (chunk) => /ws:\S+/.test(chunk) && resolve(/ws:\S+/.exec(chunk)[0])),
  )
  const person = await chromium.connectOverCDP(endpoint)
  // Without a listener, Playwright would dismiss every dialog.
  person.contexts()[0].on("dialog", () => undefined)
  const pageAt = (origin) =>
    vi.waitUntil(
      () =>
        person
          .contexts()
          .flatMap((context) => context.pages())
          .find((page) => page.url().startsWith(origin)),
      { timeout: 60_000, interval: 10 },
    )
  const stop = async () => {
    const session = await person.newBrowserCDPSession().catch(() => undefined)
    await session?.send("Browser.close").catch(() => undefined)
    await exited
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 })
  }
  return { endpoint, person, pageAt, stop }
}

export const button = (page, name) => page.getByRole("button", { name, exact: true })

/** Digits looked for as text would also be found in the toolbar, which shows the site's random port. */
export const cell = (page, name) => page.getByRole("cell", { name, exact: true })

/** Names what has just been pointed at. */
export const nameIt = async (page, name, type) => {
  const toolbar = page.getByRole("toolbar", { name: "browserflow" })
  await toolbar.getByRole("textbox", { name: "Name", exact: true }).fill(name)
  if (type) await toolbar.getByRole("combobox", { name: "Type" }).selectOption(type)
  await button(toolbar, "Add").click()
  await button(toolbar, "Add").waitFor({ state: "hidden" })
}

export const readValue = async (page, locator, name, type) => {
  await button(page, "Read a value").click()
  await locator.click()
  await nameIt(page, name, type)
}

export const withoutEvidence = ({ ops }) => ops.map(({ recorded: _, ...operation }) => operation)

export const useCapture = (executable = undefined) => {
  const shared = {}
  beforeAll(async () => void Object.assign(shared, await startBrowser(executable)))
  afterAll(() => shared.stop())

  /**
   * Records what `act` does. Unless `isRepeatable` is false, the ops must then record again to the same digest.
   * `secrets` are named beforehand, and `typed` are those that only the person knows.
   */
  const captured = async (
    pages,
    act,
    { inputs = {}, secrets = {}, typed = {}, files, path = "/", user = "", isRepeatable = true } = {},
  ) => {
    const site = await serve(pages)
    const space = workspace(files)
    const warnings = []
    const run = { ...CurrentRun.defaultValue(), warn: ({ code }) => Effect.sync(() => warnings.push(code)) }
    const options = (values) => ({ workspace: space.folder, browser: shared.endpoint, secrets: redacted(values) })
    const live = (program) =>
      program.pipe(
        Effect.provide(worldIn(space.folder, options({ ...secrets, ...typed }))),
        Effect.provideService(CurrentRun, run),
        Effect.runPromise,
      )

    const finish = new AbortController()
    const request = {
      name: "task",
      ops: [{ op: "navigate", url: site.origin.replace("//", () => `//${user}`) + path }],
      inputs,
      secrets: Object.keys(secrets),
    }
    const driver = capture({ ...options(secrets), signal: finish.signal })
    const taking = Effect.runPromise(Effect.provideService(record(request, driver), CurrentRun, run))
    try {
      const page = await Promise.race([shared.pageAt(site.origin), taking])
      page.setDefaultTimeout(20_000)
      await page.waitForLoadState()
      await act(page, { site, space })
    } finally {
      finish.abort()
      await taking
    }
    const recording = await taking
    const posts = site.posts.splice(0)
    const result = { recording, posts, warnings: [...warnings], site, space }
    const secretNames = Object.keys(recording.inputs).filter((name) => recording.inputs[name].secret)
    if (isRepeatable) {
      const again = { ...request, ops: withoutEvidence(recording), secrets: secretNames }
      expect(await live(record(again, RecordDriver.chromium))).toEqual(recording)
    }
    const runWith = async (values = inputs) => {
      site.posts.length = 0
      const refs = Object.fromEntries(secretNames.map((name) => [name, Secret.ref(name)]))
      return { output: await live(Tool.call(browser.tool(recording), { ...values, ...refs })), posts: site.posts }
    }
    const ops = JSON.parse(JSON.stringify(withoutEvidence(recording).slice(1)).replaceAll(site.origin, ""))
    return { ...result, ops, runWith }
  }
  return { captured, shared }
}
