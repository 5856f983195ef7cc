import {
  Confirmation,
  decode,
  Evidence,
  fromValue,
  isTimezone,
  Located,
  Proof,
  refuseNewerFormat,
  type Source,
  toJson,
} from "browserflow/pack"
import * as Schema from "effect/Schema"
import { Name } from "./Definition.js"
import { Locale } from "./Field.js"
import { Input } from "./Inputs.js"
import { Flat, type Nested, traitsOf } from "./Operation.js"
import { allOps, blocksOf, decodeOps, mapOps, sourceAt } from "./Tree.js"

const { optional } = Schema

export const FORMAT = 2

export const RecordedElement = Schema.Struct({
  evidence: Evidence,
  /** Absent where the target runs as written. */
  finder: optional(Located),
})
export type RecordedElement = typeof RecordedElement.Type

/** What doing an op once has shown. An op without it was never done, and runs on its targets as written. */
const Recorded = Schema.Struct({
  target: optional(RecordedElement),
  to: optional(RecordedElement),
  opensPage: optional(Schema.Boolean),
  /** The only origin that may get its secrets. */
  origin: optional(Schema.String),
  proof: optional(Proof),
  /** For a commit after a decision: each way by which it ended otherwise than `proof` says. */
  ways: optional(Schema.Array(Schema.Struct({ way: Schema.String, confirmation: optional(Confirmation) }))),
})

export type RecordedOp = Nested<RecordedOp> & Flat & { readonly recorded?: typeof Recorded.Type | undefined }

/** The ops inside it are checked by `decodeRecording`. */
const RecordedOp = Schema.make<RecordedOp>(Schema.extend(Flat, Schema.Struct({ recorded: optional(Recorded) })).ast)

export const withoutEvidence = (ops: ReadonlyArray<RecordedOp>): ReadonlyArray<RecordedOp> =>
  mapOps(ops, ({ recorded: _, ...operation }) => operation)

/** What recording did not see happen is known not to. Without evidence, the Browser's cautious defaults hold. */
export const markOf = ({ commit, recorded }: RecordedOp): boolean | undefined => commit ?? (recorded && false)

export const commits = (operation: RecordedOp): boolean =>
  markOf(operation) ?? traitsOf(operation).commits === "assumed"

/** Whether any of these ops commits, or any inside them. */
export const hasCommits = (ops: ReadonlyArray<RecordedOp>): boolean => allOps(ops).some(commits)

/** A later one's parts take the place of an earlier one's. */
export const mergeProofs = (...proofs: ReadonlyArray<Proof | undefined>): Proof =>
  Object.fromEntries(proofs.flatMap((proof) => Object.entries(proof ?? {})).filter(([, part]) => part !== undefined))

const Pixels = Schema.Int.pipe(Schema.between(100, 10_000))

export const Page = Schema.Struct({
  locale: Locale,
  timezone: Schema.String.pipe(
    Schema.filter((zone) => isTimezone(zone) || `"${zone}" is no time zone, such as Europe/Berlin`),
  ),
  viewport: Schema.Struct({ width: Pixels, height: Pixels }),
  userAgent: optional(
    Schema.String.pipe(
      Schema.filter((text) => /^[!-~][ -~]{0,999}$/.test(text) || "use one line of up to 1,000 ASCII characters"),
    ),
  ),
})

const Task = Schema.Struct({
  format: Schema.Literal(1, FORMAT),
  name: Name,
  task: Schema.String,
  inputs: Schema.Record({ key: Schema.String, value: Input }),
  page: Page,
  requests: Schema.Struct({
    awaited: Schema.Array(Schema.String),
    background: Schema.Array(Schema.String),
    aside: optional(Schema.Array(Schema.String)),
    clocks: optional(Schema.Array(Schema.String)),
    failing: optional(Schema.Array(Schema.String)),
  }),
  ops: Schema.Array(RecordedOp),
})

/** A Recording that logs in is held whole, so that it is pinned and goes wherever this one goes. One made by hand is only named. */
const Login = Schema.Union(
  Schema.Struct({ name: Name, version: Schema.String, recording: Schema.suspend(() => Task) }),
  Schema.Struct({ name: Name }),
)
export type RecordedLogin = typeof Login.Type

/** It holds no version, timestamp or digest of itself: the same task on the same site gives the same bytes. */
export const Recording = Schema.Struct({ ...Task.fields, login: optional(Login) })
export type Recording = typeof Recording.Type

export const decodeRecording = (source: Source): Recording => {
  refuseNewerFormat(source, "Recording", FORMAT)
  const options = { code: "recording.invalid", name: "the Recording" } as const
  const recording = decode(Recording, source, options)
  const isFlat = recording.ops.every((operation) => blocksOf(operation).length === 0)
  if (isFlat) return recording
  return { ...recording, ops: decodeOps<RecordedOp>(RecordedOp, sourceAt(source, ["ops"], recording.ops), options) }
}

/** As it will be stored: in today's format, and with its keys in the schema's order. */
export const recordingOf = (parts: Omit<Recording, "format">): Recording =>
  decodeRecording(fromValue(toJson({ ...parts, format: FORMAT })))
