import { isList, isObject, type Json, toJson } from "../domain/Json.js"
import { type Mention, parse, split } from "../flow/Expression.js"
import type { FlowSpec } from "../flow/FlowSpec.js"

const mentionsIn = (template: Json): ReadonlyArray<Mention> => {
  if (isList(template) || isObject(template)) return Object.values<Json>(template).flatMap(mentionsIn)
  if (typeof template !== "string") return []
  return split(template).flatMap((piece) => (typeof piece === "string" ? [] : parse(piece.source).mentions))
}

/** Every Run of a batch asks. */
const answers = new WeakMap<FlowSpec, boolean>()

/** Whether a Flow reads what its earlier Runs came to: `previous`, or `error.consecutive`, if only as part of `error`. */
export const looksBack = (spec: FlowSpec): boolean => {
  const answer =
    answers.get(spec) ??
    mentionsIn(toJson([spec.steps, spec.onFailure ?? [], spec.output ?? null])).some(
      ([root, field = "consecutive"]) => root === "previous" || (root === "error" && field === "consecutive"),
    )
  answers.set(spec, answer)
  return answer
}
