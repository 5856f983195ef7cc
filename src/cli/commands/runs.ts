import * as Effect from "effect/Effect"
import { attempt } from "../../core/domain/Diagnostic.js"
import { parseCount } from "../Arguments.js"
import { define, succeeded } from "../Command.js"
import { Context } from "../Context.js"
import { table } from "../Terminal.js"

const DEFAULT_LIMIT = 20

export const runs = define({
  name: "runs",
  summary: "List the Runs, newest first",
  flags: {
    limit: { value: "N", help: `The most to list (default: ${DEFAULT_LIMIT}; with --json, all)` },
  },
  example: "browserflow runs --limit 5",
  run: (flags) =>
    Effect.gen(function* () {
      const { store } = yield* Context.open(flags)
      const { limit } = flags
      const count = limit === undefined ? undefined : yield* attempt(() => parseCount("--limit", limit))
      if (flags.json) return { document: succeeded({ runs: yield* store.list(count) }) }
      const ids = yield* store.ids
      const runs = yield* store.list(count ?? DEFAULT_LIMIT)
      const rows = runs.map(({ runId, flow, status, startedAt, code }) => [
        runId,
        `${startedAt.slice(0, 19).replace("T", " ")}`,
        flow,
        code ? `${status}: ${code}` : status,
      ])
      return {
        document: succeeded({ runs }),
        text: runs.length > 0 ? table([["RUN", "STARTED (UTC)", "FLOW", "STATUS"], ...rows]) : undefined,
        note:
          ids.length === 0
            ? "There are no Runs yet."
            : ids.length > runs.length
              ? `${ids.length - runs.length} older ones are not shown; see --limit.`
              : undefined,
      }
    }),
})
