import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { Diagnostic } from "../../domain/Diagnostic.js"
import { isRunId, startOf } from "../../journal/RunId.js"
import type { RunSummary } from "../../journal/Store.js"
import { showPath } from "../Files.js"
import { journalFile, runFolder, stateFolder } from "../workspace/Workspace.js"
import { readEnds } from "./JournalFile.js"
import { isLocked } from "./Lock.js"

/* Lists the Runs of a workspace from the ends of their Journals. */

/** Newest first. */
export const runIds = (workspace: string): ReadonlyArray<string> => {
  const runs = join(stateFolder(workspace), "runs")
  if (!existsSync(runs)) return []
  return readdirSync(runs)
    .filter((id) => isRunId(id) && existsSync(journalFile(workspace, id)))
    .sort()
    .reverse()
}

export const summarize = (workspace: string, runId: string): RunSummary => {
  const path = journalFile(workspace, runId)
  const known = { runId, flow: "", startedAt: startOf(runId).toISOString() }
  try {
    // In this order: a Run writes its end before it gives up its lock.
    const isRunning = isLocked(runFolder(workspace, runId))
    const [first, last] = readEnds(path, showPath(workspace, path))
    const begun = first?.kind === "run.start" ? { runId, flow: first.flow, startedAt: first.at } : known
    if (last?.kind === "run.end") return { ...begun, status: last.status, code: last.diagnostic?.code }
    return { ...begun, status: isRunning ? "running" : last?.kind === "run.queue" ? "queued" : "interrupted" }
  } catch (error) {
    return { ...known, status: "damaged", code: Diagnostic.is(error) ? error.code : "file.unreadable" }
  }
}

export const listRuns = (workspace: string, limit?: number): ReadonlyArray<RunSummary> =>
  runIds(workspace)
    .slice(0, limit)
    .map((runId) => summarize(workspace, runId))
