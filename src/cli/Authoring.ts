import * as Effect from "effect/Effect"
import type { DiagnosticData } from "../core/domain/Diagnostic.js"
import { CurrentRun } from "../core/tool/Run.js"
import { prepareState } from "../host/workspace/Workspace.js"
import type { Context } from "./Context.js"
import { say, showDiagnostic } from "./Terminal.js"

/** Recording and repairing use the browser outside any Run. Their warnings are said as they come, and kept. */
export interface Authoring {
  readonly warnings: ReadonlyArray<DiagnosticData>
  readonly warn: (warning: DiagnosticData) => Effect.Effect<void>
  readonly around: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
}

export const authoring = ({ workspace }: Context): Authoring => {
  const warnings: Array<DiagnosticData> = []
  const warn = (warning: DiagnosticData): Effect.Effect<void> =>
    Effect.sync(() => {
      warnings.push(warning)
      say(showDiagnostic("!", warning))
    })
  // Downloads go there. A workspace that cannot be written says so when the Recording is saved.
  const prepare = Effect.ignore(Effect.try(() => prepareState(workspace)))
  return {
    warnings,
    warn,
    around: (work) =>
      Effect.andThen(prepare, Effect.provideService(work, CurrentRun, { ...CurrentRun.defaultValue(), warn })),
  }
}
