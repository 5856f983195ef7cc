export const collapse = (text: string): string =>
  text
    .normalize()
    .replace(/[\u200b\u00ad]/g, "")
    .replace(/\s+/g, " ")
    .trim()

/** Signs carry meaning ("+" is not "−", nor "C" "C++"), unlike punctuation and decoration. */
const SIGN = /[+−]|(?<=\p{L})#|(?<![\p{L}\p{N}])-(?=\p{N})|(?<=\p{N})[.,:/-](?=\p{N})/u
const WORD = new RegExp(`[\\p{L}\\p{N}\\p{M}\\p{Sc}%]+|${SIGN.source}`, "gu")

/** The words of a name, without case or punctuation. */
export const words = (text: string): ReadonlyArray<string> =>
  text.normalize("NFKC").toLowerCase().replaceAll("&", " and ").replace(/['’]/g, "").match(WORD) ?? []

/** A name without case or punctuation. A name that is nothing but punctuation stays as it is. */
export const loosen = (text: string): string => words(text).join("") || text

/** Whether the words of `part` stand in `whole`, in a row. */
export const hasWords = (whole: string, part: string): boolean => {
  const wanted = words(part)
  return wanted.length > 0 && ` ${words(whole).join(" ")} `.includes(` ${wanted.join(" ")} `)
}

const PLURAL_VERBS: Readonly<Record<string, string>> = { are: "is", were: "was", have: "has", wurden: "wurde" }

/** A word as it is beside any count: "1 entry was" and "2 entries were" come out the same. */
export const uncounted = (word: string): string =>
  (Object.hasOwn(PLURAL_VERBS, word) ? `${PLURAL_VERBS[word]}` : word)
    .replace(/(?<=..)ies$/, "y")
    .replace(/(?<=...)(e?s|e)$/, "")

export const clip = (text: string, length = 80): string =>
  text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text

export const quote = (value: unknown, length = 80): string =>
  typeof value === "string" ? JSON.stringify(clip(value, length)) : clip(JSON.stringify(value) ?? "nothing", length)

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`

export const duration = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${+(ms / 1000).toFixed(1)} s`)
