import * as Effect from "effect/Effect"
import {
  commits,
  nodesOf,
  prepare,
  type Recording,
  showOp,
  TEXT_KEYS,
} from "../../../packages-std/browser/authoring.js"
import { attempt, type DiagnosticData, type Work } from "../../core/domain/Diagnostic.js"
import type { Source } from "../../core/domain/Source.js"
import { checkSavable, type Saved, saveRecording } from "../../host/workspace/Save.js"
import { readSourceFile, Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { pathOf } from "../Paths.js"
import { isOwnSecret } from "../World.js"
import { type Author, type Authoring, authoring } from "./Authoring.js"
import { type ByHand, byHand, firstOp, keepOps } from "./ByHand.js"
import { showConfirmation } from "./Confirmation.js"
import { type FromOps, fromOps } from "./FromOps.js"
import { findLogin } from "./Login.js"

export interface RecordRequest
  extends Authoring,
    Pick<Parameters<typeof prepare>[0], "name" | "task" | "inputs" | "page"> {
  readonly way: ByHand | FromOps
  /** The Recording, or the login made by hand, that it starts logged in by. */
  readonly login?: string | undefined
  /** By default, the next one that fits. */
  readonly version?: string | undefined
}

export interface Recorded extends Saved {
  readonly inputs: Recording["inputs"]
  /** Each by its number and in words, with what Runs will take as proof that it was done. */
  readonly commits: ReadonlyArray<{ readonly op: string; readonly words: string; readonly confirmation: string }>
  /** The ops that no example came to, where others were done. */
  readonly untried: ReadonlyArray<{ readonly op: string; readonly words: string }>
  /** The requests that were seen to change nothing. */
  readonly ignored: ReadonlyArray<string>
  readonly warnings: ReadonlyArray<DiagnosticData>
}

const sourceOf = ({ way, world }: RecordRequest): Work<Source, Workspace> =>
  "url" in way
    ? attempt(() => firstOp(way.url, world))
    : Effect.flatMap(pathOf(way.file), (path) =>
        attempt(() => readSourceFile(path, way.file, { code: "ops.invalid", textKeys: TEXT_KEYS })),
      )

const untriedIn = ({ ops }: Recording): Recorded["untried"] => {
  const nodes = nodesOf(ops)
  const isOpen = ({ operation, number }: (typeof nodes)[number]): boolean =>
    !operation.recorded && (number.includes(".") || operation.when !== undefined)
  const open = nodes.some(({ operation }) => operation.recorded) ? nodes.filter(isOpen) : []
  return open.map(({ operation, number }) => ({ op: number, words: showOp(operation) }))
}

/** Has a task done once, by a person or from a list of ops, and saves it as a Tool. */
export const record = (request: RecordRequest): Work<Recorded, Home> =>
  Effect.gen(function* () {
    const { name, task, inputs, page, way, version, world, onWarning } = request
    const { folder } = yield* Workspace
    const isByHand = "url" in way
    const login = request.login === undefined ? undefined : yield* findLogin(request.login, name)
    const source = yield* sourceOf(request)
    const secrets = Object.keys(world.secrets).filter((secret) => !isOwnSecret(secret))
    const dryRun = !isByHand && way.dryRun
    const prepared = yield* attempt(() => prepare({ name, task, inputs, secrets, page, dryRun }, source, login))
    yield* attempt(() => checkSavable(folder, name, version))

    const make: Work<Omit<Recorded, "warnings">, Author> = Effect.gen(function* () {
      const recording = yield* isByHand ? byHand(prepared, way) : fromOps(prepared, way)
      const saved = yield* saveRecording(folder, recording, version).pipe(
        Effect.mapError((failure) => (isByHand ? keepOps(failure, recording, folder) : failure)),
      )
      return {
        ...saved,
        inputs: recording.inputs,
        untried: dryRun ? [] : untriedIn(recording),
        ignored: recording.requests.background,
        commits: nodesOf(recording.ops).flatMap(({ operation: op, number }) =>
          commits(op) ? { op: number, words: showOp(op), confirmation: showConfirmation(op) } : [],
        ),
      }
    }).pipe(Effect.scoped)
    return yield* authoring({ world: { ...world, headed: world.headed || isByHand }, onWarning }, make)
  })
