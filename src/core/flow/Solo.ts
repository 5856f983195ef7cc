import { usage } from "../domain/Diagnostic.js"
import { mapValues, own, parseJson } from "../domain/Json.js"
import { fromValue } from "../domain/Source.js"
import { suggest } from "../domain/Suggestion.js"
import { quote } from "../domain/Text.js"
import { parseRef } from "../tool/Ref.js"
import { allows, alternatives, type Shape } from "../tool/Shape.js"
import type { Implementation } from "../tool/Tool.js"
import { member } from "./Cel.js"
import type { Draft } from "./Compile.js"
import { embed } from "./Expression.js"
import type { InputSpec } from "./FlowSpec.js"
import { typeOf } from "./Inputs.js"

const typeOfText = (text: string): InputSpec["type"] => {
  try {
    const type = typeOf(parseJson(text))
    return type === "null" ? "string" : type
  } catch {
    return "string"
  }
}

/** Where a Tool takes several kinds of value, what was typed decides. */
const inputFor = (shape: Shape, text: string, isSecret: boolean): InputSpec => {
  if (shape.type === "secret" || (isSecret && allows(shape, "secret"))) return { type: "string", secret: true }
  const typed = typeOfText(text)
  const declared = (["string", "number", "boolean", "list", "object"] as const).find((type) => allows(shape, type))
  const isOpen =
    alternatives(shape).some(({ type }) => type === "unknown") || (declared !== "string" && allows(shape, typed))
  return { type: isOpen ? typed : (declared ?? "string") }
}

/** A Flow of one Tool alone. Its inputs are those that the Tool requires, and those of the others that were given. `once` names the one that is its key. */
export const soloFlow = (
  tool: Implementation,
  given: Readonly<Record<string, string>>,
  secrets: ReadonlyArray<string>,
  once?: string,
): Draft => {
  const { ref, input } = tool.contract
  const id = parseRef(ref).name.replace(/^\d/, "_$&")
  const { fields, required, conventions = {} } = input.type === "object" ? input : { fields: {}, required: [] }
  const isUsed = (name: string): boolean =>
    [...required, ...secrets, once, ...Object.keys({ ...given, ...conventions })].includes(name)
  const used: Readonly<Record<string, Shape>> = Object.fromEntries(
    Object.entries<Shape>(fields).filter(([name]) => isUsed(name)),
  )
  const inputs = mapValues(used, (shape, name) => ({
    ...inputFor(shape, own(given, name) ?? "", secrets.includes(name)),
    ...own(conventions, name),
  }))
  if (once !== undefined && !own(inputs, once))
    throw usage(
      `--once takes the name of an input, and ${ref} has no ${quote(once)}.`,
      suggest(once, Object.keys(fields)),
    )
  if (once !== undefined && own(inputs, once)?.secret) throw usage(`--once cannot take "${once}", which is a secret.`)
  const flow = {
    name: id,
    inputs,
    steps: [
      {
        id,
        use: ref,
        with: mapValues(used, (_, name) => embed(member("input", name))),
        ...(once !== undefined && { once: embed(member("input", once)) }),
      },
    ],
    output: embed(member("steps", id)),
  }
  return { source: fromValue(flow), tools: [tool] }
}
