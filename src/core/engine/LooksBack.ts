import { toJson } from "../domain/Json.js"
import type { Compiled } from "../flow/Compile.js"
import { mentionsOf } from "../flow/Expression.js"
import type { FlowSpec } from "../flow/FlowSpec.js"

/** Every Run of a batch asks. */
const answers = new WeakMap<FlowSpec, boolean>()

/** Whether a Flow reads what its earlier Runs came to: `previous`, `memory`, or `error.consecutive`, if only as part of `error`. */
export const looksBack = ({ spec, flows }: Compiled): boolean => {
  const answer =
    answers.get(spec) ??
    (spec.memory !== undefined ||
      [...flows.values()].some(looksBack) ||
      mentionsOf(toJson([spec.steps, spec.onFailure ?? [], spec.output ?? null])).some(
        ([root, field = "consecutive"]) => root === "previous" || (root === "error" && field === "consecutive"),
      ))
  answers.set(spec, answer)
  return answer
}
