import type { Capability } from "../capability/Capability.js"
import type { Shape } from "./Shape.js"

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
