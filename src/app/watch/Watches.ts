import { rmSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { isMap, parseDocument } from "yaml"
import { attempt, Diagnostic, type DiagnosticData, type Work } from "../../core/domain/Diagnostic.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { quote } from "../../core/domain/Text.js"
import { secretsOf } from "../../core/flow/FlowSpec.js"
import { nextTick } from "../../core/flow/Schedule.js"
import { MIB, readText, writeWhole, writing } from "../../host/Files.js"
import type { Workspace } from "../../host/workspace/Workspace.js"
import { type FlowSource, load, noSchedule, watchSources, writtenIn } from "../rider/Sources.js"

/** A Flow in the workspace's `watches/`. Its Runs have `name` as their Flow's. */
export interface Watch {
  readonly name: string
  /** From the workspace. It can be run like any Flow's file. */
  readonly file: string
  /** What it tells of, in a sentence. */
  readonly description?: string | undefined
  /** The Tool's ref or the Flow's file that its first step uses, as it is written there. */
  readonly target?: string | undefined
  readonly cron?: string | undefined
  readonly timezone?: string | undefined
  readonly isPaused: boolean
  /** When its schedule next comes round, in milliseconds. A Rider's Standing says whether it will then run. */
  readonly next?: number | undefined
  /** The names of all the secrets that it needs, the address among them. */
  readonly secrets: ReadonlyArray<string>
  /** Why it cannot run, such as a mistake in its file or a Recording that is gone. */
  readonly problem?: DiagnosticData | undefined
}

export const describe = (source: FlowSource): Effect.Effect<Watch, never, Workspace> =>
  Effect.gen(function* () {
    const { file, watch: name = "" } = source
    const written = Either.getOrUndefined(yield* Effect.either(writtenIn(source)))
    const { flow } = yield* load(source)
    const schedule = written?.schedule
    const problem = Either.isLeft(flow) ? flow.left : schedule ? undefined : noSchedule(file)
    return {
      name,
      file,
      description: written?.description,
      target: written?.steps[0]?.use,
      cron: schedule?.cron,
      timezone: schedule?.timezone,
      isPaused: schedule?.paused ?? false,
      next: schedule && !schedule.paused && !problem ? nextTick(schedule, Date.now()) : undefined,
      secrets: written ? secretsOf(written) : [],
      problem: problem?.toJSON(),
    }
  })

/** By name. One with a fault is listed with its `problem`. */
export const listWatches: Work<ReadonlyArray<Watch>, Workspace> = Effect.flatMap(watchSources, Effect.forEach(describe))

/** Only a name that is listed gives a path. */
const find = (name: string): Work<FlowSource, Workspace> =>
  Effect.flatMap(watchSources, (sources) => {
    const found = sources.find(({ watch }) => watch === name)
    const hint =
      sources.length > 0
        ? suggest(
            name,
            sources.flatMap(({ watch }) => watch ?? []),
          )
        : undefined
    const unknown = new Diagnostic({ code: "watch.unknown", message: `there is no watch ${quote(name)}.`, hint })
    return found ? Effect.succeed(found) : unknown
  })

const setPaused = (name: string, isPaused: boolean): Work<Watch, Workspace> =>
  Effect.gen(function* () {
    const source = yield* find(name)
    const { path, file } = source
    const { schedule } = yield* writtenIn(source)
    if ((schedule?.paused ?? false) !== isPaused) {
      // As a document, so that a person's comments stay.
      const document = yield* attempt(() => parseDocument(readText({ path, file, maxBytes: 2 * MIB }), { merge: true }))
      const node = document.get("schedule")
      if (!isMap(node)) return yield* noSchedule(file)
      if (isPaused) node.set("paused", true)
      else node.delete("paused")
      yield* attempt(() => writeWhole(path, document.toString({ lineWidth: 0 }), file))
    }
    return yield* describe(source)
  })

/** Writes `paused: true` into its schedule. A Run that is under way ends as it would. */
export const pauseWatch = (name: string): Work<Watch, Workspace> => setPaused(name, true)

/** Goes on after a pause: at once if a tick was missed, and comparing with the last look before the pause. */
export const resumeWatch = (name: string): Work<Watch, Workspace> => setPaused(name, false)

/** Deletes its file. Its Runs stay. */
export const removeWatch = (name: string): Work<void, Workspace> =>
  Effect.flatMap(find(name), ({ path, file }) => writing(file, () => rmSync(path)))
