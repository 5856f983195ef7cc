import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { attempt } from "../../core/domain/Diagnostic.js"
import { isRunId } from "../../core/journal/RunId.js"
import type { Store } from "../../core/journal/Store.js"
import { namesIn, showPath, writeWhole } from "../Files.js"
import { stateFolder } from "../workspace/Workspace.js"

const POLL = "200 millis"
/** How long a Run that a Rider could not take is passed over. Most likely another Rider has it. */
const BACK_OFF = "1 second"

/** An empty file for each Run that is to be done. It stays until the Run has ended, so a Rider's death loses nothing. */
export const fileQueue = (workspace: string): Pick<Store, "enqueue" | "serve"> => {
  const folder = join(stateFolder(workspace), "queue")
  const waiting = (): Array<string> => namesIn(folder).filter(isRunId).sort().reverse()
  return {
    enqueue: (runId) =>
      attempt(() => {
        if (!existsSync(join(folder, runId))) writeWhole(join(folder, runId), "", showPath(workspace, folder))
      }),
    serve: ({ concurrency, stop, work }) => {
      const taken = new Set<string>()
      let backlog: Array<string> = []
      const workOnNext = Effect.suspend(() => {
        if (backlog.length === 0) backlog = waiting().filter((id) => !taken.has(id))
        const runId = backlog.pop()
        if (runId === undefined) return Effect.sleep(POLL)
        if (!existsSync(join(folder, runId))) return Effect.void
        taken.add(runId)
        return Effect.flatMap(work(runId), (isDone) => {
          if (isDone) rmSync(join(folder, runId), { force: true })
          const offerAgain = Effect.sync(() => void taken.delete(runId))
          return isDone ? offerAgain : offerAgain.pipe(Effect.delay(BACK_OFF), Effect.fork, Effect.asVoid)
        })
      })
      const lane = Effect.repeat(workOnNext, { until: () => stop.aborted })
      return Effect.replicateEffect(lane, concurrency, { concurrency, discard: true })
    },
  }
}
