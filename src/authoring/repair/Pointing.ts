import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import { showFinder } from "../../core/domain/Locator.js"
import type { Candidate } from "../../page/repair/Protocol.js"
import type { Part } from "./Parts.js"
import type { Proposal } from "./Rank.js"
import type { Surveyor } from "./Surveyor.js"

const wordsFor = ({ use, target, each, field }: Part): string => {
  const what = use === "rows" ? "a row of the list" : field ? "the value" : "the element"
  return `Click on ${what} that was ${showFinder(target)}${each ? ", in the first row" : ""}.`
}

const whyNot = ({ field, isMeant }: Part): string =>
  [
    field?.type || field?.pattern
      ? `That does not read as ${field.type ?? "its pattern"}`
      : "That will not do for this op",
    isMeant ? ", or no target of the same meaning finds it" : "",
    ". Try another.",
  ].join("")

/**
 * Has a person point until they hit an element that will do, or give up. `candidatesWith` gives those that will, where
 * the op's kind of element is no bar to the one that is named.
 */
export const pointAt = (
  part: Part,
  surveyor: Surveyor,
  candidatesWith: (id: number) => Work<ReadonlyArray<Candidate>>,
): Work<Proposal | undefined> =>
  Effect.gen(function* () {
    for (let note = ""; ; note = whyNot(part)) {
      const ids = yield* surveyor.pointed({ words: wordsFor(part), note })
      if (ids === "cancelled") return undefined
      const candidates = ids[0] === undefined ? [] : yield* candidatesWith(ids[0])
      const [candidate] = ids.flatMap((id) => candidates.filter((each) => each.id === id))
      if (candidate) return { candidate, score: 1, reasons: ["it was pointed at"], vetoes: [] }
    }
  }).pipe(Effect.ensuring(Effect.ignore(surveyor.stopPointing)))
