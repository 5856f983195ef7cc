import { cpSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { connect, REVISIONS } from "./support/mcp.js"
import { serve } from "./support/site.js"
import { ROOT, workspace } from "./support/workspace.js"

const textOf = (file) => readFileSync(join(ROOT, file), "utf8")

const manual = ["README.md", ...readdirSync(join(ROOT, "docs")).map((page) => `docs/${page}`)]
  .filter((page) => page.endsWith(".md") && page !== "docs/architecture.md")
  .flatMap((page) => textOf(page).match(/```.*?```|`.*?`/gs))
  .join(" ")

const isShown = (name) => new RegExp(`(?<![\\w.])${name.replace(".", "\\.")}\\b`).test(manual)

/** Values by what the built package gives, with the members of its namespaces, and types by its declarations. */
const exportsOf = async ([subpath, { default: code, types }]) => {
  const values = Object.entries(await import(join(ROOT, code))).flatMap(([name, value]) =>
    Object.getPrototypeOf(value) === Object.prototype
      ? [name, ...Object.keys(value).map((key) => `${name}.${key}`)]
      : name,
  )
  const declared = textOf(types)
    .replace(/^import .*/gm, "")
    .matchAll(/export type \{(.*?)\}|(?:[{,] type|export (?:type|interface)) (\w+)/gs)
  const names = [...declared].flatMap(([, list, name]) => name ?? list.match(/\w+/g))
  return [...values.filter(isShown), ...names.filter(isShown).map((name) => `type ${name}`)].map(
    (name) => `export ${join("browserflow", subpath)} ${name}`,
  )
}

it("the exports, flags and diagnostic codes are those that were promised", async () => {
  const entries = Object.entries(JSON.parse(textOf("package.json")).exports).filter(([, entry]) => entry.types)
  const { cli } = workspace()
  const commands = [...(await cli("--help")).stdout.matchAll(/^ {2}([a-z]+) /gm)].map(([, name]) => name)
  const flags = commands.map(async (name) => {
    const { stdout } = await cli([name, "--help"])
    expect(stdout).toContain(`Example:\n  browserflow ${name}`)
    expect(stdout.split("\n").length, `the help of ${name} fits one screen`).toBeLessThanOrEqual(24)
    return stdout.match(/(?<=^ {2}|^ {2}--.*, )--[\w-]+/gm).map((flag) => `flag ${name} ${flag}`)
  })
  // The test of the docs holds that page to the source.
  const codes = [...textOf("docs/diagnostics.md").matchAll(/^\| (`.*?) \|/gm)]
    .flatMap(([, cell]) => cell.match(/[a-z_.]+/g))
    .map((code) => `code ${code.includes(".") ? "" : "tool.browser."}${code}`)
  const lines = [...(await Promise.all([...entries.map(exportsOf), ...flags])).flat(), ...codes]
  await expect(`${[...new Set(lines)].sort().join("\n")}\n`).toMatchFileSnapshot("public.txt")
})

const restoredFrom = (sample) => {
  const space = workspace()
  const fixture = join(ROOT, "test/fixtures", sample)
  cpSync(join(fixture, "workspace"), space.folder, { recursive: true })
  cpSync(join(fixture, "state"), space.path(".browserflow"), { recursive: true })
  return space
}

describe("what release 1 has stored", () => {
  const env = { BROWSERFLOW_SECRET_LOGIN_KEY: "the-key-of-release-1", BROWSERFLOW_SECRET_PASSWORD: "right-password" }
  const restored = () => {
    const space = restoredFrom("release-1")
    return { ...space, json: (line) => space.json(line, { env }) }
  }

  it("its Recordings and its FlowSpec keep their digests", async () => {
    const { json, read, path } = restored()
    const { tools, warnings } = await json("tools")
    const indexed = Object.values(JSON.parse(read("recordings/index.json")).recordings).flatMap(Object.values)
    expect(warnings).toEqual([])
    expect(tools.map(({ digest }) => digest)).toEqual(expect.arrayContaining(indexed))
    const { digest } = await json("compile watch.flowspec.json")
    expect(readdirSync(path(".browserflow/flowspecs"))).toContain(`${digest.replace("sha256:", "")}.json`)
  })

  it("its Journals replay, its snapshot opens, and its batch is known to be done", async () => {
    const { json, read } = restored()
    const [failed, ...others] = (await json("runs")).runs
    for (const { runId } of others) expect(await json(`replay ${runId}`)).toMatchObject({ exit: 0 })
    expect((await json(`replay ${failed.runId}`)).diagnostic.code).toBe("tool.browser.locator_missing")
    await json(`inspect ${failed.runId} --out run.html`)
    expect(read("run.html")).toContain("Closed for stocktaking")
    const [batchId] = readdirSync(join(ROOT, "test/fixtures/release-1/state/batches"))
    expect(await json(`resume ${batchId}`)).toMatchObject({ exit: 0, rows: 1, succeeded: 1 })
  })

  it("its logins, its previous output and its once key still count", async () => {
    const { json } = restored()
    const site = await serve({
      "/": ({ headers }) => `<p>${/^sid=f00d/.test(headers.cookie) ? "Welcome" : "Who are you?"}`,
    })
    for (const tool of ["behind-recorded", "behind-hand-made"])
      expect((await json(`run ${tool} --input site=${site.origin}`)).output).toEqual({ said: "Welcome" })
    expect((await json("run watch.flowspec.json --input query=mouse")).output).toEqual({ price: null, before: 24.99 })
  })
})

describe("what was stored in format 2", () => {
  it("a Recording with its proof, a rejected commit and a once key", async () => {
    const { json } = restoredFrom("release-2/customers")
    expect((await json("tools")).warnings).toEqual([])
    const [rejected, succeeded] = (await json("runs")).runs
    expect((await json(`replay ${succeeded.runId}`)).output).toEqual([{ name: "a" }, { name: "b" }, { name: "Grace" }])
    expect((await json(`replay ${rejected.runId}`)).diagnostic.code).toBe("tool.browser.rejected")
    expect((await json("once")).keys).toMatchObject([{ key: "Grace", state: "done" }])
  })

  const PLACED = { lines: [{ said: "Your order was placed" }] }

  it("a Recording with clocks and a loop, a Flow in a Flow with verify, and a batch with a corrected row", async () => {
    const { json, read, path } = restoredFrom("release-2/orders")
    expect((await json("tools")).warnings).toEqual([])
    const { digest } = await json("compile buy.flow.yaml")
    expect(readdirSync(path(".browserflow/flowspecs"))).toContain(`${digest.replace("sha256:", "")}.json`)
    const succeeded = (await json("runs")).runs.filter(({ status }) => status === "succeeded")
    const replays = await Promise.all(succeeded.map(({ runId }) => json(`replay ${runId}`)))
    expect(replays.map(({ output }) => output)).toEqual([PLACED, PLACED, PLACED])
    const [batchId] = readdirSync(path(".browserflow/batches"))
    expect(await json(`resume ${batchId}`)).toMatchObject({ exit: 0, rows: 2, succeeded: 2 })
    expect(read("results.csv")).toContain("2,lamp,succeeded,Your order was placed")
  })

  it("an idempotency key", async () => {
    const { call } = await connect(REVISIONS[0], restoredFrom("release-2/orders"))
    expect((await call("order", { item: "sofa", idempotencyKey: "one-sofa" })).structuredContent).toEqual(PLACED)
  })
})
