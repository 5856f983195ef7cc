import { resolve } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Redacted from "effect/Redacted"
import type { Requirements } from "../core/capability/Capability.js"
import { attempt, type Diagnostic } from "../core/domain/Diagnostic.js"
import { openRun } from "../core/engine/Execution.js"
import { encodeLine } from "../core/journal/Lines.js"
import { nextRunId } from "../core/journal/RunId.js"
import { Store } from "../core/journal/Store.js"
import { CurrentCatalog } from "../core/tool/Catalog.js"
import type { Pack } from "../core/tool/Pack.js"
import { writeWhole } from "../host/Files.js"
import { toolboxOf } from "../host/workspace/Toolbox.js"
import { Workspace } from "../host/workspace/Workspace.js"
import * as Home from "./Home.js"
import * as World from "./World.js"

export interface Options extends Home.Options {
  /** What `runs` calls the Run. By default, "program". */
  readonly name?: string
  /** A path that gets a copy of the Journal when the program ends, as for a test to replay. */
  readonly journal?: string
  /** Custom Packs, for Flows that name their Tools by ref. */
  readonly packs?: ReadonlyArray<Pack>
  /** By name: `env:VAR`, `file:PATH`, `cmd:COMMAND`, or the value as a Redacted. By default, `BROWSERFLOW_SECRET_…`. */
  readonly secrets?: Readonly<Record<string, string | Redacted.Redacted<string>>>
  /** Executables, CDP endpoints or Playwright servers. By default `BROWSERFLOW_BROWSER`, and then the one installed. */
  readonly browser?: string | ReadonlyArray<string>
  readonly headed?: boolean
  /** Keep a snapshot of the page at every op. */
  readonly trace?: boolean
  /** Where a proxy's address is: `env:VAR`, `file:PATH` or `cmd:COMMAND`. */
  readonly proxy?: string
  /** Files with the certificates of further authorities to trust. */
  readonly ca?: string | ReadonlyArray<string>
  /** `ORIGIN=FILE`: the client certificate to show to that origin. */
  readonly clientCert?: string | ReadonlyArray<string>
}

const copyJournal = (store: Store, runId: string, path: string): Effect.Effect<void, Diagnostic> =>
  Effect.flatMap(store.read(runId), ({ entries }) =>
    attempt(() => writeWhole(path, entries.map((entry, index) => encodeLine(entry, index + 1)).join(""))),
  )

/** The real browser, network and secrets. The program that it is provided to is one Run, with one Journal. */
export const layer = (options: Options = {}): Layer.Layer<Requirements, Diagnostic> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const { name = "program", packs = [], journal } = options
      const { folder } = yield* Workspace
      const { catalog } = yield* attempt(() => toolboxOf(packs, folder))
      const store = yield* Store
      const world = yield* World.World
      const runId = yield* nextRunId(store)
      const open = yield* openRun(runId, { store, world })
      yield* open.write({ kind: "run.start", runId, flow: name, proxy: world.proxy })
      const copy = journal === undefined ? Effect.void : copyJournal(store, runId, resolve(journal))
      yield* Effect.addFinalizer((exit) => Effect.orDie(Effect.andThen(open.close(exit), copy)))
      return Context.add(open.services, CurrentCatalog, catalog)
    }),
  ).pipe(Layer.provide(World.layer(options)), Layer.provide(Home.layer(options)))
