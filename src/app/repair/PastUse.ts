import * as Effect from "effect/Effect"
import type { DiagnosticData, Work } from "../../core/domain/Diagnostic.js"
import { isObject, type JsonObject } from "../../core/domain/Json.js"
import { History } from "../../core/journal/History.js"
import type { Store } from "../../core/journal/Store.js"
import { nameOf } from "../../core/tool/Ref.js"

const MOST_RUNS_READ = 1000

/** A Recording's step in a Run that failed. */
export interface FailedRun {
  readonly runId: string
  /** With its version. */
  readonly ref: string
  readonly input: JsonObject
  /** Absent where it was another step that failed. */
  readonly diagnostic: DiagnosticData | undefined
}

/** The last failed Run in which this Tool's own step failed, or else the last that used it at all. */
export const lastFailedRun = (store: Store, tool: string): Work<FailedRun | undefined> =>
  Effect.gen(function* () {
    const failed = (yield* store.list()).filter(({ status }) => status === "failed").slice(0, MOST_RUNS_READ)
    let used: FailedRun | undefined
    for (const { runId } of failed) {
      // It may have been pruned meanwhile.
      const { entries } = yield* Effect.orElseSucceed(store.read(runId), () => ({ entries: [] }))
      const steps = [...new History(entries).steps.values()].flatMap(({ start, end }) =>
        start?.tool && nameOf(start.tool) === tool && isObject(start.input)
          ? {
              runId,
              ref: start.tool,
              input: start.input,
              diagnostic: end?.diagnostic?.step === start.step ? end.diagnostic : undefined,
            }
          : [],
      )
      const broken = steps.find(({ diagnostic }) => diagnostic)
      if (broken) return broken
      used ??= steps.at(-1)
    }
    return used
  })
