// A custom Pack. Its Tool declares "net", so ctx has that and nothing else.
import { Pack, Tool } from "browserflow"
import { Effect, Schema } from "effect"

export const fetchText = Tool.make({
  ref: "acme:fetch-text@1.0.0",
  description: "Get the text at an address",
  capabilities: ["net"],
  input: Schema.Struct({ url: Schema.String }),
  output: Schema.Struct({ text: Schema.String }),
  run: (input, ctx) =>
    Effect.map(ctx.net.request({ method: "GET", url: input.url }), (reply) => ({ text: reply.body })),
})

export default { packs: [Pack.make({ name: "acme", capabilities: ["net"], tools: [fetchText] })] }
