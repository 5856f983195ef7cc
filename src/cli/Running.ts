import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { LiveWorld } from "../app/World.js"
import { LOGIN_KEY } from "../browser/logins/Safe.js"
import { attempt, type Diagnostic, usage } from "../core/domain/Diagnostic.js"
import type { JsonObject } from "../core/domain/Json.js"
import { variableFor } from "../core/domain/Secret.js"
import { execute, type Report } from "../core/engine/Execution.js"
import type { Compiled } from "../core/flow/Compile.js"
import { secretsOf } from "../core/flow/FlowSpec.js"
import { History } from "../core/journal/History.js"
import { remediesFor, wouldRepeat } from "../core/journal/Remedy.js"
import { nextRunId } from "../core/journal/RunId.js"
import { checkSource } from "../host/secrets/Sources.js"
import { parsePairs } from "./Arguments.js"
import type { COMMON_FLAGS, Flags, Result, Values } from "./Command.js"
import type { Context } from "./Context.js"
import { unfinished } from "./Signals.js"
import { progress, say, secretPrompt } from "./Terminal.js"

/* What the commands that go live have in common. */

export const BROWSER_FLAGS = {
  headed: { help: "Show the browser's window" },
} as const satisfies Flags

export const LIVE_FLAGS = {
  secret: { value: "NAME=SOURCE", repeats: true, help: "Read a secret from env:VAR, file:PATH or cmd:COMMAND" },
  proxy: { value: "SOURCE", help: "Go through a proxy, whose URL is read as a secret is" },
  ...BROWSER_FLAGS,
} as const satisfies Flags

export const RUN_FLAGS = {
  ...LIVE_FLAGS,
  trace: { help: "Keep a snapshot of the page at every op, for the inspector" },
} as const satisfies Flags

export type LiveValues = Omit<Values<typeof LIVE_FLAGS>, "proxy"> &
  Pick<Values<typeof COMMON_FLAGS>, "browser"> &
  Partial<Values<typeof RUN_FLAGS>>

/** The secrets that the command line names, each with its source if it gives one. */
export const parseSecrets = (flags: LiveValues): Readonly<Record<string, string | undefined>> => {
  const secrets = parsePairs("--secret", flags.secret)
  for (const [name, source] of Object.entries(secrets)) {
    // Base64 ends in "=", so what looks like a name may be the secret.
    if (source !== undefined) checkSource(/^=*$/.test(source) ? "NAME" : name, source)
  }
  return secrets
}

export const worldFor = (
  { workspace, store }: Context,
  flags: LiveValues & { readonly isAuthoring?: boolean },
): Effect.Effect<LiveWorld, Diagnostic, Scope.Scope> =>
  Effect.gen(function* () {
    const given = Object.entries(yield* attempt(() => parseSecrets(flags)))
    const secrets = Object.fromEntries(
      given.flatMap(([name, source]) => (source === undefined ? [] : [[name, source]])),
    )
    const { browser, headed, trace, proxy, isAuthoring } = flags
    // A replay has these flags too, and no use for all this.
    const { openWorld } = yield* Effect.promise(() => import("../app/World.js"))
    const people = { notify: say, prompt: secretPrompt() }
    return yield* openWorld({
      workspace,
      keptIn: store,
      secrets,
      browser,
      headed,
      trace,
      proxy,
      isAuthoring,
      ...people,
    })
  })

/** Resolves a Flow's secrets before it starts, and refuses a `--secret` that is none of them. */
export const resolveSecrets = (
  world: LiveWorld,
  { spec }: Compiled,
  flags: LiveValues,
): Effect.Effect<void, Diagnostic> => {
  const names = secretsOf(spec)
  const stray = Object.entries(parseSecrets(flags)).find(([name]) => !names.includes(name) && name !== LOGIN_KEY)
  if (!stray) return world.prepare(spec)
  // A word without a source may be the secret itself.
  const which = stray[1] === undefined ? "that --secret names" : `"${stray[0]}"`
  return Effect.fail(
    usage(
      `${spec.name} has no secret input ${which}.`,
      names.length > 0
        ? `Its secrets: ${names.map((name) => `${name} (${variableFor(name)})`).join(", ")}.`
        : undefined,
    ),
  )
}

/** Says how to go on, should Ctrl-C end a Run or a batch. */
export const noteInterrupt = <A, E, R>(
  { store }: Context,
  what: { readonly runId: string } | { readonly batchId: string },
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E, R> =>
  Effect.onInterrupt(work, () =>
    Effect.sync(() => {
      const isRun = "runId" in what
      Object.assign(unfinished, what, isRun && { journal: store.locationOf(what.runId) })
      say(`\nInterrupted. Finish it with: browserflow resume ${isRun ? what.runId : what.batchId}`)
    }),
  )

const outputOf = (report: Report): Result => ({
  document: report,
  text: report.output === undefined ? undefined : JSON.stringify(report.output, null, 2),
})

export const resultOfReplay = (report: Report): Result => ({
  ...outputOf(report),
  note: `Replay of ${report.runId} ${report.status}.`,
})

const afterRejection = (history: History): string =>
  `  The site did not take it. Correct the ${history.start?.batch ? "row" : "inputs"}, and run again.${
    wouldRepeat(history) ? " A new Run also repeats the commits of the steps before, which have no once key." : ""
  }`

/** With the commands that lead on from it, as far as its diagnostic has not named them. */
export const resultOfRun = ({ store }: Context, report: Report): Effect.Effect<Result> =>
  Effect.gen(function* () {
    const { runId, diagnostic } = report
    if (!diagnostic)
      return { ...outputOf(report), note: `Run ${runId} succeeded. Replay it offline: browserflow replay ${runId}` }
    const { entries } = yield* Effect.orElseSucceed(store.read(runId), () => ({ entries: [] }))
    const history = new History(entries)
    const ways = [{ label: "See it", command: `browserflow inspect ${runId}` }, ...remediesFor(history)]
      .filter(({ command }) => !diagnostic.hint?.includes(command))
      .map(({ label, command }) => `  ${`${label}:`.padEnd(9)} ${command}`)
    return {
      ...outputOf(report),
      note: [...(history.isRejected ? [afterRejection(history)] : []), ...ways, `Run ${runId} failed.`].join("\n"),
    }
  })

/** A new live Run. */
export const runLive = (
  context: Context,
  compiled: Compiled,
  input: JsonObject,
  flags: LiveValues,
): Effect.Effect<Result, Diagnostic> =>
  Effect.gen(function* () {
    const world = yield* worldFor(context, flags)
    yield* resolveSecrets(world, compiled, flags)
    const runId = yield* nextRunId(context.store)
    const executed = execute({ runId, compiled, input }, { store: context.store, world, observe: progress() })
    return yield* resultOfRun(context, yield* noteInterrupt(context, { runId }, executed))
  }).pipe(Effect.scoped)
