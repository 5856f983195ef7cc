import { monthIn, numbersIn } from "./patterns/Days.js"

/* Whether a field shows the value that was entered, however the page has tidied it. */

const plain = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "")

const FIGURE = /^[^\d.,]{0,4}?([-−]?)[^\d.,]{0,4}?([\d.,][\d.,'’\s]*)\D{0,6}$/u

/** The numbers that a figure may be, with either mark as its decimal point. Empty for any other text. */
export const readingsOf = (text: string): ReadonlyArray<number> => {
  const [, sign, digits = ""] = FIGURE.exec(text.trim()) ?? []
  return [
    /^(\d{1,3}(?:[,'’\s]\d{2,3})*[,'’\s]\d{3}|\d*)(?:\.(\d*))?$/,
    /^(\d{1,3}(?:[.'’\s]\d{3})+|\d*)(?:,(\d*))?$/,
  ].flatMap((layout) => {
    const [, whole, fraction = ""] = layout.exec(digits.trim()) ?? []
    if (whole === undefined || !/\d/.test(digits)) return []
    return Number(`${sign ? "-" : ""}${whole.replace(/\D/g, "") || 0}.${fraction}0`)
  })
}

const lettersOf = (text: string): string => plain(text).replace(/\d/g, "")

const isSameFigure = (wanted: string, shown: string): boolean => {
  const [meant, read] = [readingsOf(wanted), readingsOf(shown)]
  // A code keeps its leading zeros, and a long one has more digits than a number.
  if (/^\D*0\d|\d{16}/.test(wanted.replace(/\s/g, ""))) return false
  return lettersOf(shown).includes(lettersOf(wanted)) && meant.some((number) => read.includes(number))
}

/** The same numbers in the same order; or, between ISO 8601 and another layout, the same year, month and day. */
const isSameDate = (wanted: string, shown: string): boolean => {
  const [a, b] = [numbersIn(wanted), numbersIn(shown)]
  if (a.length >= 2 && /^[\d\s./:-]+$/.test(wanted + shown) && !readingsOf(wanted).length && `${a}` === `${b}`)
    return true
  const isIso = (text: string): boolean => /^\d{4}-\d\d-\d\d$/.test(text.trim())
  if (isIso(wanted) === isIso(shown)) return false
  const [[year = 0, month, day], other] = isIso(wanted) ? [a, shown] : [b, wanted]
  const named = monthIn(other)
  const parts = numbersIn(other.replace(/^(\d\d)(\d\d)(\d{4})$/, "$1 $2 $3"))
  const orders =
    named === undefined
      ? [
          [month, day],
          [day, month],
        ]
      : named === month
        ? [[day]]
        : []
  return orders.some((order) =>
    [
      [...order, year],
      [...order, year % 100],
      [year, ...order],
    ].some((all) => `${all}` === `${parts}`),
  )
}

const linesOf = (text: string): string =>
  text
    .replace(/\u00a0/g, " ")
    .replace(/[\u200b\ufeff]/g, "")
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join("\n")

/** In several lines, indentation and letter case are part of the value. */
export const isSameText = (wanted: string, shown: string): boolean => {
  const [a, b] = [linesOf(wanted), linesOf(shown)]
  return a === b || (!a.includes("\n") && a.trim().replace(/\s+/g, " ") === b.trim().replace(/\s+/g, " "))
}

const addressIn = (text: string): string => text.trim().toLowerCase().replace(/\/$/, "")

/** A line may change its case, its spacing and its separators, and a figure or a date the way it is written. */
export const isSameLine = (wanted: string, shown: string): boolean => {
  if (wanted.trim() === shown.trim() || isSameFigure(wanted, shown) || isSameDate(wanted, shown)) return true
  // In an address, every dot and dash counts.
  if (/^\S+@\S+$|:\/\//.test(wanted.trim())) return addressIn(wanted) === addressIn(shown)
  // 12.50 is not 1250, nor is -5 five; but 408915276 is 408.915.276, and 1227 an expiry date of 12/27.
  const isAmount = (text: string): boolean =>
    /^\W*[-−]\W*\d[\d.,]*\W*$|^\W*[\d\s,.]*[.,]\d{1,2}\W*$/.test(text) && readingsOf(text).length > 0
  if (isAmount(wanted) || isAmount(shown)) return false
  const marksOf = (text: string): string => text.replace(/[\p{L}\p{N}\p{M}\s()./_:+-]/gu, "")
  return plain(wanted) === plain(shown) && (marksOf(wanted) === "" || marksOf(wanted) === marksOf(shown))
}

/** What a page has put around the text, as a country's code is put before a number. Not the text that was there before. */
export const additionTo = (wanted: string, shown: string, before: string): string | undefined => {
  const [inner, whole] = [plain(wanted), plain(shown)]
  const at = whole.lastIndexOf(inner)
  const added = whole.slice(0, at) + whole.slice(at + inner.length)
  const isOld = added === plain(before) && !/_|^\+\d{1,3}\W*$/.test(before)
  return inner === "" || at < 0 || added === "" || added.length > 12 || isOld ? undefined : added
}

/** Additions that need no Recording to vouch for them. */
export const isUsualAddition = (added: string, shown: string): boolean =>
  /^https?$/.test(added) || (/^\d{1,3}$/.test(added) && shown.trim().startsWith(`+${added}`))
