import * as Effect from "effect/Effect"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { quote } from "../../core/domain/Text.js"
import { type Pruned, prune, type Rules } from "../../core/engine/Prune.js"
import { BATCHES } from "../../core/journal/Batch.js"
import { isRunId } from "../../core/journal/RunId.js"
import { type Journal, type RunSummary, Store } from "../../core/journal/Store.js"
import { readJournal } from "../../host/store/JournalFile.js"
import type { Home } from "../Home.js"
import { isFile, pathOf } from "../Paths.js"

/** Newest first, and the number of those that the limit has left out. */
export const listRuns = (limit?: number): Work<{ runs: ReadonlyArray<RunSummary>; older: number }, Store> =>
  Effect.gen(function* () {
    const store = yield* Store
    const runs = yield* store.list(limit)
    return { runs, older: limit === undefined ? 0 : (yield* store.ids).length - runs.length }
  })

export const pruneRuns = (rules: Rules): Work<Pruned, Store> => Effect.flatMap(Store, (store) => prune(store, rules))

/** By its id, a unique prefix of that, or `last`. */
export const findRun = (name: string): Work<string, Store> =>
  Effect.gen(function* () {
    const store = yield* Store
    const ids = yield* store.ids
    const found =
      name === "last" ? ids.slice(0, 1) : ids.filter((id) => name !== "" && id.startsWith(name.toUpperCase()))
    const [id] = found
    if (id !== undefined && found.length === 1) return id
    const isBatch = isRunId(name) && (yield* BATCHES.read(store, name)) !== undefined
    const message =
      found.length > 1
        ? `${found.length} Runs start with ${quote(name)}: ${found.slice(0, 4).join(", ")}${found.length > 4 ? ", …" : ""}.`
        : name === "last"
          ? `there is no Run in ${store.location} yet.`
          : isBatch
            ? `${name} is a batch, and each of its rows is a Run with an id of its own.`
            : `there is no Run and no Journal ${quote(name, 200)}.`
    return yield* new Diagnostic({
      code: found.length > 1 ? "run.ambiguous" : "run.unknown",
      message,
      hint: '"browserflow runs" lists the Runs.',
    })
  })

export const isJournalFile = (name: string): Work<boolean, Home> =>
  name === "last" ? Effect.succeed(false) : isFile(name)

/** Of a Run that `findRun` finds, or at a path. */
export const findJournal = (name: string): Work<Journal, Home> =>
  Effect.gen(function* () {
    if (!(yield* isJournalFile(name))) return yield* (yield* Store).read(yield* findRun(name))
    const path = yield* pathOf(name)
    return { location: name, entries: yield* attempt(() => readJournal(path, name)) }
  })
