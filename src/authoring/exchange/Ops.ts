import { type Operation, type Recording, withoutEvidence } from "../../../packages-std/browser/authoring.js"

/** What `record` must be given in order to make a Recording again. */
export interface Recipe {
  readonly ops: ReadonlyArray<Operation>
  readonly mode: "live" | "offline" | "dry-run"
}

/** The index of the op at which a dry run stopped. A Recording does not say so, but what it lacks does. */
const dryStopOf = ({ format, ops, requests }: Recording): number | undefined => {
  const last = ops.findLastIndex(({ recorded }) => recorded)
  const stop = ops.findIndex(({ commit }, index) => commit && index >= last)
  if (stop < 0) return undefined
  if (ops.slice(last + 1).some(({ optional }) => !optional)) return stop
  if (format > 1) return ops[stop]?.recorded?.proof?.confirmation ? undefined : stop
  // The task ends in a commit. Format 1 kept no confirmation. Where that left no trace, both ways give these bytes, and a dry run orders nothing.
  const { recorded, allowStatus } = ops[stop] ?? {}
  const hasTrace =
    Boolean(recorded?.opensPage || recorded?.origin || allowStatus) ||
    [...requests.awaited, ...requests.background, ...(requests.failing ?? [])].some((key) => !key.startsWith("GET "))
  return hasTrace || ops.slice(0, stop).some(({ commit }) => commit) ? undefined : stop
}

export const recipeOf = (recording: Recording): Recipe => {
  const ops = withoutEvidence(recording.ops)
  if (!recording.ops.some(({ recorded }) => recorded)) return { ops, mode: "offline" }
  const stop = dryStopOf(recording)
  if (stop === undefined) return { ops, mode: "live" }
  // A mark before that op was the recorder's own. It will be made again, and in the file it would stop the run early.
  const unmarked = ops.map((op, index) => (index < stop && op.commit ? { ...op, commit: undefined } : op))
  return { ops: unmarked, mode: "dry-run" }
}
