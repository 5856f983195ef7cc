import { attempt, type Work } from "../../core/domain/Diagnostic.js"
import { type JsonObject, mapValues, own } from "../../core/domain/Json.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { parseInput, resolveInputs } from "../../core/flow/Inputs.js"

export { JsonRecord as Input } from "../../core/flow/FlowSpec.js"

/** A form has only texts, so a text is read as on the command line. */
export const inputOf = ({ spec }: Compiled, given: JsonObject): Work<JsonObject> =>
  attempt(() =>
    resolveInputs(
      spec,
      mapValues(given, (value, name) => {
        const declared = own(spec.inputs, name)
        return declared && typeof value === "string" ? parseInput(name, declared, value) : value
      }),
    ),
  )
