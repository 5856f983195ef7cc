import { formatPath, isList, isObject, type Json, mapValues, type Path } from "../domain/Json.js"
import { type Place, type Problem, problemIn, type Source } from "../domain/Source.js"
import { suggest } from "../domain/Suggestion.js"
import { clip, quote } from "../domain/Text.js"
import { allows, alternatives, child, keysOf, type Shape, showShape, UNKNOWN } from "../tool/Shape.js"
import { isCallable } from "./Cel.js"
import * as Expression from "./Expression.js"
import { typeOf } from "./Inputs.js"

/** What the expressions at one place of a Flow can see. */
export interface Scope {
  readonly source: Source
  readonly variables: Readonly<Record<string, Shape>>
  readonly secrets: ReadonlyArray<string>
  /** The ids of all steps, also those that come later. */
  readonly stepIds: ReadonlyArray<string>
  /** A FlowSpec that is stored must open even with a call that would fail, as its Run may never have come to it. */
  readonly isStored: boolean
}

const TYPE_NAMES: ReadonlySet<string> = new Set(["string", "bool", "double", "list", "map", "null_type"])

const WHERE_SEEN: Readonly<Record<string, string>> = {
  item: "item is seen only in a step that has each.",
  index: "index is seen only in a step that has each.",
  error: "error is seen only in onFailure.",
  result: "result is seen only in the done and the output of a verify, and in remember.",
  memory: "Give its first values at the top of the Flow, as in memory: { count: 0 }",
  previous: "A Flow that a step uses has no Runs of its own. Pass it what it needs as an input.",
}

const misplacedSecret = (name: string): Problem => ({
  code: "flow.secret_in_expression",
  message: `the secret input "${name}" may only be a whole value, where a Tool takes secrets.`,
  hint: "Pass it alone, as the url, bearer or a header of http, the to of notify, or as a secret input of a recorded Tool.",
})

/** Follows a mention through the shapes. Gives the shape of its value, or what is wrong with it. */
const follow = (scope: Scope, [root, ...fields]: Expression.Mention): Shape | Problem => {
  const secret = root === "input" && scope.secrets.find((name) => fields.length === 0 || name === fields[0])
  if (secret) return misplacedSecret(secret)
  if (!Object.hasOwn(scope.variables, root)) {
    if (TYPE_NAMES.has(root)) return UNKNOWN
    const hint = WHERE_SEEN[root] ?? suggest(root, Object.keys(scope.variables))
    return { code: "flow.expression_invalid", message: `there is no variable "${root}" here.`, hint }
  }
  let shape = scope.variables[root] ?? UNKNOWN
  for (const [depth, field] of fields.entries()) {
    const inner = child(shape, field)
    if (inner) {
      shape = inner
      continue
    }
    const hint = suggest(`${field}`, keysOf(shape))
    if (depth === 0 && root === "input")
      return { code: "flow.input_unknown", message: `there is no input "${field}".`, hint }
    if (depth === 0 && root === "steps") {
      return scope.stepIds.includes(`${field}`)
        ? {
            code: "flow.step_unknown",
            message: `the step "${field}" has not run at this point.`,
            hint: "A step sees only those above it.",
          }
        : { code: "flow.step_unknown", message: `there is no step "${field}".`, hint }
    }
    const owner = formatPath([root, ...fields.slice(0, depth)])
    return {
      code: "flow.field_unknown",
      message: `${owner} has no field "${field}".`,
      hint: keysOf(shape).length > 0 ? hint : `It is ${showShape(shape)}.`,
    }
  }
  return shape
}

export interface Checked {
  /** With its expressions in their one spelling. */
  readonly value: Json
  readonly shape: Shape
}

const parseAt = <A>(scope: Scope, place: Place, what: string, parse: () => A): A => {
  try {
    return parse()
  } catch (error) {
    const message = `${clip(what, 100)} is not valid: ${Expression.reasonOf(error)}.`
    throw problemIn(scope.source, place, { code: "flow.expression_invalid", message })
  }
}

const checkCall = (scope: Scope, call: Expression.Call, place: Place): void => {
  const shapes = call.operands.map((mention) => {
    const found = mention ? follow(scope, mention) : UNKNOWN
    return "code" in found ? UNKNOWN : found
  })
  // What may be null is guarded or not, and counts as its other type.
  const operands = shapes.map((shape) => alternatives(shape).flatMap(({ type }) => (type === "null" ? [] : type)))
  if (isCallable({ ...call, operands }) || !isCallable({ ...call, operands: operands.map(() => []) })) return
  const known = call.operands.flatMap((mention, at) =>
    mention && shapes[at] ? `${formatPath(mention)}, which is ${showShape(shapes[at])}` : [],
  )
  const message = `${call.name}() cannot be used with ${known.join(", and ")}.`
  throw problemIn(scope.source, place, { code: "flow.type_mismatch", message })
}

const checkExpression = (scope: Scope, source: string, path: Path, takesSecret: boolean): Checked => {
  const inputs = keysOf(scope.variables.input ?? UNKNOWN)
  const names = [...scope.stepIds.map((id) => `steps.${id}`), ...inputs.map((name) => `input.${name}`)]
  const expression = parseAt(scope, { path, text: source }, Expression.embed(source), () =>
    Expression.parse(source, new Set(names)),
  )
  const value = Expression.embed(expression.source)
  const [root, name, ...more] = expression.only ?? []
  if (takesSecret && root === "input" && scope.secrets.includes(`${name}`) && more.length === 0) {
    return { value, shape: { type: "secret" } }
  }
  const shapes = expression.mentions.map((mention) => {
    const found = follow(scope, mention)
    if ("code" in found) throw problemIn(scope.source, { path, text: formatPath(mention.slice(0, 2)) }, found)
    return found
  })
  for (const call of scope.isStored ? [] : expression.calls) checkCall(scope, call, { path, text: call.name })
  return { value, shape: (expression.only && shapes[0]) || UNKNOWN }
}

const checkText = (scope: Scope, text: string, path: Path, wanted: Shape): Checked => {
  const pieces = parseAt(scope, { path }, quote(text), () => Expression.split(text))
  const whole = Expression.wholeSource(text)
  if (whole !== undefined) return checkExpression(scope, whole, path, allows(wanted, "secret"))
  const parts = pieces.map((piece) =>
    typeof piece === "string" ? piece : checkExpression(scope, piece.source, path, false).value,
  )
  return { value: parts.join(""), shape: { type: "string" } }
}

/** A number or a boolean is written out where text is wanted. */
const fits = (given: Shape, wanted: Shape): boolean =>
  alternatives(given).some(
    ({ type }) =>
      (type === "unknown" && wanted.type !== "secret") ||
      allows(wanted, type) ||
      ((type === "number" || type === "boolean") && allows(wanted, "string")),
  )

export interface Wanted {
  readonly shape: Shape
  /** Who wants it: a Tool's ref, or a key such as `when`. */
  readonly by: string
}

const ANYTHING: Wanted = { shape: UNKNOWN, by: "" }

const checkParts = (scope: Scope, value: Json, path: Path, wanted: Wanted): Checked => {
  if (typeof value === "string") return checkText(scope, value, path, wanted.shape)
  const known = allows(wanted.shape, typeOf(value)) ? wanted.shape : UNKNOWN
  const under = (key: string | number, item: Json): Checked => {
    const shape = child(known, key)
    if (shape) return check(scope, item, [...path, key], { shape, by: wanted.by })
    const problem: Problem = {
      code: "flow.input_unknown",
      message: `${wanted.by} has no input "${key}".`,
      hint: suggest(`${key}`, keysOf(known)),
    }
    throw problemIn(scope.source, { path: [...path, key], key: true }, problem)
  }
  if (isList(value))
    return { value: value.map((item, index) => under(index, item).value), shape: { type: "list", of: UNKNOWN } }
  if (!isObject(value))
    return { value, shape: { type: value === null ? "null" : typeof value === "number" ? "number" : "boolean" } }
  // Where the key stands as it should, it has been spread by now.
  if (!scope.isStored && value["..."] === Expression.embed("input")) {
    const problem: Problem = { code: "flow.invalid", message: "the inputs can be spread only directly under with." }
    throw problemIn(scope.source, { path }, problem)
  }
  const fields = mapValues(value, (item, key) => under(key, item))
  const missing = known.type === "object" && known.required.find((key) => !Object.hasOwn(value, key))
  if (missing) {
    const problem: Problem = {
      code: "flow.input_missing",
      message: `${wanted.by} needs the input "${missing}".`,
      hint: "Add it under with.",
    }
    throw problemIn(scope.source, { path }, problem)
  }
  return {
    value: mapValues(fields, (field) => field.value),
    shape: { type: "object", fields: mapValues(fields, (field) => field.shape), required: Object.keys(fields) },
  }
}

/** Checks a value of a Flow, with the expressions in it, against what its place wants. */
export const check = (scope: Scope, value: Json, path: Path, wanted: Wanted = ANYTHING): Checked => {
  const checked = checkParts(scope, value, path, wanted)
  if (fits(checked.shape, wanted.shape)) return checked
  const key = path.at(-1)
  const subject = key === wanted.by ? key : `"${key}" of ${wanted.by}`
  const problem =
    wanted.shape.type === "secret"
      ? { message: `${subject} takes only a secret.`, hint: "Declare an input with secret: true, and pass that." }
      : {
          message: `${subject} must be ${showShape(wanted.shape)}, not ${showShape(checked.shape)}.`,
          hint: typeof value === "string" && key === wanted.by ? "Write it as one whole ${{ … }}." : undefined,
        }
  throw problemIn(scope.source, { path }, { code: "flow.type_mismatch", ...problem })
}
