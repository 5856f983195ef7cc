import { accessSync, constants } from "node:fs"
import * as Effect from "effect/Effect"
import * as Launcher from "../../browser/launch/Launcher.js"
import { DEFAULT_PAGE_SETTINGS } from "../../core/capability/Browser.js"
import { attempt, Diagnostic } from "../../core/domain/Diagnostic.js"
import { plural } from "../../core/domain/Text.js"
import { unwritable } from "../../host/Files.js"
import { promised } from "../../host/Promises.js"
import { recordedEntries } from "../../host/workspace/Recordings.js"
import { define } from "../Command.js"
import { Context } from "../Context.js"
import { BROWSER_FLAGS } from "../Running.js"
import { table } from "../Terminal.js"
import { CONFIG_FILE, loadPacks } from "../UserCode.js"

type Check = Effect.Effect<string, Diagnostic>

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

const checkWorkspace = (workspace: string): Check =>
  Effect.as(
    Effect.try({ try: () => accessSync(workspace, constants.W_OK), catch: (error) => unwritable(workspace, error) }),
    workspace,
  )

const checkRecordings = (workspace: string): Check =>
  attempt(
    () => `${plural(recordedEntries(workspace).map(({ load }) => load()).length, "version")}, each fitting its digest`,
  )

const checkPacks = (workspace: string): Check =>
  Effect.map(
    promised(() => loadPacks(workspace)),
    (packs) => packs.map(({ name }) => name).join(", ") || `none (no Pack in ${CONFIG_FILE})`,
  )

const checkRuns = ({ store }: Context): Check =>
  Effect.gen(function* () {
    const runs = yield* store.list()
    const unwell = (["interrupted", "damaged"] as const).flatMap((status) => {
      const { length } = runs.filter((run) => run.status === status)
      return length > 0 ? `${length} ${status}` : []
    })
    return [`${runs.length} in ${store.location}`, ...unwell].join(", ")
  })

export const doctor = define({
  name: "doctor",
  summary: "Check the set-up, and say how to mend it",
  flags: { ...BROWSER_FLAGS },
  example: "browserflow doctor",
  run: (flags) =>
    Effect.gen(function* () {
      const context = yield* Context.open(flags)
      const { workspace } = context
      const all: Readonly<Record<string, Check>> = {
        node: Effect.succeed(process.version),
        ...browserChecks(flags),
        workspace: checkWorkspace(workspace),
        recordings: checkRecordings(workspace),
        packs: checkPacks(workspace),
        runs: checkRuns(context),
      }
      const checks = yield* Effect.forEach(Object.entries(all), ([name, check]) =>
        Effect.match(check, {
          onSuccess: (detail) => ({ name, ok: true, detail, hint: undefined }),
          onFailure: ({ message, hint }) => ({ name, ok: false, detail: message, hint }),
        }),
      )
      const failed = checks.filter(({ ok }) => !ok)
      const diagnostic = new Diagnostic({
        code: "doctor.failed",
        message: `${failed.map(({ name }) => `the ${name} check`).join(" and ")} failed.`,
        hint: failed.flatMap(({ hint }) => hint ?? []).join("\n") || undefined,
      })
      const document =
        failed.length === 0
          ? ({ status: "succeeded", checks } as const)
          : ({ status: "failed", diagnostic: diagnostic.toJSON(), checks } as const)
      return { document, text: table(checks.map(({ name, ok, detail }) => [`${ok ? "✓" : "✗"} ${name}`, detail])) }
    }),
})
