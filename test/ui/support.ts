import { spawn } from "node:child_process"
import { once } from "node:events"
import { Effect } from "effect"
import { expect, onTestFinished } from "vitest"
import { browser, RecordDriver, record } from "../../packages-std/browser/index.js"
import { DEFAULT_PAGE_SETTINGS } from "../../src/core/capability/Browser.js"
import { KeepSnapshot } from "../../src/core/capability/Step.js"
import { stamp } from "../../src/core/journal/Entry.js"
import { encodeLine } from "../../src/core/journal/Lines.js"
import { newRunId } from "../../src/core/journal/RunId.js"
import { Browser, Secret, Tool } from "../../src/index.js"
import { redacted, worldIn } from "../support/layers.js"
import { serve } from "../support/site.js"
import { CLI, workspace } from "../support/workspace.js"

export const PIXEL = {
  headers: { "content-type": "image/png" },
  body: Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
    "base64",
  ),
}

export const css = (body) => ({ headers: { "content-type": "text/css", "cache-control": "no-store" }, body })

export const MISSING = { op: "click", target: { role: "button", name: "Search" }, timeout: 0 }

/** Runs ops on a site's first page, and gives the snapshots that were kept. */
export const shoot = async (launcher, pages, ops, { trace, secrets = {}, keep = () => Effect.void } = {}) => {
  const site = await serve(pages)
  const { folder } = workspace()
  const refs = Object.fromEntries(Object.keys(secrets).map((name) => [name, Secret.ref(name)]))
  const texts = []
  const kept = Effect.provideService(KeepSnapshot, (text) => texts.push(text) && keep())
  const keeping = (live) => ({
    ...live,
    act: (action) => kept(live.act(action)),
    read: (read) => kept(live.read(read)),
  })
  const request = { name: "task", ops: [{ op: "navigate", url: site.origin }, ...ops], secrets: Object.keys(secrets) }
  const { output, code } = await record(request, RecordDriver.scripted).pipe(
    Effect.flatMap((recording) => Tool.call(browser.tool(recording), refs)),
    Effect.match({ onSuccess: (output) => ({ output }), onFailure: ({ code }) => ({ code }) }),
    Effect.updateService(Browser, keeping),
    Effect.provide(worldIn(folder, { launcher, trace, secrets: redacted(secrets) })),
    Effect.runPromise,
  )
  const snapshots = texts.map((text) => JSON.parse(text))
  return { site, output, code, snapshots, snapshot: snapshots.at(-1), text: texts.join("\n") }
}

/** Starts the inspector in a workspace until the test ends, and gives its process and its address. */
export const inspect = async (space, ...args) => {
  const port = args.includes("--port") ? [] : ["--port", "0"]
  const child = spawn(process.execPath, [CLI, "inspect", ...port, "--json", ...args], { cwd: space.folder })
  onTestFinished(() => void child.kill())
  const [line] = await once(child.stdout, "data")
  return { child, ...JSON.parse(line) }
}

/** Writes a finished Run of a Flow that only gave an output. */
export const writeRun = (space, { flow = "f", input = {}, output = {}, between = [], diagnostic, at }) => {
  const runId = newRunId()
  const events = [
    { kind: "run.start", runId, flow },
    { kind: "flow.start", spec: {}, input },
    ...between,
    { kind: "flow.end", output },
    { kind: "run.end", status: diagnostic ? "failed" : "succeeded", diagnostic },
  ]
  const journal = `.browserflow/runs/${runId}/journal.jsonl`
  space.write(
    journal,
    events.map((event, index) => encodeLine({ ...stamp(event), ...(at && { at }) }, index + 1)).join(""),
  )
  return { runId, journal }
}

export const HOSTILE = `</script><!--<img src=x onerror="window.ran=1">`

/** Opens an address, and notes each request and error. */
export const openPage = async (launcher, url, { viewport = DEFAULT_PAGE_SETTINGS.viewport } = {}) => {
  const context = await launcher.newContext({ ...DEFAULT_PAGE_SETTINGS, viewport })
  onTestFinished(() => context.close())
  const page = await context.newPage()
  const [requests, errors] = [[], []]
  page.on("request", (request) => requests.push(request.url())).on("pageerror", (error) => errors.push(error))
  onTestFinished(() => expect(errors).toEqual([]))
  await page.goto(url)
  const shows = (selector, texts) =>
    expect
      .poll(() => page.locator(selector).allInnerTexts(), { timeout: 30_000 })
      .toEqual(texts.map((text) => expect.stringMatching(text)))
  return { page, requests, shows, snapshot: page.locator(".sheet iframe").first().contentFrame() }
}
