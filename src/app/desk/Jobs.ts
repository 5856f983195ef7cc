import { randomUUID } from "node:crypto"
import * as Cause from "effect/Cause"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import type * as Scope from "effect/Scope"
import { attempt, Diagnostic, messageOf, usage, type Work } from "../../core/domain/Diagnostic.js"
import { digestOf } from "../../core/domain/Digest.js"
import type { Snapshot } from "../../core/domain/Snapshot.js"
import { quote } from "../../core/domain/Text.js"
import { scrubEverywhere } from "../Secrets.js"
import { keyReused } from "../serve/Keys.js"
import type { Job, Question } from "./Views.js"

/* Work that goes on after the request that began it. A job lasts as long as the process, and its Runs outlast it. */

const MOST_ENDED = 200
const MOST_UNDER_WAY = 1000

/** What a job's work has of it. */
export interface Doing {
  readonly note: (news: Partial<Job>) => void
  /** The page that its next question is about. */
  readonly show: (snapshot: Snapshot | undefined) => void
  /** Whether the process is about to end. */
  readonly isClosing: () => boolean
  /** Gives the number of the choice that is made, if any is. */
  readonly ask: (question: Question) => Effect.Effect<number | undefined>
}

/** A job that has been checked, and has not begun. */
export interface Order extends Pick<Job, "kind" | "task" | "runId" | "batchId"> {
  /** The Runs or the Recording that no other job may be at meanwhile. */
  readonly claims?: ReadonlyArray<string>
  /** What the check has found out for the work. */
  readonly with?: unknown
}

/** The same key and request are the same job. */
export interface Keyed {
  readonly key: string | undefined
  /** What the key is unique among. */
  readonly name: string
  readonly request: unknown
}

export interface Jobs {
  /** Newest first. */
  readonly list: () => ReadonlyArray<Job>
  /** Neither checks nor works where the key has a job. The job has failed also where it has noted a diagnostic. */
  readonly start: <O extends Order, R, R2>(
    keyed: Keyed,
    check: Work<O, R>,
    work: (order: O, doing: Doing) => Work<unknown, R2>,
  ) => Work<Job, R | R2>
  /** Once it has ended or asks something, or after that many seconds. */
  readonly find: (id: string, seconds?: number) => Work<Job>
  readonly snapshotOf: (id: string) => Work<Snapshot | undefined>
  /** Stops every job. What a person has recorded by then is saved first. */
  readonly close: Effect.Effect<unknown>
  readonly stop: (id: string) => Work<Job>
  readonly answer: (id: string, question: number, choice: number | undefined) => Work<Job>
}

interface Entry {
  job: Job
  fiber?: Fiber.RuntimeFiber<unknown, unknown>
  reply?: ((choice: number | undefined) => void) | undefined
  snapshot?: Snapshot | undefined
  /** Is done when it next ends or asks. */
  turn: Deferred.Deferred<void>
  readonly key: string | undefined
  readonly digest: string
  /** Empty once it has ended. */
  readonly claims: Set<string>
}

export const hasEnded = ({ status }: Job): boolean => status !== "running" && status !== "asking"

const endOf = (job: Job, exit: Exit.Exit<unknown, Diagnostic>): Partial<Job> => {
  // A stop may come too late: during a Run's last commit, or once a Recording is saved.
  if (Exit.isSuccess(exit) || job.output !== undefined || job.ref)
    return { status: job.diagnostic ? "failed" : "succeeded" }
  if (Cause.isInterruptedOnly(exit.cause)) return { status: "stopped" }
  const error = Cause.squash(exit.cause)
  const message = scrubEverywhere(messageOf(error))
  return { status: "failed", diagnostic: Diagnostic.is(error) ? error.toJSON() : { code: "internal.error", message } }
}

/** The end of the scope closes them. */
export const makeJobs = (onEnd: (job: Job) => void): Effect.Effect<Jobs, never, Scope.Scope> =>
  Effect.gen(function* () {
    const entries = new Map<string, Entry>()
    let isClosing = false
    const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
    const list = (): ReadonlyArray<Job> => [...entries.values()].map(({ job }) => job).reverse()
    const entryOf = (id: string): Work<Entry> =>
      Effect.mapError(
        Effect.fromNullable(entries.get(id)),
        () =>
          new Diagnostic({
            code: "ui.unknown",
            message: `there is no job ${quote(id)}.`,
            hint: "A job ends with its process. Its Runs are kept.",
          }),
      )

    const launch = <R>(entry: Entry, work: (doing: Doing) => Work<unknown, R>): Effect.Effect<void, never, R> => {
      let questions = 0
      const note: Doing["note"] = (news) => {
        entry.job = { ...entry.job, ...news }
      }
      const show: Doing["show"] = (snapshot) => {
        entry.snapshot = snapshot
      }
      const ask: Doing["ask"] = (question) =>
        Effect.async((resume) => {
          note({ status: "asking", question: { ...question, number: ++questions } })
          Deferred.unsafeDone(entry.turn, Exit.void)
          entry.reply = (choice) => {
            Object.assign(entry, { reply: undefined, turn: Effect.runSync(Deferred.make<void>()) })
            note({ status: "running", question: undefined })
            resume(Effect.succeed(choice))
          }
        })
      const end = (exit: Exit.Exit<unknown, Diagnostic>): void => {
        note({ ...endOf(entry.job, exit), question: undefined, doing: undefined })
        Object.assign(entry, { reply: undefined, snapshot: undefined })
        entry.claims.clear()
        Deferred.unsafeDone(entry.turn, Exit.void)
        for (const { id } of list().filter(hasEnded).slice(MOST_ENDED)) entries.delete(id)
        onEnd(entry.job)
      }
      return Effect.map(
        Effect.forkDaemon(
          Effect.interruptible(Effect.suspend(() => work({ note, ask, show, isClosing: () => isClosing }))),
        ),
        (fiber) => {
          entry.fiber = fiber
          fiber.addObserver(end)
        },
      )
    }

    const close = (entry: Entry): Effect.Effect<unknown> => {
      const { fiber, job, reply } = entry
      isClosing = true
      if (!fiber) return Effect.void
      if (job.kind !== "record" || !job.isOpen) return Fiber.interrupt(fiber)
      reply?.(undefined)
      return Fiber.await(fiber)
    }
    const closeAll = Effect.suspend(() => Effect.forEach([...entries.values()], close, { concurrency: "unbounded" }))
    yield* Effect.addFinalizer(() => closeAll)

    return {
      list,
      close: closeAll,
      start: ({ key: given, name, request }, check, work) =>
        Effect.gen(function* () {
          const [key, digest] = [given && digestOf([name, given]), digestOf(request)]
          const known = key ? [...entries.values()].find((entry) => entry.key === key) : undefined
          if (known)
            return known.digest === digest ? known.job : yield* keyReused(`${given}`, `the job ${known.job.id}`)
          if (list().filter((job) => !hasEnded(job)).length >= MOST_UNDER_WAY)
            return yield* new Diagnostic({
              code: "run.busy",
              message: `${MOST_UNDER_WAY} jobs are under way already.`,
              hint: "Wait for some, or send many rows as one batch.",
            })
          const order = yield* check
          const { with: _, claims = [], ...about } = order
          const rival = [...entries.values()].find(
            (other) => other.claims.size > 0 && claims.some((claim) => other.claims.has(claim)),
          )
          if (rival)
            return yield* new Diagnostic({
              code: "run.busy",
              message: `another job is at this already: ${rival.job.id}.`,
              hint: "Wait for it, or stop it.",
            })
          const job: Job = { id: randomUUID(), ...about, status: "running", startedAt: new Date().toISOString() }
          const entry = { job, key, digest, claims: new Set(claims), turn: yield* Deferred.make<void>() }
          entries.set(job.id, entry)
          yield* launch(entry, (doing) => work(order, doing))
          return entry.job
        }).pipe(inTurn),
      find: (id, seconds = 0) =>
        Effect.flatMap(entryOf(id), (entry) =>
          Effect.map(Effect.timeoutOption(Deferred.await(entry.turn), seconds * 1000), () => entry.job),
        ),
      snapshotOf: (id) => Effect.map(entryOf(id), ({ snapshot }) => snapshot),
      stop: (id) =>
        Effect.flatMap(entryOf(id), (entry) => {
          if (!hasEnded(entry.job)) entry.job = { ...entry.job, doing: "stopping" }
          return Effect.map(entry.fiber ? Fiber.interrupt(entry.fiber) : Effect.void, () => entry.job)
        }),
      answer: (id, number, choice) =>
        Effect.flatMap(entryOf(id), (entry) =>
          attempt(() => {
            const { question } = entry.job
            // An answer that is sent twice must not be taken for that to the next question.
            if (question?.number !== number) throw usage(`the job does not ask the question ${number} now.`)
            const choices = question.candidates?.length ?? (question.commit ? 1 : 0)
            if (choice !== undefined && (choice < 1 || choice > choices)) throw usage(`there is no choice ${choice}.`)
            entry.reply?.(choice)
            return entry.job
          }),
        ),
    }
  })
