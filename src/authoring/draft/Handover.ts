import * as Effect from "effect/Effect"
import {
  allOps,
  commits,
  type Hooks,
  type RecordedOp,
  showOp,
  type Take,
  takenOf,
  type Values,
} from "../../../packages-std/browser/authoring.js"
import { conclude } from "../../browser/outcome/Conclusion.js"
import { BeforeCommit } from "../../core/capability/Step.js"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { promised } from "../../host/Promises.js"
import type { Captured } from "../capture/Capture.js"
import type { Draft } from "./Draft.js"

/* A Draft that a person takes over: the ops that are played before, and the Take of all afterwards. */

/** Whether a commit of the Recording may be done again. Absent where there is nobody to ask. */
export type MayCommit = ((op: string, words: string) => Effect.Effect<boolean>) | undefined

const stopped = (message: string, hint: string): Diagnostic =>
  new Diagnostic({ code: "draft.commit_declined", message, hint })

/** One answer holds for each round of an op. A write that the Recording does not know of is kept back. */
export const playAsking = (draft: Draft, ops: ReadonlyArray<RecordedOp>, mayCommit: MayCommit): Work<void> => {
  const agreed = new Set<string>()
  const around: Hooks["around"] = (operation, { number, place }, play) =>
    Effect.gen(function* () {
      const earlier = `To add ops before it, give --at ${place.op}.`
      if (commits(operation) && !agreed.has(number)) {
        if (!mayCommit)
          return yield* stopped(
            "this op is a commit, and there is no terminal to ask on. It was not done.",
            `To do it once more, for real, give --allow-commits. ${earlier}`,
          )
        if (!(yield* mayCommit(number, showOp(operation)))) return yield* stopped("this commit was not done.", earlier)
        agreed.add(number)
      }
      const unknown = stopped(
        "this op is no commit, and now the page tried to send something. It was kept back.",
        earlier,
      )
      return yield* Effect.provideService(play(operation), BeforeCommit, agreed.has(number) ? Effect.void : unknown)
    })
  return Effect.asVoid(draft.play(ops, { around }))
}

/** What the person has done, between the ops that they have kept. */
export const takeWith = (draft: Draft, { transcript, kept, learned }: Captured, values: Values): Work<Take> =>
  Effect.gen(function* () {
    const ops = [...kept.before, ...transcript.ops, ...kept.after]
    const shifted = (top: string): string => `${Number(top) + kept.before.length}`
    const added = transcript.done.map((each) => ({ ...each, number: each.number.replace(/^\d+/, shifted) }))
    // What was played can learn from a new commit, unless a deletion has changed its numbers.
    const played = allOps(kept.before).length === allOps(draft.ops).length ? draft.done : []
    const done = [...played, ...added]
    const whole = played.length > 0 ? yield* promised(() => conclude(draft.session, takenOf(ops, done), [])) : learned
    const lessons = [...whole.ops.slice(0, played.length), ...learned.ops]
    return yield* draft.takeOf(ops, { done, values, learned: { ...learned, ops: lessons } })
  })
