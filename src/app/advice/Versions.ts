import { decodeRecording, nodesOf, type RecordedOp, type Recording } from "../../../packages-std/browser/authoring.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { canonical } from "../../core/domain/Digest.js"
import { fromValue } from "../../core/domain/Source.js"
import type { History } from "../../core/journal/History.js"
import { findRecording } from "../../host/workspace/Recordings.js"

/* The Recording in which a Run met a fault, then and now. */

export interface Broken {
  /** As the Run had it. */
  readonly recording: Recording
  /** Set where the fault is in its login. */
  readonly login: Recording | undefined
}

/** Undefined where it cannot be read: advice is then only the poorer. */
const orNone = <A>(read: () => A): A | undefined => {
  try {
    return read()
  } catch {
    return undefined
  }
}

export const brokenIn = (history: History, { step = "" }: DiagnosticData): Broken | undefined => {
  // A Recording calls only its login.
  const [inner, outer] = history
    .ownersOf(step)
    .flatMap(({ start }) => (start?.tool?.startsWith("browser:") ? start.tool : []))
  const recording = orNone(() => decodeRecording(fromValue(history.sources.get(outer ?? inner ?? ""))))
  const login = outer && recording?.login && "recording" in recording.login ? recording.login.recording : undefined
  return recording && { recording, login }
}

export const newestOf = (workspace: string, name: string): ReturnType<typeof findRecording> | undefined =>
  orNone(() => findRecording(workspace, name))

/** All that decides which elements an op finds. */
const aimOf = ({ recorded, do: _, cases, ...written }: RecordedOp): string =>
  canonical({
    ...written,
    shows: cases?.map(({ shows }) => shows),
    finders: [recorded?.target?.finder ?? null, recorded?.to?.finder ?? null],
  })

/** Whether a Recording still has the op that failed in another, just as that was. */
export const stillHas = (now: Recording, then: Recording, { op, nested }: DiagnosticData): boolean => {
  const failed = nodesOf(then.ops).find(({ number }) => number === (nested ?? `${op}`))
  return !failed || nodesOf(now.ops).some(({ operation }) => aimOf(operation) === aimOf(failed.operation))
}
