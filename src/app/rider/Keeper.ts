import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Diagnostic, DiagnosticData } from "../../core/domain/Diagnostic.js"
import { digestOf } from "../../core/domain/Digest.js"
import { duration } from "../../core/domain/Text.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { type FlowSpec, secretsOf } from "../../core/flow/FlowSpec.js"
import { nextTick } from "../../core/flow/Schedule.js"
import { missing } from "../../host/secrets/Sources.js"
import { Vault } from "../../host/secrets/Vault.js"
import { noteWait } from "../../host/Waiting.js"
import type { Workspace } from "../../host/workspace/Workspace.js"
import { type FlowSource, type Loaded, load, noSchedule } from "./Sources.js"
import { standInFor } from "./StandIn.js"
import { answerTick, inputsFor, type Options, type Progress, type Scheduled } from "./Ticks.js"

/** How often the files are looked at, and a tick is tried that waits for a slow Run or for the store. */
export const LOOK_MS = 500
/** Another Rider may have moved a schedule on, and the clock may have been set. */
const LONGEST_WAIT_MS = 30_000
/** A fault may be mended in a file that is not looked at, such as a Recording's. */
const RELOAD_BROKEN_MS = 10_000

/** What a Rider makes of one Flow. */
export interface Standing {
  readonly file: string
  /** Its name, where that is known. */
  readonly flow?: string | undefined
  readonly isWatch: boolean
  /** Only one that is `on` is run. One that is `waiting` lacks a secret, and catches up when it has it. */
  readonly state: "on" | "paused" | "waiting" | "broken" | "unscheduled"
  /** The time of its next tick, in milliseconds. It has passed while a tick waits for the Runs of the one before. */
  readonly next?: number | undefined
  /** How many Runs a tick makes, as counted when the Flow was read. */
  readonly runs?: number | undefined
  /** Of its FlowSpec, so it changes with the Flow and with the versions of its Recordings. */
  readonly digest?: string | undefined
  /** The names of the secrets that it is waiting for. */
  readonly secrets?: ReadonlyArray<string>
  /** Why it is waiting, broken or unscheduled. */
  readonly problem?: DiagnosticData
}

export interface Keeping extends Options {
  readonly onCompiled: (compiled: Compiled) => void
  /** Gets undefined once a watch's file is gone. */
  readonly onStanding: (file: string, standing: Standing | undefined) => void
  readonly complain: (fault: Diagnostic) => void
}

/** One Flow's file, as it was last read. */
interface Version extends Loaded {
  readonly readAt: number
  /** What its ticks run: the Flow, or the stand-in for a watch that is broken. */
  readonly compiled: Compiled | undefined
  readonly digest?: string
  readonly runs?: number | undefined
  readonly progress: Progress
  next?: number
  /** When to ask the store again whether a tick has come. */
  askAt: number
}

const lackedBy = (spec: FlowSpec, vault: Vault): ReadonlyArray<string> =>
  secretsOf(spec).filter((name) => !vault.has(name))

/**
 * Follows one Flow's file, and answers its ticks. `look` reads the file if it has changed, and `keep` goes on looking
 * until the file of a watch is gone.
 */
export const keeperOf = (
  source: FlowSource,
  keeping: Keeping,
): Record<"look" | "keep", Effect.Effect<unknown, never, Workspace | Vault>> => {
  const { file, path, watch } = source
  let version: Version | undefined
  let lastSound: FlowSpec | undefined

  const read = Effect.gen(function* () {
    const loaded = yield* load(source)
    const fresh = { ...loaded, readAt: Date.now(), progress: {}, askAt: 0 }
    if (Either.isLeft(loaded.flow))
      return { ...fresh, compiled: watch ? yield* standInFor(source, loaded.flow.left, lastSound) : undefined }
    const compiled = loaded.flow.right
    lastSound = compiled.spec
    const { schedule } = compiled.spec
    keeping.onCompiled(compiled)
    // A fault in a file of rows is told at the tick, by when it may be mended.
    const inputs = schedule && (yield* Effect.option(inputsFor({ compiled, schedule }, keeping)))
    return {
      ...fresh,
      compiled,
      digest: digestOf(compiled.spec),
      runs: inputs?._tag === "Some" ? inputs.value.length : undefined,
    }
  })

  const standingOf = ({ flow, digest, runs, next }: Version, vault: Vault): Standing => {
    const place = { file, isWatch: watch !== undefined }
    if (Either.isLeft(flow)) return { ...place, flow: watch, state: "broken", problem: flow.left.toJSON() }
    const { spec } = flow.right
    const known = { ...place, flow: spec.name, digest, runs }
    if (!spec.schedule) return { ...known, state: "unscheduled", problem: noSchedule(file).toJSON() }
    if (spec.schedule.paused) return { ...known, state: "paused" }
    const secrets = lackedBy(spec, vault)
    const problem = secrets[0] && missing(secrets[0], `${spec.name} waits for it`).toJSON()
    if (problem) return { ...known, state: "waiting", secrets, problem }
    return { ...known, state: "on", next: next ?? nextTick(spec.schedule, Date.now()) }
  }

  /** Gives what to tick, if anything. */
  const look = Effect.gen(function* () {
    const isOld = version && Either.isLeft(version.flow) && Math.abs(Date.now() - version.readAt) > RELOAD_BROKEN_MS
    const current: Version = version && !isOld && !version.isStale() ? version : yield* read
    version = current
    const vault = yield* Vault
    // It may have been removed while it was read.
    if (!isGone()) keeping.onStanding(file, standingOf(current, vault))
    const { compiled } = current
    const schedule = compiled?.spec.schedule
    const isOn = schedule && !schedule.paused && lackedBy(compiled.spec, vault).length === 0
    return isOn ? { current, scheduled: { compiled, schedule } } : undefined
  })

  const tick = (current: Version, scheduled: Scheduled): Effect.Effect<void> =>
    Effect.gen(function* () {
      const answer = yield* Effect.either(answerTick(scheduled, keeping, Date.now(), current.progress))
      if (Either.isLeft(answer)) keeping.complain(answer.left)
      else current.next = answer.right
      const left = Either.getOrElse(answer, () => 0) - Date.now()
      current.askAt = Date.now() + (left > 0 ? Math.min(left, LONGEST_WAIT_MS) : LOOK_MS)
      const when = left > 0 ? `in ${duration(left)}` : "which is held up"
      yield* noteWait(`the next tick of ${scheduled.compiled.spec.name}, ${when}`)
    })

  const isGone = (): boolean => watch !== undefined && !existsSync(path)

  const keep = Effect.gen(function* () {
    while (!isGone()) {
      const due = yield* look
      const left = (due?.current.askAt ?? Date.now() + LOOK_MS) - Date.now()
      // More than the longest wait is left only where the clock was set back.
      if (due && (left <= 0 || left > LONGEST_WAIT_MS)) yield* tick(due.current, due.scheduled)
      else yield* Effect.sleep(Math.min(left, LOOK_MS))
    }
    keeping.onStanding(file, undefined)
  })

  return { look, keep }
}
