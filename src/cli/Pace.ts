import { DEFAULT_CONCURRENCY, type Pace } from "../app/batch/Pace.js"
import { usage } from "../core/domain/Diagnostic.js"
import { quote } from "../core/domain/Text.js"
import { parseCount } from "./Arguments.js"
import type { Flags, Values } from "./Command.js"

const MAX_CONCURRENCY = 256

export const PACE_FLAGS = {
  concurrency: { value: "N", help: `The most Runs at a time (default: ${DEFAULT_CONCURRENCY})` },
  rate: { value: "N/UNIT", help: "The most Runs to start, evenly spaced, such as 30/min, 2/s or 500/h" },
} as const satisfies Flags

const UNITS: ReadonlyArray<readonly [RegExp, number]> = [
  [/^s(ec(ond)?s?)?$/, 1000],
  [/^m(in(ute)?s?)?$/, 60_000],
  [/^h((ou)?rs?)?$/, 3_600_000],
  [/^d(ays?)?$/, 86_400_000],
]

const parseRate = (text: string): number => {
  const [, runs, units = "1", unit = ""] = /^([\d.]+) ?\/ ?(\d+)? ?([a-z]+)$/.exec(text.trim().toLowerCase()) ?? []
  const interval = (Number(units) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN)) / Number(runs)
  if (interval > 0 && interval <= 86_400_000) return interval
  throw usage(`--rate takes a number of Runs per s, min, h or d, such as 30/min, not ${quote(text)}.`)
}

const parseConcurrency = (text: string): number => {
  const count = parseCount("--concurrency", text)
  if (count < 1 || count > MAX_CONCURRENCY) throw usage(`--concurrency is from 1 to ${MAX_CONCURRENCY}, not ${count}.`)
  return count
}

/** What is not given is left out, so that it overrides nothing. */
export const parsePace = ({ concurrency, rate }: Values<typeof PACE_FLAGS>): Pace => ({
  ...(concurrency !== undefined && { concurrency: parseConcurrency(concurrency) }),
  ...(rate !== undefined && { interval: parseRate(rate) }),
})
