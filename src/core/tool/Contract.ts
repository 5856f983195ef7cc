import type { Capability } from "../capability/Capability.js"
import { own } from "../domain/Json.js"
import { alternatives, type Shape } from "./Shape.js"

/** All that a caller may rely on. */
export interface Contract {
  readonly ref: string
  readonly description: string
  readonly capabilities: ReadonlyArray<Capability>
  readonly input: Shape
  readonly output: Shape
  readonly provenance: {
    /** The digest of the Tool's Recording or, for a Tool in code, of the rest of this contract. */
    readonly source_digest: string
  }
}

/** Whether every value of one shape will do where the other is expected. */
const fits = (given: Shape, expected: Shape): boolean =>
  alternatives(given).every((member) =>
    alternatives(expected).some((wanted) => {
      if (member.type === "list" && wanted.type === "list") return fits(member.of, wanted.of)
      if (member.type !== "object" || wanted.type !== "object")
        return member.type === wanted.type || wanted.type === "unknown"
      return Object.entries(wanted.fields).every(([name, shape]) => {
        const field = own(member.fields, name)
        return field ? fits(field, shape) : !wanted.required.includes(name)
      })
    }),
  )

/** Whether callers of one version can use the next. An input that is gone breaks them too, since unknown keys are errors. */
export const isCompatible = (before: Contract, after: Contract): boolean =>
  fits(before.input, after.input) && fits(after.input, before.input) && fits(after.output, before.output)
