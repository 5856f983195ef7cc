import type { Tool } from "@modelcontextprotocol/server"
import { MAX_KEY_LENGTH } from "../app/serve/Keys.js"
import type { InputSpec, Offer, Shape } from "../app/serve/Offers.js"
import { isObject, type Json, type JsonObject, mapValues } from "../core/domain/Json.js"

/* A Recording or a Flow as a tool of MCP. */

export const KEY = "idempotencyKey"

const KEY_SCHEMA = {
  type: "string",
  minLength: 1,
  maxLength: MAX_KEY_LENGTH,
  description:
    "A text of your own for this one job, such as a UUID. A call with a key that was used before gives that call's result, and does nothing twice.",
}

const inputSchemaOf = ({ type, default: fallback, description }: InputSpec): JsonObject => ({
  ...(type === "list" ? { type: "array", items: {} } : { type }),
  ...(fallback !== undefined && { default: fallback }),
  ...(description !== undefined && { description }),
})

/** Where `isExact` is false, anything may be null: a step may have been skipped, or assumed done. */
const schemaOf = (shape: Shape, isExact: boolean): JsonObject => {
  const typed = (type: string): JsonObject => ({ type: isExact || type === "null" ? type : [type, "null"] })
  switch (shape.type) {
    case "secret":
    case "unknown":
      return {}
    case "union":
      return { anyOf: shape.of.map((each) => schemaOf(each, isExact)) }
    case "list":
      return { ...typed("array"), items: schemaOf(shape.of, isExact) }
    case "object":
      return {
        ...typed("object"),
        properties: mapValues(shape.fields, (field) => schemaOf(field, isExact)),
        ...(isExact && { required: shape.required }),
      }
    default:
      return typed(shape.type)
  }
}

/** Structured content is an object, so any other output stands under `result`. */
export const contentOf = (output: Json): JsonObject => (isObject(output) ? output : { result: output })

const outputSchemaOf = ({ isFlow, canCommit, compiled: { output } }: Offer): Tool["outputSchema"] => ({
  ...(output.type === "object" && schemaOf(output, !isFlow && !canCommit)),
  type: "object",
})

export const toolOf = (offer: Offer): Tool => {
  const { name, description, inputs, canCommit } = offer
  const required = Object.keys(inputs).filter((input) => inputs[input]?.default === undefined)
  return {
    name,
    description: description || `Does the ${offer.isFlow ? "Flow" : "recorded browser task"} ${name}.`,
    inputSchema: {
      type: "object",
      properties: { ...mapValues(inputs, inputSchemaOf), ...(canCommit && { [KEY]: KEY_SCHEMA }) },
      required: canCommit ? [...new Set([...required, KEY])] : required,
      additionalProperties: false,
    },
    outputSchema: outputSchemaOf(offer),
    annotations: { readOnlyHint: !canCommit, destructiveHint: canCommit, idempotentHint: true, openWorldHint: true },
  }
}
