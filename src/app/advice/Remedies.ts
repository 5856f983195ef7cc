import { hasCode, LOCATOR_CODES } from "../domain/Codes.js"
import type { DiagnosticData } from "../domain/Diagnostic.js"
import { IN_DOUBT } from "./Doubt.js"
import type { History } from "./History.js"
import { isRunId } from "./RunId.js"

export interface Remedy {
  readonly label: string
  readonly command: string
}

/** A Journal may come from anyone, so only a name that is safe in a shell goes into a command. */
const recordingOf = (history: History, { step = "", code }: DiagnosticData): string | undefined => {
  // A failure passes up from the Tool that met it, such as a login, through the steps that called it.
  const [, origin = history.steps.get(step)] =
    [...history.steps].findLast(([path, { end }]) => path.startsWith(`${step}/`) && end?.diagnostic?.code === code) ??
    []
  return /^browser:([a-z][\w-]*)@/i.exec(origin?.start?.tool ?? "")?.[1]
}

const repairs = (history: History, faults: ReadonlyArray<DiagnosticData>, label: string): ReadonlyArray<Remedy> => {
  const byTool = new Map(
    faults
      .filter((fault) => hasCode(fault, ...LOCATOR_CODES))
      .map((fault) => [history.steps.get(fault.step ?? "")?.start?.tool, fault]),
  )
  const names = new Set([...byTool.values()].flatMap((fault) => recordingOf(history, fault) ?? []))
  return [...names].map((name) => ({ label, command: `browserflow repair ${name}` }))
}

/** The commands that mend a Run which is not under way, the most pressing first. */
export const remediesFor = (history: History): ReadonlyArray<Remedy> => {
  const { start, end, flows, warnings } = history
  if (!start || !isRunId(start.runId)) return []
  if (end?.status === "succeeded") return repairs(history, warnings, "Mend it before it breaks")
  const failure = end?.diagnostic
  const resume = `browserflow resume ${start.runId}`
  const mending = repairs(history, failure ? [failure] : [], "Mend it")
  const doubtful = history.inDoubt.find((step) => !history.isHandler(step))
  if (failure?.code === IN_DOUBT || doubtful) {
    return [
      ...(doubtful?.start?.verify && !history.isProgram ? [{ label: "Let its verify look", command: resume }] : []),
      { label: "A commit had begun. If it took effect", command: `${resume} --assume done` },
      { label: "If it did not", command: `${resume} --assume not-done` },
      ...mending,
    ]
  }
  // The Recording is sound, and `resume` would send the same inputs.
  if (history.isRejected) return []
  const isFlow = flows.length === 1 && !history.isProgram
  // A Run keeps the version that it began with, so resuming would not use a repaired one. A program has no Flow to resume.
  if (mending.length > 0 || !isFlow) return mending
  if (hasCode(failure, "flow.expression_failed", "tool.input_invalid"))
    return [{ label: "Try an edited Flow on the same reads", command: `browserflow replay ${start.runId} --flow FILE` }]
  return [{ label: failure ? "Go on from the failed step" : "Finish it", command: resume }]
}

/** Whether a new Run with the same inputs would do again what this one has done. */
export const wouldRepeat = (history: History): boolean =>
  history.committed.some(
    (step) => !history.isHandler(step) && !history.ownersOf(step.start?.step ?? "").some(({ start }) => start?.once),
  )
