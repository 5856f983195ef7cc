import { type Confirmation, canonical, type Evidence, type Proof } from "browserflow/pack"

/* An op that was done several times, in a loop or for several examples, keeps what held each time. */

const isSame = (a: unknown, b: unknown): boolean => canonical(a ?? null) === canonical(b ?? null)

/** Undefined where the two are not even one kind of element. */
export const commonEvidence = (a: Evidence | undefined, b: Evidence): Evidence | undefined => {
  if (a?.tag !== b.tag || a.role !== b.role || a.byRole !== b.byRole) return undefined
  const frame = b.frame && commonEvidence(a.frame, b.frame)
  const isSameRow = isSame(a.row, b.row)
  if ((a.frame && !frame) || (!isSameRow && (a.repeated || b.repeated))) return undefined
  const holds = (clue: Evidence["clues"][number]): boolean =>
    b.clues.some((other) => isSame(clue, other)) &&
    (clue.unique !== "row" || isSameRow) &&
    (clue.by !== "path" || a.outline === b.outline)
  const varying = isSame(a.varying, b.varying) ? a.varying : undefined
  return { ...a, clues: a.clues.filter(holds), row: isSameRow ? a.row : undefined, varying, frame }
}

/** A key with a blank for the one part of its path in which another differs, as a record's own name does. */
const blanked = (key: string, others: ReadonlyArray<string | undefined>): string => {
  if (others.includes(key)) return key
  const parts = key.split("/")
  const differences = others.flatMap((other) => {
    const theirs = other?.split("/") ?? []
    const differing = parts.flatMap((part, index) => (part === theirs[index] || part === "*" ? [] : index))
    return theirs.length === parts.length && differing.length === 1 && differing[0] !== 0 ? differing : []
  })
  return parts.map((part, index) => (index === differences[0] ? "*" : part)).join("/")
}

const commonConfirmation = (a: Confirmation, b: Confirmation): Confirmation => {
  const shows = a.shows.filter((text) => b.shows.includes(text))
  return {
    ...a,
    writes: a.writes.map((key) => blanked(key, b.writes)),
    // With no text in common, a Run is better stopped than passed on the status alone.
    shows: shows.length > 0 || (a.at !== undefined && b.at !== undefined) ? shows : a.shows,
    at: a.at && blanked(a.at, [b.at]),
  }
}

const commonProof = (a: Proof, b: Proof): Proof => {
  const theirs = b.sources?.map(({ at }) => at) ?? []
  const marks = b.marks && a.marks?.filter((mark) => b.marks?.includes(mark))
  return {
    ...b,
    ...a,
    asks: a.asks && b.asks ? [...new Set([...a.asks, ...b.asks])] : (a.asks ?? b.asks),
    sources: a.sources?.map((source) => ({ ...source, at: source.at && blanked(source.at, theirs) })) ?? b.sources,
    marks: marks ?? a.marks ?? b.marks,
  }
}

interface Way {
  readonly way: string
  readonly confirmation?: Confirmation | undefined
}

/** "Saved" may say one thing where a record was added and another where it was changed, so each way keeps its own. */
export const agreeOn = (
  all: ReadonlyArray<Proof & { readonly way: string }>,
): Proof & { readonly ways: ReadonlyArray<Way> | undefined } => {
  const byWay = new Map<string, Confirmation>()
  for (const { way, confirmation } of all) {
    const earlier = byWay.get(way)
    if (confirmation) byWay.set(way, earlier ? commonConfirmation(earlier, confirmation) : confirmation)
  }
  const [confirmation] = byWay.values()
  const ways = [...byWay].flatMap(([way, own]) => (isSame(own, confirmation) ? [] : { way, confirmation: own }))
  const proof = all.map(({ way: _, ...each }): Proof => each).reduce(commonProof)
  return { ...proof, confirmation, ways: ways.length > 0 ? ways : undefined }
}
