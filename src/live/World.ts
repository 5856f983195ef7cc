import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Services } from "../capability/Capability.js"
import type { World } from "../engine/Execution.js"
import { Launcher, type Options as LauncherOptions } from "./browser/Launcher.js"
import { type LiveBrowser, liveBrowser } from "./browser/LiveBrowser.js"
import { liveNet } from "./LiveNet.js"
import { watchForLeaks } from "./secrets/Leaks.js"
import { Vault, type Options as VaultOptions } from "./secrets/Vault.js"
import { runFolder, stateFolder } from "./workspace/Workspace.js"

export interface LiveWorld extends World {
  readonly vault: Vault
  readonly servicesFor: (runId?: string) => Services & { readonly browser: LiveBrowser }
  /** The same browsers and logins, with the secrets read afresh. */
  readonly renew: Effect.Effect<LiveWorld, never, Scope.Scope>
}

export interface Options extends LauncherOptions, VaultOptions {
  readonly trace?: boolean | undefined
}

/** The real browser, network and secrets. Nothing is started until it is used, and the scope ends it. */
export const openWorld = (options: Options): Effect.Effect<LiveWorld, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { workspace, trace } = options
    const launcher = yield* Effect.acquireRelease(
      Effect.sync(() => new Launcher(options)),
      (open) => Effect.promise(() => open.close()),
    )
    const worldWith = (vault: Vault): Effect.Effect<LiveWorld, never, Scope.Scope> =>
      Effect.gen(function* () {
        yield* watchForLeaks(vault.scrubber)
        const scope = yield* Effect.scope
        return {
          vault,
          scrub: vault.scrubber.value,
          takeWarnings: () => vault.warnings.splice(0),
          renew: Effect.suspend(() => worldWith(vault.renewed())),
          servicesFor: (runId) => {
            const home = runId === undefined ? stateFolder(workspace) : runFolder(workspace, runId)
            const folders = { workspace, downloads: join(home, "downloads") }
            return {
              browser: liveBrowser({ launcher, vault, scope, trace, folders }),
              net: liveNet(vault),
              secrets: { require: (secret) => Effect.asVoid(vault.open(secret)) },
            }
          },
        }
      })
    return yield* worldWith(new Vault(options))
  })
