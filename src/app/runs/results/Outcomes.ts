import * as Effect from "effect/Effect"
import { attempt, type Work } from "../../../core/domain/Diagnostic.js"
import type { Json } from "../../../core/domain/Json.js"
import { fromValue } from "../../../core/domain/Source.js"
import { repeatOf } from "../../../core/engine/Repeat.js"
import { catalogOf } from "../../../core/engine/Replay.js"
import { type Compiled, compile } from "../../../core/flow/Compile.js"
import type { History } from "../../../core/journal/History.js"
import { toolboxOf } from "../../../host/workspace/Toolbox.js"
import type { RowReport } from "../../batch/Batches.js"
import type { Patience } from "../Patience.js"
import type { KnownRun, RunIndex } from "../RunIndex.js"
import type { Counts } from "../Views.js"

const DAMAGE = { code: "journal.damaged", message: "its Journal cannot be read." } as const

/** How a Run, or a row of a batch, stands. */
export interface Outcome extends Partial<Omit<RowReport, "status">> {
  readonly status: keyof Counts
  /** That of the last Run of its Flow that succeeded with the same inputs. */
  readonly before?: Outcome | undefined
  readonly startedAt?: string | undefined
}

/**
 * It knows which outputs are dates, and what a step that was skipped would have given. Looking at Runs executes none of
 * the workspace's code, so a Flow that uses a custom Pack does without.
 */
export const compiledOf = (spec: Json | undefined, sources: History["sources"]): Effect.Effect<Compiled | undefined> =>
  Effect.orElseSucceed(
    attempt(() => compile({ source: fromValue(spec), tools: [] }, catalogOf({ sources }, toolboxOf([])))),
    () => undefined,
  )

export const outcomeIn = ({ flows: [flow], end, warnings }: History): Omit<Outcome, "status"> => ({
  ...(flow?.output !== undefined && { output: flow.output }),
  ...(end?.diagnostic && { diagnostic: end.diagnostic }),
  warnings,
})

/** The outcomes that one table needs. Each Journal is read once, until it changes. */
export class Outcomes {
  private readonly known = new WeakMap<KnownRun, Outcome>()

  constructor(
    private readonly index: RunIndex,
    /** Given for a batch, whose results show what a step that its `once` key skipped gave at first. */
    private readonly compiled?: Compiled | undefined,
  ) {}

  /** Undefined where there was no time to read it. */
  of(run: KnownRun, hasTime: Patience): Work<Outcome | undefined> {
    const known = this.known.get(run)
    return known || !hasTime() ? Effect.succeed(known) : this.read(run)
  }

  private read(run: KnownRun): Work<Outcome> {
    return Effect.gen(this, function* () {
      const { index, compiled } = this
      const history = yield* index.read(run)
      const { runId, status, startedAt } = run.summary
      const { input } = history.flows[0]?.start ?? {}
      const repeat = compiled && input && (yield* repeatOf({ runId, compiled, input }, history, index.store))
      const damage = status === "damaged" && { diagnostic: DAMAGE }
      const outcome = { runId, status, startedAt, ...(input && { input }), ...outcomeIn(history), ...repeat, ...damage }
      this.known.set(run, outcome)
      return outcome
    })
  }

  /** For each of these sets of inputs, the outcome of the first of the Runs that had it. Undefined where time ran out. */
  firstWith(
    identities: ReadonlySet<string>,
    runs: Iterable<KnownRun>,
    hasTime: Patience,
  ): Work<ReadonlyMap<string, Outcome> | undefined> {
    return Effect.gen(this, function* () {
      const found = new Map<string, Outcome>()
      const isWanted = ({ gist }: KnownRun): boolean =>
        !gist || (identities.has(gist.identity) && !found.has(gist.identity))
      for (const run of runs) {
        if (found.size === identities.size) break
        if (!isWanted(run)) continue
        const outcome = yield* this.of(run, hasTime)
        if (!outcome) return undefined
        if (isWanted(run)) found.set(run.gist?.identity ?? "", outcome)
        else this.known.delete(run)
      }
      return found
    })
  }
}
