import * as Effect from "effect/Effect"
import { attempt, usage } from "../../core/domain/Diagnostic.js"
import { plural, quote } from "../../core/domain/Text.js"
import { prune as pruneRuns } from "../../core/engine/Prune.js"
import { parseCount } from "../Arguments.js"
import { define, succeeded } from "../Command.js"
import { Context } from "../Context.js"

const UNITS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }

const parseAge = (text: string): number => {
  const [, amount, unit = "d"] = /^(\d{1,6})([smhdw])?$/.exec(text) ?? []
  if (amount === undefined) throw usage(`--older-than takes an age such as 30d, 12h or 0s, not ${quote(text)}.`)
  return Number(amount) * (UNITS[unit] ?? 0)
}

export const prune = define({
  name: "prune",
  summary: "Delete old Runs, but never an unfinished one or a once key",
  flags: {
    "older-than": { value: "AGE", help: "Such as 30d or 12h (default: 30d, unless --keep is given)" },
    keep: { value: "N", help: "Keep the newest N Runs, however old" },
    "dry-run": { help: "Only say what would be deleted" },
  },
  example: "browserflow prune --older-than 7d",
  run: (flags) =>
    Effect.gen(function* () {
      const { store } = yield* Context.open(flags)
      const dryRun = flags["dry-run"]
      const age = flags["older-than"] ?? (flags.keep === undefined ? "30d" : "0s")
      const rules = yield* attempt(() => ({
        keep: parseCount("--keep", flags.keep ?? "0"),
        before: new Date(Date.now() - parseAge(age)),
      }))
      const { removed, spared } = yield* pruneRuns(store, { ...rules, dryRun })
      const why =
        spared.length > 0 ? ` Kept ${plural(spared.length, "old Run")} for being unfinished, half done or damaged.` : ""
      return {
        document: succeeded({ removed, spared }),
        text: `${dryRun ? "Would delete" : "Deleted"} ${plural(removed.length, "Run")}.${why}`,
      }
    }),
})
