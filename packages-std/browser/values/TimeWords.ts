import { plainDigits } from "./Digits.js"
import { cached, keyOf, LANGUAGES, tableOf } from "./Words.js"

/* The words that stand around a time of day, as Intl prints them in each language. */

const HOUR_MS = 3_600_000
const HOURS = Array.from({ length: 24 }, (_, hour) => hour)

const formatIn = (language: string, options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat(language, { ...options, calendar: "gregory", timeZone: "UTC" })

const textsOf = (format: Intl.DateTimeFormat, time: number, wanted: string): ReadonlyArray<string> =>
  format.formatToParts(time).flatMap(({ type, value }) => (type === wanted ? value : []))

const periodEntries = cached((language) =>
  ([undefined, "short", "long"] as const).flatMap((dayPeriod) => {
    const format = formatIn(language, { hour: "numeric", hourCycle: "h12", dayPeriod })
    return HOURS.flatMap((hour) =>
      textsOf(format, hour * HOUR_MS, "dayPeriod").map((name) => [keyOf(name), hour] as const),
    )
  }),
)

/** The hours of the day that each of "PM", "μ.μ." and "abends" covers. Without a language, in any. */
export const periodsIn = cached((language) =>
  tableOf((language === "" ? LANGUAGES : [language]).flatMap((each) => periodEntries(each))),
)

const fillerEntries = cached((language): ReadonlyArray<string> => {
  const week = formatIn(language, { weekday: "short" })
  const whole = (["full", "long", "medium"] as const).map((style) =>
    formatIn(language, { dateStyle: style, timeStyle: style }),
  )
  const weekdays = [week, ...whole.slice(0, 1)].flatMap((format) =>
    HOURS.slice(0, 7).flatMap((day) => textsOf(format, day * 24 * HOUR_MS, "weekday")),
  )
  const literals = [...whole, formatIn(language, { hour: "numeric" })].flatMap((format) =>
    textsOf(format, 0, "literal"),
  )
  return [...weekdays, ...literals.flatMap((literal) => plainDigits(literal).match(/[\p{L}\p{M}]+/gu) ?? [])].map(keyOf)
})

/** Weekdays, and words such as "at", "kl." and "Uhr", which add nothing to a date. Without a language, in any. */
export const fillersIn = cached(
  (language): ReadonlySet<string> =>
    new Set((language === "" ? LANGUAGES : [language]).flatMap((each) => fillerEntries(each))),
)

const separatorIn = cached((language) => textsOf(formatIn(language, { timeStyle: "short" }), 0, "literal"))

/** Whether a language writes "15.07". */
export const usesDots = (locale: Intl.Locale | undefined): boolean =>
  locale !== undefined && separatorIn(locale.baseName).includes(".")
