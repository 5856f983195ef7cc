import {
  allOps,
  type Heading,
  type Operation,
  type RecordedOp,
  TEXT_KEYS,
  validateOps,
  withoutEvidence,
} from "../../../packages-std/browser/authoring.js"
import { Wording } from "../../authoring/capture/Wording.js"
import { checkWritten } from "../../authoring/draft/Rules.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { isList, isObject, type Json, mapValues, toJson } from "../../core/domain/Json.js"
import { fromValue } from "../../core/domain/Source.js"
import { parseYaml } from "../../core/domain/Yaml.js"

/* From the JSON that an agent gives to an op that may be done. */

/** An op that was given as JSON or YAML in a text. */
export const opFromText = (text: string): Json =>
  toJson(parseYaml(text, { file: "the op", code: "ops.invalid", textKeys: TEXT_KEYS }).value)

/** The examples that a page may show. */
export const textExamples = (examples: Heading["examples"]): Record<string, string> =>
  Object.fromEntries(
    Object.entries(examples).flatMap(([name, example]) =>
      typeof example === "string" || typeof example === "number" ? [[name, `${example}`]] : [],
    ),
  )

/** An input takes the place of its example, as it does in what a person types. */
const withInputs = (op: Json, examples: Heading["examples"]): Json => {
  const wording = new Wording({ examples: textExamples(examples), secrets: {} }, [], [], [])
  const isOpen = (text: string): boolean =>
    Object.values(textExamples(examples)).filter((each) => each === text).length > 1
  const worded = (value: Json, key: string): Json => {
    if (isList(value) && /^(value|do|cases)$/.test(key)) return value.map((item) => worded(item, key))
    if (isObject(value) && /^(do|cases)$/.test(key)) return mapValues(value, worded)
    const text = typeof value === "number" && TEXT_KEYS.has(key) ? `${value}` : value
    if (typeof text !== "string" || text.includes("${{")) return text
    if (key === "value" && isOpen(text))
      throw new Diagnostic({
        code: "ops.invalid",
        message: "several inputs have this value as their example.",
        hint: "Name the one that is meant, as ${{ input.NAME }}.",
      })
    return key === "url" ? wording.address(text) : key === "value" ? (wording.example(text) ?? text) : text
  }
  return worded(op, "do")
}

/** A mistake's place is given from the op, since the agent has written no list. */
const asOneOp = <A>(check: () => A): A => {
  try {
    return check()
  } catch (error) {
    if (!Diagnostic.is(error)) throw error
    throw new Diagnostic({ ...error.toJSON(), message: error.message.replace(/^\[\d+\]/, "op") })
  }
}

/** Throws where it is no op, cannot follow the others, or is not an agent's to do. */
export const operationOf = (
  given: Json,
  earlier: ReadonlyArray<RecordedOp>,
  { head, examples }: Heading,
  origins: ReadonlyArray<string>,
): Operation => {
  const source = fromValue([...[toJson(withoutEvidence(earlier))].flat(), withInputs(given, examples)])
  const [operation] = asOneOp(() => validateOps(source, head.inputs)).slice(-1)
  if (!operation) throw new Error("an op was lost while it was checked")
  for (const each of allOps([operation])) checkWritten(each, origins)
  return operation
}
