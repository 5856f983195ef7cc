import { type Language, localeOf, plainDigits, Unreadable } from "./Digits.js"
import { PICK_ONE } from "./Numeral.js"

const LANGUAGES =
  "en en-GB de de-AT fr es pt it nl sv da nb fi pl cs sk hu ro hr sl bg ru uk el tr id ms ca et lv lt he ar hi th".split(
    " ",
  )

const monthKey = (name: string): string =>
  name
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f.]/g, "")

const monthTables = new Map<string, ReadonlyMap<string, number>>()

/** A language's month names: long and short, alone and as they are declined in a date. */
const monthsOf = (language: string): ReadonlyMap<string, number> => {
  const known = monthTables.get(language)
  if (known) return known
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
  const table = new Map(names.flat())
  monthTables.set(language, table)
  return table
}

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

/** Two digits are read as POSIX reads them, and a Thai year is 543 ahead. */
const fullYear = (digits: string): number => {
  const year = Number(digits)
  return digits.length === 2 ? year + (year < 69 ? 2000 : 1900) : year >= 2400 && year < 2700 ? year - 543 : year
}

/** "dmy", "mdy" or "ymd". A page that says only "en" may be American or British. */
const orderOf = (language: Language): string | undefined => {
  const locale = localeOf(language)
  if (!locale || (language.locale === undefined && locale.baseName === "en")) return undefined
  const parts = new Intl.DateTimeFormat(locale)
    .formatToParts(0)
    .filter(({ type }) => ["day", "month", "year"].includes(type))
  return parts.map(({ type }) => type[0]).join("")
}

const numericDay = (a: string, b: string, c: string, language: Language): Day | undefined => {
  const readings: Readonly<Record<string, Day | false>> = {
    dmy: c.length > 1 && [fullYear(c), Number(b), Number(a)],
    mdy: c.length > 1 && [fullYear(c), Number(a), Number(b)],
    ymd: a.length === 2 && c.length <= 2 && [fullYear(a), Number(b), Number(c)],
  }
  const possible = Object.values(readings).filter((day): day is Day => day !== false && exists(day))
  if (new Set(possible.map(String)).size <= 1) return possible[0] ?? (readings.dmy || undefined)
  const chosen = readings[orderOf(language) ?? ""]
  if (chosen && exists(chosen)) return chosen
  throw new Unreadable("its day and month can be read in more than one order", GIVE_LOCALE)
}

const ERAS: Readonly<Record<string, number>> = { 令和: 2018, 平成: 1988, 昭和: 1925 }

const namedDay = (year: string, month: string, day: string, language: Language): Day | undefined => {
  const number = monthNamed(month, localeOf(language))
  return number === undefined ? undefined : [fullYear(year), number, Number(day)]
}

const WORD = "([\\p{L}\\p{M}][\\p{L}\\p{M}.]+)"
const ORDINAL = "(?:st|nd|rd|th|er|o|\\.)?"

type Form = readonly [RegExp, (parts: readonly [string, string, string, string], language: Language) => Day | undefined]

const form = (pattern: string, read: Form[1]): Form => [new RegExp(`(?<!\\d)${pattern}(?!\\d|:\\d)`, "giu"), read]

const FORMS: ReadonlyArray<Form> = [
  form("(令和|平成|昭和) ?(\\d{1,2}|元) ?年 ?(\\d{1,2}) ?月 ?(\\d{1,2}) ?日?", ([era, y, m, d]) => [
    (ERAS[era] ?? 0) + (Number(y) || 1),
    +m,
    +d,
  ]),
  form("(\\d{4}) ?[-/.年년] ?(\\d{1,2}) ?[-/.月월] ?(\\d{1,2})", ([y, m, d]) => [fullYear(y), +m, +d]),
  form("(\\d{1,2}) ?([-/.]) ?(\\d{1,2}) ?\\2 ?(\\d{4}|\\d\\d|(?<=\\. )\\d)", ([a, , b, c], language) =>
    numericDay(a, b, c, language),
  ),
  form("(\\d{1,2}) (?:tháng|thg) (\\d{1,2})(?:,| năm) (\\d{4})", ([d, m, y]) => [+y, +m, +d]),
  form(
    `(\\d{1,2})${ORDINAL}[-/ ]?(?:de |of |d')?${WORD}[-/,]? ?(?:del? |พ\\.ศ\\. )?(\\d{4}|\\d\\d(?!,? \\d{4}))`,
    ([d, m, y], language) => namedDay(y, m, d, language),
  ),
  form(`${WORD}[- ](\\d{1,2})${ORDINAL}(?:, ?|[- ])(\\d{4})`, ([m, d, y], language) => namedDay(y, m, d, language)),
  form(`(\\d{4})\\.?[- ](?:m\\. )?${WORD}[- ](\\d{1,2})`, ([y, m, d], language) => namedDay(y, m, d, language)),
]

const pad = (value: number | string): string => `${value}`.padStart(2, "0")

const TIME =
  /(午前|午後|上午|下午|早上|晚上|凌晨|中午|오전|오후)? ?(?<![\d+-])(\d{1,2})(?:[:時时h](\d\d)|(?= ?[ap]\.?m\b))(?::(\d\d)(\.\d+)?)?(?: ?([ap])\.? ?m\b\.?)?(?: ?(?:UTC|GMT)?([+-]\d\d):?(\d\d)?(?! ?[ap]\.?m)| ?(Z|UTC|GMT)\b(?![+-]))?/gi

/** The time of day, where the text has exactly one. */
const timeIn = (text: string): string => {
  const [time, ...others] = text.matchAll(TIME)
  if (!time || others.length > 0) return ""
  const [
    ,
    period,
    hours = "",
    minutes = "00",
    seconds = "00",
    fraction = "",
    meridiem,
    offset,
    offsetMinutes = "00",
    utc,
  ] = time
  const isAfternoon = /p|午後|下午|晚上|中午|오후/i.test(meridiem ?? period ?? "")
  const hour = meridiem || period ? (Number(hours) % 12) + (isAfternoon ? 12 : 0) : Number(hours)
  if (hour > 23 || Number(minutes) > 59 || Number(seconds) > 59) throw new Unreadable("there is no such time of day")
  // "10:00-12:00" is two times, not one with an offset.
  if (offset && time[4] === undefined && !/T\d|UTC|GMT/.test(text)) return ""
  return `T${pad(hour)}:${minutes}:${seconds}${fraction}${offset ? `${offset}:${offsetMinutes}` : utc ? "Z" : ""}`
}

/** ISO 8601: the day, and the time where the text gives one. */
export const parseDate = (text: string, language: Language): string => {
  const days: Array<Day> = []
  let rest = plainDigits(text)
  for (const [pattern, read] of FORMS) {
    rest = rest.replace(pattern, (whole, a, b, c, d) => {
      const day = read([a, b, c, d], language)
      if (day) days.push(day)
      return day ? " | " : whole
    })
  }
  const [day] = days
  if (!day) throw new Unreadable("it holds no date with a day, a month and a year")
  if (new Set(days.map(String)).size > 1 || /\d\.? ?(?:-|~|to|bis) ?\| /.test(rest))
    throw new Unreadable("it holds several dates", PICK_ONE)
  if (!exists(day)) throw new Unreadable("there is no such day")
  return `${day.map(pad).join("-")}${timeIn(rest)}`
}
