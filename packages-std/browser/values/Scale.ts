import { plainDigits } from "./Digits.js"
import { currencyCodes, isWordToo, type Signed, type Surroundings } from "./Signs.js"
import { cached, LANGUAGES, spellingAt, squeeze } from "./Words.js"

/* The words that make a figure mean more, or less, than its digits say. */

/** One or two letters are known only in their case: "kM" is Catalan for a billion, and "km" is not. */
const keyOf = (word: string): string => {
  const key = squeeze(word)
  return key.length > 2 ? key.toLowerCase() : key
}

/** One amount for each plural form, at each power of ten that has a word. */
const SAMPLES = [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14].flatMap((power) =>
  [1, 1.5, 2, 5].map((amount) => amount * 10 ** power),
)

/** As Intl prints them, with "#" for the figure: "#K", "# Mio" and "elfu #". */
const printedIn = cached((language): ReadonlySet<string> => {
  const spellings = (["short", "long"] as const).flatMap((compactDisplay) => {
    const format = new Intl.NumberFormat(language, { notation: "compact", compactDisplay, numberingSystem: "latn" })
    return SAMPLES.map((sample) => format.format(sample).replace(/\d([\d.,\s]*\d)?/, "#"))
  })
  return new Set(
    [...new Set(spellings)].flatMap((spelling) => {
      const [before = "", after] = plainDigits(spelling).split("#")
      if (after === undefined || before + after === "") return []
      return after === "" ? `${keyOf(before)}#` : `#${after.startsWith(" ") ? " " : ""}${keyOf(after)}`
    }),
  )
})

const printedAnywhere = cached(
  (): ReadonlySet<string> => new Set(LANGUAGES.flatMap((language) => [...printedIn(language)].map(squeeze))),
)

/** What people write and Intl does not. */
const INFORMAL =
  /^([kmb]|[bmt]n|cr|tsd|mdr|mds|mill?(\p{L}{2,7}|s|e)?|(bi|tri)llion\p{L}*|thousands|hundreds?|dozens?|grand|lakhs|lacs?|crores?|[百千])$/iu
const SUBUNIT =
  /^(c(en)?ts?|pence|penny|centimes?|c[eé]nt(av|im)os?|[öø]re|paisa|paise|fils|gr|groszy|rappen|коп\p{L}*)$/iu
/** Units that some language has as a scale. The first two are so common that they pass on a page without a language. */
const UNIT = /^(?:( [mм]| ?min)| t| ?mi| ?[EGJN])$/

const isScale = (word: string): boolean =>
  INFORMAL.test(squeeze(word)) || word === "MM" || printedAnywhere().has(`#${keyOf(word)}`)

/** "TEUR", "k€" and "Mkr". */
const isScaledCurrency = (word: string): boolean => {
  const [, unit = ""] = /^(?:md|mio\.?|[kmt])([a-z]{3}|kr|€)$/i.exec(word) ?? []
  return /^(kr|€)$/.test(unit) || (currencyCodes().includes(unit) && !isWordToo(unit))
}

const wordAt = (end: "start" | "end", text: string, isMeant: (word: string) => boolean): string | undefined =>
  spellingAt(end, text.trim(), (word) => (/^\p{L}/u.test(word) && isMeant(word)) || undefined)?.spelling

/** The word right after a figure, if it may scale it. */
export const scaleAfter = (after: string): string | undefined =>
  wordAt("start", after, (word) => isScale(word) || isScaledCurrency(word))

export interface Setting {
  readonly language: string | undefined
  /** An amount of money has no unit, and may be in cents. */
  readonly isMoney: boolean
}

/** The word around a figure that may scale it. `signed` is what is left around it without its currency. */
export const scaleAround = (
  { before, after }: Surroundings,
  signed: Signed,
  { language, isMoney }: Setting,
): string | undefined => {
  const isOwn = (spelling: string): boolean => language !== undefined && printedIn(language).has(spelling)
  const isUnit = (word: string): boolean => {
    const spaced = `${after.startsWith(" ") ? " " : ""}${squeeze(word)}`
    const [unit, common] = UNIT.exec(spaced) ?? []
    if (unit === undefined || isMoney || signed.signs.some(({ isWeak }) => !isWeak)) return false
    return language === undefined ? common !== undefined : !isOwn(`#${spaced}`)
  }
  // "NT$" is a currency, though "NT" is Vietnamese for a trillion. "T$" may be either.
  const isInSign = (word: string): boolean =>
    !/^[KMBT]$/.test(word) &&
    signed.signs.some(({ text }) => text.length > word.length && after.trim().startsWith(text))
  const next =
    wordAt("start", after, (word) => isOwn(`#${keyOf(word)}`) || isOwn(`# ${keyOf(word)}`)) ?? scaleAfter(after)
  if (next !== undefined && !isUnit(next) && !isInSign(next)) return next
  const isLeading = (word: string): boolean =>
    isScaledCurrency(word) || isOwn(`${keyOf(word)}#`) || (word.length > 3 && printedAnywhere().has(`${keyOf(word)}#`))
  return (
    wordAt("end", before, isLeading) ??
    wordAt(
      "start",
      signed.after,
      (word) => (word.length > 3 || /^m..$/i.test(word)) && word !== next && isScale(word),
    ) ??
    (isMoney ? wordAt("start", after, (word) => SUBUNIT.test(word) || /^[pc]\b/.test(after)) : undefined)
  )
}
