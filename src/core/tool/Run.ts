import { randomUUID } from "node:crypto"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { DiagnosticData, Work } from "../domain/Diagnostic.js"
import type { Json, JsonObject } from "../domain/Json.js"
import type { Implementation } from "./Tool.js"

export interface FlowOpening {
  readonly name: string
  readonly spec: Json
  /** Without its secrets. */
  readonly input: JsonObject
  readonly tools: ReadonlyArray<Implementation>
  /** Whether later Runs are to know how this one ended. */
  readonly isRemembered: boolean
}

/** What the earlier Runs of a Flow, with the same inputs, have come to. */
export interface Recall {
  readonly previous: Json
  /** How many have failed since the last that succeeded. */
  readonly failures: number
}

export const NOTHING_RECALLED: Recall = { previous: null, failures: 0 }

/** A step's `once` key, with what it counts for. */
export interface OnceKey {
  readonly flow: string
  /** Its id, which all the items of an `each` share. */
  readonly step: string
  readonly key: Json
}

export interface StepOpening {
  readonly path: string
  readonly input: Json
  /** Absent for a `transform` or a `fail`. */
  readonly tool?: Implementation | undefined
  readonly once?: OnceKey | undefined
}

/** A question to the world, such as `net.request`, with all that it is asked. */
export interface Question {
  readonly kind: string
  readonly request: unknown
}

/** The keeper of one execution. Live, it journals what passes through it; in a replay, it answers from the Journal. */
export interface Run {
  readonly id: string
  /** The body gets a prefix for its steps' paths, which is empty for a Run's first Flow. */
  readonly flow: <R>(opening: FlowOpening, body: (prefix: string, recall: Recall) => Work<Json, R>) => Work<Json, R>
  /** The path for a call that a program or a Tool makes, which has no step id. */
  readonly pathFor: (parent: string, name: string, input: Json) => string
  /** One attempt at a step. The body gets the attempt's number. */
  readonly step: <R>(opening: StepOpening, body: (attempt: number) => Work<Json, R>) => Work<Json, R>
  readonly skip: (path: string) => Work<void>
  /** One effect of the current step. */
  readonly ask: <A>(question: Question, perform: Work<A>) => Work<A>
  /** Waits for a failed step's next attempt. Gives false where there must be none, as after a commit. */
  readonly awaitRetry: (path: string, delay: number) => Effect.Effect<boolean>
  readonly warn: (warning: DiagnosticData) => Work<void>
}

/** Under Layers of a user's own, Tools run with no Journal. Commits are not tracked there, so nothing is retried. */
export const unjournaled = (): Run => ({
  get id() {
    return randomUUID()
  },
  flow: (_, body) => body("", NOTHING_RECALLED),
  pathFor: (parent, name) => childPath(parent, name),
  step: (_, body) => body(1),
  skip: () => Effect.void,
  ask: (_, perform) => perform,
  awaitRetry: () => Effect.succeed(false),
  warn: (warning) => Effect.logWarning(`${warning.code}: ${warning.message}`),
})

export class CurrentRun extends Context.Reference<CurrentRun>()("browserflow/Run", { defaultValue: unjournaled }) {}

export const childPath = (parent: string, name: string): string => (parent ? `${parent}/${name}` : name)

export const parentPath = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")))
