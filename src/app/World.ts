import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type LiveBrowser, liveBrowser } from "../browser/LiveBrowser.js"
import { browsersIn, Launcher, type Options as LauncherOptions } from "../browser/launch/Launcher.js"
import { isEndpoint } from "../browser/launch/Start.js"
import { Logins } from "../browser/logins/Logins.js"
import { LOGIN_KEY } from "../browser/logins/Safe.js"
import { type CodeRequest, oneTimeCode } from "../browser/logins/Totp.js"
import type { Services } from "../core/capability/Capability.js"
import type { Diagnostic } from "../core/domain/Diagnostic.js"
import { duration } from "../core/domain/Text.js"
import type { World } from "../core/engine/Execution.js"
import { type FlowSpec, secretsOf } from "../core/flow/FlowSpec.js"
import type { Store } from "../core/journal/Store.js"
import { liveNet } from "../host/net/LiveNet.js"
import { forBrowser, readProxy } from "../host/net/Proxy.js"
import { promised } from "../host/Promises.js"
import { watchForLeaks } from "../host/secrets/Leaks.js"
import { Vault, type Options as VaultOptions } from "../host/secrets/Vault.js"
import { fileStore } from "../host/store/FileStore.js"
import { runFolder, stateFolder } from "../host/workspace/Workspace.js"

export interface LiveWorld extends World {
  readonly vault: Vault
  readonly logins: Logins
  readonly launcher: Launcher
  readonly servicesFor: (runId?: string) => Services & { readonly browser: LiveBrowser }
  /** Resolves all that a Flow will ask for, so that a missing secret cannot stop it after a commit. */
  readonly prepare: (spec: FlowSpec) => Effect.Effect<void, Diagnostic>
  /** The same browsers and logins, with the secrets read afresh. */
  readonly renew: Effect.Effect<LiveWorld, never, Scope.Scope>
}

export interface Options extends LauncherOptions, VaultOptions {
  readonly trace?: boolean | undefined
  /** Where a proxy's address is: `env:VAR`, `file:PATH` or `cmd:COMMAND`. */
  readonly proxy?: string | undefined
  /** Where logins and used one-time codes are kept. By default, in the workspace. */
  readonly keptIn?: Store | undefined
  /** Recording and repairing cannot start again, as a step can, so they trust no recorded login that was kept. */
  readonly isAuthoring?: boolean | undefined
  /** Is told why nothing will happen for a while. */
  readonly notify?: ((message: string) => void) | undefined
}

/** The real browser, network and secrets. Nothing is started until it is used, and the scope ends it. */
export const openWorld = (options: Options): Effect.Effect<LiveWorld, Diagnostic, Scope.Scope> =>
  Effect.gen(function* () {
    const { workspace, trace, proxy: source, keptIn = fileStore(workspace), notify } = options
    const proxy = source === undefined ? undefined : yield* promised((signal) => readProxy(source, workspace, signal))
    const launcher = yield* Effect.acquireRelease(
      Effect.sync(() => new Launcher(options, proxy && forBrowser(proxy))),
      (open) => Effect.promise(() => open.close()),
    )
    const logins = new Logins(keptIn, options.isAuthoring)
    const onWait = (ms: number): void => notify?.(`Waiting ${duration(ms)} for a one-time code that has not been used.`)
    const shared = {
      launcher,
      logins,
      trace,
      oneTimeCode: (request: CodeRequest) => oneTimeCode(request, keptIn, onWait),
    }
    const worldWith = (vault: Vault): Effect.Effect<LiveWorld, never, Scope.Scope> =>
      Effect.gen(function* () {
        for (const endpoint of browsersIn(options).filter(isEndpoint)) vault.scrubber.addAddress("browser", endpoint)
        if (proxy) vault.scrubber.addAddress("proxy", proxy.href)
        yield* watchForLeaks(vault.scrubber)
        const scope = yield* Effect.scope
        const servicesIn = (home: string): ReturnType<LiveWorld["servicesFor"]> => ({
          browser: liveBrowser({ ...shared, vault, scope, folders: { workspace, downloads: join(home, "downloads") } }),
          net: liveNet(vault, proxy),
          secrets: { require: (secret) => Effect.asVoid(vault.open(secret)) },
        })
        const outsideRuns = servicesIn(stateFolder(workspace))
        return {
          vault,
          logins,
          launcher,
          proxy: proxy && true,
          prepare: (spec) =>
            Effect.forEach(
              [...secretsOf(spec), ...(vault.has(LOGIN_KEY) ? [LOGIN_KEY] : [])],
              (name) => vault.resolve(name),
              { discard: true },
            ),
          scrub: vault.scrubber.value,
          takeWarnings: () => [...vault.warnings.splice(0), ...launcher.warnings.splice(0)],
          renew: Effect.suspend(() => worldWith(vault.renewed())),
          servicesFor: (runId) => (runId === undefined ? outsideRuns : servicesIn(runFolder(workspace, runId))),
        }
      })
    return yield* worldWith(new Vault(options))
  })
