import major from "semver/functions/major.js"
import type { Contract } from "../../core/tool/Contract.js"
import { parseRef } from "../../core/tool/Ref.js"
import { showShape } from "../../core/tool/Shape.js"

/** The text of `recordings/tools.d.ts`, from contracts in the order of their versions. */
export const declarationsOf = (contracts: ReadonlyArray<Contract>): string => {
  const members = new Map<string, string>()
  for (const { ref, input, output, capabilities } of contracts) {
    const { name, range: version } = parseRef(ref)
    const inputType = showShape(input)
      .replaceAll("Array<", "ReadonlyArray<")
      .replace(/^\{\}$/, "Record<string, never>")
    const declared = capabilities.map((capability) => `"${capability}"`).join(" | ")
    members.set(
      `${name}@${version}`,
      `{\n      input: ${inputType}\n      output: ${showShape(output)}\n      capabilities: ${declared}\n    }`,
    )
    for (const alias of [name, `${name}@${major(version)}`]) members.set(alias, `RecordedTools["${name}@${version}"]`)
  }
  const body = [...members.keys()]
    .sort()
    .map((key) => `    "${key}": ${members.get(key)}`)
    .join("\n")
  return `// Written by "browserflow record". It gives browser.tool() the types of the Recordings in this folder.
import "browserflow/browser"
${body.includes("SecretRef") ? 'import type { SecretRef } from "browserflow"\n' : ""}
declare module "browserflow/browser" {
  interface RecordedTools {
${body}
  }
}
`
}
