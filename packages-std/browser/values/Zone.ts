import { isTimezone } from "browserflow/pack"
import { Unreadable } from "./Digits.js"
import { cached, type Found, keyOf, spellingAt, tableOf } from "./Words.js"

/** Gives the offset, in minutes, at a time on the wall clock that is written as if it were UTC. */
export type Zone = (wall: number) => number

const MINUTE_MS = 60_000
const DAY_MS = 86_400_000

/** Intl knows a zone's abbreviation only in the language of its home. One zone stands for all that share its names. */
const ZONES: Readonly<Record<string, string>> = {
  "en-US":
    "America/New_York America/Chicago America/Denver America/Phoenix America/Los_Angeles America/Anchorage Pacific/Honolulu",
  "en-CA": "America/Halifax America/St_Johns",
  "en-GB": "Europe/London Europe/Lisbon Europe/Berlin Europe/Athens Asia/Dubai",
  "en-IE": "Europe/Dublin",
  "en-AU": "Australia/Sydney Australia/Brisbane Australia/Adelaide Australia/Darwin Australia/Perth Pacific/Auckland",
  "en-IN": "Asia/Kolkata",
  "en-SG": "Asia/Singapore Asia/Kuala_Lumpur",
  "en-HK": "Asia/Hong_Kong",
  "en-ZA": "Africa/Johannesburg Africa/Lagos Africa/Maputo Africa/Nairobi",
  "de-DE": "Europe/Berlin",
  "ja-JP": "Asia/Tokyo",
  "ko-KR": "Asia/Seoul",
  "zh-CN": "Asia/Shanghai Asia/Taipei",
  "id-ID": "Asia/Jakarta Asia/Makassar Asia/Jayapura",
  "pt-BR": "America/Sao_Paulo",
  "ru-RU": "Europe/Moscow",
}

/** Abbreviations that other countries use for zones of their own, with the regions where each is beyond doubt. */
const SHARED: Readonly<Record<string, RegExp>> = {
  cst: /^(US|CA|MX)$/,
  ast: /^(US|CA|PR)$/,
  ist: /^(IN|IE)$/,
  gst: /^AE$/,
  pst: /^(?!PH|PK)/,
  bst: /^(?!BD)/,
}

const offsetFormat = cached((timeZone) => new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }))

const offsetAt = (timeZone: string, time: number): number => {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(offsetFormat(timeZone).format(time)) ?? []
  return ((sign === "-" ? -1000 : 1000) * (3600 * +hours + 60 * +minutes + +seconds)) / MINUTE_MS
}

/** Two in the hour that comes twice, and none in the one that is left out. */
const offsetsOn = (timeZone: string, wall: number): ReadonlyArray<number> =>
  [...new Set([offsetAt(timeZone, wall - DAY_MS), offsetAt(timeZone, wall + DAY_MS)])].filter(
    (offset) => offsetAt(timeZone, wall - offset * MINUTE_MS) === offset,
  )

interface Meaning {
  readonly timeZone: string
  /** Absent for a name such as "Pacific Time", which follows the seasons. */
  readonly offset?: number
  readonly isSummer?: boolean
}

const SEASONS = [Date.UTC(2025, 0, 15), Date.UTC(2025, 6, 15)]

const namesOf = (language: string, timeZone: string): ReadonlyArray<readonly [string, Meaning]> => {
  const least = Math.min(...SEASONS.map((time) => offsetAt(timeZone, time)))
  return (["short", "long", "shortGeneric", "longGeneric"] as const).flatMap((timeZoneName) => {
    const format = new Intl.DateTimeFormat(language, { timeZone, timeZoneName })
    return SEASONS.map((time) => {
      const name = format.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value ?? ""
      const offset = offsetAt(timeZone, time)
      const meaning = timeZoneName.endsWith("Generic") ? { timeZone } : { timeZone, offset, isSummer: offset > least }
      return [/\d/.test(name) ? "" : keyOf(name), meaning] as const
    })
  })
}

const HOMES = Object.entries(ZONES).flatMap(([home, zones]) => zones.split(" ").map((zone) => [home, zone] as const))

/** Without a language, each zone's names at its home. */
const namesIn = cached((language) => tableOf(HOMES.flatMap(([home, zone]) => namesOf(language || home, zone))))

const unsure = (name: string, reason: string): Unreadable =>
  new Unreadable(
    `the time zone "${name}" ${reason}`,
    "Read an attribute that has the time in ISO 8601, such as datetime, or take the date alone with pattern.",
  )

/** People write "PST" all year, so in summer it may be an hour off. Nobody writes "PDT" for winter time. */
const zoneOf =
  (name: string, meanings: ReadonlyArray<Meaning>): Zone =>
  (wall) => {
    const offsets = meanings.flatMap(({ timeZone, offset, isSummer }) =>
      isSummer && offset !== undefined
        ? offset
        : offsetsOn(timeZone, wall).filter((real) => offset === undefined || real === offset),
    )
    const [offset, other] = new Set(offsets)
    if (offset === undefined) throw unsure(name, "is not in force at that time")
    if (other !== undefined) throw unsure(name, "may have either of two offsets")
    return offset
  }

/** "GMT+1", "UTC-05:30" and "+0100", as their sign, hours and minutes. */
export const fixedZone = (sign = "+", hours = "0", minutes = "0"): Zone => {
  if (Number(hours) > 14 || Number(minutes) > 59) throw new Unreadable("there is no such time zone")
  return () => Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes))
}

/** The zone whose name a text starts with. */
export const namedZoneAt = (text: string, locale: Intl.Locale | undefined): Found<Zone> | undefined =>
  spellingAt("start", text, (name): Zone | undefined => {
    if (/^[A-Z][a-z]+(\/[A-Z][\w-]+)+$/.test(name) && isTimezone(name)) return zoneOf(name, [{ timeZone: name }])
    const key = keyOf(name)
    // "et", "cat" and "West" are words.
    if (/^[a-z]{1,4}$/.test(key) && !/^[A-Z]+\.?$|^([aecmp][sd]t|ces?t)$/.test(name)) return undefined
    const meanings = (locale && namesIn(locale.baseName).get(key)) ?? namesIn().get(key)
    if (meanings && Object.hasOwn(SHARED, key) && !SHARED[key]?.test(locale?.region ?? ""))
      throw unsure(name, "is a different one in different countries")
    return meanings && zoneOf(name, meanings)
  })
