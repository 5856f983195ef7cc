// Compiled against the packed package, beside the examples' Recording. Each marked line must be an error.
import { type Browser, type Diagnostic, expr, Flow, Net, Pack, Secret, type Secrets, Tool } from "browserflow"
import { browser, RecordDriver, record } from "browserflow/browser"
import { http } from "browserflow/http"
import { Live } from "browserflow/node"
import { Effect, Schema } from "effect"
import { fetchText } from "./browserflow.config.js"
import priceWatch from "./daily-price-watch.js"

type Same<A, B> = [A] extends [B] ? ([B] extends [A] ? true : false) : false

const empty = { ref: "acme:x@1.0.0", input: Schema.Struct({}), output: Schema.Unknown }
const request = { method: "GET", url: "http://127.0.0.1/" }

// @ts-expect-error ctx has no browser
Tool.make({ ...empty, capabilities: ["net"], run: (_, ctx) => ctx.browser.act({ op: "close" }) })
// @ts-expect-error the Effect requires Net
Tool.make({ ...empty, capabilities: [], run: () => Effect.flatMap(Net, (net) => net.request(request)) })
// @ts-expect-error the Tool that it calls requires Net
Tool.make({ ...empty, capabilities: ["browser"], run: () => Tool.call(fetchText, { url: "" }) })
// @ts-expect-error the output is not the declared one
Tool.make({ ...empty, capabilities: [], output: Schema.String, run: () => Effect.succeed(1) })
// @ts-expect-error the Pack does not declare net
Pack.make({ name: "acme", capabilities: ["browser"], tools: [fetchText] })
// @ts-expect-error nothing provides Net
Effect.runPromise(Tool.call(fetchText, { url: "" }))

const search = browser.tool("search-price@^1.0")
// @ts-expect-error there is no such input
Tool.call(search, { qeury: "lamp" })
// @ts-expect-error the input is text
Tool.call(search, { query: 1 })
// @ts-expect-error the input is needed
Tool.call(browser.tool("search-price"), {})

const flow = Flow.make("f", { inputs: { n: { type: "number" }, key: { type: "string", secret: true } } })
// @ts-expect-error a number is no query
flow.step("a", search.with((c) => ({ query: c.input.n })))
// @ts-expect-error a query takes no secret
flow.step("a", search.with((c) => ({ query: c.input.key })))
// @ts-expect-error there is no such step yet
flow.transform("a", (c) => c.steps.b)
// @ts-expect-error there is no such field
flow.step("a", search.with(() => ({ query: "" }))).output((c) => c.steps.a.prise)
// @ts-expect-error the query is needed
Flow.run(priceWatch, {})

const searched = Tool.call(search, { query: "lamp" })
const watched = Flow.run(priceWatch, { query: "lamp" })
const recorded = record({ name: "a", task: "", ops: [{ op: "close" }], inputs: ["q"] }, RecordDriver.chromium)

export const checks: [
  Same<Effect.Effect.Context<typeof searched>, Browser | Net>,
  Same<Effect.Effect.Success<typeof searched>["price"]["amount"], number>,
  Same<Effect.Effect.Error<typeof searched>, Diagnostic>,
  Same<Effect.Effect.Context<typeof watched>, Browser | Net | Secrets>,
  Same<Effect.Effect.Success<typeof watched>, { readonly price: number }>,
  Same<Effect.Effect.Context<typeof recorded>, Browser>,
] = [true, true, true, true, true, true]

Effect.runPromise(Effect.provide(Tool.call(http.post, { url: Secret.ref("webhook"), json: [1] }), Live.layer()))

Flow.make("g", { inputs: { names: { type: "list" } } })
  .transform("rows", () => [{ name: "a" }])
  .each((c) => c.steps.rows)
  .step("found",  search.with((c) => ({ query: c.item.name })), (c) => ({ once: c.item.name }))
  .onFailure((handlers) => handlers.step("tell", http.post.with((c) => ({ url: "", body: c.error.message }))))
  .output((c) => c.steps.found)

const order = Flow.make("order", { inputs: { query: { type: "string" }, url: { type: "string", secret: true } } })
const sent = order.step("a", http.post.with((c) => ({ ...c.input, body: "x" })))
const verified = sent
  .verify(search.with((c) => c.input), (c) => ({ done: expr`${c.result.price.amount} > 0`, absentAfter: "5s" }))
  .output((c) => c.steps.a.status)
// @ts-expect-error the result has no such field
sent.verify(search.with((c) => c.input), (c) => ({ done: expr`${c.result.prise} > 0` }))
// @ts-expect-error only a step that calls a Tool has a verify
order.transform("a", () => 1).verify
// @ts-expect-error the secret must be passed
flow.step("a", verified.with(() => ({ query: "" })))

const nested = Flow.run(flow.step("a", verified.with((c) => ({ query: "", url: c.input.key }))).output((c) => c.steps.a), { n: 1 })
export const nestedChecks: [
  Same<Effect.Effect.Context<typeof nested>, Browser | Net | Secrets>,
  Same<Effect.Effect.Success<typeof nested>, number>,
] = [true, true]
