import { expect, it } from "vitest"
import { renderText } from "../../../src/core/flow/Expression.js"

const value = (source, before, after) => renderText(`\${{ ${source} }}`, { before, after })
const changes = (before, after) => value('changes(before, after, "id")', before, after)
const NONE = { added: [], removed: [], changed: [] }
const money = (amount) => ({ amount, currency: "USD", text: `$${amount}` })
const file = (path, sha256) => ({ name: "a.pdf", path, size: 1, sha256 })

it("changes matches rows by their key, in whatever order they and their fields come", () => {
  const [lamp, desk, cheaper] = [
    { id: 1, n: [1] },
    { id: 2, constructor: 5 },
    { id: 2, constructor: 4 },
  ]
  expect(changes([lamp, desk, { id: 3 }], [{ id: "3" }, cheaper, { n: [1], id: 1 }])).toEqual({
    added: [{ id: "3" }],
    removed: [{ id: 3 }],
    changed: [{ key: 2, before: desk, after: cheaper }],
  })
  expect(value('changes(before, after, "id").changed.map(c, c.after.constructor)', [desk], [cheaper])).toEqual([4])
  expect([changes(null, [lamp]), changes([], [lamp]).added]).toEqual([NONE, [lamp]])
})

it("a download has changed only if its content has", () => {
  const rows = (path, sha256) => [{ id: 1, file: file(path, sha256) }]
  expect(changes(rows("run1/a.pdf", "x"), rows("run2/a.pdf", "x"))).toEqual(NONE)
  expect(changes(rows("run1/a.pdf", "x"), rows("run2/a.pdf", "y")).changed).toHaveLength(1)
})

it.each([
  [null, [{ id: 1 }, { id: 1 }], 'two rows of the new list have the "id" 1'],
  [[{ id: 1 }, { name: "x" }], [], 'row 2 of the old list has no "id"'],
  [[], ["a"], 'row 1 of the new list has no "id"'],
  [{}, [], "the old list must be a list of objects"],
])("rows that cannot be matched stop it: %j, %j", (before, after, message) => {
  expect(() => changes(before, after)).toThrow(message)
})

it("changeTable has a row for each change, which says from what to what", () => {
  const [before, after] = [
    [{ id: 1, price: money(5), note: null }, { id: 2 }],
    [{ id: 1, price: money(4), note: "Sale" }],
  ]
  expect(value('changeTable(before, after, "id")', before, after)).toEqual([
    { "(change)": "removed", id: 2 },
    { "(change)": "changed", id: 1, price: "$5 → $4", note: "(nothing) → Sale" },
  ])
})

it.each([
  [1, 1, []],
  [{ a: { price: money(5) }, b: 1 }, { a: { price: money(4) } }, ["a.price: $5 → $4", "b: 1 → (nothing)"]],
  [
    ["a", "a", "b"],
    ["c", "a", "b"],
    ["removed a", "added c"],
  ],
  [{ top: [1, 2] }, { top: [2, 1] }, ["top: the order has changed"]],
  [file("1", "x"), file("2", "y"), ["a.pdf (1 byte) → a.pdf (1 byte) (changed)"]],
])("the differences of %j and %j are %j", (before, after, lines) => {
  expect(value("differences(before, after)", before, after)).toEqual(lines)
})
