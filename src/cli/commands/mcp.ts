import * as Effect from "effect/Effect"
import { DEFAULT_CONCURRENCY } from "../../app/batch/Pace.js"
import * as World from "../../app/World.js"
import { plural } from "../../core/domain/Text.js"
import { type Command, define, succeeded } from "../Command.js"
import { anyNumberOf, argument, LIVE, TRACE } from "../Options.js"
import { PACE } from "../Pace.js"
import { worldOf } from "../Running.js"
import { say, warn } from "../Terminal.js"

export const mcp = (version: string): Command =>
  define({
    name: "mcp",
    argument: anyNumberOf(argument("FLOW", "The file of a Flow, to serve beside the Recordings")),
    summary: "Serve each Recording as a tool of MCP, on standard input and output",
    options: { concurrency: PACE.concurrency, ...LIVE, trace: TRACE },
    example: "browserflow mcp new-invoices.yaml",
    run: (given, flows) =>
      Effect.gen(function* () {
        const { serve } = yield* Effect.promise(() => import("../../mcp/Server.js"))
        const { concurrency = DEFAULT_CONCURRENCY } = given
        const onReady = (tools: ReadonlyArray<string>): void =>
          say(`Serving ${plural(tools.length, "tool")} on standard input and output, for a client of MCP.`)
        // Standard input is the client's, so no secret can be asked for there.
        const world = World.layer({ ...worldOf(given), prompt: undefined })
        yield* Effect.provide(serve({ version, flows, concurrency, onReady, warn }), world)
        return { document: succeeded({}), wasShown: true }
      }),
  })
