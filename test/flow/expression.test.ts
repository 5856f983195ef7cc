import { expect, it } from "vitest"
import { parse, renderText } from "../../src/flow/Expression.js"

const variables = { n: 7, price: 12.5, word: "hello", nums: [1, 2, 3], none: null, row: { "a-b": 1, constructor: "x" } }

it.each([
  ["${{ 7 / 2 }}", 3.5],
  ["${{ n % 4 + price * 2 }}", 28],
  ["${{ size(nums) / 2 }}", 1.5],
  ["${{ nums[n - 6] == 2 && 2 in nums }}", true],
  ["${{ nums[size(nums) - 1] }}", 3],
  ["${{ word.substring(1, n - 4) }}", "el"],
  ["${{ int(price) + 0.5 }}", 12.5],
  ["${{ n > 5 ? 'many' : null }}", "many"],
  ["${{ none == null || price < none.price }}", true],
  ["${{ nums.filter(x, x > 1).map(x, {'v': x / 2}) }}", [{ v: 1 }, { v: 1.5 }]],
  ["${{ has(row.c) }}", false],
  ["${{ 10 - (4 - 1) }}", 7],
  ["${{ 0.0000000001 * 10 }}", 1e-9],
  ["${{ {'a': {'b': '}}'}} }}", { a: { b: "}}" } }],
  ["${{ n }} of ${{ nums }}, ${{ none }}", "7 of [1,2,3], null"],
  ["${{ string(n) + '!' }}", "7!"],
  ["${{ '${{' }} stays", "${{ stays"],
])("%s is %j", (text, wanted) => expect(renderText(text, variables)).toEqual(wanted))

it.each([
  ["${{ 1 / 0 }}", "Infinity"],
  ["${{ row.c }}", "No such key: c"],
  ["${{ n == 9007199254740993 }}", "must be in quotes"],
  ["${{ word + n }}", "no such overload"],
  [`\${{ '${"a".repeat(50)}!'.matches('^(a+)+$') }}`, "stopped after 2 s"],
  [`\${{ ${"[1,2,3,4,5,6,7,8,9].all(x, ".repeat(12)}true${")".repeat(12)} }}`, "stopped after 2 s"],
])("%s fails", (text, reason) => expect(() => renderText(text, variables)).toThrow(reason))

it("an expression has one spelling", () => {
  const sources = ["((a['b']))+( 2.0*c )>1&&d=='x'", `a.b + 2 * c > 1 && d == "x"`]
  expect(sources.map((source) => parse(source).source)).toEqual([sources[1], sources[1]])
})
