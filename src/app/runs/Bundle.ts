import * as Effect from "effect/Effect"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import type { Snapshot } from "../../core/domain/Snapshot.js"
import type { Store } from "../../core/journal/Store.js"
import { MIB } from "../../host/Files.js"
import type { Home } from "../Home.js"
import { entryViews } from "./Entries.js"
import { type Inspected, readRun, readSnapshot } from "./Reading.js"
import { advisedRunView } from "./RunView.js"
import type { Bundle } from "./Views.js"

const MAX_SNAPSHOT_CHARACTERS = 64 * MIB
const MAX_RUN_CHARACTERS = 64 * MIB

const tooLarge = (message: string): Diagnostic =>
  new Diagnostic({ code: "inspect.too_large", message, hint: "See it with browserflow inspect, without --out." })

/** All the answers about one Run, for a page that loads nothing. Where its snapshots are too many, the latest are kept. */
export const bundleOf = ({ runId, file }: Inspected): Work<Bundle, Home> =>
  Effect.gen(function* () {
    const reading = yield* readRun(runId, file)
    const { entries } = reading
    const views = [yield* advisedRunView(reading), entryViews(reading)]
    if (views.reduce((size, view) => size + JSON.stringify(view).length, 0) > MAX_RUN_CHARACTERS)
      return yield* tooLarge(`this Run would make a page of more than ${MAX_RUN_CHARACTERS / MIB} MiB.`)
    const answers: Record<string, unknown> = { [`runs/${runId}`]: views[0], [`runs/${runId}/entries`]: views[1] }
    const assets = new Map<string, number>()
    let room = MAX_SNAPSHOT_CHARACTERS
    const shared = (asset: string): number => {
      if (!assets.has(asset)) room -= asset.length
      return assets.set(asset, assets.get(asset) ?? assets.size).get(asset) ?? 0
    }
    const digests = entries.flatMap((entry) => (entry.kind === "snapshot" ? entry.digest : []))
    for (const digest of new Set(digests.reverse())) {
      const read: Work<Snapshot, Store> =
        room > 0 ? readSnapshot(runId, digest) : Effect.fail(tooLarge("this snapshot did not fit into the file."))
      answers[`runs/${runId}/snapshots/${digest}`] = yield* Effect.match(read, {
        onFailure: (failure) => ({ failure: failure.toJSON() }),
        onSuccess: (snapshot) => {
          room -= JSON.stringify(snapshot.document).length
          return { ...snapshot, assets: snapshot.assets.map(shared) }
        },
      })
    }
    return { runId, answers, assets: [...assets.keys()] }
  })
