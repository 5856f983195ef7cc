import type { Environment } from "@marcbachmann/cel-js"
import * as DateTime from "effect/DateTime"
import * as Option from "effect/Option"
import { refuseScrubbed } from "../domain/Secret.js"
import { quote } from "../domain/Text.js"

/*
 * The library's conversions take what JavaScript takes, and its calendar goes through the machine's time zone. Its
 * functions cannot be overridden, so ours are registered under a prefix, and an expression is printed with that.
 */

export const OWN = "own_"

export const TIMESTAMP = "google.protobuf.Timestamp"
const DURATION = "google.protobuf.Duration"
const DAY_MS = 86_400_000

export const cannot = (name: string, value: unknown, wanted: string): Error =>
  new Error(`${name}() takes ${wanted}, not ${quote(value)}`)

const toInt = (value: string | number): number => {
  const whole = typeof value === "number" ? Math.trunc(value) : /^[+-]?\d+$/.test(value) ? Number(value) : Number.NaN
  if (typeof value === "number" ? Number.isFinite(whole) : Number.isSafeInteger(whole)) return whole || 0
  throw cannot("int", value, "a whole number of up to 15 digits")
}

const parseDouble = (text: string): number => {
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) return Number(text)
  throw cannot("double", text, "a number such as 12.5")
}

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(\.\d+)?)? ?(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?)?)?$/i

/** ISO 8601, where a day or a time without an offset is in UTC, or the date of an HTTP header. */
export const parseTimestamp = (text: string): Date => {
  const [, day, time = "00:00", seconds = "00", fraction = "", hours = "+00", minutes = "00"] = ISO.exec(text) ?? []
  const wall = `${day}T${time}:${seconds}`
  const moment = new Date(day === undefined ? text : `${wall}${fraction}${hours}:${minutes}`)
  // JavaScript carries 30 February over into March.
  const exists =
    !Number.isNaN(moment.getTime()) &&
    (day === undefined ? moment.toUTCString() === text : new Date(`${wall}Z`).toISOString().startsWith(wall))
  if (exists) return moment
  throw cannot("timestamp", text, "a day or a time that exists, such as 2026-03-04 or 2026-03-04T15:07:00+01:00")
}

const fromSeconds = (seconds: number): Date => {
  const moment = new Date(seconds * 1000)
  if (moment.getUTCFullYear() >= 1 && moment.getUTCFullYear() <= 9999) return moment
  throw cannot("timestamp", seconds, "the seconds since 1970, up to the year 9999")
}

/** A moment as a zone's clocks show it, written as if that were UTC. */
export const wallClock = (moment: Date, name: string): Date => {
  const zone = DateTime.zoneFromString(name)
  if (Option.isNone(zone)) throw new Error(`${quote(name)} is no time zone, such as Europe/Berlin or +01:00`)
  return DateTime.toDate(DateTime.setZone(DateTime.unsafeFromDate(moment), zone.value))
}

const PARTS: Readonly<Record<string, (wall: Date) => number>> = {
  getFullYear: (wall) => wall.getUTCFullYear(),
  getMonth: (wall) => wall.getUTCMonth(),
  getDate: (wall) => wall.getUTCDate(),
  getDayOfMonth: (wall) => wall.getUTCDate() - 1,
  getDayOfWeek: (wall) => wall.getUTCDay(),
  getDayOfYear: (wall) => (wall.getTime() - new Date(wall).setUTCMonth(0, 1)) / DAY_MS,
  getHours: (wall) => wall.getUTCHours(),
  getMinutes: (wall) => wall.getUTCMinutes(),
  getSeconds: (wall) => wall.getUTCSeconds(),
  getMilliseconds: (wall) => wall.getUTCMilliseconds(),
}

/** Whether a call goes to a function of ours. A duration has `getHours()` too, which the library gets right. */
export const isOwn = (name: string, argumentCount: number): boolean =>
  /^(u?int|double|timestamp|getDayOfYear)$/.test(name) || (Object.hasOwn(PARTS, name) && argumentCount === 1)

/** The functions after which a secret's placeholder could no longer be seen. */
export const CUTTING: ReadonlySet<string> = new Set(["substring", "split", "replace", "bytes"])

const whole = (value: unknown, isHandler: boolean): unknown => {
  if (typeof value === "string" && !isHandler) refuseScrubbed(value, quote(value), "cut")
  return value
}

const now = (clock: unknown): Date => {
  if (typeof clock !== "string") throw new Error("now() is known only in a Flow, which can pass it on as an input")
  return new Date(clock)
}

export const withFunctions = (environment: Environment): Environment => {
  const same = (value: unknown): unknown => value
  for (const [name, partOf] of Object.entries(PARTS)) {
    environment
      .registerFunction(`${TIMESTAMP}.${OWN}${name}(): double`, partOf)
      .registerFunction(`${TIMESTAMP}.${OWN}${name}(string): double`, (moment: Date, zone: string) =>
        partOf(wallClock(moment, zone)),
      )
  }
  for (const type of ["string", "double"]) {
    environment.registerFunction(`${OWN}int(${type}): double`, toInt)
    environment.registerFunction(`${OWN}uint(${type}): double`, (value: string | number) => {
      if (toInt(value) < 0) throw cannot("uint", value, "a number that is not negative")
      return toInt(value)
    })
  }
  return environment
    .registerFunction(`${OWN}whole(dyn, dyn): dyn`, whole)
    .registerFunction(`${OWN}int(${TIMESTAMP}): double`, (moment: Date) => Math.floor(moment.getTime() / 1000))
    .registerFunction(`${OWN}double(double): double`, same)
    .registerFunction(`${OWN}double(string): double`, parseDouble)
    .registerFunction(`${OWN}timestamp(string): ${TIMESTAMP}`, parseTimestamp)
    .registerFunction(`${OWN}timestamp(double): ${TIMESTAMP}`, fromSeconds)
    .registerFunction(`${OWN}timestamp(${TIMESTAMP}): ${TIMESTAMP}`, same)
    .registerFunction(`string(${TIMESTAMP}): string`, (moment: Date) => moment.toISOString())
    .registerFunction(`string(${DURATION}): string`, (span: object) => `${Number(span) / 1000}s`)
    .registerFunction(`${OWN}now(dyn): ${TIMESTAMP}`, now)
    .registerFunction("string.replace(string, string): string", (text: string, old: string, fresh: string) =>
      text.replaceAll(old, () => fresh),
    )
}
