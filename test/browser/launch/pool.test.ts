import { randomBytes } from "node:crypto"
import { readFileSync } from "node:fs"
import { Effect, Scope } from "effect"
import { describe, expect, it, vi } from "vitest"
import * as Launcher from "../../../src/browser/launch/Launcher.js"
import { DEFAULT_PAGE_SETTINGS } from "../../../src/core/capability/Browser.js"
import { cdpBrowser, playwrightServer } from "../../support/browsers.js"
import { scopeUntil } from "../../support/layers.js"
import { deadOrigin, NEVER, serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const recorded = async (ops, files, ...flags) => {
  const space = workspace({ "ops.json": ops, ...files })
  await space.json(["record task --ops ops.json --offline", ...flags].join(" "))
  return space
}

it("a new process starts its browsers at the same time, and gives each some rows", async () => {
  const [a, b, site] = await Promise.all([cdpBrowser({ name: "a" }), cdpBrowser({ name: "b" }), serve("<p>Here")])
  const space = await recorded(
    [{ op: "navigate", url: `${site.origin}/?n=\${{ input.n }}` }],
    { "rows.csv": "n\n1\n2\n3\n4" },
    "--input n",
  )
  expect(await space.json(`run task --rows rows.csv --browser ${a.http} --browser ${b.ws}`)).toMatchObject({ exit: 0 })
  expect(new Set(site.requests.map(({ headers }) => headers["user-agent"]))).toEqual(new Set(["a", "b"]))
})

it("a context goes to the least busy browser, and one that has died gets none until it is back", async () => {
  const [a, b] = await Promise.all([cdpBrowser({ name: "a" }), cdpBrowser({ name: "b" })])
  const launcher = Effect.runSync(Scope.extend(Launcher.make({ browser: [a.http, b.http] }), scopeUntil()))
  const take = async () => {
    const context = await launcher.newContext(DEFAULT_PAGE_SETTINGS)
    return { context, name: await (await context.newPage()).evaluate(() => navigator.userAgent) }
  }
  const held = [await take(), await take(), await take(), await take()]
  expect(held.map(({ name }) => name)).toEqual(["a", "b", "a", "b"])
  await Promise.all([held[1].context.close(), held[3].context.close()])
  expect([(await take()).name, (await take()).name]).toEqual(["b", "b"])

  await b.kill()
  expect([(await take()).name, (await take()).name]).toEqual(["a", "a"])
  expect(launcher.warnings.map(({ code }) => code)).toEqual(["browser.dropped"])
  await cdpBrowser({ name: "b again", port: b.port })
  await vi.waitUntil(async () => (await take()).name === "b again", { timeout: 60_000, interval: 500 })
})

describe("the step of a browser that dies", () => {
  const runWhile = async (dyingAt) => {
    const browsers = { first: await cdpBrowser({ name: "first" }), second: await playwrightServer("second") }
    const page =
      (html) =>
      async ({ path, headers }) => {
        if (path !== dyingAt || headers["user-agent"] !== "first") return html
        await browsers.first.kill()
        return NEVER
      }
    const site = await serve({
      "/": page(`<form method=post action=/order><button>Order</button></form>`),
      "/order": page("<p>Thanks"),
    })
    const space = await recorded([
      { op: "navigate", url: site.origin },
      { op: "click", target: { text: "Order" } },
      { op: "extract", as: "said", target: { css: "p" } },
    ])
    const result = await space.json(`run task --browser ${browsers.first.ws} --browser ${browsers.second.ws}`)
    return { ...result, space, orders: site.posts.length }
  }

  it("starts again on another", async () => {
    const { space, ...result } = await runWhile("/")
    expect(result).toMatchObject({
      exit: 0,
      output: { said: "Thanks" },
      orders: 1,
      warnings: [{ code: "browser.dropped" }],
    })
    expect((await space.json("replay last")).output).toEqual(result.output)
  })

  it("does not, once it has begun a commit", async () => {
    expect(await runWhile("/order")).toMatchObject({
      exit: 1,
      diagnostic: { code: "tool.browser.browser_lost" },
      orders: 1,
    })
  })
})

it.each([
  ["over CDP", () => cdpBrowser({ apart: true })],
  ["on a Playwright server", playwrightServer],
])("files go up and come down %s", async (_, start) => {
  const content = randomBytes(5_000_000)
  const site = await serve({
    "/": `<a href=/file>Get</a><form method=post enctype=multipart/form-data action=/up><input type=file name=f><button>Send</button></form>`,
    "/file": { headers: { "content-disposition": "attachment; filename=data.bin" }, body: content },
  })
  const ops = [
    { op: "navigate", url: site.origin },
    { op: "download", as: "file", target: { text: "Get" }, to: "saved" },
    { op: "upload", target: { css: "input" }, files: "note.txt" },
    { op: "click", target: { text: "Send" } },
  ]
  const space = await recorded(ops, { "note.txt": "from this machine" })
  expect(await space.json(`run task --browser ${(await start()).ws}`)).toMatchObject({ exit: 0 })
  expect(readFileSync(space.path("saved/data.bin")).equals(content)).toBe(true)
  expect(site.posts[0]).toContain("from this machine")
})

it("an endpoint's token and password are never shown or stored", async () => {
  const [dead, site] = [await deadOrigin(), await serve({})]
  const space = await recorded([{ op: "navigate", url: site.origin }])
  const endpoints = [
    `${dead.replace("http://", "ws://me:hunter2hunter2@")}/?token=t0ken12345678`,
    `${site.origin}/?launch={"a":1,"b":2}&token=t0ken12345678`,
    ` ${new URL(dead).host}/t0ken12345678`,
  ]
  const env = { DEBUG: "pw:*", BROWSERFLOW_BROWSER: endpoints.join(",") }
  const { exit, diagnostic, stdout, stderr, journal } = await space.json("run task", { env })
  expect({ exit, code: diagnostic.code }).toEqual({ exit: 1, code: "browser.unavailable" })
  expect(diagnostic.message).toMatch(/ws:\/\/127.0.0.1:\d+ \(ECONNREFUSED\)[\s\S]*neither CDP nor/)
  expect(stdout + stderr + space.read(journal)).not.toMatch(/hunter2|t0ken/)
})
