import * as Effect from "effect/Effect"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import type { JsonObject } from "../../core/domain/Json.js"
import { quote } from "../../core/domain/Text.js"
import { pastFlow } from "../../core/engine/Replay.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { type History, historyOf } from "../../core/journal/History.js"
import { isRunId } from "../../core/journal/RunId.js"
import { Store } from "../../core/journal/Store.js"
import { batchNamed, type OpenBatch } from "../batch/Batches.js"
import type { Home } from "../Home.js"
import { loadToolbox } from "../Tools.js"

/* A request names a Run or a batch only by its whole id: `last` may be another by now, and a path is any file. */

export const noSuchRun = (id: string): Diagnostic =>
  new Diagnostic({ code: "ui.unknown", message: `there is no Run or batch ${quote(id)}.` })

export const checkRun = (runId: string): Work<void, Store> =>
  Effect.gen(function* () {
    if (!isRunId(runId) || !(yield* (yield* Store).has(runId))) return yield* noSuchRun(runId)
  })

export const pastRun = (runId: string): Work<{ history: History; compiled: Compiled; input: JsonObject }, Home> =>
  Effect.gen(function* () {
    const [store, toolbox] = yield* Effect.all([Store, loadToolbox, checkRun(runId)])
    const history = yield* historyOf(store, runId)
    return { history, ...(yield* attempt(() => pastFlow(history, store.locationOf(runId), toolbox))) }
  })

export const batchWith = (id: string): Work<OpenBatch | undefined, Home> =>
  isRunId(id) ? batchNamed(id) : Effect.succeed(undefined)
