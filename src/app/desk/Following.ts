import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberId from "effect/FiberId"
import type { Work } from "../../core/domain/Diagnostic.js"
import { clip } from "../../core/domain/Text.js"
import type { Report } from "../../core/engine/Execution.js"
import { showEffect } from "../../core/journal/Doubt.js"
import type { Entry } from "../../core/journal/Entry.js"
import { Desk } from "./Desk.js"
import type { Doing } from "./Jobs.js"

/** How long a step or a round that has begun a commit gets to end, once its Run is told to stop. */
const GRACE = "10 seconds"

/**
 * Does one Run when its turn comes, and notes what it is at and how it ends. A stop is immediate, so that no commit
 * follows it, unless one has begun: to cut that off would leave it in doubt.
 */
export const follow = <R>(
  note: Doing["note"],
  run: (observe: (entry: Entry) => void) => Work<Report, R>,
): Work<Report, R | Desk> =>
  Effect.gen(function* () {
    const { inTurn } = yield* Desk
    const committing = new Set<string>()
    let stopping: Fiber.RuntimeFiber<unknown, unknown> | undefined
    const observe = (entry: Entry): void => {
      const { kind } = entry
      if (kind === "run.start") note({ runId: entry.runId, doing: undefined })
      if (kind === "intent" && !stopping) note({ doing: clip(showEffect(entry), 200) })
      if (kind === "commit") committing.add(entry.step)
      if (kind === "step.end" || kind === "round.end") committing.delete(entry.step)
      if ((kind === "step.start" || kind === "round.start") && committing.size === 0)
        stopping?.unsafeInterruptAsFork(FiberId.none)
    }
    const whole = Effect.tap(inTurn(run(observe)), ({ runId, output, diagnostic, warnings }) =>
      note({ runId, output, diagnostic, warnings }),
    )
    note({ doing: "waiting for its turn" })
    return yield* Effect.acquireUseRelease(Effect.forkDaemon(Effect.interruptible(whole)), Fiber.join, (fiber) => {
      stopping = fiber
      const ended = Effect.timeoutOption(Effect.interruptible(Fiber.await(fiber)), GRACE)
      return Effect.andThen(committing.size > 0 ? ended : Effect.void, Fiber.interrupt(fiber))
    })
  })
