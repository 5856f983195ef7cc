import { createHash } from "node:crypto"
import { statSync } from "node:fs"
import canonicalize from "canonicalize"
import { describe, expect, it } from "vitest"
import { serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"

const OPEN = { op: "navigate", url: "http://127.0.0.1:1/" }
const reading = (as, more) => ({ op: "extract", as, target: { css: "p" }, ...more })

it("without an example it opens no browser, says how to get evidence, and gives a Tool that runs with any input", async () => {
  const site = await serve({ "/": ({ query }) => `<p>${query.get("q")}</p>` })
  const space = workspace({
    "ops.json": [{ op: "navigate", url: `${site.origin}/?q=\${{ input.query }}` }, reading("text")],
  })
  const recorded = await space.json("record find --task Find --ops ops.json --input query --browser /no/such/browser")
  const digest = `sha256:${createHash("sha256")
    .update(canonicalize(JSON.parse(space.read("recordings/find.json"))))
    .digest("hex")}`
  expect(recorded).toMatchObject({ exit: 0, ref: "browser:find@1.0.0", path: "recordings/find.json", digest })
  expect(recorded.warnings).toMatchObject([
    { code: "record.no_evidence", hint: expect.stringContaining("--input query=EXAMPLE") },
  ])
  expect((await space.json("tools")).tools[0]).toMatchObject({
    ref: "browser:find@1.0.0",
    capabilities: ["browser", "net"],
    provenance: { source_digest: digest },
  })
  expect((await space.json("run browser:find --input=query=a=b")).output).toEqual({ text: "a=b" })
  expect([statSync(space.path(".browserflow")).mode & 0o777, space.read(".browserflow/.gitignore")]).toEqual([
    0o700,
    "*\n",
  ])
})

it("it lists the commits, and a failure while recording saves nothing", async () => {
  const site = await serve(`<form method="post" action="/order"><button>Order</button></form>`)
  const ops = (name) => [
    { op: "navigate", url: site.origin },
    { op: "click", target: { role: "button", name }, timeout: 0 },
  ]
  const space = workspace({ "good.json": ops("Order"), "bad.json": ops("Ordre") })
  const failed = await space.cli("record order --ops bad.json")
  expect(failed).toMatchObject({
    exit: 1,
    stdout: "",
    stderr: expect.stringMatching(
      /op 2 of 2: click button "Ordre"\n {2}tool.browser.locator_missing: .*\n {2}Near: +button "Order"/,
    ),
  })
  expect(space.list()).not.toContain("recordings/order.json")
  expect((await space.cli("record order --ops good.json")).stdout).toContain('commit  op 2: click button "Order"')
})

it("an input that no op uses fails with status 1, and saves nothing", async () => {
  const space = workspace({ "ops.json": [OPEN] })
  expect(await space.json("record t --ops ops.json --input q=1")).toMatchObject({
    exit: 1,
    diagnostic: { code: "record.input_unused" },
  })
  expect((await space.json("run t")).diagnostic.code).toBe("tool.unknown")
})

it("versions follow what changed, and never change themselves", async () => {
  const space = workspace()
  const record = async (ops, flags = "") => {
    space.write("ops.json", [OPEN, ...ops])
    const { ref, diagnostic } = await space.json(`record t --ops ops.json --offline ${flags}`.trim())
    return ref?.split("@")[1] ?? diagnostic.code
  }
  const versions = [
    await record([reading("a")]),
    await record([reading("a")]),
    await record([reading("a"), reading("b")]),
    await record([reading("a", { optional: true })]),
    await record([reading("a", { optional: true, attribute: "${{ input.q }}" })], "--input q"),
    await record([reading("z")], "--tool-version 1.0.0"),
    await record([reading("z")], "--tool-version 1.0.1"),
  ]
  expect(versions).toEqual(["1.0.0", "1.0.0", "1.1.0", "2.0.0", "3.0.0", "record.refused", "1.0.1"])
  expect(space.list("recordings")).toEqual([
    "index.json",
    "t.json",
    "t@1.0.0.json",
    "t@1.0.1.json",
    "t@1.1.0.json",
    "t@2.0.0.json",
    "tools.d.ts",
  ])

  space.write("recordings/t@1.1.0.json", space.read("recordings/t@1.1.0.json").replace('"p"', '"b"'))
  expect(await space.json("run browser:t@^1")).toMatchObject({ exit: 2, diagnostic: { code: "tool.digest_mismatch" } })
  const { tools, warnings } = await space.json("tools")
  expect([tools.filter(({ ref }) => ref.startsWith("browser:")).length, warnings.length]).toEqual([4, 1])
})

it("YAML, as Windows saves it, gives the Recording that JSON gives; a number stays as it was typed", async () => {
  const space = workspace({
    "a.json": [OPEN, { op: "fill", target: { label: "007" }, value: "12.50" }],
    "b.yml": `\ufeff# Ops\r\n- op: navigate\r\n  url: ${OPEN.url}\r\n\r\n- { op: fill, target: { label: 007 }, value: 12.50 }\r\n`,
  })
  expect((await space.json("record t --offline --ops b.yml")).digest).toBe(
    (await space.json("record t --offline --ops a.json")).digest,
  )
})

describe("a bad ops file gives status 2, the cause and the place", () => {
  it.each([
    ["- { op: clikc }", "1:9", 'Did you mean "click"?'],
    ["- { op: click, targte: { css: a } }", "1:16", 'Did you mean "target"?'],
    ["- { op: click, target: '#a' }", "1:24", "must be a mapping"],
    ["- { op: click, target: { css: a, text: b } }", "1:24", "not both"],
    ["- op: navigate\n  url: shop.example", "2:8", "not an http or https address"],
    ["- { op: press, key: '${{ input.k }}' }", "1:26", "--input k=EXAMPLE"],
    ["- { op: press, key: ${{ input.k }} }", "1:22", "put quotes around it"],
    ["- { op: click, target: { text: '${{ input.pin }}' } }", "1:37", "flow.secret_in_expression"],
    ["- { op: extract, as: a, target: { css: p }, pattern: '(' }", "1:54", "Unterminated group"],
    ['[{"op": "close"}\n {"op": "close"}]', "2:2", "Missing ,"],
    ["", "1:1", "must be a list"],
  ])("%j", async (ops, place, words) => {
    const { exit, stdout, stderr } = await workspace({ "ops.yaml": ops }).cli("record t --ops ops.yaml --secret pin")
    expect({ exit, stdout }).toEqual({ exit: 2, stdout: "" })
    expect(stderr).toContain(`ops.yaml:${place}: `)
    expect(stderr).toContain(words)
  })
})
