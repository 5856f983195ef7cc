import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { digestOf } from "../../core/domain/Digest.js"
import { execute, type Report, reportOf } from "../../core/engine/Execution.js"
import { resume } from "../../core/engine/Resume.js"
import { resolveInputs } from "../../core/flow/Inputs.js"
import type { Entry } from "../../core/journal/Entry.js"
import { historyOf } from "../../core/journal/History.js"
import { nextRunId } from "../../core/journal/RunId.js"
import { Store } from "../../core/journal/Store.js"
import { commandsFor } from "../advice/Commands.js"
import { type Remedy, remediesOf } from "../advice/Remedies.js"
import type { Home } from "../Home.js"
import { loadToolbox } from "../Tools.js"
import { layerRenewed, type Parts, World } from "../World.js"
import { holdKey, keyOutlived } from "./Keys.js"
import type { Offer } from "./Offers.js"

export interface CallRequest {
  readonly offer: Pick<Offer, "name" | "compiled">
  readonly input: Readonly<Record<string, unknown>>
  /** All calls of this offer with the same key are one Run. */
  readonly key?: string | undefined
  readonly observe: (entry: Entry) => void
}

export interface Answer {
  readonly report: Report
  readonly remedies: ReadonlyArray<Remedy>
  /** What a Run that has failed has done to the site. */
  readonly effect: "nothing" | "some commits" | "in doubt"
}

const runOf = ({ offer, input: given, key, observe }: CallRequest): Work<Report, Home | World> =>
  Effect.gen(function* () {
    const [store, world] = yield* Effect.all([Store, World])
    const { name, compiled } = offer
    const input = yield* attempt(() => resolveInputs(compiled.spec, given))
    const setting = { store, world, observe }
    const start = (runId: string): Work<Report> => execute({ runId, compiled, input }, setting)
    if (key === undefined)
      return yield* Effect.flatMap(Effect.andThen(world.prepare(compiled.spec), nextRunId(store)), start)

    const held = yield* holdKey({ name, key }, digestOf(input))
    const call = held.current ?? { runId: yield* nextRunId(store), input: digestOf(input) }
    const { runId } = call
    const place = { runId, journal: store.locationOf(runId), warnings: [] }
    if (call.output !== undefined) return reportOf(Either.right(call.output), place)
    const { flows, end } = yield* historyOf(store, runId)
    if (held.current && !(yield* store.has(runId))) return yield* keyOutlived(runId)
    if (end?.diagnostic) return reportOf(Either.left(new Diagnostic(end.diagnostic)), place)
    if (flows.length === 0) {
      yield* world.prepare(compiled.spec)
      yield* held.set(call)
    }
    // One that was cut off goes on as it would for `resume`, which does no commit twice.
    const report = yield* flows.length === 0
      ? start(runId)
      : resume(runId, { ...(yield* loadToolbox), ...setting, prepare: ({ spec }) => world.prepare(spec) })
    if (!report.diagnostic) yield* held.set({ ...call, output: report.output })
    return report
  }).pipe(Effect.scoped)

/** A journaled Run, on the browsers and logins that are open already, and with the secrets read afresh. */
export const callOffer = (request: CallRequest): Work<Answer, Home | World | Parts> =>
  Effect.gen(function* () {
    const report = yield* Effect.provide(runOf(request), layerRenewed)
    if (!report.diagnostic) return { report, remedies: [], effect: "nothing" }
    const history = yield* historyOf(yield* Store, report.runId)
    const effect = history.toSettle ? "in doubt" : history.committed.length > 0 ? "some commits" : "nothing"
    const diagnostic = (yield* commandsFor("anywhere")).inHint(report.diagnostic)
    return { report: { ...report, diagnostic }, remedies: yield* remediesOf(report.runId, "anywhere"), effect }
  })
