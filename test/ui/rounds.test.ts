import { describe, expect, it } from "vitest"
import { decodeRecording } from "../../packages-std/browser/Recording.js"
import { changesBetween } from "../../src/app/runs/Changes.js"
import { recordingView } from "../../src/app/runs/RecordingView.js"
import { runView } from "../../src/app/runs/RunView.js"

const TOOL = "browser:t@1.0.0"
const hover = (text, more) => ({ op: "hover", target: { text }, ...more })
const list = (ops) => ({ op: "extract", as: "rows", each: { css: "tr" }, fields: { id: {} }, key: "id", do: ops })
const branch = (...cases) => ({
  op: "branch",
  cases: cases.map((ops, index) => ({ name: "ab"[index], shows: { text: "AB"[index] }, do: ops })),
})
const recordingOf = (ops) => ({
  format: 2,
  name: "t",
  task: "",
  inputs: {},
  page: { locale: "en-US", timezone: "UTC", viewport: { width: 1280, height: 720 } },
  requests: { awaited: [], background: [] },
  ops,
})

let calls = 0
const call = (place, round, request = {}, output = {}) => [
  { kind: "intent", call: ++calls, effect: "browser.act", request: { op: "hover", place, round, ...request } },
  { kind: "outcome", call: calls, output },
]
const start = (attempt = 1) => ({ kind: "step.start", tool: TOOL, input: {}, attempt })
const enter = (text) => call(1, undefined, { op: "enterRow", row: { css: "tr", cells: [{ text }] } }, { isThere: true })
const leave = () => call(1, undefined, { op: "leaveRow" })
const commit = (id) => {
  const found = enter(id)
  const [intent, outcome] = call("1.1", `row ${id}`)
  const opening = { kind: "round.start", round: `1 "${id}"`, name: `row ${id}`, assumed: null }
  return [found, opening, intent, { kind: "commit", call: intent.call }, outcome]
}
const end = (id, more) => ({ kind: "round.end", round: `1 "${id}"`, output: { id }, ...more })

const stepsOf = (ops, ...events) => {
  // Each attempt counts its calls from 1.
  let [first, isNew] = [0, true]
  const counted = (event) => {
    isNew ||= event.kind === "step.start"
    if (isNew && event.call) [first, isNew] = [event.call, false]
    return event.call ? { ...event, call: event.call - first + 1 } : event
  }
  const entries = [{ kind: "source", ref: TOOL, source: recordingOf(ops) }, ...events.flat(3)].map((event, index) => ({
    at: new Date(index).toISOString(),
    step: "a",
    attempt: 1,
    ...counted(event),
  }))
  return runView({ location: "", entries }).steps.filter(({ tool }) => tool)
}
const outline = ({ parts }) =>
  parts.map(({ depth, op, title, status, note }) =>
    `${" ".repeat(depth)}${op ?? title} ${status} ${note ?? ""}`.trimEnd(),
  )

describe("a Run's view", () => {
  it("has the cases of a branch, and the ops that were passed by", () => {
    const ops = [branch([hover("x")], [hover("y", { when: false }), hover("z")]), hover("last")]
    const choice = call(1, undefined, { op: "choose", targets: [{ text: "A" }, { text: "B" }] }, { showing: [1] })
    const [step] = stepsOf(ops, start(), choice, call("1.3"), call(2), { kind: "step.end", output: {} })
    expect(outline(step)).toEqual([
      "1 succeeded",
      " case a skipped Another case showed.",
      "  1.1 skipped Its case was not taken.",
      " case b succeeded",
      "  1.2 skipped Its when was false.",
      "  1.3 succeeded",
      "2 succeeded",
    ])
    expect(step.parts[0].effects[0].title).toBe('look for text "A" or text "B"')
  })

  it("has the rounds of loops in loops, up to the op that failed without a call", () => {
    const ops = [list([{ op: "forEach", items: [1, 2], do: [hover("x"), hover("y")] }]), hover("last")]
    const item = (round) => [call("1.1.1", round), call("1.1.2", round)]
    const diagnostic = { code: "a.b", message: "no", step: "a", op: 1, nested: "1.1.1", round: "row A, B, item 1" }
    const [step] = stepsOf(
      ops,
      start(),
      [enter("A"), item("row A, item 1"), item("row A, item 2"), leave()],
      [enter("A, B"), { kind: "step.end", diagnostic }],
    )
    const done = (name) => [`   ${name} succeeded`, "    1.1.1 succeeded", "    1.1.2 succeeded"]
    expect(outline(step)).toEqual([
      "1 failed",
      " row A succeeded",
      "  1.1 succeeded",
      ...done("item 1"),
      ...done("item 2"),
      " row A, B failed",
      "  1.1 failed",
      "   item 1 failed",
      "    1.1.1 failed",
      "    1.1.2 unreached",
      "2 unreached",
    ])
    expect(step.parts[1].effects.map(({ title }) => title)).toEqual([
      'find the row: css "tr" that reads "A"',
      "return to the list",
    ])
  })

  it("tells the rounds of an earlier attempt, and one that was assumed done", () => {
    const second = [start(2), commit("C"), end("C"), leave(), { kind: "step.end", output: {} }]
    const steps = stepsOf(
      [list([hover("x")])],
      [start(), commit("A"), end("A"), leave(), commit("B"), end("B", { isAssumed: true })],
      second.flat(2).map((event) => ({ ...event, attempt: 2 })),
    )
    const assumed = "It was in doubt, and was then assumed done."
    expect(steps.map(outline)).toEqual([
      ["1 interrupted", " row A succeeded", "  1.1 succeeded", ` row B interrupted ${assumed}`, "  1.1 succeeded"],
      [
        "1 succeeded",
        " row A skipped It was done in attempt 1.",
        ` row B skipped ${assumed}`,
        " row C succeeded",
        "  1.1 succeeded",
      ],
    ])
  })
})

it("two versions differ by their nested ops, and by what a case shows", () => {
  const view = (ops, version) =>
    recordingView(decodeRecording({ value: recordingOf(ops), locate: () => ({}) }), version)
  const after = branch([hover("x")], [hover("y"), { op: "close" }])
  after.cases[0].shows = { text: "New" }
  expect(changesBetween(view([branch([hover("x")], [hover("y")])], "1.0.0"), view([after], "1.1.0"))).toMatchObject([
    { title: "Op 1: branch a or b", before: ['case a shows text "A"'], after: ['case a shows text "New"'] },
    { kind: "added", title: "Op 1.3: close", after: ["close", "nested 1 deep", "in the case b"] },
  ])
})
