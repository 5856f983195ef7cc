import * as Effect from "effect/Effect"
import {
  type Heading,
  headingOf,
  namesIn,
  type RecordedOp,
  type Recording,
  recordPrepared,
  specOf,
  type Take,
  validateOps,
  withoutEvidence,
} from "../../../packages-std/browser/authoring.js"
import { attempt, Diagnostic, usage, type Work } from "../../core/domain/Diagnostic.js"
import { digestOf } from "../../core/domain/Digest.js"
import { type Json, own, toJson } from "../../core/domain/Json.js"
import { fromValue } from "../../core/domain/Source.js"
import { quote } from "../../core/domain/Text.js"
import { typeOf } from "../../core/flow/Inputs.js"
import { findRecording } from "../../host/workspace/Recordings.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { lastUse, useInRun } from "../repair/PastUse.js"

export interface Request {
  readonly name: string
  /** The op before which new ones go, or `end`. By default, the op at which `run` failed, or else the end. */
  readonly at?: string | number | undefined
  /** The Run whose inputs are the examples that are not given. By default, the Recording's last. */
  readonly run?: string | undefined
  readonly task?: string | undefined
  readonly inputs?: Readonly<Record<string, Json | undefined>> | undefined
  readonly secrets?: ReadonlyArray<string> | undefined
}

/** The newest version of a Recording, cut in two. */
export interface Continuation extends Heading {
  readonly recording: Recording
  readonly before: ReadonlyArray<RecordedOp>
  readonly after: ReadonlyArray<RecordedOp>
  /** The Run that examples were taken from, if any were. */
  readonly runId: string | undefined
}

const indexOf = (at: string | number, { name, ops }: Recording): number => {
  if (at === "end") return ops.length
  const [, top, inner] = /^(\d+)(\.[\d.]+)?$/.exec(`${at}`) ?? []
  const index = Number(top) - 1
  if (!(index >= 0 && index <= ops.length))
    throw usage(`${name} has no op ${quote(at)}.`, `Give a number from 1 to ${ops.length}, or end.`)
  if (inner) throw usage(`op ${at} is inside op ${top}, and new ops cannot go there.`, `Go on at op ${top}.`)
  return index
}

export const continuationOf = ({ name, at, run, task, inputs = {}, secrets }: Request): Work<Continuation, Home> =>
  Effect.gen(function* () {
    const { folder } = yield* Workspace
    const { recording } = yield* attempt(() => findRecording(folder, name))
    const lacking = Object.entries(recording.inputs).filter(
      ([key, { secret }]) => !secret && own(inputs, key) === undefined,
    )
    const use = yield* run ? useInRun(name, run) : lacking.length > 0 ? lastUse(name) : Effect.succeed(undefined)
    const past = lacking.flatMap(([key, input]) => {
      const value = own(use?.input, key)
      return value !== undefined && typeOf(value) === specOf(input).type ? [[key, value] as const] : []
    })
    const index = yield* attempt(() => indexOf(at ?? (run && use?.diagnostic?.op) ?? "end", recording))
    const { page, login, ops } = recording
    const request = {
      name,
      task: task ?? recording.task,
      inputs: { ...inputs, ...Object.fromEntries(past) },
      secrets,
      page,
    }
    const heading = yield* attempt(() => headingOf(request, recording.inputs, login))
    const missing = Object.keys(heading.examples).find((key) => heading.examples[key] === undefined)
    if (missing !== undefined)
      return yield* new Diagnostic({
        code: "input.missing",
        message: `the input "${missing}" has no example, since a Recording keeps none and no Run has given one.`,
        hint: `Give it one, as with --input ${missing}=EXAMPLE.`,
      })
    const runId = past.length > 0 ? use?.runId : undefined
    return { ...heading, recording, before: ops.slice(0, index), after: ops.slice(index), runId }
  })

/** The Recording of a Take. An input of the former one goes with the last op that used it. */
export const recordingFrom = (
  { head, ...heading }: Heading,
  take: Take,
  former?: Recording,
): Work<Recording, Workspace> =>
  Effect.gen(function* () {
    const { folder } = yield* Workspace
    const newest = former && (yield* attempt(() => findRecording(folder, head.name)))
    if (newest && digestOf(newest.recording) !== digestOf(former))
      return yield* new Diagnostic({
        code: "record.refused",
        message: `${head.name} has got the version ${newest.version} meanwhile, whose changes this would undo.`,
        hint: "Go on with that version instead.",
      })
    const used = namesIn(take.ops)
    const ofLogin = head.login && "recording" in head.login ? head.login.recording.inputs : {}
    const isLeft = (name: string): boolean =>
      !own(former?.inputs, name) || name in ofLogin || used.includes(`input.${name}`) || used.includes("input")
    const inputs = Object.fromEntries(Object.entries(head.inputs).filter(([name]) => isLeft(name)))
    const prepared = { ...heading, head: { ...head, inputs }, ops: [], dryRun: false }
    const recording = yield* recordPrepared(prepared, () => Effect.succeed(take))
    // A later op may need what one that was deleted has read.
    if (former) yield* attempt(() => validateOps(fromValue(toJson(withoutEvidence(recording.ops))), recording.inputs))
    return recording
  })
