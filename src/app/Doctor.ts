import { accessSync, constants } from "node:fs"
import * as Effect from "effect/Effect"
import * as Launcher from "../browser/launch/Launcher.js"
import { DEFAULT_PAGE_SETTINGS } from "../core/capability/Browser.js"
import { attempt, type Work } from "../core/domain/Diagnostic.js"
import { plural } from "../core/domain/Text.js"
import { Store } from "../core/journal/Store.js"
import { unwritable } from "../host/Files.js"
import { promised } from "../host/Promises.js"
import { recordedEntries } from "../host/workspace/Recordings.js"
import { Workspace } from "../host/workspace/Workspace.js"
import type { Home } from "./Home.js"
import { CONFIG_FILE, loadPacks } from "./Tools.js"

export interface Finding {
  readonly name: string
  readonly ok: boolean
  readonly detail: string
  readonly hint?: string | undefined
}

/** Gives what it has found, in a line. */
type Check = Work<string, Home>

const checkBrowser = (options: Launcher.Options): Check =>
  Effect.flatMap(Launcher.make(options), (launcher) =>
    promised(async () => {
      const { browser, label, sandboxed } = await launcher.start()
      await (await launcher.newContext(DEFAULT_PAGE_SETTINGS)).newPage()
      const why = process.getuid?.() === 0 ? "it cannot start as root" : "this system does not let it start"
      const sandbox = sandboxed === undefined ? "" : sandboxed ? "; sandbox on" : `; sandbox off, since ${why}`
      return `Chromium ${browser.version()} at ${label}${sandbox}`
    }),
  ).pipe(Effect.scoped)

/** One for each of a pool. */
const browserChecks = (options: Launcher.Options): Readonly<Record<string, Check>> => {
  const pool = Launcher.browsersIn(options)
  if (pool.length < 2) return { browser: checkBrowser(options) }
  return Object.fromEntries(
    pool.map((browser, index) => [`browser ${index + 1}`, checkBrowser({ ...options, browser })]),
  )
}

const workspace: Check = Effect.flatMap(Workspace, ({ folder }) =>
  Effect.as(
    Effect.try({ try: () => accessSync(folder, constants.W_OK), catch: (error) => unwritable(folder, error) }),
    folder,
  ),
)

const recordings: Check = Effect.flatMap(Workspace, ({ folder }) =>
  attempt(
    () => `${plural(recordedEntries(folder).map(({ load }) => load()).length, "version")}, each fitting its digest`,
  ),
)

const packs: Check = Effect.map(
  loadPacks,
  (all) => all.map(({ name }) => name).join(", ") || `none (no Pack in ${CONFIG_FILE})`,
)

const runs: Check = Effect.gen(function* () {
  const store = yield* Store
  const all = yield* store.list()
  const unwell = (["interrupted", "damaged"] as const).flatMap((status) => {
    const { length } = all.filter((run) => run.status === status)
    return length > 0 ? `${length} ${status}` : []
  })
  return [`${all.length} in ${store.location}`, ...unwell].join(", ")
})

export const examine = (options: Launcher.Options): Effect.Effect<ReadonlyArray<Finding>, never, Home> => {
  const checks = {
    node: Effect.succeed(process.version),
    ...browserChecks(options),
    workspace,
    recordings,
    packs,
    runs,
  }
  return Effect.forEach(Object.entries<Check>(checks), ([name, check]) =>
    Effect.match(check, {
      onSuccess: (detail) => ({ name, ok: true, detail }),
      onFailure: ({ message, hint }) => ({ name, ok: false, detail: message, hint }),
    }),
  )
}
