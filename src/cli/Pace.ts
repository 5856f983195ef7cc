import { DEFAULT_CONCURRENCY, type Pace } from "../app/batch/Pace.js"
import { usage } from "../core/domain/Diagnostic.js"
import { quote } from "../core/domain/Text.js"
import type { Values } from "./Command.js"
import { count, read } from "./Options.js"

const UNITS: ReadonlyArray<readonly [RegExp, number]> = [
  [/^s(ec(ond)?s?)?$/, 1000],
  [/^m(in(ute)?s?)?$/, 60_000],
  [/^h((ou)?rs?)?$/, 3_600_000],
  [/^d(ays?)?$/, 86_400_000],
]

/** Gives the milliseconds between two starts. */
const readRate = (text: string): number => {
  const [, runs, units = "1", unit = ""] = /^([\d.]+) ?\/ ?(\d+)? ?([a-z]+)$/.exec(text.trim().toLowerCase()) ?? []
  const interval = (Number(units) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN)) / Number(runs)
  if (interval > 0 && interval <= 86_400_000) return interval
  throw usage(`--rate takes a number of Runs per s, min, h or d, such as 30/min, not ${quote(text)}.`)
}

export const PACE = {
  concurrency: count("concurrency", `The most Runs at a time (default: ${DEFAULT_CONCURRENCY})`, 1, 256),
  rate: read("rate", "N/UNIT", "The most Runs to start, evenly spaced, such as 30/min, 2/s or 500/h", readRate),
}

/** What is not given is left out, so that it overrides nothing. */
export const paceOf = ({ concurrency, rate }: Values<typeof PACE>): Pace => ({
  ...(concurrency !== undefined && { concurrency }),
  ...(rate !== undefined && { interval: rate }),
})
