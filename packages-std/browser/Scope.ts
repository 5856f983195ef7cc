import { Diagnostic } from "browserflow"
import { checkExpressions, embed, own, type Shape, shapeOf, suggest } from "browserflow/pack"
import * as Schema from "effect/Schema"
import type { Fault, Schemas, Traits } from "./Definition.js"
import { fieldsOf, mentionsIn, wholeOf } from "./Expressions.js"
import { type Inputs, inputSchema } from "./Inputs.js"
import { definitionOf, type Operation, traitsOf } from "./Operation.js"

/* Checking an op's expressions against what they can see. */

/** What an op's expressions and targets may name. */
export interface Scope {
  readonly inputs: Inputs
  readonly outputs: Schemas
  readonly item?: Shape
  readonly row?: Shape
}

export const NO_ROW = "row is seen only inside the do of a list."

const mentionFault = ([root, field]: ReadonlyArray<string | number>, scope: Scope): Fault | undefined => {
  const { inputs, outputs, item, row } = scope
  const name = `${field}`
  if (root === "item" && !item) return { message: "item is seen only inside a forEach." }
  if (root === "row" && !row) return { message: NO_ROW }
  if (root === "output" && field !== undefined && !own(outputs, name))
    return { message: `no earlier op reads "${name}".`, hint: suggest(name, Object.keys(outputs)) }
  if (root !== "input" || field === undefined) return undefined
  const declare = `Declare it with --input ${name}=EXAMPLE, or with --secret ${name}.`
  const names = Object.keys(inputs)
  const hint = names.length > 0 ? `${suggest(name, names)} ${declare}` : declare
  if (!own(inputs, name)) return { message: `there is no input "${name}".`, hint }
  if (!own(inputs, name)?.secret) return undefined
  return {
    code: "flow.secret_in_expression",
    message: `the secret "${name}" may stand only in a url, a totp, or the value of fill, type or a set op, and alone in its \${{ }}.`,
  }
}

/** For the commonest mistakes, in the words of ops and not of Flows. */
const plainerFault = (source: string, scope: Scope): Fault | undefined => {
  try {
    return mentionsIn(source).flatMap((mention) => mentionFault(mention, scope) ?? [])[0]
  } catch {
    // It does not parse, which is said better elsewhere.
    return undefined
  }
}

/** The shape of an expression's value, as far as it is known, or what is wrong with it. */
export const shapeIn = (source: string, { inputs, outputs, item, row }: Scope): Shape | Fault => {
  const [root, ...fields] = fieldsOf(source) ?? []
  const expression = root === undefined ? source : [root, ...fields.map((field) => `["${field}"]`)].join("")
  const variables = {
    input: shapeOf(inputSchema(inputs)),
    output: shapeOf(Schema.Struct(outputs)),
    ...(item && { item }),
    ...(row && { row }),
  }
  const secrets = Object.keys(inputs).filter((name) => inputs[name]?.secret)
  const scope = { source: { value: null, locate: () => ({}) }, variables, secrets, stepIds: [], isStored: false }
  try {
    return checkExpressions(scope, embed(expression), []).shape
  } catch (error) {
    if (!Diagnostic.is(error)) throw error
    return { message: error.message, hint: error.hint }
  }
}

const kindsOf = (shape: Shape): ReadonlyArray<Shape["type"]> =>
  shape.type === "union" ? shape.of.flatMap(kindsOf) : [shape.type]

type Takes = NonNullable<Traits["takes"]>[string]

export const KINDS: Readonly<Record<Takes | "text", readonly [string, ...Array<Shape["type"]>]>> = {
  condition: ["true or false", "boolean"],
  "yes or no": ["true or false", "boolean", "string"],
  list: ["a list", "list"],
  texts: ["a text or a list", "string", "number", "boolean", "object", "list"],
  text: ["a text", "string", "number", "boolean", "object"],
}

export const expressionFault = (
  source: string,
  takes: Takes | "text",
  takesSecrets: boolean,
  scope: Scope,
): Fault | undefined => {
  const [root, name = "", ...more] = fieldsOf(source) ?? []
  if (takesSecrets && root === "input" && own(scope.inputs, name)?.secret && more.length === 0) return undefined
  if (/(^|[^\w."'])now\(\s*\)/.test(source))
    return { message: "ops have no now().", hint: "Declare an input, and have a Flow's step pass now() to it." }
  const shape = shapeIn(source, scope)
  if ("message" in shape) return plainerFault(source, scope) ?? shape
  const [wanted, ...kinds] = KINDS[takes]
  const found = kindsOf(shape).filter((kind) => kind !== "null")
  if (found.some((kind) => kind === "unknown" || kinds.includes(kind))) return undefined
  return found.includes("list")
    ? {
        message: `${source} is a list, which cannot stand in a text.`,
        hint: "Go through it with forEach, or join() it.",
      }
    : { message: `${source} is a ${found.join(" or a ")}, and here it must be ${wanted}.` }
}

/** What the ops inside an op see. */
export const scopeInside = (operation: Operation, scope: Scope): Scope => {
  const { repeats } = traitsOf(operation)
  const own = repeats === "row" ? definitionOf(operation).gives?.(operation, {}) : undefined
  const source = "items" in operation && typeof operation.items === "string" ? wholeOf(operation.items) : undefined
  const all = own ? shapeOf(own) : source === undefined ? undefined : shapeIn(source, scope)
  const lists = all && "type" in all ? (all.type === "union" ? all.of : [all]) : []
  const [one = { type: "unknown" }] = lists.flatMap(
    (each): ReadonlyArray<Shape> => (each.type === "list" ? [each.of] : []),
  )
  if (repeats) return { ...scope, [repeats]: one }
  const as = "as" in operation ? operation.as : undefined
  return as === undefined ? scope : { ...scope, outputs: { ...scope.outputs, [as]: Schema.Null } }
}
