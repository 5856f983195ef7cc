// The same Flow as daily-price-watch.yaml. Both compile to the same bytes.
import { expr, Flow } from "browserflow"
import { browser } from "browserflow/browser"
import { http } from "browserflow/http"

export default Flow.make("daily-price-watch", {
  inputs: {
    query: { type: "string" },
    threshold: { type: "number", default: 50 },
    webhook: { type: "string", secret: true },
  },
})
  .step(
    "lookup",
    browser.tool("search-price@^1").with((c) => ({ query: c.input.query })),
    () => ({ retry: { attempts: 3, delay: "2s" } }),
  )
  .transform("deal", (c) => ({
    price: c.steps.lookup.price.amount,
    cheap: expr`${c.steps.lookup.price.amount} < ${c.input.threshold}`,
  }))
  .step(
    "notify",
    http.post.with((c) => ({ url: c.input.webhook, json: { text: `${c.input.query} is now ${c.steps.deal.price}` } })),
    (c) => ({ when: c.steps.deal.cheap }),
  )
  .output((c) => ({ price: c.steps.deal.price }))
