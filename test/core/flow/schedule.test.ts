import { FastCheck } from "effect"
import { expect, it } from "vitest"
import { draftOf, fromYaml } from "../../../src/core/flow/Builder.js"
import { compile } from "../../../src/core/flow/Compile.js"
import { nextTick } from "../../../src/core/flow/Schedule.js"

const ticks = (cron, timezone, from, count) => {
  let time = Date.parse(from)
  return Array.from({ length: count }, () => {
    time = nextTick({ cron, timezone }, time)
    return new Date(time).toISOString().slice(5, 16)
  })
}

it.each([
  ["in UTC by default", "0 8 * * 1-5", undefined, "2026-03-06T08:00Z", ["03-09T08:00", "03-10T08:00"]],
  ["by the wall clock", "0 8 * * *", "Europe/Berlin", "2026-03-28T00:00Z", ["03-28T07:00", "03-29T06:00"]],
  ["a time that is left out", "30 2 * * *", "Europe/Berlin", "2026-03-28T12:00Z", ["03-29T01:30", "03-30T00:30"]],
  ["just after that gap", "30 2 * * *", "Europe/Berlin", "2026-03-29T01:10Z", ["03-29T01:30", "03-30T00:30"]],
  ["a time that comes twice", "30 2 * * *", "Europe/Berlin", "2026-10-24T12:00Z", ["10-25T00:30", "10-26T01:30"]],
  [
    "hourly, going back",
    "30 * * * *",
    "Europe/Berlin",
    "2026-10-25T00:00Z",
    ["10-25T00:30", "10-25T01:30", "10-25T02:30"],
  ],
  [
    "hourly, going forward",
    "30 * * * *",
    "America/New_York",
    "2026-03-08T06:00Z",
    ["03-08T06:30", "03-08T07:30", "03-08T08:30"],
  ],
  ["a midnight that is left out", "0 0 * * *", "America/Santiago", "2026-09-05T12:00Z", ["09-06T04:00", "09-07T03:00"]],
])("ticks: %s", (_, cron, timezone, from, expected) => {
  expect(ticks(cron, timezone, from, expected.length)).toEqual(expected)
})

it("a daily time comes once on each day around a change of the clocks, wherever one looks from", () => {
  const { integer, constantFrom } = FastCheck
  const changes = constantFrom(
    ["Europe/Berlin", "2026-03-29"],
    ["Europe/Berlin", "2026-10-25"],
    ["America/New_York", "2026-11-01"],
    ["Australia/Lord_Howe", "2026-04-05"],
    ["Australia/Lord_Howe", "2026-10-04"],
  )
  const property = FastCheck.property(
    changes,
    integer({ min: 0, max: 47 }),
    integer({ min: 0, max: 99 }),
    ([timezone, day], half, share) => {
      const timing = { cron: `${(half % 2) * 30} ${half >> 1} * * *`, timezone }
      for (let tick = nextTick(timing, Date.parse(day) - 3 * 86_400_000), days = 0; days < 5; days++) {
        const next = nextTick(timing, tick)
        expect(Math.abs(next - tick - 86_400_000)).toBeLessThanOrEqual(3_600_000)
        expect(nextTick(timing, tick + Math.floor(((next - tick) * share) / 100))).toBe(next)
        tick = next
      }
    },
  )
  FastCheck.assert(property, { seed: 7, numRuns: 60 })
})

it.each([
  ['{ cron: "0 8 * *" }', "five fields"],
  ['{ cron: "0 25 * * *" }', "between 0 and 23"],
  ['{ cron: "0 8 30 2 *" }', "no such day"],
  ['{ cron: "0 8 * * *", timezone: Berlin }', "no time zone"],
  ['{ cron: "0 8 * * *" }', 'needs the input "query"'],
  ['{ cron: "0 8 * * *", input: { qery: a } }', 'no input "qery"'],
  ['{ cron: "0 8 * * *", rows: a.csv, input: { key: hunter2 } }', "is a secret"],
])("the schedule %s is refused at its line", (schedule, words) => {
  const text = `name: f\nschedule: ${schedule}\ninputs: { query: { type: string }, key: { type: string, secret: true } }\nsteps: []`
  expect(() => compile(draftOf(fromYaml(text, "f.yaml")), [])).toThrow(new RegExp(`^f.yaml:2:.*${words}`))
})
