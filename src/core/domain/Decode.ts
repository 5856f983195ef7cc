import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import type { Code } from "./Codes.js"
import { formatPath, isList, isRecord, type Path } from "./Json.js"
import { type Place, problemIn, type Source } from "./Source.js"
import { suggest } from "./Suggestion.js"
import { quote } from "./Text.js"

interface Fault extends Place {
  /** Given the name of the place. */
  readonly say: (name: string) => string
  readonly hint?: string
  /** The kinds or literals that would have been right, so that the members of a union merge into one sentence. */
  readonly expected?: ReadonlyArray<AST.AST>
  readonly actual?: unknown
}

const KINDS: Partial<Record<AST.AST["_tag"], string>> = {
  StringKeyword: "text",
  NumberKeyword: "a number",
  BooleanKeyword: "true or false",
  TupleType: "a list",
  TypeLiteral: "a mapping of keys to values",
}

const members = (ast: AST.AST): ReadonlyArray<AST.AST> => {
  if (ast._tag === "Union") return ast.types.flatMap(members)
  if (ast._tag === "Suspend") return members(ast.f())
  if (ast._tag === "Refinement" || ast._tag === "Transformation") return members(ast.from)
  return ast._tag === "UndefinedKeyword" ? [] : [ast]
}

const describe = (actual: unknown): string =>
  isList(actual) ? "a list" : isRecord(actual) ? "a mapping" : actual === null ? "empty" : quote(actual, 40)

const mismatch = (path: Path, expected: ReadonlyArray<AST.AST>, actual: unknown): Fault => {
  const fault = { path, expected, actual }
  const literals = expected.filter(AST.isLiteral).map(({ literal }) => `${literal}`)
  if (literals.length === expected.length && typeof actual === "string")
    return { ...fault, say: (name) => `${name} cannot be ${quote(actual)}.`, hint: suggest(actual, literals) }
  const kinds = new Set(expected.map((ast) => KINDS[ast._tag] ?? `${ast}`))
  return { ...fault, say: (name) => `${name} must be ${[...kinds].join(" or ")}, not ${describe(actual)}.` }
}

const keysOf = (ast: AST.AST | undefined): ReadonlyArray<string> =>
  ast ? AST.getPropertySignatures(ast).map(({ name }) => String(name)) : []

const pathOf = (keys: PropertyKey | ReadonlyArray<PropertyKey>): Path =>
  [keys].flat().map((key) => (typeof key === "number" ? key : String(key)))

const faults = (issue: ParseResult.ParseIssue, path: Path, parent?: AST.AST): ReadonlyArray<Fault> => {
  switch (issue._tag) {
    case "Pointer":
      return faults(issue.issue, [...path, ...pathOf(issue.path)], parent)
    case "Composite":
      return [issue.issues].flat().flatMap((inner) => faults(inner, path, issue.ast))
    case "Transformation":
      return faults(issue.issue, path, parent)
    case "Refinement": {
      if (issue.kind === "From") return faults(issue.issue, path, parent)
      const rule = ParseResult.ArrayFormatter.formatIssueSync(issue)[0]
      const broken = rule?.message.replace(/^Expected/, "expected")
      return [{ path: [...path, ...(rule ? pathOf(rule.path) : [])], say: (name) => `${name}: ${broken}.` }]
    }
    case "Unexpected": {
      const key = `${path.at(-1)}`
      return [{ path, key: true, say: () => `unknown key ${quote(key)}.`, hint: suggest(key, keysOf(parent)) }]
    }
    case "Missing":
      return [{ path, say: (name) => `${name} is missing.` }]
    case "Type":
      if (issue.message) return [{ path, say: (name) => `${name}: ${issue.message}.` }]
      return [mismatch(path, members(issue.ast), issue.actual)]
    case "Forbidden":
      return [{ path, say: (name) => `${name} cannot be checked without waiting.` }]
  }
}

/** A union fails in each of its members, and a mistyped key is also a missing one. This picks the fault that helps. */
const mostHelpful = (all: ReadonlyArray<Fault>): Fault | undefined => {
  const rank = (fault: Fault): number => fault.path.length * 4 + (fault.key ? 2 : 0) + (fault.expected ? 0 : 1)
  const isInside = (fault: Fault, outer: Fault): boolean =>
    outer.path.slice(0, fault.key ? -1 : undefined).every((key, index) => fault.path[index] === key)
  const best = all.reduce<Fault | undefined>(
    (chosen, fault) => (!chosen || (rank(fault) > rank(chosen) && isInside(fault, chosen)) ? fault : chosen),
    undefined,
  )
  if (!best?.expected) return best
  const alternatives = all.filter((fault) => formatPath(fault.path) === formatPath(best.path))
  const expected = alternatives.flatMap((fault) => fault.expected ?? [])
  return mismatch(best.path, expected, best.actual)
}

export interface Options {
  readonly code: Code
  /** What to call the whole value, such as "the flow". */
  readonly name: string
}

/** Decodes strictly. Throws one Diagnostic, which names the first fault and its place. */
export const decode = <A, I>(schema: Schema.Schema<A, I>, source: Source, { code, name }: Options): A => {
  const result = Schema.decodeUnknownEither(schema)(source.value, { errors: "all", onExcessProperty: "error" })
  if (Either.isRight(result)) return result.right
  const fault = mostHelpful(faults(result.left.issue, [])) ?? { path: [], say: () => `${name} is not valid.` }
  const last = fault.path.at(-1)
  const subject = last === undefined ? name : typeof last === "number" ? `item ${last + 1}` : quote(last)
  throw problemIn(source, fault, { code, message: fault.say(subject), hint: fault.hint })
}
