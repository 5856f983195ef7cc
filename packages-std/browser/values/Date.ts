import { type Language, localeOf, plainDigits, Unreadable } from "./Digits.js"
import { PICK_ONE } from "./Numeral.js"
import { DAY_MARK, timeIn } from "./Time.js"
import { cached, LANGUAGES } from "./Words.js"

const monthKey = (name: string): string =>
  name
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f.॰׳]/g, "")

/** A language's month names: long and short, alone and as they are declined in a date. */
const monthsOf = cached((language): ReadonlyMap<string, number> => {
  const formats = (["long", "short"] as const).flatMap((month) =>
    [{}, { day: "numeric" } as const].map(
      (day) => new Intl.DateTimeFormat(language, { month, ...day, calendar: "gregory", timeZone: "UTC" }),
    ),
  )
  const names = Array.from({ length: 12 }, (_, index) =>
    formats.map((format): [string, number] => {
      const name = format.formatToParts(Date.UTC(2001, index, 15)).find(({ type }) => type === "month")?.value ?? ""
      return [monthKey(name).replace(/^d[e’'] ?/, (prefix) => (/\W/.test(prefix) ? "" : prefix)), index + 1]
    }),
  )
  return new Map(names.flat())
})

const monthNamed = (name: string, locale: Intl.Locale | undefined): number | undefined => {
  const key = monthKey(name)
  const own = (locale && monthsOf(locale.baseName).get(key)) ?? monthsOf("en").get(key)
  if (own) return own
  const meanings = new Set(LANGUAGES.flatMap((language) => monthsOf(language).get(key) ?? []))
  if (meanings.size > 1) throw new Unreadable(`"${name}" is a different month in different languages`, GIVE_LOCALE)
  return [...meanings][0]
}

const GIVE_LOCALE = "Give the op a locale, such as en-US or en-GB."

type Day = readonly [year: number, month: number, day: number]

const exists = ([year, month, day]: Day): boolean => {
  const date = new Date(Date.UTC(year, month - 1, day))
  return date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 && date.getUTCDate() === day
}

const OTHER_CALENDAR = "Read an attribute that has the date in ISO 8601, such as datetime, or read it as text."

const numericFormat = cached((language) => new Intl.DateTimeFormat(language))

/** Thai script, or the mark of an era that is not ours. */
const OTHER_ERA = /\p{sc=Thai}|هـ|ه\.? ?[شق](?!\p{L})|\d (AH|AP|BE|BS)\b|(?<!\p{L})[RHS]\.?\d\d?[./]|民[國国]/u

const mayCountOtherwise = (text: string, locale: Intl.Locale | undefined): boolean =>
  OTHER_ERA.test(text) ||
  (locale !== undefined && numericFormat(locale.baseName).resolvedOptions().calendar !== "gregory")

interface Context extends Language {
  /** The whole text. */
  readonly text: string
}

/** Two digits are read as POSIX reads them, and a Thai year is 543 ahead. */
const fullYear = (digits: string, context: Context): number => {
  const year = Number(digits)
  if (digits.length > 2) return year >= 2400 && year < 2700 ? year - 543 : year
  if (mayCountOtherwise(context.text, localeOf(context)))
    throw new Unreadable("its short year may be of another calendar", OTHER_CALENDAR)
  return year + (year < 69 ? 2000 : 1900)
}

/** The Persian and the Islamic calendar are in their fifteenth century. */
const numberedDay = (year: string, month: string, day: string, context: Context): Day => {
  if (/^1[2-5]\d\d$/.test(year)) throw new Unreadable(`the year ${year} may be of another calendar`, OTHER_CALENDAR)
  return [fullYear(year, context), Number(month), Number(day)]
}

/** "dmy", "mdy" or "ymd". A page that says only "en" may be American or British. */
const orderOf = (language: Language): string | undefined => {
  const locale = localeOf(language)
  if (!locale || (language.locale === undefined && locale.baseName === "en")) return undefined
  const parts = numericFormat(locale.baseName)
    .formatToParts(0)
    .filter(({ type }) => ["day", "month", "year"].includes(type))
  return parts.map(({ type }) => type[0]).join("")
}

const numericDay = (a: string, b: string, c: string, context: Context): Day | undefined => {
  const readings: Readonly<Record<string, Day | false>> = {
    dmy: c.length > 1 && numberedDay(c, b, a, context),
    mdy: c.length > 1 && numberedDay(c, a, b, context),
    ymd: a.length === 2 && c.length <= 2 && numberedDay(a, b, c, context),
  }
  const possible = Object.values(readings).filter((day): day is Day => day !== false && exists(day))
  if (new Set(possible.map(String)).size <= 1) return possible[0] ?? (readings.dmy || undefined)
  const chosen = readings[orderOf(context) ?? ""]
  if (chosen && exists(chosen)) return chosen
  throw new Unreadable("its day and month can be read in more than one order", GIVE_LOCALE)
}

const ERAS: Readonly<Record<string, number>> = { 令和: 2018, 平成: 1988, 昭和: 1925 }

const namedDay = (year: string, month: string, day: string, context: Context): Day | undefined => {
  const number = monthNamed(month, localeOf(context))
  return number === undefined ? undefined : [fullYear(year, context), number, Number(day)]
}

const WORD = "([\\p{L}\\p{M}][\\p{L}\\p{M}.॰׳]+)"
const ORDINAL = "(?:st|nd|rd|th|er|o|\\.)?"

type Form = readonly [RegExp, (parts: readonly [string, string, string, string], context: Context) => Day | undefined]

const form = (pattern: string, read: Form[1]): Form => [new RegExp(`(?<!\\d)${pattern}(?!\\d|:\\d)`, "giu"), read]

const FORMS: ReadonlyArray<Form> = [
  form("(令和|平成|昭和) ?(\\d{1,2}|元) ?年 ?(\\d{1,2}) ?月 ?(\\d{1,2}) ?日?", ([era, y, m, d]) => [
    (ERAS[era] ?? 0) + (Number(y) || 1),
    +m,
    +d,
  ]),
  form("(\\d{4}) ?[年년] ?(\\d{1,2}) ?[月월] ?(\\d{1,2})(?: ?[日일])?", ([y, m, d], context) =>
    numberedDay(y, m, d, context),
  ),
  form("(?<!\\d[-/.] ?)(\\d{4}) ?([-/.]) ?(\\d{1,2}) ?\\2 ?(\\d{1,2})", ([y, , m, d], context) =>
    numberedDay(y, m, d, context),
  ),
  form(`(\\d{4})\\.? (?:gada|g\\.|ж\\.) (\\d{1,2})\\.? ${WORD}`, ([y, d, m], context) => namedDay(y, m, d, context)),
  form("(\\d{1,2}) (?:tháng|thg) (\\d{1,2})(?:,| năm) (\\d{4})", ([d, m, y]) => [+y, +m, +d]),
  form(
    `(\\d{1,2})${ORDINAL}[-/ ]?(?:de |of |d'|ב)?${WORD}[-/,]? ?(?:del? |พ\\.ศ\\. )?(\\d{4}|\\d\\d(?!,? \\d{4}))`,
    ([d, m, y], context) => namedDay(y, m, d, context),
  ),
  form(`${WORD}[- ](\\d{1,2})${ORDINAL}(?:, ?|[- ])(\\d{4})`, ([m, d, y], context) => namedDay(y, m, d, context)),
  form(`(\\d{4})\\.?[- ](?:m\\. )?${WORD}[- ](\\d{1,2})`, ([y, m, d], context) => namedDay(y, m, d, context)),
  form("(\\d{1,2}) ?([-/.]) ?(\\d{1,2}) ?\\2 ?(\\d{4}|\\d\\d|(?<=\\. )\\d)", ([a, , b, c], context) =>
    numericDay(a, b, c, context),
  ),
]

/** "15.07.09" is a time where it stands beside a date of another form. */
const DOTTED_TIME = /^\d\d?\.\d\d\.\d\d$/

/** ISO 8601: the day, and the time where the text gives one. */
export const parseDate = (text: string, language: Language): string => {
  const days: Array<Day> = []
  const context = { ...language, text: plainDigits(text).replaceAll("،", ",").replaceAll(DAY_MARK, " ") }
  let rest = context.text
  let hasOtherForm = false
  for (const [pattern, read] of FORMS) {
    rest = rest.replace(pattern, (whole, a, b, c, d) => {
      const day = hasOtherForm && DOTTED_TIME.test(whole) ? undefined : read([a, b, c, d], context)
      if (day) days.push(day)
      hasOtherForm ||= day !== undefined && !DOTTED_TIME.test(whole)
      return day ? DAY_MARK : whole
    })
  }
  const [day] = days
  if (!day) throw new Unreadable("it holds no date with a day, a month and a year")
  if (new Set(days.map(String)).size > 1 || new RegExp(`(?<![:.\\d])\\d+\\.? ?(?:-|~|to|bis) ?${DAY_MARK}`).test(rest))
    throw new Unreadable("it holds several dates", PICK_ONE)
  if (!exists(day)) throw new Unreadable("there is no such day")
  const date = day.map((part, index) => `${part}`.padStart(index === 0 ? 4 : 2, "0")).join("-")
  return `${date}${timeIn(rest, date, localeOf(language))}`
}
