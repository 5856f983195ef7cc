import * as Effect from "effect/Effect"
import { attempt } from "../../core/domain/Diagnostic.js"
import { entriesOf } from "../../core/tool/Catalog.js"
import type { Contract } from "../../core/tool/Contract.js"
import { parseRef } from "../../core/tool/Ref.js"
import { showShape } from "../../core/tool/Shape.js"
import { define, succeeded } from "../Command.js"
import { Context } from "../Context.js"
import { showDiagnostic, table } from "../Terminal.js"

export const showContract = ({ input, output, capabilities, provenance }: Contract): string =>
  table([
    ["  input", showShape(input)],
    ["  output", showShape(output)],
    ["  needs", capabilities.join(", ") || "nothing"],
    ["  digest", provenance.source_digest],
  ])

export const tools = define({
  name: "tools",
  summary: "List the Tools, with version, digest and contract",
  flags: {},
  example: "browserflow tools --json",
  run: (flags) =>
    Effect.gen(function* () {
      const { catalog } = yield* (yield* Context.open(flags)).toolbox
      const entries = (yield* attempt(() => entriesOf(catalog))).toSorted((a, b) =>
        a.ref.localeCompare(b.ref, "en", { numeric: true }),
      )
      // One that does not load hides no other.
      const [failures, contracts] = yield* Effect.partition(entries, ({ load }) => attempt(() => load().contract))
      const warnings = failures.map((failure) => failure.toJSON())
      const tools = contracts.map((contract) => ({
        ...contract,
        version: parseRef(contract.ref).range,
        digest: contract.provenance.source_digest,
      }))
      return {
        document: succeeded({ tools, warnings }),
        text: contracts
          .map((contract) => `${`${contract.ref}  ${contract.description}`.trim()}\n${showContract(contract)}`)
          .join("\n\n"),
        note: warnings.map((warning) => showDiagnostic("!", warning)).join("\n"),
      }
    }),
})
