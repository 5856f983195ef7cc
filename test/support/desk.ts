import { Effect, Schema } from "effect"
import { BeforeCommit } from "../../src/core/capability/Step.js"
import { Diagnostic, Pack, Tool } from "../../src/index.js"

/**
 * A Browser that takes orders, and Tools that place them. Each press is a commit. One of a key that starts with "bad" is
 * rejected, and one that starts with "lost" is not confirmed.
 */
export const desk = () => {
  const sent = []
  const press = ({ key }) =>
    Effect.gen(function* () {
      yield* yield* BeforeCommit
      sent.push(key)
      if (key.startsWith("bad"))
        return yield* new Diagnostic({ code: "tool.browser.rejected", message: `No such product: ${key}` })
      if (key.startsWith("lost"))
        return yield* new Diagnostic({ code: "tool.browser.not_confirmed", message: "it did not end as recorded." })
      return { url: `/orders/${sent.length}`, warnings: [] }
    })
  const terms = { capabilities: ["browser"], input: Schema.Struct({ items: Schema.String }), output: Schema.String }
  const inTurn = (items, place) => Effect.map(Effect.forEach(items.split(" "), place), (urls) => urls.join(" "))
  const order = Tool.make({
    ...terms,
    ref: "desk:order@1.0.0",
    run: ({ items }, { browser }) =>
      inTurn(items, (key) => Effect.map(browser.act({ op: "press", key }), ({ url }) => url)),
  })
  const agent = Tool.make({
    ...terms,
    ref: "desk:agent@1.0.0",
    run: ({ items }) => inTurn(items, (item) => Tool.call(order, { items: item })),
  })
  const packs = [Pack.make({ name: "desk", capabilities: ["browser"], tools: [order, agent] })]
  return { sent, packs, browser: { act: press, read: press } }
}

/** A Flow that orders its `items` once for each `ref`. */
export const ordering = (step = {}) => ({
  inputs: { ref: { type: "string", default: "A-1" }, items: { type: "string" } },
  steps: [{ id: "order", use: "desk:order", with: { items: "${{ input.items }}" }, once: "${{ input.ref }}", ...step }],
  output: "${{ steps.order }}",
})
