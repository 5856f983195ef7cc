import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import type { Requirements } from "../core/capability/Capability.js"
import { attempt, type Diagnostic } from "../core/domain/Diagnostic.js"
import { catalogOf } from "../core/engine/Replay.js"
import { History } from "../core/journal/History.js"
import { replaying } from "../core/journal/Replaying.js"
import { servicesOf } from "../core/journal/Services.js"
import { CurrentCatalog } from "../core/tool/Catalog.js"
import type { Pack } from "../core/tool/Pack.js"
import { readJournal } from "../host/store/JournalFile.js"
import { toolboxOf } from "../host/workspace/Toolbox.js"

export interface Options {
  /** Custom Packs, for Flows that name their Tools by ref. Recordings come from the Journal. */
  readonly packs?: ReadonlyArray<Pack>
}

/**
 * Answers a program from its Journal: no browser, no network and no secret. A call that differs fails with
 * `replay.diverged`. A program that ends with calls left out dies with it, since by then it has nothing left to fail.
 */
export const layer = (journalPath: string, { packs = [] }: Options = {}): Layer.Layer<Requirements, Diagnostic> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const history = yield* attempt(() => new History(readJournal(journalPath, journalPath)))
      const catalog = yield* attempt(() => catalogOf(history, toolboxOf(packs)))
      const { run, finish } = replaying({ history })
      yield* Effect.addFinalizer((exit) => (Exit.isSuccess(exit) ? Effect.orDie(finish) : Effect.void))
      return Context.add(servicesOf(run), CurrentCatalog, catalog)
    }),
  )
