import type { Capability } from "../capability/Capability.js"
import { Diagnostic } from "../domain/Diagnostic.js"
import type * as Tool from "./Tool.js"

/** A set of Tools, and the most that any of them may ask for. */
export interface Pack<C extends Capability = Capability> {
  readonly name: string
  readonly capabilities: ReadonlyArray<C>
  readonly tools: ReadonlyArray<Tool.Defined<never, unknown, NoInfer<C>>>
}

export const make = <const C extends Capability = never>(pack: Pack<C>): Pack<C> => {
  const declared: ReadonlyArray<Capability> = pack.capabilities
  for (const { contract } of pack.tools) {
    const excess = contract.capabilities.find((capability) => !declared.includes(capability))
    if (excess !== undefined) {
      throw new Diagnostic({
        code: "tool.definition_invalid",
        message: `${contract.ref} declares "${excess}", which its Pack "${pack.name}" does not.`,
        hint: "Add it to the Pack's capabilities.",
      })
    }
  }
  return pack
}
