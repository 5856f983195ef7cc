import * as Schema from "effect/Schema"
import type { Json } from "../domain/Json.js"
import { isTimezone } from "../domain/Timezone.js"
import { cronFault } from "./Schedule.js"

/** The newest that is read. */
export const FORMAT = 2
const MAX_STEPS = 1000

const isJson = (value: unknown): value is Json => {
  if (typeof value === "object") return value === null || Object.values(value).every(isJson)
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)
}

export const JsonValue: Schema.Schema<Json> = Schema.declare(isJson, { identifier: "a JSON value" })

export const JsonRecord = Schema.Record({ key: Schema.String, value: JsonValue })

const Name = Schema.String.pipe(
  Schema.filter((name) => /^[a-z_][\w-]{0,99}$/i.test(name) || "use letters, digits, - and _, and start with a letter"),
)

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 }

/** Milliseconds, or NaN. */
export const parseDelay = (delay: string): number => {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?(ms|s|min|m|h)$/.exec(delay) ?? []
  return Number(amount) * (UNITS[unit] ?? Number.NaN)
}

const Delay = Schema.String.pipe(
  Schema.filter((delay) => parseDelay(delay) <= 3_600_000 || "write it as 500ms, 2s or 5m, up to 1h"),
)

export const Retry = Schema.Struct({
  /** The first one included. */
  attempts: Schema.Int.pipe(Schema.between(1, 100)),
  delay: Schema.optional(Delay),
})
export type Retry = typeof Retry.Type

export const Schedule = Schema.Struct({
  cron: Schema.String.pipe(Schema.filter(cronFault)),
  timezone: Schema.optional(
    Schema.String.pipe(Schema.filter((zone) => isTimezone(zone) || `"${zone}" is no time zone, such as Europe/Berlin`)),
  ),
  /** No Rider answers its ticks. */
  paused: Schema.optional(Schema.Boolean),
  input: Schema.optional(JsonRecord),
  /** A file in the workspace, read at each tick: one Run for each of its rows. */
  rows: Schema.optional(Schema.NonEmptyString),
  encoding: Schema.optional(Schema.String),
  sheet: Schema.optional(Schema.String),
  hiddenRows: Schema.optional(Schema.Literal("run", "skip")),
  /** By input, the header to read it from. */
  column: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.NonEmptyString })),
})
export type Schedule = typeof Schedule.Type

export const InputSpec = Schema.Struct({
  type: Schema.Literal("string", "number", "boolean", "list", "object"),
  default: Schema.optional(JsonValue),
  /** What stands between the items of a list that is typed as text. */
  separator: Schema.optional(Schema.NonEmptyString),
  secret: Schema.optional(Schema.Boolean),
  description: Schema.optional(Schema.String),
}).pipe(
  Schema.filter(
    ({ type, separator }) =>
      separator === undefined || type === "list" || { path: ["separator"], message: "it goes only with type: list" },
  ),
)
export type InputSpec = typeof InputSpec.Type

/** A call of a Tool or a Flow. */
const UseSpec = Schema.Struct({
  use: Schema.String,
  /** What `use` is pinned to. */
  digest: Schema.optional(Schema.String),
  /** As it is written, it may be `${{ input }}`. */
  with: Schema.optional(Schema.Union(JsonRecord, Schema.String)),
})
export type UseSpec = typeof UseSpec.Type

const VerifySpec = Schema.Struct({
  ...UseSpec.fields,
  done: Schema.String,
  /** Stands in for the step's output, where that was lost. */
  output: Schema.optional(JsonValue),
  absentAfter: Schema.optional(Delay),
})
export type VerifySpec = typeof VerifySpec.Type

export const StepSpec = Schema.Struct({
  id: Name,
  ...UseSpec.fields,
  use: Schema.optional(Schema.String),
  transform: Schema.optional(JsonValue),
  fail: Schema.optional(Schema.String),
  when: Schema.optional(Schema.Union(Schema.String, Schema.Boolean)),
  each: Schema.optional(Schema.Union(Schema.String, Schema.Array(JsonValue))),
  once: Schema.optional(JsonValue),
  retry: Schema.optional(Retry),
  verify: Schema.optional(VerifySpec),
  /** What it puts into the Flow's `memory` once it has succeeded. */
  remember: Schema.optional(JsonRecord),
}).pipe(
  Schema.filter((step) => {
    const kinds = [step.use, step.transform, step.fail].filter((kind) => kind !== undefined)
    if (kinds.length !== 1) return "a step has exactly one of use, transform and fail"
    const stray = (["with", "digest", "retry", "once", "verify"] as const).find((key) => step[key] !== undefined)
    return step.use !== undefined || !stray || { path: [stray], message: "it goes only with use" }
  }),
)
export type StepSpec = typeof StepSpec.Type

const Steps = Schema.Array(StepSpec).pipe(
  Schema.filter((steps) => steps.length <= MAX_STEPS || `a Flow may have ${MAX_STEPS} steps at most`),
)

/**
 * A Flow as it is written, and as it is compiled: a FlowSpec is a Flow with a `format`, every ref pinned, and every
 * expression in its one spelling. So the compiler is also what checks a stored one.
 */
export const FlowSpec = Schema.Struct({
  format: Schema.optional(Schema.Int),
  name: Name,
  description: Schema.optional(Schema.String),
  schedule: Schema.optional(Schedule),
  inputs: Schema.optional(Schema.Record({ key: Schema.String, value: InputSpec })),
  /** The values that last from Run to Run, as they are before the first. */
  memory: Schema.optional(JsonRecord),
  steps: Steps,
  onFailure: Schema.optional(Steps),
  output: Schema.optional(JsonValue),
  /** By digest, the FlowSpecs that its steps use, and that theirs do. Only the outermost has this. */
  flows: Schema.optional(JsonRecord),
})
export type FlowSpec = typeof FlowSpec.Type

export const stepsOf = (spec: FlowSpec): ReadonlyArray<StepSpec> => [...spec.steps, ...(spec.onFailure ?? [])]

export const secretsOf = (spec: FlowSpec): ReadonlyArray<string> =>
  Object.entries(spec.inputs ?? {}).flatMap(([name, input]) => (input.secret ? [name] : []))
