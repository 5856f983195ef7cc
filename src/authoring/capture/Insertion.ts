/* What a person has put into a longer text, which a Run must otherwise leave as it finds it, with its formatting. */

export interface Insertion {
  readonly text: string
  /** Neither, at its end. */
  readonly after?: string
  readonly before?: string
}

const MOST_WORDS = 8

/** As few words of a line as stand only once in the whole. */
const anchorIn = (whole: string, line: string, side: "after" | "before"): string | undefined => {
  const words = line.match(side === "after" ? /\S+\s*/g : /\s*\S+/g) ?? []
  return [...Array(Math.min(MOST_WORDS, words.length)).keys()]
    .map((more) => (side === "after" ? words.slice(-more - 1) : words.slice(0, more + 1)).join(""))
    .find((anchor) => whole.split(anchor).length === 2 && !anchor.includes("${{"))
}

/** "date " before "due" is also "ate d" after its "d". The place that leaves an example whole is the one meant. */
export const insertionIn = (old: string, now: string, examples: ReadonlyArray<string>): Insertion | undefined => {
  const length = now.length - old.length
  if (length <= 0 || old.trim() === "") return undefined
  let last = 0
  while (last < old.length && old[last] === now[last]) last++
  if (!now.endsWith(old.slice(last))) return undefined
  const places = [last]
  for (let at = last - 1; at >= 0 && old[at] === now[at + length]; at--) places.push(at)
  const textAt = (at: number): string => now.slice(at, at + length)
  const at = places.find((place) => examples.some((example) => example && textAt(place).includes(example))) ?? last
  const text = textAt(at)
  if (at === old.length) return { text }
  const after = anchorIn(old, old.slice(0, at).split("\n").at(-1) ?? "", "after")
  const before = anchorIn(old, old.slice(at).split("\n")[0] ?? "", "before")
  return after ? { text, after } : before ? { text, before } : undefined
}
