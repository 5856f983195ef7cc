import * as Effect from "effect/Effect"
import { listRuns } from "../../app/runs/Runs.js"
import { define, succeeded } from "../Command.js"
import { count } from "../Options.js"
import { table } from "../Terminal.js"

const DEFAULT_LIMIT = 20

export const runs = define({
  name: "runs",
  summary: "List the Runs, newest first",
  options: { limit: count("limit", `The most to list (default: ${DEFAULT_LIMIT}; with --json, all)`) },
  example: "browserflow runs --limit 5",
  run: ({ json, limit = json ? undefined : DEFAULT_LIMIT }) =>
    Effect.map(listRuns(limit), ({ runs, older }) => {
      const rows = runs.map(({ runId, flow, status, startedAt, code }) => [
        runId,
        startedAt.slice(0, 19).replace("T", " "),
        flow,
        code ? `${status}: ${code}` : status,
      ])
      const none = runs.length === 0 ? "There are no Runs yet." : undefined
      return {
        document: succeeded({ runs }),
        text: runs.length > 0 ? table([["RUN", "STARTED (UTC)", "FLOW", "STATUS"], ...rows]) : undefined,
        note: older > 0 ? `${older} older ones are not shown; see --limit.` : none,
      }
    }),
})
