import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type Prepared, prepare, TEXT_KEYS } from "../../../packages-std/browser/authoring.js"
import { attempt, type Work } from "../../core/domain/Diagnostic.js"
import type { Source } from "../../core/domain/Source.js"
import { checkSavable, saveRecording } from "../../host/workspace/Save.js"
import { readSourceFile, Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { pathOf } from "../Paths.js"
import { isOwnSecret } from "../World.js"
import { type Author, type Authoring, authoring } from "./Authoring.js"
import { type ByHand, byHand, checkWindow, firstOp, type GoingOn, keepOps, type Made, trialOf } from "./ByHand.js"
import { continuationOf } from "./Continuation.js"
import { type FromOps, fromOps } from "./FromOps.js"
import { findLogin } from "./Login.js"
import { type Recorded, recordedOf } from "./Recorded.js"

export interface RecordRequest extends Authoring, Pick<Parameters<typeof prepare>[0], "name" | "task" | "page"> {
  /** Each with its example, if it has one. */
  readonly inputs?: Readonly<Record<string, string | undefined>> | undefined
  readonly way: ByHand | GoingOn | FromOps
  /** The Recording, or the login made by hand, that it starts logged in by. */
  readonly login?: string | undefined
  /** By default, the next one that fits. */
  readonly version?: string | undefined
}

/** Checks all that can be checked without a browser. Gives the work that makes the Recording. */
const plan = (request: RecordRequest): Work<Work<Made, Author | Scope.Scope>, Home> =>
  Effect.gen(function* () {
    const { name, task, inputs, page, way, world } = request
    const secrets = Object.keys(world.secrets).filter((secret) => !isOwnSecret(secret))
    if ("at" in way) {
      const continuation = yield* continuationOf({ name, task, inputs, secrets, at: way.at })
      yield* attempt(() => checkWindow("--continue", world))
      way.onPlay(continuation.before.length, continuation.runId)
      return byHand(continuation, { ...continuation, mayCommit: way.mayCommit }, way)
    }
    const login = request.login === undefined ? undefined : yield* findLogin(request.login, name)
    const from = (source: () => Source, dryRun = false): Work<Prepared> =>
      attempt(() => prepare({ name, task, inputs, secrets, page, dryRun }, source(), login))
    if ("url" in way) return byHand(yield* from(() => firstOp(way.url, world)), way, way)
    const path = yield* pathOf(way.file)
    const options = { code: "ops.invalid", textKeys: TEXT_KEYS } as const
    const prepared = yield* from(() => readSourceFile(path, way.file, options), way.dryRun)
    return Effect.map(fromOps(prepared, way), (recording) => ({ recording, examples: prepared.examples }))
  })

/** Has a task done once, by a person or from a list of ops, and saves it as a Tool. */
export const record = (request: RecordRequest): Work<Recorded, Home> =>
  Effect.gen(function* () {
    const { name, way, version, world, onWarning } = request
    const { folder } = yield* Workspace
    const isByHand = !("file" in way)
    const dryRun = "file" in way && way.dryRun
    const making = yield* plan(request)
    yield* attempt(() => checkSavable(folder, name, version))

    const make: Work<Omit<Recorded, "warnings">, Author> = Effect.gen(function* () {
      const made = yield* Effect.scoped(making)
      const { recording } = made
      const saved = yield* saveRecording(folder, recording, version).pipe(
        Effect.mapError((failure) => (isByHand ? keepOps(failure, recording, folder) : failure)),
      )
      // Ops from a file have just been done in a fresh context.
      const trial = "file" in way || way.skipsTrial ? undefined : yield* trialOf(made, way)
      return { ...recordedOf(recording, saved), trial, ...(dryRun && { untried: [] }) }
    })
    return yield* authoring({ world: { ...world, headed: world.headed || isByHand }, onWarning }, make)
  })
