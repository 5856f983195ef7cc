import {
  allOps,
  blocksOf,
  mapOps,
  nodesOf,
  type RecordedOp,
  type Recording,
  specOf,
  withoutEvidence,
  withRowWords,
} from "../../../packages-std/browser/authoring.js"
import { type Json, own, toJson } from "../../core/domain/Json.js"

/** What `record` must be given in order to make a Recording again. */
export interface Recipe {
  /** What the ops file holds. */
  readonly file: Json
  readonly mode: "live" | "offline" | "dry-run"
  /** The numbers of the ops that are marked as commits in it. */
  readonly commits: ReadonlyArray<string>
}

/** Format 1 kept no confirmation. Where a last commit left no trace, both ways give these bytes, and a dry run orders nothing. */
const stopOfFormat1 = ({ ops, requests }: Recording): ReadonlyArray<RecordedOp> => {
  const last = ops.findLastIndex(({ recorded }) => recorded)
  const stop = ops.find(({ commit }, index) => commit && index >= last)
  if (!stop) return []
  if (ops.slice(last + 1).some(({ optional }) => !optional)) return [stop]
  const hasTrace =
    Boolean(stop.recorded?.opensPage || stop.recorded?.origin || stop.allowStatus) ||
    [...requests.awaited, ...requests.background, ...(requests.failing ?? [])].some((key) => !key.startsWith("GET "))
  return hasTrace || ops.find(({ commit }) => commit) !== stop ? [] : [stop]
}

/** The commits that an example came to and did not do. One that no example came to says nothing. */
const stopsIn = (ops: ReadonlyArray<RecordedOp>): ReadonlyArray<RecordedOp> => {
  const last = ops.findLastIndex(({ recorded }) => recorded)
  return ops.flatMap((op, index) => {
    const { commit, recorded, optional, when } = op
    if (!commit) return recorded ? blocksOf(op).flatMap((block) => stopsIn(block.ops)) : []
    // Where it has a `when`, another example may have gone past it.
    const isStop = recorded ? index === last || when !== undefined : optional && last >= 0 && index > last
    return isStop && !recorded?.proof?.confirmation ? op : []
  })
}

/** The ops at which a dry run stopped. A Recording does not say so, but what it lacks does. */
const dryStopsOf = (recording: Recording): ReadonlyArray<RecordedOp> =>
  recording.format > 1 ? stopsIn(recording.ops) : stopOfFormat1(recording)

/** Plain texts and secrets are named on the command line, so a list of ops will do for them. */
const fileOf = ({ inputs, login }: Recording, ops: ReadonlyArray<RecordedOp>): Json => {
  const ofLogin = login && "recording" in login ? login.recording.inputs : {}
  const declared = Object.entries(inputs).filter(([name]) => !own(ofLogin, name))
  const isPlain = declared.every(([, input]) => Object.keys(input).every((key) => key === "secret"))
  const specs = declared.map(([name, input]) => [name, Object.assign({ type: "string" }, specOf(input))])
  const written = withRowWords(withoutEvidence(ops))
  return toJson(isPlain ? written : { inputs: Object.fromEntries(specs), ops: written })
}

export const recipeOf = (recording: Recording): Recipe => {
  const isOffline = !allOps(recording.ops).some(({ recorded }) => recorded)
  const stops = isOffline ? [] : dryStopsOf(recording)
  // Any other mark on an op that was done is the recorder's own. It will be made again, and in the file it would stop the run early.
  const ops = mapOps(recording.ops, (op) =>
    stops.length > 0 && op.commit && op.recorded && !stops.includes(op) ? { ...op, commit: undefined } : op,
  )
  return {
    file: fileOf(recording, ops),
    mode: isOffline ? "offline" : stops.length > 0 ? "dry-run" : "live",
    commits: nodesOf(ops).flatMap(({ operation, number }) => (operation.commit ? number : [])),
  }
}
