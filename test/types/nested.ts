// Compiled against the packed package, beside a Recording of nested.ops.yaml. Each marked line must be an error.
import { Flow, Tool } from "browserflow"
import { browser, RecordDriver, record } from "browserflow/browser"
import type { Effect } from "effect"

type Same<A, B> = [A] extends [B] ? ([B] extends [A] ? true : false) : false

const orders = browser.tool("orders")
const tags: ReadonlyArray<string> = ["a"]
const called = Tool.call(orders, { code: "C1", tags })
Tool.call(orders, { code: "C1", tags: [], count: 2, vip: true, address: { city: "Oslo" } })
// @ts-expect-error an input without a default is needed
Tool.call(orders, { code: "C1" })
// @ts-expect-error a list is no text here
Tool.call(orders, { code: "C1", tags: "a;b" })
// @ts-expect-error the input is true or false
Tool.call(orders, { code: "C1", tags, vip: "yes" })

type Output = Effect.Effect.Success<typeof called>
export const checks: [
  Same<Output["discount"], number | null>,
  Same<Output["way"], string>,
  Same<Output["said"], string | null>,
  Same<NonNullable<Output["total"]>["amount"], number>,
  Same<Output["orders"], Array<{ id: string; tagged: Array<{ count: number }> }>>,
] = [true, true, true, true, true]

const flow = Flow.make("f", { inputs: { tags: { type: "list" }, n: { type: "number" }, to: { type: "object" } } })
flow
  .step("a", orders.with((c) => ({ code: "C1", tags: c.input.tags, count: c.input.n, address: c.input.to })))
  .output((c) => c.steps.a.orders)
// @ts-expect-error a number is no list
flow.step("a", orders.with((c) => ({ code: "C1", tags: c.input.n })))

const rows = { op: "extract", as: "rows", each: { css: "tr" }, fields: { id: {} } } as const
record(
  {
    name: "a",
    inputs: { tags: ["a", "b"] },
    ops: {
      inputs: { tags: { type: "list", separator: ";" } },
      ops: [
        {
          ...rows,
          do: [
            { op: "hover", target: "row" },
            { op: "click", target: { role: "link", within: "row" }, expect: { text: "Open", within: "row" } },
            { ...rows, as: "cells", each: { css: "td", within: "row" } },
            {
              op: "branch",
              cases: [
                {
                  name: "open",
                  shows: { text: "Open", within: "row" },
                  do: [{ op: "forEach", items: "${{ input.tags }}", do: [{ op: "click", target: "row" }] }],
                },
              ],
            },
          ],
        },
      ],
    },
  },
  RecordDriver.scripted,
)
// @ts-expect-error only the word row stands for a target
record({ name: "a", ops: [{ ...rows, do: [{ op: "click", target: { css: "a", within: "rows" } }] }] }, RecordDriver.scripted)
// @ts-expect-error a nested op is checked too
record({ name: "a", ops: [{ op: "forEach", items: [1], do: [{ op: "click" }] }] }, RecordDriver.scripted)
