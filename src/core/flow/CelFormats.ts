import type { Environment } from "@marcbachmann/cel-js"
import { own } from "../domain/Json.js"
import { quote } from "../domain/Text.js"
import { cannot, parseTimestamp, TIMESTAMP, wallClock } from "./CelFunctions.js"

/* Numbers and dates as text, by Intl. Neither the machine's language nor its time zone has a say. */

const PLAIN = "en-US"
const MAX_DECIMALS = 20

/** Intl would take the machine's own language in place of one that it does not have. */
const known = (name: string, locale: string): string => {
  const isTag = /^[a-z]{2,3}(-[a-z\d]{1,8})*$/i.test(locale)
  if (isTag && Intl.NumberFormat.supportedLocalesOf(locale).length > 0) return locale
  throw cannot(name, locale, "a language such as de-DE")
}

const withDecimals = (name: string, decimals: number): Intl.NumberFormatOptions => {
  if (!Number.isInteger(decimals) || decimals < 0 || decimals > MAX_DECIMALS)
    throw cannot(name, decimals, `0 to ${MAX_DECIMALS} decimals`)
  return { minimumFractionDigits: decimals, maximumFractionDigits: decimals }
}

/** Without a language it has a point and no groups, as a form's number field takes it. */
const formatNumber = (number: number, options: Intl.NumberFormatOptions, locale?: string): string => {
  if (!Number.isFinite(number)) throw new Error(`${number} is no number that can be written`)
  const defaults: Intl.NumberFormatOptions = {
    signDisplay: "negative",
    ...(locale === undefined && { useGrouping: false }),
  }
  const format = new Intl.NumberFormat(known("formatNumber", locale ?? PLAIN), { ...defaults, ...options })
  const stray = Object.keys(options).find((key) => !Object.hasOwn(format.resolvedOptions(), key))
  if (stray !== undefined) throw new Error(`formatNumber() has no use for the option ${quote(stray)} here`)
  return format.format(number)
}

const round = (number: number, decimals = 0): number => Number(formatNumber(number, withDecimals("round", decimals)))

/** The fields of Unicode's date patterns that are numbers. A field's length is its least number of digits. */
const NUMBERS: Readonly<Record<string, (wall: Date) => number>> = {
  yyyy: (wall) => wall.getUTCFullYear(),
  yy: (wall) => wall.getUTCFullYear() % 100,
  "M MM": (wall) => wall.getUTCMonth() + 1,
  "d dd": (wall) => wall.getUTCDate(),
  "H HH": (wall) => wall.getUTCHours(),
  "h hh": (wall) => wall.getUTCHours() % 12 || 12,
  "m mm": (wall) => wall.getUTCMinutes(),
  "s ss": (wall) => wall.getUTCSeconds(),
}

const WORDS: Readonly<Record<string, readonly [Intl.DateTimeFormatPartTypes, Intl.DateTimeFormatOptions]>> = {
  MMM: ["month", { month: "short" }],
  MMMM: ["month", { month: "long" }],
  EEE: ["weekday", { weekday: "short" }],
  EEEE: ["weekday", { weekday: "long" }],
  a: ["dayPeriod", { hour: "numeric", hour12: true }],
}

const FIELDS = [...Object.keys(NUMBERS), ...Object.keys(WORDS)].join(" ")

const formatField = (field: string, wall: Date, locale: string, hasDay: boolean): string => {
  const [, number] = Object.entries(NUMBERS).find(([names]) => names.split(" ").includes(field)) ?? []
  if (number) return `${number(wall)}`.padStart(field.length, "0")
  const [type, options] = own(WORDS, field) ?? []
  if (!type) throw cannot("formatDate", field, `the fields ${FIELDS}, and other letters in single quotes`)
  const partOf = (more?: Intl.DateTimeFormatOptions): string =>
    new Intl.DateTimeFormat(locale, { ...options, ...more, timeZone: "UTC", calendar: "gregory" })
      .formatToParts(wall)
      .find((part) => part.type === type)?.value ?? ""
  // Beside a day, many languages inflect the month. Some would make it a number there.
  const inflected = hasDay ? partOf({ day: "numeric" }) : ""
  return /\p{L}/u.test(inflected) ? inflected : partOf()
}

/** A text without an offset is on the wall clock already, so a zone does not move a day to the one before. */
const wallOf = (when: Date | string, zone: string): Date => {
  const moment = typeof when === "string" ? parseTimestamp(when) : when
  const moved = wallClock(moment, zone)
  return typeof when === "string" && /^[\d-]+([T ][\d:.]+)?$/i.test(when) ? moment : moved
}

const formatDate = (when: Date | string, pattern: string, zone = "UTC", locale = PLAIN): string => {
  const wall = wallOf(when, zone)
  const language = known("formatDate", locale)
  const hasDay = pattern.replace(/'[^']*'/g, "").includes("d")
  return pattern.replace(/'([^']*)'|([a-zA-Z])\2*/g, (field, quoted?: string) =>
    quoted === undefined ? formatField(field, wall, language, hasDay) : quoted || "'",
  )
}

export const withFormats = (environment: Environment): Environment => {
  for (const when of [TIMESTAMP, "string"])
    for (const more of ["", ", string", ", string, string"])
      environment.registerFunction(`formatDate(${when}, string${more}): string`, formatDate)
  for (const locale of ["", ", string"]) {
    environment
      .registerFunction(
        `formatNumber(double, double${locale}): string`,
        (number: number, decimals: number, tag?: string) =>
          formatNumber(number, withDecimals("formatNumber", decimals), tag),
      )
      .registerFunction(`formatNumber(double, map${locale}): string`, formatNumber)
  }
  return environment
    .registerFunction("round(double): double", round)
    .registerFunction("round(double, double): double", round)
}
