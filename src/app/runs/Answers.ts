import * as Effect from "effect/Effect"
import { attempt, type Work } from "../../core/domain/Diagnostic.js"
import { quote } from "../../core/domain/Text.js"
import type { Batch } from "../../core/journal/Batch.js"
import { isRunId } from "../../core/journal/RunId.js"
import { Store } from "../../core/journal/Store.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { batchView } from "./BatchView.js"
import { changesBetween } from "./Changes.js"
import { entryViews, findInShortened } from "./Entries.js"
import { chartOf } from "./Points.js"
import { readRun, readSnapshot, unknown } from "./Reading.js"
import { oncePer, Recent } from "./Recent.js"
import { listRecordings, readRecording } from "./Recordings.js"
import { indexOf, type RunIndex } from "./RunIndex.js"
import { runList } from "./RunList.js"
import { advisedRunView, type Reading } from "./RunView.js"
import { Attachment, saveResults, showResults } from "./results/Answers.js"
import { readDownload } from "./results/Downloads.js"
import { type Results, resultsOfBatch, resultsOfRun } from "./results/Results.js"
import type { BatchView } from "./Views.js"

/* All that the page can ask. Nothing here writes. */

export { UNKNOWN } from "./Reading.js"
export { Attachment }

const findBatch = (index: RunIndex, batchId: string): Work<Batch> =>
  Effect.flatMap(isRunId(batchId) ? index.batch(batchId) : Effect.succeed(undefined), (batch) =>
    batch ? Effect.succeed(batch) : unknown(`batch ${quote(batchId)}`).within({ hint: "It may have been pruned." }),
  )

const showBatch = (index: RunIndex, batchId: string): Work<BatchView> =>
  Effect.gen(function* () {
    const rows = [...(yield* index.runs).values()].filter(({ summary }) => summary.batch === batchId)
    return batchView(batchId, yield* findBatch(index, batchId), rows)
  })

const recentResults = oncePer((_: RunIndex) => new Recent<{ readonly of: object; readonly results: Results }>(3))

const findResults = (index: RunIndex, kind: string, id: string, file: Reading | undefined): Work<Results, Store> =>
  Effect.gen(function* () {
    const of = kind === "runs" ? yield* readRun(id, file) : yield* findBatch(index, id)
    const last = recentResults(index).get(id)
    if (last?.of === of) return last.results
    const results = yield* "entries" in of ? resultsOfRun(index, of) : resultsOfBatch(index, id, of)
    return recentResults(index).set(id, { of, results }).results
  })

/** Answers a path under `api/`, given as its decoded segments, with its type in a Views.ts or with an `Attachment`. */
export const answer = (
  segments: ReadonlyArray<string>,
  query: URLSearchParams,
  file: Reading | undefined,
): Work<object, Home> =>
  Effect.gen(function* () {
    const [kind = "", name = "", , item = "", , since = ""] = segments
    const index = indexOf(yield* Store)
    const { folder } = yield* Workspace
    const asked = (name: string): string | undefined => query.get(name) ?? undefined
    switch (segments.map((segment, index) => (index % 2 === 1 ? "*" : segment)).join("/")) {
      case "runs":
        return yield* runList(index, {
          flow: asked("flow"),
          status: asked("status"),
          count: Number(asked("count")) || 100,
        })
      case "runs/*":
        return yield* advisedRunView(yield* readRun(name, file))
      case "runs/*/entries":
        return entryViews(yield* readRun(name, file))
      case "runs/*/entries/*":
        return (yield* readRun(name, file)).entries[Number(item) - 1] ?? (yield* unknown("such entry"))
      case "runs/*/found":
        return findInShortened(yield* readRun(name, file), asked("find") ?? "")
      case "runs/*/snapshots/*":
        return yield* readSnapshot(name, item)
      case "batches/*":
        return yield* showBatch(index, name)
      case "runs/*/results":
      case "batches/*/results":
        return yield* showResults(yield* findResults(index, kind, name, file), query)
      case "runs/*/results/*":
      case "batches/*/results/*":
        return yield* saveResults(yield* findResults(index, kind, name, file), item, query)
      case "files/*":
        return new Attachment(name, yield* attempt(() => readDownload(folder, asked("path") ?? "", name)))
      case "flows/*":
        return yield* chartOf(index, name)
      case "recordings":
        return yield* attempt(() => listRecordings(folder))
      case "recordings/*/versions/*":
        return yield* attempt(() => readRecording(folder, name, item))
      case "recordings/*/versions/*/since/*":
        return yield* attempt(() =>
          changesBetween(readRecording(folder, name, since), readRecording(folder, name, item)),
        )
      default:
        return yield* unknown("such page")
    }
  })
