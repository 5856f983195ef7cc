import type { Json } from "browserflow"
import { attempt } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Block, define, Name, onlyOnInnerOps } from "../Definition.js"
import { itemsOf, substitute } from "../Substitution.js"

export const forEach = define("forEach", {
  fields: {
    as: Schema.optional(Name),
    items: Schema.Union(Schema.String, Schema.Array(Schema.make<Json>(Schema.Unknown.ast))),
    do: Block,
  },
  traits: () => ({ commits: "declared", repeats: "item", takes: { items: "list" } }),
  words: ({ items }) => (typeof items === "string" ? items : ""),
  faults: onlyOnInnerOps,
  gives: (_, inner) => Schema.Array(Schema.Struct(inner)),
  perform: (operation, stage) =>
    Effect.gen(function* () {
      const { browser, values } = stage
      const loop = stage.loop()
      const progress = yield* loop.progress
      // Items that were read from a page may be others by now.
      const items = progress?.plan ?? (yield* attempt(() => itemsOf(operation.items, values)))
      if (!progress) yield* loop.begin(items)
      const results: Array<Json> = []
      for (const [index, item] of items.entries()) {
        if (!loop.setting.goesOn()) return { value: results }
        const key = `${index + 1}`
        results.push(progress?.resultOf(key) ?? (yield* loop.round({ key, name: `item ${key}`, item })))
      }
      const expect = yield* attempt(() => substitute(operation.expect, values))
      if (expect) yield* browser.act({ op: "waitFor", target: expect, expect, timeout: operation.timeout })
      return { value: results }
    }),
})
