import { type Json, toJson } from "../../core/domain/Json.js"
import type { Entry } from "../../core/journal/Entry.js"
import type { Journal } from "../../core/journal/Store.js"
import { oncePer } from "./Recent.js"
import { textOfEntry } from "./Search.js"
import { titleOf } from "./Steps.js"
import { shortened } from "./Values.js"
import type { EntryView } from "./Views.js"

const ENTRY_ROOM = 4000

const fieldsOf = ({ at: _, kind: __, ...fields }: Entry): Json => toJson(fields)

export const entryViews = oncePer(({ entries }: Journal): ReadonlyArray<EntryView> => {
  // An intent comes before the other entries of its call.
  const titles = new Map<string, string>()
  return entries.map((entry, index) => {
    const call = "call" in entry ? `${entry.call} ${entry.step}` : ""
    if (entry.kind === "intent") titles.set(call, titleOf(entry))
    return {
      at: Date.parse(entry.at) - Date.parse(entries[0]?.at ?? entry.at),
      kind: entry.kind,
      step: "step" in entry ? entry.step : undefined,
      title: titles.get(call),
      fields: shortened(fieldsOf(entry), index + 1, ENTRY_ROOM),
    }
  })
})

const shortenedIn = oncePer((journal: Journal) =>
  journal.entries.flatMap((entry, index) =>
    entryViews(journal)[index]?.fields.wholeAt ? { number: index + 1, text: textOfEntry(entry, fieldsOf(entry)) } : [],
  ),
)

/** The numbers of the entries that hold a text, among those of which the page has only a part. */
export const findInShortened = (journal: Journal, wanted: string): ReadonlyArray<number> =>
  wanted ? shortenedIn(journal).flatMap(({ number, text }) => (text.includes(wanted.toLowerCase()) ? number : [])) : []
