import { expect, it } from "vitest"
import { lastingWords } from "../../../src/authoring/capture/Messages.js"
import { patternFor } from "../../../src/authoring/capture/reading/Part.js"

it.each([
  ["Order 4711 was placed", "4711", "Order 12 000 was placed", "12 000"],
  ["3 items", "3", "1 item", "1"],
  ["Ada Lovelace (42)", "42", "Bo (7)", "7"],
  ["Net: 5 Tax: 5.5", "5.5", "Net: 50 Tax: 9", "9"],
  ["#12 opened by ada", "12", "#130 opened by bo", "130"],
  ["Sent to Ada on Monday", "Monday", "Sent to Bo on Friday", "Friday"],
  ["lamp 7 hits", "7", "desk 12 hits", "12"],
  ["a+b [x*] ${{ c", "x*", "z [y] ${{ c", "y"],
  ["Größe: XL · rot", "XL", "Größe: S · rot", "S"],
  ["Paid 5 today", "5", "Refunded 5 today", undefined],
])("in %j, the part %j finds its like in %j", (text, part, other, like) => {
  const pattern = patternFor(text, part, [], ["lamp"])
  expect(new RegExp(pattern).exec(other)?.[1]).toBe(like)
  expect(pattern).not.toContain("${{")
})

it("a pattern goes by what the other rows have too, and a part that is not there gives none", () => {
  expect(patternFor("Ada - 12", "12", ["Bo - 7", "Cy - 9"], [])).toBe(" - (.+?)$")
  expect(patternFor("Ada", "Bo", [], [])).toBeUndefined()
})

it.each([
  ["Saved.", "Saved."],
  ["The customer “A1 Ada” was added successfully.", "The customer … was added successfully."],
  ["Nothing found for lamp", "Nothing found for"],
  ["Order #4711 has been placed", "Order … has been placed"],
  ["Saved on 3 March 2026 at 9:15 PM", "Saved on … at"],
  ["Results (0)", "Results (0)"],
  ["Hits for “lamp”: 0", "Hits for … : 0"],
  ["0 results (45 total)", "0 results … total"],
  ["0 customers", "0 customers"],
  ["Welcome back, [secret:user]", "Welcome back"],
  ["4711", ""],
])("of the message %j, %j lasts", (text, words) => expect(lastingWords(text, ["lamp"])).toBe(words))
