import * as Effect from "effect/Effect"
import { LOGIN_KEY } from "../../browser/logins/Safe.js"
import { usage, type Work } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { execute, type Report } from "../../core/engine/Execution.js"
import { enqueue } from "../../core/engine/Queue.js"
import { type Assumption, resume } from "../../core/engine/Resume.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { secretsOf } from "../../core/flow/FlowSpec.js"
import { batchOf } from "../../core/journal/Batch.js"
import type { Entry } from "../../core/journal/Entry.js"
import { History, historyOf } from "../../core/journal/History.js"
import { type Remedy, remediesFor, wouldRepeat } from "../../core/journal/Remedy.js"
import { nextRunId, stepsBetween } from "../../core/journal/RunId.js"
import { Store } from "../../core/journal/Store.js"
import type { Home } from "../Home.js"
import { findJournal, findRun, isJournalFile } from "../runs/Runs.js"
import type { NamedSecrets } from "../Secrets.js"
import { loadToolbox } from "../Tools.js"
import { World } from "../World.js"
import type { Plan } from "./Plan.js"

export type { Assumption, Entry, Report }

export interface Listener {
  readonly onEntry: (entry: Entry) => void
  /** The Run was cut off, and can be resumed. */
  readonly onInterrupt: (run: Pick<Report, "runId" | "journal">) => void
}

/** How a Run ended, and what leads on from there. */
export interface Outcome {
  readonly report: Report
  readonly remedies: ReadonlyArray<Remedy>
  /** Set where the site did not take a commit. It says whether a new Run would do earlier ones again. */
  readonly rejection?: { readonly wouldRepeat: boolean } | undefined
  /** Set for a row of a batch. */
  readonly partOf?: { readonly batchId: string; readonly row: number } | undefined
}

/** Resolves a Flow's secrets before it starts, and refuses a named one that is none of them. */
export const resolveSecrets = (world: World, { spec }: Compiled, named: NamedSecrets): Work<void> => {
  const names = secretsOf(spec)
  const stray = Object.keys(named).find((name) => !names.includes(name) && name !== LOGIN_KEY)
  if (stray === undefined) return world.prepare(spec)
  // A word without a source may be the secret itself.
  const which = named[stray] === undefined ? "that --secret names" : `"${stray}"`
  const known = names.map((name) => `${name} (${variableFor(name)})`).join(", ")
  return usage(`${spec.name} has no secret input ${which}.`, known ? `Its secrets: ${known}.` : undefined)
}

const follow = (store: Store, runId: string, run: Work<Report>, { onInterrupt }: Listener): Work<Outcome> =>
  Effect.gen(function* () {
    const report = yield* Effect.onInterrupt(run, () =>
      Effect.sync(() => onInterrupt({ runId, journal: store.locationOf(runId) })),
    )
    if (!report.diagnostic) return { report, remedies: [] }
    // The store may be what failed, and the report says so already.
    const history = yield* Effect.orElseSucceed(historyOf(store, runId), () => new History([]))
    const rejection = history.isRejected ? { wouldRepeat: wouldRepeat(history) } : undefined
    return { report, remedies: remediesFor(history), rejection }
  })

export const startRun = (plan: Plan, secrets: NamedSecrets, listener: Listener): Work<Outcome, Store | World> =>
  Effect.gen(function* () {
    const [store, world] = yield* Effect.all([Store, World])
    yield* resolveSecrets(world, plan.compiled, secrets)
    const runId = yield* nextRunId(store)
    return yield* follow(
      store,
      runId,
      execute({ ...plan, runId }, { store, world, observe: listener.onEntry }),
      listener,
    )
  })

/** Stores a Run for a Rider to do, and gives its id. */
export const queueRun = (plan: Plan): Work<string, Store> =>
  Effect.flatMap(Store, (store) => Effect.tap(nextRunId(store), (runId) => enqueue({ ...plan, runId }, store)))

export interface ResumeRequest {
  readonly secrets: NamedSecrets
  readonly assume?: Assumption | undefined
}

export const resumeRun = (
  name: string,
  { secrets, assume }: ResumeRequest,
  listener: Listener,
): Work<Outcome, Home | World> =>
  Effect.gen(function* () {
    const [store, world] = yield* Effect.all([Store, World])
    // A Run is resumed where it is kept. A copy of its Journal may be out of date, and knows nothing of its once keys.
    const copy = (yield* isJournalFile(name)) ? new History((yield* findJournal(name)).entries) : undefined
    const runId = yield* findRun(copy?.start?.runId ?? name)
    const batchId = yield* batchOf(store, runId)
    if (batchId && (yield* historyOf(store, runId)).flows.length === 0)
      return yield* usage(
        `${runId} is a row of a batch, and has not begun.`,
        `Finish that: browserflow resume ${batchId}`,
      )
    const resumed = resume(runId, {
      ...(yield* loadToolbox),
      store,
      world,
      assume,
      observe: listener.onEntry,
      prepare: (compiled) => resolveSecrets(world, compiled, secrets),
    })
    const outcome = yield* follow(store, runId, resumed, listener)
    return batchId ? { ...outcome, partOf: { batchId, row: stepsBetween(batchId, runId) } } : outcome
  })
