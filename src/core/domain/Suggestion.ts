import { distance } from "fastest-levenshtein"

/** The known name that a mistyped one most likely stands for. */
export const nearest = (name: string, known: Iterable<string>): string | undefined => {
  const typed = name.toLowerCase()
  const [best] = [...known]
    .map((candidate) => ({ candidate, edits: distance(typed, candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits)
  return best && best.edits <= Math.min(typed.length - 1, Math.max(2, typed.length / 3)) ? best.candidate : undefined
}

/** A hint for a name that is not among the known ones. */
export const suggest = (name: string, known: Iterable<string>): string => {
  const names = [...known]
  const match = nearest(name, names)
  if (match !== undefined) return `Did you mean "${match}"?`
  return names.length === 0 ? "There are none." : `Known: ${names.join(", ")}.`
}
