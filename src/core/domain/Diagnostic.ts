import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import type { Code } from "./Codes.js"
import { FileKind } from "./Proof.js"

/** What is stored may have the code of a custom Tool, or of another release. */
const AnyCode = Schema.String.pipe(Schema.filter((_): _ is Code => true))

export const DiagnosticData = Schema.Struct({
  /** Stable: programs may depend on it. */
  code: AnyCode,
  message: Schema.String,
  hint: Schema.optional(Schema.String),
  step: Schema.optional(Schema.String),
  /** Counted from 1. */
  op: Schema.optional(Schema.Number),
  /** Where it is an op inside that one: its whole number, such as `3.2`, and its loop's round, such as `row M5`. */
  nested: Schema.optional(Schema.String),
  round: Schema.optional(Schema.String),
  /** The op in words, such as `op 3 of 4: click button "Search"`. */
  at: Schema.optional(Schema.String),
  file: Schema.optional(Schema.String),
  line: Schema.optional(Schema.Number),
  column: Schema.optional(Schema.Number),
  /** Of the reply that was an error. 0 is no reply. */
  status: Schema.optional(Schema.Number),
  /** What came in place of a download. */
  received: Schema.optional(FileKind),
  /** Milliseconds that a server asked to be left alone, which `retry` honours. */
  retryAfter: Schema.optional(Schema.Number),
})
export type DiagnosticData = typeof DiagnosticData.Type

/** What happened, where, and what to do. It is the only error of browserflow, and the shape of a warning. */
export class Diagnostic extends Data.TaggedError("Diagnostic")<DiagnosticData> {
  /** By tag, since a user's Pack may have been loaded with another copy of this class. */
  static is(value: unknown): value is Diagnostic {
    return Predicate.isTagged(value, "Diagnostic")
  }

  /** Adds the fields that this one lacks, as it passes through code that knows more of the place. */
  within(place: Partial<DiagnosticData>): Diagnostic {
    return new Diagnostic({ ...place, ...this.toJSON() })
  }

  override toJSON(): DiagnosticData {
    return JSON.parse(JSON.stringify(Struct.pick(this, ...Struct.keys(DiagnosticData.fields))))
  }
}

/** An Effect that can fail only as browserflow does. */
export type Work<A, R = never> = Effect.Effect<A, Diagnostic, R>

export const withHint = (failure: Diagnostic, hint: string): Diagnostic => new Diagnostic({ ...failure.toJSON(), hint })

/** What the user asked for cannot be done as asked. */
export const usage = (message: string, hint?: string): Diagnostic =>
  new Diagnostic({ code: "usage.invalid", message, hint })

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** Runs plain code that throws Diagnostics. Anything else that it throws is a defect. */
export const attempt = <A>(body: () => A): Effect.Effect<A, Diagnostic> =>
  Effect.suspend(() => {
    try {
      return Effect.succeed(body())
    } catch (error) {
      return Diagnostic.is(error) ? Effect.fail(error) : Effect.die(error)
    }
  })

/** Gives a value in place of a failure with this code. */
export const orOn =
  <const B>(code: Code, fallback: B) =>
  <A, R>(work: Work<A, R>): Work<A | B, R> =>
    Effect.catchAll(work, (failure) => (failure.code === code ? Effect.succeed(fallback) : Effect.fail(failure)))
