import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Diagnostic, orOn, type Work } from "../domain/Diagnostic.js"
import { canonical } from "../domain/Digest.js"
import type { Json } from "../domain/Json.js"
import { History, hasSucceeded, historyOf } from "../journal/History.js"
import { idOfKey, ONCE, stepsWithKey } from "../journal/Once.js"
import type { Store } from "../journal/Store.js"
import { CurrentRun, type Run, unjournaled } from "../tool/Run.js"
import type { Job } from "./Execution.js"
import { interpret } from "./Interpreter.js"

/* A Run that skips a step for its `once` key has `null` for it. A batch's results show what the step gave at first. */

interface SkippedStep {
  readonly step: string
  /** The Run that did it. Absent where its key has been freed since. */
  readonly runId?: string | undefined
  /** What it gave there. Absent where that is no longer known. */
  readonly output?: Json | undefined
}

export interface Repeat {
  readonly skipped: ReadonlyArray<SkippedStep>
  /** The Flow's output, had those steps given that here. Absent where it cannot be worked out. */
  readonly output?: Json
}

export const showSkipped = (skipped: ReadonlyArray<SkippedStep>): string =>
  skipped
    .map(({ step, runId }) => `skipped ${step}, done by ${runId ? `the Run ${runId}` : "an earlier Run"}`)
    .join("; ")

const firstOf = (store: Store, step: string, digest: string): Work<SkippedStep> =>
  Effect.gen(function* () {
    const key = yield* ONCE.read(store, idOfKey(digest)).pipe(orOn("state.damaged", undefined))
    if (key?.state !== "done") return { step }
    const { runId, output } = key
    if (output !== undefined) return { step, runId, output }
    const done = (yield* stepsWithKey(store, runId, digest)).find((past) => hasSucceeded(past) && !past.end?.unrun)
    return { step, runId, output: done?.end?.output }
  })

/** Works the Flow's expressions out again, and runs no Tool. */
const recollecting = (
  history: History,
  skipped: ReadonlyArray<SkippedStep>,
  firstRuns: Effect.Effect<ReadonlyArray<History>>,
): Run => {
  const firsts = new Map(skipped.map(({ step, output = null }) => [step, output]))
  return {
    ...unjournaled(),
    flow: ({ name }, body) => body(history.settingOf(name, 1)),
    step: ({ path, tool, input }, body) =>
      Effect.gen(function* () {
        if (firsts.has(path)) return firsts.get(path) ?? null
        if (!tool) return yield* body(1)
        const own = history.steps.get(path)
        if (own?.end?.diagnostic) return yield* new Diagnostic(own.end.diagnostic)
        const isSame = (past: typeof own): boolean =>
          hasSucceeded(past) && canonical(past?.start?.input) === canonical(input)
        // A step that depends on a skipped one was left out here, or was asked something else.
        const past = isSame(own) ? own : ((yield* firstRuns).map(({ steps }) => steps.get(path)).find(isSame) ?? own)
        const failure = history.end?.diagnostic
        return failure && !hasSucceeded(past) ? yield* new Diagnostic(failure) : (past?.end?.output ?? null)
      }),
    warn: () => Effect.void,
  }
}

/** Undefined where the Run skipped nothing that another had done. */
export const repeatOf = ({ runId, compiled, input }: Job, history: History, store: Store): Work<Repeat | undefined> =>
  Effect.gen(function* () {
    const keyed = [...history.steps].flatMap(([path, past]) =>
      past.start?.once && past.end?.unrun === "once" && hasSucceeded(past) ? { path, digest: past.start.once } : [],
    )
    const all = yield* Effect.forEach(keyed, ({ path, digest }) => firstOf(store, path, digest))
    const skipped = all.filter((first) => first.runId !== runId)
    if (skipped.length === 0) return undefined
    const firstRuns = yield* Effect.cached(
      Effect.forEach(new Set(skipped.flatMap((first) => first.runId ?? [])), (id) =>
        Effect.orElseSucceed(historyOf(store, id), () => new History()),
      ),
    )
    const output = yield* Effect.option(
      Effect.provideService(interpret(compiled, input), CurrentRun, recollecting(history, skipped, firstRuns)),
    )
    return { skipped, ...(Option.isSome(output) && { output: output.value }) }
  })
