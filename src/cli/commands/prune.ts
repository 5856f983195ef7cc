import * as Effect from "effect/Effect"
import { pruneRuns } from "../../app/runs/Runs.js"
import { usage } from "../../core/domain/Diagnostic.js"
import { plural, quote } from "../../core/domain/Text.js"
import { define, succeeded } from "../Command.js"
import { count, read, toggle } from "../Options.js"

const UNITS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }

const readAge = (text: string): number => {
  const [, amount, unit = "d"] = /^(\d{1,6})([smhdw])?$/.exec(text) ?? []
  if (amount === undefined) throw usage(`--older-than takes an age such as 30d, 12h or 0s, not ${quote(text)}.`)
  return Number(amount) * (UNITS[unit] ?? 0)
}

export const prune = define({
  name: "prune",
  summary: "Delete old Runs, but never an unfinished one or a once key",
  options: {
    age: read("older-than", "AGE", "Such as 30d or 12h (default: 30d, unless --keep is given)", readAge),
    keep: count("keep", "Keep the newest N Runs, however old"),
    dryRun: toggle("dry-run", "Only say what would be deleted"),
  },
  example: "browserflow prune --older-than 7d",
  run: ({ keep, age = keep === undefined ? readAge("30d") : 0, dryRun }) =>
    Effect.map(pruneRuns({ keep: keep ?? 0, before: new Date(Date.now() - age), dryRun }), ({ removed, spared }) => {
      const why =
        spared.length > 0 ? ` Kept ${plural(spared.length, "old Run")} for being unfinished, half done or damaged.` : ""
      return {
        document: succeeded({ removed, spared }),
        text: `${dryRun ? "Would delete" : "Deleted"} ${plural(removed.length, "Run")}.${why}`,
      }
    }),
})
