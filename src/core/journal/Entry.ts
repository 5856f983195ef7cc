import * as Schema from "effect/Schema"
import { hasCode } from "../domain/Codes.js"
import { DiagnosticData } from "../domain/Diagnostic.js"
import { JsonRecord, JsonValue } from "../flow/FlowSpec.js"

/** The newest that is read. */
export const FORMAT = 2

export const REJECTED = "tool.browser.rejected"

const entry = <const Kind extends string, Fields extends Schema.Struct.Fields>(
  kind: Kind,
  fields: Fields,
): Schema.Struct<{ kind: Schema.Literal<[Kind]> } & Fields> => Schema.Struct({ kind: Schema.Literal(kind), ...fields })

const ofStep = { step: Schema.String, attempt: Schema.Int }
const ofCall = { ...ofStep, call: Schema.Int }
/** That it goes through a proxy. Which one is a secret. */
const route = { proxy: Schema.optional(Schema.Literal(true)) }
const result = { output: Schema.optional(JsonValue), diagnostic: Schema.optional(DiagnosticData) }

/** One thing that happened in a Run. */
export const Event = Schema.Union(
  entry("run.start", {
    runId: Schema.String,
    flow: Schema.String,
    batch: Schema.optional(Schema.String),
    /** Its row in that batch, from 1. */
    row: Schema.optional(Schema.Int),
    /** The file for its output, from the workspace, and the list that gets a line for each element there. */
    out: Schema.optional(Schema.String),
    spread: Schema.optional(Schema.String),
    ...route,
  }),
  /** It waits for a Rider. */
  entry("run.queue", {}),
  entry("run.resume", route),
  entry("run.end", {
    status: Schema.Literal("succeeded", "failed", "interrupted"),
    diagnostic: Schema.optional(DiagnosticData),
    /** The site rejected it, and this Run with these inputs has taken its place. */
    correction: Schema.optional(Schema.Struct({ runId: Schema.String, input: JsonRecord })),
  }),
  /** The data that a Tool is made from: its Recording. */
  entry("source", { ref: Schema.String, source: JsonValue }),
  entry("flow.start", { spec: JsonValue, input: JsonRecord }),
  /** What earlier Runs of the Flow with this number, counted from 1, had come to. */
  entry("flow.recall", {
    flow: Schema.Int,
    previous: JsonValue,
    failures: Schema.Int,
    memory: Schema.optional(JsonRecord),
    /** The time that this Run counts as having begun at, where the clock would put it before an earlier one. */
    countsAt: Schema.optional(Schema.String),
  }),
  entry("flow.end", { output: JsonValue }),
  entry("step.start", {
    ...ofStep,
    input: JsonValue,
    tool: Schema.optional(Schema.String),
    digest: Schema.optional(Schema.String),
    once: Schema.optional(Schema.String),
    /** The name of the Flow that it uses. */
    flow: Schema.optional(Schema.String),
    /** It has not succeeded until its `verify` has found it done. */
    verify: Schema.optional(Schema.Literal(true)),
  }),
  entry("step.end", {
    ...ofStep,
    ...result,
    /** Why it ended without running: its `once` key was used, the user or its `verify` said that it was done, or it had finished before. */
    unrun: Schema.optional(Schema.Literal("once", "assumed", "verified", "finished")),
    /** The Run in doubt whose `once` key stopped it. */
    keyHolder: Schema.optional(Schema.String),
  }),
  entry("step.skip", { step: Schema.String }),
  /** The user said that a step in doubt was not done, or only its round that was cut off. */
  entry("step.cleared", { ...ofStep, round: Schema.optional(Schema.String) }),
  /** One round of a loop whose commits stand by themselves. `assumed` is its output where the user says that it was done. */
  entry("round.start", { ...ofStep, round: Schema.String, name: Schema.String, assumed: JsonValue }),
  entry("round.end", {
    ...ofStep,
    round: Schema.String,
    output: JsonValue,
    isAssumed: Schema.optional(Schema.Literal(true)),
  }),
  /** What a look of its `verify` came to. `absent` is proof that the step was not done, and `unseen` is not. */
  entry("step.verdict", {
    ...ofStep,
    verdict: Schema.Literal("done", "unseen", "absent"),
    /** Milliseconds until it looks again. */
    wait: Schema.optional(Schema.Number),
  }),
  entry("intent", { ...ofCall, effect: Schema.String, request: JsonValue, digest: Schema.String }),
  /** Synced at the last moment before something outside is changed. */
  entry("commit", ofCall),
  /** The store has a snapshot of the page under this digest. */
  entry("snapshot", { ...ofCall, digest: Schema.String }),
  entry("outcome", { ...ofCall, ...result }),
  entry("warning", { diagnostic: DiagnosticData }),
)
export type Event = typeof Event.Type

export type Entry = Event & { readonly at: string }

export type EntryOf<Kind extends Event["kind"]> = Extract<Entry, { readonly kind: Kind }>

/** A service's word that nothing of one call was done, which takes back that call's commit. */
export const isRejection = (event: Event): boolean =>
  event.kind === "outcome" && hasCode(event.diagnostic, REJECTED, "tool.notify.rejected")

/** A line has the oldest format that says what it means, so an older release refuses only what it would misread. */
export const formatOf = (event: Event): number => {
  if ("round" in event && event.round !== undefined) return 2
  if (event.kind === "run.start" && event.out) return 2
  if (event.kind === "run.end" && event.correction) return 2
  if (event.kind === "flow.recall" && event.memory) return 2
  if (event.kind === "step.start") return event.flow || event.verify ? 2 : 1
  if (event.kind === "step.end") return event.unrun === "verified" ? 2 : 1
  return event.kind === "step.verdict" || isRejection(event) || ("proxy" in event && event.proxy) ? 2 : 1
}

/** Older Journals have the status of a failed page only in its message, and a login's next call depends on it. */
export const upgrade = (event: Event): Event => {
  if (event.kind !== "outcome" || event.diagnostic?.code !== "tool.browser.http_status") return event
  const [said, status = 0] = /(?:answered with (\d+)|got no reply)\.$/.exec(event.diagnostic.message) ?? []
  return said ? { ...event, diagnostic: { status: Number(status), ...event.diagnostic } } : event
}

export const stamp = (event: Event): Entry => ({ at: new Date().toISOString(), ...event })
