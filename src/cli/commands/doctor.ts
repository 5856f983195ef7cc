import * as Effect from "effect/Effect"
import { examine } from "../../app/Doctor.js"
import { define, failed, succeeded } from "../Command.js"
import { LIVE } from "../Options.js"
import { table } from "../Terminal.js"

export const doctor = define({
  name: "doctor",
  summary: "Check the set-up, and say how to mend it",
  options: { headed: LIVE.headed },
  example: "browserflow doctor",
  run: (given) =>
    Effect.map(examine(given), (checks) => {
      const unmet = checks.filter(({ ok }) => !ok)
      const diagnostic = {
        code: "doctor.failed",
        message: `${unmet.map(({ name }) => `the ${name} check`).join(" and ")} failed.`,
        hint: unmet.flatMap(({ hint }) => hint ?? []).join("\n") || undefined,
      } as const
      return {
        document: unmet.length === 0 ? succeeded({ checks }) : failed(diagnostic, { checks }),
        text: table(checks.map(({ name, ok, detail }) => [`${ok ? "✓" : "✗"} ${name}`, detail])),
      }
    }),
})
