import { existsSync, statSync } from "node:fs"
import { join, sep } from "node:path"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { checkLine, type Fields, summaryOfEnd, summaryOfStart } from "../../core/journal/Lines.js"
import { isRunId } from "../../core/journal/RunId.js"
import type { RunSummary } from "../../core/journal/Store.js"
import { MIB, namesIn, showPath } from "../Files.js"
import { journalFile, runFolder, stateFolder } from "../workspace/Workspace.js"
import { readEnds, readJournal } from "./JournalFile.js"
import { isLocked } from "./Lock.js"

/* Lists the Runs of a workspace from the ends of their Journals. Ten thousand must take well under a second. */

/** The newest Journals are read whole, as far as these allow, which finds damage between their ends too. */
const CHECKED_RUNS = 50
const CHECKED_BYTES = MIB / 2

const folderNames = (workspace: string): ReadonlyArray<string> =>
  namesIn(join(stateFolder(workspace), "runs"))
    .filter(isRunId)
    .sort()
    .reverse()

/** As `journalFile`, whose joining of paths takes as long as the reading does. */
const journalsOf = (workspace: string): ((runId: string) => string) => {
  const path = journalFile(workspace, "*")
  const at = path.lastIndexOf(`${sep}*${sep}`) + 1
  return (runId) => path.slice(0, at) + runId + path.slice(at + 1)
}

/** Newest first. */
export const runIds = (workspace: string): ReadonlyArray<string> => {
  const journalOf = journalsOf(workspace)
  return folderNames(workspace).filter((runId) => existsSync(journalOf(runId)))
}

export const revisionsOf = (workspace: string, only?: string): ReadonlyMap<string, string> => {
  const journalOf = journalsOf(workspace)
  const revisions = new Map<string, string>()
  for (const runId of only === undefined ? folderNames(workspace) : [only]) {
    try {
      const { size, mtimeMs } = statSync(journalOf(runId))
      revisions.set(runId, `${size} ${mtimeMs}`)
    } catch {
      // As in `runIds`, a Run whose Journal cannot be found is none.
    }
  }
  return revisions
}

const summaryOf = (workspace: string, runId: string, path: string, readsWhole: boolean): RunSummary => {
  let start: Fields | undefined
  const summary = (end: Pick<RunSummary, "status" | "code">): RunSummary => ({
    ...summaryOfStart(runId, start),
    ...end,
  })
  const lastEntry = (): Fields | undefined => {
    const { first, last } = readEnds(path)
    if (first !== undefined) start ??= checkLine(first, path, 1)
    if (last !== undefined && !readsWhole) return checkLine(last, path)
    const entries = readJournal(path, showPath(workspace, path))
    start = entries[0]
    return entries.at(-1)
  }
  try {
    const seen = lastEntry()
    if (seen?.kind !== "run.end" && isLocked(runFolder(workspace, runId))) return summary({ status: "running" })
    // A Run writes its end before it gives up its lock, and may have done both just now.
    return summary(summaryOfEnd(seen?.kind === "run.end" ? seen : lastEntry()))
  } catch (error) {
    return summary({ status: "damaged", code: Diagnostic.is(error) ? error.code : "file.unreadable" })
  }
}

export const summarize = (workspace: string, runId: string): RunSummary =>
  summaryOf(workspace, runId, journalFile(workspace, runId), false)

export const listRuns = (workspace: string, limit = Number.POSITIVE_INFINITY): ReadonlyArray<RunSummary> => {
  const journalOf = journalsOf(workspace)
  const runs: Array<RunSummary> = []
  let room = CHECKED_BYTES
  for (const runId of folderNames(workspace)) {
    if (runs.length >= limit) break
    const path = journalOf(runId)
    const size = runs.length < CHECKED_RUNS && existsSync(path) && statSync(path, { throwIfNoEntry: false })?.size
    const readsWhole = typeof size === "number" && size <= room
    if (readsWhole) room -= size
    const summary = summaryOf(workspace, runId, path, readsWhole)
    // A folder without a Journal is a Run that is about to start, or is being pruned.
    if (summary.status !== "damaged" || existsSync(path)) runs.push(summary)
  }
  return runs
}
