import { Effect, Either, Layer, Scope } from "effect"
import { afterAll } from "vitest"
import { browser, RecordDriver, record } from "../../packages-std/browser/index.js"
import * as Launcher from "../../src/browser/launch/Launcher.js"
import { BeforeCommit } from "../../src/core/capability/Step.js"
import { CurrentRun } from "../../src/core/tool/Run.js"
import { Secret, Tool } from "../../src/index.js"
import { redacted, scopeUntil, worldIn } from "./layers.js"
import { serve } from "./site.js"
import { workspace } from "./workspace.js"

export const open = { op: "navigate", url: "/" }
export const click = (target, more = {}) => ({ op: "click", target, ...more })
export const fill = (target, value, more = {}) => ({ op: "fill", target, value, ...more })
export const read = (target, more = {}) => ({
  op: "extract",
  as: "value",
  target: typeof target === "string" ? { css: target } : target,
  ...more,
})
export const button = (name) => ({ role: "button", name })

/** Ends a failing look at once. */
export const NOW = { timeout: 0 }

/** A script's `post(text)` sends the text to the site, which notes it. */
export const POST = `<script>const post = (body) => fetch("/log", { method: "POST", body })</script>`

/** One browser for a file of tests. */
export const useBrowser = (options = {}) => {
  const launcher = Effect.runSync(Scope.extend(Launcher.make(options), scopeUntil(afterAll)))

  const live = async (program, { folder, site, secrets = {} }) => {
    const warnings = []
    let postsAtCommit = null
    let commits = 0
    const layer = Layer.mergeAll(
      worldIn(folder, { launcher, secrets: redacted(secrets) }),
      Layer.succeed(
        BeforeCommit,
        // As a disk takes its time.
        Effect.sleep(30).pipe(
          Effect.andThen(() => {
            postsAtCommit ??= site.posts.length
            commits++
          }),
        ),
      ),
      Layer.succeed(CurrentRun, {
        ...CurrentRun.defaultValue(),
        warn: (warning) => Effect.sync(() => warnings.push(warning)),
      }),
    )
    const result = await Effect.runPromise(Effect.either(Effect.provide(program, layer)))
    const failure = Either.isLeft(result) ? result.left.toJSON() : {}
    const short = (code) => code?.replace("tool.browser.", "")
    return {
      ...failure,
      code: short(failure.code),
      output: Either.getOrUndefined(result),
      warnings: warnings.map(({ code }) => short(code)),
      commits,
      postsAtCommit,
    }
  }

  /**
   * Records on `before`, unless that is left out, and then runs on `after`. An input is `[example, value]`, or one value
   * for both. Those that the ops declare get their values from `typed`.
   */
  const task = async ({
    before,
    after,
    ops,
    inputs = {},
    typed = [],
    secrets = {},
    files,
    page,
    dryRun,
    edit = (same) => same,
  }) => {
    const site = await serve(before ?? after)
    const space = workspace(files)
    const setting = { folder: space.folder, site, secrets }
    const valuesAt = (index) =>
      typed.at(index) ??
      Object.fromEntries(
        Object.entries(inputs).map(([name, value]) => [
          name,
          `${[value].flat().at(index)}`.replace("SITE", site.origin),
        ]),
      )
    const placed = JSON.parse(
      JSON.stringify(ops)
        .replaceAll("@HOST", `@${new URL(site.origin).host}`)
        .replaceAll('"url":"/', `"url":"${site.origin}/`)
        .replaceAll("OTHER", site.other),
    )
    const request = { name: "task", ops: placed, inputs: valuesAt(0), secrets: Object.keys(secrets), page, dryRun }
    const recordAgain = () =>
      live(record(request, before === undefined ? RecordDriver.scripted : RecordDriver.chromium), setting)
    const recorded = await recordAgain()
    if (!recorded.output) throw new Error(`recording failed: ${recorded.code}: ${recorded.message}`)
    const context = { site, space, recording: recorded.output, recordWarnings: recorded.warnings, recordAgain }
    if (after === undefined) return { ...context, posts: site.posts }
    Object.assign(site, { pages: after, posts: [], requests: [] })
    const refs = Object.fromEntries(Object.keys(secrets).map((name) => [name, Secret.ref(name)]))
    const ran = await live(Tool.call(browser.tool(edit(recorded.output)), { ...valuesAt(-1), ...refs }), setting)
    return { ...context, ...ran, value: ran.output?.value, posts: site.posts }
  }

  /** Runs ops as written, after opening the site's first page. */
  const on = (pages, ...ops) => task({ after: pages, ops: [open, ...ops] })

  /** Records on one site and runs on another. */
  const across = (before, after, ...ops) => task({ before, after, ops: [open, ...ops] })

  return { launcher, task, on, across }
}
