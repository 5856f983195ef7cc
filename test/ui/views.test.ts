import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { decodeRecording } from "../../packages-std/browser/Recording.js"
import { changesBetween } from "../../src/app/runs/Changes.js"
import { recordingView } from "../../src/app/runs/RecordingView.js"
import { runView } from "../../src/app/runs/RunView.js"
import { shortened } from "../../src/app/runs/Values.js"
import { offered } from "../support/advice.js"
import { ROOT } from "../support/workspace.js"

const ID = "01KJX5V2Q8R7ZC3M9T4W6YB0HD"
const RECORDING = JSON.parse(readFileSync(join(ROOT, "examples/recordings/search-price.json"), "utf8"))
const TOOL = "browser:search-price@1.0.0"

const journal = (...events) =>
  [
    { kind: "run.start", runId: ID, flow: "f" },
    { kind: "source", ref: TOOL, source: RECORDING },
    { kind: "flow.start", spec: { steps: [{ id: "a" }, { id: "b" }] }, input: {} },
    ...events.flat(2),
  ].map((event, index) => ({ at: new Date(index).toISOString(), attempt: 1, ...event }))
const start = (step, tool = TOOL, attempt = 1) => ({ kind: "step.start", step, tool, attempt, input: {} })
const call = (step, call, request, result = { output: {} }, effect = "browser.act") => [
  { kind: "intent", step, call, effect, request },
  { kind: "outcome", step, call, ...result },
]
const fault = (code, more = {}) => ({ code, message: code, step: "a", ...more })
const fail = (diagnostic) => [
  { kind: "step.end", step: "a", diagnostic },
  { kind: "run.end", status: "failed", diagnostic },
]
const MISSING = fault("tool.browser.locator_missing", { op: 2 })

describe("the command that mends a Run", () => {
  const commit = [call("a", 1, {}), { kind: "commit", step: "a", call: 1 }]
  const drift = { kind: "warning", diagnostic: fault("tool.browser.locator_drifted") }
  const succeeded = { kind: "run.end", status: "succeeded" }
  it.each([
    ["a missing element", [start("a"), fail(MISSING)], [`repair search-price --run ${ID}`]],
    ["one in a Tool that is no Recording", [start("a", "acme:x@1.0.0"), fail(MISSING)], []],
    ["a name that is no name", [start("a", "browser:a;b@1.0.0"), fail(MISSING)], []],
    ["doubt", [start("a"), commit], [`resume ${ID} --assume done`, `resume ${ID} --assume not-done`]],
    ["a site that is down", [start("a"), fail(fault("tool.browser.unreachable"))], [`resume ${ID}`]],
    ["an expression", [start("a"), fail(fault("flow.expression_failed"))], []],
    ["a fail step", [start("a", undefined), fail(fault("flow.failed"))], []],
    ["a failIf", [start("a"), fail(fault("tool.browser.page_error"))], []],
    ["a page that is not there", [start("a"), fail(fault("tool.browser.http_status", { status: 404 }))], []],
    ["a busy server", [start("a"), fail(fault("tool.browser.http_status", { status: 503 }))], [`resume ${ID}`]],
    ["a program", [start("http:get", "http:get@1.0.0"), fail(fault("net.timeout"))], []],
    ["drift", [start("a"), drift, drift, succeeded], [`repair search-price --run ${ID}`]],
    ["nothing", [start("a"), succeeded], []],
  ])("for %s", async (_, events, commands) => {
    const store = { has: () => Effect.succeed(true), read: () => Effect.succeed({ entries: journal(...events) }) }
    expect(await offered(store, join(ROOT, "examples"), ID)).toEqual(commands)
  })
})

describe("a Run's view", () => {
  const viewOf = (...events) => runView({ location: "", entries: journal(...events) })
  const outline = ({ steps }) =>
    steps.map(({ path, status, parts }) => `${path} ${status}: ${parts.map(({ status }) => status)}`)

  it("keeps each attempt, and tells an op that was passed over from one that failed or was not reached", () => {
    const passed = [
      call("a", 1, { place: 1 }, { diagnostic: MISSING }),
      call("a", 2, { place: 2 }, { diagnostic: MISSING }),
    ]
    const view = viewOf(start("a"), call("a", 1, { place: 1 })[0], start("a", TOOL, 2), passed, fail(MISSING))
    expect(outline(view)).toEqual([
      "a interrupted: interrupted,unreached,unreached,unreached",
      "a failed: skipped,failed,unreached,unreached",
      "b unreached: ",
    ])
  })

  it("blames an op that failed before it asked anything of the browser", () => {
    const view = viewOf(start("a"), call("a", 1, { place: 1 }), fail(fault("tool.browser.value_missing", { op: 2 })))
    expect(outline(view)[0]).toBe("a failed: succeeded,failed,unreached,unreached")
  })

  it("blames the reply that a step failed on", () => {
    const refused = (number) => call("a", number, { method: "GET" }, { output: { status: 503 } }, "net.request")
    const view = viewOf(start("a", "acme:x@1.0.0"), refused(1), refused(2), fail(fault("tool.http.status")))
    expect(outline(view)[0]).toBe("a failed: succeeded,failed")
  })

  it("shows effects and entries that it does not know", () => {
    const view = viewOf(
      { kind: "flow.recall", previous: { price: 1 } },
      start("a", "acme:x@1.0.0"),
      call("a", 1, { target: { locators: 7 } }, undefined, "acme.ping"),
    )
    expect([view.previous.json, view.steps[0].parts[0].title]).toEqual([{ price: 1 }, "acme.ping"])
  })

  it("shortens a huge value, and says where all of it is", () => {
    const { json, wholeAt } = shortened({ text: "x".repeat(1e6), rows: Array(1e5).fill({ a: 1 }) }, 7)
    expect([JSON.stringify(json).length < 60_000, json.rows.at(-1), wholeAt]).toEqual([
      true,
      expect.stringMatching(/more items$/),
      7,
    ])
    expect(shortened([1], 7)).toEqual({ json: [1] })
  })
})

it("two versions differ by the ops that were added, removed and changed, and not by those that only moved up", () => {
  const view = (ops, version) =>
    recordingView(decodeRecording({ value: { ...RECORDING, ops }, locate: () => ({}) }), version)
  const [open, fill, click, read] = RECORDING.ops
  const after = [open, { op: "dismiss", target: { text: "OK" } }, { op: "close" }, { ...click, commit: true }, read]
  expect(changesBetween(view([open, fill, click, read], "1.0.0"), view(after, "1.1.0"))).toMatchObject([
    { kind: "removed", title: 'Op 2 of 1.0.0: fill label "Search"' },
    { kind: "added", title: 'Op 2: dismiss text "OK"' },
    { kind: "added", title: "Op 3: close" },
    { kind: "changed", title: 'Op 4: click button "Search"', before: [], after: ["commit"] },
  ])
})

it.each([
  ["before one that was renamed", ["Search#s"], ["Accept#a", "Find#s"], ["added 1", "changed 2"]],
  ["after one that was renamed", ["Search#s"], ["Find#s", "Accept#a"], ["changed 1", "added 2"]],
  ["before its like", ["Next#a", "Next#b"], ["Next#c", "Next#a", "Next#b"], ["added 1"]],
  ["where others were removed", ["A#a", "B#b"], ["C#c"], ["removed 1", "removed 2", "added 1"]],
  ["in the place of one of its kind", ["A#a", "B#b"], ["A#a", "C#c"], ["changed 2"]],
])("an op that is inserted %s", (_, before, after, expected) => {
  const opOf = (text, index) => {
    const [name, id] = text.split("#")
    const evidence = { tag: "button", clues: [{ by: "id", value: id, unique: "page" }] }
    const elements = [{ side: "target", target: name, locators: [], evidence }]
    return { number: `${index + 1}`, title: `click ${name}`, fields: {}, elements }
  }
  const [old, next] = [before, after].map((ops) => ({ version: "1", ops: ops.map(opOf) }))
  expect(changesBetween(old, next).map(({ kind, title }) => `${kind} ${/\d+/.exec(title)}`)).toEqual(expected)
})
