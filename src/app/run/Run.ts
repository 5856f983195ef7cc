import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { attempt, usage, type Work, withHint } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { execute, type Report } from "../../core/engine/Execution.js"
import { enqueue } from "../../core/engine/Queue.js"
import { pastFlow } from "../../core/engine/Replay.js"
import { type Assumption, resume } from "../../core/engine/Resume.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { secretsOf } from "../../core/flow/FlowSpec.js"
import { batchOf } from "../../core/journal/Batch.js"
import type { Entry } from "../../core/journal/Entry.js"
import { History, historyOf } from "../../core/journal/History.js"
import { nextRunId } from "../../core/journal/RunId.js"
import { Store } from "../../core/journal/Store.js"
import { commandsFor } from "../advice/Commands.js"
import type { Remedy } from "../advice/Remedies.js"
import type { Home } from "../Home.js"
import { findJournal, findRun, isJournalFile } from "../runs/Runs.js"
import type { NamedSecrets } from "../Secrets.js"
import { loadToolbox } from "../Tools.js"
import { isOwnSecret, World } from "../World.js"
import type { Plan } from "./Plan.js"
import type { OutRequest, RunOut, Written } from "./RunOut.js"

export type { Assumption, Entry, Report }

export interface Listener {
  readonly onEntry: (entry: Entry) => void
  /** The Run was cut off, and that command finishes it. */
  readonly onInterrupt: (run: Pick<Report, "runId" | "journal">, command: string) => void
}

/** How a Run ended, and what leads on from there. */
export interface Outcome {
  readonly report: Report
  readonly remedies: ReadonlyArray<Remedy>
  /** Set where its output went into a file. */
  readonly written?: Written | undefined
  /** The Run has succeeded, and its report tells of a file that could not be written. */
  readonly isUnwritten?: true
  /** Set for a row of a batch. */
  readonly partOf?: { readonly batchId: string; readonly row: number } | undefined
}

/** Resolves a Flow's secrets before it starts, and refuses a named one that is none of them. */
export const resolveSecrets = (world: World, { spec }: Compiled, named: NamedSecrets): Work<void> => {
  const names = secretsOf(spec)
  const stray = Object.keys(named).find((name) => !names.includes(name) && !isOwnSecret(name))
  if (stray === undefined) return world.prepare(spec)
  // A word without a source may be the secret itself.
  const which = named[stray] === undefined ? "that --secret names" : `"${stray}"`
  const known = names.map((name) => `${name} (${variableFor(name)})`).join(", ")
  return usage(`${spec.name} has no secret input ${which}.`, known ? `Its secrets: ${known}.` : undefined)
}

const follow = (store: Store, runId: string, run: Work<Report>, { onInterrupt }: Listener): Work<Outcome, Home> =>
  Effect.gen(function* () {
    const commands = yield* commandsFor("here")
    const report = yield* Effect.onInterrupt(run, () =>
      Effect.sync(() => onInterrupt({ runId, journal: store.locationOf(runId) }, commands.of("resume", runId))),
    )
    const { diagnostic, warnings } = report
    if (!diagnostic && warnings.length === 0) return { report, remedies: [] }
    const { remediesOf } = yield* Effect.promise(() => import("../advice/Remedies.js"))
    const remedies = yield* remediesOf(runId, "here")
    return { report: diagnostic ? { ...report, diagnostic: commands.inHint(diagnostic) } : report, remedies }
  })

const wantsFile = ({ out, spread }: OutRequest = {}): boolean => (out ?? spread) !== undefined

/** Most Runs have no use for all that writes tables. */
const holdFile = (compiled: Compiled, given: OutRequest, stored?: OutRequest): Work<RunOut, Home | Scope.Scope> =>
  Effect.flatMap(
    Effect.promise(() => import("./RunOut.js")),
    ({ holdRunOut }) => holdRunOut(compiled, given, stored),
  )

/** A file that cannot be written fails the command and not the Run, whose output is still given. */
const deliver = (outcome: Outcome, file: RunOut | undefined): Work<Outcome> => {
  const { report } = outcome
  if (!file || report.diagnostic) return Effect.succeed(outcome)
  const hint = `The Run has succeeded. To write its output and do nothing again: browserflow resume ${report.runId} --out FILE`
  return Effect.match(file.write(report.output ?? null), {
    onSuccess: (written): Outcome => ({ ...outcome, written }),
    onFailure: (fault): Outcome => ({
      ...outcome,
      isUnwritten: true,
      report: {
        ...report,
        status: "failed",
        diagnostic: withHint(fault, hint).toJSON(),
      },
    }),
  })
}

export const startRun = (
  plan: Plan,
  secrets: NamedSecrets,
  listener: Listener,
  wanted: OutRequest = {},
): Work<Outcome, Home | World> =>
  Effect.gen(function* () {
    const [store, world] = yield* Effect.all([Store, World])
    yield* resolveSecrets(world, plan.compiled, secrets)
    const file = wantsFile(wanted) ? yield* holdFile(plan.compiled, wanted) : undefined
    const runId = yield* nextRunId(store)
    const job = { ...plan, runId, out: file?.out, spread: file?.spread }
    const run = execute(job, { store, world, observe: listener.onEntry })
    return yield* deliver(yield* follow(store, runId, run, listener), file)
  }).pipe(Effect.scoped)

/** Stores a Run for a Rider to do, and gives its id. */
export const queueRun = (plan: Plan): Work<string, Store> =>
  Effect.flatMap(Store, (store) => Effect.tap(nextRunId(store), (runId) => enqueue({ ...plan, runId }, store)))

export interface ResumeRequest extends OutRequest {
  readonly secrets: NamedSecrets
  readonly assume?: Assumption | undefined
}

export const resumeRun = (
  name: string,
  { secrets, assume, ...wanted }: ResumeRequest,
  listener: Listener,
): Work<Outcome, Home | World> =>
  Effect.gen(function* () {
    const [store, world] = yield* Effect.all([Store, World])
    // A Run is resumed where it is kept. A copy of its Journal may be out of date, and knows nothing of its once keys.
    const copy = (yield* isJournalFile(name)) ? new History((yield* findJournal(name)).entries) : undefined
    const runId = yield* findRun(copy?.start?.runId ?? name)
    const batchId = yield* batchOf(store, runId)
    const history = yield* historyOf(store, runId)
    if (batchId && history.flows.length === 0)
      return yield* usage(
        `${runId} is a row of a batch, and has not begun.`,
        `Finish that: browserflow resume ${batchId}`,
      )
    const toolbox = yield* loadToolbox
    const file =
      wantsFile(wanted) || wantsFile(history.start)
        ? yield* Effect.flatMap(
            attempt(() => pastFlow(history, store.locationOf(runId), toolbox)),
            ({ compiled }) => holdFile(compiled, wanted, history.start),
          )
        : undefined
    const resumed = resume(runId, {
      ...toolbox,
      store,
      world,
      assume,
      observe: listener.onEntry,
      prepare: (compiled) => resolveSecrets(world, compiled, secrets),
    })
    const outcome = yield* deliver(yield* follow(store, runId, resumed, listener), file)
    return batchId ? { ...outcome, partOf: { batchId, row: history.start?.row ?? 0 } } : outcome
  }).pipe(Effect.scoped)
