import * as Effect from "effect/Effect"
import { DEFAULT_CONCURRENCY } from "../../app/batch/Pace.js"
import * as World from "../../app/World.js"
import { usage } from "../../core/domain/Diagnostic.js"
import { plural } from "../../core/domain/Text.js"
import { AUTHORING } from "../Authoring.js"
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
    options: { concurrency: PACE.concurrency, ...AUTHORING, ...LIVE, trace: TRACE },
    example: "browserflow mcp new-invoices.yaml",
    run: (given, flows) =>
      Effect.gen(function* () {
        const { serve } = yield* Effect.promise(() => import("../../mcp/Server.js"))
        const { concurrency = DEFAULT_CONCURRENCY, origins, allowsCommits } = given
        if (allowsCommits && origins.length === 0) return yield* usage("--allow-commits goes with --author ORIGIN.")
        const onReady = (tools: ReadonlyArray<string>): void =>
          say(`Serving ${plural(tools.length, "tool")} on standard input and output, for a client of MCP.`)
        // Standard input is the client's, so no secret can be asked for there.
        const world = { ...worldOf(given), prompt: undefined }
        const authoring = origins.length > 0 ? { origins, allowsCommits, world } : undefined
        yield* Effect.provide(serve({ version, flows, concurrency, authoring, onReady, warn }), World.layer(world))
        return { document: succeeded({}), wasShown: true }
      }),
  })
