// A program: Tools are Effects, so they compose like any others.
import { Tool } from "browserflow"
import { browser } from "browserflow/browser"
import { Effect } from "effect"

export const cheapest = (queries: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const offers = yield* Effect.forEach(
      queries,
      (query) =>
        Effect.map(Tool.call(browser.tool("search-price@^1"), { query }), ({ price }) => ({
          query,
          amount: price.amount,
        })),
      { concurrency: 2 },
    )
    return offers.reduce((best, offer) => (offer.amount < best.amount ? offer : best))
  })
