import { Diagnostic, type Json, type SecretRef } from "browserflow"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import type { Values } from "./Expressions.js"
import type { Operation } from "./Operation.js"
import type { RecordedOp, Recording } from "./Recording.js"

export interface Plan {
  readonly ops: ReadonlyArray<Operation>
  /** Each input's example, if it has one, and each secret's reference. */
  readonly examples: Readonly<Record<string, Json | SecretRef | undefined>>
  readonly page: Recording["page"]
  /** Perform nothing from the first op marked `commit: true` on. */
  readonly dryRun: boolean
}

/** The examples as the input of ops that are really done. Throws where one is lacking. */
export const inputOf = (examples: Plan["examples"], hint?: string): Values["input"] =>
  Record.map(examples, (example, name) => {
    if (example !== undefined) return example
    const message = `the input "${name}" has no example to record with.`
    throw new Diagnostic({ code: "input.missing", message, hint: hint ?? `Give it with --input ${name}=EXAMPLE.` })
  })

export interface Take {
  readonly ops: ReadonlyArray<RecordedOp>
  readonly requests: Recording["requests"]
  /** The secret inputs that the driver has come upon, such as a password that a person typed. */
  readonly secrets?: ReadonlyArray<string>
  /** The inputs that a person has named on the way, each with its example. */
  readonly inputs?: Readonly<Record<string, string>>
  /** The inputs that the ops can do without, which are then empty. */
  readonly optional?: ReadonlyArray<string>
  /** What the ops gave, for the author to check. No Recording keeps it. */
  readonly output?: Readonly<Record<string, Json>>
  /** A commit was refused or never answered, so the ops can be kept and no Recording can. */
  readonly refusal?: Diagnostic | undefined
}

/** Where a Recording's ops and evidence come from. */
export type RecordDriver<R = never> = (plan: Plan) => Effect.Effect<Take, Diagnostic, R>

export const NO_REQUESTS: Recording["requests"] = { awaited: [], background: [] }

/** Writes the ops as given, and opens no browser. */
export const scripted: RecordDriver = ({ ops }) => Effect.succeed({ ops, requests: NO_REQUESTS })
