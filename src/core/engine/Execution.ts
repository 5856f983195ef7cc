import * as Cause from "effect/Cause"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import type * as Scope from "effect/Scope"
import type { Requirements, Services } from "../capability/Capability.js"
import { Diagnostic, type DiagnosticData, messageOf, type Work } from "../domain/Diagnostic.js"
import type { Json, JsonObject } from "../domain/Json.js"
import type { Compiled } from "../flow/Compile.js"
import type { Entry, Event } from "../journal/Entry.js"
import { type Journaling, journaling } from "../journal/Journaling.js"
import { servicesOf } from "../journal/Services.js"
import type { Store } from "../journal/Store.js"
import { interpret } from "./Interpreter.js"

/** The outside, as a live Run meets it. */
export interface World {
  /** Recording uses them outside any Run. */
  readonly servicesFor: (runId?: string) => Services
  readonly scrub: <A>(value: A) => A
  /** Set where all that it sends goes through a proxy. */
  readonly proxy?: true | undefined
  /** What it has to say about itself, such as a secret too short to scrub well. Each is given once. */
  readonly takeWarnings: () => ReadonlyArray<DiagnosticData>
}

/** What began behind a proxy must not reach the site without one. `what` is such as "the Run 01K…". */
export const checkProxy = (what: string, usedProxy: boolean | undefined, hasProxy: boolean | undefined): Work<void> =>
  usedProxy && !hasProxy
    ? new Diagnostic({
        code: "proxy.missing",
        message: `${what} went through a proxy, and none is given now.`,
        hint: "Give it again, with --proxy SOURCE.",
      })
    : Effect.void

export interface Setting {
  readonly store: Store
  readonly world: World
  readonly observe?: ((entry: Entry) => void) | undefined
}

/** How a Run, a resume or a replay ended. */
export interface Report {
  readonly status: "succeeded" | "failed"
  readonly runId: string
  readonly output?: Json
  readonly diagnostic?: DiagnosticData
  readonly journal: string
  readonly warnings: ReadonlyArray<DiagnosticData>
}

export const reportOf = (
  result: Either.Either<Json, Diagnostic>,
  { runId, journal, warnings }: Pick<Report, "runId" | "journal" | "warnings">,
): Report =>
  Either.match(result, {
    onRight: (output) => ({ status: "succeeded", runId, output, journal, warnings }),
    onLeft: (failure) => ({ status: "failed", diagnostic: failure.toJSON(), runId, journal, warnings }),
  })

export interface OpenRun extends Journaling {
  readonly location: string
  readonly services: Context.Context<Requirements>
  /** Writes the last entry. */
  readonly close: (exit: Exit.Exit<unknown, unknown>) => Work<void>
  readonly report: (result: Either.Either<Json, Diagnostic>) => Report
}

const endOf = (exit: Exit.Exit<unknown, unknown>): Event => {
  if (Exit.isSuccess(exit)) return { kind: "run.end", status: "succeeded" }
  if (Cause.isInterruptedOnly(exit.cause)) return { kind: "run.end", status: "interrupted" }
  const error = Cause.squash(exit.cause)
  const diagnostic = Diagnostic.is(error)
    ? error.toJSON()
    : { code: "run.program_failed" as const, message: messageOf(error) }
  return { kind: "run.end", status: "failed", diagnostic }
}

/** Takes a Run's Journal, new or old, for as long as the scope lasts. */
export const openRun = (runId: string, { store, world, observe }: Setting): Work<OpenRun, Scope.Scope> =>
  Effect.map(store.take(runId), (writer) => {
    const journal = journaling({ runId, store, writer, scrub: world.scrub, observe })
    return {
      ...journal,
      location: writer.location,
      services: servicesOf(journal.run, world.servicesFor(runId)),
      close: (exit) =>
        Effect.andThen(
          Effect.forEach(world.takeWarnings(), journal.run.warn),
          journal.write(world.scrub(endOf(exit)), true),
        ),
      report: (result) => reportOf(result, { runId, journal: writer.location, warnings: journal.history.warnings }),
    }
  })

/** Interprets a Flow in an open Run, and closes the Run. */
export const conclude = (open: OpenRun, compiled: Compiled, input: JsonObject): Effect.Effect<Report> =>
  Effect.uninterruptibleMask((restore) =>
    Effect.gen(function* () {
      const exit = yield* Effect.exit(restore(Effect.provide(interpret(compiled, input), open.services)))
      const closed = yield* Effect.exit(open.close(exit))
      return open.report(yield* Effect.either(Exit.zipRight(closed, exit)))
    }),
  )

/** One Run that is to be made. */
export interface Job {
  readonly runId: string
  readonly compiled: Compiled
  readonly input: JsonObject
  readonly batch?: string | undefined
  readonly row?: number | undefined
  readonly out?: string | undefined
  readonly spread?: string | undefined
}

/** A Journal that a crash has left with nothing but its first lines goes on from there. */
export const startRun = (
  { history, write }: Journaling,
  store: Store,
  { runId, compiled: { spec }, batch, row, out, spread }: Job,
  proxy?: true,
): Work<void> =>
  history.start
    ? Effect.void
    : Effect.andThen(
        store.saveSpec(spec),
        write({ kind: "run.start", runId, flow: spec.name, batch, row, out, spread, proxy }),
      )

/** A new Run of a Flow. */
export const execute = (job: Job, setting: Setting): Work<Report> =>
  Effect.gen(function* () {
    const open = yield* openRun(job.runId, setting)
    yield* startRun(open, setting.store, job, setting.world.proxy)
    return yield* conclude(open, job.compiled, job.input)
  }).pipe(Effect.scoped)
