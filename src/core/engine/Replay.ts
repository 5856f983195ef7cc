import * as Effect from "effect/Effect"
import { attempt, Diagnostic, type DiagnosticData, type Work } from "../domain/Diagnostic.js"
import type { Json, JsonObject } from "../domain/Json.js"
import { fromValue } from "../domain/Source.js"
import { type Compiled, compile, type Draft } from "../flow/Compile.js"
import { resolveInputs } from "../flow/Inputs.js"
import type { Entry } from "../journal/Entry.js"
import { History } from "../journal/History.js"
import { replaying } from "../journal/Replaying.js"
import { servicesOf } from "../journal/Services.js"
import type { Journal } from "../journal/Store.js"
import type { Catalog } from "../tool/Catalog.js"
import type { Implementation } from "../tool/Tool.js"
import { type Report, reportOf } from "./Execution.js"
import { interpret } from "./Interpreter.js"

/** Where the Tools of a past Run come from. */
export interface Toolbox {
  readonly catalog: Catalog
  /** Makes a Tool from the source that a Journal holds. */
  readonly revive: (ref: string, source: Json) => Implementation
}

/** The Journal's own Recordings, ahead of any others. */
export const catalogOf = ({ sources }: Pick<History, "sources">, { catalog, revive }: Toolbox): Catalog => [
  () =>
    [...sources]
      .filter(([ref]) => ref.startsWith("browser:"))
      .map(([ref, source]) => ({ ref, load: () => revive(ref, source) })),
  ...catalog,
]

interface PastFlow {
  readonly compiled: Compiled
  readonly input: JsonObject
}

/** The Flow that a Run executed, or an edited one on that Run's inputs. */
export const pastFlow = (history: History, location: string, toolbox: Toolbox, edited?: Draft): PastFlow => {
  const [flow] = history.flows
  if (!flow && history.steps.size === 1) {
    const message = `${location} ends before its Run began, so nothing was done.`
    throw new Diagnostic({ code: "journal.invalid", message, hint: "Start a new Run." })
  }
  if (!flow || history.isProgram) {
    const hint = "Run that program again under Replay.layer, from browserflow/testing."
    throw new Diagnostic({ code: "journal.invalid", message: `${location} is of a program, not of one Flow.`, hint })
  }
  const compiled = compile(edited ?? { source: fromValue(flow.start.spec), tools: [] }, catalogOf(history, toolbox))
  const kept = Object.entries(flow.start.input).filter(([name]) => Object.hasOwn(compiled.spec.inputs ?? {}, name))
  return { compiled, input: resolveInputs(compiled.spec, Object.fromEntries(kept)) }
}

export interface Options extends Toolbox {
  readonly edited?: Draft | undefined
  readonly observe?: ((entry: Entry) => void) | undefined
}

/** Executes a Run again from its Journal alone. It writes nothing. */
export const replay = ({ entries, location }: Journal, options: Options): Work<Report> =>
  Effect.gen(function* () {
    const history = new History(entries)
    const warnings: Array<DiagnosticData> = []
    const { run, finish } = replaying({
      history,
      edited: options.edited !== undefined,
      observe: (entry) => {
        if (entry.kind === "warning") warnings.push(entry.diagnostic)
        options.observe?.(entry)
      },
    })
    const loaded = yield* Effect.either(attempt(() => pastFlow(history, location, options, options.edited)))
    if (loaded._tag === "Left" && loaded.left.code !== "tool.digest_mismatch") return yield* loaded.left
    const result = yield* loaded.pipe(
      Effect.mapError(
        ({ message }) =>
          new Diagnostic({ code: "replay.diverged", message, hint: "The Tool's contract has changed since the Run." }),
      ),
      Effect.flatMap(({ compiled, input }) => Effect.tap(interpret(compiled, input), finish)),
      Effect.provide(servicesOf(run)),
      Effect.either,
    )
    return reportOf(result, { runId: run.id, journal: location, warnings })
  })
