import * as Effect from "effect/Effect"
import type { DiagnosticData, Work } from "../../core/domain/Diagnostic.js"
import { warn } from "../../core/tool/Call.js"
import { CurrentRun } from "../../core/tool/Run.js"
import { prepareState, Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import type { NamedSecrets } from "../Secrets.js"
import * as World from "../World.js"

/** Recording and repairing use the browser outside any Run, in a World of their own. */
export interface Authoring {
  readonly world: World.Options & { readonly secrets: NamedSecrets }
  readonly onWarning: (warning: DiagnosticData) => void
}

export type Author = Home | World.World | World.Parts

/** The work gets the list of its warnings, which grows as they come up. */
export const warned = <A, R>(
  work: (warnings: ReadonlyArray<DiagnosticData>) => Work<A, R>,
  onWarning?: Authoring["onWarning"],
): Work<A, R> =>
  Effect.suspend(() => {
    const warnings: Array<DiagnosticData> = []
    const keep = (warning: DiagnosticData): Effect.Effect<void> =>
      Effect.sync(() => {
        warnings.push(warning)
        onWarning?.(warning)
      })
    return Effect.provideService(work(warnings), CurrentRun, { ...CurrentRun.defaultValue(), warn: keep })
  })

/** Downloads go there. A workspace that cannot be written says so when the Recording is saved. */
export const prepareDownloads: Effect.Effect<void, never, Workspace> = Effect.flatMap(Workspace, ({ folder }) =>
  Effect.ignore(Effect.try(() => prepareState(folder))),
)

/** Gives the warnings of the work too. */
export const authoring = <A extends object>(
  { world, onWarning }: Authoring,
  work: Work<A, Author>,
): Work<A & { readonly warnings: ReadonlyArray<DiagnosticData> }, Home> =>
  prepareDownloads.pipe(
    Effect.andThen(warned((warnings) => Effect.map(work, (result) => ({ ...result, warnings })), onWarning)),
    Effect.provide(World.layer({ ...world, isAuthoring: true })),
  )

/** Passes on what the World has to say of itself so far, such as that a secret is short. */
export const warnOfWorld: Work<void, World.World> = Effect.flatMap(World.World, (world) =>
  Effect.forEach(world.takeWarnings(), warn, { discard: true }),
)
