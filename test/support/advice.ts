import { Effect } from "effect"
import { remediesOf } from "../../src/app/advice/Remedies.js"
import { Store } from "../../src/core/journal/Store.js"
import { Workspace } from "../../src/host/workspace/Workspace.js"

/** The commands that are offered for a Run, without `browserflow` and the workspace. */
export const offered = async (store, folder, runId) => {
  const advice = remediesOf(runId, "here").pipe(
    Effect.provideService(Store, store),
    Effect.provideService(Workspace, { folder }),
  )
  return (await Effect.runPromise(advice)).flatMap(
    ({ command }) => command?.replace(/^\S+ | --workspace .*/g, "") ?? [],
  )
}
