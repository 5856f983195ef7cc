import * as Effect from "effect/Effect"
import type { Work } from "../domain/Diagnostic.js"
import type { Json } from "../domain/Json.js"
import { CurrentRun, type EndedRound, type RoundOpening } from "./Run.js"

/** Does a part of the current step whose commits stand by themselves. Once it has ended, they leave the step in no doubt. */
export const round = (opening: RoundOpening, body: Work<Json>): Work<Json> =>
  Effect.flatMap(CurrentRun, (run) => run.round(opening, body))

/** By key, the rounds that earlier attempts at the current step have ended. There are none unless one has committed. */
export const earlierRounds: Effect.Effect<ReadonlyMap<string, EndedRound>> = Effect.flatMap(
  CurrentRun,
  (run) => run.earlierRounds,
)
