import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { BeforeCommit, CurrentStep, KeepSnapshot } from "../capability/Step.js"
import { Diagnostic, type Work } from "../domain/Diagnostic.js"
import { canonical, digestOf, sha256 } from "../domain/Digest.js"
import { isObject, type Json, toJson } from "../domain/Json.js"
import { childPath, type FlowOpening, type OnceKey, type Run, type StepOpening } from "../tool/Run.js"
import type { Implementation } from "../tool/Tool.js"
import { IN_DOUBT, keyInDoubt, stepInDoubt } from "./Doubt.js"
import { type Entry, type EntryOf, type Event, isRejection, stamp } from "./Entry.js"
import { earlierRoundsIn, History, hasCommitted, hasSucceeded } from "./History.js"
import { memoryKeyOf, recall, remember, takeTurn } from "./Memory.js"
import { digestOfKey, type HeldKey, holdKey, stepsWithKey } from "./Once.js"
import type { Store, Writer } from "./Store.js"
import { verifying } from "./Verifying.js"

/** A server that asks for a longer wait is not tried again in this Run. */
const MAX_RETRY_DELAY_MS = 3_600_000

export interface Options {
  readonly runId: string
  readonly store: Store
  readonly writer: Writer
  /** Takes secrets out of what a Tool made itself. What the world gave is clean already. */
  readonly scrub: <A>(value: A) => A
  readonly observe?: ((entry: Entry) => void) | undefined
}

export interface Journaling {
  readonly run: Run
  readonly history: History
  readonly write: (event: Event, sync?: boolean) => Work<void>
  /** Writes a Flow and its inputs, to be run later. */
  readonly startFlow: (opening: FlowOpening) => Work<void>
}

/** A live Run: it writes the intent, performs, and writes the outcome. Steps that its Journal has finished are not run again. */
export const journaling = ({ runId, store, writer, scrub, observe }: Options): Journaling => {
  const history = new History(writer.entries)
  const callCounts = new Map<string, number>()
  let flows = 0
  // Calls are numbered as they are written, and a store may take its time to write.
  const inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)

  const writeNow = (event: Event, sync = false): Work<void> => {
    const entry = stamp(event)
    return Effect.map(writer.append(entry, sync), () => {
      history.add(entry)
      observe?.(entry)
    })
  }
  const write = (event: Event, sync = false): Work<void> => inTurn(Effect.suspend(() => writeNow(event, sync)))

  const keepSource = ({ contract: { ref }, source }: Implementation): Work<void> =>
    source === undefined || history.sources.has(ref) ? Effect.void : write({ kind: "source", ref, source })

  const startFlow = ({ spec, input, tools }: FlowOpening): Work<void> =>
    Effect.andThen(Effect.forEach(tools, keepSource), write({ kind: "flow.start", spec, input }))

  /** A resumed Run recalls what it did at first, since its finished steps went by that. */
  const remembering = <R>(flow: number, opening: FlowOpening, work: Work<Json, R>): Work<Json, R> =>
    Effect.scopedWith((scope) =>
      Effect.gen(function* () {
        const { name, spec, input, remembered } = opening
        const key = memoryKeyOf(name, input)
        if (isObject(spec) && spec.memory) yield* Scope.extend(takeTurn(store, key), scope)
        const past = (): EntryOf<"flow.recall"> | undefined => history.flows[flow - 1]?.recall
        if (!past()) yield* write({ kind: "flow.recall", flow, ...(yield* recall(store, key)) })
        const at = past()?.countsAt ?? past()?.at ?? ""
        return yield* Effect.tapBoth(work, {
          onFailure: () => Effect.ignore(remember(store, key, { at, remembered })),
          onSuccess: (output) => remember(store, key, { at, remembered, output }),
        })
      }),
    )

  const nameOf = ({ once }: StepOpening): OnceKey | undefined => once && { ...once, key: scrub(once.key) }

  const attemptStep = <R>(
    opening: StepOpening,
    body: (attempt: number) => Work<Json, R>,
    key?: HeldKey,
  ): Work<Json, R> =>
    Effect.gen(function* () {
      const { path: step, tool, flow, input, once, verify } = opening
      const past = history.steps.get(step)
      const attempt = (past?.start?.attempt ?? 0) + 1
      const name = nameOf(opening)
      const markDone = (output: Json): Work<void> => key?.set({ state: "done", runId, name, output }) ?? Effect.void
      const freeIfUndone = Effect.suspend(() => {
        const now = history.steps.get(step)
        // Should this fail, the next to hold the key finds the rejection in the Journal.
        return key && now && (flow || now.wasRejected) && !hasCommitted(now)
          ? Effect.ignore(key.set(undefined))
          : Effect.void
      })
      const start: Event = {
        kind: "step.start",
        step,
        attempt,
        input,
        once: once && digestOfKey(once),
        flow,
        verify: verify && true,
        tool: tool?.contract.ref,
        digest: tool?.contract.provenance.source_digest,
      }
      const end = (result: Partial<Extract<Event, { kind: "step.end" }>>): Work<void> =>
        write({ ...result, kind: "step.end", step, attempt }, (tool ?? flow) !== undefined)

      if (past?.end && hasSucceeded(past)) {
        const output = past.end.output ?? null
        // A handler in onFailure may be asked for another thing now. It stays done, and a replay must know that.
        if (canonical(past.start?.input) !== canonical(input))
          yield* Effect.andThen(write(start), end({ output, unrun: "finished" }))
        if (key?.current?.state !== "done") yield* markDone(output)
        return output
      }
      if (past?.commits.length && !flow) return yield* stepInDoubt(runId, past)
      if (tool) yield* keepSource(tool)
      yield* write(start)
      if (key?.current?.state === "done") return yield* Effect.as(end({ output: null, unrun: "once" }), null)
      // A Flow, or a loop, goes on with the key that it has begun with.
      if (key?.current && !((flow || past?.rounds.hasBegun) && key.current.runId === runId)) {
        const held = yield* stepsWithKey(store, key.current.runId, once ? digestOfKey(once) : "")
        const doubt = keyInDoubt(step, key.current.runId, runId, Math.max(0, ...held.map(({ rounds }) => rounds.done)))
        return yield* Effect.andThen(
          end({ diagnostic: doubt.toJSON(), unrun: "once", keyHolder: key.current.runId }),
          doubt,
        )
      }
      const outer = yield* BeforeCommit
      const work = key
        ? Effect.provideService(
            body(attempt),
            BeforeCommit,
            Effect.andThen(outer, key.set({ state: "begun", runId, name })),
          )
        : body(attempt)
      return yield* work.pipe(
        Effect.onError(() => freeIfUndone),
        Effect.mapError((failure) => new Diagnostic(scrub(failure.toJSON()))),
        Effect.tapBoth({
          onFailure: (failure) => end({ diagnostic: failure.toJSON() }),
          onSuccess: (output) =>
            Effect.uninterruptible(Effect.andThen(end({ output }), verify ? Effect.void : markDone(output))),
        }),
      )
    })

  const run: Run = {
    id: runId,
    flow: (opening, body) =>
      Effect.gen(function* () {
        const flow = ++flows
        if (flow > history.flows.length) yield* startFlow(opening)
        const steps = Effect.suspend(() => body(history.settingOf(opening.name, flow)))
        const work = opening.isRemembered ? remembering(flow, opening, steps) : steps
        return yield* Effect.tap(work, (output) => write({ kind: "flow.end", output }))
      }),
    pathFor: (parent, name) => {
      const counter = `${parent}#${history.steps.get(parent)?.start?.attempt} ${name}`
      const count = (callCounts.get(counter) ?? 0) + 1
      callCounts.set(counter, count)
      return childPath(parent, count === 1 ? name : `${name}#${count}`)
    },
    step: (opening, body) => {
      const { path, once, verify } = opening
      const withKey = (key?: HeldKey): ReturnType<typeof body> => {
        const attempt = attemptStep(opening, body, key)
        return verify
          ? verifying({ runId, store, history, write, path, verify, key, name: nameOf(opening) }, attempt)
          : attempt
      }
      return once ? Effect.scoped(Effect.flatMap(holdKey(store, digestOfKey(once)), withKey)) : withKey()
    },
    skip: (step) => write({ kind: "step.skip", step }),
    round: ({ key: round, name, assumed }, body) =>
      Effect.gen(function* () {
        const { path: step, attempt } = yield* CurrentStep
        yield* write({ kind: "round.start", step, attempt, round, name, assumed })
        return yield* Effect.uninterruptibleMask((restore) =>
          Effect.tap(restore(body), (output) => write({ kind: "round.end", step, attempt, round, output })),
        )
      }),
    earlierRounds: earlierRoundsIn(history),
    ask: ({ kind: effect, request: asked }, perform) =>
      Effect.gen(function* () {
        const { path: step, attempt } = yield* CurrentStep
        const outer = yield* BeforeCommit
        const request = toJson(asked)
        const call = yield* inTurn(
          Effect.suspend(() => {
            const call = (history.steps.get(step)?.calls.length ?? 0) + 1
            return Effect.as(
              writeNow({ kind: "intent", step, attempt, call, effect, request, digest: digestOf(request) }),
              call,
            )
          }),
        )
        const key = { step, attempt, call }
        const keep = (snapshot: string): Work<void> => {
          const digest = sha256(snapshot)
          return Effect.andThen(writer.saveSnapshot(digest, snapshot), write({ kind: "snapshot", ...key, digest }))
        }
        return yield* perform.pipe(
          Effect.provideService(KeepSnapshot, keep),
          Effect.provideService(BeforeCommit, Effect.andThen(write({ kind: "commit", ...key }, true), outer)),
          Effect.tapBoth({
            onFailure: (failure) => {
              const outcome: Event = { kind: "outcome", ...key, diagnostic: failure.toJSON() }
              // A key is freed on the word of this entry.
              return write(outcome, isRejection(outcome))
            },
            onSuccess: (output) => write({ kind: "outcome", ...key, output: toJson(output) }),
          }),
        )
      }),
    awaitRetry: (path, delay) => {
      const step = history.steps.get(path)
      const isPointless = !step?.end || step.end.diagnostic?.code === IN_DOUBT || delay > MAX_RETRY_DELAY_MS
      if (isPointless) return Effect.succeed(false)
      // The site would be sent what it has just rejected, unless it has asked for that.
      const isFinal = step.wasRejected && step.end?.diagnostic?.retryAfter === undefined
      if (step.commits.length === 0) return isFinal ? Effect.succeed(false) : Effect.as(Effect.sleep(delay), true)

      const message = "the step is not tried again, because it had begun a commit."
      return Effect.as(Effect.ignore(run.warn({ code: "run.retry_stopped", step: path, message })), false)
    },
    warn: (diagnostic) => write({ kind: "warning", diagnostic: scrub(diagnostic) }),
  }
  return { run, history, write, startFlow }
}
