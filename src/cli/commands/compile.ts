import * as Effect from "effect/Effect"
import { compileFlow } from "../../app/Flows.js"
import { plural } from "../../core/domain/Text.js"
import { define, succeeded } from "../Command.js"
import { argument, file } from "../Options.js"
import { table } from "../Terminal.js"

export const compile = define({
  name: "compile",
  argument: argument("FLOW", "Its file, in YAML, JSON or TypeScript"),
  summary: "Check a Flow, pin its Tools, and store its FlowSpec",
  options: { out: file("out", "Write the FlowSpec there too") },
  example: "browserflow compile daily-price-watch.yaml --out daily-price-watch.json",
  run: ({ out }, source) =>
    Effect.map(compileFlow(source, out), ({ flow, digest, path, steps, pinned }) => {
      const pins = pinned.map(({ ref, provenance }) => ["  uses", ref, provenance.source_digest.slice(0, 19)])
      return {
        document: succeeded({ flow, digest, path, warnings: [] }),
        text: [`✓ ${flow}: ${plural(steps, "step")}`, table(pins), `  ${out ?? path}`].filter(Boolean).join("\n"),
      }
    }),
})
