import { Effect, Exit, Layer, Logger, LogLevel, Redacted, Scope } from "effect"
import { onTestFinished } from "vitest"
import * as World from "../../src/app/World.js"
import { Launcher } from "../../src/browser/launch/Launcher.js"
import { mapValues } from "../../src/core/domain/Json.js"
import * as Outbound from "../../src/host/net/Outbound.js"
import * as LiveStore from "../../src/host/store/LiveStore.js"
import * as Workspace from "../../src/host/workspace/Workspace.js"

/** A scope that lasts until the test ends, or until what `onEnd` names does. */
export const scopeUntil = (onEnd = onTestFinished) => {
  const scope = Effect.runSync(Scope.make())
  onEnd(() => Effect.runPromise(Scope.close(scope, Exit.void)))
  return scope
}

/** Notes in `lines` what `--verbose` would show. */
export const verbose = (lines) =>
  Effect.provide([
    Logger.replace(
      Logger.defaultLogger,
      Logger.make(({ message }) => lines.push(`${message}`)),
    ),
    Logger.minimumLogLevel(LogLevel.Debug),
  ])

export const redacted = (secrets = {}) => mapValues(secrets, (value) => Redacted.make(value))

/** A World in a folder, with Browser, Net and Secrets as they are outside any Run. With a `launcher`, it starts no browser. */
export const worldIn = (folder, { launcher, store = LiveStore.layerFiles, ...options } = {}) => {
  const world = launcher
    ? Layer.provide(World.layerOnLauncher(options), [Layer.succeed(Launcher, launcher), Outbound.layer(options)])
    : World.layer(options)
  return World.layerUnjournaled.pipe(
    Layer.provideMerge(world),
    Layer.provideMerge(store),
    Layer.provideMerge(Workspace.layer(folder)),
  )
}
