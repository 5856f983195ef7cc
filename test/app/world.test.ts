import { Effect } from "effect"
import { expect, it } from "vitest"
import * as World from "../../src/app/World.js"
import { Launcher } from "../../src/browser/launch/Launcher.js"
import { Logins } from "../../src/browser/logins/Logins.js"
import { scrubEverywhere } from "../../src/host/secrets/Leaks.js"
import { Vault } from "../../src/host/secrets/Vault.js"
import { verbose, worldIn } from "../support/layers.js"
import { workspace } from "../support/workspace.js"

it("a World starts nothing until it is used, and its scope ends the browser", async () => {
  const { folder, list } = workspace()
  const lines = []
  const { browser } = await Effect.gen(function* () {
    const launcher = yield* Launcher
    expect([lines, list()]).toEqual([[], []])
    return yield* Effect.promise(launcher.start)
  }).pipe(Effect.provide(worldIn(folder)), verbose(lines), Effect.runPromise)
  expect([lines, browser.isConnected()]).toEqual([["waiting for a browser: the installed browser"], false])
})

it("a renewed World reads its secrets afresh each time, and keeps its browsers and logins", async () => {
  const space = workspace()
  const lookAfterWriting = (value) =>
    Effect.gen(function* () {
      space.write("token", value)
      yield* (yield* Vault).resolve("token")
      const { scrub } = yield* World.World
      return { launcher: yield* Launcher, logins: yield* Logins, isScrubbed: scrub(value) !== value }
    })
  const renewed = Effect.provide(World.layerRenewed)
  const [first, ...later] = await Effect.all([
    lookAfterWriting("first-f81d4fae"),
    renewed(lookAfterWriting("second-7dec11d0")),
    renewed(lookAfterWriting("third-a76500a0")),
  ]).pipe(Effect.provide(worldIn(space.folder, { secrets: { token: "file:token" } })), Effect.runPromise)
  for (const { launcher, logins, isScrubbed } of later)
    expect([launcher === first.launcher, logins === first.logins, isScrubbed]).toEqual([true, true, true])
  expect(scrubEverywhere("third-a76500a0")).toBe("third-a76500a0")
})
