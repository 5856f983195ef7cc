import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { attempt } from "../../core/domain/Diagnostic.js"
import { canonical, digestOf } from "../../core/domain/Digest.js"
import { plural } from "../../core/domain/Text.js"
import { compile as compileDraft } from "../../core/flow/Compile.js"
import { writeWhole } from "../../host/Files.js"
import { define, succeeded } from "../Command.js"
import { Context } from "../Context.js"
import { checkOutPath } from "../OutPath.js"
import { table } from "../Terminal.js"

export const compile = define({
  name: "compile",
  argument: "FLOW",
  summary: "Check a Flow, pin its Tools, and store its FlowSpec",
  flags: { out: { value: "FILE", help: "Write the FlowSpec there too" } },
  example: "browserflow compile daily-price-watch.yaml --out daily-price-watch.json",
  run: (flags, file) =>
    Effect.gen(function* () {
      const { out } = flags
      const context = yield* Context.open(flags)
      yield* attempt(() => checkOutPath(out, context.workspace, context.pathOf(file)))
      const { catalog } = yield* context.toolbox
      const draft = yield* context.readFlow(file)
      const { spec, tools } = yield* attempt(() => compileDraft(draft, catalog))
      const path = yield* context.store.saveSpec(spec)
      if (out !== undefined) yield* attempt(() => writeWhole(resolve(out), canonical(spec), out))
      const pins = [...tools.values()].map(({ contract }) => [
        "  uses",
        contract.ref,
        contract.provenance.source_digest.slice(0, 19),
      ])
      return {
        document: succeeded({ flow: spec.name, digest: digestOf(spec), path, warnings: [] }),
        text: [`✓ ${spec.name}: ${plural(spec.steps.length, "step")}`, table(pins), `  ${out ?? path}`]
          .filter(Boolean)
          .join("\n"),
      }
    }),
})
