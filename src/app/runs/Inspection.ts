import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import type { Home } from "../Home.js"
import { FILE_RUN } from "./Answers.js"
import { findJournal, findRun, isJournalFile } from "./Runs.js"
import { type Reading, readDespiteDamage } from "./RunView.js"

/** A Run that the inspector is to open with. */
export interface Inspected {
  readonly runId: string
  /** Set where it is a Journal file, and so not in the Store. */
  readonly file?: Reading | undefined
}

export const findInspected = (name: string): Work<Inspected, Home> =>
  Effect.gen(function* () {
    if (!(yield* isJournalFile(name))) return { runId: yield* findRun(name) }
    const file = yield* readDespiteDamage(findJournal(name))
    // With nothing to show, say why.
    if (file.entries.length === 0) yield* findJournal(name)
    return { runId: FILE_RUN, file }
  })
