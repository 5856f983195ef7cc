import { type ASTNode, Environment, serialize } from "@marcbachmann/cel-js"
import { pipe } from "effect/Function"
import { canonical } from "../domain/Digest.js"
import { isList, isRecord, type Json, mapValues, own } from "../domain/Json.js"
import { withChanges } from "./CelChanges.js"
import { withFormats } from "./CelFormats.js"
import { CUTTING, isOwn, OWN, withFunctions } from "./CelFunctions.js"
import { withLists } from "./CelLists.js"

/*
 * CEL with the numbers of JSON. The library keeps int and double apart, and its int division cannot be overridden, so
 * an expression is printed again before it runs, with every number a double.
 */

const toDouble = (value: unknown): unknown => (typeof value === "bigint" ? Number(value) : value)

const toIndex = (value: unknown): unknown =>
  typeof value === "number" && Number.isInteger(value) ? BigInt(value) : value

let shared: Environment | undefined
const environment = (): Environment =>
  (shared ??= pipe(
    new Environment({
      unlistedVariablesAreDyn: true,
      homogeneousAggregateLiterals: false,
      limits: { maxAstNodes: 20_000, maxDepth: 250 },
    }),
    withFunctions,
    withFormats,
    withLists((value) => canonical(fromCel(value))),
    withChanges(fromCel, (value) => toCel(value, 0)),
  )
    .registerFunction("asDouble(dyn): dyn", toDouble)
    .registerFunction("asIndex(dyn): dyn", toIndex)
    .registerOperator("double % double", (left: number, right: number) => left % right))

export const parse = (source: string): ASTNode => environment().parse(source).ast

/** The calls whose arguments the library wants as they were written. */
export const MACROS: ReadonlySet<string> = new Set([
  "all",
  "exists",
  "exists_one",
  "map",
  "filter",
  "sortBy",
  "bind",
  "has",
])

/** By function, the first of its arguments that is an index or a count. */
const FIRST_INDEX: Readonly<Record<string, number>> = { substring: 0, at: 0, indexOf: 1, lastIndexOf: 1, split: 1 }

/** True in the steps of `onFailure`, whose messages may well name a secret by its placeholder. */
const IS_HANDLER = `${OWN}isHandler`

/** The variable that `now()` gives, in ISO 8601. Whoever evaluates an expression must have it from the Journal. */
export const NOW = `${OWN}clock`

const PRECEDENCE = [
  ["?:"],
  ["||"],
  ["&&"],
  ["==", "!=", "<", "<=", ">", ">=", "in"],
  ["+", "-"],
  ["*", "/", "%"],
  ["!_", "-_"],
]

const rank = (node: ASTNode): number => {
  const level = PRECEDENCE.findIndex((operators) => operators.includes(node.op))
  return level < 0 ? PRECEDENCE.length : level
}

export const member = (owner: string, key: string): string =>
  /^[a-z_]\w*$/i.test(key) && !/^(in|true|false|null)$/.test(key)
    ? `${owner}.${key}`
    : `${owner}[${JSON.stringify(key)}]`

const print = (node: ASTNode, toRun: boolean): string => {
  const show = (inner: ASTNode, least = 0): string =>
    rank(inner) < least ? `(${print(inner, toRun)})` : print(inner, toRun)
  const wrap = (name: string, text: string): string => (toRun ? `${name}(${text})` : text)
  const owner = (inner: ASTNode): string => show(inner, PRECEDENCE.length)
  const whole = (name: string, text: string): string =>
    toRun && CUTTING.has(name) ? `${OWN}whole(${text}, ${IS_HANDLER})` : text
  const call = (name: string, args: ReadonlyArray<string>): string => {
    const first = own(FIRST_INDEX, name) ?? args.length
    const given = args.map((arg, index) => (index >= first ? wrap("asIndex", arg) : arg))
    return `${toRun && isOwn(name, args.length) ? OWN : ""}${name}(${given.join(", ")})`
  }
  switch (node.op) {
    case "value": {
      if (typeof node.args === "string") return JSON.stringify(node.args)
      if (typeof node.args !== "bigint" && typeof node.args !== "number") return serialize(node)
      if (typeof node.args === "bigint" && !Number.isSafeInteger(Number(node.args)))
        throw new Error("a whole number this long must be in quotes")
      const text = `${Number(node.args)}`
      return toRun && /^\d+$/.test(text) ? `${text}.0` : text
    }
    case "id":
      return node.args
    case ".":
    case ".?":
      return member(owner(node.args[0]), node.args[1])
    case "[]":
    case "[?]": {
      const [from, key] = node.args
      if (key.op === "value" && typeof key.args === "string") return member(owner(from), key.args)
      return `${owner(from)}[${wrap("asIndex", show(key))}]`
    }
    case "call": {
      const [name, args] = node.args
      if (toRun && name === "now" && args.length === 0) return `${OWN}now(${NOW})`
      const shown = args.map((arg) => whole(name, show(arg)))
      return wrap("asDouble", call(name, shown))
    }
    case "rcall": {
      const [name, receiver, args] = node.args
      const from = whole(name, owner(receiver))
      const shown = args.map((arg) => show(arg))
      if (toRun && name === "sortBy" && args.length === 2)
        return `${OWN}sortPairs(${from}.map(${shown[0]}, [${shown[1]}, ${shown[0]}]))`
      return wrap("asDouble", `${from}.${call(name, shown)}`)
    }
    case "list":
      return `[${node.args.map((item) => show(item)).join(", ")}]`
    case "map":
      return `{${node.args.map(([key, value]) => `${show(key)}: ${show(value)}`).join(", ")}}`
    case "?:":
      return `${show(node.args[0], 1)} ? ${wrap("dyn", show(node.args[1], 1))} : ${wrap("dyn", show(node.args[2]))}`
    case "!_":
    case "-_":
      return `${node.op[0]}${owner(node.args)}`
    default:
      return `${show(node.args[0], rank(node))} ${node.op} ${show(node.args[1], rank(node) + 1)}`
  }
}

/** One spelling for each expression, so that a FlowSpec does not depend on spaces, quotes or spare brackets. */
export const normalize = (node: ASTNode): string => print(node, false)

/** By the copy that `toCel` has made of it, each list of the variables. A long one is then not copied back. */
const originals = new WeakMap<object, Json>()

const fromCel = (value: unknown): Json => {
  const plain = toDouble(value)
  if (typeof plain === "number" && !Number.isFinite(plain))
    throw new Error(`the result is ${plain}, which is no JSON number`)
  if (plain === null || typeof plain === "string" || typeof plain === "number" || typeof plain === "boolean")
    return plain
  if (plain instanceof Date) return plain.toISOString()
  if (plain instanceof Map) return fromCel(Object.fromEntries(plain))
  if (isList(plain)) return originals.get(plain) ?? plain.map(fromCel)
  if (isRecord(plain) && [null, Object.prototype].includes(Object.getPrototypeOf(plain)))
    return mapValues(plain, fromCel)
  throw new Error("the result is not JSON; convert it with string()")
}

const converted = new WeakMap<object, unknown>()

/** The library knows an object's type by its `constructor`, so one with a key of that name must be a Map. */
const toCel = (value: unknown, depth: number): unknown => {
  if (typeof value !== "object" || value === null) return value
  const known = converted.get(value)
  if (known) return known
  const convert = (item: unknown): unknown => toCel(item, depth + 1)
  const entries = isList(value) ? [] : Object.entries(value).map(([key, item]) => [key, convert(item)] as const)
  const result = isList(value)
    ? value.map(convert)
    : Object.hasOwn(value, "constructor")
      ? new Map(entries)
      : Object.fromEntries(entries)
  // The variables and `steps` change as a Run goes on. What they hold does not.
  if (depth > 1) converted.set(value, result)
  // Variables are JSON.
  if (depth > 1 && isList(value)) originals.set(result, value as Json)
  return result
}

const CEL_TYPES: Readonly<Record<string, RegExp>> = {
  string: /^string$/,
  number: /^(double|int)$/,
  boolean: /^bool$/,
  list: /^list/,
  object: /^map/,
}

export interface Signature {
  readonly name: string
  readonly isMethod: boolean
  /** The JSON types that the receiver, if any, and each argument may have. None stands for any. */
  readonly operands: ReadonlyArray<ReadonlyArray<string>>
}

/** Whether some function could take such a call. The library's own check knows nothing of the variables. */
export const isCallable = ({ name, isMethod, operands }: Signature): boolean => {
  const registered = `${isOwn(name, operands.length - Number(isMethod)) ? OWN : ""}${name}`
  const takes = (declared: string, types: ReadonlyArray<string> = []): boolean =>
    types.length === 0 ||
    /^(dyn|ast|[A-Z])$/.test(declared) ||
    types.some((type) => own(CEL_TYPES, type)?.test(declared) ?? true)
  return environment()
    .getDefinitions()
    .functions.filter((defined) => defined.name === registered && (defined.receiverType !== null) === isMethod)
    .map(({ receiverType, params }) => [receiverType ?? [], params.map(({ type }) => type)].flat())
    .some((declared) => declared.length === operands.length && declared.every((type, at) => takes(type, operands[at])))
}

/** Throws where the expression could never run, as for an unknown function. */
export const prepare = (node: ASTNode): ((variables: object) => Json) => {
  const program = environment().parse(print(node, true))
  const { error } = program.check()
  if (error) throw error
  return (variables) =>
    fromCel(program({ [NOW]: null, ...Object(toCel(variables, 0)), [IS_HANDLER]: "error" in variables }))
}
