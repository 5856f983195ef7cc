import { booleanOf } from "../domain/Booleans.js"
import type { Code } from "../domain/Codes.js"
import { Diagnostic } from "../domain/Diagnostic.js"
import { isList, type Json, type JsonObject, own, parseJson, toJson } from "../domain/Json.js"
import * as Secret from "../domain/Secret.js"
import { problemIn, type Source } from "../domain/Source.js"
import { suggest } from "../domain/Suggestion.js"
import { quote } from "../domain/Text.js"
import type { FlowSpec, InputSpec } from "./FlowSpec.js"

export const typeOf = (value: Json): InputSpec["type"] | "null" => {
  if (value === null) return "null"
  if (isList(value)) return "list"
  const type = typeof value
  return type === "string" || type === "number" || type === "boolean" ? type : "object"
}

/** Checks what is declared under `inputs`. */
export const checkInput = (source: Source, name: string, input: InputSpec, code: Code): InputSpec => {
  const refuse = (key: string, message: string): Diagnostic =>
    problemIn(source, { path: ["inputs", name, key] }, { code, message })
  if (input.secret && input.type !== "string") throw refuse("type", `the secret input "${name}" must be a string.`)
  if (input.secret && input.default !== undefined)
    throw refuse("default", `the secret input "${name}" cannot have a default.`)
  if (input.default !== undefined && typeOf(input.default) !== input.type) {
    throw refuse("default", `the default of "${name}" must be of type ${input.type}, not ${typeOf(input.default)}.`)
  }
  return { ...input, secret: input.secret || undefined }
}

const EXAMPLES = { string: "text", number: "12.5", boolean: "true or false", list: '["a", "b"]', object: '{"a": 1}' }

const invalid = (name: string, { type }: InputSpec, value: unknown): Diagnostic =>
  new Diagnostic({
    code: "input.invalid",
    message: `the input "${name}" must be ${type === "object" ? "an" : "a"} ${type}, not ${quote(value)}.`,
    hint: `Write it like this: ${EXAMPLES[type]}`,
  })

/** A text as a value of an input's type. Undefined where it is none. */
export const valueOfText = ({ type, separator }: InputSpec, text: string): Json | undefined => {
  if (type === "string") return text
  if (type === "boolean") return booleanOf(text)
  if (type === "number" && /^[+-]?(\d{1,15}\.?|\d*\.\d+)$/.test(text.trim())) return Number(text)
  try {
    const value = parseJson(text)
    if (typeOf(value) === type) return value
  } catch {
    // It is then no more use than a value of another type.
  }
  // What was meant as JSON and has a mistake must not become items with brackets in them.
  if (separator === undefined || /^\s*\[\s*["{]/.test(text)) return undefined
  return text.split(separator).flatMap((item) => item.trim() || [])
}

/** The value of an input that was typed as text. */
export const parseInput = (name: string, input: InputSpec, text: string): Json => {
  const value = valueOfText(input, text)
  if (value === undefined) throw invalid(name, input, text)
  return value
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
