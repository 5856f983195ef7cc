import type { ASTNode } from "@marcbachmann/cel-js"
import * as Predicate from "effect/Predicate"
import { Diagnostic, messageOf } from "../domain/Diagnostic.js"
import { isList, isObject, type Json, mapStrings, type Path } from "../domain/Json.js"
import { clip, duration } from "../domain/Text.js"
import { TIME_LIMIT_MS, withinTimeLimit } from "../domain/TimeLimit.js"
import * as Cel from "./Cel.js"
import { OWN } from "./CelFunctions.js"

const MAX_LENGTH = 4000
const MAX_RESULT_SIZE = 32 * 1024 * 1024

/** A piece of a string: plain text, or the source of one `${{ }}`. */
type Piece = string | { readonly source: string }

const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{}]/gs

/** Where the `}}` of an expression stands, past any inside its strings and maps. */
const closingOf = (text: string): number => {
  let depth = 0
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACE)) {
    if (token === "}" && depth === 0 && text[index + 1] === "}") return index
    depth += token === "{" ? 1 : token === "}" ? -1 : 0
  }
  throw new Error("a ${{ has no closing }}")
}

export const split = (text: string): ReadonlyArray<Piece> => {
  const pieces: Array<Piece> = []
  let rest = text
  for (let start = rest.indexOf("${{"); start >= 0; start = rest.indexOf("${{")) {
    const inside = rest.slice(start + 3)
    const end = closingOf(inside)
    pieces.push(rest.slice(0, start), { source: inside.slice(0, end).trim() })
    rest = inside.slice(end + 2)
  }
  return [...pieces, rest].filter((piece) => piece !== "")
}

export const embed = (source: string): string => `\${{ ${source} }}`

/** Any text as a string of CEL. */
export const literal = (text: string): string => JSON.stringify(text.toWellFormed())

/** Where a Flow takes a template, a text that stays as it is. */
export const verbatim = (text: string): string => (text.includes("${{") ? embed(literal(text)) : text)

/** The source of a string that is one `${{ }}` and nothing else, but for the line break that ends a YAML block. */
export const wholeSource = (text: string): string | undefined => {
  const [first, ...others] = split(text.replace(/\n$/, ""))
  return typeof first === "object" && others.length === 0 ? first.source : undefined
}

/** CEL reads `steps.my-id` as a subtraction. Users mean the step, where there is one of that name. */
const quoteHyphens = (source: string, names: ReadonlySet<string>): string =>
  source.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b(steps|input)\.(\w+(?:-\w+)+)/g, (whole, root, name) =>
    root && names.has(whole) ? Cel.member(root, name) : whole,
  )

/** A variable with the fields that follow it: `steps.lookup.price`. */
export type Mention = readonly [root: string, ...fields: Path]

const chainOf = (node: ASTNode): Mention | undefined => {
  if (node.op === "id") return [node.args]
  if (node.op !== "." && node.op !== "[]") return undefined
  const [from, selector] = node.args
  const key = typeof selector === "string" ? selector : selector.op === "value" ? selector.args : undefined
  const chain = chainOf(from)
  if (!chain) return undefined
  return typeof key === "string" ? [...chain, key] : typeof key === "bigint" ? [...chain, Number(key)] : undefined
}

const isNode = (value: unknown): value is ASTNode => Predicate.hasProperty(value, "op")

const mentionsIn = (node: ASTNode): ReadonlyArray<Mention> => {
  const chain = chainOf(node)
  if (chain) return [chain]
  if (node.op === "rcall" && Cel.MACROS.has(node.args[0])) {
    const [name, receiver, [variable, ...body]] = node.args
    const outer = name === "bind" ? body.splice(0, 1) : [receiver]
    return [...outer.flatMap(mentionsIn), ...body.flatMap(mentionsIn).filter(([root]) => root !== variable?.args)]
  }
  const parts: ReadonlyArray<unknown> = node.op === "value" ? [] : [node.args].flat(3)
  return parts.filter(isNode).flatMap(mentionsIn)
}

export interface Call extends Omit<Cel.Signature, "operands"> {
  /** The receiver, if any, and each argument, where it is a mention. */
  readonly operands: ReadonlyArray<Mention | undefined>
}

/** `bound` are the variables of the macros around it, which hide the Flow's own. */
const callsIn = (node: ASTNode, bound: ReadonlyArray<unknown> = []): ReadonlyArray<Call> => {
  const parts = (node.op === "value" ? [] : [node.args].flat(3)).filter(isNode)
  if (node.op !== "call" && node.op !== "rcall") return parts.flatMap((part) => callsIn(part, bound))
  const [name] = node.args
  const inner = node.op === "rcall" && Cel.MACROS.has(name) ? [...bound, parts[1]?.args] : bound
  const operands = parts.map(chainOf).map((chain) => (chain && !inner.includes(chain[0]) ? chain : undefined))
  return [{ name, isMethod: node.op === "rcall", operands }, ...parts.flatMap((part) => callsIn(part, inner))]
}

export interface Expression {
  /** In its one spelling. */
  readonly source: string
  readonly mentions: ReadonlyArray<Mention>
  readonly calls: ReadonlyArray<Call>
  /** Set where it is a mention and nothing more. */
  readonly only: Mention | undefined
  readonly evaluate: (variables: object) => Json
}

/** The library's errors draw the source under their message, and that source is not the one that was written. */
export const reasonOf = (error: unknown): string =>
  Predicate.hasProperty(error, "summary")
    ? `${error.summary}`.replaceAll(/dyn<(\w+)>/g, "$1").replaceAll(OWN, "")
    : messageOf(error)

export const parse = (source: string, hyphenated: ReadonlySet<string> = new Set()): Expression => {
  if (source.length > MAX_LENGTH) throw new Error(`an expression may have ${MAX_LENGTH} characters at most`)
  const node = Cel.parse(quoteHyphens(source, hyphenated))
  return {
    source: Cel.normalize(node),
    mentions: mentionsIn(node),
    calls: callsIn(node),
    only: chainOf(node),
    evaluate: Cel.prepare(node),
  }
}

const parsed = new Map<string, Expression>()

const evaluate = (source: string, variables: object): Json => {
  const expression = parsed.get(source) ?? parse(source)
  parsed.set(source, expression)
  const run = (): Json => {
    const value = expression.evaluate(variables)
    if (JSON.stringify(value).length > MAX_RESULT_SIZE) throw new Error("its result is larger than 32 MiB")
    return value
  }
  try {
    // Only a call can loop.
    if (!source.includes("(")) return run()
    return withinTimeLimit(run, () => new Error(`it was stopped after ${duration(TIME_LIMIT_MS)}`))
  } catch (error) {
    if (Diagnostic.is(error)) throw error
    const reason = reasonOf(error)
    throw new Diagnostic({
      code: "flow.expression_failed",
      message: `${embed(clip(source, 200))} failed: ${reason}.`,
      hint: reason.startsWith("No such key")
        ? "Test for it first, with has(…) or != null. A skipped step is null."
        : undefined,
    })
  }
}

export const asText = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value))

/** A string that is one `${{ }}` keeps its value's type; any other is a template. */
export const renderText = (text: string, variables: object): Json => {
  const whole = wholeSource(text)
  if (whole !== undefined) return evaluate(whole, variables)
  return split(text)
    .map((piece) => (typeof piece === "string" ? piece : asText(evaluate(piece.source, variables))))
    .join("")
}

export const render = (template: Json, variables: object): Json =>
  // Every string was replaced by JSON.
  mapStrings(template, (text) => renderText(text, variables)) as Json

/** What the expressions anywhere in a value mention. */
export const mentionsOf = (template: Json): ReadonlyArray<Mention> => {
  if (isList(template) || isObject(template)) return Object.values<Json>(template).flatMap(mentionsOf)
  if (typeof template !== "string") return []
  return split(template).flatMap((piece) => (typeof piece === "string" ? [] : parse(piece.source).mentions))
}
