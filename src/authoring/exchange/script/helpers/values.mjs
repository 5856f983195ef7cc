export const asRaw = (text) => text

export const asUrl = (text, { base }) => new URL(text.replace(/^www\./i, "https://$&"), base).href

export function localeOf({ locale, language }) {
  try {
    return new Intl.Locale(Intl.NumberFormat.supportedLocalesOf((locale ?? language).replace("_", "-"))[0])
  } catch {
    return undefined
  }
}

export const decimalMarkOf = (locale) => locale && (1.5).toLocaleString(locale, { numberingSystem: "latn" })[1]

/** Whether the word after a figure may multiply it, as "K" and "Mio." do. */
export function isScale(after, locale) {
  const word = /^ ?(\p{L}+)(?!\p{Sc})/u.exec(after)?.[1] ?? "-"
  const shortened = ["short", "long"].flatMap((compactDisplay) =>
    [1e3, 2e3, 2e5, 1e6, 2e6, 2e7, 2e8, 2e9, 2e12].flatMap(
      (value) => value.toLocaleString(locale ?? "en", { notation: "compact", compactDisplay }).match(/\p{L}+/gu) ?? [],
    ),
  )
  return (
    shortened.includes(word) ||
    /^([kKMBTL]|[bmt]n)$|^[万萬億亿만억]/.test(word) ||
    /^(mio|mrd|tsd|cr|(mil|bil|tril)lion\p{L}*|t(hous|aus)[ae]nds?|lakhs?|crores?)$/iu.test(word)
  )
}

/** The one number in a text. `isDecimal` says what a lone mark before exactly three digits is. */
export function figureIn(text, locale, isDecimal) {
  const plain = text.normalize("NFKC").replace(/[−–]/g, "-").replaceAll("’", "'")
  const figures = [...plain.matchAll(/(?:\d{1,3}(?: \d{3}(?!\d))+|\d+|(?<![\p{L}\d])\.\d+)(?:[.,']\d+)*/gu)]
  if (new Set(figures.map(String)).size !== 1) throw new Error(`"${text}" does not hold exactly one number.`)
  const [{ 0: digits, index }] = figures
  const [before, after] = [plain.slice(0, index), plain.slice(index + digits.length)]
  if (isScale(after, locale) || /^\(.*\)$/.test(plain)) throw new Error(`"${text}" is shortened, or may be negative.`)
  const [, whole, mark, fraction] = /^(.*)([.,])(\d+)$/.exec(digits) ?? []
  const hasFraction =
    mark && !whole.includes(mark) && (fraction.length !== 3 || !/^[1-9]\d{0,2}$/.test(whole) || isDecimal(mark))
  if (!/^(\d*|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3})$/.test(hasFraction ? whole : digits))
    throw new Error(`"${text}" has separators that fit no way of writing numbers.`)
  const value = Number(hasFraction ? `${whole.replace(/\D/g, "")}.${fraction}` : digits.replace(/\D/g, ""))
  return {
    value: /(^- ?|[\s(:\p{Sc}]-)([A-Z]{0,3}\p{Sc} ?|[A-Z][A-Za-z]{0,2}\.? ?)?$/u.test(before) ? -value : value,
    before,
    after,
  }
}

export function asNumber(text, page) {
  if (/^[+-]?\d+(\.\d+)?e[+-]?\d+$/i.test(text)) return Number(text)
  return figureIn(text, localeOf(page), (mark) => {
    const decimal = decimalMarkOf(localeOf(page))
    if (!decimal) throw new Error(`"${text}" can be read in two ways. Give it a locale.`)
    return mark === decimal
  }).value
}

export function asMoney(text, page) {
  if (/^\P{L}*(free|gratis|gratuite?|kostenlos|無料|免费)\P{L}*$/iu.test(text))
    return { amount: 0, currency: null, text }
  const price = text.replace(/(?<=\d.*)\([^()]*\)|-?[\d.,]+ ?%/g, "")
  const locale = localeOf(page)
  const { before, after } = figureIn(price, locale, () => false)
  const signs = [
    /((?:\b[A-Z]{2} (?=\$))?[\p{L}\p{Sc}/]+)[. -]*$/u.exec(before)?.[1].replace(" ", ""),
    /^(?:[.,]-+)? ?([\p{Sc}円元원]|\p{L}+\$?)/u.exec(after.replace(/\$ ?([A-Z]{2})\b/, "$1$$"))?.[1],
  ]
  const codes = Intl.supportedValuesOf("currency")
  const meanings = signs.map((sign = "") => {
    // Some codes are words too, so among other words they count only in capitals.
    const code = price.match(/\p{L}+/gu)?.length === 1 ? sign.toUpperCase() : sign
    return codes.includes(code) ? code : (SIGNS[sign.toLowerCase()] ?? SIGNS[/(?<![A-Z])\p{Sc}$/u.exec(sign)])
  })
  // English and Spanish name no country, so "$" on such a page settles nothing.
  const region = /^(en|es)$/.test(locale) ? undefined : locale?.maximize().region
  const currency = meanings.find((meaning) => typeof meaning === "string") ?? meanings.find(Boolean)?.[region] ?? null
  const format = currency && new Intl.NumberFormat("en", { style: "currency", currency })
  const decimals = format?.resolvedOptions().maximumFractionDigits
  const isDecimal = (mark) => {
    const isPagesMark = mark === decimalMarkOf(locale)
    if (page.locale) return isPagesMark
    if (decimals === 3 ? isPagesMark || (!locale && mark === ".") : !isPagesMark || decimals === 0)
      return decimals === 3
    throw new Error(`"${text}" can be read in two ways. Give it a locale.`)
  }
  return { amount: figureIn(price, locale, isDecimal).value / (signs.includes("¢") ? 100 : 1), currency, text }
}

/** The month that a text names, from 1, or 0. */
export function monthIn(text, locale) {
  const wordsOf = (phrase) => phrase.toLowerCase().match(/\p{L}{3,}/gu) ?? []
  for (const month of ["long", "short"]) {
    for (const language of [locale ?? "en", "en", "en-GB"]) {
      for (let index = 0; index < 12; index++) {
        const name = new Date(2001, index, 15).toLocaleDateString(language, { month, day: "numeric" })
        if (wordsOf(name).some((word) => wordsOf(text).includes(word))) return index + 1
      }
    }
  }
  return 0
}

/** ISO 8601, from digits or with the month's name in English or in the page's language. */
export function asDate(text, page) {
  const locale = localeOf(page)
  const pad = (part) => `${part}`.padStart(2, "0")
  const TIME = /(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?(?: ?([ap])\.?m\b\.?)?(?: ?(Z|UTC|GMT)\b|([+-]\d\d):?(\d\d))?/i
  const [clock, hours, minutes, seconds = "00", half, utc, offset, offsetMinutes] = TIME.exec(text) ?? []
  const [lead, trail = ""] = text.split(clock)
  const hasPeriod = !half && hours <= 12 && /([ap]\.?m\.?|[^\P{L}a-zà日일]\.?) ?$/iu.test(lead)
  if (hasPeriod || /^( ?\(?(?!Uhr|uur|h\b|on |by )\p{L}|[+−-]\d)/u.test(trail))
    throw new Error(`"${text}" has a time zone or a part of the day that this script does not know.`)
  const rest = text.replace(clock, " ").toLowerCase()
  const spelled = monthIn(rest, locale)
  const numbers = (rest.match(/\d+/g) ?? []).map(Number)
  const [a, b, c] = numbers
  const leading = locale && new Intl.DateTimeFormat(locale).formatToParts(0)[0].type
  const isYearFirst = a > 31 || (leading === "year" && c <= 31)
  let [year, month, day] = isYearFirst ? (spelled ? [a, spelled, b] : [a, b, c]) : spelled ? [b, spelled, a] : [c, b, a]
  if (!spelled && !isYearFirst && a <= 12 && a !== b) {
    if (b <= 12 && (!locale || (!page.locale && `${locale}` === "en")))
      throw new Error(`"${text}" can be read in two ways. Give it a locale.`)
    if (b > 12 || leading === "month") [month, day] = [a, b]
  }
  const isGregorian = new Intl.DateTimeFormat(locale ?? "en").resolvedOptions().calendar === "gregory"
  if (year < 100 ? !isGregorian : year < 1600 || year >= 2400) throw new Error(`"${text}" may be of another calendar.`)
  if (year < 100) year += year < 69 ? 2000 : 1900
  if (numbers.length !== (spelled ? 2 : 3) || month > 12 || new Date(year, month - 1, day).getDate() !== day)
    throw new Error(`"${text}" does not hold exactly one date.`)
  const hour = half ? (hours % 12) + (/p/i.test(half) ? 12 : 0) : hours
  const zone = offset ? `${offset}:${offsetMinutes}` : utc ? "Z" : ""
  return `${year}-${pad(month)}-${pad(day)}${clock ? `T${pad(hour)}:${minutes}:${seconds}${zone}` : ""}`
}
