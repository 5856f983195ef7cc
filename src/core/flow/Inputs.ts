import { Diagnostic } from "../domain/Diagnostic.js"
import { isList, type Json, type JsonObject, own, parseJson, toJson } from "../domain/Json.js"
import * as Secret from "../domain/Secret.js"
import { suggest } from "../domain/Suggestion.js"
import { quote } from "../domain/Text.js"
import type { FlowSpec, InputSpec } from "./FlowSpec.js"

export const typeOf = (value: Json): InputSpec["type"] | "null" => {
  if (value === null) return "null"
  if (isList(value)) return "list"
  const type = typeof value
  return type === "string" || type === "number" || type === "boolean" ? type : "object"
}

const EXAMPLES = { string: "text", number: "12.5", boolean: "true or false", list: '["a", "b"]', object: '{"a": 1}' }

const invalid = (name: string, { type }: InputSpec, value: unknown): Diagnostic =>
  new Diagnostic({
    code: "input.invalid",
    message: `the input "${name}" must be ${type === "object" ? "an" : "a"} ${type}, not ${quote(value)}.`,
    hint: `Write it like this: ${EXAMPLES[type]}`,
  })

/** The value of an input that was typed as text. */
export const parseInput = (name: string, input: InputSpec, text: string): Json => {
  if (input.type === "string") return text
  const isDecimal = input.type === "number" && /^[+-]?(\d{1,15}\.?|\d*\.\d+)$/.test(text.trim())
  try {
    const value = isDecimal ? Number(text) : parseJson(input.type === "boolean" ? text.toLowerCase() : text)
    if (typeOf(value) === input.type) return value
  } catch {
    // It gets the same message as a value of another type.
  }
  throw invalid(name, input, text)
}

export const secretAsInput = (name: string): Diagnostic =>
  new Diagnostic({
    code: "secret.literal",
    message: `the input "${name}" is a secret, so its value cannot be given as an input.`,
    hint: `Set ${Secret.variableFor(name)}, or name a source: --secret ${name}=env:VAR, file:PATH or cmd:COMMAND.`,
  })

/** A Run's inputs: checked, with their defaults, and without the secrets. */
export const resolveInputs = (spec: FlowSpec, given: Readonly<Record<string, unknown>>): JsonObject => {
  const inputs = spec.inputs ?? {}
  const unknown = Object.keys(given).find((name) => !own(inputs, name))
  if (unknown !== undefined) {
    const hint = suggest(unknown, Object.keys(inputs))
    throw new Diagnostic({ code: "input.unknown", message: `${spec.name} has no input ${quote(unknown)}.`, hint })
  }
  const entries = Object.entries(inputs).flatMap(([name, input]) => {
    const value = own(given, name) ?? input.default
    if (input.secret) {
      if (value === undefined || (Secret.isRef(value) && value.$secret === name)) return []
      throw secretAsInput(name)
    }
    if (value === undefined) {
      const hint = `Give it with --input ${name}=VALUE.`
      throw new Diagnostic({ code: "input.missing", message: `${spec.name} needs the input "${name}".`, hint })
    }
    const json = toJson(value)
    if (typeOf(json) !== input.type) throw invalid(name, input, json)
    return [[name, json]]
  })
  return Object.fromEntries(entries)
}
