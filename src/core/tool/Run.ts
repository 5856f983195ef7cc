import { randomUUID } from "node:crypto"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Diagnostic, type DiagnosticData, type Work } from "../domain/Diagnostic.js"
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
  /** What its steps have put into its `memory` so far. */
  readonly remembered?: JsonObject
}

/** What the earlier Runs of a Flow, with the same inputs, have come to. */
export interface Recall {
  readonly previous: Json
  /** How many have failed since the last that succeeded. */
  readonly failures: number
  /** What their steps have remembered. */
  readonly memory?: JsonObject | undefined
}

export const NOTHING_RECALLED: Recall = { previous: null, failures: 0 }

/** What a Flow's steps are given, the same in a resume and in a replay. */
export interface FlowSetting extends Recall {
  /** Of its steps' paths. It is empty for a Run's first Flow. */
  readonly prefix: string
  /** When it began, in ISO 8601. */
  readonly now: string
}

/** A step's `once` key, with what it counts for. */
export interface OnceKey {
  readonly flow: string
  /** Its id, which all the items of an `each` share. */
  readonly step: string
  readonly key: Json
}

/** How to tell whether a step's commit has happened. */
export interface Verification {
  /** Looks at the site, as a step with this path. Where it finds the commit, `output` stands in for one that was lost. */
  readonly look: (path: string) => Work<{ readonly output: Work<Json> } | undefined>
  /** Milliseconds after the commit from which not finding it proves that it was not done. */
  readonly absentAfter?: number | undefined
}

export interface StepOpening {
  readonly path: string
  readonly input: Json
  /** Absent for a `transform`, a `fail` or a Flow. */
  readonly tool?: Implementation | undefined
  /** The name of the Flow that it uses. That Flow's steps are finished, and in doubt, each by itself. */
  readonly flow?: string | undefined
  readonly once?: OnceKey | undefined
  readonly verify?: Verification | undefined
}

/** One round of a loop inside a step. */
export interface RoundOpening {
  /** The same in every attempt at the step. */
  readonly key: string
  /** For people, such as `row M5`. */
  readonly name: string
  /** Its output, should a person have to say that it was done. */
  readonly assumed: Json
}

export interface EndedRound {
  readonly output: Json
  readonly hasCommitted: boolean
}

/** A question to the world, such as `net.request`, with all that it is asked. */
export interface Question {
  readonly kind: string
  readonly request: unknown
}

/** The keeper of one execution. Live, it journals what passes through it; in a replay, it answers from the Journal. */
export interface Run {
  readonly id: string
  readonly flow: <R>(opening: FlowOpening, body: (setting: FlowSetting) => Work<Json, R>) => Work<Json, R>
  /** The path for a call that a program or a Tool makes, which has no step id. */
  readonly pathFor: (parent: string, name: string, input: Json) => string
  /** One attempt at a step. The body gets the attempt's number. */
  readonly step: <R>(opening: StepOpening, body: (attempt: number) => Work<Json, R>) => Work<Json, R>
  readonly skip: (path: string) => Work<void>
  readonly round: (opening: RoundOpening, body: Work<Json>) => Work<Json>
  readonly earlierRounds: Effect.Effect<ReadonlyMap<string, EndedRound>>
  /** One effect of the current step. */
  readonly ask: <A>(question: Question, perform: Work<A>) => Work<A>
  /** Waits for a failed step's next attempt. Gives false where there must be none, as after a commit. */
  readonly awaitRetry: (path: string, delay: number) => Effect.Effect<boolean>
  readonly warn: (warning: DiagnosticData) => Work<void>
}

export const UNVERIFIED = {
  code: "run.step.unverified",
  message: "this step ended well, but its verify did not find what it did.",
} as const

/** Under Layers of a user's own, Tools run with no Journal. Commits are not tracked there, so nothing is retried. */
export const unjournaled = (): Run => ({
  get id() {
    return randomUUID()
  },
  flow: (_, body) => body({ ...NOTHING_RECALLED, prefix: "", now: new Date().toISOString() }),
  pathFor: (parent, name) => childPath(parent, name),
  step: ({ path, verify }, body) =>
    Effect.tap(body(1), () =>
      verify
        ? Effect.filterOrFail(
            verify.look(lookPath(path, 1)),
            Boolean,
            () => new Diagnostic({ ...UNVERIFIED, step: path }),
          )
        : Effect.void,
    ),
  skip: () => Effect.void,
  round: (_, body) => body,
  earlierRounds: Effect.succeed(new Map()),
  ask: (_, perform) => perform,
  awaitRetry: () => Effect.succeed(false),
  warn: (warning) => Effect.logWarning(`${warning.code}: ${warning.message}`),
})

export class CurrentRun extends Context.Reference<CurrentRun>()("browserflow/Run", { defaultValue: unjournaled }) {}

export const childPath = (parent: string, name: string): string => (parent ? `${parent}/${name}` : name)

/** Each look of a step's `verify` is a step of its own, since the site may have changed between two. */
export const lookPath = (path: string, number: number): string =>
  childPath(path, number === 1 ? "verify" : `verify#${number}`)

export const parentPath = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")))
