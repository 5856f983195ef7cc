import * as Effect from "effect/Effect"
import { type Contract, listTools, showConventions, showShape } from "../../app/Tools.js"
import { define, succeeded } from "../Command.js"
import { showDiagnostic, table } from "../Terminal.js"

export const showContract = ({ input, output, capabilities, provenance }: Contract): string =>
  table([
    ["  input", showShape(input)],
    ...showConventions(input).map((line) => ["", line]),
    ["  output", showShape(output)],
    ["  needs", capabilities.join(", ") || "nothing"],
    ["  digest", provenance.source_digest],
  ])

export const tools = define({
  name: "tools",
  summary: "List the Tools, with version, digest and contract",
  options: {},
  example: "browserflow tools --json",
  run: () =>
    Effect.map(listTools, ({ tools, warnings }) => ({
      document: succeeded({ tools, warnings }),
      text: tools.map((tool) => `${`${tool.ref}  ${tool.description}`.trim()}\n${showContract(tool)}`).join("\n\n"),
      note: warnings.map((warning) => showDiagnostic("!", warning)).join("\n"),
    })),
})
