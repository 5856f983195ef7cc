import { plainDigits } from "./Digits.js"

/* The spellings of values come from Intl. Asking it is slow, so each table is made when a text first needs it. */

/** Those that are tried where the page's own language does not know a word. */
export const LANGUAGES: ReadonlyArray<string> = [
  "en en-GB en-IN de de-AT fr fr-CA es pt pt-PT it nl sv da nb fi is pl cs sk hu ro hr sr sl bg mk sq ru uk el tr",
  "id ms ca et lv lt he ar fa ur hi bn ta te mr gu th vi ja ko zh zh-Hant fil sw af ka hy az kk uz",
  "am be bs eu gl km kn lo ml mn my ne pa si",
].flatMap((line) => line.split(" "))

/** Makes the value for each key once. */
export const cached = <A>(make: (key: string) => A): ((key?: string) => A) => {
  const made = new Map<string, { readonly value: A }>()
  return (key = "") => {
    const entry = made.get(key) ?? { value: make(key) }
    made.set(key, entry)
    return entry.value
  }
}

/** "a. m." and "a.m." are one spelling, and so are "$ US" and "$US". */
export const squeeze = (spelling: string): string => spelling.replace(/[. ]/g, "")

export const keyOf = (spelling: string): string => squeeze(plainDigits(spelling)).toLowerCase()

/** Gathers what each key may mean. */
export const tableOf = <A>(entries: Iterable<readonly [string, A]>): ReadonlyMap<string, ReadonlyArray<A>> => {
  const table = new Map<string, ReadonlyArray<A>>()
  for (const [key, meaning] of entries) if (key !== "") table.set(key, [...new Set(table.get(key)).add(meaning)])
  return table
}

const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u
const isSpacedLetter = (char: string): boolean => /[\p{L}\p{M}]/u.test(char) && !UNSPACED.test(char)

const isLatin = (char: string): boolean => /[\p{sc=Latin}\p{sc=Inherited}]/u.test(char)
const areOneWord = (left = "", right = ""): boolean =>
  isSpacedLetter(left) && isSpacedLetter(right) && isLatin(left) === isLatin(right)

const LONGEST_SPELLING = 60

export interface Found<A> {
  readonly spelling: string
  readonly meaning: A
  /** The text without it. */
  readonly rest: string
}

/** The longest spelling at one end of a text that has a meaning, and is not a part of a longer word. */
export const spellingAt = <A>(
  end: "start" | "end",
  text: string,
  meaningOf: (spelling: string) => A | undefined,
): Found<A> | undefined => {
  for (let length = Math.min(LONGEST_SPELLING, text.length); length > 0; length--) {
    const cut = end === "start" ? length : text.length - length
    const [head, tail] = [text.slice(0, cut), text.slice(cut)]
    const [spelling, rest] = end === "start" ? [head, tail] : [tail, head]
    if (/^[. ]|(^| )\.*$/.test(spelling) || areOneWord(head.at(-1), tail[0])) continue
    const meaning = meaningOf(spelling)
    if (meaning !== undefined) return { spelling, meaning, rest }
  }
  return undefined
}
