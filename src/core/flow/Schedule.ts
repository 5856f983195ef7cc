import * as Cron from "effect/Cron"
import * as DateTime from "effect/DateTime"
import * as Either from "effect/Either"

const DAY_MS = 86_400_000

interface Timing {
  readonly cron: string
  readonly timezone?: string | undefined
}

/** A cron expression is read on the wall clock, which is written here as if it were UTC. */
const parse = (cron: string): Either.Either<Cron.Cron, Cron.ParseError> => Cron.parse(cron, "UTC")

export const cronFault = (text: string): string | undefined => {
  const cron = parse(text)
  if (Either.isLeft(cron)) {
    const isCount = /segments/.test(cron.left.message)
    const reason = isCount ? "it needs five fields" : cron.left.message.replace(/^\w/, (first) => first.toLowerCase())
    return `${reason}: minute, hour, day, month and weekday, as in "0 8 * * 1-5"`
  }
  return Either.isLeft(Either.try(() => Cron.next(cron.right))) ? "there is no such day" : undefined
}

/**
 * The first tick after a moment. Where the clocks go forward, a time that is left out comes as much later. Where they go
 * back, a time that comes twice counts once, unless the schedule is for every hour.
 */
export const nextTick = ({ cron: text, timezone = "UTC" }: Timing, after: number): number => {
  const cron = Either.getOrThrow(parse(text))
  const isHourly = cron.hours.size % 24 === 0
  const offsetAt = (time: number): number =>
    DateTime.zonedOffset(DateTime.unsafeMakeZoned(time, { timeZone: timezone }))
  const offsetsAround = (time: number): ReadonlyArray<number> => [offsetAt(time - DAY_MS), offsetAt(time + DAY_MS)]
  const momentsOf = (wall: number): ReadonlyArray<number> => {
    const candidates = offsetsAround(wall).map((offset) => wall - offset)
    const real = candidates.filter((time) => time + offsetAt(time) === wall)
    return isHourly ? real : (real.length > 0 ? real : candidates).slice(0, 1)
  }
  const firstFrom = (wall: number): number => {
    const next = Cron.next(cron, wall).getTime()
    return momentsOf(next).find((time) => time > after) ?? firstFrom(next)
  }
  return Math.min(...offsetsAround(after).map((offset) => firstFrom(after + offset)))
}
