import * as Effect from "effect/Effect"
import { prepare, TEXT_KEYS } from "../../../packages-std/browser/authoring.js"
import { attempt, type Work } from "../../core/domain/Diagnostic.js"
import type { Source } from "../../core/domain/Source.js"
import { checkSavable, saveRecording } from "../../host/workspace/Save.js"
import { readSourceFile, Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { pathOf } from "../Paths.js"
import { isOwnSecret } from "../World.js"
import { type Author, type Authoring, authoring } from "./Authoring.js"
import { type ByHand, byHand, firstOp, keepOps } from "./ByHand.js"
import { type FromOps, fromOps } from "./FromOps.js"
import { findLogin } from "./Login.js"
import { type Recorded, recordedOf } from "./Recorded.js"

export interface RecordRequest
  extends Authoring,
    Pick<Parameters<typeof prepare>[0], "name" | "task" | "inputs" | "page"> {
  readonly way: ByHand | FromOps
  /** The Recording, or the login made by hand, that it starts logged in by. */
  readonly login?: string | undefined
  /** By default, the next one that fits. */
  readonly version?: string | undefined
}

const sourceOf = ({ way, world }: RecordRequest): Work<Source, Workspace> =>
  "url" in way
    ? attempt(() => firstOp(way.url, world))
    : Effect.flatMap(pathOf(way.file), (path) =>
        attempt(() => readSourceFile(path, way.file, { code: "ops.invalid", textKeys: TEXT_KEYS })),
      )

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
      return { ...recordedOf(recording, saved), ...(dryRun && { untried: [] }) }
    }).pipe(Effect.scoped)
    return yield* authoring({ world: { ...world, headed: world.headed || isByHand }, onWarning }, make)
  })
