import { join } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { type LiveBrowser, liveBrowser } from "../browser/LiveBrowser.js"
import * as Launcher from "../browser/launch/Launcher.js"
import * as Logins from "../browser/logins/Logins.js"
import { LOGIN_KEY } from "../browser/logins/Safe.js"
import { contextOf, type Requirements, type Services } from "../core/capability/Capability.js"
import type { Diagnostic } from "../core/domain/Diagnostic.js"
import type * as Execution from "../core/engine/Execution.js"
import { type FlowSpec, secretsOf } from "../core/flow/FlowSpec.js"
import type { Store } from "../core/journal/Store.js"
import { liveNet } from "../host/net/LiveNet.js"
import * as Outbound from "../host/net/Outbound.js"
import { CERT_PASSWORD } from "../host/secrets/Sources.js"
import * as Vault from "../host/secrets/Vault.js"
import { runFolder, stateFolder, Workspace } from "../host/workspace/Workspace.js"

/** The real browser, network and secrets. */
export interface World extends Execution.World {
  readonly trace: boolean
  readonly servicesFor: (runId?: string) => Services & { readonly browser: LiveBrowser }
  /** Resolves all that a Flow will ask for, so that a missing secret cannot stop it after a commit. */
  readonly prepare: (spec: FlowSpec) => Effect.Effect<void, Diagnostic>
}

export const World = Context.GenericTag<World>("browserflow/World")

/** Whether a secret is one that the World uses itself, and so is no input. */
export const isOwnSecret = (name: string): boolean => name === LOGIN_KEY || name === CERT_PASSWORD

/** What a World is made of, beside the workspace. */
export type Parts = Vault.Vault | Logins.Logins | Launcher.Launcher | Outbound.Outbound

export interface Options extends Vault.Options, Logins.Options, Launcher.Options, Outbound.Options {
  /** Keep a snapshot of the page at every op. */
  readonly trace?: boolean | undefined
}

export const make = ({
  trace = false,
}: Pick<Options, "trace">): Effect.Effect<World, never, Parts | Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const { folder: workspace } = yield* Workspace
    const outbound = yield* Outbound.Outbound
    const { proxies } = outbound
    const vault = yield* Vault.Vault
    const logins = yield* Logins.Logins
    const launcher = yield* Launcher.Launcher
    for (const endpoint of launcher.endpoints) vault.scrubber.addAddress("browser", endpoint)
    for (const proxy of new Set([proxies?.http?.href, proxies?.https?.href]))
      if (proxy) vault.scrubber.addAddress("proxy", proxy)

    const shared = { launcher, logins, vault, trace, scope: yield* Effect.scope }
    const servicesIn = (home: string): ReturnType<World["servicesFor"]> => ({
      browser: liveBrowser({ ...shared, folders: { workspace, downloads: join(home, "downloads") } }),
      net: liveNet(vault, outbound, workspace),
      secrets: { require: (secret) => Effect.asVoid(vault.open(secret)) },
    })
    const outsideRuns = servicesIn(stateFolder(workspace))
    return {
      trace,
      proxy: proxies?.isGiven || undefined,
      scrub: vault.scrubber.value,
      servicesFor: (runId) => (runId === undefined ? outsideRuns : servicesIn(runFolder(workspace, runId))),
      takeWarnings: () => [...vault.warnings.splice(0), ...launcher.warnings.splice(0)],
      prepare: (spec) =>
        Effect.forEach([...secretsOf(spec), ...(vault.has(LOGIN_KEY) ? [LOGIN_KEY] : [])], vault.resolve, {
          discard: true,
        }),
    }
  })

/** A World with secrets and logins of its own, on browsers that it is given. */
export const layerOnLauncher = (
  options: Options,
): Layer.Layer<World | Vault.Vault | Logins.Logins, never, Launcher.Launcher | Outbound.Outbound | Store | Workspace> =>
  Layer.provideMerge(Layer.scoped(World, make(options)), Layer.merge(Vault.layer(options), Logins.layer(options)))

/** A World and all its parts. Nothing is started until it is used, and the scope ends it. */
export const layer = (options: Options): Layer.Layer<World | Parts, Diagnostic, Store | Workspace> =>
  layerOnLauncher(options).pipe(
    Layer.provideMerge(Launcher.layer(options)),
    Layer.provideMerge(Outbound.layer(options)),
  )

/** The same browsers and logins, with the secrets read afresh. */
export const layerRenewed: Layer.Layer<World | Vault.Vault, never, World | Parts | Workspace> = Layer.provideMerge(
  Layer.scoped(World, Effect.flatMap(World, make)),
  Vault.layerRenewed,
)

/** Browser, Net and Secrets outside any Run, as recording has them. Nothing is journaled. */
export const layerUnjournaled: Layer.Layer<Requirements, never, World> = Layer.effectContext(
  Effect.map(World, (world) => contextOf(world.servicesFor())),
)
