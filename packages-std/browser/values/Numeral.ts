import { type Language, localeOf, plainDigits, Unreadable } from "./Digits.js"

/** A number as it stands in a text, with what stands around it. */
export interface Numeral {
  readonly digits: string
  readonly before: string
  readonly after: string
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

export const numeralsIn = (text: string): ReadonlyArray<Numeral> => {
  const plain = expandMyriads(plainDigits(text))
  const matches = [...plain.matchAll(NUMERAL)]
  return matches.map((match, index) => {
    const [previous, next] = [matches[index - 1], matches[index + 1]]
    return {
      digits: match[0],
      before: plain.slice(previous ? previous.index + previous[0].length : 0, match.index),
      after: plain.slice(match.index + match[0].length, next?.index),
    }
  })
}

export const decimalMarkOf = (locale: Intl.Locale | undefined): string | undefined =>
  locale &&
  new Intl.NumberFormat(locale, { numberingSystem: "latn" }).formatToParts(1.5).find(({ type }) => type === "decimal")
    ?.value

/** In threes, or in India's twos before a last three. */
const isGrouped = (whole: string): boolean =>
  /^(\d+|[1-9]\d{0,2}([., '])(\d{3}\2)*\d{3}|[1-9]\d?(,\d\d)+,\d{3})$/.test(whole)

/** Says whether a lone mark before exactly three digits is the decimal one. */
export type Tiebreak = (mark: string) => boolean

const MAGNITUDE =
  /^(?:[kKmMB]|bn| [MB]| ?(?:k|mn|mio|mln|mrd|mil|mill[a-zó]+|billions?|thousand|tsd|tys|млн|млрд|тыс|тис|lakhs?|lacs?|crores?|cr|jt|juta|rb|ribu|tr|triệu|nghìn|هزار|میلیون|[千천万萬만億亿억百]))(?![a-zà-ɏа-я²])/i

const magnitudeOf = (digits: string, hasLeadingMark: boolean, isDecimal: Tiebreak): number => {
  if (hasLeadingMark && /^\d+$/.test(digits)) return Number(`0.${digits}`)
  const [, whole = digits, mark = "", fraction = ""] = /^(.*)([.,])(\d+)$/.exec(digits) ?? []
  const isFraction =
    mark !== "" && !whole.includes(mark) && (fraction.length !== 3 || /\D|^0/.test(whole) || isDecimal(mark))
  const integer = isFraction ? whole : digits
  if (!isGrouped(integer)) throw new Unreadable(`the separators of ${digits} fit no way of writing numbers`)
  const value = Number(`${integer.replace(/\D/g, "")}.${isFraction ? fraction : 0}`)
  if (value > Number.MAX_SAFE_INTEGER)
    throw new Unreadable("it has more digits than a number holds", "Read it as text.")
  return value
}

const CURRENCY = "(?:(?:[A-Z]{0,3} ?\\p{Sc}|[A-Z]{3}|Rp|kr\\.?) ?)?"

/** A minus starts the text, or touches its figure or currency. Any other dash joins words, as in "A-17" or "Lamp - £5". */
const MINUS = new RegExp(`(?:^- ?|(?:[\\s(:=\\p{Sc}]|^[A-Z]{3})-(?! ))${CURRENCY}[.,]?$`, "u")

export const amountOf = ({ digits, before, after }: Numeral, isDecimal: Tiebreak): number => {
  const magnitude = MAGNITUDE.exec(after)?.[0]
  if (magnitude && !/^ [mb]$/.test(magnitude)) {
    throw new Unreadable(
      `"${digits}${magnitude}" is shortened, not exact`,
      "Read an attribute that has the whole figure, or use pattern.",
    )
  }
  const isBracketed = /^\(\D{0,4}$/.test(before) && /^\D{0,4}\)$/.test(after)
  const hasTrailingSign = (/^-(?: \D{1,3})?$/.test(after) && /[.,]\d\d$/.test(digits)) || /^\D{0,4} [DC]R$/.test(after)
  if (isBracketed || hasTrailingSign || /[▲△▼▽]\D{0,2}$/.test(before)) {
    throw new Unreadable("it may be an accountant's negative figure", "Take the figure alone with pattern.")
  }
  const value = magnitudeOf(digits, /(?:^|[\s\p{Sc}+-])[.,]$/u.test(before), isDecimal)
  return MINUS.test(before) && value !== 0 ? -value : value
}

export const PICK_ONE = "Narrow the target, or take one with pattern."

export const parseNumber = (text: string, language: Language): number => {
  if (/^[+-]?\d+(\.\d+)?e[+-]?\d{1,2}$/i.test(text)) return Number(text)
  const [numeral, ...others] = numeralsIn(text)
  if (!numeral) throw new Unreadable("it holds no number")
  if (others.length > 0) throw new Unreadable("it holds several numbers", PICK_ONE)
  return amountOf(numeral, (mark) => {
    if (/^\d{4}/.test(numeral.digits)) return true
    const decimal = decimalMarkOf(localeOf(language))
    if (decimal !== undefined) return mark === decimal
    throw new Unreadable(
      `"${mark}" may group thousands or mark decimals, and the page names no language`,
      "Give the op a locale, such as en-US or de-DE.",
    )
  })
}
