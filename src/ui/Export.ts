import * as Effect from "effect/Effect"
import { readRun, readSnapshot, type Source } from "../app/runs/Answers.js"
import { entryViews, runView } from "../app/runs/RunView.js"
import { Diagnostic } from "../core/domain/Diagnostic.js"
import { MIB } from "../host/Files.js"
import { documentOf } from "./Document.js"

const MAX_SNAPSHOT_CHARACTERS = 64 * MIB
const MAX_RUN_CHARACTERS = 64 * MIB

const tooLarge = (message: string): Diagnostic =>
  new Diagnostic({ code: "inspect.too_large", message, hint: "See it with browserflow inspect, without --out." })

/** One Run as a page that loads nothing. Where its snapshots are too many, the latest are kept. */
export const exportRun = (source: Source, runId: string): Effect.Effect<string, Diagnostic> =>
  Effect.gen(function* () {
    const reading = yield* readRun(source, runId)
    const { entries } = reading
    const views = [runView(reading), entryViews(entries)]
    if (views.reduce((size, view) => size + JSON.stringify(view).length, 0) > MAX_RUN_CHARACTERS)
      return yield* tooLarge(`this Run would make a page of more than ${MAX_RUN_CHARACTERS / MIB} MiB.`)
    const answers: Record<string, unknown> = { [`runs/${runId}`]: views[0], [`runs/${runId}/entries`]: views[1] }
    const assets = new Map<string, number>()
    let room = MAX_SNAPSHOT_CHARACTERS
    const shared = (asset: string): number => {
      if (!assets.has(asset)) room -= asset.length
      return assets.set(asset, assets.get(asset) ?? assets.size).get(asset) ?? 0
    }
    for (const digest of new Set(
      entries.flatMap((entry) => (entry.kind === "snapshot" ? entry.digest : [])).reverse(),
    )) {
      const read =
        room > 0
          ? readSnapshot(source, runId, digest)
          : Effect.fail(tooLarge("this snapshot did not fit into the file."))
      answers[`runs/${runId}/snapshots/${digest}`] = yield* Effect.match(read, {
        onFailure: (failure) => ({ failure: failure.toJSON() }),
        onSuccess: (snapshot) => {
          room -= JSON.stringify(snapshot.document).length
          return { ...snapshot, assets: snapshot.assets.map(shared) }
        },
      })
    }
    return documentOf({ runId, answers, assets: [...assets.keys()] })
  })
