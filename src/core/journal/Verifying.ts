import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { hasCode } from "../domain/Codes.js"
import type { Diagnostic, Work } from "../domain/Diagnostic.js"
import { canonical } from "../domain/Digest.js"
import type { Json } from "../domain/Json.js"
import { lookPath, type OnceKey, type Verification } from "../tool/Run.js"
import { leftOpen, notDone } from "./Doubt.js"
import type { EntryOf, Event } from "./Entry.js"
import { type History, hasEndedWell, hasSucceeded, looksOf, type PastStep } from "./History.js"
import { type HeldKey, stepsWithKey } from "./Once.js"
import type { Store } from "./Store.js"

/* A step with `verify`: the site is asked what a person would otherwise be. */

interface Setting {
  readonly runId: string
  readonly store: Store
  readonly history: History
  readonly write: (event: Event, sync?: boolean) => Work<void>
  readonly path: string
  readonly verify: Verification
  /** It is held throughout, so no other Run begins a commit between a look and what follows from it. */
  readonly key: HeldKey | undefined
  readonly name: OnceKey | undefined
}

type Found = Effect.Effect.Success<ReturnType<Verification["look"]>>

/** With these, nothing that a look found could be written down. */
const isOfStore = (failure: Diagnostic): boolean => hasCode(failure, "store.*", "file.unwritable")

/** Milliseconds until absence is proof. A page may send until its step has ended, and a clock may have been ahead. */
const timeLeft = ({ end, committedAt }: PastStep, absentAfter: number): number => {
  const since = Date.now() - Date.parse(end?.at ?? committedAt ?? "")
  return since > 0 ? Math.max(0, absentAfter - since) : absentAfter
}

/** What a look finds may be the work of any round, and what it does not find says nothing of the others. */
const isCutOffInLoop = (step: PastStep): boolean =>
  !hasEndedWell(step) && (step.rounds.inDoubt !== undefined || step.rounds.done > 0)

/** Makes an attempt at a step, or finds one in doubt, and then settles it as far as its `verify` can. */
export const verifying = <R>(setting: Setting, attempt: Work<Json, R>): Work<Json, R> => {
  const { runId, store, history, write, path, verify, key, name } = setting
  const { absentAfter } = verify

  const say = (step: PastStep, verdict: EntryOf<"step.verdict">["verdict"], wait?: number): Work<void> =>
    write({ kind: "step.verdict", step: path, attempt: step.start?.attempt ?? 1, verdict, wait }, verdict !== "unseen")

  const look = (step: PastStep): Work<Found> =>
    Effect.mapError(verify.look(lookPath(path, looksOf(step) + 1)), (fault) =>
      isOfStore(fault) ? fault : leftOpen(runId, step, fault),
    )

  /** Looks for what `sender` has sent. With `absentAfter`, the last look that finds nothing has begun after that time. */
  const search = (step: PastStep, sender: PastStep | undefined): Work<Found> =>
    Effect.gen(function* () {
      const left = (): number => (sender && absentAfter !== undefined ? timeLeft(sender, absentAfter) : 0)
      const isEarly = left() > 0
      const found = yield* look(step)
      if (found || !isEarly) return found
      const wait = left()
      yield* say(step, "unseen", wait)
      return yield* Effect.delay(look(step), wait)
    })

  /** What the site has confirmed is never sent again: it is likelier that the verify is wrong. */
  const isProvenAbsent = (sender: PastStep | undefined): boolean =>
    absentAfter !== undefined && sender !== undefined && !hasEndedWell(sender)

  const giveUp = (step: PastStep): Work<never> => Effect.andThen(say(step, "unseen"), leftOpen(runId, step))

  /** Another Run is in doubt about the key. This Run's look speaks for that one's commit only if it would send the same. */
  const settleKey = (step: PastStep, holder: string, held: HeldKey): Work<void> =>
    Effect.gen(function* () {
      const senders = yield* stepsWithKey(store, holder, step.start?.once ?? "")
      const sender = senders.find(
        ({ start, commits }) => commits.length > 0 && canonical(start?.input) === canonical(step.start?.input),
      )
      if (senders.some(isCutOffInLoop)) return yield* giveUp(step)
      const found = yield* search(step, sender)
      if (!found && !isProvenAbsent(sender)) return yield* giveUp(step)
      yield* say(step, found ? "done" : "absent")
      yield* held.set(
        found && { state: "done", runId: holder, name, output: sender?.end?.output ?? (yield* found.output) },
      )
    })

  const markDone = (step: PastStep, found: NonNullable<Found>): Work<Json> =>
    Effect.gen(function* () {
      const output = hasEndedWell(step) ? (step.end?.output ?? null) : yield* found.output
      yield* say(step, "done")
      if (!hasEndedWell(step))
        yield* write(
          { kind: "step.end", step: path, attempt: step.start?.attempt ?? 1, output, unrun: "verified" },
          true,
        )
      if (key && key.current?.state !== "done") yield* key.set({ state: "done", runId, name, output })
      return output
    }).pipe(Effect.uninterruptible)

  const settle: Work<Json, R> = Effect.gen(function* () {
    const earlier = history.steps.get(path)
    const tried = yield* Effect.either(attempt)
    const step = history.steps.get(path)
    if (!step || hasSucceeded(step) || (Either.isLeft(tried) && isOfStore(tried.left))) return yield* tried
    const holder = step.end?.keyHolder
    if (key && holder) return yield* Effect.andThen(settleKey(step, holder, key), settle)
    if (Either.isLeft(tried) && (step.commits.length === 0 || isCutOffInLoop(step))) return yield* tried

    const found = yield* search(step, step)
    if (found) return yield* markDone(step, found)
    if (!isProvenAbsent(step)) return yield* giveUp(step)
    // The key goes first. Were the process to die between the two, the step would only be looked for once more.
    if (key?.current?.state === "begun" && key.current.runId === runId) yield* key.set(undefined)
    yield* say(step, "absent")
    // Whoever made the attempt just now decides about another, so that a site which never takes it is not asked for ever.
    return yield* step === earlier ? settle : notDone(step)
  })
  return settle
}
