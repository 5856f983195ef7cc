import { type Language, localeOf, plainDigits, Unreadable } from "./Digits.js"
import { type Setting, scaleAround } from "./Scale.js"
import { type Signed, type Surroundings, takeSigns } from "./Signs.js"
import { cached } from "./Words.js"

/** A number as it stands in a text, with what stands around it. */
export interface Numeral extends Surroundings {
  readonly digits: string
  /** Its currency, and what else stands around it. */
  readonly signed: Signed
}

const NUMERAL = /(?:\d{1,3}(?: \d{3}(?!\d))+|\d+)(?:[.,']\d+)*/g

/** 3万2800 is 32,800. */
const expandMyriads = (text: string): string =>
  text.replace(/(?:[\d,.]+ ?[億亿억万萬만千천] ?)+(?:\d[\d,]*)?/g, (whole) => {
    const parts = [...whole.replaceAll(",", "").matchAll(/([\d.]+) ?(\D?)/g)]
    if (/[千천] ?$/.test(whole) && /^[万萬만億亿억]/.test(text.slice(text.indexOf(whole) + whole.length))) return whole
    const unit = (sign = ""): number =>
      sign === "" ? 1 : "億亿억".includes(sign) ? 1e8 : "万萬만".includes(sign) ? 1e4 : 1e3
    return `${Math.round(parts.reduce((sum, [, amount, sign]) => sum + Number(amount) * unit(sign), 0))}`
  })

export const numeralsIn = (text: string, language?: string): ReadonlyArray<Numeral> => {
  const plain = expandMyriads(plainDigits(text))
  const matches = [...plain.matchAll(NUMERAL)]
  return matches.map((match, index) => {
    const [previous, next] = [matches[index - 1], matches[index + 1]]
    const around = {
      before: plain.slice(previous ? previous.index + previous[0].length : 0, match.index),
      after: plain.slice(match.index + match[0].length, next?.index),
    }
    return { digits: match[0], ...around, signed: takeSigns(around, language) }
  })
}

const markIn = (language: string, options: Intl.NumberFormatOptions): string | undefined =>
  new Intl.NumberFormat(language, { ...options, numberingSystem: "latn" })
    .formatToParts(1.5)
    .find(({ type }) => type === "decimal")?.value

/** By language. Swiss French has one for money and another for other numbers. */
export const decimalMarks = cached((language) => ({
  number: markIn(language, {}),
  money: markIn(language, { style: "currency", currency: "USD" }),
}))

/** In threes, or in India's twos before a last three. */
const isGrouped = (whole: string): boolean =>
  /^(\d+|[1-9]\d{0,2}([., '])(\d{3}\2)*\d{3}|[1-9]\d?(,\d\d)+,\d{3})$/.test(whole)

/** Says whether a lone mark before exactly three digits is the decimal one. */
type Tiebreak = (mark: string) => boolean

const magnitudeOf = (digits: string, hasLeadingMark: boolean, isDecimal: Tiebreak): number => {
  if (hasLeadingMark && /^\d+$/.test(digits)) return Number(`0.${digits}`)
  const [, whole = digits, mark = "", fraction = ""] = /^(.*)([.,])(\d+)$/.exec(digits) ?? []
  const isFraction =
    mark !== "" && !whole.includes(mark) && (fraction.length !== 3 || /\D|^0|\d{4}/.test(whole) || isDecimal(mark))
  const integer = isFraction ? whole : digits
  if (!isGrouped(integer)) throw new Unreadable(`the separators of ${digits} fit no way of writing numbers`)
  const value = Number(`${integer.replace(/\D/g, "")}.${isFraction ? fraction : 0}`)
  if (value > Number.MAX_SAFE_INTEGER)
    throw new Unreadable("it has more digits than a number holds", "Read it as text.")
  return value
}

/** A minus starts the text, or touches its figure or currency. Any other dash joins words, as in "A-17" or "Lamp - £5". */
const MINUS = /(?:(?:^|: ?)- ?|[\s(=]-)[.,]?$/
/** Before a word that may be a currency, or loose between a currency and its figure. */
const UNSURE_MINUS = /(?:^|[\s(:=])-[^\s-]{1,6} ?$|^(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}) ?- $/u

const isNegative = ({ digits, before: whole, signed }: Numeral, { isMoney }: Setting): boolean => {
  const { before, after, signs } = signed
  const isBracketed = /^([A-Z]{0,3}\p{Sc} ?)?\(\D{0,4}$/u.test(before) && /^\D{0,4}\)$/.test(after)
  const hasTrailingSign = (/^-(?: ?\D{1,3})?$/.test(after) && /[.,]\d\d$/.test(digits)) || /^\D{0,4} [DC]R$/.test(after)
  if (isBracketed || hasTrailingSign || /[▲△▼▽]\D{0,2}$/.test(before))
    throw new Unreadable("it may be an accountant's negative figure", "Take the figure alone with pattern.")
  // "R-17" is a room, unless it is money.
  if (!isMoney && /\p{L}-$/u.test(whole) && signs.every(({ isWeak }) => isWeak)) return false
  if (MINUS.test(before)) return true
  if (UNSURE_MINUS.test(before) || (signs.length > 0 && UNSURE_MINUS.test(whole)))
    throw new Unreadable("its dash may be a minus", "Take the figure alone with pattern.")
  return false
}

export const amountOf = (numeral: Numeral, setting: Setting, isDecimal: Tiebreak): number => {
  const { digits, before, signed } = numeral
  const scale = scaleAround(numeral, signed, setting)
  if (scale !== undefined) {
    throw new Unreadable(
      `"${scale}" may scale ${digits}, which is then not the whole figure`,
      "Read an attribute that has the whole figure, or use pattern.",
    )
  }
  const sign = isNegative(numeral, setting) ? -1 : 1
  return sign * magnitudeOf(digits, /(?:^|[\s\p{Sc}+-])[.,]$/u.test(before), isDecimal) || 0
}

/** The error for "1,234", where nothing says which it is. */
export const eitherMark = (mark: string, reason: string): Unreadable =>
  new Unreadable(
    `"${mark}" may group thousands or mark decimals, and ${reason}`,
    "Give the op a locale, such as en-US or de-DE.",
  )

export const PICK_ONE = "Narrow the target, or take one with pattern."

export const parseNumber = (text: string, given: Language): number => {
  if (/^[+-]?\d+(\.\d+)?e[+-]?\d{1,2}$/i.test(text)) return Number(text)
  const language = localeOf(given)?.baseName
  const [numeral, ...others] = numeralsIn(text, language)
  if (!numeral) throw new Unreadable("it holds no number")
  if (others.length > 0) throw new Unreadable("it holds several numbers", PICK_ONE)
  return amountOf(numeral, { language, isMoney: false }, (mark) => {
    if (language === undefined) throw eitherMark(mark, "the page names no language")
    return mark === decimalMarks(language).number
  })
}
