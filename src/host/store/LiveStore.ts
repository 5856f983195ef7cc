import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Diagnostic, Work } from "../../core/domain/Diagnostic.js"
import { Store } from "../../core/journal/Store.js"
import { promised } from "../Promises.js"
import { Workspace } from "../workspace/Workspace.js"
import { fileStore } from "./FileStore.js"

const inFiles: Effect.Effect<Store, never, Workspace> = Effect.map(Workspace, ({ folder }) => fileStore(folder))

/** The database that the URL or `BROWSERFLOW_STORE` names, and otherwise the workspace. It connects when it is first used. */
export const make = (
  url: string | undefined = process.env.BROWSERFLOW_STORE || undefined,
): Work<Store, Workspace | Scope.Scope> =>
  url === undefined
    ? inFiles
    : Effect.flatMap(
        promised(() => import("./postgres/PostgresStore.js")),
        (PostgresStore) => PostgresStore.make(url),
      )

export const layer = (url?: string): Layer.Layer<Store, Diagnostic, Workspace> => Layer.scoped(Store, make(url))

/** The workspace, whatever `BROWSERFLOW_STORE` says. */
export const layerFiles: Layer.Layer<Store, never, Workspace> = Layer.effect(Store, inFiles)
