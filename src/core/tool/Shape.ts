import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import { type Json, own } from "../domain/Json.js"
import { REF_IDENTIFIER } from "../domain/Secret.js"
import { quote } from "../domain/Text.js"

/** The outline of a Tool's input or output, as JSON: what the compiler checks and `tools` shows. */
export type Shape =
  | { readonly type: "string"; readonly format?: "date" }
  | { readonly type: "number" | "boolean" | "null" | "secret" | "unknown" }
  | { readonly type: "list"; readonly of: Shape }
  | { readonly type: "union"; readonly of: ReadonlyArray<Shape> }
  | ObjectShape

interface ObjectShape {
  readonly type: "object"
  readonly fields: Readonly<Record<string, Shape>>
  readonly required: ReadonlyArray<string>
  /** The shape of any other key. */
  readonly rest?: Shape
  readonly conventions?: Conventions
}

/** By field, what goes for a Tool's inputs where a person types them. */
export type Conventions = Readonly<
  Record<string, { readonly default?: Json | undefined; readonly separator?: string | undefined }>
>

/** The annotation of a Struct that holds them. */
export const CONVENTIONS = Symbol.for("browserflow/conventions")

export const UNKNOWN: Shape = { type: "unknown" }

const DATE = Symbol.for("browserflow/IsoDate")

/** A day in ISO 8601, with or without a time. It is text to all but a spreadsheet of results. */
export const IsoDate: Schema.Schema<string> = Schema.String.annotations({ [DATE]: true })

const unionOf = (shapes: ReadonlyArray<Shape>): Shape => {
  const of = [...new Map(shapes.flatMap(alternatives).map((shape) => [JSON.stringify(shape), shape])).values()]
  return of.length > 1 ? { type: "union", of } : (of[0] ?? UNKNOWN)
}

const fromAst = (ast: AST.AST): Shape => {
  switch (ast._tag) {
    case "StringKeyword":
    case "TemplateLiteral":
      return DATE in ast.annotations ? { type: "string", format: "date" } : { type: "string" }
    case "NumberKeyword":
      return { type: "number" }
    case "BooleanKeyword":
      return { type: "boolean" }
    case "Literal": {
      const type = typeof ast.literal
      return { type: type === "string" || type === "number" || type === "boolean" ? type : "null" }
    }
    case "Union":
      return unionOf(ast.types.filter((member) => member._tag !== "UndefinedKeyword").map(fromAst))
    case "TupleType":
      return { type: "list", of: unionOf([...ast.elements, ...ast.rest].map(({ type }) => fromAst(type))) }
    case "TypeLiteral": {
      const [rest] = ast.indexSignatures
      const conventions = Option.getOrUndefined(AST.getAnnotation<Conventions>(ast, CONVENTIONS))
      return {
        type: "object",
        fields: Object.fromEntries(ast.propertySignatures.map(({ name, type }) => [name, fromAst(type)])),
        required: ast.propertySignatures.filter(({ isOptional }) => !isOptional).map(({ name }) => String(name)),
        ...(rest && { rest: fromAst(rest.type) }),
        ...(conventions && { conventions }),
      }
    }
    case "Declaration":
      return Option.contains(AST.getIdentifierAnnotation(ast), REF_IDENTIFIER) ? { type: "secret" } : UNKNOWN
    default:
      return UNKNOWN
  }
}

export const shapeOf = <A, I>(schema: Schema.Schema<A, I>): Shape => fromAst(AST.encodedAST(schema.ast))

export const alternatives = (shape: Shape): ReadonlyArray<Shape> => (shape.type === "union" ? shape.of : [shape])

export const allows = (shape: Shape, type: Shape["type"]): boolean =>
  alternatives(shape).some((member) => member.type === type || (member.type === "unknown" && type !== "secret"))

/** The shape under a key or an index, if there can be anything there. */
export const child = (shape: Shape, key: string | number): Shape | undefined => {
  const found = alternatives(shape).flatMap((member) => {
    if (member.type === "unknown") return member
    if (member.type === "list") return typeof key === "number" ? member.of : []
    return (member.type === "object" && (own(member.fields, `${key}`) ?? member.rest)) || []
  })
  return found.length > 0 ? unionOf(found) : undefined
}

export const keysOf = (shape: Shape): ReadonlyArray<string> =>
  alternatives(shape).flatMap((member) => (member.type === "object" ? Object.keys(member.fields) : []))

/** A shape as a TypeScript type. */
export const showShape = (shape: Shape): string => {
  switch (shape.type) {
    case "secret":
      return "SecretRef"
    case "union":
      return [...new Set(shape.of.map(showShape))].join(" | ")
    case "list":
      return `Array<${showShape(shape.of)}>`
    case "object": {
      const fields = Object.entries(shape.fields).map(([name, field]) => {
        const key = /^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name)
        return `${key}${shape.required.includes(name) ? "" : "?"}: ${showShape(field)}`
      })
      if (shape.rest) fields.push(`[key: string]: ${showShape(shape.rest)}`)
      return fields.length > 0 ? `{ ${fields.join("; ")} }` : "{}"
    }
    default:
      return shape.type
  }
}

/** A line for each field that has a default or a separator. */
export const showConventions = (shape: Shape): ReadonlyArray<string> =>
  Object.entries((shape.type === "object" && shape.conventions) || {}).map(([name, { default: value, separator }]) => {
    const said = [
      value !== undefined && `default ${quote(value)}`,
      separator !== undefined && `items separated by ${quote(separator)}`,
    ]
    return `${name}: ${said.filter(Boolean).join(", ")}`
  })
