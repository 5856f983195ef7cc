import { expect, it } from "vitest"
import { decodeLines, encodeLine } from "../../../src/core/journal/Lines.js"

const at = "2026-01-01T00:00:00.000Z"
const entries = [
  { at, kind: "run.start", runId: "R", flow: "f" },
  { at, kind: "step.start", step: "a", attempt: 1, input: { text: "é\n€ 😀" } },
  { at, kind: "run.end", status: "succeeded" },
]
const lines = entries.map((entry, index) => encodeLine(entry, index + 1))
const bytes = Buffer.from(lines.join(""))
const codeOf = (text) => {
  try {
    return decodeLines(text, "j.jsonl")
  } catch ({ code, line }) {
    return [code, line]
  }
}

it("a Journal cut at any byte opens up to its last whole entry", () => {
  for (let size = 0; size <= bytes.length; size++) {
    const text = bytes.subarray(0, size).toString()
    expect(decodeLines(text, "j.jsonl")).toEqual(entries.slice(0, text.split("\n").length - 1))
  }
})

it("a changed byte in any whole line is an error", () => {
  for (let index = 0; index < bytes.length - 1; index++) {
    const damaged = Buffer.from(bytes)
    damaged[index] ^= 1
    expect(codeOf(damaged.toString())[0], `byte ${index}`).toMatch(/^journal\.(damaged|invalid)$/)
  }
})

it.each([
  ["a lost line", lines[0] + lines[2], ["journal.damaged", 2]],
  ["a newer format", lines[0].replace('"format":1', '"format":99'), ["format.too_new", undefined]],
  ["another kind of file", "name: flow\n", ["journal.invalid", 1]],
  ["a file of one line", '{"format":1,"name":"x"}', ["journal.invalid", 1]],
  ["Windows line ends", lines.join("").replaceAll("\n", "\r\n"), entries],
])("%s", (_, text, wanted) => expect(codeOf(text)).toEqual(wanted))

it("a failed page that was journaled without its status gets it", () => {
  const diagnostic = { code: "tool.browser.http_status", message: "POST /login was answered with 503." }
  const outcome = { at: "2030-01-01T00:00:00.000Z", kind: "outcome", step: "a", attempt: 1, call: 1, diagnostic }
  const start = { at: outcome.at, kind: "run.start", runId: "A", flow: "f" }
  expect(decodeLines(encodeLine(start, 1) + encodeLine(outcome, 2), "file")[1].diagnostic.status).toBe(503)
})
