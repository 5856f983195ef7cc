import { statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Either from "effect/Either"
import { decode } from "../../core/domain/Decode.js"
import { attempt, type Diagnostic, messageOf, type Work } from "../../core/domain/Diagnostic.js"
import { problemAt } from "../../core/domain/Source.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { FlowSpec } from "../../core/flow/FlowSpec.js"
import { realPath } from "../../host/Files.js"
import { INDEX_FILE } from "../../host/workspace/Recordings.js"
import { watchFile, watchNames } from "../../host/workspace/WatchFiles.js"
import { readSourceFile, Workspace } from "../../host/workspace/Workspace.js"
import { loadFlow } from "../Flows.js"
import { pathOf } from "../Paths.js"

/* The files of a Rider's Flows, and whether they have changed. They are polled, which works on every file system. */

export interface FlowSource {
  /** As users know it. */
  readonly file: string
  readonly path: string
  /** Its name, if it is one of the workspace's watches. */
  readonly watch?: string
}

export const watchSource = (workspace: string, name: string): FlowSource => ({
  file: watchFile(name),
  path: join(workspace, watchFile(name)),
  watch: name,
})

export const watchSources: Work<ReadonlyArray<FlowSource>, Workspace> = Effect.flatMap(Workspace, ({ folder }) =>
  attempt(() => watchNames(folder).map((name) => watchSource(folder, name))),
)

/** Without those that are watches, and so are kept anyway. */
export const givenSources = (files: ReadonlyArray<string>): Work<ReadonlyArray<FlowSource>, Workspace> =>
  Effect.gen(function* () {
    const watches = (yield* watchSources).map(({ path }) => realPath(path))
    const sources = yield* Effect.forEach(files, (file) => Effect.map(pathOf(file), (path) => ({ file, path })))
    return sources.filter(({ path }) => !watches.includes(realPath(path)))
  })

const stampOf = (path: string): string => {
  try {
    const { ino, size, ctimeMs } = statSync(path)
    return `${ino} ${size} ${ctimeMs}`
  } catch {
    return "unreadable"
  }
}

export interface Loaded {
  readonly flow: Either.Either<Compiled, Diagnostic>
  /** Whether its file, a Flow that it uses or the versions of the Recordings have changed since. */
  readonly isStale: () => boolean
}

export const load = ({ file, path, watch }: FlowSource): Effect.Effect<Loaded, never, Workspace> =>
  Effect.gen(function* () {
    const stamps = new Map<string, string>()
    const onRead = (read: string): void => void stamps.set(read, stampOf(read))
    onRead(join((yield* Workspace).folder, INDEX_FILE))
    const flow = yield* loadFlow(file, { path, onRead }).pipe(
      // No file may end a Rider that has other Flows to keep.
      Effect.catchAllDefect((defect) => problemAt({ file }, { code: "internal.error", message: messageOf(defect) })),
      // A copy under its old name would share the ticks and the memory of the first.
      Effect.filterOrFail(
        ({ spec }) => watch === undefined || spec.name === watch,
        ({ spec }) =>
          problemAt(
            { file },
            { code: "watch.invalid", message: `a watch has the name of its file, not ${spec.name}.` },
          ),
      ),
      Effect.either,
    )
    return { flow, isStale: () => [...stamps].some(([read, stamp]) => stampOf(read) !== stamp) }
  })

/** What the file says, also where it does not compile. */
export const writtenIn = ({ path, file }: FlowSource): Work<FlowSpec> =>
  attempt(() => {
    const code = "flow.invalid"
    return decode(FlowSpec, readSourceFile(path, file, { code }), { code, name: "the flow" })
  })

export const noSchedule = (file: string): Diagnostic => {
  const hint = 'Add one, such as schedule: { cron: "0 8 * * *", timezone: Europe/Berlin }, or use run --queue.'
  return problemAt({ file }, { code: "flow.invalid", message: "this Flow has no schedule.", hint })
}
