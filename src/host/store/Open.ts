import * as Effect from "effect/Effect"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Store } from "../../core/journal/Store.js"
import { promised } from "../Promises.js"
import { fileStore } from "./FileStore.js"

/** The database that the URL or `BROWSERFLOW_STORE` names, and otherwise the workspace. It connects when it is first used. */
export const openStore = (
  workspace: string,
  url: string | undefined = process.env.BROWSERFLOW_STORE || undefined,
): Effect.Effect<Store, Diagnostic> =>
  url === undefined
    ? Effect.sync(() => fileStore(workspace))
    : promised(async () => (await import("./postgres/PostgresStore.js")).postgresStore(url, workspace))
